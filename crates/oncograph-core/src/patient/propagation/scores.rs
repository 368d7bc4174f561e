//! Start scores and their spread (Eq. 7 and 8).
//!
//! A seed gene makes seeds of its node in every layer and of the miRNAs that target it. A seed starts at D = 1. Any
//! other node, with N neighbours of which n are seeds, starts at n/N, times e^(N − 50) if N < 50.

use rayon::prelude::*;

use super::Network;
use crate::kernel::lanes::LANES;
use crate::kernel::linalg::dot;
use crate::stats::ascending;
use crate::{Observer, Result};

/// The paper's α.
const ENOUGH_NEIGHBOURS: f64 = 50.0;
/// The share of genes that the paper reports.
pub const TOP_SHARE: f64 = 0.1;

/// The positions of the greatest `share` of the values, at least one, greatest first. Ties keep their order, and NaN
/// does not count.
pub fn top_share(values: &[f64], share: f64) -> Vec<usize> {
    let mut order = ascending(&values.iter().map(|value| -value).collect::<Vec<_>>());
    order.truncate(((share * order.len() as f64).round() as usize).max(1));
    order
}

/// A set of seed genes, as counts from which a gene can be taken out exactly.
#[derive(Clone)]
struct Seeds<'a> {
    network: &'a Network,
    /// For each node, the seed genes that make it a seed.
    reasons: Vec<i32>,
    /// For each node, its neighbours that are seeds.
    near: Vec<i32>,
}

impl<'a> Seeds<'a> {
    fn new(network: &'a Network, genes: &[usize]) -> Self {
        let zeros = vec![0; network.diffusion.nodes()];
        let mut seeds = Self { network, reasons: zeros.clone(), near: zeros };
        genes.iter().for_each(|&gene| seeds.change(gene, 1));
        seeds
    }

    /// Adds a gene with `step` 1, or takes it out with −1.
    fn change(&mut self, gene: usize, step: i32) {
        for node in self.network.companions[gene].iter().map(|&node| node as usize).chain([gene]) {
            let was_seed = self.reasons[node] > 0;
            self.reasons[node] += step;
            if was_seed != (self.reasons[node] > 0) {
                self.network.diffusion.neighbours(node).for_each(|neighbour| self.near[neighbour] += step);
            }
        }
    }

    fn start(&self, worths: &[f64]) -> Vec<f64> {
        let start = |((&reasons, &near), worth)| if reasons > 0 { 1.0 } else { f64::from(near) * worth };
        self.reasons.iter().zip(&self.near).zip(worths).map(start).collect()
    }
}

impl Network {
    /// Every gene's score, for each set of distinct seeds. Sixteen sets cost about as much as one, and the observer
    /// advances by one step a set.
    pub fn scores(&self, sets: &[Vec<usize>], observer: &dyn Observer) -> Result<Vec<Vec<f64>>> {
        let (worths, mut scores) = (self.worths(), Vec::new());
        for block in sets.chunks(LANES) {
            let starts: Vec<_> = block.par_iter().map(|set| Seeds::new(self, set).start(&worths)).collect();
            scores.extend(self.gene_scores(&starts));
            observer.advance(block.len())?;
        }
        Ok(scores)
    }

    /// For each layer, the part of every gene's score that started in that layer. The parts add up to the score.
    pub fn layer_parts(&self, seeds: &[usize]) -> Vec<Vec<f64>> {
        let start = Seeds::new(self, seeds).start(&self.worths());
        let only = |nodes: std::ops::Range<usize>| {
            let mut part = vec![0.0; start.len()];
            part[nodes.clone()].copy_from_slice(&start[nodes]);
            part
        };
        self.gene_scores(&self.layer_nodes().map(only).collect::<Vec<_>>())
    }

    /// Like [`scores`](Self::scores), but each seed has the score that it gets when it is left out, together with the
    /// miRNAs that only it brought in.
    ///
    /// S = K·D with a symmetric K, so a gene's score is the product of D with the spread of a 1 at that gene. That is
    /// one solve for each gene, however many of the sets it is in.
    pub fn left_out_scores(&self, sets: &[Vec<usize>], observer: &dyn Observer) -> Result<Vec<Vec<f64>>> {
        let mut genes = sets.concat();
        genes.sort_unstable();
        genes.dedup();
        observer.begin("Leaving out each seed", sets.len() + genes.len());
        let (worths, mut scores) = (self.worths(), self.scores(sets, observer)?);
        let mut sets: Vec<Seeds> = sets.par_iter().map(|set| Seeds::new(self, set)).collect();
        for block in genes.chunks(LANES) {
            let unit = |&gene: &usize| (0..worths.len()).map(|node| f64::from(node == gene)).collect();
            let spreads = self.diffusion.solve(&block.iter().map(unit).collect::<Vec<_>>());
            sets.par_iter_mut().zip(&mut scores).for_each(|(seeds, scores)| {
                for (&gene, spread) in block.iter().zip(&spreads) {
                    if seeds.reasons[gene] > 0 {
                        seeds.change(gene, -1);
                        scores[gene] = dot(spread, &seeds.start(&worths));
                        seeds.change(gene, 1);
                    }
                }
            });
            observer.advance(block.len())?;
        }
        Ok(scores)
    }

    /// For each layer, the share of its nodes that these genes make seeds.
    pub fn seeded_shares(&self, seeds: &[usize]) -> Vec<f64> {
        let reasons = Seeds::new(self, seeds).reasons;
        let share =
            |own: &[i32]| own.iter().filter(|&&reasons| reasons > 0).count() as f64 / own.len() as f64;
        self.layer_nodes().map(|nodes| share(&reasons[nodes])).collect()
    }

    fn gene_scores(&self, starts: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.diffusion.solve(starts).iter().map(|nodes| nodes[..self.genes().len()].to_vec()).collect()
    }

    /// What one seed among its neighbours adds to each node's start.
    fn worths(&self) -> Vec<f64> {
        let worth = |node| {
            let neighbours = self.diffusion.neighbours(node).len().max(1) as f64;
            (neighbours - ENOUGH_NEIGHBOURS).min(0.0).exp() / neighbours
        };
        (0..self.diffusion.nodes()).map(worth).collect()
    }
}
