//! One gene's dispersion α at fixed means, by the Cox–Reid adjusted likelihood.
//!
//! With r = 1/α and W = 1/(1/μ + α) that is Σ [lnΓ(y + r) − lnΓ(r) − (y + r)·ln(μ + r) + r·ln r] − ½ ln det XᵀWX,
//! less terms without α. Stirling's series gives lnΓ from a count of eight upwards; the factors below eight are
//! the same in every sample, so they are tallied once.

use std::ops::RangeInclusive;

use super::LEAST_MEAN;
use super::design::Design;
use super::search::{End, ascend, on_grid, steep_peak};
use crate::kernel::elementwise::{ln, map_rows};
use crate::kernel::lanes::vectorised;
use crate::stats::dot;

pub(super) const LEAST: f64 = 1e-8;
const TALLIED: usize = 8;
/// With fewer residual degrees of freedom than this, a peak is too seldom steep to look for one.
const MANY: usize = 20;

fn greatest(samples: usize) -> f64 {
    samples.max(10) as f64
}

/// A first guess: the lesser of the estimates from the variance around the `fitted` values and around the mean.
pub(super) fn by_moments(design: &Design, normalised: &[f64], mean: f64, fitted: &[f64]) -> f64 {
    let [excess, deviations] = map_rows(
        [normalised, fitted],
        #[inline(always)]
        move |[count, fitted]| {
            let fitted = fitted.max(1.0);
            [((count - fitted) * (count - fitted) - fitted) / (fitted * fitted), count - mean]
        },
    );
    let n = normalised.len() as f64;
    let poisson = design.sum(&design.inverse_factors) / n * mean;
    let overall = (dot(&deviations, &deviations) / (n - 1.0) - poisson) / (mean * mean);
    overall.min(design.sum(&excess) / design.freedom() as f64).clamp(LEAST, greatest(normalised.len()))
}

/// lnΓ(x) + x − ½ ln 2π, digamma and trigamma, for x of eight or more.
#[inline(always)]
pub(super) fn stirling(x: f64) -> [f64; 3] {
    let (log, t) = (ln(x), 1.0 / x);
    let u = t * t;
    [
        (x - 0.5) * log + t * (1.0 / 12.0 - u * (1.0 / 360.0 - u * (1.0 / 1260.0))),
        log - 0.5 * t - u * (1.0 / 12.0 - u * (1.0 / 120.0 - u * (1.0 / 252.0))),
        t + 0.5 * u + t * u * (1.0 / 6.0 - u * (1.0 / 30.0 - u * (1.0 / 42.0))),
    ]
}

pub(super) struct Dispersion<'a> {
    design: &'a Design,
    counts: &'a [f64],
    means: Vec<f64>,
    /// How many counts are above 0, above 1, and so on.
    above: [f64; TALLIED],
}

impl<'a> Dispersion<'a> {
    pub fn new(design: &'a Design, counts: &'a [f64], coefficients: &[f64]) -> Self {
        let mut means = design.means(coefficients);
        means.iter_mut().for_each(|mean| *mean = mean.max(LEAST_MEAN));
        let mut above = [0.0; TALLIED];
        for (level, tally) in above.iter_mut().enumerate() {
            *tally = vectorised(
                #[inline(always)]
                || counts.iter().filter(|&&count| count > level as f64).count() as f64,
            );
        }
        Self { design, counts, means, above }
    }

    /// The gene's own estimate. As in DESeq2, the guess stands unless the likelihood gains a millionth.
    pub fn alone(&self, guess: f64) -> f64 {
        let likelihood = |x: f64| self.at(x.exp());
        let End { x, values: [first, last], is_immediate, is_exhausted } = self.search(likelihood, guess);
        let alpha = if last < first + first.abs() * 1e-6 { guess } else { self.bounded(x) };
        if (is_immediate || is_exhausted) && alpha > 10.0 * LEAST {
            self.bounded(on_grid(likelihood, &self.range()))
        } else {
            alpha
        }
    }

