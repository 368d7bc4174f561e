//! Whether a gene is closer to the seeds than to any genes of their degrees. The paper has no such test.
//!
//! A random set swaps each seed for a gene of about its degree, which brings its own miRNAs. A gene's null values are
//! its own scores under the sets that do not hold it, so a hub is compared with itself. A seed is tested on its
//! left-out score, which comes from one seed fewer than its null values do, and so errs on the side of caution.
//! The null values are rough solves. So is the score that they are compared with, which keeps the test exact.

use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::Network;
use super::groups::GroupNulls;
use crate::data::pick;
use crate::kernel::diffusion::Precision;
use crate::learn::metrics::auc;
use crate::random::Seed;
use crate::stats::{benjamini_hochberg, mean, permutation_p, variance};
use crate::{Observer, Result};

/// Bins hold about this many genes, or a tenth of the genes if that is fewer, but not under ten.
const BIN_SIZE: usize = 100;
/// Scores that differ by less than this share are tied: single-precision sums in another order differ by less.
const TIE: f64 = 1e-5;
/// Random sets are solved and sorted by gene this many at a time.
const SETS_AT_ONCE: usize = 4 * Precision::Rough.columns();

/// Genes in groups of similar degree.
#[derive(Debug, Clone)]
pub struct DegreeBins(Vec<Vec<usize>>);

impl DegreeBins {
    /// Genes of one degree always share a bin.
    pub fn new(degrees: &[usize]) -> Self {
        let size = (degrees.len() / 10).clamp(10, BIN_SIZE);
        let mut order: Vec<usize> = (0..degrees.len()).collect();
        order.sort_by_key(|&gene| std::cmp::Reverse(degrees[gene]));
        let (mut bins, mut left): (Vec<Vec<usize>>, _) = (Vec::new(), order.len());
        for tied in order.chunk_by(|&a, &b| degrees[a] == degrees[b]) {
            match bins.last_mut() {
                Some(bin) if bin.len() < size || left < size => bin.extend(tied),
                _ => bins.push(tied.to_vec()),
            }
            left -= tied.len();
        }
        Self(bins)
    }

    /// A random set with as many genes from each bin as are marked in it.
    pub fn draw(&self, marked: &[bool], seed: Seed) -> Vec<usize> {
        let (mut rng, mut set) = (seed.rng(), Vec::new());
        for bin in &self.0 {
            set.extend(bin.choose_multiple(&mut rng, bin.iter().filter(|&&gene| marked[gene]).count()));
        }
        set
    }

    /// Each gene's chance of being in such a set.
    fn probabilities(&self, marked: &[bool]) -> Vec<f64> {
        let mut probabilities = vec![0.0; marked.len()];
        for bin in &self.0 {
            let share = bin.iter().filter(|&&gene| marked[gene]).count() as f64 / bin.len() as f64;
            bin.iter().for_each(|&gene| probabilities[gene] = share);
        }
        probabilities
    }

    /// The chance that a marked gene outscores an unmarked one of its own bin.
    pub fn matched_auc(&self, marked: &[bool], scores: &[f64]) -> f64 {
        let (mut sum, mut cases) = (0.0, 0.0);
        for bin in &self.0 {
            let within = auc(&pick(marked, bin), &pick(scores, bin));
            if !within.is_nan() {
                let count = bin.iter().filter(|&&gene| marked[gene]).count() as f64;
                (sum, cases) = (sum + count * within, cases + count);
            }
        }
        sum / cases
    }
}

/// Every gene against its null values.
#[derive(Debug, Clone, PartialEq)]
pub struct GeneTests {
    /// The score that is tested: a seed's left-out score, and any other gene's own.
    pub tested: Vec<f64>,
    /// The mean of its null values.
    pub expected: Vec<f64>,
    /// The one-sided p, with a fitted tail.
    pub p: Vec<f64>,
    /// Benjamini and Hochberg's q.
    pub q: Vec<f64>,
    /// From 1, by p, and among equal p by the distance from `expected` in standard deviations.
    pub ranks: Vec<usize>,
    /// For each group of genes, the one-sided p of its members together, against the same random seeds.
    pub group_p: Vec<f64>,
}

impl Network {
    /// Whether each gene is one of `genes`.
    pub fn marks(&self, genes: &[usize]) -> Vec<bool> {
        let mut marks = vec![false; self.genes().len()];
        genes.iter().for_each(|&gene| marks[gene] = true);
        marks
    }

    /// Tests every gene, and some `groups` of them, against `sets` random seed sets.
    pub fn test(
        &self,
        seeds: &[usize],
        groups: &[Vec<usize>],
        sets: usize,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<GeneTests> {
        let tested = self.left_out_scores(&[seeds.to_vec()], observer)?.remove(0);
        let rough = self.left_out_scores_at(Precision::Rough, &[seeds.to_vec()], observer)?.remove(0);
        let (bins, marked) = (DegreeBins::new(&self.degrees()), self.marks(seeds));
        let mut nulls =
            self.null_scores(sets, |set| bins.draw(&marked, seed.branch("random seeds", set)), observer)?;
        observer.begin("Fitting the tails", 0);
        let of_groups = GroupNulls::new(groups, &nulls, seeds.len());
        drop_seeded(&mut nulls);
        let moments = |null: &Vec<f64>| (mean(null), variance(null).sqrt());
        let (expected, deviations): (Vec<f64>, Vec<f64>) = nulls.par_iter().map(moments).unzip();
        let p = permutation_p(&rough.iter().map(|score| score * (1.0 - TIE)).collect::<Vec<_>>(), nulls);
        let z = |gene: usize| ((rough[gene] - expected[gene]) / deviations[gene]).max(f64::MIN);
        let mut order: Vec<usize> = (0..p.len()).collect();
        order.sort_by(|&a, &b| p[a].total_cmp(&p[b]).then_with(|| z(b).total_cmp(&z(a))));
        let mut ranks = vec![0; p.len()];
        order.into_iter().zip(1..).for_each(|(gene, rank)| ranks[gene] = rank);
        let group_p = of_groups.p(&p, &marked, &bins.probabilities(&marked));
        Ok(GeneTests { tested, expected, q: benjamini_hochberg(&p), p, ranks, group_p })
    }

    /// Each gene's rough score under each drawn set; NaN where the set holds it.
    pub(super) fn null_scores(
        &self,
        sets: usize,
        draw: impl Fn(usize) -> Vec<usize>,
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<f64>>> {
        observer.begin("Propagating random seeds", sets);
        let mut nulls: Vec<Vec<f64>> = self.genes().iter().map(|_| Vec::with_capacity(sets)).collect();
        for first in (0..sets).step_by(SETS_AT_ONCE) {
            let drawn: Vec<_> = (first..sets.min(first + SETS_AT_ONCE)).map(&draw).collect();
            let marks: Vec<_> = drawn.iter().map(|set| self.marks(set)).collect();
            let scores = self.scores_at(Precision::Rough, &drawn, observer)?;
            nulls.par_iter_mut().enumerate().for_each(|(gene, null)| {
                let score =
                    |(all, marks): (&Vec<f64>, &Vec<bool>)| if marks[gene] { f64::NAN } else { all[gene] };
                null.extend(scores.iter().zip(&marks).map(score));
            });
        }
        Ok(nulls)
    }
}

/// Leaves each gene its scores under the sets that do not hold it.
pub(super) fn drop_seeded(nulls: &mut [Vec<f64>]) {
    nulls.par_iter_mut().for_each(|null| null.retain(|score| !score.is_nan()));
}
