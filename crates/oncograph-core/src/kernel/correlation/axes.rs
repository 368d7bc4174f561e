//! Approximate leading principal axes, by subspace iteration on a sample of the rows.
//!
//! Poor axes only make the screen slower. It is right as long as each is of length 1 or 0 and all are orthogonal.

use rayon::prelude::*;

use super::UnitRows;
use crate::kernel::lanes::vectorised;
use crate::kernel::linalg::{View, dot, par_product_f32};

const SAMPLED_ROWS: usize = 3072;
const ROUNDS: usize = 2;

/// `count` axes, one in each row, the leading ones first.
pub(super) fn leading_axes(rows: &UnitRows, count: usize) -> Vec<f32> {
    let (width, sampled) = (rows.width(), rows.rows().min(SAMPLED_ROWS));
    let spread = |count: usize| {
        let mut values = vec![0.0; count * width];
        values.par_chunks_mut(width).enumerate().for_each(|(k, out)| {
            narrow(out, rows.row(k * rows.rows() / count));
        });
        values
    };
    let (sample, mut axes) = (spread(sampled), spread(count));
    let sample = View::new(&sample, sampled, width);
    for _ in 0..ROUNDS {
        let scores = par_product_f32(sample, View::new(&axes, count, width).t());
        let columns = par_product_f32(sample.t(), View::new(&scores, sampled, count));
        let mut exact: Vec<f64> =
            (0..count * width).map(|at| f64::from(columns[at % width * count + at / width])).collect();
        orthonormalise(&mut exact, width);
        narrow(&mut axes, &exact);
    }
    axes
}

/// Rounds to single precision.
pub(super) fn narrow(out: &mut [f32], values: &[f64]) {
    vectorised(|| out.iter_mut().zip(values).for_each(|(out, &value)| *out = value as f32));
}

/// Gram–Schmidt. A pass that keeps a good part of a row's length leaves it orthogonal to working precision; a
/// row that loses nearly all of it twice lies in the span of the earlier ones, and becomes zero.
fn orthonormalise(axes: &mut [f64], width: usize) {
    for k in 0..axes.len() / width {
        let (earlier, rest) = axes.split_at_mut(k * width);
        let axis = &mut rest[..width];
        let settled = (0..2).any(|_| {
            let before = dot(axis, axis);
            for other in earlier.chunks(width) {
                let share = dot(axis, other);
                vectorised(|| axis.iter_mut().zip(other).for_each(|(x, y)| *x -= share * y));
            }
            dot(axis, axis) > 0.25 * before
        });
        let factor = if settled { dot(axis, axis).sqrt().recip() } else { 0.0 };
        axis.iter_mut().for_each(|value| *value *= factor);
    }
}
