//! The part of the group network that is shown, laid out once for the figure and the page.

use std::collections::HashMap;

use oncograph_core::patient::Class;
use oncograph_results::tables::{GroupEdge, NetworkTables};
use serde::Serialize;

use super::layout::Layout;
use super::rows::any;

const MOST_EDGES: usize = 500;
const MOST_NODES: usize = 300;
pub(super) const CHANGES: [Class; 3] = [Class::Gained, Class::Lost, Class::Reversed];

/// The edges that change in the greatest share of patients, and their genes.
#[derive(Debug, Clone, PartialEq)]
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
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub struct ViewEdge {
    /// The position of `gene_a` among the nodes.
    pub a: usize,
    /// The position of `gene_b`.
    pub b: usize,
    /// Any but invariant.
    pub class: Class,
    /// Those who gain, lose and reverse it, and those who leave it.
    pub patients: [usize; 4],
    /// The share of patients in that class.
    pub strength: f64,
    pub mean_delta: f64,
    pub r_reference: f64,
}

impl NetworkView {
    /// `None` without a group network, or if all its edges are mostly invariant.
    pub fn of(tables: &NetworkTables) -> Option<Self> {
        Self::by_class(tables, |row| row.dominant.0.filter(|class| CHANGES.contains(class)))
    }

    /// The edges that change most often, even if most patients leave them as they are. That is the rule where the
    /// patients are their own reference.
    pub fn of_rare_changes(tables: &NetworkTables) -> Option<Self> {
        Self::by_class(tables, |row| CHANGES.into_iter().max_by_key(|&class| row.patients(class)))
    }

    fn by_class(tables: &NetworkTables, class: fn(&GroupEdge) -> Option<Class>) -> Option<Self> {
        let mut background = 0;
        let all =
            tables.group_edges.iter().filter(|row| row.mean_delta.is_finite()).inspect(|_| background += 1);
        let mut changed = any(all.filter_map(|row| {
            Some(([row.gene_a.as_str(), row.gene_b.as_str()], unplaced_edge(&row, class(&row)?)?))
        }))?;
        changed.sort_by(|(_, a), (_, b)| {
            b.strength.total_cmp(&a.strength).then(b.mean_delta.abs().total_cmp(&a.mean_delta.abs()))
        });
        let (mut genes, mut positions, mut edges) = (Vec::new(), HashMap::new(), Vec::new());
        for (ends, edge) in changed.iter().take(MOST_EDGES) {
            if genes.len() + 2 > MOST_NODES {
                break;
            }
            let [a, b] = ends.map(|gene| {
                *positions.entry(gene).or_insert_with(|| {
                    genes.push(gene.to_owned());
                    genes.len() - 1
                })
            });
            edges.push(ViewEdge { a, b, ..*edge });
        }
        let layout = Layout::of(genes.len(), &edges.iter().map(|edge| [edge.a, edge.b]).collect::<Vec<_>>());
        let node =
            |(gene, [x, y]): (String, [f64; 2])| ViewNode { gene, x, y, degree: 0, mean_delta: f64::NAN };
        let mut nodes: Vec<ViewNode> = genes.into_iter().zip(layout.points).map(node).collect();
        for gene in changed.iter().flat_map(|(ends, _)| ends) {
            if let Some(&node) = positions.get(gene) {
                nodes[node].degree += 1;
            }
        }
        for row in tables.group_genes.iter().filter(|row| row.mean_delta.is_finite()) {
            if let Some(&node) = positions.get(row.gene) {
                nodes[node].mean_delta = row.mean_delta;
            }
        }
        let ([width, height], left_out) = (layout.size, changed.len() - edges.len());
        (!edges.is_empty()).then_some(Self { nodes, edges, width, height, left_out, background })
    }
}

fn unplaced_edge(row: &GroupEdge, class: Class) -> Option<ViewEdge> {
    let &GroupEdge { mean_delta, r_reference, gained, lost, reversed, invariant, .. } = row;
    let patients = [gained, lost, reversed, invariant];
    let strength = Some(row.patients(class) as f64 / patients.iter().sum::<usize>() as f64)
        .filter(|share| share.is_finite())?;
    Some(ViewEdge { a: 0, b: 0, class, patients, strength, mean_delta, r_reference })
}
