//! Labelled matrices, outcomes, prior knowledge, clinical records and result tables.

mod barcode;
mod knowledge;
mod matrix;
mod outcome;
mod records;
mod table;

pub use barcode::{Barcode, Tissue};
pub use knowledge::{EdgeList, GeneSet};
pub use matrix::{Matrix, pick};
pub use outcome::{Classes, Covariates, Encoding, Outcome, Response, Survival};
pub use records::{Records, composed, name_key};
pub use table::{Column, Table};
