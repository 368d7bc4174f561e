//! The pathways that each model chose, with their significant genes in all patients (the paper's Table 1).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use oncograph_core::data::GeneSet;
use oncograph_core::pathway::{Candidate, GeneStatistics, Member, Model};
use oncograph_core::validation::Fold;
use oncograph_results::schema::{Row, Rows};
use oncograph_results::tables::SelectedPathway;

use super::Plan;

/// A pathway that a model chose.
pub(super) struct Chosen {
    pub pathway: usize,
    /// The folds that chose it, in whatever layer and for whatever class.
    pub times: usize,
    /// Its significant nodes, in the layers that the model uses.
    pub members: Vec<Member>,
}

/// Each of some items with its count, the commonest first.
pub(super) fn tally<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// For each model, the pathways that it chose, the most often first.
pub(super) fn chosen_pathways(plan: &Plan, folds: &[Fold], gene_stats: &GeneStatistics) -> Vec<Vec<Chosen>> {
    let pathway = |candidate: &Candidate| match *candidate {
        Candidate::Pathway { pathway, .. } => Some(pathway),
        Candidate::Gene(_) => None,
    };
    let of_model = |(position, &model): (usize, &Model)| {
        let of_fold =
            |fold: &Fold| BTreeSet::from_iter(fold.predictions[position].chosen.iter().filter_map(pathway));
        let describe = |(pathway, times)| {
            let mut members = gene_stats.significant_members(pathway);
            members
                .retain(|member| !matches!(model, Model::SingleWalk(layer) if layer != member.feature.layer));
            Chosen { pathway, times, members }
        };
        tally(folds.iter().flat_map(of_fold)).into_iter().map(describe).collect()
    };
    plan.models.iter().enumerate().map(of_model).collect()
}

pub(super) fn table(plan: &Plan, chosen: &[Vec<Chosen>]) -> Rows<SelectedPathway<'static>> {
    let (inputs, folds) = (&plan.inputs, plan.splits.len());
    let rows = plan.names.iter().zip(chosen).flat_map(|(model, chosen)| {
        chosen.iter().map(move |Chosen { pathway, times, members }| {
            let GeneSet { id: pathway, name, members: genes } = &inputs.pathways[*pathway];
            let significant = inputs
                .by_layer(|layer| members.iter().filter(|member| member.feature.layer == layer).count());
            SelectedPathway { model, pathway, name, times: *times, folds, genes: genes.len(), significant }
        })
    });
    Rows::headed(SelectedPathway { significant: inputs.by_layer(|_| 0), ..SelectedPathway::blank() }, rows)
}
