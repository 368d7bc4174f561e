//! What all genes say of a gene's dispersion: a trend in the mean, and the spread of ln α around it.

use rayon::prelude::*;

use super::dispersion::{LEAST, stirling};
use crate::kernel::cholesky::Cholesky;
use crate::stats::{add_scaled, median, normal_p};

const LEAST_VARIANCE: f64 = 0.25;
/// Turns a median absolute deviation into a normal standard deviation.
const MAD_TO_SD: f64 = 1.4826;
const KNOTS: usize = 64;

/// A gene's mean and its own dispersion.
type Point = (f64, f64);

enum Trend {
    /// α = a + b / mean.
    Parametric([f64; 2]),
    /// ln α at evenly spaced ln means, from `first` on.
    Local { first: f64, spacing: f64, logs: Vec<f64> },
}

pub(super) struct Prior {
    trend: Trend,
    /// The robust standard deviation of the genes' own ln α around the trend.
    spread: f64,
    /// The part of its square that sampling does not explain.
    pub variance: f64,
}

impl Prior {
    pub fn fit(genes: &[Point], freedom: usize) -> Self {
        let points: Vec<Point> = genes.iter().copied().filter(|&(_, alpha)| alpha > 100.0 * LEAST).collect();
        if points.is_empty() {
            return Self { trend: Trend::Parametric([LEAST, 0.0]), spread: 0.0, variance: LEAST_VARIANCE };
        }
        let trend = parametric(&points).map_or_else(|| local(&points), Trend::Parametric);
        let residuals: Vec<f64> = points.iter().map(|&(mean, alpha)| (alpha / trend.at(mean)).ln()).collect();
        let centre = median(residuals.iter().copied());
        let spread = MAD_TO_SD * median(residuals.iter().map(|residual| (residual - centre).abs()));
        let half = freedom as f64 / 2.0;
        let trigamma = stirling(half + 8.0)[2] + (0..8).map(|j| (half + f64::from(j)).powi(-2)).sum::<f64>();
        let variance =
            if freedom <= 3 { matching_variance(&residuals, half) } else { spread * spread - trigamma };
        Self { trend, spread, variance: variance.max(LEAST_VARIANCE) }
    }

    pub fn trend(&self, mean: f64) -> f64 {
        self.trend.at(mean)
    }

    /// Whether a gene lies so far above the trend that it is not shrunk.
    pub fn is_outlier(&self, alpha: f64, expected: f64) -> bool {
        (alpha / expected).ln() > 2.0 * self.spread
    }
}

impl Trend {
    fn at(&self, mean: f64) -> f64 {
        match self {
            Self::Parametric([a, b]) => a + b / mean,
            Self::Local { first, spacing, logs } => {
                let position = ((mean.ln() - first) / spacing).clamp(0.0, (KNOTS - 1) as f64);
                let knot = (position as usize).min(KNOTS - 2);
                (logs[knot] + (position - knot as f64) * (logs[knot + 1] - logs[knot])).exp()
            }
        }
    }
}

/// Weighted least squares on rows of (columns, response, weight).
fn regress<const P: usize>(rows: impl Iterator<Item = ([f64; P], f64, f64)>) -> Option<[f64; P]> {
    let (mut gram, mut sums) = ([[0.0; P]; P], [0.0; P]);
    for (x, y, weight) in rows {
        gram.iter_mut().zip(x).for_each(|(row, entry)| add_scaled(row, weight * entry, &x));
        add_scaled(&mut sums, weight * y, &x);
    }
    Cholesky::new(gram.as_flattened(), P)?.solve(&mut sums);
    Some(sums)
}

/// Gamma regression, repeated without the genes far from the last fit. `None` unless it settles on positive terms.
fn parametric(points: &[Point]) -> Option<[f64; 2]> {
    let change =
        |old: [f64; 2], new: [f64; 2]| (new[0] / old[0]).ln().powi(2) + (new[1] / old[1]).ln().powi(2);
    let mut terms = [0.1, 1.0];
    for _ in 0..=10 {
        let before = terms;
        let is_near =
            |&&(mean, alpha): &&Point| (1e-4..15.0).contains(&(alpha / Trend::Parametric(before).at(mean)));
        for _ in 0..25 {
            let (last, trend) = (terms, Trend::Parametric(terms));
            let row = |&(mean, alpha): &Point| ([1.0, 1.0 / mean], alpha, trend.at(mean).powi(-2));
            terms = regress(points.iter().filter(is_near).map(row))?;
            if change(last, terms) < 1e-10 {
                break;
            }
        }
        if !terms.iter().all(|&term| term > 0.0) {
            return None;
        }
        if change(before, terms) < 1e-6 {
            return Some(terms);
        }
    }
    None
}

