//! Propagation from each patient's own changed genes. The paper has none.
//!
//! A gene with e edges, of which d are changed in a patient who changes a share π of all edges, stands out by
//! (d − e·π)/√e, and those that stand out most are the patient's seeds. The other genes are ranked by z: their score
//! against the mean and standard deviation of their own scores under random seeds from the same candidates. A hub, or
//! a gene that is close to any of the candidates, is so compared with itself.

use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::significance::drop_seeded;
use super::{Network, top_share};
use crate::kernel::diffusion::Precision;
use crate::random::Seed;
use crate::stats::{mean, variance};
use crate::{Observer, Result};

/// The positions of at most `count` seeds, the most changed first, from one patient's changed edges at each gene (NaN
/// if the patient lacks it) and the genes' `edges`. A gene with no changed edge is no seed.
pub fn changed_genes(changed: &[f64], edges: &[f64], count: usize) -> Vec<usize> {
    let known = || changed.iter().zip(edges).filter(|(changed, _)| !changed.is_nan());
    let share = known().map(|pair| pair.0).sum::<f64>() / known().map(|pair| pair.1).sum::<f64>();
    let excess = |(&d, &e): (&f64, &f64)| if d > 0.0 { (d - e * share) / e.sqrt() } else { f64::NAN };
    let mut seeds = top_share(&changed.iter().zip(edges).map(excess).collect::<Vec<_>>(), 1.0);
    seeds.truncate(count);
    seeds
}

/// A gene in one patient's list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RankedGene {
    /// Its position in [`Network::genes`].
    pub gene: usize,
    /// Its score.
    pub score: f64,
    /// Its mean score under as many random seeds.
    pub expected: f64,
    /// Their difference in standard deviations.
    pub z: f64,
}

/// What every gene scores under random seeds, against which any patient's scores are ranked.
#[derive(Debug, Clone)]
pub struct PatientRanking<'a> {
    network: &'a Network,
    size: usize,
    /// Each gene's mean and variance.
    moments: Vec<(f64, f64)>,
}

impl<'a> PatientRanking<'a> {
    /// Propagates `sets` random sets of `size` of the `candidates`.
    pub fn fit(
        network: &'a Network,
        (candidates, size): (&[usize], usize),
        sets: usize,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let draw = |set| {
            candidates
                .choose_multiple(&mut seed.branch("patients' seeds", set).rng(), size)
                .copied()
                .collect()
        };
        let mut nulls = network.null_scores(sets, draw, observer)?;
        drop_seeded(&mut nulls);
        Ok(Self {
            network,
            size,
            moments: nulls.par_iter().map(|null| (mean(null), variance(null))).collect(),
        })
    }

    /// For each patient's seeds, the first `top` of the other genes that they reach. No list depends on another.
    pub fn apply(
        &self,
        patients: &[Vec<usize>],
        top: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<RankedGene>>> {
        observer.begin("Propagating each patient's seeds", patients.len());
        let mut lists = Vec::new();
        for block in patients.chunks(Precision::Rough.columns()) {
            let scores = self.network.scores_at(Precision::Rough, block, observer)?;
            lists.par_extend(
                block.par_iter().zip(&scores).map(|(seeds, scores)| self.rank(seeds, scores, top)),
            );
        }
        Ok(lists)
    }

    fn rank(&self, seeds: &[usize], scores: &[f64], top: usize) -> Vec<RankedGene> {
        // Seeds add up nearly independently, so fewer of them scale the mean and the variance alike.
        let (is_seed, scale) = (self.network.marks(seeds), seeds.len() as f64 / self.size as f64);
        let ranked = |(gene, (&score, &(mean, variance))): (usize, (&f64, &(f64, f64)))| {
            let (expected, deviation) = (scale * mean, (scale * variance).sqrt());
            (!is_seed[gene] && score > 0.0 && deviation > 0.0).then(|| RankedGene {
                gene,
                score,
                expected,
                z: (score - expected) / deviation,
            })
        };
        let mut genes: Vec<_> = scores.iter().zip(&self.moments).enumerate().filter_map(ranked).collect();
        let order = |a: &RankedGene, b: &RankedGene| b.z.total_cmp(&a.z).then(a.gene.cmp(&b.gene));
        if top < genes.len() {
            genes.select_nth_unstable_by(top, order);
        }
        let mut first = genes[..top.min(genes.len())].to_vec();
        first.sort_unstable_by(order);
        first
    }
}
