//! Solving small symmetric systems.

use faer::linalg::solvers::{Llt, Solve};
use faer::{MatMut, MatRef, Side};

/// A factored symmetric positive-definite matrix.
#[derive(Debug, Clone)]
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// Factors an `n` × `n` matrix from its lower triangle, row after row; `None` unless it is positive definite.
    pub fn new(matrix: &[f64], n: usize) -> Option<Self> {
        MatRef::from_row_major_slice(matrix, n, n).llt(Side::Lower).ok().map(Self)
    }

    /// One value on the diagonal of the matrix's inverse.
    pub fn inverse_at(&self, position: usize) -> f64 {
        let mut unit: Vec<f64> = (0..self.0.L().nrows()).map(|j| f64::from(j == position)).collect();
        self.solve(&mut unit);
        unit[position]
    }

    /// Replaces `vector` by the matrix's inverse times it.
    pub fn solve(&self, vector: &mut [f64]) {
        let n = vector.len();
        self.0.solve_in_place(MatMut::from_column_major_slice_mut(vector, n, 1));
    }
}
