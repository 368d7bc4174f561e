//! The test of one patient's edge. It is this project's, not the paper's, and exact for Gaussian data:
//!
//! ```text
//! Q = (2·Aᵢ·Aⱼ − r′·(Aᵢ² + Aⱼ²)) / (1 − r′²)
//! p = (2/π) ∫ (1 − |Q|/cos t)^((n−2)/2) dt      from 0 to arccos|Q|
//! ```
//!
//! p falls as (1 − |Q|)^((n−1)/2). The table holds the logarithm of the remaining factor against |Q|^¼, where it
//! is smooth, so that even the smallest p-values keep their relative precision.

use std::f64::consts::FRAC_PI_2;

use rayon::prelude::*;

const STEPS: usize = 1024;

/// The p-values for one size of reference.
#[derive(Debug, Clone, PartialEq)]
pub struct ExactTest {
    decay: f64,
    table: Vec<f64>,
}

impl ExactTest {
    /// Tabulates the test for `n` reference samples, at least 3.
    pub fn new(n: usize) -> Self {
        let entry = |step: usize| match step {
            0 => 0.0,
            _ => log_factor((step as f64 / STEPS as f64).powi(4).min(1.0 - 1e-12), n as f64),
        };
        Self { decay: (n as f64 - 1.0) / 2.0, table: (0..=STEPS).into_par_iter().map(entry).collect() }
    }

    /// The two-sided p-value of a statistic Q; NaN if that is.
    pub fn p(&self, statistic: f64) -> f64 {
        let q = statistic.abs().clamp(0.0, 1.0);
        let position = q.sqrt().sqrt() * STEPS as f64;
        let first = (position as usize).saturating_sub(1).min(STEPS - 3);
        let (x, y) = (position - first as f64, &self.table[first..first + 4]);
        // The cubic through four entries, in Newton's form.
        let (second, third) = (y[2] - 2.0 * y[1] + y[0], y[3] - 3.0 * (y[2] - y[1]) - y[0]);
        let factor = y[0] + x * (y[1] - y[0] + (x - 1.0) * 0.5 * (second + (x - 2.0) / 3.0 * third));
        (factor + self.decay * (1.0 - q).ln()).exp().clamp(0.0, 1.0)
    }

    /// The |Q| at which p falls to `level`.
    pub fn critical(&self, level: f64) -> f64 {
        (1..50)
            .map(|halvings| 0.5_f64.powi(halvings))
            .fold(0.0, |q, step| if self.p(q + step) > level { q + step } else { q })
    }
}

/// With 1/cos t = cosh v and v = end·sin θ the integrand is smooth at both ends, and midpoints converge quickly.
fn log_factor(q: f64, n: f64) -> f64 {
    let points = 96 + 2 * n.sqrt() as usize;
    let odds = 2.0 * q / (1.0 - q);
    let end = 2.0 * odds.sqrt().recip().asinh();
    let height = |point: usize| {
        let (sin, cos) = (FRAC_PI_2 * (point as f64 + 0.5) / points as f64).sin_cos();
        let half = (end * sin / 2.0).sinh().powi(2);
        (1.0 - odds * half).max(0.0).powf((n - 2.0) / 2.0) * cos / (1.0 + 2.0 * half)
    };
    (end * (0..points).map(height).sum::<f64>() / points as f64 / (1.0 - q).sqrt()).ln()
}
