//! The tables and findings of a propagation.

use std::sync::Arc;

use oncograph_core::data::pick;
use oncograph_core::patient::propagation::{GeneTests, Network, TOP_SHARE, top_share};
use oncograph_core::prep::Filter;
use oncograph_core::stats::ascending;
use oncograph_results::Results;
use oncograph_results::schema::Rows;
use oncograph_results::statements::{Few, Finding, Warning};
use oncograph_results::tables::{GeneScore, LayerLink, PropagateTables};

use super::inputs::NumberedLayers;
use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::graph_tables::ends;
use crate::cohort::{Cohort, Layer, Role, Selection};
use crate::study::LayerKind;

pub(super) fn as_numbers(counts: &[usize]) -> Vec<f64> {
    counts.iter().map(|&count| count as f64).collect()
}

/// The scores of the genes in the order of their ranks, and what the network is made of.
pub(super) fn of(
    cohort: &Cohort,
    inputs: &NumberedLayers,
    network: &Network,
    (seeds, tests): (&[usize], &GeneTests),
    patients: &Selection,
) -> Results<PropagateTables> {
    let (ids, is_seed, parts) =
        (inputs.ids(network.genes()), network.marks(seeds), network.layer_parts(seeds));
    let scores: Vec<f64> = (0..ids.len()).map(|gene| parts.iter().map(|part| part[gene]).sum()).collect();
    let top = top_share(&scores, TOP_SHARE);
    let (is_top, degrees) = (network.marks(&top), network.degrees());
    let rows = ascending(&as_numbers(&tests.ranks)).into_iter().enumerate().map(|(place, gene)| GeneScore {
        gene: &ids[gene],
        seed: is_seed[gene],
        score: scores[gene],
        rank: tests.ranks[gene],
        p: tests.p[gene],
        q: tests.q[gene],
        top: place < top.len(),
        top_by_score: is_top[gene],
        tested_score: tests.tested[gene],
        expected_score: tests.expected[gene],
        degree: degrees[gene],
        shares: inputs
            .layers
            .iter()
            .zip(&parts)
            .map(|(layer, part)| (&*layer.name, part[gene] / scores[gene]))
            .collect(),
    });
    let dropped = |layer: &Layer| layer.usable_rows(&patients.used, Filter::FOR_CORRELATIONS).1;
    let features = feature_table(inputs.layers.iter().map(|&layer| (layer, dropped(layer))));
    let tables = PropagateTables {
        scores: rows.collect(),
        samples: patients.table(cohort),
        features,
        ..Default::default()
    };
    let found = Few::new(tables.scores.iter().filter(|row| !row.seed && row.q < 0.05).map(|row| row.gene), 5);

    let mut results = Results { tables, ..Results::default() };
    let layers = inputs.layers.iter().zip(network.layer_rows());
    let layers = layers
        .map(|(layer, rows)| {
            (layer.name.clone(), rows.len(), cohort.select(Role::Patient, &[layer]).used.len())
        })
        .collect();
    results.say(Finding::LayerNetwork {
        edges: network.links().len(),
        layers,
        sources: inputs.sources.clone(),
    });
    results.say(Finding::Propagated { others: ids.len() - seeds.len(), seeds: seeds.len(), found });
    // If most miRNAs are seeds, they tell little about which genes the seeds are.
    let mut shares = inputs.layers.iter().zip(network.seeded_shares(seeds));
    let saturated = shares.find(|(layer, share)| layer.kind == LayerKind::Mirna && *share > 0.5);
    results.warn(saturated.map(|(_, share)| Warning::MirnasSaturated { share }));
    results
}

/// The edges of W.
pub(super) fn edges(inputs: &NumberedLayers, network: &Network) -> Rows<LayerLink<'static>> {
    let (mut features, mut layer_of) = (Vec::new(), Vec::new());
    for ((layer, rows), index) in inputs.layers.iter().zip(network.layer_rows()).zip(0..) {
        features.extend(pick(layer.values.features(), rows));
        layer_of.resize(features.len(), index);
    }
    let features: Arc<[String]> = features.into();
    let layers: Arc<[String]> = inputs.layers.iter().map(|layer| layer.name.clone()).collect();
    let rows = network.links().iter().map(|link| {
        let ([layer_a, layer_b], [feature_a, feature_b]) =
            (ends(&layers, link.nodes.map(|node| layer_of[node as usize])), ends(&features, link.nodes));
        LayerLink { layer_a, feature_a, layer_b, feature_b, weight: link.weight }
    });
    rows.collect()
}
