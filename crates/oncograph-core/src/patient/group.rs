//! The group network: each edge and gene over all patients.

use rayon::prelude::*;

use super::{Class, Method, Networks};
use crate::data::Matrix;
use crate::kernel::edge::{Edge, Totals, dense, either_missing, missing_bits, sweep, sweep_weights};
use crate::kernel::linalg::dot;
use crate::{Observer, Result};

/// One edge over the patients who have both of its genes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupEdge {
    /// The mean weight, which for the paper's method is ΔPCC; NaN if no patient has the edge.
    pub mean_delta: f64,
    /// The patients of each [`Class`], in the order of its variants.
    pub counts: [u32; 4],
}

impl GroupEdge {
    /// The patients who have the edge.
    pub fn patients(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// The commonest class, or the earlier variant of two as common, if any patient has the edge.
    pub fn dominant(&self) -> Option<Class> {
        let count = |class: &Class| self.counts[*class as usize];
        <Class as crate::Choice>::ALL.iter().copied().rev().max_by_key(count).filter(|class| count(class) > 0)
    }

    /// The share of those patients that is in the commonest class.
    pub fn dominant_share(&self) -> f64 {
        f64::from(self.counts.into_iter().fold(0, u32::max)) / f64::from(self.patients())
    }

    /// Whether over 90% of the patients change the edge in the same way, which puts it in the paper's sub-network.
    pub fn is_consistent(&self) -> bool {
        self.dominant_share() > 0.9 && self.dominant() != Some(Class::Invariant)
    }
}

/// One gene over its edges and patients.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupGene {
    /// The mean of its edges' mean weights.
    pub mean_delta: f64,
    /// Its mean degree among the patients who have it.
    pub mean_degree: f64,
    /// Its edges in the background.
    pub edges: usize,
}

/// The summaries of a cohort's [`Networks`], with edges and genes in the same order.
#[derive(Debug, Clone, PartialEq)]
pub struct GroupNetwork {
    /// The edges.
    pub edges: Vec<GroupEdge>,
    /// The genes.
    pub genes: Vec<GroupGene>,
    /// Genes × patients: the gene's edges that are not invariant or, with other methods than the paper's, the
    /// sum of its absolute weights; NaN where the patient lacks the gene.
    pub degrees: Matrix,
}

impl Networks {
    /// Goes through every edge of every patient.
    pub fn group(&self, observer: &dyn Observer) -> Result<GroupNetwork> {
        let all_pairs = self.has_all_pairs().then(|| self.sweep_all_pairs(0, observer)).transpose()?;
        self.summarise(all_pairs, observer)
    }

    /// Makes every pair of genes an edge, and goes through them all. [`edges`](Self::edges) then lists only the
    /// `keep` with the greatest absolute mean weight, while genes and degrees cover all.
    pub fn into_all_pairs(self, keep: usize, observer: &dyn Observer) -> Result<(Self, GroupNetwork)> {
        let all_pairs = self.sweep_all_pairs(keep, observer)?;
        let networks = self.with_strongest(&all_pairs.strongest);
        let group = networks.summarise(Some(all_pairs), observer)?;
        Ok((networks, group))
    }

    fn sweep_all_pairs(&self, keep: usize, observer: &dyn Observer) -> Result<dense::Summary> {
        let genes: Vec<usize> = (0..self.genes().len()).collect();
        observer.begin("Scoring all pairs", dense::blocks(genes.len()));
        dense::sweep(self.dense_patients(), &genes, keep, observer)
    }

    pub(super) fn dense_patients(&self) -> dense::Patients<'_> {
        dense::Patients {
            reference: self.reference().rows(),
            deviations: self.deviations().values(),
            coefficients: self.coefficients(),
            counts_changes: self.method() == Method::Delta,
        }
    }

    fn summarise(&self, all_pairs: Option<dense::Summary>, observer: &dyn Observer) -> Result<GroupNetwork> {
        let (patients, deviations) = (self.patients().len(), self.deviations().values());
        let (totals, degrees) = match self.method() {
            Method::Delta => sweep(self.edges(), deviations, patients, observer)?,
            _ => sweep_weights(
                self.edges(),
                deviations,
                self.coefficients(),
                self.reference().samples().len(),
                observer,
            )?,
        };
        let (degrees, all_weights) =
            all_pairs.map_or((degrees, None), |all| (all.degrees, Some(all.weights)));
        let degrees = Matrix::new(self.genes().to_vec(), self.patients().to_vec(), degrees)?;

        let (mean_degrees, missing): (Vec<f64>, Vec<Vec<u64>>) =
            degrees.par_rows().map(mean_and_missing).unzip();
        let summarise = |(edge, totals): (&Edge, Totals)| {
            let [a, b] = edge.genes.map(|gene| &missing[gene as usize]);
            let present = patients as u32 - either_missing(a, b);
            let Totals { delta, gained, lost, reversed } = totals;
            GroupEdge {
                mean_delta: if present > 0 { delta / f64::from(present) } else { f64::NAN },
                counts: [present - gained - lost - reversed, reversed, gained, lost],
            }
        };
        let edges: Vec<GroupEdge> = self.edges().par_iter().zip(totals).map(summarise).collect();

        let mut sums = vec![(0.0_f64, 0.0_f64, 0); self.genes().len()];
        for (edge, group) in self.edges().iter().zip(&edges) {
            for gene in edge.genes {
                let (sum, scored, all) = &mut sums[gene as usize];
                *all += 1;
                if !group.mean_delta.is_nan() {
                    (*sum, *scored) = (*sum + group.mean_delta, *scored + 1.0);
                }
            }
        }
        if let Some(weights) = all_weights {
            let known = mean_degrees.iter().filter(|degree| !degree.is_nan()).count() as f64;
            let over_all = |(sum, degree): (&f64, &f64)| (sum + 0.0 * degree, known - 1.0, weights.len() - 1);
            sums = weights.iter().zip(&mean_degrees).map(over_all).collect();
        }
        let gene =
            |(mean_degree, (sum, scored, edges))| GroupGene { mean_delta: sum / scored, mean_degree, edges };
        let genes = mean_degrees.into_iter().zip(sums).map(gene).collect();
        Ok(GroupNetwork { edges, genes, degrees })
    }
}

/// The mean of the known degrees, and one bit for each missing one, or no bits if none is.
fn mean_and_missing(degrees: &[f64]) -> (f64, Vec<u64>) {
    static ONES: [f64; 512] = [1.0; 512];
    let known_part = |(total, count): (f64, f64), degree: &f64| (total + degree, count + 1.0);
    let total: f64 = degrees.chunks(ONES.len()).map(|part| dot(part, &ONES[..part.len()])).sum();
    if !total.is_nan() {
        return (total / degrees.len() as f64, Vec::new());
    }
    let (total, count) = degrees.iter().filter(|degree| !degree.is_nan()).fold((0.0, 0.0), known_part);
    (total / count, missing_bits(degrees))
}
