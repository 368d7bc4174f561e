//! The tables that the workflows on gene pairs have in common.

use std::sync::Arc;

use oncograph_core::data::{Column, Table};
use oncograph_core::patient::Class;
use oncograph_io::graphml;

use crate::Analysis;
use crate::words::thousands;

/// The threshold of Lee et al.
pub(super) const DEFAULT_MIN_R: f64 = 0.8;

/// Network viewers become slow beyond this many edges.
const MOST_VIEWABLE_EDGES: usize = 50_000;

/// The columns `gene_a` and `gene_b`.
pub(super) fn edge_table(genes: &Arc<[String]>, pairs: impl Iterator<Item = [u32; 2]>) -> Table {
    with_genes(Table::new(), genes, pairs)
}

/// Adds the columns `gene_a` and `gene_b`.
pub(super) fn with_genes(
    table: Table,
    genes: &Arc<[String]>,
    pairs: impl Iterator<Item = [u32; 2]>,
) -> Table {
    let (first, second) = pairs.map(|[a, b]| (a, b)).unzip();
    table
        .with("gene_a", Column::Labels(genes.clone(), first))
        .with("gene_b", Column::Labels(genes.clone(), second))
}

/// Adds an edge list as a table, and as GraphML if it is small enough to look at or `always` is set.
pub(super) fn with_edges(
    analysis: Analysis,
    name: &str,
    edges: Table,
    nodes: Option<Table>,
    always: bool,
) -> Analysis {
    let analysis = if always || edges.rows() <= MOST_VIEWABLE_EDGES {
        let edges = edges.clone();
        analysis.with_file(&format!("{name}.graphml"), move |mut out| {
            graphml::write(&mut out, &edges, nodes.as_ref())
        })
    } else {
        let most = thousands(MOST_VIEWABLE_EDGES);
        analysis.with_summary([format!(
            "{name} has over {most} edges, so its GraphML is written only with --graphml."
        )])
    };
    analysis.with_table(name, edges)
}

/// The positions of the `most` greatest values, greatest first. Ties keep their order, and NaN is passed over.
pub(super) fn strongest(values: impl Iterator<Item = f64>, most: usize) -> Vec<usize> {
    let mut best: Vec<(usize, f64)> = Vec::new();
    for (position, value) in values.enumerate().filter(|(_, value)| !value.is_nan()) {
        if best.len() < most || best.last().is_some_and(|&(_, least)| value > least) {
            best.insert(best.partition_point(|&(_, other)| other >= value), (position, value));
            best.truncate(most);
        }
    }
    best.into_iter().map(|(position, _)| position).collect()
}

/// Classes of edges, by name.
pub(super) fn class_column(classes: impl Iterator<Item = Option<Class>>) -> Column {
    let names = Class::ALL.map(|class| class.name().to_owned());
    Column::Labels(names.into(), classes.map(|class| class.map_or(u32::MAX, |class| class as u32)).collect())
}
