//! A block's features as z-scores, and the three passes over them: their Gram matrix, their weights, their sum.
//!
//! A missing value has z = 0, the one value that moves no linear score.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::gram::{BATCH, Gram};
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::learn::ridge::Kernel;
use crate::prep::{Filter, standardise_panel};
use crate::stats::Scaling;

/// Drops only what is constant or mostly missing.
pub(super) const KEEP_ALL: Filter = Filter::PLAIN;

/// Each feature's training mean, and one over its standard deviation: 0 if it is not used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Standardiser {
    pub means: Vec<f64>,
    pub inverse_sds: Vec<f64>,
}

fn lanes(values: &[f64], panel: usize) -> Lanes {
    Lanes::from_fn(|lane| values.get(panel * LANES + lane).copied().unwrap_or(0.0))
}

#[inline(always)]
fn standardised(values: Lanes, means: Lanes, factors: Lanes) -> Lanes {
    ((values - means) * factors).map(|z| if z.is_nan() { 0.0 } else { z })
}

impl Standardiser {
    pub(super) fn fit(values: &BlockedMatrix, filter: Filter, training: &[usize]) -> Self {
        let scalings: Vec<_> = values
            .par_iter()
            .map_init(Vec::new, |z, panel| standardise_panel(panel, training, filter, z))
            .collect();
        let parts = scalings
            .iter()
            .flatten()
            .take(values.features())
            .map(|scaling| scaling.map_or((0.0, 0.0), |scaling| (scaling.mean, scaling.inverse_sd)));
        let (means, inverse_sds) = parts.unzip();
        Self { means, inverse_sds }
    }

    pub(super) fn identity(features: usize) -> Self {
        Self { means: vec![0.0; features], inverse_sds: vec![1.0; features] }
    }

    /// The same features, with the means and standard deviations of other samples.
    pub(super) fn refitted(&self, values: &BlockedMatrix) -> Self {
        let mut new =
            Self::fit(values, KEEP_ALL, &values.present(&(0..values.samples()).collect::<Vec<_>>()));
        new.inverse_sds
            .iter_mut()
            .zip(&self.inverse_sds)
            .filter(|(_, old)| **old == 0.0)
            .for_each(|(new, _)| *new = 0.0);
        new
    }

    /// The number of features, unless the two lists disagree on it.
    pub fn features(&self) -> Option<usize> {
        Some(self.means.len()).filter(|&features| features == self.inverse_sds.len())
    }

    /// One feature's z-scores.
    pub(super) fn row(&self, values: &BlockedMatrix, feature: usize) -> Vec<f64> {
        let scaling = self.scaling(feature);
        values.row(feature).map(|value| scaling.apply(value)).collect()
    }

    /// A missing value counts as the mean.
    pub(super) fn scaling(&self, feature: usize) -> Scaling {
        Scaling {
            fill: self.means[feature],
            mean: self.means[feature],
            inverse_sd: self.inverse_sds[feature],
        }
    }

    /// The samples' Gram matrix of z-scores, each feature's times its `size`, scaled to a mean diagonal of 1; and that
    /// scale. It has the form that suits so many `fits`. A sample that lacks the layer has zeros. `None` if no feature varies.
    pub(super) fn kernel(
        &self,
        values: &BlockedMatrix,
        sizes: &[f64],
        samples: &[usize],
        fits: usize,
    ) -> Option<(Kernel, f64)> {
        let (n, panels): (_, Vec<_>) = (samples.len(), values.iter().enumerate().collect());
        let fill = |batch: &mut Vec<f32>, panels: &[(usize, &[Lanes])]| {
            batch.resize(panels.len() * LANES * n, 0.0);
            batch.par_chunks_mut(LANES * n).zip(panels).for_each(|(rows, &(panel, columns))| {
                let (means, factors) =
                    (lanes(&self.means, panel), lanes(&self.inverse_sds, panel) * lanes(sizes, panel));
                for (column, &sample) in samples.iter().enumerate().filter(|(_, sample)| values.has(**sample))
                {
                    let z = standardised(columns[sample], means, factors);
                    (0..LANES).for_each(|lane| rows[lane * n + column] = z.0[lane] as f32);
                }
            });
        };
        let scale_of = |trace: f64| {
            Some(values.present(samples).len() as f64 / trace)
                .filter(|ratio| ratio.is_finite() && *ratio > 0.0)
        };
        let mut batch = Vec::new();
        if Kernel::is_better_factored(n, values.features(), fits) {
            fill(&mut batch, &panels);
            let squares: Vec<f64> =
                batch.par_chunks(n).map(|row| row.iter().map(|&z| f64::from(z * z)).sum()).collect();
            let scale = scale_of(squares.iter().sum())?;
            batch.par_chunks_mut(n).for_each(|row| row.iter_mut().for_each(|z| *z *= scale.sqrt() as f32));
            return Some((Kernel::Factored(batch), scale));
        }
        let mut gram = Gram::new(n);
        for panels in panels.chunks(BATCH / LANES) {
            fill(&mut batch, panels);
            gram.add(&batch);
        }
        let gram = gram.finish();
        let scale = scale_of((0..n).map(|i| gram[i * n + i]).sum())?;
        Some((Kernel::Whole(gram.iter().map(|value| (value * scale) as f32).collect()), scale))
    }

