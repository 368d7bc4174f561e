//! The pathways that hold more of the top genes than chance gives, among the genes that could have been chosen.
//!
//! The hypergeometric test holds for a random set of genes. A pathway's genes rise and fall together, so it must also
//! pass a test that keeps them so, and the larger p counts.

use oncograph_core::data::{GeneSet, Table};
use oncograph_core::stats::{ascending, benjamini_hochberg, enrichment_p};
use oncograph_io::gene_ids::GeneIndex;

use super::matching::distinct_members;
use crate::words::{count, list, resampled, stated, thousands};
use crate::{Analysis, Cohort, Result};

/// A pathway with fewer candidate genes is not tested.
const FEWEST_MEMBERS: usize = 3;
const MAX_Q: f64 = 0.05;

/// The study's pathways, read before the computation whose top genes they will explain.
pub(super) struct Enrichment {
    sets: Vec<GeneSet>,
    source: String,
}

/// A pathway, and the ascending positions of its genes among some candidates.
pub(super) type Members<'a> = (&'a GeneSet, Vec<usize>);

/// Some genes in the order of their merit.
pub(super) struct Ranking<'a> {
    pub genes: &'a [String],
    /// The positions of those that could have been chosen, the best first.
    pub order: &'a [usize],
    /// The number that are chosen.
    pub top: usize,
}

/// A test of each pathway that allows for its genes' dependence.
pub(super) struct JointTest {
    pub column: &'static str,
    pub p: Vec<f64>,
    /// How often its null was drawn, if it was.
    pub draws: Option<usize>,
}

impl Enrichment {
    pub fn new(cohort: &Cohort) -> Result<Self> {
        let (sets, source) = cohort.pathways()?;
        Ok(Self { sets, source })
    }

    /// Adds the table `enrichment` and its summary, for the [`members`](Self::members) among the ranking's genes.
    pub fn add_to(
        &self,
        analysis: Analysis,
        members: &[Members],
        Ranking { genes, order, top }: Ranking,
        joint: Option<JointTest>,
    ) -> Analysis {
        let mut rank_of = vec![None; genes.len()];
        order.iter().enumerate().for_each(|(rank, &gene)| rank_of[gene] = Some(rank));
        let ranks = |(_, genes): &Members| {
            let mut ranks: Vec<usize> = genes.iter().filter_map(|&gene| rank_of[gene]).collect();
            ranks.sort_unstable();
            ranks
        };
        let ranks: Vec<Vec<usize>> = members.iter().map(ranks).collect();
        let (size, hits) =
            (|k: usize| ranks[k].len(), |k: usize| ranks[k].partition_point(|&rank| rank < top));
        let of_sets = |k| {
            if size(k) < FEWEST_MEMBERS { f64::NAN } else { enrichment_p(hits(k), size(k), top, order.len()) }
        };
        let of_sets: Vec<f64> = (0..members.len()).map(of_sets).collect();
        let larger = |(k, &p): (usize, &f64)| {
            joint.as_ref().map(|test| test.p[k]).filter(|&other| other > p).unwrap_or(p)
        };
        let p: Vec<f64> = of_sets.iter().enumerate().map(larger).collect();
        let (q, tested) = (benjamini_hochberg(&p), ascending(&p));
        if tested.is_empty() {
            return analysis.with_summary([format!(
                "Enrichment was left out: no set of {} has {FEWEST_MEMBERS} of the ranked genes; --pathways can give sets with their ids.",
                self.source
            )]);
        }
        let rows = || tested.iter().copied();
        let names = |k: usize| {
            ranks[k][..hits(k)].iter().map(|&rank| &*genes[order[rank]]).collect::<Vec<_>>().join(",")
        };
        let mut table = Table::new()
            .text("pathway", rows().map(|k| &members[k].0.id))
            .text("name", rows().map(|k| &members[k].0.name))
            .counts("size", rows().map(size))
            .counts("hits", rows().map(hits))
            .numbers("expected", rows().map(|k| (size(k) * top) as f64 / order.len() as f64))
            .numbers("p", rows().map(|k| p[k]))
            .numbers("q", rows().map(|k| q[k]))
            .text("genes", rows().map(names))
            .numbers("p_random_sets", rows().map(|k| of_sets[k]));
        if let Some(test) = &joint {
            table = table.numbers(test.column, rows().map(|k| test.p[k]));
        }

        let draws = joint.and_then(|test| test.draws);
        let describe = |k: usize| {
            let GeneSet { id, name, .. } = members[k].0;
            let q = draws.map_or_else(|| stated("q", q[k]), |draws| resampled("q", q[k], draws));
            format!("{} ({q})", if name.is_empty() { id } else { name })
        };
        let enriched = list(rows().filter(|&k| q[k] <= MAX_Q).map(describe), 3);
        let summary = format!(
            "Pathways enriched in the top {} of {} (q ≤ {MAX_Q}): {}.",
            thousands(top),
            count(order.len(), "gene"),
            if enriched.is_empty() { "none" } else { &enriched }
        );
        analysis.with_table("enrichment", table).with_summary([summary])
    }

    /// The pathways with enough of these genes, and the positions of those.
    pub fn members(&self, genes: &[String]) -> Vec<Members<'_>> {
        let (ids, of_sets) = distinct_members(&self.sets);
        let found = GeneIndex::new(genes).find_all(&ids);
        let positions = |members: Vec<usize>| {
            let mut positions: Vec<usize> = members.into_iter().filter_map(|member| found[member]).collect();
            positions.sort_unstable();
            // A set may name a gene twice, by two of its symbols.
            positions.dedup();
            positions
        };
        let sets = self.sets.iter().zip(of_sets.into_iter().map(positions));
        sets.filter(|(_, positions)| positions.len() >= FEWEST_MEMBERS).collect()
    }
}
