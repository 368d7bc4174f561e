//! Result tables to bytes.

mod formula;
mod parquet;
#[cfg(test)]
mod tests;
mod tsv;

pub use formula::original_text;
pub use parquet::parquet;
pub use tsv::{tsv, tsv_rows};
