//! Likelihoods of a linear predictor η, and their maximisation by Newton's method.

use super::{add_scaled, dot};
use crate::kernel::cholesky::Cholesky;

const MOST_ROUNDS: usize = 50;
const MOST_HALVINGS: usize = 30;
/// Newton's method stops when its next step promises less log-likelihood than this.
pub(super) const TOLERANCE: f64 = 1e-11;

/// A log-likelihood that depends on the coefficients only through one η for each sample.
pub trait Likelihood: Send + Sync {
    /// The number of samples.
    fn samples(&self) -> usize;

    /// Its value and derivatives at `eta`.
    fn at(&self, eta: &[f64]) -> Box<dyn Point + '_>;
}

/// A likelihood at one η.
pub trait Point {
    /// The log-likelihood.
    fn value(&self) -> f64;

    /// Its gradient in η: observed less expected.
    fn residuals(&self) -> &[f64];

    /// Minus its Hessian in η, times `column`.
    fn curve(&self, column: &[f64]) -> Vec<f64>;
}

/// The coefficients that maximise a likelihood.
#[derive(Debug, Clone)]
pub struct NewtonFit {
    /// One for each column.
    pub coefficients: Vec<f64>,
    /// The linear predictor of each sample.
    pub eta: Vec<f64>,
    /// The factored information, if the search converged.
    pub information: Option<Cholesky>,
}

impl NewtonFit {
    /// Maximises the likelihood less `ridge`/2 times the squared coefficients, from `start` padded with zeros.
    pub fn find(likelihood: &dyn Likelihood, columns: &[&[f64]], ridge: f64, start: &[f64]) -> Self {
        let p = columns.len();
        let evaluate = |coefficients: Vec<f64>| {
            let mut eta = vec![0.0; likelihood.samples()];
            columns
                .iter()
                .zip(&coefficients)
                .for_each(|(column, &factor)| add_scaled(&mut eta, factor, column));
            let point = likelihood.at(&eta);
            let value = point.value() - ridge / 2.0 * dot(&coefficients, &coefficients);
            (Self { coefficients, eta, information: None }, point, value)
        };
        let (mut best, mut point, mut value) =
            evaluate((0..p).map(|j| start.get(j).copied().unwrap_or(0.0)).collect());
        for _ in 0..MOST_ROUNDS {
            let gradient: Vec<f64> =
                (0..p).map(|j| dot(columns[j], point.residuals()) - ridge * best.coefficients[j]).collect();
            let mut information = vec![0.0; p * p];
            for (j, row) in information.chunks_mut(p.max(1)).enumerate() {
                let curved = point.curve(columns[j]);
                (0..=j).for_each(|k| row[k] = dot(&curved, columns[k]));
                row[j] += ridge;
            }
            let Some(information) = Cholesky::new(&information, p) else { break };
            let mut step = gradient.clone();
            information.solve(&mut step);
            if dot(&step, &gradient) / 2.0 < TOLERANCE {
                return Self { information: Some(information), ..best };
            }
            let shortened = |halvings: usize| {
                let mut coefficients = best.coefficients.clone();
                add_scaled(&mut coefficients, 0.5_f64.powi(halvings as i32), &step);
                evaluate(coefficients)
            };
            // Rounding must not pass for a step downhill.
            let floor = value - 1e-12 * value.abs();
            let Some(better) =
                (0..MOST_HALVINGS).map(shortened).find(|(.., new)| new.is_finite() && *new >= floor)
            else {
                break;
            };
            (best, point, value) = better;
        }
        best
    }

    /// The standard error of a coefficient; NaN if the search did not converge.
    pub fn standard_error(&self, column: usize) -> f64 {
        self.information.as_ref().map_or(f64::NAN, |information| information.inverse_at(column).sqrt())
    }
}
