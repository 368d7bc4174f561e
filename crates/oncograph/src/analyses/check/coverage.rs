//! How many genes of each pathway the layers measure.

use std::collections::HashSet;

use oncograph_core::Result;
use oncograph_core::data::GeneSet;
use oncograph_core::stats::median;
use oncograph_io::gene_ids::GeneIndex;
use oncograph_results::Results;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{CheckTables, Coverage};

use crate::cohort::Cohort;

/// A row for each of the study's pathways. Those in `walked` have a measured gene in the graph.
pub(super) fn add(results: &mut Results<CheckTables>, cohort: &Cohort, walked: &[GeneSet]) -> Result<()> {
    let (sets, source) = cohort.pathways()?;
    let layers = cohort.layers.iter().filter(|layer| layer.kind.has_genes());
    let indices: Vec<GeneIndex> = layers.map(|layer| GeneIndex::new(&layer.features())).collect();
    let is_measured = |gene: &&String| indices.iter().any(|index| index.find(gene).is_some());
    let walked: HashSet<&String> = walked.iter().map(|set| &set.id).collect();
    let rows = sets.iter().map(|GeneSet { id, name, members }| {
        let (genes, measured) = (members.len(), members.iter().filter(is_measured).count());
        Coverage {
            pathway: id,
            name,
            genes,
            measured,
            coverage: measured as f64 / genes as f64,
            used: walked.contains(id),
        }
    });
    results.tables.coverage = rows.collect();
    let coverage = median(results.tables.coverage.iter().map(|row| row.coverage));
    results.say(Finding::Scorable { scored: walked.len(), all: sets.len(), source, coverage });
    Ok(())
}
