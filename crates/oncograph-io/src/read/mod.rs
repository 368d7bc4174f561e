//! Files to matrices, clinical records, edge lists and gene sets.
//!
//! Every reader takes one path: `source` turns bytes into blocks of text, `dialect` splits text into rows and
//! cells, `head` finds the separator and the header, and `number` reads a cell. A layout only says what the
//! columns mean.

mod clinical;
mod columns;
mod dialect;
mod diseases;
mod edge_columns;
mod edge_list;
mod gene_sets;
mod head;
mod heading;
mod matrix;
mod mirna_targets;
mod number;
mod numeric_row;
mod source;
#[cfg(test)]
mod tests;

pub use clinical::clinical;
pub use diseases::{Association, diseases};
pub use edge_list::edge_list;
pub use gene_sets::gene_sets;
pub use matrix::matrix;
pub use mirna_targets::mirna_targets;

/// What a file held.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded<T> {
    /// The content.
    pub value: T,
    /// The SHA-256 of the file's bytes, before any decompression, in hexadecimal.
    pub sha256: String,
    /// What was recognised or skipped, for the user to see.
    pub notes: Vec<String>,
}

/// A user's value as a message quotes it: on one line, and cut if it is long.
fn quote(value: &str) -> String {
    let mut characters = value.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(60).collect();
    format!("`{start}{}`", if characters.next().is_some() { "…" } else { "" })
}
