//! Plain definitions and made-up data for the tests of correlations and networks.

use rand::Rng;

use crate::random::Seed;

pub(crate) fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let (mx, my) = (mean(x), mean(y));
    let (mut xy, mut xx, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in x.iter().zip(y) {
        xy += (x - mx) * (y - my);
        xx += (x - mx) * (x - mx);
        yy += (y - my) * (y - my);
    }
    xy / (xx * yy).sqrt()
}

/// Rows that mix four shared patterns with noise of their own.
pub(crate) fn factor_rows(seed: Seed, rows: usize, width: usize, noise: f64) -> Vec<f64> {
    let mut rng = seed.rng();
    let mut draw = || rng.random_range(-1.0..1.0);
    let patterns: Vec<[f64; 4]> = (0..width).map(|_| std::array::from_fn(|_| draw())).collect();
    let mut values = Vec::new();
    for _ in 0..rows {
        let loadings: [f64; 4] = std::array::from_fn(|_| draw());
        let shared = |pattern: &[f64; 4]| pattern.iter().zip(loadings).map(|(x, y)| x * y).sum::<f64>();
        values.extend(patterns.iter().map(|pattern| 8.0 + shared(pattern) + noise * draw()));
    }
    values
}
