//! Single counts that move a fit too far, by Cook's distance at a dispersion that they cannot inflate.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::design::Design;
use super::glm::Fit;
use crate::kernel::elementwise::map_rows;

/// A cell needs this many samples to tell an outlier, and this many to replace one.
const TO_FLAG: usize = 3;
const TO_REPLACE: usize = 7;
const LEAST_DISPERSION: f64 = 0.04;

pub(super) struct Cooks<'a> {
    design: &'a Design,
    /// The 99th percentile of F.
    cutoff: f64,
}

impl<'a> Cooks<'a> {
    pub fn new(design: &'a Design) -> Self {
        let f = FisherSnedecor::new(design.columns.len() as f64, design.freedom() as f64);
        Self { design, cutoff: f.map_or(f64::INFINITY, |f| f.inverse_cdf(0.99)) }
    }

    fn cells(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.design.cells.iter().filter(|cell| cell.len() >= TO_FLAG)
    }

    /// The counts with their outliers replaced, if any can be, and whether an outlier remains.
    pub fn judge(&self, counts: &[f64], mean: f64, fit: &Fit) -> (Option<Vec<f64>>, bool) {
        let (design, leverages) = (self.design, fit.leverages(self.design));
        let p = design.columns.len() as f64;
        let distances = |alpha: f64| {
            let [distances] = map_rows(
                [counts, &fit.means, &leverages],
                #[inline(always)]
                move |[count, mean, hat]| {
                    [(count - mean) * (count - mean) * hat
                        / ((mean + alpha * mean * mean) * p * (1.0 - hat) * (1.0 - hat))]
                },
            );
            distances
        };
        // The least dispersion gives the greatest distances, and spares many genes the trimming.
        if distances(LEAST_DISPERSION).iter().all(|&distance| distance <= self.cutoff) {
            return (None, false);
        }
        let normalised = design.normalise(counts);
        let variance = self.cells().map(|cell| robust_variance(cell, &normalised)).fold(0.0, f64::max);
        let distances = distances(((variance - mean) / (mean * mean)).max(LEAST_DISPERSION));
        let outliers = |replaceable: bool| {
            let cells = self.cells().filter(|cell| (cell.len() >= TO_REPLACE) == replaceable);
            cells.flatten().copied().filter(|&sample| distances[sample] > self.cutoff).collect::<Vec<_>>()
        };
        let (replaceable, others) = (outliers(true), outliers(false));
        let replaced = (!replaceable.is_empty()).then(|| {
            let typical =
                trimmed_mean(&mut normalised.iter().map(|count| count.to_bits()).collect::<Vec<_>>(), 5);
            let mut counts = counts.to_vec();
            replaceable
                .iter()
                .for_each(|&sample| counts[sample] = (typical * design.size_factors[sample]).floor());
            counts
        });
        // Between two plain groups, a count that three others exceed is let stand.
        let is_exceeded = |worst: usize| {
            design.cells.len() == 2 && counts.iter().filter(|&&count| count > counts[worst]).count() >= 3
        };
        let worst =
            replaceable.iter().chain(&others).copied().max_by(|&a, &b| distances[a].total_cmp(&distances[b]));
        (replaced, !others.is_empty() && !worst.is_some_and(is_exceeded))
    }
}

/// A trimmed variance, scaled to suit normal values. Smaller cells are trimmed harder.
fn robust_variance(cell: &[usize], values: &[f64]) -> f64 {
    let (one_in, scale) = match cell.len() {
        ..=3 => (3, 2.04),
        4..=23 => (4, 1.86),
        _ => (8, 1.51),
    };
    let mut bits: Vec<u64> = cell.iter().map(|&sample| values[sample].to_bits()).collect();
    let centre = trimmed_mean(&mut bits, one_in);
    bits.iter_mut().for_each(|bits| *bits = (f64::from_bits(*bits) - centre).powi(2).to_bits());
    scale * trimmed_mean(&mut bits, one_in)
}

/// The mean without the lowest and the highest `one_in`-th. Numbers that are not negative sort as their bits do.
fn trimmed_mean(bits: &mut [u64], one_in: usize) -> f64 {
    let (cut, n) = (bits.len() / one_in, bits.len());
    bits.select_nth_unstable(cut);
    let kept = n - 2 * cut;
    bits[cut..].select_nth_unstable(kept - 1);
    bits[cut..][..kept].iter().map(|&bits| f64::from_bits(bits)).sum::<f64>() / kept as f64
}
