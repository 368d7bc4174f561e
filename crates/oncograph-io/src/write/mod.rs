//! Result tables to bytes.

mod tsv;

pub use tsv::{tsv, tsv_rows};
