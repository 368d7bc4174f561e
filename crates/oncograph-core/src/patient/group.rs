//! The group network: each edge and gene over all patients.

use rayon::prelude::*;

use super::{Class, Networks};
use crate::data::Matrix;
use crate::kernel::edge::{Edge, Totals, sweep};
use crate::kernel::linalg::dot;
use crate::{Observer, Result};

/// One edge over the patients who have both of its genes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct GroupEdge {
    /// The mean ΔPCC; NaN if no patient has the edge.
    pub mean_delta: f64,
    /// The patients in each of [`Class::ALL`].
    pub counts: [u32; 4],
}

impl GroupEdge {
    /// The patients who have the edge.
    pub fn patients(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// The commonest class, or the earlier in [`Class::ALL`] of two as common, if any patient has the edge.
    pub fn dominant(&self) -> Option<Class> {
        let count = |class: &Class| self.counts[*class as usize];
        Class::ALL.into_iter().rev().max_by_key(count).filter(|class| count(class) > 0)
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
    /// The mean of its edges' mean ΔPCC.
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
    /// Genes × patients: the gene's edges that are not invariant; NaN where the patient lacks the gene.
    pub degrees: Matrix,
}

impl Networks {
    /// Goes through every edge of every patient.
    pub fn group(&self, observer: &dyn Observer) -> Result<GroupNetwork> {
        let patients = self.patients().len();
        let (totals, degrees) = sweep(self.edges(), self.deviations().values(), patients, observer)?;
        let degrees = Matrix::new(self.genes().to_vec(), self.patients().to_vec(), degrees)?;

        let (mean_degrees, gaps): (Vec<f64>, Vec<Vec<u64>>) = degrees.par_rows().map(mean_and_gaps).unzip();
        let summarise = |(edge, totals): (&Edge, Totals)| {
            let [a, b] = edge.genes.map(|gene| &gaps[gene as usize]);
            let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
            let either = long.iter().enumerate().map(|(k, word)| word | short.get(k).unwrap_or(&0));
            let present = patients as u32 - either.map(u64::count_ones).sum::<u32>();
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
        let gene =
            |(mean_degree, (sum, scored, edges))| GroupGene { mean_delta: sum / scored, mean_degree, edges };
        let genes = mean_degrees.into_iter().zip(sums).map(gene).collect();
        Ok(GroupNetwork { edges, genes, degrees })
    }
}

/// The mean of the known degrees, and one bit for each missing one, or no bits if none is.
fn mean_and_gaps(degrees: &[f64]) -> (f64, Vec<u64>) {
    static ONES: [f64; 512] = [1.0; 512];
    let known_part = |(total, count): (f64, f64), degree: &f64| (total + degree, count + 1.0);
    // Whole numbers add up exactly in any order, so the product with ones gives the plain sum.
    let total: f64 = degrees.chunks(ONES.len()).map(|part| dot(part, &ONES[..part.len()])).sum();
    if !total.is_nan() {
        return (total / degrees.len() as f64, Vec::new());
    }
    let (total, count) = degrees.iter().filter(|degree| !degree.is_nan()).fold((0.0, 0.0), known_part);
    let bits = |part: &[f64]| part.iter().fold(0, |word, degree| word << 1 | u64::from(degree.is_nan()));
    (total / count, degrees.chunks(64).map(bits).collect())
}
