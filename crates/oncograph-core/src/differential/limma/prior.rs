//! The prior of the genes' variances, a scaled inverse chi-square, by the moments of their logarithms.

use statrs::function::gamma::digamma;

use crate::stats::{Basis, add_scaled, dot, mean, median, quantile};

pub(super) struct Prior {
    /// Infinite where the variances differ no more than chance makes them.
    pub freedom: f64,
    /// For each gene.
    variances: Vec<f64>,
}

impl Prior {
    /// Learns from variances of `freedom` degrees each. With `means`, the prior follows a spline of those.
    pub fn fit(variances: &[f64], freedom: f64, means: Option<&[f64]>) -> Self {
        let genes = variances.len();
        let basis = Basis::of(genes, &means.map_or(Vec::new(), natural_spline));
        if genes <= basis.columns().len() + 1 {
            return Self { freedom: 0.0, variances: variances.to_vec() };
        }
        let typical = Some(median(variances.iter().copied())).filter(|&median| median > 0.0).unwrap_or(1.0);
        let variances: Vec<f64> = variances.iter().map(|variance| variance.max(1e-5 * typical)).collect();
        let bias = |freedom: f64| digamma(freedom / 2.0) - (freedom / 2.0).ln();
        let logs: Vec<f64> = variances.iter().map(|variance| variance.ln()).collect();
        let mut fitted = vec![mean(&logs); genes];
        basis.columns().iter().for_each(|column| add_scaled(&mut fitted, dot(column, &logs), column));
        let squares: f64 = logs.iter().zip(&fitted).map(|(log, fitted)| (log - fitted).powi(2)).sum();
        let excess = squares / (genes - 1 - basis.columns().len()) as f64 - trigamma(freedom / 2.0);
        if excess <= 0.0 && basis.columns().is_empty() {
            return Self { freedom: f64::INFINITY, variances: vec![mean(&variances); genes] };
        }
        let prior_freedom = if excess > 0.0 { 2.0 * inverse_trigamma(excess) } else { f64::INFINITY };
        let shift = if excess > 0.0 { bias(prior_freedom) } else { 0.0 } - bias(freedom);
        Self { freedom: prior_freedom, variances: fitted.iter().map(|log| (log + shift).exp()).collect() }
    }

    /// A gene's variance, drawn towards the prior's.
    pub fn posterior(&self, gene: usize, variance: f64, freedom: f64) -> f64 {
        let prior = self.variances[gene];
        prior + (variance - prior) * freedom / (freedom + self.freedom)
    }
}

/// Cubics that are straight beyond the outer knots: up to four knots at quantiles, fewer for few genes.
fn natural_spline(x: &[f64]) -> Vec<Vec<f64>> {
    let knots = 1 + [3, 6, 30].iter().filter(|&&genes| x.len() >= genes).count();
    if knots < 2 {
        return Vec::new();
    }
    let knots: Vec<f64> =
        (0..knots).map(|k| quantile(&mut x.to_vec(), k as f64 / (knots - 1) as f64)).collect();
    let last = knots.len() - 1;
    let bend =
        |x: f64, k: usize| (x - knots[k]).max(0.0).powi(3) / (knots[last] - knots[k]).max(f64::MIN_POSITIVE);
    let bends = (0..last - 1).map(|k| x.iter().map(|&x| bend(x, k) - bend(x, last - 1)).collect());
    [x.to_vec()].into_iter().chain(bends).collect()
}

/// By its recurrence up to 12, and from there its asymptotic series.
fn trigamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    while x < 12.0 {
        sum += 1.0 / (x * x);
        x += 1.0;
    }
    let square = 1.0 / (x * x);
    sum + (1.0
        + 0.5 / x
        + square * (1.0 / 6.0 - square * (1.0 / 30.0 - square * (1.0 / 42.0 - square / 30.0))))
        / x
}

fn inverse_trigamma(value: f64) -> f64 {
    let (mut low, mut high) = (1e-6_f64, 1e15_f64);
    for _ in 0..60 {
        let middle = (low * high).sqrt();
        *(if trigamma(middle) > value { &mut low } else { &mut high }) = middle;
    }
    low
}
