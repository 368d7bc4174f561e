//! The tables and sentences of a propagation.

use std::sync::Arc;

use oncograph_core::data::{Column, pick};
use oncograph_core::patient::propagation::{GeneTests, Network, TOP_SHARE, top_share};
use oncograph_core::prep::Filter;
use oncograph_core::stats::ascending;

use super::inputs::Inputs;
use crate::cohort::{LayerKind, Role, Selection};
use crate::words::{count, list, thousands};
use crate::workflow::features::feature_table;
use crate::{Cohort, Table};

pub(super) fn as_numbers(counts: &[usize]) -> Vec<f64> {
    counts.iter().map(|&count| count as f64).collect()
}

/// The table `scores`, in the order of the ranks, and a sentence on it.
pub(super) fn scores(
    inputs: &Inputs,
    network: &Network,
    seeds: &[usize],
    tests: &GeneTests,
) -> (Table, String) {
    let (ids, is_seed, parts) =
        (inputs.ids(network.genes()), network.marks(seeds), network.layer_parts(seeds));
    let scores: Vec<f64> = (0..ids.len()).map(|gene| parts.iter().map(|part| part[gene]).sum()).collect();
    let (order, top) = (ascending(&as_numbers(&tests.ranks)), top_share(&scores, TOP_SHARE));
    let table = Table::new()
        .text("gene", pick(&ids, &order))
        .flags("seed", pick(&is_seed, &order))
        .numbers("score", pick(&scores, &order))
        .counts("rank", pick(&tests.ranks, &order))
        .numbers("p", pick(&tests.p, &order))
        .numbers("q", pick(&tests.q, &order))
        .flags("top", (0..order.len()).map(|place| place < top.len()))
        .flags("top_by_score", pick(&network.marks(&top), &order))
        .numbers("tested_score", pick(&tests.tested, &order))
        .numbers("expected_score", pick(&tests.expected, &order))
        .counts("degree", pick(&network.degrees(), &order));
    let table = inputs.layers.iter().zip(&parts).fold(table, |table, (layer, part)| {
        table.numbers(&format!("share_{}", layer.name), order.iter().map(|&gene| part[gene] / scores[gene]))
    });
    let found: Vec<&String> = order
        .iter()
        .filter(|&&gene| !is_seed[gene] && tests.q[gene] < 0.05)
        .map(|&gene| &ids[gene])
        .collect();
    let sentence = format!(
        "Of the other {}, {} lie closer to the {} than to random genes of the same degrees (q < 0.05){}{}.",
        count(ids.len() - seeds.len(), "gene"),
        thousands(found.len()),
        count(seeds.len(), "seed"),
        if found.is_empty() { "" } else { ": " },
        list(found, 5)
    );
    (table, sentence)
}

/// What the network is made of.
pub(super) fn describe(cohort: &Cohort, inputs: &Inputs, network: &Network) -> String {
    let layers = inputs.layers.iter().zip(network.layer_rows()).map(|(layer, rows)| {
        let patients = cohort.select(Role::Patient, &[layer]).used.len();
        format!("{} ({}, {})", layer.name, count(rows.len(), "node"), count(patients, "patient"))
    });
    let (edges, sources) = (count(network.links().len(), "edge"), inputs.sources.join(" and "));
    format!("The network has {edges} on {}, with {sources}.", list(layers, usize::MAX))
}

/// A warning if most miRNAs are seeds, since they then tell little about which genes the seeds are.
pub(super) fn saturation(inputs: &Inputs, network: &Network, seeds: &[usize]) -> Option<String> {
    let mut shares = inputs.layers.iter().zip(network.seeded_shares(seeds));
    let (_, share) = shares.find(|(layer, share)| layer.kind == LayerKind::Mirna && *share > 0.5)?;
    Some(format!(
        "{:.0}% of the miRNAs are seeds through their targets, which raises the score of any gene with many miRNAs \
         (p and rank allow for that); give fewer seeds, or leave out --mirna",
        100.0 * share
    ))
}

/// The patients' samples, each of which some layer uses.
pub(super) fn patients(cohort: &Cohort) -> Selection {
    cohort.select(Role::Patient, &[])
}

/// Which features are nodes, and why the others are not.
pub(super) fn features(cohort: &Cohort, inputs: &Inputs) -> Table {
    let patients = patients(cohort).used;
    feature_table(
        inputs.layers.iter().map(|&layer| (layer, layer.usable_rows(&patients, Filter::FOR_CORRELATIONS).1)),
    )
}

/// The edges of W.
pub(super) fn edges(inputs: &Inputs, network: &Network) -> Table {
    let (mut features, mut layer_of) = (Vec::new(), Vec::new());
    for ((layer, rows), index) in inputs.layers.iter().zip(network.layer_rows()).zip(0..) {
        features.extend(pick(layer.values.features(), rows));
        layer_of.resize(features.len(), index);
    }
    let features: Arc<[String]> = features.into();
    let layers: Arc<[String]> = inputs.layers.iter().map(|layer| layer.name.clone()).collect();
    let with_end = |table: Table, (end, name): (usize, &str)| {
        let nodes: Vec<u32> = network.links().iter().map(|link| link.nodes[end]).collect();
        let own_layers = nodes.iter().map(|&node| layer_of[node as usize]).collect();
        table
            .with(&format!("layer_{name}"), Column::Labels(layers.clone(), own_layers))
            .with(&format!("feature_{name}"), Column::Labels(features.clone(), nodes))
    };
    let table = ["a", "b"].into_iter().enumerate().fold(Table::new(), with_end);
    table.numbers("weight", network.links().iter().map(|link| link.weight))
}
