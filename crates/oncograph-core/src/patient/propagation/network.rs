//! The block matrix (Eq. 5 and 6): the layers on the diagonal, and the regressions between the first and the others.

use std::ops::Range;

use super::correlations::layer_links;
use super::omics::{Nodes, Omics};
use super::regression::{cross_links, shared_samples};
use crate::data::pick;
use crate::kernel::diffusion::{Diffusion, Link};
use crate::{Observer, Result, ensure};

/// One layer's part of a network.
#[derive(Debug, Clone)]
struct Block {
    nodes: Range<usize>,
    links: Range<usize>,
    /// Each node's row in the layer's values.
    rows: Vec<usize>,
    /// Each node's gene number; empty for miRNAs.
    genes: Vec<u32>,
}

/// The graph of all layers. Nodes are numbered layer after layer, so the first are those of the [`genes`](Self::genes).
#[derive(Debug, Clone)]
pub struct Network {
    blocks: Vec<Block>,
    links: Vec<Link>,
    /// For each gene, the other nodes that it can make seeds: its copies in other layers, and its miRNAs.
    pub(super) companions: Vec<Vec<u32>>,
    /// For each node, the genes that have it as a companion.
    pub(super) targets: Vec<usize>,
    pub(super) diffusion: Diffusion,
}

impl Network {
    /// Learns from the `training` samples, each layer using all of them that it has.
    pub fn fit(omics: &Omics, training: &[usize], observer: &dyn Observer) -> Result<Self> {
        ensure!(
            omics.layers.first().is_some_and(|layer| layer.genes.is_some()),
            "propagation scores genes, so it needs a layer of genes; give ⟨counts⟩, ⟨expression⟩, ⟨methylation⟩ or ⟨cnv⟩"
        );
        let mut layers: Vec<Nodes> = Vec::new();
        for layer in &omics.layers {
            layers.push(Nodes::new(
                layer,
                training,
                layers.last().map_or(0, |last| last.first + last.kept.len()),
            )?);
        }
        let shared = shared_samples(&layers, training)?;
        let (mut blocks, mut links) = (Vec::new(), Vec::new());
        for nodes in &layers {
            let (before, within) =
                (links.len(), layer_links(nodes, &omics.interactions, training, observer)?);
            links.extend(
                within.iter().map(|link| Link { nodes: link.nodes.map(|i| i + nodes.first as u32), ..*link }),
            );
            blocks.push(Block {
                nodes: nodes.first..nodes.first + nodes.kept.len(),
                links: before..links.len(),
                rows: pick(&nodes.layer.rows, &nodes.kept),
                genes: nodes.layer.genes.as_ref().map_or(Vec::new(), |all| pick(all, &nodes.kept)),
            });
        }
        observer.begin("Linking the layers", 0);
        let companions = companions(&layers, &blocks[0].genes, &omics.targets);
        links.extend(cross_links(&layers, &companions, &shared)?);
        Ok(Self::new(blocks, links, companions))
    }

    fn new(blocks: Vec<Block>, links: Vec<Link>, companions: Vec<Vec<u32>>) -> Self {
        let diffusion = Diffusion::new(blocks.last().map_or(0, |block| block.nodes.end), &links);
        let mut targets = vec![0; diffusion.nodes()];
        companions.iter().flatten().for_each(|&node| targets[node as usize] += 1);
        Self { blocks, links, companions, targets, diffusion }
    }

    /// The network that one layer alone would have given; `None` for miRNAs, which have no genes to score.
    pub fn alone(&self, layer: usize) -> Option<Self> {
        let block = Some(&self.blocks[layer]).filter(|block| !block.genes.is_empty())?;
        let local =
            |link: &Link| Link { nodes: link.nodes.map(|node| node - block.nodes.start as u32), ..*link };
        let links: Vec<Link> = self.links[block.links.clone()].iter().map(local).collect();
        let only = Block { nodes: 0..block.nodes.len(), links: 0..links.len(), ..block.clone() };
        Some(Self::new(vec![only], links, vec![Vec::new(); block.genes.len()]))
    }

    /// The numbers of the genes that get a score: the usable ones of the first layer.
    pub fn genes(&self) -> &[u32] {
        &self.blocks[0].genes
    }

    /// The positions in [`genes`](Self::genes) of those of these gene numbers that it has, in the given order.
    pub fn positions(&self, genes: &[u32]) -> Vec<usize> {
        let positions: foldhash::HashMap<u32, usize> = self.genes().iter().copied().zip(0..).collect();
        genes.iter().filter_map(|gene| positions.get(gene).copied()).collect()
    }

    /// Each gene's number of neighbours, in any layer.
    pub fn degrees(&self) -> Vec<usize> {
        (0..self.genes().len()).map(|gene| self.diffusion.neighbours(gene).len()).collect()
    }

    /// For each layer, its nodes' rows in its values.
    pub fn layer_rows(&self) -> impl Iterator<Item = &[usize]> {
        self.blocks.iter().map(|block| &block.rows[..])
    }

    pub(super) fn layer_nodes(&self) -> impl Iterator<Item = Range<usize>> {
        self.blocks.iter().map(|block| block.nodes.clone())
    }

    /// The edges of W, each once.
    pub fn links(&self) -> &[Link] {
        &self.links
    }
}

fn companions(layers: &[Nodes], genes: &[u32], targets: &[(u32, u32)]) -> Vec<Vec<u32>> {
    let mut companions = vec![Vec::new(); genes.len()];
    for other in &layers[1..] {
        let mut add = |(feature, gene): (u32, u32)| {
            if let (Some(feature), Some(gene)) = (other.position(feature), layers[0].position(gene)) {
                companions[gene as usize].push(other.first as u32 + feature);
            }
        };
        match other.layer.genes {
            Some(_) => genes.iter().for_each(|&gene| add((gene, gene))),
            None => targets.iter().copied().for_each(add),
        }
    }
    companions
}
