//! The part of the group network that is shown, laid out once for the figure and the page.

use std::collections::HashMap;

use serde::Serialize;

use super::layout::Layout;
use super::rows::{Row, rows, rows_where};
use crate::Results;

const MOST_EDGES: usize = 500;
const MOST_NODES: usize = 300;
pub(super) const CHANGES: [&str; 3] = ["gained", "lost", "reversed"];

/// The edges that change in the greatest share of patients, and their genes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NetworkView {
    /// In the order in which the edges reach them.
    pub nodes: Vec<ViewNode>,
    /// The strongest first.
    pub edges: Vec<ViewEdge>,
    /// The nodes' x lies between 0 and this. Nodes are about 1 or more apart.
    pub width: f64,
    /// The nodes' y lies between 0 and this, downwards.
    pub height: f64,
    /// The edges whose dominant class is a change, but which are beyond the cap.
    pub left_out: usize,
    /// All edges of the background, invariant ones too.
    pub background: usize,
}

/// A gene of a [`NetworkView`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct ViewNode {
    pub gene: String,
    pub x: f64,
    pub y: f64,
    /// Its changed edges in the group network, shown or not.
    pub degree: usize,
    /// The mean ΔPCC over all its edges.
    pub mean_delta: f64,
}

/// An edge of a [`NetworkView`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct ViewEdge {
    /// The position of `gene_a` among the nodes.
    pub a: usize,
    /// The position of `gene_b`.
    pub b: usize,
    /// `gained`, `lost` or `reversed`.
    pub class: &'static str,
    /// The share of patients in that class.
    pub strength: f64,
    pub mean_delta: f64,
    pub r_reference: f64,
}

impl NetworkView {
    /// `None` without a group network, or if all its edges are mostly invariant.
    pub fn of(results: &Results) -> Option<Self> {
        Self::by_class(results, |row| CHANGES.into_iter().find(|&class| class == row.text("dominant")))
    }

    /// The edges that change most often, even if most patients leave them as they are. That is the rule where the
    /// patients are their own reference.
    pub fn of_rare_changes(results: &Results) -> Option<Self> {
        Self::by_class(results, |row| {
            CHANGES.into_iter().max_by(|a, b| row.number(a).total_cmp(&row.number(b)))
        })
    }

    fn by_class(results: &Results, class: fn(Row) -> Option<&'static str>) -> Option<Self> {
        let all = rows_where(results, "networks", "group_edges", |row| row.has("mean_delta"))?;
        let mut changed: Vec<(Row, ViewEdge)> =
            all.iter().filter_map(|&row| Some((row, unplaced_edge(row, class(row)?)?))).collect();
        changed.sort_by(|(_, a), (_, b)| {
            b.strength.total_cmp(&a.strength).then(b.mean_delta.abs().total_cmp(&a.mean_delta.abs()))
        });
        let ends = |row: Row<'_>| ["gene_a", "gene_b"].map(|end| row.text(end).into_owned());
        let (mut genes, mut positions, mut edges) = (Vec::new(), HashMap::new(), Vec::new());
        for (row, edge) in changed.iter().take(MOST_EDGES) {
            if genes.len() + 2 > MOST_NODES {
                break;
            }
            let [a, b] = ends(*row).map(|gene| {
                *positions.entry(gene).or_insert_with_key(|gene| {
                    genes.push(gene.clone());
                    genes.len() - 1
                })
            });
            edges.push(ViewEdge { a, b, ..*edge });
        }
        let layout = Layout::of(genes.len(), &edges.iter().map(|edge| [edge.a, edge.b]).collect::<Vec<_>>());
        let node =
            |(gene, [x, y]): (String, [f64; 2])| ViewNode { gene, x, y, degree: 0, mean_delta: f64::NAN };
        let mut nodes: Vec<ViewNode> = genes.into_iter().zip(layout.points).map(node).collect();
        for gene in changed.iter().flat_map(|(row, _)| [row.text("gene_a"), row.text("gene_b")]) {
            if let Some(&node) = positions.get(&*gene) {
                nodes[node].degree += 1;
            }
        }
        for row in rows(results, "networks", "group_genes").unwrap_or_default() {
            if let Some(&node) = positions.get(&*row.text("gene")) {
                nodes[node].mean_delta = row.number("mean_delta");
            }
        }
        let ([width, height], left_out) = (layout.size, changed.len() - edges.len());
        (!edges.is_empty()).then_some(Self { nodes, edges, width, height, left_out, background: all.len() })
    }
}

fn unplaced_edge(row: Row, class: &'static str) -> Option<ViewEdge> {
    let patients = CHANGES.iter().map(|class| row.number(class)).sum::<f64>() + row.number("invariant");
    let strength = Some(row.number(class) / patients).filter(|share| share.is_finite())?;
    let (mean_delta, r_reference) = (row.number("mean_delta"), row.number("r_reference"));
    Some(ViewEdge { a: 0, b: 0, class, strength, mean_delta, r_reference })
}
