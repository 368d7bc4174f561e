//! The pathways that hold more of the top genes than chance gives, among the genes that could have been chosen.

use oncograph_core::data::{GeneSet, Table};
use oncograph_core::stats::{ascending, benjamini_hochberg, enrichment_p};
use oncograph_io::gene_ids::GeneIndex;

use super::matching::distinct_members;
use crate::words::{count, list, probability, thousands};
use crate::{Analysis, Cohort, Result};

/// A pathway with fewer candidate genes is not tested.
const FEWEST_MEMBERS: usize = 3;
const MAX_Q: f64 = 0.05;

/// The study's pathways, read before the computation whose top genes they will explain.
pub(super) struct Enrichment {
    sets: Vec<GeneSet>,
    source: String,
}

/// A pathway's candidate genes, by rank.
type Members<'a> = (&'a GeneSet, Vec<usize>);

impl Enrichment {
    pub fn new(cohort: &Cohort) -> Result<Self> {
        let (sets, source) = cohort.pathways()?;
        Ok(Self { sets, source })
    }

    /// Adds the table `enrichment` and its summary, for the first `top` of the `ranked` candidates.
    pub fn add_to(&self, analysis: Analysis, ranked: &[String], top: usize) -> Analysis {
        let tested = self.members(ranked);
        if tested.is_empty() {
            return analysis.with_summary([format!(
                "Enrichment was left out: no set of {} has {FEWEST_MEMBERS} of the ranked genes; --pathways can give sets with their ids.",
                self.source
            )]);
        }
        let hits: Vec<&[usize]> =
            tested.iter().map(|(_, ranks)| &ranks[..ranks.partition_point(|&rank| rank < top)]).collect();
        let size = |k: usize| tested[k].1.len();
        let p: Vec<f64> =
            (0..tested.len()).map(|k| enrichment_p(hits[k].len(), size(k), top, ranked.len())).collect();
        let (q, order) = (benjamini_hochberg(&p), ascending(&p));
        let rows = || order.iter().copied();
        let genes = |k: usize| hits[k].iter().map(|&rank| &*ranked[rank]).collect::<Vec<_>>().join(",");
        let table = Table::new()
            .text("pathway", rows().map(|k| &tested[k].0.id))
            .text("name", rows().map(|k| &tested[k].0.name))
            .counts("size", rows().map(size))
            .counts("hits", rows().map(|k| hits[k].len()))
            .numbers("expected", rows().map(|k| (size(k) * top) as f64 / ranked.len() as f64))
            .numbers("p", rows().map(|k| p[k]))
            .numbers("q", rows().map(|k| q[k]))
            .text("genes", rows().map(genes));

        let describe = |k: usize| {
            let GeneSet { id, name, .. } = tested[k].0;
            format!("{} (q = {})", if name.is_empty() { id } else { name }, probability(q[k]))
        };
        let enriched = list(rows().filter(|&k| q[k] <= MAX_Q).map(describe), 3);
        let summary = format!(
            "Pathways enriched in the top {} of {} (q ≤ {MAX_Q}): {}.",
            thousands(top),
            count(ranked.len(), "gene"),
            if enriched.is_empty() { "none" } else { &enriched }
        );
        analysis.with_table("enrichment", table).with_summary([summary])
    }

    /// The pathways with enough of these genes, and the positions of those.
    pub fn members(&self, ranked: &[String]) -> Vec<Members<'_>> {
        let (ids, of_sets) = distinct_members(&self.sets);
        let found = GeneIndex::new(ranked).find_all(&ids);
        let ranks = |members: Vec<usize>| {
            let mut ranks: Vec<usize> = members.into_iter().filter_map(|member| found[member]).collect();
            ranks.sort_unstable();
            ranks
        };
        self.sets
            .iter()
            .zip(of_sets.into_iter().map(ranks))
            .filter(|(_, ranks)| ranks.len() >= FEWEST_MEMBERS)
            .collect()
    }
}
