//! A cohort's networks in factored form: the reference, the edge list, and one number for each gene and patient.

use rayon::prelude::*;

use super::Reference;
use crate::data::Matrix;
use crate::kernel::edge::Edge;
use crate::{Result, ensure};

/// Changes of a correlation below this are rounding error. It keeps Z finite where |r| = 1.
pub(super) const ROUNDING: f64 = 1e-12;

/// The network of each patient.
#[derive(Debug, Clone, PartialEq)]
pub struct Networks {
    reference: Reference,
    deviations: Matrix,
    edges: Vec<Edge>,
}

impl Networks {
    /// The networks on the `pairs` of a [`background`](super::background). Only genes that have an edge are
    /// kept: `patients` gets their positions in the reference, and gives their values, genes × patients.
    pub fn build(
        reference: &Reference,
        pairs: &[[u32; 2]],
        patients: impl FnOnce(&[usize]) -> Matrix,
    ) -> Result<Self> {
        let mut linked = vec![false; reference.genes().len()];
        pairs.as_flattened().iter().for_each(|&gene| linked[gene as usize] = true);
        let kept: Vec<usize> = (0..linked.len()).filter(|&gene| linked[gene]).collect();
        let mut numbers = vec![0; linked.len()];
        kept.iter().zip(0..).for_each(|(&gene, number)| numbers[gene] = number);
        let pairs: Vec<[u32; 2]> = pairs.iter().map(|pair| pair.map(|gene| numbers[gene as usize])).collect();
        let reference = reference.select(&kept)?;
        let deviations = reference.apply(patients(&kept))?;
        Self::new(reference, deviations, &pairs)
    }

    /// Joins a reference, the deviations that it gave, and pairs of their genes.
    pub fn new(reference: Reference, deviations: Matrix, pairs: &[[u32; 2]]) -> Result<Self> {
        ensure!(
            deviations.features() == reference.genes(),
            "the patients' genes are not those of the reference"
        );
        let usable = |gene: u32| (gene as usize) < reference.genes().len() && reference.varies(gene as usize);
        ensure!(
            pairs.iter().all(|&[a, b]| a != b && usable(a) && usable(b)),
            "an edge does not join two genes that vary in the reference"
        );
        let freedom = reference.samples().len() as f64 - 1.0;
        let edge = |&genes: &[u32; 2]| {
            let r = reference.rows().correlation(genes[0] as usize, genes[1] as usize);
            Edge { genes, r, least_change: ((1.0 - r * r) / freedom).max(ROUNDING) }
        };
        let edges = pairs.par_iter().map(edge).collect();
        Ok(Self { reference, deviations, edges })
    }

    /// The reference.
    pub fn reference(&self) -> &Reference {
        &self.reference
    }

    /// Genes × patients, from [`Reference::apply`].
    pub fn deviations(&self) -> &Matrix {
        &self.deviations
    }

    /// The edges. An edge's `least_change` is the change of r at which |Z| = 1.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The gene ids.
    pub fn genes(&self) -> &[String] {
        self.deviations.features()
    }

    /// The patients' sample ids.
    pub fn patients(&self) -> &[String] {
        self.deviations.samples()
    }
}
