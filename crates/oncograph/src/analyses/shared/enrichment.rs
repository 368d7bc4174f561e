//! The pathways that hold more of the top genes than chance gives, among the genes that could have been chosen.
//!
//! The hypergeometric test holds for a random set of genes. A pathway's genes rise and fall together, so it must also
//! pass a test that keeps them so, and the larger p counts.

use oncograph_core::Result;
use oncograph_core::data::GeneSet;
use oncograph_core::stats::{ascending, benjamini_hochberg, enrichment_p};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_results::schema::Rows;
use oncograph_results::statements::{Evidence, Finding, Source};
use oncograph_results::tables::Enriched;

use crate::analyses::shared::pathway_inputs::matching::distinct_members;
use crate::cohort::Cohort;

/// A pathway with fewer candidate genes is not tested.
const FEWEST_MEMBERS: usize = 3;
const MAX_Q: f64 = 0.05;

/// The study's pathways, read before the computation whose top genes they will explain.
pub(crate) struct Enrichment {
    sets: Vec<GeneSet>,
    source: Source,
}

/// A pathway, and the ascending positions of its genes among some candidates.
pub(crate) type Members<'a> = (&'a GeneSet, Vec<usize>);

/// Some genes in the order of their merit.
pub(crate) struct Ranking<'a> {
    pub genes: &'a [String],
    /// The positions of those that could have been chosen, the best first.
    pub order: &'a [usize],
    /// The number that are chosen.
    pub top: usize,
}

/// The p of each pathway in a test that allows for its genes' dependence.
pub(crate) enum JointTest {
    /// Of the patients against the reference.
    Reference(Vec<f64>),
    /// Against so many random sets of seeds.
    RandomSeeds(Vec<f64>, usize),
}

impl Enrichment {
    pub fn new(cohort: &Cohort) -> Result<Self> {
        let (sets, source) = cohort.pathways()?;
        Ok(Self { sets, source })
    }

    /// The table `enrichment` and its finding, for the [`members`](Self::members) among the ranking's genes.
    pub fn test(
        &self,
        members: &[Members],
        Ranking { genes, order, top }: Ranking,
        joint: Option<JointTest>,
    ) -> (Rows<Enriched<'static>>, Finding) {
        let (of_reference, of_seeds, draws) = match &joint {
            Some(JointTest::Reference(p)) => (Some(p), None, None),
            Some(JointTest::RandomSeeds(p, draws)) => (None, Some(p), Some(*draws)),
            None => (None, None, None),
        };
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
            of_reference.or(of_seeds).map(|joint| joint[k]).filter(|&other| other > p).unwrap_or(p)
        };
        let p: Vec<f64> = of_sets.iter().enumerate().map(larger).collect();
        let (q, tested) = (benjamini_hochberg(&p), ascending(&p));
        if tested.is_empty() {
            return (
                Rows::default(),
                Finding::NoEnrichment { source: self.source.clone(), fewest: FEWEST_MEMBERS },
            );
        }
        let row = |&k: &usize| Enriched {
            pathway: &members[k].0.id,
            name: &members[k].0.name,
            size: size(k),
            hits: hits(k),
            expected: (size(k) * top) as f64 / order.len() as f64,
            p: p[k],
            q: q[k],
            genes: Vec::from_iter(ranks[k][..hits(k)].iter().map(|&rank| &*genes[order[rank]]))
                .join(",")
                .into(),
            p_random_sets: of_sets[k],
            p_reference: of_reference.map(|joint| joint[k]),
            p_random_seeds: of_seeds.map(|joint| joint[k]),
        };
        let enriched = tested.iter().filter(|&&k| q[k] <= MAX_Q);
        let pathways = enriched.map(|&k| (members[k].0.title().into(), Evidence(q[k], draws))).collect();
        (tested.iter().map(row).collect(), Finding::Enrichment { top, genes: order.len(), pathways })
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
