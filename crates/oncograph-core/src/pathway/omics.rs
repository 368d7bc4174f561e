//! The data of a pathway analysis, with genes as numbers.

use crate::differential::PooledTest;
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::prep::Filter;

/// The directed graph and the pathways.
#[derive(Debug, Clone, Default)]
pub struct Knowledge {
    /// The number of genes in the graph.
    pub genes: usize,
    /// From regulator to target; sorted and distinct.
    pub edges: Vec<(u32, u32)>,
    /// The genes of each pathway that the graph has.
    pub pathways: Vec<Vec<u32>>,
}

/// What a layer measures, as far as the walk cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Measures {
    Expression,
    Methylation,
    Other,
}

/// One layer. All layers number their samples alike.
#[derive(Debug, Clone)]
pub struct OmicsLayer {
    /// The values, on a log scale.
    pub values: BlockedMatrix,
    /// Which features training samples must drop.
    pub filter: Filter,
    /// What it measures.
    pub measures: Measures,
    /// For each gene of the graph, the feature that measures it.
    pub feature_of_gene: Vec<Option<usize>>,
}

/// A feature of a layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs)]
pub struct Feature {
    pub layer: usize,
    pub row: usize,
}

/// A measured node of a pathway.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    /// Its gene in the graph.
    pub gene: usize,
    /// What measures it.
    pub feature: Feature,
}

/// Layers and knowledge.
#[derive(Debug, Clone)]
pub struct Omics {
    /// The layers, at least one.
    pub layers: Vec<OmicsLayer>,
    /// The graph and pathways.
    pub knowledge: Knowledge,
    /// The layers that limma or DESeq2 test. The outcome must then be classes.
    pub pooled_tests: Vec<(usize, PooledTest)>,
    members: Vec<Vec<Member>>,
}

impl Omics {
    /// Finds each pathway's measured nodes.
    pub fn new(layers: Vec<OmicsLayer>, knowledge: Knowledge) -> Self {
        let measured = |genes: &Vec<u32>| {
            let nodes =
                (0..layers.len()).flat_map(|layer| genes.iter().map(move |&gene| (layer, gene as usize)));
            let member = |(layer, gene): (usize, usize)| {
                Some(Member { gene, feature: Feature { layer, row: layers[layer].feature_of_gene[gene]? } })
            };
            nodes.filter_map(member).collect()
        };
        Self {
            members: knowledge.pathways.iter().map(measured).collect(),
            layers,
            knowledge,
            pooled_tests: Vec::new(),
        }
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.layers[0].values.samples()
    }

    /// The measured nodes of each pathway, in all layers.
    pub fn members(&self) -> &[Vec<Member>] {
        &self.members
    }

    /// For each pathway and layer, the rows of its genes.
    pub fn member_rows(&self) -> Vec<Vec<Vec<usize>>> {
        let rows = |members: &Vec<Member>| {
            let mut rows = vec![Vec::new(); self.layers.len()];
            members.iter().for_each(|member| rows[member.feature.layer].push(member.feature.row));
            rows
        };
        self.members.iter().map(rows).collect()
    }

    /// The values of each layer.
    pub fn values(&self) -> Vec<&BlockedMatrix> {
        self.layers.iter().map(|layer| &layer.values).collect()
    }

    /// The positions of all layers.
    pub fn all_layers(&self) -> Vec<usize> {
        (0..self.layers.len()).collect()
    }

    /// Those of `samples` that have every layer.
    pub fn complete(&self, samples: &[usize]) -> Vec<usize> {
        self.layers.iter().fold(samples.to_vec(), |samples, layer| layer.values.present(&samples))
    }

    /// The same without the features that the graph lacks.
    pub(super) fn within_graph(&self) -> Self {
        Self::new(self.layers.iter().map(|layer| layer.within_graph().0).collect(), self.knowledge.clone())
    }
}

impl OmicsLayer {
    /// The same without the features that the graph lacks, and the rows that are kept.
    pub(crate) fn within_graph(&self) -> (Self, Vec<usize>) {
        let mut kept = Vec::new();
        let mut keep = |feature: usize| {
            kept.push(feature);
            kept.len() - 1
        };
        let feature_of_gene = self.feature_of_gene.iter().map(|feature| feature.map(&mut keep)).collect();
        (Self { values: self.values.of_features(&kept), feature_of_gene, ..*self }, kept)
    }
}
