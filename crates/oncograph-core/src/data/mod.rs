//! Labelled matrices, prior knowledge, clinical records and result tables.

mod knowledge;
mod matrix;
mod records;
mod table;

pub use knowledge::{EdgeList, GeneSet};
pub use matrix::{Matrix, pick};
pub use records::{Records, name_key};
pub use table::{Column, Table};
