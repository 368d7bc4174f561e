//! How many genes of each pathway the layers measure.

use std::collections::HashSet;

use oncograph_core::data::{GeneSet, Table};
use oncograph_core::stats::median;
use oncograph_io::gene_ids::GeneIndex;

use crate::cohort::LayerKind;
use crate::words::{count, thousands};
use crate::{Cohort, Result};

/// A row for each of the study's pathways. Those in `walked` have a measured gene in the graph.
pub(super) fn table(cohort: &Cohort, walked: &[GeneSet], summary: &mut Vec<String>) -> Result<Table> {
    let (sets, name) = cohort.pathways()?;
    let layers = cohort.layers.iter().filter(|layer| layer.kind != LayerKind::Mirna);
    let indices: Vec<GeneIndex> = layers.map(|layer| GeneIndex::new(&layer.features())).collect();
    let is_measured = |gene: &&String| indices.iter().any(|index| index.find(gene).is_some());
    let measured: Vec<usize> =
        sets.iter().map(|set| set.members.iter().filter(is_measured).count()).collect();
    let shares =
        || sets.iter().zip(&measured).map(|(set, &measured)| measured as f64 / set.members.len() as f64);
    let walked: HashSet<&String> = walked.iter().map(|set| &set.id).collect();
    summary.push(format!(
        "{} of {} in {name} can be scored; the median one has {:.0}% of its genes measured.",
        thousands(walked.len()),
        count(sets.len(), "pathway"),
        100.0 * median(shares())
    ));
    Ok(Table::new()
        .text("pathway", sets.iter().map(|set| &set.id))
        .text("name", sets.iter().map(|set| &set.name))
        .counts("genes", sets.iter().map(|set| set.members.len()))
        .counts("measured", measured.iter().copied())
        .numbers("coverage", shares())
        .flags("used", sets.iter().map(|set| walked.contains(&set.id))))
}
