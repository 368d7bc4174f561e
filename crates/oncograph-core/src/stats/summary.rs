//! Summaries of a list of numbers.

use crate::kernel::lanes::{sum_of, vectorised};

/// The mean; NaN of an empty list.
pub fn mean(values: &[f64]) -> f64 {
    sum_of(values, |value| value) / values.len() as f64
}

/// The mean of the values that are not missing.
#[inline(always)]
pub fn present_mean(values: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || {
            let total = sum_of(values, |value| if value.is_nan() { 0.0 } else { value });
            total / values.iter().filter(|value| !value.is_nan()).count() as f64
        },
    )
}

/// The variance with n − 1; NaN of fewer than two values.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    sum_of(values, |value| (value - centre).powi(2)) / values.len().saturating_sub(1) as f64
}

/// A quantile, interpolated as R and NumPy do by default; NaN of an empty list. Reorders `values`.
pub fn quantile(values: &mut [f64], probability: f64) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let position = probability * (values.len() - 1) as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    if position.fract() == 0.0 {
        return low;
    }
    let high = above.iter().copied().fold(f64::INFINITY, f64::min);
    low + position.fract() * (high - low)
}

/// The median of the values that are not missing; NaN if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&mut values.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>(), 0.5)
}

/// Adds `factor` times `values` to `sums`.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Positions from the smallest value to the greatest, without the missing ones. Ties keep their order.
pub fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&i| !values[i].is_nan()).collect();
    order.sort_by(|&a, &b| (values[a] + 0.0).total_cmp(&(values[b] + 0.0)));
    order
}

/// The same, and then the positions of the missing ones.
pub fn ascending_then_missing(values: &[f64]) -> Vec<usize> {
    ascending(values).into_iter().chain((0..values.len()).filter(|&i| values[i].is_nan())).collect()
}

/// Positions from the greatest value to the smallest, without the missing ones. Ties keep their order.
pub fn descending(values: &[f64]) -> Vec<usize> {
    ascending(&values.iter().map(|value| -value).collect::<Vec<_>>())
}

/// The first `most` of [`descending`], without sorting the rest.
pub fn strongest(values: impl Iterator<Item = f64>, most: usize) -> Vec<usize> {
    let mut best: Vec<(usize, f64)> = Vec::new();
    for (position, value) in values.enumerate().filter(|(_, value)| !value.is_nan()) {
        if best.len() < most || best.last().is_some_and(|&(_, least)| value > least) {
            best.insert(best.partition_point(|&(_, other)| other >= value), (position, value));
            best.truncate(most);
        }
    }
    best.into_iter().map(|(position, _)| position).collect()
}

/// Benjamini–Hochberg q-values. A missing p stays missing and does not count as a test.
pub fn benjamini_hochberg(p: &[f64]) -> Vec<f64> {
    let order = ascending(p);
    let mut q = vec![f64::NAN; p.len()];
    let mut least = 1.0_f64;
    for (rank, &i) in order.iter().enumerate().rev() {
        least = least.min(p[i] * (order.len() as f64 / (rank + 1) as f64));
        q[i] = least;
    }
    q
}
