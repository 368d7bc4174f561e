//! The single-precision screen.
//!
//! With p a unit row's coordinates on k orthonormal axes and ρ the length of what is left,
//! |r| ≤ |pᵢ·pⱼ| + ρᵢ·ρⱼ. Tiles of that bound on few axes rule out most pairs, and the bound on more axes most of
//! the rest. Where that would not pay, the tiles hold the whole rows and ρ is 0: the dense product.
//!
//! Rounding cannot lose a pair. A product of two unit vectors of n terms, both rounded to f32, is off by at most
//! γ(n) in any order of summation, so the computed p is within e = √k·γ(n) of the true one. Then pᵢ·pⱼ and |p|²
//! are each within 2e + e² of their true values; ρ² is raised by that much, and the threshold lowered by that
//! much and by the γ(k) of the bound's own sum.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::axes::{leading_axes, narrow};
use super::{Pair, UnitRows};
use crate::kernel::linalg::{View, product_f32};
use crate::{Observer, Result};

/// Rows on each side of a tile.
const TILE: usize = 256;
/// Bounds that are compared at once, giving one bit each.
const WORD: usize = 32;
const COARSE_AXES: usize = 32;
const FINE_AXES: usize = 128;

/// The largest error of a rounded product of unit vectors, with room for the few operations around it.
fn gamma(terms: usize) -> f64 {
    let share = (terms + 8) as f64 * f64::from(f32::EPSILON) / 2.0;
    share / (1.0 - share).max(0.0)
}

/// Every row's coordinates and residual, padded with zero rows to whole tiles.
pub(super) struct Bound {
    depth: usize,
    coordinates: Vec<f32>,
    residuals: Vec<f32>,
    margin: f64,
}

impl Bound {
    pub(super) fn dense(rows: &UnitRows) -> Self {
        let (padded, depth) = (rows.rows().next_multiple_of(TILE), rows.width());
        let mut coordinates = vec![0.0; padded * depth];
        coordinates
            .par_chunks_mut(depth)
            .zip(rows.values().par_chunks(depth))
            .for_each(|(a, b)| narrow(a, b));
        Self { depth, coordinates, residuals: vec![0.0; padded], margin: gamma(depth) }
    }

    pub(super) fn projected(rows: &UnitRows, depth: usize) -> Self {
        let (width, axes) = (rows.width(), leading_axes(rows, depth));
        let mut coordinates = vec![0.0; rows.rows().next_multiple_of(TILE) * depth];
        let block = TILE / 4;
        coordinates.par_chunks_mut(block * depth).zip(rows.values().par_chunks(block * width)).for_each_init(
            || vec![0.0; block * width],
            |single, (out, values)| {
                let count = values.len() / width;
                narrow(single, values);
                let left = View::new(&single[..values.len()], count, width);
                product_f32(&mut out[..count * depth], left, View::new(&axes, depth, width).t());
            },
        );
        Self::with_residuals(coordinates, depth, width)
    }

    /// The looser bound on the first `depth` of these axes.
    pub(super) fn truncated(&self, depth: usize, width: usize) -> Self {
        let leading: Vec<&[f32]> = self.coordinates.chunks(self.depth).map(|row| &row[..depth]).collect();
        Self::with_residuals(leading.concat(), depth, width)
    }

    fn with_residuals(coordinates: Vec<f32>, depth: usize, width: usize) -> Self {
        let error = (depth as f64).sqrt() * gamma(width);
        let slack = 2.0 * error + error * error;
        let residual = |row: &[f32]| {
            let explained: f64 = row.iter().map(|&x| f64::from(x).powi(2)).sum();
            ((1.0 - explained + slack).max(0.0).sqrt() as f32).next_up()
        };
        let residuals = coordinates.par_chunks(depth).map(residual).collect();
        Self { depth, coordinates, residuals, margin: slack + gamma(depth) * (1.0 + slack) }
    }

    /// The value that the computed bound of a pair with |r| ≥ `floor` is sure to reach.
    fn limit(&self, floor: f64) -> f32 {
        ((floor - self.margin) as f32).next_down()
    }

    #[inline(always)]
    fn of_pair<S: Simd>(&self, simd: S, a: usize, b: usize) -> f32 {
        let row = |row: usize| S::as_simd_f32s(&self.coordinates[row * self.depth..][..self.depth]);
        let ((left, left_tail), (right, right_tail)) = (row(a), row(b));
        let mut sums = simd.splat_f32s(0.0);
        for (&x, &y) in left.iter().zip(right) {
            sums = simd.mul_add_e_f32s(x, y, sums);
        }
        let sum =
            left_tail.iter().zip(right_tail).fold(simd.reduce_sum_f32s(sums), |sum, (x, y)| sum + x * y);
        sum.abs() + self.residuals[a] * self.residuals[b]
    }

