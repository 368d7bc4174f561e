//! One block of pairs. Patients lie along the vectors, and a few genes by a few genes stay in registers.
//!
//! A weight is r·(base + Σ scale·cᵢ·cⱼ) + Σ scale·pull·Aᵢ·Aⱼ over the terms in use, with A = a·c.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};

use super::factors::{Aligned, Factors, GROUP};
use crate::kernel::linalg::{View, product_f32};

/// The genes of a tile of registers.
const ROWS: usize = GROUP;
const COLUMNS: usize = 2;
/// The second genes that are taken at a time fill about this many bytes, which stay in the second-level cache.
const STRIP_BYTES: usize = 400_000;
/// Changes of a correlation below this are rounding error in single precision.
const LEAST_CHANGE: f32 = 1e-6;

/// A thread's memory.
#[derive(Default)]
pub(super) struct Scratch {
    /// The block's rows × columns: each edge's mean weight, and 0 on and below the diagonal of all pairs.
    pub means: Vec<f32>,
    correlations: Vec<f32>,
    /// What the block adds to the degrees of its rows, and of its columns.
    pub degrees: [Aligned; 2],
}

pub(super) struct Block<'a> {
    pub factors: &'a Factors,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub scratch: &'a mut Scratch,
}

impl WithSimd for Block<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Factors { units, samples, padded, missing, .. } = self.factors;
        let Scratch { means, correlations, degrees } = &mut *self.scratch;
        let sides = [&self.rows, &self.columns];
        let [left, right] = sides.map(|genes| {
            View::new(&units[genes.start * samples..genes.end * samples], genes.len(), *samples)
        });
        correlations.resize(self.rows.len() * self.columns.len(), 0.0);
        product_f32(correlations, left, right.t());
        means.clear();
        means.resize(correlations.len(), 0.0);
        for (degrees, genes) in degrees.iter_mut().zip(sides) {
            degrees.zero(genes.len().next_multiple_of(GROUP) * padded);
        }
        let has_missing = self.rows.clone().chain(self.columns.clone()).any(|gene| !missing[gene].is_empty());
        match (self.factors.counts_changes, self.factors.terms, has_missing) {
            (true, _, false) => self.strips::<S, 1, true, false>(simd),
            (true, _, true) => self.strips::<S, 1, true, true>(simd),
            (false, 1, false) => self.strips::<S, 1, false, false>(simd),
            (false, 1, true) => self.strips::<S, 1, false, true>(simd),
            (false, _, _) => self.strips::<S, 2, false, true>(simd),
        }
    }
}

