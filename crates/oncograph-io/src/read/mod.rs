//! Files to matrices, clinical records, edge lists and gene sets.
//!
//! Every reader takes one path: `text::source` turns bytes into blocks of text, `dialect` splits text into rows and
//! cells, `head` finds the separator and the header, and `number` reads a cell. A layout only says what the
//! columns mean.

mod binary;
mod clinical;
mod genes;
mod graph;
mod kind;
mod matrix;
mod parts;
#[cfg(test)]
mod tests;
mod text;
mod transpose;

pub use binary::names_counts;
pub use clinical::clinical;
pub use genes::diseases::{Association, diseases};
pub use genes::gene_sets::gene_sets;
pub use genes::gtf::gtf;
pub use genes::id_list::id_list;
pub use genes::probe_genes::{ProbeGenes, probe_genes};
pub use graph::mirna_targets::mirna_targets;
pub use graph::{GraphOptions, edge_list, graph};
pub use kind::{Content, Kind, any};
pub use matrix::annotations::annotation_columns;
pub use matrix::collapse::{PairedExpression, ProbeOptions};
pub use matrix::described_layer;
pub use matrix::merge_samples::layers;
pub use matrix::not_genes::{date_damage, without_summaries};
pub use matrix::orientation::evidence_of_rows;
pub use matrix::sample_names::{names_file, samples_in};
pub use matrix::sample_sheet::Described;
pub use matrix::segment_columns::is_more_than_a_matrix;
pub use matrix::{LayerOptions, Layout, Measurements, collapsed, layer, matrix};
pub use parts::file_of;
#[cfg(feature = "download")]
pub(crate) use text::bundle;
pub use transpose::transposed;

/// What a file held.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded<T> {
    /// The content.
    pub value: T,
    /// The SHA-256 of the file's bytes, before any decompression, in hexadecimal. Where several files were read,
    /// it is that of their hashes, and of their names if these give ids.
    pub sha256: String,
    /// What was recognised or skipped, for the user to see.
    pub notes: Vec<String>,
}

impl<T> Loaded<T> {
    /// The same record of a file, with its content changed.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Loaded<U> {
        Loaded { value: change(self.value), sha256: self.sha256, notes: self.notes }
    }
}

/// All the text of a file. That of a Parquet table is its TSV, or nothing if it has no rows.
pub fn text(path: &std::path::Path) -> crate::Result<String> {
    use text::source;
    Ok(source::Source::open(path, source::MAX_WHOLE_BYTES)?.rest_of_text(source::Block::default())?.text)
}

/// A user's value as a message quotes it: on one line, and cut if it is long.
fn quote(value: &str) -> String {
    let mut characters = value.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = characters.by_ref().take(60).collect();
    format!("`{start}{}`", if characters.next().is_some() { "…" } else { "" })
}
