//! How the pathways of two models overlap in their significant genes, clustered (the paper's Figure 4).

use std::collections::BTreeSet;

use oncograph_core::data::GeneSet;
use oncograph_core::stats::{Dendrogram, simpson};
use oncograph_results::tables::{Axis, EvaluateTables, Leaf, Merge, PathwayOverlap};

use super::Plan;
use super::chosen::Chosen;

/// As in the paper, a selection is what was chosen in more than 3 of 50 folds.
const RARELY: (usize, usize) = (3, 50);

/// Adds `overlap`, `overlap_order` and `overlap_merges`. The first model gives the rows.
pub(super) fn add(tables: &mut EvaluateTables, plan: &Plan, chosen: &[Vec<Chosen>], models: [usize; 2]) {
    let is_frequent = |chosen: &&Chosen| chosen.times * RARELY.1 > RARELY.0 * plan.splits.len();
    let sides = &models.map(|model| chosen[model].iter().filter(is_frequent).collect::<Vec<_>>());
    let genes = |chosen: &&Chosen| {
        Vec::from_iter(BTreeSet::from_iter(chosen.members.iter().map(|member| member.gene)))
    };
    let sets = &sides.each_ref().map(|side| side.iter().map(genes).collect::<Vec<_>>());
    let trees = &[0, 1].map(|side| {
        let against_other =
            |set: &Vec<usize>| sets[1 - side].iter().map(|other| simpson(set, other)).collect();
        Dendrogram::complete(&sets[side].iter().map(against_other).collect::<Vec<Vec<f64>>>())
    });
    let set = |side: usize, leaf: usize| &plan.inputs.pathways[sides[side][leaf].pathway];
    let cell = |row: usize, column: usize| PathwayOverlap {
        row_pathway: &set(0, row).id,
        column_pathway: &set(1, column).id,
        simpson: simpson(&sets[0][row], &sets[1][column]),
    };
    tables.overlap = trees[0]
        .leaves
        .iter()
        .flat_map(|&row| trees[1].leaves.iter().map(move |&column| cell(row, column)))
        .collect();
    let axes = || [Axis::Row, Axis::Column].into_iter().enumerate();
    let leaves = axes().flat_map(|(side, axis)| {
        trees[side].leaves.iter().zip(1..).map(move |(&node, position)| {
            let (GeneSet { id: pathway, name, .. }, model) = (set(side, node), &plan.names[models[side]]);
            Leaf { axis, model, position, node, pathway, name, times: sides[side][node].times }
        })
    });
    tables.overlap_order = leaves.collect();
    let merges = axes().flat_map(|(side, axis)| {
        trees[side].merges.iter().zip(sides[side].len()..).map(move |(merge, node)| {
            let [left, right] = merge.clusters;
            Merge { axis, node, left, right, height: merge.height, size: merge.size }
        })
    });
    tables.overlap_merges = merges.collect();
}
