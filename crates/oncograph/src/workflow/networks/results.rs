//! The group network as tables and sentences.

use oncograph_core::data::{Column, Matrix, Table};
use oncograph_core::patient::{Class, GroupNetwork, Method, Networks};

use crate::Result;
use crate::words::{count, list, thousands};
use crate::workflow::enrichment::Members;
use crate::workflow::graph_tables::{class_column, edge_table, strongest};

/// Every edge, in the order of its genes.
pub(super) fn all_edges(networks: &Networks, group: &GroupNetwork) -> Table {
    edges(networks, group, 0..group.edges.len())
}

/// The edges that over 90% of the patients change in the same way, the most consistent first, and their genes.
pub(super) fn subnetwork(networks: &Networks, group: &GroupNetwork) -> (Table, Table) {
    let consistent = consistent_edges(group);
    let mut linked = vec![false; group.genes.len()];
    consistent.iter().flat_map(|&k| networks.edges()[k].genes).for_each(|gene| linked[gene as usize] = true);
    (edges(networks, group, consistent.iter().copied()), genes(networks, group, |gene| linked[gene]))
}

/// The chosen genes, from the greatest mean weight down.
pub(super) fn genes(networks: &Networks, group: &GroupNetwork, chosen: impl Fn(usize) -> bool) -> Table {
    let mut order: Vec<usize> = (0..group.genes.len()).filter(|&gene| chosen(gene)).collect();
    let delta = |gene: usize| group.genes[gene].mean_delta.max(f64::MIN);
    order.sort_by(|&a, &b| delta(b).total_cmp(&delta(a)));
    let genes = || order.iter().map(|&gene| &group.genes[gene]);
    Table::new()
        .text("gene", order.iter().map(|&gene| &networks.genes()[gene]))
        .numbers("mean_delta", genes().map(|gene| gene.mean_delta))
        .numbers("mean_degree", genes().map(|gene| gene.mean_degree))
        .counts("edges", genes().map(|gene| gene.edges))
}

/// Pathways × patients, for the pathways with enough edges among their genes.
pub(super) fn pathways(networks: &Networks, members: &[Members]) -> Result<Table> {
    const FEWEST_EDGES: usize = 3;
    let (sets, members): (Vec<_>, Vec<_>) = members.iter().cloned().unzip();
    let scored =
        sets.iter().zip(networks.set_scores(&members)?).filter(|(_, (edges, _))| *edges >= FEWEST_EDGES);
    let (ids, scores): (Vec<String>, Vec<Vec<f64>>) =
        scored.map(|(set, (_, scores))| (set.id.clone(), scores)).unzip();
    Ok(Table::from_matrix("pathway", Matrix::new(ids, networks.patients().to_vec(), scores.concat())?))
}

pub(super) fn summary(networks: &Networks, group: &GroupNetwork, background: &str) -> Vec<String> {
    let name = |gene: u32| &networks.genes()[gene as usize];
    let gene = |k: usize| format!("{} ({:+.3})", name(k as u32), group.genes[k].mean_delta);
    let edge = |&k: &usize| {
        let ([a, b], edge) = (networks.edges()[k].genes, &group.edges[k]);
        let class = edge.dominant().map_or("", Class::name);
        format!("{}–{} ({class} in {:.1}%)", name(a), name(b), 100.0 * edge.dominant_share())
    };
    let top_genes = strongest(group.genes.iter().map(|gene| gene.mean_delta), 5);
    let consistent = consistent_edges(group);
    let examples = list(consistent.iter().take(3).map(edge), 3);
    let (method, size) = (networks.method(), networks.reference().samples().len());
    let against = match () {
        () if method.needs_normals() => count(size, "normal sample"),
        () if networks.recipes()[0].is_member() => "each other".into(),
        () => format!("a stored cohort of {}", thousands(size)),
    };
    let listed = networks
        .has_all_pairs()
        .then(|| format!(" The tables of edges hold the strongest {}.", thousands(group.edges.len())));
    let leaders = match method {
        Method::Delta => {
            "Genes whose correlations grow most when a patient joins the normals (mean change in |r|)"
        }
        _ => "Genes whose edges have the greatest mean weight",
    };
    vec![
        format!(
            "{} against {against}, on {} among {} (method: {}; background: {background}).{}",
            count(networks.patients().len(), "patient"),
            count(networks.size(), "edge"),
            count(group.genes.len(), "gene"),
            method.name(),
            listed.unwrap_or_default(),
        ),
        format!("{leaders}: {}.", list(top_genes.into_iter().map(gene), 5)),
        match consistent.len() {
            0 => "No edge changes in the same way in over 90% of patients.".into(),
            n => format!(
                "Over 90% of patients change {} in the same way, led by {examples}.",
                count(n, "edge")
            ),
        },
    ]
}

fn consistent_edges(group: &GroupNetwork) -> Vec<usize> {
    let mut chosen: Vec<usize> = (0..group.edges.len()).filter(|&k| group.edges[k].is_consistent()).collect();
    chosen.sort_by(|&a, &b| group.edges[b].dominant_share().total_cmp(&group.edges[a].dominant_share()));
    chosen
}

fn edges(networks: &Networks, group: &GroupNetwork, chosen: impl Iterator<Item = usize> + Clone) -> Table {
    let (links, totals) = (chosen.clone().map(|k| &networks.edges()[k]), chosen.map(|k| &group.edges[k]));
    let mut table = edge_table(&networks.genes().into(), links.clone().map(|edge| edge.genes))
        .numbers("r_reference", links.map(|edge| edge.r))
        .numbers("mean_delta", totals.clone().map(|edge| edge.mean_delta));
    for class in [Class::Gained, Class::Lost, Class::Reversed, Class::Invariant] {
        let counts = totals.clone().map(|edge| i64::from(edge.counts[class as usize]));
        table = table.with(class.name(), Column::Integers(counts.collect()));
    }
    table.with("dominant", class_column(totals.map(|edge| edge.dominant())))
}
