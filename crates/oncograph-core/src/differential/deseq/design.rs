//! What all genes share: the size factors and the model's columns, with the small algebra on them.

use crate::data::{Outcome, Response};
use crate::kernel::elementwise::{exp, map_rows, times};
use crate::kernel::lanes::vectorised;
use crate::kernel::linalg::invert;
use crate::stats::univariate::standardised_covariates;
use crate::stats::{Basis, add_scaled, dot};
use crate::{Error, Result, ensure};

pub(super) struct Design {
    pub size_factors: Vec<f64>,
    pub inverse_factors: Vec<f64>,
    /// Orthonormal: the intercept, the covariates, and last what they leave of the group.
    pub columns: Vec<Vec<f64>>,
    /// The last coefficient divided by this is the difference between the groups.
    pub group_length: f64,
    /// The sets of samples that have the same group and covariates.
    pub cells: Vec<Vec<usize>>,
    ones: Vec<f64>,
}

impl Design {
    pub fn new(response: &Response, size_factors: Vec<f64>) -> Result<Self> {
        let group: Vec<f64> = match &response.outcome {
            Outcome::Classes(classes) if classes.names.len() == 2 => {
                classes.members(1).into_iter().map(f64::from).collect()
            }
            _ => return Err(Error::Unsuitable("DESeq2 needs two groups".into())),
        };
        let n = group.len();
        let (mut basis, mut given) = (Basis::new(n), standardised_covariates(response));
        given.retain(|column| basis.add(column).is_some());
        let group_length = basis.add(&group).map_or(0.0, |rest| dot(rest, &group));
        ensure!(
            group_length > 0.0,
            "the groups are collinear with the covariates; leave out the covariate that repeats them"
        );
        given.push(group);
        let columns = [&[vec![1.0 / (n as f64).sqrt(); n]], basis.columns()].concat();
        ensure!(
            n > columns.len(),
            "{n} samples leave no replicates for DESeq2 beside {} coefficients; use fewer covariates",
            columns.len()
        );
        let rows: Vec<Vec<u64>> =
            (0..n).map(|i| given.iter().map(|column| column[i].to_bits()).collect()).collect();
        let mut order = response.everyone();
        order.sort_by_key(|&sample| &rows[sample]);
        let cells = order.chunk_by(|&a, &b| rows[a] == rows[b]).map(<[usize]>::to_vec).collect();
        let inverse_factors = size_factors.iter().map(|factor| 1.0 / factor).collect();
        Ok(Self { size_factors, inverse_factors, columns, group_length, cells, ones: vec![1.0; n] })
    }

    /// The residual degrees of freedom.
    pub fn freedom(&self) -> usize {
        self.ones.len() - self.columns.len()
    }

    /// Whether each cell has a mean of its own, as two groups without covariates do.
    pub fn is_saturated(&self) -> bool {
        self.cells.len() == self.columns.len()
    }

    pub fn sum(&self, values: &[f64]) -> f64 {
        dot(values, &self.ones)
    }

    pub fn normalise(&self, counts: &[f64]) -> Vec<f64> {
        times(counts, &self.inverse_factors)
    }

    /// Xᵀ·values, which are the least-squares coefficients since the columns are orthonormal.
    pub fn least_squares(&self, values: &[f64]) -> Vec<f64> {
        self.columns.iter().map(|column| dot(column, values)).collect()
    }

    /// X·coefficients.
    pub fn predict(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.ones.len()];
        for (column, &factor) in self.columns.iter().zip(coefficients) {
            vectorised(
                #[inline(always)]
                || add_scaled(&mut sums, factor, column),
            );
        }
        sums
    }

    /// The mean of each count.
    pub fn means(&self, coefficients: &[f64]) -> Vec<f64> {
        let [means] = map_rows(
            [&self.predict(coefficients), &self.size_factors],
            #[inline(always)]
            |[eta, factor]| [factor * exp(eta)],
        );
        means
    }

    /// Xᵀ·diag(weights)·X, row after row.
    pub fn gram(&self, weights: &[f64]) -> Vec<f64> {
        let p = self.columns.len();
        let mut gram = vec![0.0; p * p];
        for (j, column) in self.columns.iter().enumerate() {
            let weighted = times(column, weights);
            for k in 0..=j {
                gram[j * p + k] = dot(&weighted, &self.columns[k]);
                gram[k * p + j] = gram[j * p + k];
            }
        }
        gram
    }

    /// The inverse of [`gram`](Self::gram) and the gram's log determinant, which is not finite if it is singular.
    pub fn inverse_gram(&self, weights: &[f64]) -> (Vec<f64>, f64) {
        let mut matrix = self.gram(weights);
        let log_determinant = invert(&mut matrix, self.columns.len());
        (matrix, log_determinant)
    }
}
