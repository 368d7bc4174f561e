//! Library sizes, and the weight of each count.

use std::f64::consts::LOG2_E;

use rayon::prelude::*;

use super::lowess::lowess;
use crate::kernel::elementwise::{interpolate, ln, map_rows};
use crate::kernel::lanes::{sum_of, vectorised};
use crate::stats::{add_scaled, mean, median, quantile};

/// `filterByExpr` keeps a gene with this count, at the median depth, in as many samples as the smallest class has,
/// and this total. Of a class's samples beyond ten, 70% suffice.
const LEAST_COUNT: f64 = 10.0;
const LEAST_TOTAL: f64 = 15.0;
const LARGE_CLASS: f64 = 10.0;
const SHARE_OF_LARGE: f64 = 0.7;
/// Eight samples share a cache line of each row.
const BLOCK: usize = 8;
/// The trend of the variance is tabulated in this many steps.
const STEPS: usize = 4096;

pub(super) struct Libraries {
    /// What turns a log2 count per million into a log2 count, for each sample.
    offsets: Vec<f64>,
}

impl Libraries {
    /// The libraries, and which genes have enough counts to be tested.
    pub fn of(counts: &[Vec<f64>], class_sizes: &[usize]) -> (Self, Vec<bool>) {
        let n = class_sizes.iter().sum();
        let smallest = class_sizes.iter().copied().filter(|&size| size > 0).min().unwrap_or(0) as f64;
        let needed = smallest.min(LARGE_CLASS + SHARE_OF_LARGE * (smallest - LARGE_CLASS).max(0.0)) - 1e-9;
        let depths = totals(&counts.iter().collect::<Vec<_>>(), n);
        let typical = median(depths.iter().copied());
        let least: Vec<f64> = depths.iter().map(|depth| LEAST_COUNT * depth / typical - 1e-9).collect();
        let is_kept = |gene: &Vec<f64>| {
            vectorised(
                #[inline(always)]
                || {
                    let expressed = gene.iter().zip(&least).filter(|(count, least)| count >= least).count();
                    expressed as f64 >= needed && sum_of(gene, |count| count) >= LEAST_TOTAL
                },
            )
        };
        let is_kept: Vec<bool> = counts.par_iter().map(is_kept).collect();
        let kept: Vec<&Vec<f64>> =
            counts.iter().zip(&is_kept).filter_map(|(gene, &is_kept)| is_kept.then_some(gene)).collect();
        let (mut sizes, quartiles) = (totals(&kept, n), upper_quartiles(&kept, n));
        // A quartile of zero says nothing of the depth, which then stands as it is.
        if quartiles.iter().all(|&quartile| quartile > 0.0) {
            let ratios: Vec<f64> =
                sizes.iter().zip(&quartiles).map(|(size, quartile)| (size / quartile).ln()).collect();
            sizes = quartiles.iter().map(|quartile| quartile * mean(&ratios).exp()).collect();
        }
        (Self { offsets: sizes.iter().map(|size| ((size + 1.0) / 1e6).log2()).collect() }, is_kept)
    }

    pub fn to_log_cpm(&self, counts: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (count, offset) in counts.iter_mut().zip(&self.offsets) {
                    *count = ln(*count + 0.5) * LOG2_E - offset;
                }
            },
        );
    }
}

fn totals(genes: &[&Vec<f64>], samples: usize) -> Vec<f64> {
    let sum = |genes: &mut dyn Iterator<Item = &Vec<f64>>| {
        let mut sums = vec![0.0; samples];
        genes.for_each(|gene| {
            vectorised(
                #[inline(always)]
                || add_scaled(&mut sums, 1.0, gene),
            )
        });
        sums
    };
    let parts: Vec<Vec<f64>> = genes.par_chunks(1024).map(|genes| sum(&mut genes.iter().copied())).collect();
    sum(&mut parts.iter())
}

/// Each sample's 75th percentile, zeros included.
fn upper_quartiles(genes: &[&Vec<f64>], samples: usize) -> Vec<f64> {
    let mut quartiles = vec![0.0; samples];
    quartiles.par_chunks_mut(BLOCK).enumerate().for_each(|(block, quartiles)| {
        let mut columns = [(); BLOCK].map(|()| Vec::with_capacity(genes.len()));
        for gene in genes {
            columns.iter_mut().zip(&gene[block * BLOCK..]).for_each(|(column, &count)| column.push(count));
        }
        quartiles
            .iter_mut()
            .zip(&mut columns)
            .for_each(|(quartile, column)| *quartile = quantile(column, 0.75));
    });
    quartiles
}

/// The square root of the standard deviation, as a function of the log2 count.
pub(super) struct Precision<'a> {
    libraries: &'a Libraries,
    lowest: f64,
    steps_a_unit: f64,
    /// Each step's value at its start, and the change to its end.
    steps: Box<[[f64; 2]; STEPS]>,
}

impl<'a> Precision<'a> {
    /// Learns from each gene's mean log2 count per million and its residual variance.
    pub fn new(libraries: &'a Libraries, means: &[f64], variances: &[f64]) -> Self {
        let offset = mean(&libraries.offsets);
        let points =
            means.iter().zip(variances).map(|(mean, variance)| [mean + offset, variance.sqrt().sqrt()]);
        let curve = lowess(points.collect(), 0.5);
        let range = curve.lowest()..curve.highest();
        let steps_a_unit = (STEPS - 1) as f64 / (range.end - range.start).max(1e-9);
        // Genes without any variance would otherwise get infinite weights.
        let at = |step: usize| curve.at(range.start + step as f64 / steps_a_unit).max(1e-3);
        let steps = Box::new(std::array::from_fn(|step| [at(step), at(step + 1) - at(step)]));
        Self { libraries, lowest: range.start, steps_a_unit, steps }
    }

    /// The inverse variance of each count of a gene, from its fitted log2 counts per million.
    pub fn weights(&self, fitted: &[f64]) -> Vec<f64> {
        let (lowest, steps_a_unit, steps) = (self.lowest, self.steps_a_unit, &*self.steps);
        let [weights] = map_rows(
            [fitted, &self.libraries.offsets],
            #[inline(always)]
            move |[fitted, offset]| {
                let position = ((fitted + offset - lowest) * steps_a_unit).clamp(0.0, (STEPS - 1) as f64);
                let root = interpolate(steps, position);
                [1.0 / (root * root * root * root)]
            },
        );
        weights
    }
}
