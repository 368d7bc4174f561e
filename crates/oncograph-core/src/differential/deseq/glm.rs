//! One gene's coefficients at a given dispersion.
//!
//! The answer is the fixed point of DESeq2's reweighted least squares, in which a mean below one half counts as
//! one half. That is the maximum of a concave function, quadratic below the floor, which Newton's method finds.

use super::LEAST_MEAN;
use super::design::Design;
use crate::kernel::elementwise::{ln, map_rows, times};
use crate::stats::{add_scaled, dot};

const MOST_ROUNDS: usize = 200;
/// After these rounds each step is searched along, which is slower but cannot fail.
const QUICK_ROUNDS: usize = 20;
/// After a step that promises less log-likelihood than this, the error is of the order of its square.
const TOLERANCE: f64 = 1e-7;

pub(super) struct Fit {
    pub coefficients: Vec<f64>,
    pub means: Vec<f64>,
    weights: Vec<f64>,
    covariance: Vec<f64>,
}

/// Coefficients to start from: those of the cells' means if each has its own, else a regression of log counts.
pub(super) fn start(design: &Design, normalised: &[f64], linear: &[f64]) -> Vec<f64> {
    let [logs] = if design.is_saturated() {
        map_rows(
            [&design.predict(linear)],
            #[inline(always)]
            |[mean]| [ln(mean.max(1e-4))],
        )
    } else {
        map_rows(
            [normalised],
            #[inline(always)]
            |[count]| [ln(count + 0.1)],
        )
    };
    design.least_squares(&logs)
}

/// The first derivative of each count's log-likelihood in its log mean, and minus the second.
fn derivatives(design: &Design, counts: &[f64], alpha: f64, coefficients: &[f64]) -> [Vec<f64>; 2] {
    map_rows(
        [counts, &design.means(coefficients)],
        #[inline(always)]
        move |[count, free]| {
            let mean = free.max(LEAST_MEAN);
            let damping = 1.0 / (1.0 + alpha * mean);
            let shortfall = -LEAST_MEAN * ln((free / LEAST_MEAN).min(1.0));
            let observed = if free < LEAST_MEAN { 1.0 } else { (1.0 + alpha * count) * damping };
            [(count - mean + shortfall) * damping, mean * damping * observed]
        },
    )
}

/// The largest of 1, ½, ¼ … of a step at whose end the likelihood still rises. It is concave, so it rose all the way.
fn uphill_share(design: &Design, counts: &[f64], alpha: f64, coefficients: &[f64], step: &[f64]) -> f64 {
    let direction = design.predict(step);
    let still_rises = |share: &f64| {
        let mut moved = coefficients.to_vec();
        add_scaled(&mut moved, *share, step);
        dot(&derivatives(design, counts, alpha, &moved)[0], &direction) >= 0.0
    };
    (0..80).map(|halvings| 0.5_f64.powi(halvings)).find(still_rises).unwrap_or(0.0)
}

impl Fit {
    /// `None` if the search does not converge.
    pub fn find(design: &Design, counts: &[f64], alpha: f64, start: &[f64]) -> Option<Self> {
        let mut coefficients = start.to_vec();
        let (mut reach, mut last_step) = (2.0, vec![0.0; start.len()]);
        for round in 0..MOST_ROUNDS {
            let [slopes, curvatures] = derivatives(design, counts, alpha, &coefficients);
            let (gradient, (inverse, _)) = (design.least_squares(&slopes), design.inverse_gram(&curvatures));
            let step: Vec<f64> = inverse.chunks(start.len()).map(|row| dot(row, &gradient)).collect();
            let promise = dot(&step, &gradient);
            if promise.abs() < TOLERANCE {
                add_scaled(&mut coefficients, 1.0, &step);
                return Self::at(design, alpha, coefficients);
            }
            // A step that overshot by more than the next could gain would start a cycle.
            if dot(&last_step, &gradient) < -promise / 2.0 {
                reach *= 0.7;
            }
            let change = (dot(&step, &step) / counts.len() as f64).sqrt();
            let share = if round < QUICK_ROUNDS {
                (reach / change).min(1.0)
            } else {
                uphill_share(design, counts, alpha, &coefficients, &step)
            };
            add_scaled(&mut coefficients, share, &step);
            last_step = step.iter().map(|value| value * share).collect();
        }
        None
    }

    fn at(design: &Design, alpha: f64, coefficients: Vec<f64>) -> Option<Self> {
        let means = design.means(&coefficients);
        let [weights] = map_rows(
            [&means],
            #[inline(always)]
            move |[mean]| [1.0 / (1.0 / mean.max(LEAST_MEAN) + alpha)],
        );
        let (covariance, log_determinant) = design.inverse_gram(&weights);
        log_determinant.is_finite().then_some(Self { coefficients, means, weights, covariance })
    }

    /// The natural logarithm of the fold change, and its standard error.
    pub fn group_effect(&self, design: &Design) -> (f64, f64) {
        let p = self.coefficients.len();
        (
            self.coefficients[p - 1] / design.group_length,
            self.covariance[p * p - 1].sqrt() / design.group_length,
        )
    }

    /// The diagonal of the hat matrix.
    pub fn leverages(&self, design: &Design) -> Vec<f64> {
        let mut sums = vec![0.0; self.means.len()];
        for (row, column) in self.covariance.chunks(design.columns.len()).zip(&design.columns) {
            add_scaled(&mut sums, 1.0, &times(&design.predict(row), column));
        }
        times(&sums, &self.weights)
    }
}