    fn tile(&self, tile: usize) -> View<'_, f32> {
        View::new(&self.coordinates[tile * TILE * self.depth..][..TILE * self.depth], TILE, self.depth)
    }
}

/// A bound for whole tiles, and perhaps a tighter one for the pairs that pass it.
pub(super) struct Screen {
    pub(super) tiled: Bound,
    pub(super) tighter: Option<Bound>,
}

impl Screen {
    /// The screen that should be the quickest for |r| ≥ `floor`, judging by a `sample` of the pairs.
    pub(super) fn plan(rows: &UnitRows, floor: f64, sample: &[(usize, usize)]) -> Self {
        let width = rows.width();
        let dense = || Self { tiled: Bound::dense(rows), tighter: None };
        if width < 4 * COARSE_AXES || rows.rows() < 8 * TILE {
            return dense();
        }
        let fine = Bound::projected(rows, FINE_AXES.min(width / 32 * 16));
        let coarse = fine.truncated(COARSE_AXES, width);
        let passing = |bound: &Bound| {
            let passes = |&&(a, b): &&_| bound.of_pair(pulp::Scalar::new(), a, b) >= bound.limit(floor);
            sample.par_iter().filter(passes).count() as f64 / sample.len() as f64
        };
        // Costs for one pair, in terms of a tile's product. A term of a lone product costs several of those.
        let (depth, confirming) = (fine.depth as f64, passing(&fine) * 20.0 * width as f64);
        let two_steps = COARSE_AXES as f64 + passing(&coarse) * 8.0 * depth;
        if two_steps.min(depth) + confirming > width as f64 {
            dense()
        } else if two_steps < depth {
            Self { tiled: coarse, tighter: Some(fine) }
        } else {
            Self { tiled: fine, tighter: None }
        }
    }

    /// Hands `sink` every pair with |r| ≥ `floor()`, a tile at a time and in no fixed order. The floor may rise.
    pub(super) fn scan(
        &self,
        rows: &UnitRows,
        floor: &(dyn Fn() -> f64 + Sync),
        sink: &(dyn Fn(&[Pair]) + Sync),
        observer: &dyn Observer,
    ) -> Result<()> {
        let tiles = rows.rows().div_ceil(TILE);
        observer.begin("Correlating all pairs", tiles * (tiles + 1) / 2);
        // Handing out the longest strips first keeps the threads busy to the end.
        (0..tiles).par_bridge().try_for_each(|down| {
            let (mut products, mut pairs) = (vec![0.0; TILE * TILE], Vec::new());
            for across in down..tiles {
                product_f32(&mut products, self.tiled.tile(down), self.tiled.tile(across).t());
                let (floor, corner) = (floor(), (down * TILE, across * TILE));
                pairs.clear();
                let (screen, products, found) = (self, &products[..], &mut pairs);
                Arch::new().dispatch(Candidates {
                    screen,
                    products,
                    corner,
                    rows: rows.rows(),
                    floor,
                    found,
                });
                pairs.retain_mut(|pair| {
                    pair.r = rows.correlation(pair.a as usize, pair.b as usize);
                    pair.r.abs() >= floor
                });
                sink(&pairs);
            }
            observer.advance(tiles - down)
        })
    }
}

/// Lists the pairs of one tile that the bounds cannot rule out.
struct Candidates<'a> {
    screen: &'a Screen,
    products: &'a [f32],
    corner: (usize, usize),
    rows: usize,
    floor: f64,
    found: &'a mut Vec<Pair>,
}

impl WithSimd for Candidates<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Screen { tiled, tighter } = self.screen;
        let (top, left) = self.corner;
        let limit = tiled.limit(self.floor);
        let tighter = tighter.as_ref().map(|bound| (bound, bound.limit(self.floor)));
        let residuals = tiled.residuals[left..][..TILE].as_chunks::<WORD>().0;
        for (a, products) in (top..self.rows).zip(self.products.as_chunks::<TILE>().0) {
            let residual = tiled.residuals[a];
            for (word, (products, others)) in products.as_chunks::<WORD>().0.iter().zip(residuals).enumerate()
            {
                let mut bits = 0u32;
                for k in 0..WORD {
                    bits |= u32::from(products[k].abs() + residual * others[k] >= limit) << k;
                }
                while bits != 0 {
                    let b = left + word * WORD + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    let possible = match tighter {
                        _ if b <= a || b >= self.rows => false,
                        Some((bound, limit)) => bound.of_pair(simd, a, b) >= limit,
                        None => true,
                    };
                    if possible {
                        self.found.push(Pair { a: a as u32, b: b as u32, r: f64::NAN });
                    }
                }
            }
        }
    }
}
