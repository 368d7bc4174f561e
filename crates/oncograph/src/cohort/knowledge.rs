//! The prior knowledge of a study: the user's files, or what is built in.

use std::path::{Path, PathBuf};

use oncograph_core::data::{EdgeList, GeneSet};
use oncograph_core::ensure;
use oncograph_io::{builtin, gene_ids, read};

use super::Cohort;
use crate::Result;
use crate::words::count;

/// The value of `--pathways` that means the built-in Reactome sets.
pub(crate) const REACTOME: &str = "reactome";

/// Two lists of genes that share less than this part of the shorter one use different kinds of id.
pub(super) const LEAST_OVERLAP: f64 = 0.05;

/// Some knowledge, and the name that messages give it.
pub(crate) type Named<T> = (T, String);

impl Cohort {
    /// The directed gene graph.
    pub(crate) fn graph(&self) -> Result<Named<EdgeList>> {
        self.edges_or(&self.study.graph, || (builtin::graph(), "the built-in graph".into()))
    }

    /// The protein interactions.
    pub(crate) fn interactions(&self) -> Result<Named<EdgeList>> {
        self.edges_or(&self.study.ppi, || (builtin::string(), "the built-in STRING network".into()))
    }

    /// The graph in a user's file.
    pub(crate) fn edges_in(&self, path: &Path) -> Result<Named<EdgeList>> {
        let options = read::GraphOptions {
            as_written: false,
            min_score: self.study.min_score,
            string_info: self.study.string_info.as_deref(),
        };
        Ok((self.read(path, |path| read::graph(path, options))?, path.display().to_string()))
    }

    /// The pathways, in the order of their ids.
    pub(crate) fn pathways(&self) -> Result<Named<Vec<GeneSet>>> {
        let (mut sets, name) = match &self.study.pathways {
            None => (builtin::pathways(), "the built-in pathways".into()),
            Some(path) if path == Path::new(REACTOME) => {
                (builtin::reactome(), "the built-in Reactome sets".into())
            }
            Some(path) => (self.read(path, read::gene_sets)?, path.display().to_string()),
        };
        sets.sort_by(|a, b| a.id.cmp(&b.id));
        Ok((sets, name))
    }

    fn edges_or(&self, path: &Option<PathBuf>, built_in: fn() -> Named<EdgeList>) -> Result<Named<EdgeList>> {
        let Some(path) = path else { return Ok(built_in()) };
        self.edges_in(path)
    }
}

/// Refuses two named lists of genes if `found`, the matches of one in the other, has too few.
pub(crate) fn require_overlap(
    found: &[Option<usize>],
    first: (&str, &[String]),
    second: (&str, &[String]),
) -> Result<()> {
    let shared = found.iter().flatten().count();
    ensure!(
        shared > 0 && shared as f64 >= LEAST_OVERLAP * first.1.len().min(second.1.len()) as f64,
        "{} and {} share {}: the first has {}, the second {}; give files that name the same genes, by human symbols, Entrez or Ensembl ids or by identical ids",
        first.0,
        second.0,
        count(shared, "gene"),
        gene_ids::describe(first.1),
        gene_ids::describe(second.1)
    );
    Ok(())
}
