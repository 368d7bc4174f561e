//! Start scores and their spread (Eq. 7 and 8).
//!
//! A seed gene makes seeds of its node in every layer and of its [miRNAs](super::regulators). A seed starts at D = 1.
//! Any other node, with N neighbours of which n are seeds, starts at n/N, times e^(N − 50) if N < 50.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::Network;
use super::regulators::seeds_needed;
use crate::kernel::diffusion::Precision;
use crate::kernel::linalg::dot;
use crate::stats::ascending;
use crate::{Observer, Result};

/// The paper's α.
const ENOUGH_NEIGHBOURS: f64 = 50.0;
/// The share of the group network's genes that Lee et al. take as seeds.
pub const SEED_SHARE: f64 = 0.05;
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
    /// For each node, the seed genes that it takes to make it a seed, and those that it has.
    needed: &'a [i32],
    reasons: Vec<i32>,
    /// For each node, its neighbours that are seeds.
    near: Vec<i32>,
}

impl<'a> Seeds<'a> {
    fn new(network: &'a Network, needed: &'a [i32], genes: &[usize]) -> Self {
        let zeros = vec![0; network.diffusion.nodes()];
        let mut seeds = Self { network, needed, reasons: zeros.clone(), near: zeros };
        genes.iter().for_each(|&gene| seeds.change(gene, 1));
        seeds
    }

    /// Adds a gene with `step` 1, or takes it out with −1.
    fn change(&mut self, gene: usize, step: i32) {
        for node in self.network.companions[gene].iter().map(|&node| node as usize).chain([gene]) {
            let was_seed = self.is_seed(node);
            self.reasons[node] += step;
            if was_seed != self.is_seed(node) {
                self.network.diffusion.neighbours(node).for_each(|neighbour| self.near[neighbour] += step);
            }
        }
    }

    fn is_seed(&self, node: usize) -> bool {
        self.reasons[node] >= self.needed[node]
    }

    fn start(&self, worths: &[f64]) -> Vec<f64> {
        let start = |(node, (&near, worth))| if self.is_seed(node) { 1.0 } else { f64::from(near) * worth };
        self.near.iter().zip(worths).enumerate().map(start).collect()
    }
}

impl Network {
    /// Every gene's score, for each set of distinct seeds. Sixteen sets cost about as much as one, and the observer
    /// advances by one step a set.
    pub fn scores(&self, sets: &[Vec<usize>], observer: &dyn Observer) -> Result<Vec<Vec<f64>>> {
        self.scores_at(Precision::Full, sets, observer)
    }

    pub(super) fn scores_at(
        &self,
        precision: Precision,
        sets: &[Vec<usize>],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<f64>>> {
        let (worths, mut scores) = (self.worths(), Vec::new());
        let sizes: BTreeSet<usize> = sets.iter().map(Vec::len).collect();
        let needed: BTreeMap<_, _> = sizes.into_par_iter().map(|size| (size, self.needed(size))).collect();
        let start = |set: &Vec<usize>| Seeds::new(self, &needed[&set.len()], set).start(&worths);
        for block in sets.chunks(precision.columns()) {
            let starts: Vec<_> = block.par_iter().map(start).collect();
            scores.extend(self.diffusion.solve(precision, &starts, self.genes().len()));
            observer.advance(block.len())?;
        }
        Ok(scores)
    }

    /// For each layer, the part of every gene's score that started in that layer. The parts add up to the score.
    pub fn layer_parts(&self, seeds: &[usize]) -> Vec<Vec<f64>> {
        let start = Seeds::new(self, &self.needed(seeds.len()), seeds).start(&self.worths());
        let only = |nodes: Range<usize>| {
            let mut part = vec![0.0; start.len()];
            part[nodes.clone()].copy_from_slice(&start[nodes]);
            part
        };
        self.diffusion.solve(
            Precision::Full,
            &self.layer_nodes().map(only).collect::<Vec<_>>(),
            self.genes().len(),
        )
    }

    /// Like [`scores`](Self::scores), but each seed has the score that it gets when it is left out, together with the
    /// miRNAs that only it brought in.
    ///
    /// S = K·D with a symmetric K, so a gene's score is the product of D with the spread of a 1 at that gene. That is
    /// one solve for each gene, however many of the sets it is in.
    pub fn left_out_scores(&self, sets: &[Vec<usize>], observer: &dyn Observer) -> Result<Vec<Vec<f64>>> {
        self.left_out_scores_at(Precision::Full, sets, observer)
    }

    pub(super) fn left_out_scores_at(
        &self,
        precision: Precision,
        sets: &[Vec<usize>],
        observer: &dyn Observer,
    ) -> Result<Vec<Vec<f64>>> {
        let mut genes = sets.concat();
        genes.sort_unstable();
        genes.dedup();
        observer.begin("Leaving out each seed", sets.len() + genes.len());
        let (worths, mut scores) = (self.worths(), self.scores_at(precision, sets, observer)?);
        let needed: Vec<_> = sets.par_iter().map(|set| self.needed(set.len().saturating_sub(1))).collect();
        let mut sets: Vec<Seeds> =
            sets.par_iter().zip(&needed).map(|(set, needed)| Seeds::new(self, needed, set)).collect();
        for block in genes.chunks(precision.columns()) {
            let unit = |&gene: &usize| (0..worths.len()).map(|node| f64::from(node == gene)).collect();
            let spreads = self.diffusion.solve(
                precision,
                &block.par_iter().map(unit).collect::<Vec<_>>(),
                worths.len(),
            );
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
        let needed = self.needed(seeds.len());
        let seeds = Seeds::new(self, &needed, seeds);
        let share = |nodes_of_layer: Range<usize>| {
            nodes_of_layer.clone().filter(|&node| seeds.is_seed(node)).count() as f64
                / nodes_of_layer.len() as f64
        };
        self.layer_nodes().map(share).collect()
    }

    /// For each node, how many of a set of this size must have it as a companion.
    fn needed(&self, size: usize) -> Vec<i32> {
        self.targets.iter().map(|&targets| seeds_needed(targets, size, self.genes().len()) as i32).collect()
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