impl Block<'_> {
    #[inline(always)]
    fn strips<S: Simd, const TERMS: usize, const COUNTS: bool, const HAS_MISSING: bool>(&mut self, simd: S) {
        let gene_bytes = (2 * TERMS + 1) * self.factors.padded * size_of::<f32>();
        let strip = (STRIP_BYTES / gene_bytes).max(1).next_multiple_of(ROWS * COLUMNS);
        let (rows, columns) = (self.rows.clone(), self.columns.clone());
        for first in columns.clone().step_by(strip) {
            let end = columns.end.min(first + strip);
            for a in rows.clone().step_by(ROWS) {
                for b in (first.max(a)..end).step_by(COLUMNS) {
                    if a + ROWS <= rows.end.min(b) && b + COLUMNS <= end {
                        self.tile::<S, ROWS, COLUMNS, TERMS, COUNTS, HAS_MISSING>(simd, a, b);
                        continue;
                    }
                    // On the diagonal, and at the last genes.
                    for b in b..end.min(b + COLUMNS) {
                        for a in a..rows.end.min(a + ROWS).min(b) {
                            self.tile::<S, 1, 1, TERMS, COUNTS, HAS_MISSING>(simd, a, b);
                        }
                    }
                }
            }
        }
    }

    /// The `I` genes from `a` on, by the `J` genes from `b` on, over all patients.
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn tile<
        S: Simd,
        const I: usize,
        const J: usize,
        const TERMS: usize,
        const COUNTS: bool,
        const HAS_MISSING: bool,
    >(
        &mut self,
        simd: S,
        a: usize,
        b: usize,
    ) {
        let (factors, across) = (self.factors, self.columns.len());
        let (row, column) = (a - self.rows.start, b - self.columns.start);
        let (n, per_gene) = (factors.padded / S::F32_LANES, 2 * TERMS);
        let genes: &[S::f32s] = cast_slice(factors.genes.get());
        let group = |gene: usize| genes[gene / GROUP * GROUP * per_gene * n..].chunks_exact(GROUP * per_gene);
        let shares = cast_slice::<_, S::f32s>(factors.shares.get()).chunks_exact(1 + per_gene);
        let [left_degrees, right_degrees] = &mut self.scratch.degrees;
        let left_degrees =
            &mut cast_slice_mut::<_, S::f32s>(left_degrees.get_mut())[row / GROUP * GROUP * n..];
        let right_degrees =
            &mut cast_slice_mut::<_, S::f32s>(right_degrees.get_mut())[column / GROUP * GROUP * n..];
        let degrees = left_degrees.chunks_exact_mut(GROUP).zip(right_degrees.chunks_exact_mut(GROUP));
        // The places in their groups, in a form that shows the compiler that they are within bounds.
        let (first_i, first_j) = (a & (GROUP - I), b & (GROUP - J));

        let (zero, one) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));
        let (mut r, mut least, mut sums) = ([[0.0; J]; I], [[0.0; J]; I], [[zero; J]; I]);
        let freedom = 1.0 / (factors.samples as f32 - 1.0);
        for i in 0..I {
            r[i].copy_from_slice(&self.scratch.correlations[(row + i) * across + column..][..J]);
            for j in 0..J {
                least[i][j] = ((1.0 - r[i][j] * r[i][j]) * freedom).max(LEAST_CHANGE);
            }
        }
        for (((left, right), shares), (left_degrees, right_degrees)) in
            group(a).zip(group(b)).zip(shares).zip(degrees)
        {
            let mut down = [zero; J];
            let mut second = [[[zero; 2]; TERMS]; J];
            for j in 0..J {
                down[j] = right_degrees[first_j + j];
                for part in 0..per_gene {
                    second[j][part / 2][part % 2] =
                        simd.mul_f32s(right[(first_j + j) * per_gene + part], shares[1 + part]);
                }
            }
            for i in 0..I {
                let (mut along, left) = (left_degrees[first_i + i], &left[(first_i + i) * per_gene..]);
                for j in 0..J {
                    let r = simd.splat_f32s(r[i][j]);
                    let mut kept = simd.mul_add_e_f32s(left[0], second[j][0][0], shares[0]);
                    let mut shift = simd.mul_f32s(left[1], second[j][0][1]);
                    for t in 1..TERMS {
                        kept = simd.mul_add_e_f32s(left[2 * t], second[j][t][0], kept);
                        shift = simd.mul_add_e_f32s(left[2 * t + 1], second[j][t][1], shift);
                    }
                    let mut weight = simd.mul_add_e_f32s(r, kept, shift);
                    if HAS_MISSING {
                        weight = simd.select_f32s(simd.equal_f32s(weight, weight), weight, zero);
                    }
                    let size = simd.abs_f32s(weight);
                    if COUNTS {
                        let changed = simd.greater_than_or_equal_f32s(size, simd.splat_f32s(least[i][j]));
                        along = simd.select_f32s(changed, simd.add_f32s(along, one), along);
                        down[j] = simd.select_f32s(changed, simd.add_f32s(down[j], one), down[j]);
                        weight = simd.abs_f32s(simd.add_f32s(r, weight));
                    } else {
                        (along, down[j]) = (simd.add_f32s(along, size), simd.add_f32s(down[j], size));
                    }
                    sums[i][j] = simd.add_f32s(sums[i][j], weight);
                }
                left_degrees[first_i + i] = along;
            }
            right_degrees[first_j..first_j + J].copy_from_slice(&down);
        }
        for i in 0..I {
            for j in 0..J {
                let unchanged = if COUNTS { r[i][j].abs() * factors.padded as f32 } else { 0.0 };
                let present = if HAS_MISSING { factors.present(a + i, b + j) } else { factors.patients };
                let sum = simd.reduce_sum_f32s(sums[i][j]) - unchanged;
                self.scratch.means[(row + i) * across + column + j] =
                    if present > 0 { sum / present as f32 } else { 0.0 };
            }
        }
    }
}
