//! The pathways that each model chose, with their significant genes in all patients (the paper's Table 1).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use oncograph_core::data::Table;
use oncograph_core::pathway::{Candidate, Evidence, FoldPrediction, Member, Model};

use super::Plan;

/// A pathway that a model chose.
pub(super) struct Chosen {
    pub pathway: usize,
    /// The folds that chose it, in whatever layer and for whatever class.
    pub times: usize,
    /// Its significant nodes, in the layers that the model uses.
    pub members: Vec<Member>,
}

/// For each model, the pathways that it chose, the most often first.
pub(super) fn chosen_pathways(
    plan: &Plan,
    folds: &[Vec<FoldPrediction>],
    evidence: &Evidence,
) -> Vec<Vec<Chosen>> {
    let pathway = |candidate: &Candidate| match *candidate {
        Candidate::Pathway { pathway, .. } => Some(pathway),
        Candidate::Gene(_) => None,
    };
    let of_model = |(position, &model): (usize, &Model)| {
        let mut times = BTreeMap::new();
        for fold in folds {
            for pathway in fold[position].chosen.iter().filter_map(pathway).collect::<BTreeSet<_>>() {
                *times.entry(pathway).or_insert(0) += 1;
            }
        }
        let describe = |(pathway, times)| {
            let mut members = evidence.significant_members(pathway);
            members
                .retain(|member| !matches!(model, Model::SingleWalk(layer) if layer != member.feature.layer));
            Chosen { pathway, times, members }
        };
        let mut chosen: Vec<Chosen> = times.into_iter().map(describe).collect();
        chosen.sort_by_key(|own| Reverse(own.times));
        chosen
    };
    plan.models.iter().enumerate().map(of_model).collect()
}

pub(super) fn chosen_table(plan: &Plan, chosen: &[Vec<Chosen>]) -> Table {
    let rows =
        || plan.names.iter().zip(chosen).flat_map(|(name, all)| all.iter().map(move |own| (name, own)));
    let sets = || rows().map(|(_, own)| &plan.design.pathways[own.pathway]);
    let table = Table::new()
        .text("model", rows().map(|(name, _)| name))
        .text("pathway", sets().map(|set| &set.id))
        .text("name", sets().map(|set| &set.name))
        .counts("times", rows().map(|(_, own)| own.times))
        .counts("folds", rows().map(|_| plan.splits.len()))
        .counts("genes", sets().map(|set| set.members.len()));
    plan.design.layers.iter().enumerate().fold(table, |table, (position, layer)| {
        let within =
            |own: &Chosen| own.members.iter().filter(|member| member.feature.layer == position).count();
        table.counts(&format!("significant_{}", layer.layer.name), rows().map(|(_, own)| within(own)))
    })
}
