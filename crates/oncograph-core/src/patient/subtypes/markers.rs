//! The genes that set each subtype apart. They get no p-value: the subtypes were made from the same weights.

use crate::stats::rank;
use rayon::prelude::*;

use crate::patient::Networks;
use crate::patient::compare::{class_means, edges_of_genes, mean_weights};

/// One gene in one subtype.
#[derive(Debug, Clone, Copy)]
pub struct Marker {
    /// Its position in the networks.
    pub gene: usize,
    /// The chance that a patient of the subtype has a greater mean weight at this gene than another patient.
    pub auc: f64,
    /// That mean weight, over the subtype.
    pub mean_weight: f64,
    /// The same chance for the gene's own expression.
    pub level_auc: f64,
}

/// For each subtype, every gene that has a listed edge, from the AUC that is furthest from a half.
pub fn markers(networks: &Networks, labels: &[usize]) -> Vec<Vec<Marker>> {
    let (subtypes, weights) = (labels.iter().max().map_or(0, |last| last + 1), networks.weights());
    let aucs = |mut values: Vec<f64>| {
        let mut sizes = vec![0.0; subtypes];
        values.iter().zip(labels).for_each(|(value, &label)| sizes[label] += f64::from(!value.is_nan()));
        let all: f64 = sizes.iter().sum();
        rank(&mut values);
        let ranks = class_means(&values, labels, subtypes);
        ranks
            .iter()
            .zip(sizes)
            .map(|(rank, size)| (rank - (size + 1.0) / 2.0) / (all - size))
            .collect::<Vec<_>>()
    };
    let of_gene = |(gene, edges): (usize, Vec<usize>)| {
        let scores = mean_weights(networks, &weights, &edges);
        let means = class_means(&scores, labels, subtypes);
        let (weight_aucs, levels) = (aucs(scores), aucs(networks.deviations().row(gene).to_vec()));
        (0..subtypes)
            .map(|k| Marker { gene, auc: weight_aucs[k], mean_weight: means[k], level_auc: levels[k] })
            .collect()
    };
    let linked = edges_of_genes(networks).into_par_iter().enumerate().filter(|(_, edges)| !edges.is_empty());
    let genes: Vec<Vec<Marker>> = linked.map(of_gene).collect();
    let of_subtype = |k: usize| {
        let mut markers: Vec<Marker> =
            genes.iter().map(|marker| marker[k]).filter(|marker| !marker.auc.is_nan()).collect();
        markers.sort_by(|a, b| (b.auc - 0.5).abs().total_cmp(&(a.auc - 0.5).abs()));
        markers
    };
    (0..subtypes).map(of_subtype).collect()
}
