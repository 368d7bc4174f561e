//! The gene network of a model's top pathways, and the diseases of its hubs (the paper's Figure 6 and Table 2).

use std::collections::{BTreeMap, BTreeSet};

use oncograph_core::Result;
use oncograph_core::pathway::{GeneNetwork, HUB_DEGREE, Measures, Omics};
use oncograph_core::stats::descending;
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::{Input, read};
use oncograph_results::Results;
use oncograph_results::schema::{Row, Rows};
use oncograph_results::statements::Finding;
use oncograph_results::tables::{DiseaseGene, EvaluateTables, NetworkEdge, NetworkGene};

use super::Plan;
use super::chosen::Chosen;
use crate::analyses::shared::pathway_inputs::PathwayInputs;
use crate::cohort::require_overlap;

const TOP_PATHWAYS: usize = 10;

/// For each disease, its genes in the graph with their best scores.
pub(super) type Diseases = BTreeMap<String, BTreeMap<usize, f64>>;

/// A gene's id in the first layer that measures it.
fn gene_id<'a>(inputs: &'a PathwayInputs, gene: usize) -> Option<&'a String> {
    inputs.layers.iter().find_map(|input| Some(&input.features[input.feature_of_gene[gene]?]))
}

/// Reads a gene–disease table, and finds its genes among the measured ones of the graph.
pub(super) fn read_diseases(inputs: &PathwayInputs, path: &Input) -> Result<Diseases> {
    let associations = inputs.cohort.read(path, read::diseases)?;
    let all_genes = 0..inputs.layers[0].feature_of_gene.len();
    let (genes, ids): (Vec<usize>, Vec<String>) =
        all_genes.filter_map(|gene| Some((gene, gene_id(inputs, gene)?.clone()))).unzip();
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

/// Adds `network_genes`, `network_edges`, and `disease_genes` if there is a table of diseases.
pub(super) fn add(
    results: &mut Results<EvaluateTables>,
    plan: &Plan,
    omics: &Omics,
    model: &str,
    chosen: &[Chosen],
) {
    let inputs = &plan.inputs;
    let top: Vec<_> =
        chosen.iter().take(TOP_PATHWAYS).map(|chosen| (chosen.pathway, chosen.members.clone())).collect();
    let GeneNetwork { genes, edges } = GeneNetwork::new(&top, &omics.knowledge.edges);
    let id = |node: usize| gene_id(inputs, genes[node].gene).map_or("", String::as_str);
    let row = |node: usize| NetworkGene {
        gene: id(node),
        degree: genes[node].degree,
        hub: genes[node].degree > HUB_DEGREE,
        methylated: genes[node]
            .layers
            .iter()
            .any(|&layer| omics.layers[layer].measures == Measures::Methylation),
        significant: inputs.by_layer(|layer| genes[node].layers.contains(&layer)),
        pathways: Vec::from_iter(genes[node].pathways.iter().map(|&at| &*inputs.pathways[at].id))
            .join(";")
            .into(),
        model,
    };
    let by_degree = descending(&genes.iter().map(|gene| gene.degree as f64).collect::<Vec<_>>());
    let like = NetworkGene { significant: inputs.by_layer(|_| false), ..NetworkGene::blank() };
    results.tables.network_genes = Rows::headed(like, by_degree.iter().copied().map(row));
    let link = |&([a, b], mutual): &([u32; 2], bool)| NetworkEdge {
        gene_a: id(a as usize),
        gene_b: id(b as usize),
        mutual,
        model,
    };
    results.tables.network_edges = edges.iter().map(link).collect();

    let Some(diseases) = &plan.diseases else { return };
    let mut rows = Vec::new();
    for (disease, scores) in diseases {
        // The best score first, then the highest degree.
        let scored = by_degree.iter().filter_map(|&node| Some((*scores.get(&genes[node].gene)?, row(node))));
        let mut marked: Vec<_> = scored.filter(|(_, gene)| gene.hub || gene.methylated).collect();
        marked.sort_by(|(a, _), (b, _)| b.max(f64::MIN).total_cmp(&a.max(f64::MIN)));
        rows.extend(marked.into_iter().zip(1..).map(
            |((score, NetworkGene { gene, degree, hub, methylated, .. }), rank)| DiseaseGene {
                disease,
                rank,
                gene,
                degree,
                hub,
                methylated,
                score,
                model,
            },
        ));
    }
    results.say(Finding::Diseases { model: model.into(), pairs: rows.len() });
    results.tables.disease_genes = rows.into_iter().collect();
}
