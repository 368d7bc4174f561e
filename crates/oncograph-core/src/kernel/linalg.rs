//! Dense products and eigenvectors on row-major slices.
//!
//! These are the only calls into faer, so that its generic code is compiled once. faer always runs on one
//! thread; the `par_` functions split the work into fixed blocks, so results do not depend on the thread count.

use faer::linalg::matmul::matmul;
use faer::traits::ComplexField;
use faer::traits::math_utils::one;
use faer::{Accum, MatMut, MatRef, Par, Side};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::{Error, Result};

/// Rows of a product that one task computes.
const BLOCK_ROWS: usize = 256;

/// A borrowed matrix, or its transpose.
#[derive(Debug, Clone, Copy)]
pub struct View<'a, T>(MatRef<'a, T>);

impl<'a, T> View<'a, T> {
    /// `values` as `rows` × `columns`, one row after another.
    ///
    /// # Panics
    /// If the values do not fill that shape exactly.
    pub fn new(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self(MatRef::from_row_major_slice(values, rows, columns))
    }

    /// The transpose, without a copy.
    pub fn t(self) -> Self {
        Self(self.0.transpose())
    }

    /// `count` rows from row `first` on.
    pub fn rows(self, first: usize, count: usize) -> Self {
        Self(self.0.subrows(first, count))
    }
}

/// Writes `left · right` to `out`, row after row, on this thread. Panics if the shapes do not fit.
pub fn product(out: &mut [f64], left: View<f64>, right: View<f64>) {
    multiply(out, left, right);
}

/// [`product`] in single precision.
pub fn product_f32(out: &mut [f32], left: View<f32>, right: View<f32>) {
    multiply(out, left, right);
}

/// `left · right`, row after row, on all threads.
pub fn par_product(left: View<f64>, right: View<f64>) -> Vec<f64> {
    multiply_blocks(left, right, product)
}

/// [`par_product`] in single precision.
pub fn par_product_f32(left: View<f32>, right: View<f32>) -> Vec<f32> {
    multiply_blocks(left, right, product_f32)
}

fn multiply<T: ComplexField>(out: &mut [T], left: View<T>, right: View<T>) {
    let out = MatMut::from_row_major_slice_mut(out, left.0.nrows(), right.0.ncols());
    matmul(out, Accum::Replace, left.0, right.0, one::<T>(), Par::Seq);
}

fn multiply_blocks<T: Copy + Default + Send + Sync>(
    left: View<T>,
    right: View<T>,
    multiply: fn(&mut [T], View<T>, View<T>),
) -> Vec<T> {
    let width = right.0.ncols();
    let mut out = vec![T::default(); left.0.nrows() * width];
    out.par_chunks_mut(BLOCK_ROWS * width.max(1)).enumerate().for_each(|(block, out)| {
        multiply(out, left.rows(block * BLOCK_ROWS, out.len() / width), right);
    });
    out
}

/// The eigenvalues of a symmetric `n` × `n` matrix, largest first, and its unit eigenvectors, one in each row.
pub fn symmetric_eigen(matrix: &[f64], n: usize) -> Result<(Vec<f64>, Vec<f64>)> {
    if n == 0 {
        return Ok((Vec::new(), Vec::new()));
    }
    let eigen = MatRef::from_row_major_slice(matrix, n, n).self_adjoint_eigen(Side::Lower).ok();
    // On values that have overflowed, the solver may also end with NaN.
    let eigen = eigen.filter(|eigen| (0..n).all(|k| eigen.S()[k].is_finite())).ok_or_else(|| {
        Error::Numerical("an eigendecomposition did not converge; look for extreme values in the data".into())
    })?;
    let (values, vectors) = (eigen.S(), eigen.U());
    Ok((
        (0..n).rev().map(|k| values[k]).collect(),
        (0..n).rev().flat_map(|k| (0..n).map(move |i| vectors[(i, k)])).collect(),
    ))
}

/// Inverts a small positive-definite `p` × `p` matrix in place, and returns its log determinant, which is not finite
/// if it is singular. At this size elimination takes a fraction of the time that a library needs to set up.
pub fn invert(matrix: &mut [f64], p: usize) -> f64 {
    let mut log_determinant = 0.0;
    for j in 0..p {
        let pivot = std::mem::replace(&mut matrix[j * p + j], 1.0);
        log_determinant += pivot.ln();
        matrix[j * p..][..p].iter_mut().for_each(|value| *value /= pivot);
        for row in (0..p).filter(|&row| row != j) {
            let factor = std::mem::take(&mut matrix[row * p + j]);
            (0..p).for_each(|k| matrix[row * p + k] -= factor * matrix[j * p + k]);
        }
    }
    log_determinant
}

/// The sum of the products of two slices of one length.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    assert_eq!(left.len(), right.len());
    Arch::new().dispatch(Dot(left, right))
}

struct Dot<'a>(&'a [f64], &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let ((left, left_tail), (right, right_tail)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
        let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
        let mut sums = [simd.splat_f64s(0.0); 4];
        for (x, y) in left.iter().zip(right) {
            for k in 0..4 {
                sums[k] = simd.mul_add_e_f64s(x[k], y[k], sums[k]);
            }
        }
        for (&x, &y) in left_rest.iter().zip(right_rest) {
            sums[0] = simd.mul_add_e_f64s(x, y, sums[0]);
        }
        let sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
        left_tail.iter().zip(right_tail).fold(simd.reduce_sum_f64s(sum), |sum, (x, y)| sum + x * y)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::Seed;

    fn random(count: usize) -> Vec<f64> {
        let mut rng = Seed(count as u64).rng();
        (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
    }

    #[test]
    fn products_equal_plain_sums() {
        for (m, k, n) in [(300, 45, 7), (1, 1, 1), (3, 0, 2), (0, 4, 2), (2, 4, 0)] {
            let (a, b) = (random(m * k), random(n * k));
            let fast = par_product(View::new(&a, m, k), View::new(&b, n, k).t());
            assert_eq!(fast.len(), m * n);
            for (at, value) in fast.iter().enumerate() {
                let (x, y) = (&a[at / n * k..][..k], &b[at % n * k..][..k]);
                let plain: f64 = x.iter().zip(y).map(|(x, y)| x * y).sum();
                assert!((value - plain).abs() < 1e-12 && (dot(x, y) - plain).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn eigenvectors_solve_their_equation_largest_first() {
        let a = random(9 * 20);
        let gram = par_product(View::new(&a, 9, 20), View::new(&a, 9, 20).t());
        let (values, vectors) = symmetric_eigen(&gram, 9).unwrap();
        assert!(values.is_sorted_by(|a, b| a >= b));
        for (value, vector) in values.iter().zip(vectors.chunks(9)) {
            assert!((dot(vector, vector) - 1.0).abs() < 1e-12);
            assert!(gram.chunks(9).zip(vector).all(|(row, x)| (dot(row, vector) - value * x).abs() < 1e-10));
        }
    }
}
