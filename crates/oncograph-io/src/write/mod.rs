//! Result tables to bytes.

mod parquet;
#[cfg(test)]
mod tests;
mod tsv;

pub use parquet::parquet;
pub use tsv::{tsv, tsv_rows};
