//! One edge in all patients, and the edges of a set of genes summed up for each patient.

use rayon::prelude::*;

use super::{Method, Networks};
use crate::kernel::edge::{Edge, EdgeCoefficients, Term, dense};
use crate::kernel::lanes::vectorised;
use crate::{Result, Silent};

/// Gives the method's weights, edge by edge, from any thread.
pub struct Weights<'a> {
    networks: &'a Networks,
    /// Genes × patients: the factor c of each term. A method with one term has no second.
    shrinks: [Vec<f64>; 2],
}

impl Weights<'_> {
    /// Writes an edge's weight in each patient; NaN where it is missing.
    pub fn write(&self, edge: &Edge, out: &mut [f64]) {
        let networks = self.networks;
        let rows = |term: usize| {
            let values = &self.shrinks[if self.shrinks[term].is_empty() { 0 } else { term }];
            edge.genes.map(|gene| &values[gene as usize * out.len()..][..out.len()])
        };
        let deviations = edge.genes.map(|gene| networks.deviations().row(gene as usize));
        write_weights(networks, edge.r, [deviations, rows(0), rows(1)], out);
    }
}

/// `rows` has both genes' deviations, and their factors c of each term.
fn write_weights(networks: &Networks, r: f64, rows: [[&[f64]; 2]; 3], out: &mut [f64]) {
    let width = out.len();
    let ([[ai, aj], [ci, cj], [ei, ej]], coefficients) =
        (rows.map(|pair| pair.map(|row| &row[..width])), &networks.coefficients()[..width]);
    let is_delta = networks.method() == Method::Delta;
    vectorised(
        #[inline(always)]
        || {
            if is_delta {
                (0..width).for_each(|k| out[k] = ((r + ai[k] * aj[k]) * (ci[k] * cj[k])).abs() - r.abs());
                return;
            }
            for k in 0..width {
                let (formula, deviations) = (coefficients[k], ai[k] * aj[k]);
                let perturbed = formula.perturbed.correlation(r, deviations, ci[k] * cj[k]);
                out[k] =
                    formula.weight(r, perturbed, formula.extra.correlation(r, deviations, ei[k] * ej[k]));
            }
        },
    );
}

impl Networks {
    /// Prepares to give any edge's weights.
    pub fn weights(&self) -> Weights<'_> {
        let shrinks = |term: fn(&EdgeCoefficients) -> Term| {
            let mut shrinks = vec![0.0; self.deviations().values().len()];
            let rows = shrinks.par_chunks_mut(self.patients().len()).enumerate();
            rows.for_each(|(gene, row)| self.write_shrinks(gene, term, row));
            shrinks
        };
        let extra =
            if self.method().needs_all_genes() { shrinks(|formula| formula.extra) } else { Vec::new() };
        Weights { networks: self, shrinks: [shrinks(|formula| formula.perturbed), extra] }
    }

    #[inline(always)]
    fn write_shrinks(&self, gene: usize, term: impl Fn(&EdgeCoefficients) -> Term, out: &mut [f64]) {
        let cells = out.iter_mut().zip(self.coefficients().iter().zip(self.deviations().row(gene)));
        vectorised(
            #[inline(always)]
            || cells.for_each(|(cell, (formula, &deviation))| *cell = term(formula).shrink(deviation)),
        );
    }

    /// For each set of distinct genes, its number of edges with both genes in it, and for each patient what such
    /// an edge adds to a degree on average: the share that is not invariant, or the mean absolute weight.
    pub fn set_scores(&self, sets: &[Vec<usize>]) -> Result<Vec<(usize, Vec<f64>)>> {
        if self.has_all_pairs() {
            return sets.par_iter().map(|genes| self.score_all_pairs(genes)).collect();
        }
        let mut sets_of = vec![Vec::new(); self.genes().len()];
        for (set, genes) in sets.iter().enumerate() {
            genes.iter().for_each(|&gene| sets_of[gene].push(set));
        }
        // Most edges share no set, and one bit for each 1/256 of the sets shows that at once.
        let mark = |mut bits: [u64; 4], set: &usize| {
            bits[set / 64 % 4] |= 1 << (set % 64);
            bits
        };
        let marks: Vec<[u64; 4]> = sets_of.iter().map(|sets| sets.iter().fold([0; 4], mark)).collect();
        let mut inside = vec![Vec::new(); sets.len()];
        for edge in self.edges() {
            let [a, b] = edge.genes.map(|gene| gene as usize);
            if (0..4).fold(0, |shared, k| shared | marks[a][k] & marks[b][k]) != 0 {
                let shared = sets_of[a].iter().filter(|set| sets_of[b].binary_search(set).is_ok());
                shared.for_each(|&set| inside[set].push(edge));
            }
        }
        Ok(inside.par_iter().map(|edges| (edges.len(), self.score_edges(edges))).collect())
    }

    fn score_edges(&self, edges: &[&Edge]) -> Vec<f64> {
        let width = self.patients().len();
        let [mut sums, mut counts, mut weights] = [(); 3].map(|()| vec![0.0; width]);
        let mut shrinks = [(); 4].map(|()| vec![0.0; width]);
        for edge in edges {
            let [ai, aj] = edge.genes.map(|gene| self.deviations().row(gene as usize));
            if self.method() == Method::Delta {
                let mark = |(weight, (a, b)): (&mut f64, (&f64, &f64))| {
                    let change = (edge.r + a * b) / ((1.0 + a * a) * (1.0 + b * b)).sqrt() - edge.r;
                    *weight = f64::from(change.abs() >= edge.least_change) + 0.0 * change;
                };
                vectorised(
                    #[inline(always)]
                    || weights.iter_mut().zip(ai.iter().zip(aj)).for_each(mark),
                );
            } else {
                for (k, out) in shrinks.iter_mut().enumerate() {
                    self.write_shrinks(
                        edge.genes[k % 2] as usize,
                        |formula| if k < 2 { formula.perturbed } else { formula.extra },
                        out,
                    );
                }
                let [ci, cj, ei, ej] = &shrinks;
                write_weights(self, edge.r, [[ai, aj], [ci, cj], [ei, ej]], &mut weights);
            }
            for ((sum, count), weight) in sums.iter_mut().zip(&mut counts).zip(&weights) {
                *sum += if weight.is_nan() { 0.0 } else { weight.abs() };
                *count += f64::from(!weight.is_nan());
            }
        }
        sums.iter().zip(counts).map(|(sum, count)| sum / count).collect()
    }

    fn score_all_pairs(&self, genes: &[usize]) -> Result<(usize, Vec<f64>)> {
        let width = self.patients().len();
        let mut totals = vec![(0.0, 0.0); width];
        for row in dense::sweep(self.dense_patients(), genes, 0, &Silent)?.degrees.chunks(width) {
            for ((sum, present), degree) in totals.iter_mut().zip(row).filter(|(_, degree)| !degree.is_nan())
            {
                (*sum, *present) = (*sum + degree, *present + 1.0);
            }
        }
        let scores = totals.iter().map(|(sum, present)| sum / (present * (present - 1.0))).collect();
        Ok((genes.len() * genes.len().saturating_sub(1) / 2, scores))
    }
}