/// Local quadratic regression of ln α on ln mean over the nearest 70% of genes, weighted by their means.
fn local(points: &[Point]) -> Trend {
    let logs: Vec<Point> = points.iter().map(|(mean, alpha)| (mean.ln(), alpha.ln())).collect();
    let (first, last) =
        logs.iter().fold((f64::MAX, f64::MIN), |(low, high), &(x, _)| (low.min(x), high.max(x)));
    let (least, most) =
        logs.iter().fold((f64::MAX, f64::MIN), |(low, high), &(_, y)| (low.min(y), high.max(y)));
    let spacing = ((last - first) / (KNOTS - 1) as f64).max(1e-9);
    let at_knot = |knot: usize| {
        let centre = first + spacing * knot as f64;
        let width = crate::stats::quantile(
            &mut logs.iter().map(|(x, _)| (x - centre).abs()).collect::<Vec<_>>(),
            0.7,
        );
        let rows =
            logs.iter().zip(points).map(|(&(x, y), &(mean, _))| local_row((x - centre) / width, y, mean));
        // A handful of genes cannot carry a curve.
        let fitted = regress(rows).filter(|terms| points.len() >= 20 && terms[0].is_finite());
        fitted.map_or_else(|| median(logs.iter().map(|&(_, y)| y)), |terms| terms[0].clamp(least, most))
    };
    Trend::Local { first, spacing, logs: (0..KNOTS).map(at_knot).collect() }
}

/// The variance of the normal that, added to ln(χ²/df), comes nearest to the residuals' histogram by
/// Kullback–Leibler divergence. `half` is half the degrees of freedom.
fn matching_variance(residuals: &[f64], half: f64) -> f64 {
    const BINS: usize = 40;
    // DESeq2 adds its histograms' least share to every bin, which is at most one of its 10,000 draws.
    let smoothing = 1.0 / residuals.len().max(10_000) as f64;
    let shares = |masses: Vec<f64>| {
        let total: f64 = masses.iter().sum();
        masses.into_iter().map(move |mass| mass / total)
    };
    let mut tally = vec![0.0; BINS];
    residuals
        .iter()
        .filter(|residual| residual.abs() < 10.0)
        .for_each(|residual| tally[((residual * 2.0 + 20.0) as usize).min(BINS - 1)] += 1.0);
    let observed: Vec<f64> = shares(tally).collect();
    let sampling: Vec<Point> =
        (-100..20).map(|i| f64::from(i) / 4.0).map(|x| (x, (half * (x - x.exp())).exp())).collect();
    let misfit = |variance: f64| {
        let below = |z: f64| if z < 0.0 { normal_p(z) / 2.0 } else { 1.0 - normal_p(z) / 2.0 };
        let mass_below = |edge: usize| {
            sampling
                .iter()
                .map(|(x, density)| density * below((edge as f64 / 2.0 - 10.0 - x) / variance.sqrt()))
                .sum()
        };
        let edges: Vec<f64> = (0..=BINS).map(mass_below).collect();
        let expected = shares(edges.windows(2).map(|pair| pair[1] - pair[0]).collect());
        -expected
            .zip(&observed)
            .map(|(expected, observed)| observed * (expected + smoothing).ln())
            .sum::<f64>()
    };
    smoothed_minimum(misfit)
}

/// Where a misfit is least between 0 and 8, once it is smoothed as by loess with a span of a fifth: local quadratics
/// at knots, joined by cubics. The misfit is lopsided, so smoothing moves its minimum, from 0.40 to 0.52 for example.
fn smoothed_minimum(misfit: impl Fn(f64) -> f64 + Sync) -> f64 {
    const PIECES: usize = 32;
    let grid = |points: u32| (0..points).map(move |i| 8.0 * f64::from(i) / f64::from(points - 1));
    let points: Vec<Point> =
        Vec::from_iter(grid(200)).par_iter().map(|&x| (x, misfit(x.max(1e-3)))).collect();
    let at_knot = |centre: f64| {
        let mut distances: Vec<f64> = points.iter().map(|(x, _)| (x - centre).abs()).collect();
        let width = *distances.select_nth_unstable_by(points.len() / 5 - 1, f64::total_cmp).1;
        let rows = points.iter().map(|&(x, y)| local_row((x - centre) / width, y, 1.0));
        regress(rows).map_or([f64::NAN; 3], |[value, slope, _]| [centre, value, slope / width])
    };
    let last_of = |pieces: usize| (pieces * points.len()).div_ceil(PIECES).saturating_sub(1);
    let knots: Vec<[f64; 3]> = (0..=PIECES).map(|pieces| at_knot(points[last_of(pieces)].0)).collect();
    let smoothed = |x: f64| {
        let next = knots.partition_point(|knot| knot[0] < x).clamp(1, PIECES);
        let ([from, left, left_slope], [to, right, right_slope]) = (knots[next - 1], knots[next]);
        let (t, chord) = ((x - from) / (to - from), (right - left) / (to - from));
        left + (x - from)
            * (chord + (1.0 - t) * ((1.0 - t) * (left_slope - chord) - t * (right_slope - chord)))
    };
    grid(1000).min_by(|&a, &b| smoothed(a).total_cmp(&smoothed(b))).unwrap_or(LEAST_VARIANCE)
}

/// A row of a local quadratic regression with tricube weights, `u` bandwidths from its centre.
fn local_row(u: f64, y: f64, weight: f64) -> ([f64; 3], f64, f64) {
    ([1.0, u, u * u], y, weight * (1.0 - u.abs().powi(3)).max(0.0).powi(3))
}
