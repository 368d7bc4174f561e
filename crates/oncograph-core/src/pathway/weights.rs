//! The walk over one copy of the gene graph for each layer.
//!
//! Start weights are u = −ln(p + 2.2e-16), min–max scaled within each layer over all its tested features, in
//! the graph or not, and divided by their sum over all nodes. A node without a test starts at 0.

use super::{Feature, GeneStatistics, GeneTests, Measures, Member, Omics};
use crate::kernel::elementwise::{ln, map_rows};
use crate::kernel::lanes::{LANES, Lanes, sum_of};
use crate::kernel::walk::{Direction, Walk};
use crate::stats::correlation_p;
use crate::{Result, ensure};

const EPSILON: f64 = 2.2e-16;
/// Below this the walk forgets its start, and takes thousands of rounds.
const LEAST_RESTART: f64 = 0.01;

crate::choices! {
    /// Where the copies of a gene are linked, both ways.
    pub enum Links {
        /// Wherever both layers measure it.
        All = "all",
        /// The same, but expression with methylation only where they correlate negatively at one-sided p ≤ 0.05.
        Anti = "anti",
        /// Nowhere.
        None = "none",
    }
}

/// How to walk.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct WalkSettings {
    pub links: Links,
    pub direction: Direction,
    /// The chance of going back to the start at each step.
    pub restart: f64,
}

impl Default for WalkSettings {
    fn default() -> Self {
        Self { links: Links::All, direction: Direction::Upstream, restart: 0.7 }
    }
}

impl WalkSettings {
    /// Refuses settings that these layers cannot meet.
    pub fn check(&self, layers: &[Measures]) -> Result<()> {
        crate::require!(
            (LEAST_RESTART..=1.0).contains(&self.restart),
            "⟨restart⟩ must be from {LEAST_RESTART} to 1, not {}",
            self.restart
        );
        ensure!(
            self.links != Links::Anti
                || (layers.contains(&Measures::Expression) && layers.contains(&Measures::Methylation)),
            "`anti` links need both expression and methylation"
        );
        Ok(())
    }
}

/// The weight of each node of the walked layers.
#[derive(Debug, Clone)]
pub struct Weights {
    pub(super) layers: Vec<usize>,
    pub(super) genes: usize,
    pub(super) start: Vec<f64>,
    pub(super) walked: Vec<f64>,
}

impl Weights {
    /// The weights before the walk. Where no feature stands out, as without an outcome, all start equal.
    pub(super) fn starting(omics: &Omics, layers: &[usize], tests: &[&GeneTests]) -> Self {
        let mut start = Vec::with_capacity(layers.len() * omics.knowledge.genes);
        for &layer in layers {
            let p = &tests[layer].p;
            let [surprises] = map_rows(
                [p],
                #[inline(always)]
                |[p]| [if p.is_nan() { p } else { -ln(p + EPSILON) }],
            );
            let (least, most) = extremes(&surprises);
            let (range, factor) = (most - least, (most - least).recip());
            let scaled = |feature: usize| match surprises[feature] {
                weight if weight.is_nan() => 0.0,
                weight if range > 0.0 => (weight - least) * factor,
                _ => 1.0,
            };
            start.extend(
                omics.layers[layer].feature_of_gene.iter().map(|feature| feature.map_or(0.0, scaled)),
            );
        }
        let share = sum_of(&start, |weight| weight).max(f64::MIN_POSITIVE).recip();
        start.iter_mut().for_each(|weight| *weight *= share);
        Self { layers: layers.to_vec(), genes: omics.knowledge.genes, start, walked: Vec::new() }
    }

    /// The start and walk weights of a gene in a layer, if that layer was walked.
    pub fn of(&self, layer: usize, gene: usize) -> Option<(f64, f64)> {
        let node = self.layers.iter().position(|&walked| walked == layer)? * self.genes + gene;
        Some((self.start[node], self.walked[node]))
    }

    pub(super) fn of_member(&self, member: &Member) -> Option<f64> {
        self.of(member.feature.layer, member.gene).map(|(_, walked)| walked)
    }
}

/// The least and the greatest of the values that are not missing, in lanes so that no comparison waits for another.
fn extremes(values: &[f64]) -> (f64, f64) {
    let (whole, rest) = values.as_chunks::<LANES>();
    let (mut least, mut most) = (Lanes([f64::INFINITY; LANES]), Lanes([f64::NEG_INFINITY; LANES]));
    for &values in whole {
        least = least.zip(Lanes(values), |least, value| if value < least { value } else { least });
        most = most.zip(Lanes(values), |most, value| if value > most { value } else { most });
    }
    (
        least.0.iter().chain(rest).copied().fold(f64::INFINITY, f64::min),
        most.0.iter().chain(rest).copied().fold(f64::NEG_INFINITY, f64::max),
    )
}

impl GeneStatistics<'_> {
    /// Walks the given layers.
    pub fn walk(&self, layers: &[usize], settings: &WalkSettings) -> Weights {
        self.walk_on(&self.omics.knowledge.edges, layers, settings)
    }

    /// Walks other edges between the same genes.
    pub(super) fn walk_on(&self, edges: &[(u32, u32)], layers: &[usize], settings: &WalkSettings) -> Weights {
        let weights = Weights::starting(self.omics, layers, &self.tests());
        let start: Vec<Lanes<1>> = weights.start.iter().map(|&weight| Lanes([weight])).collect();
        let walked = self
            .graph(edges, layers, settings)
            .solve(&start, settings.restart)
            .iter()
            .map(|lanes| lanes.0[0])
            .collect();
        Weights { walked, ..weights }
    }

    /// The layers' graphs and the links between them, which depend on the training samples but not on their outcome.
    pub(super) fn graph(&self, within: &[(u32, u32)], layers: &[usize], settings: &WalkSettings) -> Walk {
        let knowledge = &self.omics.knowledge;
        let node = |copy: usize, gene: usize| (copy * knowledge.genes + gene) as u32;
        let mut edges = Vec::new();
        for (copy, &layer) in layers.iter().enumerate() {
            edges.extend(
                within.iter().map(|&(from, to)| (node(copy, from as usize), node(copy, to as usize))),
            );
            for (other_copy, &other) in layers[..copy].iter().enumerate() {
                for gene in
                    (0..knowledge.genes).filter(|&gene| self.are_linked(gene, [layer, other], settings.links))
                {
                    edges.extend([
                        (node(copy, gene), node(other_copy, gene)),
                        (node(other_copy, gene), node(copy, gene)),
                    ]);
                }
            }
        }
        Walk::new(layers.len() * knowledge.genes, &edges, settings.direction)
    }

    fn are_linked(&self, gene: usize, layers: [usize; 2], links: Links) -> bool {
        let measured = |layer: usize| {
            let row = self.omics.layers[layer].feature_of_gene[gene]?;
            self.layers[layer].scalings[row].is_ok().then_some(Feature { layer, row })
        };
        let [Some(a), Some(b)] = layers.map(measured) else { return false };
        let measures = layers.map(|layer| self.omics.layers[layer].measures);
        if links != Links::Anti
            || !(measures.contains(&Measures::Expression) && measures.contains(&Measures::Methylation))
        {
            return links != Links::None;
        }
        let (a, b, n) = (self.z(a), self.z(b), self.training.len());
        let r = self.training.iter().map(|&sample| a[sample] * b[sample]).sum::<f64>() / (n as f64 - 1.0);
        r < 0.0 && correlation_p(r, n) / 2.0 <= 0.05
    }
}
