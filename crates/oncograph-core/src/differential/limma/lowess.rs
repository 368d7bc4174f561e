//! Cleveland's robust locally weighted regression (1979), with the settings of R's `lowess`.

use rayon::prelude::*;

use crate::kernel::elementwise::map_rows;
use crate::kernel::lanes::sum_of;
use crate::stats::{dot, median};

/// Fits after the first, in each of which points far from the curve lose weight.
const ROBUST_ROUNDS: usize = 3;
/// Points within this share of the range of the last fitted one are interpolated.
const SKIPPED: f64 = 0.01;

/// Straight lines between points, and level beyond them.
pub(super) struct Curve(Vec<[f64; 2]>);

impl Curve {
    pub fn lowest(&self) -> f64 {
        self.0.first().map_or(0.0, |point| point[0])
    }

    pub fn highest(&self) -> f64 {
        self.0.last().map_or(0.0, |point| point[0])
    }

    pub fn at(&self, x: f64) -> f64 {
        let next = self.0.partition_point(|point| point[0] < x);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next).copied()) {
            (Some([left, low]), Some([right, high])) => low + (high - low) * (x - left) / (right - left),
            (Some([_, y]), None) | (None, Some([_, y])) => y,
            (None, None) => f64::NAN,
        }
    }
}

/// Smooths points [x, y], each by a line through the nearest `span` of them.
pub(super) fn lowess(mut points: Vec<[f64; 2]>, span: f64) -> Curve {
    points.par_sort_by(|a, b| a[0].total_cmp(&b[0]));
    let n = points.len();
    if n < 2 {
        return Curve(points);
    }
    let range = points[n - 1][0] - points[0][0];
    let next = |&last: &usize| {
        let beyond = |x: f64| points.partition_point(|point| point[0] <= x);
        let next = beyond(points[last][0]).max(beyond(points[last][0] + SKIPPED * range) - 1);
        (next < n).then_some(next)
    };
    let anchors: Vec<usize> = std::iter::successors(Some(0), next).collect();
    let window = ((span * n as f64 + 1e-7) as usize).clamp(2, n);
    let (x, y): (Vec<f64>, Vec<f64>) = points.iter().map(|&[x, y]| (x, y)).unzip();
    let smooth = |trust: &[f64]| {
        Curve(
            anchors
                .par_iter()
                .map(|&anchor| [points[anchor][0], local_line(&x, &y, trust, anchor, window)])
                .collect(),
        )
    };
    let mut curve = smooth(&vec![1.0; n]);
    for _ in 0..ROBUST_ROUNDS {
        let misses: Vec<f64> = points.iter().map(|&[x, y]| (y - curve.at(x)).abs()).collect();
        let limit = 6.0 * median(misses.iter().copied());
        if limit <= 1e-7 * misses.iter().sum::<f64>() / n as f64 {
            break;
        }
        curve = smooth(&misses.iter().map(|miss| taper(miss / limit, 2)).collect::<Vec<_>>());
    }
    curve
}

/// (1 − uᵏ)ᵏ, the bisquare or the tricube, which is 1 and 0 within a thousandth of its ends.
#[inline(always)]
fn taper(u: f64, power: i32) -> f64 {
    let weight = (1.0 - u.powi(power)).powi(power);
    let weight = if u <= 0.999 { weight } else { 0.0 };
    if u <= 0.001 { 1.0 } else { weight }
}

/// The value at one point of the weighted line through its `window` nearest.
fn local_line(x: &[f64], y: &[f64], trust: &[f64], anchor: usize, window: usize) -> f64 {
    let (centre, n) = (x[anchor], x.len());
    // The window moves right while that brings its far end nearer.
    let (mut first, mut last) = (0, n - window);
    while first < last {
        let middle = (first + last) / 2;
        if centre - x[middle] > x[middle + window] - centre { first = middle + 1 } else { last = middle }
    }
    let radius = (centre - x[first]).max(x[first + window - 1] - centre).max(f64::MIN_POSITIVE);
    let near = first..x.partition_point(|&x| x <= centre + radius);
    let [weights, moments, offsets] = map_rows(
        [&x[near.clone()], &trust[near.clone()]],
        #[inline(always)]
        move |[x, trust]| {
            let weight = trust * taper((x - centre).abs() / radius, 3);
            [weight, weight * (x - centre), x - centre]
        },
    );
    let total = sum_of(&weights, |weight| weight);
    if total <= 0.0 {
        return y[anchor];
    }
    let (mean_x, mean_y) = (dot(&weights, &offsets) / total, dot(&weights, &y[near.clone()]) / total);
    let spread = dot(&moments, &offsets) / total - mean_x * mean_x;
    let has_slope = spread.sqrt() > 0.001 * (x[n - 1] - x[0]);
    if has_slope {
        mean_y - mean_x * (dot(&moments, &y[near]) / total - mean_x * mean_y) / spread
    } else {
        mean_y
    }
}
