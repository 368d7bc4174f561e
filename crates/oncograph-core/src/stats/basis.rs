use super::{add_scaled, dot};
use crate::kernel::lanes::vectorised;

/// A column that keeps less than this part of its length beside the others is collinear with them.
const COLLINEAR: f64 = 1e-7;

/// Orthonormal columns that span an intercept and whatever is added, for taking covariates out of a variable.
#[derive(Debug, Clone)]
pub struct Basis {
    columns: Vec<Vec<f64>>,
}

impl Basis {
    /// The intercept alone.
    pub fn new(samples: usize) -> Self {
        Self { columns: vec![vec![1.0 / (samples as f64).sqrt(); samples]] }
    }

    /// The intercept and those of `columns` that add anything.
    pub fn of(samples: usize, columns: &[Vec<f64>]) -> Self {
        let mut basis = Self::new(samples);
        columns.iter().for_each(|column| _ = basis.add(column));
        basis
    }

    /// What is left of `values` beside the basis, at unit length; `None` if nothing is.
    pub fn direction(&self, values: &[f64]) -> Option<Vec<f64>> {
        let mut rest = values.to_vec();
        vectorised(
            #[inline(always)]
            || {
                // The second pass removes what rounding left of the first.
                for column in self.columns.iter().chain(&self.columns) {
                    let along = dot(&rest, column);
                    add_scaled(&mut rest, -along, column);
                }
                let length = dot(&rest, &rest).sqrt();
                rest.iter_mut().for_each(|value| *value /= length);
                length > COLLINEAR * dot(values, values).sqrt()
            },
        )
        .then_some(rest)
    }

    /// Extends the basis by `values` and returns the new column; `None` if they are collinear with it.
    pub fn add(&mut self, values: &[f64]) -> Option<&[f64]> {
        let direction = self.direction(values)?;
        self.columns.push(direction);
        self.columns.last().map(Vec::as_slice)
    }

    /// The columns, without the intercept.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns[1..]
    }
}
