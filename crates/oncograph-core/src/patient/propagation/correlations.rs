//! The edges inside one layer (Eq. 3).
//!
//! The top 1% of pairs by |r| (5% for miRNAs) that have p < 0.01 give M = |r| / √(dᵢ·dⱼ), d being the row sums.
//! A gene layer's weights are W = 1 − (1 − M)(1 − PPI).

use std::cmp::Reverse;

use rayon::prelude::*;

use super::omics::Nodes;
use crate::kernel::correlation::top_pairs;
use crate::kernel::diffusion::{Link, normalise};
use crate::stats::correlation_p;
use crate::{Observer, Result};

const GENE_PAIRS: f64 = 0.01;
const MIRNA_PAIRS: f64 = 0.05;
const LEVEL: f64 = 0.01;

/// The layer's edges, between positions among its own nodes.
pub(super) fn layer_links(
    nodes: &Nodes,
    interactions: &[Link],
    training: &[usize],
    observer: &dyn Observer,
) -> Result<Vec<Link>> {
    let has_genes = nodes.layer.genes.is_some();
    let (ids, rows) = nodes.unit_rows(training)?;
    let least = least_significant_r(rows.width());
    let mut links: Vec<Link> =
        top_pairs(&rows, &ids, if has_genes { GENE_PAIRS } else { MIRNA_PAIRS }, observer)?
            .into_iter()
            .map(|pair| Link { nodes: [pair.a, pair.b], weight: pair.r.abs() })
            .filter(|link| link.weight > least)
            .collect();
    normalise(ids.len(), &mut links);
    if has_genes {
        let correlated = links.len();
        for known in measured(nodes, interactions) {
            match links[..correlated].binary_search_by_key(&known.nodes, |link| link.nodes) {
                Ok(both) => links[both].weight = 1.0 - (1.0 - links[both].weight) * (1.0 - known.weight),
                Err(_) => links.push(known),
            }
        }
    }
    Ok(links)
}

/// The distinct interactions between two of the layer's genes, in order.
fn measured(nodes: &Nodes, interactions: &[Link]) -> Vec<Link> {
    let local = |link: &Link| {
        let (a, b) = (nodes.position(link.nodes[0])?, nodes.position(link.nodes[1])?);
        (a != b && link.weight > 0.0).then_some(Link { nodes: [a.min(b), a.max(b)], ..*link })
    };
    let mut links: Vec<Link> = interactions.iter().filter_map(local).collect();
    // Positive numbers are in the order of their bits.
    links.par_sort_unstable_by_key(|link| (link.nodes, Reverse(link.weight.to_bits())));
    links.dedup_by_key(|link| link.nodes);
    links
}

/// The |r| at which p is [`LEVEL`], by bisection: far cheaper than a p for each of millions of pairs.
fn least_significant_r(samples: usize) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if correlation_p(middle, samples) < LEVEL { (low, middle) } else { (middle, high) }
    };
    (0..50).fold((0.0, 1.0), halve).0
}
