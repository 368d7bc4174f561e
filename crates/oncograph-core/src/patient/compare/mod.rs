//! Edges, genes and sets of genes against an outcome.
//!
//! An edge gets two tests. One asks whether its weight differs, and a shift in either gene's level is enough for
//! that. The other asks for rewiring: whether the two genes' correlation differs, given their levels. A group
//! of edges gets the first test on each patient's mean weight, and the second by Simes' rule over its edges.

mod hazard;
mod ranked;
mod rewiring;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use self::ranked::Test;
use self::ranked::Tester;
pub(super) use self::ranked::class_means;
use self::rewiring::Rewiring;
pub use self::rewiring::{FEWEST_FOR_REWIRING, can_test_rewiring};
use super::{Networks, Weights};
use crate::data::{Outcome, Response, pick};
use crate::kernel::edge::Edge;
use crate::kernel::lanes::LANES;
use crate::stats::{benjamini_hochberg, present_mean};
use crate::{Observer, Result, differential};

/// The tests of an edge, or of a group of edges.
#[derive(Debug, Clone)]
pub struct Finding {
    /// Whether the weight differs.
    pub weight: Test,
    /// Whether the correlation differs, given the levels. A group has no statistic.
    pub rewiring: Test,
    /// The mean weight in each class.
    pub means: Vec<f64>,
    /// An edge's correlation in each class, beside the covariates.
    pub correlations: Vec<f64>,
}

/// Some patients' networks, and their outcome.
pub struct Comparison<'a> {
    networks: &'a Networks,
    weights: Weights<'a>,
    patients: &'a [usize],
    response: &'a Response,
    tester: Tester,
}

impl<'a> Comparison<'a> {
    /// `patients` has, for each sample of the response, its position in the networks.
    pub fn new(networks: &'a Networks, patients: &'a [usize], response: &'a Response) -> Result<Self> {
        differential::check(response)?;
        Ok(Self { networks, weights: networks.weights(), patients, response, tester: Tester::new(response) })
    }

    /// Tests each gene's own expression.
    pub fn levels(&self) -> Vec<Test> {
        let genes: Vec<usize> = (0..self.networks.genes().len()).collect();
        let test =
            |genes: &[usize]| self.tester.of_ranks(genes.iter().map(|&gene| self.level(gene)).collect());
        genes.par_chunks(LANES).flat_map_iter(test).collect()
    }

    /// Tests the [listed edges](Networks::edges), a panel at a time.
    pub fn edges(&self, observer: &dyn Observer) -> Result<Vec<Finding>> {
        let edges = self.networks.edges();
        observer.begin("Testing edges", edges.len());
        let mut is_linked = vec![false; self.networks.genes().len()];
        edges.iter().flat_map(|edge| edge.genes).for_each(|gene| is_linked[gene as usize] = true);
        let levels = is_linked.par_iter().enumerate().map(|(gene, linked)| linked.then(|| self.level(gene)));
        let rewiring = Rewiring::new(levels, self.response);
        let test = |panel: &[Edge]| {
            let weights = |edge: &Edge| {
                let mut all = vec![0.0; self.networks.patients().len()];
                self.weights.write(edge, &mut all);
                pick(&all, self.patients)
            };
            let mut findings = self.test_weights(panel.iter().map(weights).collect());
            for (finding, tested) in findings.iter_mut().zip(rewiring.test(panel, &self.tester)) {
                (finding.rewiring, finding.correlations) = tested;
            }
            observer.advance(panel.len()).map(|()| findings)
        };
        let panels: Vec<Vec<Finding>> = edges.par_chunks(LANES).map(test).collect::<Result<_>>()?;
        Ok(panels.into_iter().flatten().collect())
    }

    /// Tests groups of positions in the listed edges, given what [`edges`](Self::edges) found.
    pub fn groups(&self, groups: &[Vec<usize>], edges: &[Finding]) -> Vec<Finding> {
        let test = |panel: &[Vec<usize>]| {
            let scores =
                |group: &Vec<usize>| pick(&mean_weights(self.networks, &self.weights, group), self.patients);
            let mut findings = self.test_weights(panel.iter().map(scores).collect());
            for (finding, group) in findings.iter_mut().zip(panel) {
                let p: Vec<f64> = group.iter().map(|&edge| edges[edge].rewiring.p).collect();
                // Simes' p is the least of the group's own q-values.
                finding.rewiring.p = benjamini_hochberg(&p).into_iter().fold(f64::NAN, f64::min);
            }
            findings
        };
        groups.par_chunks(LANES).flat_map_iter(test).collect()
    }

    fn level(&self, gene: usize) -> Vec<f64> {
        pick(self.networks.deviations().row(gene), self.patients)
    }

    fn test_weights(&self, rows: Vec<Vec<f64>>) -> Vec<Finding> {
        let means = |row: &Vec<f64>| match &self.response.outcome {
            Outcome::Classes(classes) => class_means(row, &classes.labels, classes.names.len()),
            Outcome::Survival(_) => Vec::new(),
        };
        let means: Vec<Vec<f64>> = rows.iter().map(means).collect();
        let finding =
            |(weight, means)| Finding { weight, rewiring: Test::NONE, means, correlations: Vec::new() };
        self.tester.of_ranks(rows).into_iter().zip(means).map(finding).collect()
    }
}

/// For each gene, the positions of its listed edges.
pub fn edges_of_genes(networks: &Networks) -> Vec<Vec<usize>> {
    let mut edges = vec![Vec::new(); networks.genes().len()];
    for (position, edge) in networks.edges().iter().enumerate() {
        edge.genes.iter().for_each(|&gene| edges[gene as usize].push(position));
    }
    edges
}

/// Each patient's mean weight over some listed edges. A missing weight takes its edge's mean, since leaving it
/// out would change what is averaged; a patient who lacks them all has no mean.
pub(super) fn mean_weights(networks: &Networks, weights: &Weights, edges: &[usize]) -> Vec<f64> {
    let width = networks.patients().len();
    let (mut row, mut sums, mut has_any) = (vec![0.0; width], vec![0.0; width], vec![false; width]);
    for &edge in edges {
        weights.write(&networks.edges()[edge], &mut row);
        let fill = Some(present_mean(&row)).filter(|mean| !mean.is_nan()).unwrap_or(0.0);
        for ((sum, has_any), weight) in sums.iter_mut().zip(&mut has_any).zip(&row) {
            *sum += if weight.is_nan() { fill } else { *weight };
            *has_any |= !weight.is_nan();
        }
    }
    sums.iter().zip(has_any).map(|(sum, has)| if has { sum / edges.len() as f64 } else { f64::NAN }).collect()
}
