//! Any [`Recipe`] on a tile of patients: its weights, the classes, and degrees that add up absolute weights.

use std::array;

use pulp::Simd;

use super::tiles::{COUNT_BITS, QUANTUM, Scorer, Sum, TILE};
use super::{Edge, Recipe, Term, least_change};
use crate::kernel::linalg::dot;

/// The recipes of a tile, field by field, so that its loops vectorise. Spare places weigh and change nothing.
pub(super) struct Weights {
    base: [f64; TILE],
    scales: [[f64; TILE]; 2],
    pulls: [[f64; TILE]; 2],
    samples: f64,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Gene {
    deviations: [f64; TILE],
    shrinks: [[f64; TILE]; 2],
    degrees: [f64; TILE],
}

impl Weights {
    pub fn new(recipes: &[Recipe], samples: usize) -> Self {
        let field = |get: fn(&Recipe) -> f64| array::from_fn(|k| recipes.get(k).map_or(0.0, get));
        Self {
            base: field(|recipe| recipe.base),
            scales: [field(|recipe| recipe.own.scale), field(|recipe| recipe.extra.scale)],
            pulls: [field(|recipe| recipe.own.pull), field(|recipe| recipe.extra.pull)],
            samples: samples as f64,
        }
    }

    #[inline(always)]
    fn recipe(&self, k: usize) -> Recipe {
        let term = |t: usize| Term { scale: self.scales[t][k], pull: self.pulls[t][k] };
        Recipe { base: self.base[k], own: term(0), extra: term(1) }
    }
}

impl Scorer for Weights {
    type Gene = Gene;

    const EMPTY: Gene = Gene { deviations: [0.0; TILE], shrinks: [[1.0; TILE]; 2], degrees: [0.0; TILE] };

    #[inline(always)]
    fn load(&self, gene: &mut Gene, deviations: &[f64]) -> bool {
        gene.deviations[..deviations.len()].copy_from_slice(deviations);
        for k in 0..TILE {
            let (recipe, deviation) = (self.recipe(k), gene.deviations[k]);
            gene.shrinks[0][k] = recipe.own.shrink(deviation);
            gene.shrinks[1][k] = recipe.extra.shrink(deviation);
            gene.degrees[k] = 0.0 * gene.shrinks[0][k];
        }
        true
    }

    #[inline(always)]
    fn score<S: Simd>(&self, _: S, edge: &Edge, [i, j]: [&mut Gene; 2], _: usize, _: bool) -> Sum {
        let (r, mut weights, mut marks) = (edge.r, [0.0; TILE], 0);
        for (k, kept) in weights.iter_mut().enumerate() {
            let (recipe, deviations) = (self.recipe(k), i.deviations[k] * j.deviations[k]);
            let own = recipe.own.correlation(r, deviations, i.shrinks[0][k] * j.shrinks[0][k]);
            let extra = recipe.extra.correlation(r, deviations, i.shrinks[1][k] * j.shrinks[1][k]);
            let weight = recipe.weight(r, own, extra);
            *kept = if weight.is_nan() { 0.0 } else { weight };
            i.degrees[k] += kept.abs();
            j.degrees[k] += kept.abs();

            let (before, after, others) =
                if recipe.is_member() { (own, r, self.samples - 1.0) } else { (r, own, self.samples) };
            let changed = (after - before).abs() >= least_change(before, others);
            let reversed = changed & (before * after < 0.0);
            let down = reversed | changed & (after.abs() <= before.abs());
            marks +=
                u64::from(changed) | u64::from(down) << COUNT_BITS | u64::from(reversed) << (2 * COUNT_BITS);
        }
        Sum { delta: (dot(&weights, &[1.0; TILE]) / QUANTUM).round() as i64, marks }
    }

    #[inline(always)]
    fn counts(marks: u64) -> u64 {
        marks
    }

    #[inline(always)]
    fn degrees<S: Simd>(gene: &Gene) -> [f64; TILE] {
        gene.degrees
    }
}
