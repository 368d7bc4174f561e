//! The tables and findings of `pathways`.

use oncograph_core::data::Outcome;
use oncograph_core::pathway::{Feature, GeneStatistics, Member, Omics, PathwayTests, SIGNIFICANT, Weights};
use oncograph_core::stats::{benjamini_hochberg, strongest};
use oncograph_results::schema::Rows;
use oncograph_results::statements::{Evidence, Few, Finding};
use oncograph_results::tables::{FeatureUse, GeneWeight, PathwayTables, PathwayTest};

use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::pathway_genes::test_cells;
use crate::analyses::shared::pathway_inputs::{InputLayer, PathwayInputs};

/// The pathways in this `order`.
pub(super) fn pathways(
    inputs: &PathwayInputs,
    gene_stats: &GeneStatistics,
    omics: &Omics,
    tests: Option<&PathwayTests>,
    order: &[usize],
) -> Rows<PathwayTest<'static>> {
    let untested = vec![f64::NAN; inputs.pathways.len()];
    let (p, statistics) = tests.map_or((&untested, &untested), |tests| (&tests.p, &tests.statistics));
    let q = benjamini_hochberg(p);
    let is_raised = |Member { feature, .. }: &&Member| {
        gene_stats.layers[feature.layer].tests.scores.last().is_some_and(|scores| scores[feature.row] > 0.0)
    };
    let row = |&at: &usize| {
        let active = gene_stats.significant_members(at);
        PathwayTest {
            pathway: &inputs.pathways[at].id,
            name: &inputs.pathways[at].name,
            p: p[at],
            q: q[at],
            statistic: if statistics[at].is_finite() { statistics[at] } else { f64::NAN },
            measured_nodes: omics.members()[at].len(),
            active_nodes: active.len(),
            raised_nodes: active.iter().filter(is_raised).count(),
        }
    };
    order.iter().map(row).collect()
}

pub(super) fn genes(
    inputs: &PathwayInputs,
    gene_stats: &GeneStatistics,
    weights: &Weights,
) -> Rows<GeneWeight<'static>> {
    let of_layer = |(layer, input): (usize, &InputLayer)| {
        let mut nodes = vec![None; input.features.len()];
        for (gene, feature) in input.feature_of_gene.iter().enumerate() {
            feature.inspect(|&row| nodes[row] = weights.of(layer, gene));
        }
        let used = nodes
            .into_iter()
            .enumerate()
            .filter(move |&(row, _)| gene_stats.layers[layer].scalings[row].is_ok());
        used.map(move |(row, node)| {
            let (p, score, class_scores) = test_cells(inputs, gene_stats, Feature { layer, row });
            let ((layer, feature), (start_weight, walk_weight)) =
                (inputs.names(Feature { layer, row }), node.unwrap_or_default());
            GeneWeight {
                layer,
                feature,
                p,
                score,
                class_scores,
                start_weight,
                walk_weight,
                in_graph: node.is_some(),
            }
        })
    };
    inputs.layers.iter().enumerate().flat_map(of_layer).collect()
}

pub(super) fn features(inputs: &PathwayInputs, gene_stats: &GeneStatistics) -> Rows<FeatureUse<'static>> {
    feature_table(inputs.layers.iter().zip(&gene_stats.layers).map(|(input, learned)| {
        let rows = input.layer.rows.iter().zip(&learned.scalings);
        (input.layer, rows.filter_map(|(&row, scaling)| Some((row, scaling.err()?))).collect())
    }))
}

/// `permutations` is set if the pathways were tested.
pub(super) fn findings(
    inputs: &PathwayInputs,
    tables: &PathwayTables,
    order: &[usize],
    permutations: Option<usize>,
) -> Vec<Finding> {
    let Some(response) = &inputs.response else {
        return vec![Finding::PathwaysScored {
            pathways: inputs.pathways.len(),
            patients: inputs.selection.used.len(),
        }];
    };
    let has_layers = inputs.layers.len() > 1;
    let mut findings =
        vec![Finding::Cohort { patients: inputs.cohort.describe(response, &inputs.selection) }];
    if permutations.is_some() {
        let found = tables.pathways.iter().filter(|row| row.q < 0.05).count();
        let covariates = inputs.cohort.study.covariates.clone();
        findings.push(Finding::PathwaysTested { found, tested: inputs.pathways.len(), covariates });
        findings.extend(tables.pathways.iter().zip(order).take(5).map(|(row, &at)| Finding::Pathway {
            title: inputs.title(at),
            q: Evidence(row.q, permutations),
            active: row.active_nodes,
            measured: row.measured_nodes,
            has_layers,
            raised: inputs.contrast_names().is_empty().then_some(row.raised_nodes),
            class: if let Outcome::Classes(classes) = &response.outcome {
                classes.names.last().cloned()
            } else {
                None
            },
        }));
    }
    let counted: Vec<_> =
        tables.gene_weights.iter().filter(|gene| gene.p < SIGNIFICANT && gene.walk_weight > 0.0).collect();
    let name = |at: usize| match &counted[at] {
        GeneWeight { feature, layer, .. } if has_layers => format!("{feature} ({layer})"),
        gene => gene.feature.into(),
    };
    let genes = Few::new(strongest(counted.iter().map(|gene| gene.walk_weight), 8).into_iter().map(name), 8);
    findings.extend((genes.all > 0).then_some(Finding::HeaviestGenes { genes }));
    findings
}
