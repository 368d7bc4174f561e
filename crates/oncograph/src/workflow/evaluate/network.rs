//! The gene network of a model's top pathways, and the diseases of its hubs (the paper's Figure 6 and Table 2).

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use oncograph_core::data::Table;
use oncograph_core::pathway::{GeneNetwork, HUB_DEGREE, Measures, NetworkGene, Omics};
use oncograph_core::stats::descending;
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::read;

use super::Plan;
use super::chosen::Chosen;
use crate::cohort::require_overlap;
use crate::words::count;
use crate::workflow::design::Design;
use crate::workflow::graph_tables::{edge_table, with_edges};
use crate::{Analysis, Result};

const TOP_PATHWAYS: usize = 10;

/// For each disease, its genes in the graph with their best scores.
pub(super) type Diseases = BTreeMap<String, BTreeMap<usize, f64>>;

/// A gene's id in the first layer that measures it.
fn gene_id<'a>(design: &'a Design, gene: usize) -> Option<&'a String> {
    design.layers.iter().find_map(|own| Some(&own.features[own.feature_of_gene[gene]?]))
}

/// Reads a gene–disease table, and finds its genes among the measured ones of the graph.
pub(super) fn read_diseases(design: &Design, path: &Path) -> Result<Diseases> {
    let associations = design.cohort.read(path, read::diseases)?;
    let all_genes = 0..design.layers[0].feature_of_gene.len();
    let (genes, ids): (Vec<usize>, Vec<String>) =
        all_genes.filter_map(|gene| Some((gene, gene_id(design, gene)?.clone()))).unzip();
    let index = GeneIndex::new(&ids);
    let named: Vec<String> =
        BTreeSet::from_iter(associations.iter().map(|row| &row.gene)).into_iter().cloned().collect();
    let found: Vec<Option<usize>> = named.iter().map(|id| index.find(id)).collect();
    require_overlap(&found, (&path.display().to_string(), &named), ("the measured part of the graph", &ids))?;
    let mut diseases = Diseases::new();
    for row in associations {
        if let Some(position) = index.find(&row.gene) {
            let best = diseases.entry(row.disease).or_default().entry(genes[position]).or_insert(f64::NAN);
            *best = best.max(row.score);
        }
    }
    Ok(diseases)
}

/// A network with its genes' names and marks.
struct Marked {
    network: GeneNetwork,
    ids: Arc<[String]>,
    methylated: Vec<bool>,
}

impl Marked {
    fn is_hub(&self, node: usize) -> bool {
        self.network.genes[node].degree > HUB_DEGREE
    }

    /// The first columns of a table about some nodes.
    fn describe(&self, table: Table, nodes: &[usize]) -> Table {
        table
            .text("gene", nodes.iter().map(|&node| &self.ids[node]))
            .counts("degree", nodes.iter().map(|&node| self.network.genes[node].degree))
            .flags("hub", nodes.iter().map(|&node| self.is_hub(node)))
            .flags("methylated", nodes.iter().map(|&node| self.methylated[node]))
    }

    /// The hubs and methylated genes of each disease, the best score first, then the highest degree.
    fn disease_table(&self, diseases: &Diseases, by_degree: &[usize]) -> Table {
        let marked: Vec<usize> =
            by_degree.iter().copied().filter(|&node| self.is_hub(node) || self.methylated[node]).collect();
        let mut rows = Vec::new();
        for (disease, scores) in diseases {
            let scored = |&node: &usize| Some((node, *scores.get(&self.network.genes[node].gene)?));
            let own: Vec<(usize, f64)> = marked.iter().filter_map(scored).collect();
            let order = descending(&own.iter().map(|(_, score)| score.max(f64::MIN)).collect::<Vec<_>>());
            rows.extend(order.into_iter().zip(1..).map(|(i, rank)| (disease, rank, own[i].0, own[i].1)));
        }
        let table = Table::new()
            .text("disease", rows.iter().map(|row| row.0))
            .counts("rank", rows.iter().map(|row| row.1));
        self.describe(table, &rows.iter().map(|row| row.2).collect::<Vec<_>>())
            .numbers("score", rows.iter().map(|row| row.3))
    }
}

/// Adds `network_genes`, `network_edges` with its GraphML, and `disease_genes` if there is a table of diseases.
pub(super) fn with_network(
    analysis: Analysis,
    plan: &Plan,
    omics: &Omics,
    model: &str,
    chosen: &[Chosen],
) -> Analysis {
    let design = &plan.design;
    let top: Vec<_> =
        chosen.iter().take(TOP_PATHWAYS).map(|own| (own.pathway, own.members.clone())).collect();
    let network = GeneNetwork::new(&top, &omics.knowledge.edges);
    let is_methylated = |own: &NetworkGene| {
        own.layers.iter().any(|&layer| omics.layers[layer].measures == Measures::Methylation)
    };
    let marked = Marked {
        ids: network.genes.iter().filter_map(|own| gene_id(design, own.gene).cloned()).collect(),
        methylated: network.genes.iter().map(is_methylated).collect(),
        network,
    };
    let GeneNetwork { genes, edges } = &marked.network;
    let by_degree = descending(&genes.iter().map(|own| own.degree as f64).collect::<Vec<_>>());
    let pathways = |&node: &usize| {
        genes[node]
            .pathways
            .iter()
            .map(|&pathway| &*design.pathways[pathway].id)
            .collect::<Vec<_>>()
            .join(";")
    };
    let nodes = design.layers.iter().enumerate().fold(
        marked.describe(Table::new(), &by_degree),
        |table, (layer, own)| {
            let is_significant = by_degree.iter().map(|&node| genes[node].layers.contains(&layer));
            table.flags(&format!("significant_{}", own.layer.name), is_significant)
        },
    );
    let finish = |table: Table| {
        let rows = table.rows();
        plan.marked(table.text("model", std::iter::repeat_n(model, rows)))
    };
    let nodes = finish(nodes.text("pathways", by_degree.iter().map(pathways)));
    let pairs = edge_table(&marked.ids, edges.iter().map(|edge| edge.0))
        .flags("mutual", edges.iter().map(|edge| edge.1));
    let analysis = with_edges(analysis, "network_edges", finish(pairs), Some(nodes.clone()), true)
        .with_table("network_genes", nodes);
    let Some(diseases) = &plan.diseases else { return analysis };
    let table = marked.disease_table(diseases, &by_degree);
    let line = format!(
        "The hubs and methylated genes of {model}'s top pathways are in {} with a disease.",
        count(table.rows(), "pair")
    );
    analysis.with_summary([line]).with_table("disease_genes", finish(table))
}
