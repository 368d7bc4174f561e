//! The patients and the reference in single precision, laid out for the blocks.

use std::ops::Range;

use rayon::prelude::*;

use super::Patients;
use crate::kernel::edge::{Recipe, Term, either_missing, missing_bits};

/// The numbers in a cache line, and in the widest vector.
const LANES: usize = 16;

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
    /// For each gene and term, a row of c and one of A.
    pub genes: Aligned,
    /// A row of `base`, then for each term one of `scale` and one of `scale · pull`.
    pub shares: Aligned,
    pub terms: usize,
    pub padded: usize,
    pub patients: usize,
    /// For each gene, a bit for each patient who lacks it, or no bits if none does.
    pub missing: Vec<Vec<u64>>,
    pub counts_changes: bool,
}

impl Factors {
    pub fn new(patients: Patients, chosen: &[usize]) -> Self {
        let Patients { reference, deviations, recipes, counts_changes } = patients;
        let either: [fn(&Recipe) -> Term; 2] = [|recipe| recipe.own, |recipe| recipe.extra];
        let is_used = |term: &fn(&Recipe) -> Term| recipes.iter().any(|recipe| term(recipe).scale != 0.0);
        let terms =
            if is_used(&either[1]) { &either[usize::from(!is_used(&either[0]))..] } else { &either[..1] };
        let (width, padded) = (recipes.len(), recipes.len().next_multiple_of(LANES));

        let (mut shares, mut genes) = (Aligned::default(), Aligned::default());
        let rows = shares.zero((1 + 2 * terms.len()) * padded);
        for (k, recipe) in recipes.iter().enumerate() {
            rows[k] = recipe.base as f32;
            for (t, term) in terms.iter().map(|term| term(recipe)).enumerate() {
                rows[(1 + 2 * t) * padded + k] = term.scale as f32;
                rows[(2 + 2 * t) * padded + k] = (term.scale * term.pull) as f32;
            }
        }
        let fill = |(rows, &gene): (&mut [f32], &usize)| {
            let own = &deviations[gene * width..][..width];
            for (term, rows) in terms.iter().zip(rows.chunks_mut(2 * padded)) {
                for (k, (recipe, &deviation)) in recipes.iter().zip(own).enumerate() {
                    let shrink =
                        if recipe.own.keeps(deviation) { term(recipe).shrink(deviation) } else { f64::NAN };
                    (rows[k], rows[padded + k]) = (shrink as f32, (shrink * deviation) as f32);
                }
            }
            missing_bits(&rows[..width])
        };
        let stride = 2 * terms.len() * padded;
        let missing =
            genes.zero(chosen.len() * stride).par_chunks_mut(stride).zip(chosen).map(fill).collect();
        let units = chosen.iter().flat_map(|&gene| reference.row(gene)).map(|&value| value as f32).collect();
        let (samples, terms) = (reference.width(), terms.len());
        Self { units, samples, genes, shares, terms, padded, patients: width, missing, counts_changes }
    }

    /// A number for each patient that is NaN where they lack the gene.
    pub fn gaps(&self, gene: usize) -> &[f32] {
        &self.genes.get()[gene * 2 * self.terms * self.padded..][..self.patients]
    }

    /// The patients who have both genes.
    #[inline(always)]
    pub fn present(&self, a: usize, b: usize) -> usize {
        self.patients - either_missing(&self.missing[a], &self.missing[b]) as usize
    }
}
