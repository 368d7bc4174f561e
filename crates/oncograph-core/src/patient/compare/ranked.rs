//! Tests on ranks. Edge weights have tails so heavy that one patient could decide a t-test or a Cox model.

use crate::data::Response;
use crate::kernel::lanes::Lanes;
use crate::kernel::linalg::dot;
use crate::stats::screen::Screen;

/// A test's result; NaN where there is none.
#[derive(Debug, Clone, Copy)]
pub struct Test {
    /// t for two classes, F for more, z for survival.
    pub statistic: f64,
    /// Two-sided.
    pub p: f64,
}

impl Test {
    pub(super) const NONE: Self = Self { statistic: f64::NAN, p: f64::NAN };
}

/// Tests up to a panel of rows at a time. A missing value takes its row's mean, and so says nothing.
pub(super) struct Tester {
    screen: Screen,
    everyone: Vec<usize>,
}

impl Tester {
    pub fn new(response: &Response) -> Self {
        Self { screen: Screen::new(response), everyone: response.everyone() }
    }

    pub fn of_ranks(&self, mut rows: Vec<Vec<f64>>) -> Vec<Test> {
        rows.iter_mut().for_each(|row| rank(row));
        self.of_values(rows)
    }

    pub fn of_values(&self, mut rows: Vec<Vec<f64>>) -> Vec<Test> {
        let varies: Vec<bool> = rows.iter_mut().map(|row| standardise(row)).collect();
        let mut panel = vec![Lanes::ZERO; self.everyone.len()];
        for (lane, row) in rows.iter().enumerate() {
            panel.iter_mut().zip(row).for_each(|(lanes, &value)| lanes.0[lane] = value);
        }
        let statistics = self.screen.test(&panel, &self.everyone).overall.0;
        let test = |(varies, statistic)| match varies {
            true => Test { statistic, p: self.screen.p(statistic) },
            false => Test::NONE,
        };
        varies.into_iter().zip(statistics).map(test).collect()
    }
}

/// Replaces the values that are not missing by their ranks from 1, ties taking their mean rank.
///
/// A value's last bits make room for its position, so that the sort is of plain integers. Values that agree to
/// about twelve digits therefore tie.
pub(in crate::patient) fn rank(values: &mut [f64]) {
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
pub(in crate::patient) fn standardise(values: &mut [f64]) -> bool {
    let mean = present_mean(values);
    values.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - mean });
    let sd = (dot(values, values) / (values.len() as f64 - 1.0)).sqrt();
    let varies = sd > 1e-12 * mean.abs();
    let factor = if varies { sd.recip() } else { 0.0 };
    values.iter_mut().for_each(|value| *value *= factor);
    varies
}

/// The mean of the values that are not missing.
#[inline(always)]
pub(super) fn present_mean(values: &[f64]) -> f64 {
    let (whole, rest) = values.as_chunks::<8>();
    let (mut sums, mut counts) = ([0.0; 8], [0.0; 8]);
    let mut add = |values: &[f64]| {
        for (k, value) in values.iter().enumerate() {
            sums[k] += if value.is_nan() { 0.0 } else { *value };
            counts[k] += if value.is_nan() { 0.0 } else { 1.0 };
        }
    };
    whole.iter().for_each(|values| add(values));
    add(rest);
    sums.iter().sum::<f64>() / counts.iter().sum::<f64>()
}

/// The same in each class.
pub(in crate::patient) fn class_means(values: &[f64], labels: &[usize], classes: usize) -> Vec<f64> {
    let mut totals = vec![(0.0, 0.0); classes];
    for (value, &class) in values.iter().zip(labels).filter(|(value, _)| !value.is_nan()) {
        totals[class] = (totals[class].0 + value, totals[class].1 + 1.0);
    }
    totals.iter().map(|(sum, count)| sum / count).collect()
}
