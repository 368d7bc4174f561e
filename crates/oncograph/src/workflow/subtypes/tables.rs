//! The tables that describe a clustering.

use oncograph_core::data::{Matrix, Table, pick};
use oncograph_core::patient::Networks;
use oncograph_core::patient::subtypes::{Candidate, Consensus, Marker, Subtypes};
use oncograph_core::stats::mean;
use rayon::prelude::*;

use crate::Result;

/// The consensus matrix is for drawing, and no picture shows more rows than this.
const MOST_IN_CONSENSUS: usize = 1200;

pub(super) fn stability(found: &Subtypes, chosen: Option<usize>) -> Table {
    let column = |field: fn(&Candidate) -> f64| found.candidates.iter().map(field);
    let clusters = || found.candidates.iter().map(|own| own.consensus.clusters);
    Table::new()
        .counts("clusters", clusters())
        .numbers("stability", column(|own| own.consensus.stability))
        .numbers("null_stability", column(|own| mean(&own.null_stability)))
        .numbers("explained", column(|own| own.consensus.explained))
        .numbers("null_explained", column(|own| mean(&own.null_explained)))
        .numbers("gain", column(|own| own.gain))
        .numbers("p", column(|own| own.p))
        .flags("stable", found.candidates.iter().map(Candidate::is_stable))
        .flags("chosen", clusters().map(|k| chosen == Some(k)))
}

pub(super) fn null_stability(found: &Subtypes) -> Table {
    let rows =
        || found.candidates.iter().flat_map(|own| (0..own.null_stability.len()).map(move |null| (own, null)));
    Table::new()
        .counts("clusters", rows().map(|(own, _)| own.consensus.clusters))
        .counts("cohort", rows().map(|(_, null)| null + 1))
        .numbers("stability", rows().map(|(own, null)| own.null_stability[null]))
        .numbers("explained", rows().map(|(own, null)| own.null_explained[null]))
}

/// Patients × patients, by cluster and from the most typical member.
pub(super) fn consensus(networks: &Networks, consensus: &Consensus) -> Result<Table> {
    let Consensus { labels, membership, .. } = consensus;
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by(|&a, &b| labels[a].cmp(&labels[b]).then(membership[b].total_cmp(&membership[a])));
    let count = order.len().min(MOST_IN_CONSENSUS);
    let shown: Vec<usize> = (0..count).map(|k| order[k * order.len() / count]).collect();
    let cells = shown.par_iter().flat_map_iter(|&a| shown.iter().map(move |&b| consensus.together(a, b)));
    let samples = pick(networks.patients(), &shown);
    Ok(Table::from_matrix("sample", Matrix::new(samples.clone(), samples, cells.collect())?))
}

pub(super) fn markers(networks: &Networks, markers: &[Vec<Marker>]) -> Table {
    let rows = || markers.iter().flatten();
    Table::new()
        .counts("subtype", markers.iter().zip(1..).flat_map(|(own, subtype)| vec![subtype; own.len()]))
        .text("gene", rows().map(|marker| &networks.genes()[marker.gene]))
        .numbers("auc", rows().map(|marker| marker.auc))
        .numbers("mean_weight", rows().map(|marker| marker.mean_weight))
        .numbers("level_auc", rows().map(|marker| marker.level_auc))
}
