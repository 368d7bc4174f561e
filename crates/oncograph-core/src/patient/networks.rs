//! A cohort's networks in factored form: the reference, the edge list, and one number for each gene and patient.

use rayon::prelude::*;

use super::{Method, Reference};
use crate::data::Matrix;
use crate::kernel::edge::{Edge, EdgeCoefficients, least_change};
use crate::{Result, ensure};

/// The network of each patient.
#[derive(Debug, Clone, PartialEq)]
pub struct Networks {
    method: Method,
    coefficients: Vec<EdgeCoefficients>,
    reference: Reference,
    deviations: Matrix,
    edges: Vec<Edge>,
    has_all_pairs: bool,
}

impl Networks {
    /// The paper's networks on the `pairs` of a [`background`](super::background). Only genes that have an edge
    /// are kept: `patients` gets their positions in the reference, and gives their values, genes × patients.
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
        let reference = reference.select(&kept)?;
        let deviations = reference.apply(patients(&kept))?;
        let mut networks = Self::new(reference, deviations, &[])?;
        networks.link(pairs, |gene| numbers[gene as usize])?;
        Ok(networks)
    }

    /// Joins a reference, the deviations that it gave, and pairs of their genes, by the paper's method.
    pub fn new(reference: Reference, deviations: Matrix, pairs: &[[u32; 2]]) -> Result<Self> {
        ensure!(
            deviations.features() == reference.genes(),
            "the patients' genes are not those of the reference"
        );
        let method = Method::Delta;
        let coefficients = method.new_coefficients(&reference, &deviations)?;
        let mut networks =
            Self { method, coefficients, reference, deviations, edges: Vec::new(), has_all_pairs: false };
        networks.link(pairs, |gene| gene)?;
        Ok(networks)
    }

    /// The same networks by any method, with the formula that it gave for each patient.
    pub fn with_method(self, method: Method, coefficients: Vec<EdgeCoefficients>) -> Result<Self> {
        ensure!(coefficients.len() == self.patients().len(), "there is not one formula for each patient");
        let members = coefficients.iter().filter(|formula| formula.is_member()).count();
        let has_others = !method.needs_normals() && self.reference.samples().len() > Reference::MIN_SAMPLES;
        ensure!(
            members == 0 || members == coefficients.len() && has_others,
            "the coefficients do not fit the method"
        );
        Ok(Self { method, coefficients, ..self })
    }

    /// Makes every pair of genes an edge, of which the present edges are the strongest.
    pub fn with_all_pairs(self) -> Self {
        Self { has_all_pairs: true, ..self }
    }

    pub(super) fn with_strongest(self, pairs: &[[u32; 2]]) -> Self {
        Self { edges: pairs.par_iter().map(|&genes| self.edge(genes)).collect(), ..self }.with_all_pairs()
    }

    fn link(&mut self, pairs: &[[u32; 2]], number: impl Fn(u32) -> u32 + Sync) -> Result<()> {
        let usable = |gene| {
            (number(gene) as usize) < self.genes().len() && self.reference.varies(number(gene) as usize)
        };
        ensure!(
            pairs.par_iter().all(|&[a, b]| a != b && usable(a) && usable(b)),
            "an edge does not join two genes that vary in the reference"
        );
        self.edges = pairs.par_iter().map(|pair| self.edge(pair.map(&number))).collect();
        Ok(())
    }

    /// The edge between any two of the genes.
    pub fn edge(&self, genes: [u32; 2]) -> Edge {
        let r = self.reference.rows().correlation(genes[0] as usize, genes[1] as usize);
        Edge { genes, r, least_change: least_change(r, self.reference.samples().len() as f64) }
    }

    /// What the edges weigh.
    pub fn method(&self) -> Method {
        self.method
    }

    /// How each patient's weights are made.
    pub fn coefficients(&self) -> &[EdgeCoefficients] {
        &self.coefficients
    }

    /// The reference: normal samples, or the cohort for a method that needs none.
    pub fn reference(&self) -> &Reference {
        &self.reference
    }

    /// Genes × patients, from [`Reference::apply`]: each gene's expression, up to a shift and a factor.
    pub fn deviations(&self) -> &Matrix {
        &self.deviations
    }

    /// The edges, or the strongest of [all pairs](Self::has_all_pairs). An edge's `least_change` is the change
    /// of r at which |Z| = 1.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether every pair of the genes is an edge.
    pub fn has_all_pairs(&self) -> bool {
        self.has_all_pairs
    }

    /// The number of edges in each patient's network, listed or not.
    pub fn size(&self) -> usize {
        let genes = self.genes().len();
        if self.has_all_pairs { genes * genes.saturating_sub(1) / 2 } else { self.edges.len() }
    }

    /// All edges if there are at most `most`, and else that many, spread over them all.
    pub fn sample_edges(&self, most: usize) -> Vec<Edge> {
        let (size, count, genes) = (self.size(), most.min(self.size()), self.genes().len());
        // One from each of `count` equal stretches, at a place that follows no pattern of the list.
        let position = |k: usize| {
            let [first, end] = [k, k + 1].map(|k| (k as u128 * size as u128 / count as u128) as usize);
            first + ((k as f64 * GOLDEN_SECTION).fract() * (end - first) as f64) as usize
        };
        if !self.has_all_pairs {
            return (0..count).map(|k| self.edges[position(k)]).collect();
        }
        let starts: Vec<usize> = (0..genes).map(|a| a * (2 * genes - a - 1) / 2).collect();
        let edge = |position: usize| {
            let a = starts.partition_point(|&start| start <= position) - 1;
            self.edge([a as u32, (a + 1 + position - starts[a]) as u32])
        };
        (0..count).into_par_iter().map(|k| edge(position(k))).collect()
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

const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
