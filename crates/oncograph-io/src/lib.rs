//! Bytes to and from the types of `oncograph-core`, and the built-in knowledge.

pub mod builtin;
#[cfg(feature = "download")]
pub mod download;
pub mod gene_ids;
pub mod genome;
pub mod graphml;
mod input;
pub mod memory;
pub mod mirna_ids;
pub mod read;
pub mod store;
pub mod words;
pub mod write;

pub use input::{Data, Input, Readable, Stored, edge_table};
pub use oncograph_core::{Error, Result};
