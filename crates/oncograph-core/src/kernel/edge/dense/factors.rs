//! The patients and the reference in single precision, laid out for the blocks.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Patients;
use crate::kernel::edge::{EdgeCoefficients, Term, either_missing, missing_bits};

/// The numbers in a cache line, and in the widest vector.
const LANES: usize = 16;
/// So many genes lie interleaved, a vector of patients at a time, so that a tile walks few pointers.
pub(super) const GROUP: usize = 4;

/// The numbers in this processor's vectors.
struct VectorWidth;

impl WithSimd for VectorWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}

/// Numbers that start on a cache line.
#[derive(Default)]
pub(super) struct Aligned(Vec<f32>, Range<usize>);

impl Aligned {
    pub fn zero(&mut self, length: usize) -> &mut [f32] {
        self.0.clear();
        self.0.resize(length + LANES, 0.0);
        let first = self.0.as_ptr().align_offset(LANES * size_of::<f32>()).min(LANES);
        self.1 = first..first + length;
        self.get_mut()
    }

    #[inline(always)]
    pub fn get(&self) -> &[f32] {
        &self.0[self.1.clone()]
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut [f32] {
        &mut self.0[self.1.clone()]
    }
}

/// What every block reads. Rows of patients are padded to whole vectors with places that weigh nothing.
pub(super) struct Factors {
    /// Genes × reference samples.
    pub units: Vec<f32>,
    pub samples: usize,
    /// For each group, vector of patients, gene and term: c and A.
    pub genes: Aligned,
    /// For each vector of patients: `base`, then each term's `scale` and `scale · pull`.
    pub shares: Aligned,
    pub terms: usize,
    pub lanes: usize,
    pub padded: usize,
    pub patients: usize,
    /// For each gene, a bit for each patient who lacks it, or no bits if none does.
    pub missing: Vec<Vec<u64>>,
    pub counts_changes: bool,
}

impl Factors {
    pub fn new(patients: Patients, chosen: &[usize]) -> Self {
        let Patients { reference, deviations, coefficients, counts_changes } = patients;
        let either: [fn(&EdgeCoefficients) -> Term; 2] =
            [|formula| formula.perturbed, |formula| formula.extra];
        let is_used = |term: &fn(&EdgeCoefficients) -> Term| {
            coefficients.iter().any(|formula| term(formula).scale != 0.0)
        };
        let terms =
            if is_used(&either[1]) { &either[usize::from(!is_used(&either[0]))..] } else { &either[..1] };
        let (width, padded) = (coefficients.len(), coefficients.len().next_multiple_of(LANES));

        let lanes = Arch::new().dispatch(VectorWidth);
        // Where patient k lies in one of so many interleaved rows.
        let place = |k: usize, row: usize, rows: usize| {
            ((k >> lanes.ilog2()) * rows + row) * lanes + (k & (lanes - 1))
        };

        let (mut shares, mut genes) = (Aligned::default(), Aligned::default());
        let rows = 1 + 2 * terms.len();
        let cells = shares.zero(rows * padded);
        for (k, formula) in coefficients.iter().enumerate() {
            cells[place(k, 0, rows)] = formula.base as f32;
            for (t, term) in terms.iter().map(|term| term(formula)).enumerate() {
                cells[place(k, 1 + 2 * t, rows)] = term.scale as f32;
                cells[place(k, 2 + 2 * t, rows)] = (term.scale * term.pull) as f32;
            }
        }
        let rows = GROUP * 2 * terms.len();
        let fill = |(cells, group): (&mut [f32], &[usize])| {
            let (mut shrinks, mut missing) = (vec![0.0; width], Vec::new());
            for (member, &gene) in group.iter().enumerate() {
                let of_gene = &deviations[gene * width..][..width];
                for (t, term) in terms.iter().enumerate() {
                    let row = 2 * (member * terms.len() + t);
                    for (k, (formula, &deviation)) in coefficients.iter().zip(of_gene).enumerate() {
                        shrinks[k] = if formula.perturbed.keeps(deviation) {
                            term(formula).shrink(deviation)
                        } else {
                            f64::NAN
                        };
                        cells[place(k, row, rows)] = shrinks[k] as f32;
                        cells[place(k, row + 1, rows)] = (shrinks[k] * deviation) as f32;
                    }
                }
                missing.push(missing_bits(&shrinks));
            }
            missing
        };
        let groups = genes.zero(chosen.len().div_ceil(GROUP) * rows * padded).par_chunks_mut(rows * padded);
        let missing = groups.zip(chosen.par_chunks(GROUP)).flat_map_iter(fill).collect();
        let units = chosen.iter().flat_map(|&gene| reference.row(gene)).map(|&value| value as f32).collect();
        let (samples, terms) = (reference.width(), terms.len());
        Self { units, samples, genes, shares, terms, lanes, padded, patients: width, missing, counts_changes }
    }

    /// The patients who have both genes.
    #[inline(always)]
    pub fn present(&self, a: usize, b: usize) -> usize {
        self.patients - either_missing(&self.missing[a], &self.missing[b]) as usize
    }
}
