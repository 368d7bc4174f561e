//! How the pathways of two models overlap in their significant genes, clustered (the paper's Figure 4).

use oncograph_core::data::Table;
use oncograph_core::stats::{Dendrogram, simpson};

use super::Plan;
use super::chosen::Chosen;
use crate::Analysis;

/// As in the paper, a selection is what was chosen in more than 3 of 50 folds.
const RARELY: (usize, usize) = (3, 50);

/// The rows or the columns.
struct Axis<'a> {
    name: &'static str,
    model: &'a str,
    pathways: Vec<&'a Chosen>,
    tree: Dendrogram,
}

/// Adds `overlap`, `overlap_order` and `overlap_merges`. The first model gives the rows.
pub(super) fn with_overlap(
    analysis: Analysis,
    plan: &Plan,
    chosen: &[Vec<Chosen>],
    models: [usize; 2],
) -> Analysis {
    let is_frequent = |own: &&Chosen| own.times * RARELY.1 > RARELY.0 * plan.splits.len();
    let selections = models.map(|model| chosen[model].iter().filter(is_frequent).collect::<Vec<_>>());
    let genes = |own: &&Chosen| {
        let mut genes: Vec<usize> = own.members.iter().map(|member| member.gene).collect();
        genes.sort_unstable();
        genes.dedup();
        genes
    };
    let sets = selections.each_ref().map(|selection| selection.iter().map(genes).collect::<Vec<_>>());
    let against_other = |side: usize| -> Vec<Vec<f64>> {
        sets[side]
            .iter()
            .map(|own| sets[1 - side].iter().map(|other| simpson(own, other)).collect())
            .collect()
    };
    let axes = [(0, "row"), (1, "column")].map(|(side, name)| Axis {
        name,
        model: &plan.names[models[side]],
        pathways: selections[side].clone(),
        tree: Dendrogram::complete(&against_other(side)),
    });

    let [rows, columns] = &axes;
    let cells = || {
        rows.tree.leaves.iter().flat_map(|&row| columns.tree.leaves.iter().map(move |&column| (row, column)))
    };
    let id = |axis: &Axis, leaf: usize| &plan.design.pathways[axis.pathways[leaf].pathway].id;
    let overlap = Table::new()
        .text("row_pathway", cells().map(|(row, _)| id(rows, row)))
        .text("column_pathway", cells().map(|(_, column)| id(columns, column)))
        .numbers("simpson", cells().map(|(row, column)| simpson(&sets[0][row], &sets[1][column])));
    analysis
        .with_table("overlap", plan.marked(overlap))
        .with_table("overlap_order", plan.marked(order_table(plan, &axes)))
        .with_table("overlap_merges", plan.marked(merge_table(&axes)))
}

fn order_table(plan: &Plan, axes: &[Axis]) -> Table {
    let rows = || axes.iter().flat_map(|axis| axis.tree.leaves.iter().map(move |&leaf| (axis, leaf)));
    let sets = || rows().map(|(axis, leaf)| &plan.design.pathways[axis.pathways[leaf].pathway]);
    Table::new()
        .text("axis", rows().map(|(axis, _)| axis.name))
        .text("model", rows().map(|(axis, _)| axis.model))
        .counts("position", axes.iter().flat_map(|axis| 1..=axis.pathways.len()))
        .counts("node", rows().map(|(_, leaf)| leaf))
        .text("pathway", sets().map(|set| &set.id))
        .text("name", sets().map(|set| &set.name))
        .counts("times", rows().map(|(axis, leaf)| axis.pathways[leaf].times))
}

fn merge_table(axes: &[Axis]) -> Table {
    let merges = || axes.iter().flat_map(|axis| &axis.tree.merges);
    Table::new()
        .text("axis", axes.iter().flat_map(|axis| axis.tree.merges.iter().map(|_| axis.name)))
        .counts("node", axes.iter().flat_map(|axis| (axis.pathways.len()..).take(axis.tree.merges.len())))
        .counts("left", merges().map(|merge| merge.clusters[0]))
        .counts("right", merges().map(|merge| merge.clusters[1]))
        .numbers("height", merges().map(|merge| merge.height))
        .counts("size", merges().map(|merge| merge.size))
}
