//! Whether a new sample has the values that a formula needs, and is like the samples that it was learned from.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Drift;
use super::features::Standardiser;
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::lanes::{LANES, Lanes};
use crate::pathway::{ActivityFormula, Scorer};
use crate::stats::{mean, quantile, variance};

/// An activity needs the genes that carry this share of its weight. A missing one draws it towards 0.
pub const LEAST_WEIGHT: f64 = 0.5;

/// How far a sample may lie from the training samples of a [`Scorer`], in one layer.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DriftLimits {
    /// As [`LayerModel::most_shift`](super::LayerModel::most_shift).
    pub most_shift: f64,
    /// As [`LayerModel::most_spread`](super::LayerModel::most_spread).
    pub most_spread: f64,
}

impl DriftLimits {
    /// Learns from the training samples' layer. No activity has a ranking to fall back on, so all of them are within.
    pub fn fit(scorer: &Scorer, layer: usize, values: &BlockedMatrix) -> Self {
        let mut drifts = scorer.drifts(layer, values);
        drifts.retain(|drift| drift.coverage > 0.0);
        // Over a few genes an ordinary patient may lie well beyond every training one.
        let features = scorer.scalings.iter().filter(|(feature, _)| feature.layer == layer).count();
        let (usual, least) = (Self::at_quantile(&drifts, 1.0), Self::lenient(features));
        let shifts = drifts.iter().map(|drift| drift.shift.abs());
        Self {
            most_shift: shifts.fold(usual.most_shift.max(least.most_shift), f64::max),
            most_spread: usual.most_spread.max(least.most_spread),
        }
    }

    /// Limits that need no training samples, for a layer of which so many features are used.
    pub fn lenient(features: usize) -> Self {
        let most = 2.0 + 4.0 / (features.max(1) as f64).sqrt();
        Self { most_shift: most, most_spread: most }
    }

    /// Limits with a margin around this quantile of the training samples' spreads.
    pub(super) fn at_quantile(drifts: &[Drift], share: f64) -> Self {
        let (shifts, mut spreads): (Vec<f64>, Vec<f64>) =
            drifts.iter().map(|drift| (drift.shift, drift.spread)).unzip();
        // New samples lie further out than those that set the means, the more so the fewer those were.
        let margin = 1.2 * (1.0 + 2.0 / drifts.len().max(1) as f64);
        let most_shift = mean(&shifts).abs() + 4.0 * margin * variance(&shifts).sqrt();
        Self {
            most_shift: most_shift.max(0.0),
            most_spread: (margin * quantile(&mut spreads, share)).max(0.0),
        }
    }

    /// The limits for a sample that has only a share of the `features`, over which its means are less sure.
    pub fn at_coverage(self, coverage: f64, features: usize) -> Self {
        let error = 2.0 * ((1.0 / coverage - 1.0) / features as f64).sqrt();
        Self { most_shift: self.most_shift + error, most_spread: self.most_spread + error }
    }

    /// Whether a sample is beyond them.
    pub fn exclude(&self, drift: &Drift) -> bool {
        drift.shift.abs() > self.most_shift || drift.spread > self.most_spread
    }
}

impl Scorer {
    /// Each sample's drift in the features of a layer that the formulas use.
    pub fn drifts(&self, layer: usize, values: &BlockedMatrix) -> Vec<Drift> {
        let zeros = vec![0.0; values.features()];
        let mut standardiser = Standardiser { means: zeros.clone(), inverse_sds: zeros };
        for (feature, scaling) in self.scalings.iter().filter(|(feature, _)| feature.layer == layer) {
            standardiser.means[feature.row] = scaling.mean;
            standardiser.inverse_sds[feature.row] = scaling.inverse_sd;
        }
        standardiser.drifts(values, &Vec::from_iter(0..values.samples()))
    }
}

/// The feature, the sample and the value of each cell that `is_wanted` accepts, by feature and value.
pub(super) fn cells(
    values: &BlockedMatrix,
    is_wanted: impl Fn(usize, f64) -> bool + Sync,
) -> Vec<(usize, usize, f64)> {
    let of_panel = |(panel, samples): (usize, &[Lanes])| {
        let mut found = Vec::new();
        for (sample, lanes) in samples.iter().enumerate().filter(|(sample, _)| values.has(*sample)) {
            let cells = (panel * LANES..values.features()).zip(lanes.0);
            found.extend(
                cells.filter(|&(row, value)| is_wanted(row, value)).map(|(row, value)| (row, sample, value)),
            );
        }
        found
    };
    values.par_iter().enumerate().flat_map_iter(of_panel).collect()
}

/// For each layer and feature, the samples that have the layer but not that value.
#[derive(Debug)]
pub struct MissingValues(Vec<Vec<Vec<u32>>>);

impl MissingValues {
    /// Finds them.
    pub fn new(layers: &[Option<&BlockedMatrix>]) -> Self {
        let of_panel = |samples: &[Lanes]| {
            let mut missing = [const { Vec::new() }; LANES];
            for (lanes, sample) in
                samples.iter().zip(0..).filter(|(lanes, _)| lanes.0.iter().any(|value| value.is_nan()))
            {
                missing
                    .iter_mut()
                    .zip(lanes.0)
                    .filter(|(_, value)| value.is_nan())
                    .for_each(|(missing, _)| missing.push(sample));
            }
            missing
        };
        let of_layer = |values: &BlockedMatrix| values.par_iter().flat_map_iter(of_panel).collect();
        Self(layers.iter().map(|values| values.map(of_layer).unwrap_or_default()).collect())
    }

    /// Makes an activity NaN in the samples that have less than [`LEAST_WEIGHT`] of its formula.
    pub fn blank(&self, formula: &ActivityFormula, activity: &mut [f64]) {
        let total: f64 = formula.terms.iter().map(|(_, factor)| factor.abs()).sum();
        let mut measured = vec![total; activity.len()];
        for (feature, factor) in &formula.terms {
            let missing = self.0.get(feature.layer).and_then(|layer| layer.get(feature.row));
            missing.into_iter().flatten().for_each(|&sample| measured[sample as usize] -= factor.abs());
        }
        for (value, measured) in activity.iter_mut().zip(measured) {
            if formula.terms.is_empty() || measured < LEAST_WEIGHT * total {
                *value = f64::NAN;
            }
        }
    }
}
