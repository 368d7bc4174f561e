//! Any [`EdgeCoefficients`] on a tile of patients: its weights, the classes, and degrees that add up absolute weights.

use std::array;

use pulp::Simd;

use super::tiles::{COUNT_BITS, QUANTUM, Scorer, Sum, TILE};
use super::{Edge, EdgeCoefficients, Term, least_change};
use crate::kernel::linalg::dot;

/// The coefficients of a tile, field by field, so that its loops vectorise. Spare places weigh and change nothing.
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
    pub fn new(coefficients: &[EdgeCoefficients], samples: usize) -> Self {
        let field =
            |get: fn(&EdgeCoefficients) -> f64| array::from_fn(|k| coefficients.get(k).map_or(0.0, get));
        Self {
            base: field(|formula| formula.base),
            scales: [field(|formula| formula.perturbed.scale), field(|formula| formula.extra.scale)],
            pulls: [field(|formula| formula.perturbed.pull), field(|formula| formula.extra.pull)],
            samples: samples as f64,
        }
    }

    #[inline(always)]
    fn formula(&self, k: usize) -> EdgeCoefficients {
        let term = |t: usize| Term { scale: self.scales[t][k], pull: self.pulls[t][k] };
        EdgeCoefficients { base: self.base[k], perturbed: term(0), extra: term(1) }
    }
}

impl Scorer for Weights {
    type Gene = Gene;

    const EMPTY: Gene = Gene { deviations: [0.0; TILE], shrinks: [[1.0; TILE]; 2], degrees: [0.0; TILE] };

    #[inline(always)]
    fn load(&self, gene: &mut Gene, deviations: &[f64]) -> bool {
        gene.deviations[..deviations.len()].copy_from_slice(deviations);
        for k in 0..TILE {
            let (formula, deviation) = (self.formula(k), gene.deviations[k]);
            gene.shrinks[0][k] = formula.perturbed.shrink(deviation);
            gene.shrinks[1][k] = formula.extra.shrink(deviation);
            gene.degrees[k] = 0.0 * gene.shrinks[0][k];
        }
        true
    }

    #[inline(always)]
    fn score<S: Simd>(&self, _: S, edge: &Edge, [i, j]: [&mut Gene; 2], _: usize, _: bool) -> Sum {
        let (r, mut weights, mut marks) = (edge.r, [0.0; TILE], 0);
        for (k, kept) in weights.iter_mut().enumerate() {
            let (formula, deviations) = (self.formula(k), i.deviations[k] * j.deviations[k]);
            let perturbed = formula.perturbed.correlation(r, deviations, i.shrinks[0][k] * j.shrinks[0][k]);
            let extra = formula.extra.correlation(r, deviations, i.shrinks[1][k] * j.shrinks[1][k]);
            let weight = formula.weight(r, perturbed, extra);
            *kept = if weight.is_nan() { 0.0 } else { weight };
            i.degrees[k] += kept.abs();
            j.degrees[k] += kept.abs();

            let (before, after, others) = if formula.is_member() {
                (perturbed, r, self.samples - 1.0)
            } else {
                (r, perturbed, self.samples)
            };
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
