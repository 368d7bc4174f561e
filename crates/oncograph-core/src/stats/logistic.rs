//! The likelihood of logistic regression.

use super::likelihood::{Likelihood, Point};

/// Whether each sample is a case.
#[derive(Debug, Clone)]
pub struct Logistic(pub Vec<bool>);

/// The probability whose log odds are `eta`.
pub fn sigmoid(eta: f64) -> f64 {
    1.0 / (1.0 + (-eta).exp())
}

struct Fitted {
    value: f64,
    residuals: Vec<f64>,
}

impl Likelihood for Logistic {
    fn samples(&self) -> usize {
        self.0.len()
    }

    fn at(&self, eta: &[f64]) -> Box<dyn Point + '_> {
        let (mut value, mut residuals) = (0.0, Vec::with_capacity(eta.len()));
        // Factors are at most 2, so a block's product is safe and takes one logarithm.
        for (cases, eta) in self.0.chunks(512).zip(eta.chunks(512)) {
            let mut product = 1.0;
            for (&is_case, &eta) in cases.iter().zip(eta) {
                let sign = if is_case { 1.0 } else { -1.0 };
                let (margin, odds) = (sign * eta, (-eta.abs()).exp());
                product *= 1.0 + odds;
                value += margin.min(0.0);
                residuals.push(sign * if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds));
            }
            value -= f64::ln(product);
        }
        Box::new(Fitted { value, residuals })
    }
}

impl Point for Fitted {
    fn value(&self) -> f64 {
        self.value
    }

    fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    fn curve(&self, column: &[f64]) -> Vec<f64> {
        self.residuals.iter().zip(column).map(|(miss, x)| miss.abs() * (1.0 - miss.abs()) * x).collect()
    }
}
