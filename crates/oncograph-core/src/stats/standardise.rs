//! z-scores and ranks. Every standard deviation has n − 1.

use super::{dot, mean, median, present_mean, variance};
use crate::kernel::lanes::vectorised;

/// What was learned about one feature.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scaling {
    /// What stands in for a missing value: the training median. A panel with no gap to fill leaves the mean here.
    pub fill: f64,
    /// The training mean.
    pub mean: f64,
    /// One over the training standard deviation; 0 for a feature that cannot be used.
    pub inverse_sd: f64,
}

impl Scaling {
    pub(crate) const UNUSABLE: Self = Self { fill: 0.0, mean: 0.0, inverse_sd: 0.0 };

    /// Learns from the training values of one feature.
    pub fn fit(mut training: Vec<f64>) -> Self {
        let gap = training.iter().position(|value| value.is_nan());
        fill_with_median(&mut training);
        if training.iter().all(|&value| value == training[0] || value.is_nan()) {
            return Self::UNUSABLE;
        }
        let (mean, inverse_sd) = (mean(&training), variance(&training).sqrt().recip());
        Self {
            fill: gap.map_or_else(|| median(training.iter().copied()), |gap| training[gap]),
            mean,
            inverse_sd,
        }
    }

    /// The z-score of a value.
    #[inline]
    pub fn apply(&self, value: f64) -> f64 {
        (if value.is_nan() { self.fill } else { value } - self.mean) * self.inverse_sd
    }
}

/// Fills the gaps of one feature with its median, and counts them.
pub fn fill_with_median(values: &mut [f64]) -> usize {
    let gaps = vectorised(|| values.iter().filter(|value| value.is_nan()).count());
    if gaps > 0 {
        let fill = median(values.iter().copied());
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = fill);
    }
    gaps
}

/// Replaces the values that are not missing by their ranks from 1, ties taking their mean rank.
///
/// A value's last bits make room for its position, so that the sort is of plain integers. Values that agree to
/// about twelve digits therefore tie.
pub fn rank(values: &mut [f64]) {
    let position = (values.len() as u64).next_power_of_two() - 1;
    let key = |(value, at): (&f64, u64)| {
        let bits = (value + 0.0).to_bits();
        (if *value < 0.0 { !bits } else { bits | 1 << 63 }) & !position | at
    };
    let mut keys: Vec<u64> = values.iter().zip(0..).filter(|(value, _)| !value.is_nan()).map(key).collect();
    keys.sort_unstable();
    let mut below = 0;
    for tied in keys.chunk_by(|a, b| a ^ b <= position) {
        let rank = below as f64 + (tied.len() + 1) as f64 / 2.0;
        tied.iter().for_each(|key| values[(key & position) as usize] = rank);
        below += tied.len();
    }
}

/// Makes z-scores, with 0 where a value is missing, and says whether the values vary. If not, all become 0.
#[inline(always)]
pub fn standardise(values: &mut [f64]) -> bool {
    let mean = present_mean(values);
    vectorised(
        #[inline(always)]
        || {
            values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
            let sd = (dot(values, values) / (values.len() as f64 - 1.0)).sqrt();
            let varies = sd > 1e-12 * mean.abs();
            let factor = if varies { sd.recip() } else { 0.0 };
            values.iter_mut().for_each(|value| *value *= factor);
            varies
        },
    )
}
