//! A graph in any layout, recognised by its content.

pub(super) mod diagrams;
pub(super) mod drawing;
pub(super) mod edge_columns;
pub(super) mod edge_list;
pub(super) mod gpml;
pub(super) mod kgml;
pub(super) mod mirna_targets;
pub(super) mod numbered;
pub(super) mod relation;
pub(super) mod sif;
pub(super) mod string_links;

use std::path::Path;

use oncograph_core::data::EdgeList;
use sha2::{Digest, Sha256};

use self::diagrams::Diagrams;
use crate::read::Loaded;
use crate::read::text::bundle::Bundle;
use crate::read::text::source::MAX_STREAMED_BYTES;
use crate::read::text::xml;
use crate::{Readable, Result};

/// Settings for graphs with scores.
#[derive(Debug, Clone, Copy, Default)]
pub struct GraphOptions<'a> {
    /// Edges that score less, out of 1, are left out. By default 0.7 for STRING's links, and 0 for others.
    pub min_score: Option<f64>,
    /// The `protein.info` file for STRING's links. By default the one beside them.
    pub string_info: Option<&'a Path>,
    /// Keeps all of STRING's links under their own ids, to show what a file holds.
    pub as_written: bool,
}

/// Reads a graph with the default options.
pub fn edge_list(path: &Path) -> Result<Loaded<EdgeList>> {
    graph(path, GraphOptions::default())
}

/// Reads an edge list, SIF, Reactome's functional interactions, STRING's links, or KGML or GPML pathways, of which a
/// folder or a zip archive may hold many. A link without a direction gives an edge each way.
pub fn graph(input: &(impl Readable + ?Sized), options: GraphOptions) -> Result<Loaded<EdgeList>> {
    let bundle = Bundle::open(input)?;
    let (mut loaded, info_sha256) = match bundle.only() {
        None => (Diagrams::all(&bundle)?.graph()?, None),
        Some(file) => {
            let mut source = file.open(MAX_STREAMED_BYTES)?;
            let first = source.first_block()?;
            if xml::is_xml(&first) {
                (Diagrams::one(source, first)?.graph()?, None)
            } else if let Some(dialect) = sif::recognise(&source, &first) {
                (sif::read(source, first, dialect)?, None)
            } else {
                self::edge_list::read(source, first, options)?
            }
        }
    };
    if options.min_score.is_some() && loaded.value.scores.is_none() {
        loaded.notes.push("it has no scores, so ⟨min_score⟩ does not apply to it".into());
    }
    let mut loaded = bundle.finish(loaded);
    if let Some(info) = info_sha256 {
        loaded.sha256 = format!("{:x}", Sha256::digest(loaded.sha256 + &info));
    }
    Ok(loaded)
}