    /// Σᵢ dualᵢ·zᵢ for each feature, over the samples that have the layer.
    pub(super) fn project(&self, values: &BlockedMatrix, samples: &[usize], dual: &[f64]) -> Vec<f64> {
        let of_panel = |(panel, columns): (usize, &[Lanes])| {
            let (means, factors, mut sums) =
                (lanes(&self.means, panel), lanes(&self.inverse_sds, panel), Lanes::ZERO);
            vectorised(
                #[inline(always)]
                || {
                    for (&sample, &dual) in samples.iter().zip(dual) {
                        sums.add_scaled(
                            if values.has(sample) { dual } else { 0.0 },
                            standardised(columns[sample], means, factors),
                        );
                    }
                },
            );
            sums.0
        };
        values.iter().enumerate().flat_map(of_panel).take(values.features()).collect()
    }

    /// Σ weight·z for each of `samples`.
    pub(super) fn score(&self, values: &BlockedMatrix, weights: &[f64], samples: &[usize]) -> Vec<f64> {
        let mut sums = vec![Lanes::ZERO; samples.len()];
        vectorised(
            #[inline(always)]
            || {
                for (panel, columns) in values.iter().enumerate() {
                    let (means, factors) =
                        (lanes(&self.means, panel), lanes(&self.inverse_sds, panel) * lanes(weights, panel));
                    for (sum, &sample) in sums.iter_mut().zip(samples) {
                        *sum += standardised(columns[sample], means, factors);
                    }
                }
            },
        );
        sums.iter().map(|sum| sum.0.iter().sum()).collect()
    }

    /// How far each of `samples` lies from the training samples, in the used features that it has.
    pub(super) fn drifts(&self, values: &BlockedMatrix, samples: &[usize]) -> Vec<Drift> {
        let mut sums = vec![[Lanes::ZERO; 3]; samples.len()];
        vectorised(
            #[inline(always)]
            || {
                for (panel, columns) in values.iter().enumerate() {
                    let (means, factors) = (lanes(&self.means, panel), lanes(&self.inverse_sds, panel));
                    for ([known, shift, spread], &sample) in sums.iter_mut().zip(samples) {
                        let z = standardised(columns[sample], means, factors);
                        *known += columns[sample].zip(factors, |value, factor| {
                            if factor > 0.0 && !value.is_nan() { 1.0 } else { 0.0 }
                        });
                        (*shift, *spread) = (*shift + z, *spread + z.map(f64::abs));
                    }
                }
            },
        );
        let used = self.inverse_sds.iter().filter(|&&factor| factor > 0.0).count().max(1) as f64;
        let drift = |sums: &[Lanes; 3]| {
            let [known, shift, spread] = sums.map(|sum| sum.0.iter().sum::<f64>());
            Drift { coverage: known / used, shift: shift / known, spread: spread / known }
        };
        sums.iter().map(drift).collect()
    }
}

/// How one sample's layer compares with the training samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Drift {
    /// The share of the model's features that it has.
    pub coverage: f64,
    /// The mean of its z-scores: near 0 in training.
    pub shift: f64,
    /// The mean of their sizes: near 0.8 in training.
    pub spread: f64,
}
