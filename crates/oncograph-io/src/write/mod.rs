//! Result tables to bytes.

#[cfg(test)]
mod tests;
mod tsv;

pub use tsv::{tsv, tsv_rows};