    /// The mode of the posterior, ln α having a normal prior around ln `expected`.
    pub fn shrunk(&self, alone: f64, expected: f64, variance: f64) -> f64 {
        let centre = expected.ln();
        let posterior = |x: f64| {
            let ([value, slope, curvature], pull) = (self.at(x.exp()), (x - centre) / variance);
            [value - pull * (x - centre) / 2.0, slope - pull, curvature - 1.0 / variance]
        };
        let end = self.search(posterior, if alone > 0.1 * expected { alone } else { expected });
        self.bounded(if end.is_exhausted { on_grid(posterior, &self.range()) } else { end.x })
    }

    fn search(&self, f: impl Fn(f64) -> [f64; 3] + Copy, start: f64) -> End {
        let may_be_steep = self.design.freedom() >= MANY && start > LEAST;
        let peak = may_be_steep.then(|| steep_peak(f, start.ln(), &self.range())).flatten();
        peak.unwrap_or_else(|| ascend(f, start.ln(), &self.range()))
    }

    fn range(&self) -> RangeInclusive<f64> {
        LEAST.ln()..=greatest(self.counts.len()).ln()
    }

    fn bounded(&self, x: f64) -> f64 {
        x.exp().clamp(LEAST, greatest(self.counts.len()))
    }

    /// The adjusted log-likelihood, and its first two derivatives in ln α.
    pub fn at(&self, alpha: f64) -> [f64; 3] {
        let (design, r) = (self.design, 1.0 / alpha);
        let (base, log_r, logs) = vectorised(
            #[inline(always)]
            || {
                let mut logs = [0.0; TALLIED];
                for (j, log) in logs.iter_mut().enumerate() {
                    *log = ln(j as f64 + r);
                }
                (stirling(TALLIED as f64 + r), logs[0], logs)
            },
        );
        let [values, slopes, curvatures] = map_rows(
            [self.counts, &self.means],
            #[inline(always)]
            move |[count, mean]| {
                let raised = count.max(TALLIED as f64);
                let (gamma, log, inverse) = (stirling(raised + r), ln(mean + r), 1.0 / (mean + r));
                let gap = (mean - count) * inverse;
                [
                    gamma[0] - base[0] - (raised - TALLIED as f64) - count * log - r * (log - log_r),
                    gamma[1] - base[1] - (log - log_r) + gap,
                    gamma[2] - base[2] + (mean * alpha - gap) * inverse,
                ]
            },
        );
        let [mut value, mut slope, mut curvature] =
            [values, slopes, curvatures].map(|terms| design.sum(&terms));
        for (j, tally) in self.above.iter().enumerate() {
            let factor = j as f64 + r;
            value += tally * logs[j];
            slope += tally / factor;
            curvature -= tally / (factor * factor);
        }
        let adjustment = self.cox_reid(alpha);
        [value + adjustment[0], -r * slope + adjustment[1], r * slope + r * r * curvature + adjustment[2]]
    }

    /// −½ ln det XᵀWX, and its first two derivatives in ln α.
    fn cox_reid(&self, alpha: f64) -> [f64; 3] {
        let [weights, slopes, curvatures] = map_rows(
            [&self.means],
            #[inline(always)]
            move |[mean]| {
                let weight = mean / (1.0 + alpha * mean);
                let slope = -alpha * weight * weight;
                [weight, slope, slope * (1.0 - 2.0 * alpha * weight)]
            },
        );
        let (design, p) = (self.design, self.design.columns.len());
        let ((inverse, log_determinant), slopes) = (design.inverse_gram(&weights), design.gram(&slopes));
        let product =
            |j: usize, k: usize| (0..p).map(|i| inverse[j * p + i] * slopes[k * p + i]).sum::<f64>();
        let squared: f64 =
            (0..p * p).map(|cell| product(cell / p, cell % p) * product(cell % p, cell / p)).sum();
        [log_determinant, dot(&inverse, &slopes), dot(&inverse, &design.gram(&curvatures)) - squared]
            .map(|term| -0.5 * term)
    }
}
