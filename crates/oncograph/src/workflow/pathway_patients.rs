//! One pathway's significant genes in each patient, beside their copy-number and mutation calls.

use oncograph_core::data::{Column, Table};
use oncograph_core::pathway::{Evidence, Member, Weights};
use oncograph_core::stats::{ascending, descending};

use super::design::Design;
use crate::cohort::LayerKind;

/// As many as a figure can name.
const MOST_NODES: usize = 20;

/// A row for each of the pathway's heaviest nodes and each patient, with the patients from low activity to high.
pub(super) fn pathway_patients(
    design: &Design,
    evidence: &Evidence,
    weights: &Weights,
    pathway: usize,
) -> Table {
    let members = evidence.significant_members(pathway);
    let weight = |member: &Member| weights.of(member.feature.layer, member.gene).map_or(0.0, |node| node.1);
    let heaviest = descending(&members.iter().map(weight).collect::<Vec<_>>());
    let mut nodes: Vec<Member> = heaviest.iter().take(MOST_NODES).map(|&node| members[node]).collect();
    let score = |Member { feature, .. }: &Member| {
        evidence.layers[feature.layer].tests.scores.last().map_or(1.0, |scores| scores[feature.row])
    };
    nodes.sort_by_key(|node| (node.feature.layer, score(node) < 0.0));

    let used = &design.selection.used;
    let activity = |patient| {
        nodes.iter().map(|node| weight(node) * score(node) * evidence.z(node.feature)[patient]).sum()
    };
    let patients = ascending(&(0..used.len()).map(activity).collect::<Vec<f64>>());
    let cells = || nodes.iter().flat_map(|node| patients.iter().map(move |&patient| (node, patient)));
    let each = |text: &String| Column::Labels([text.clone()].into(), vec![0; nodes.len() * patients.len()]);
    let mut table = Table::new()
        .with("pathway", each(&design.pathways[pathway].id))
        .with("name", each(&design.pathways[pathway].name))
        .text("layer", cells().map(|(node, _)| &design.layers[node.feature.layer].layer.name))
        .text(
            "feature",
            cells().map(|(node, _)| &design.layers[node.feature.layer].features[node.feature.row]),
        )
        .text("sample", cells().map(|(_, patient)| &design.cohort.samples[used[patient]].id))
        .numbers("z", cells().map(|(node, patient)| evidence.z(node.feature)[patient]));
    for own in &design.layers {
        let layer = own.layer;
        let name = match layer.kind {
            LayerKind::CopyNumber => "cnv",
            LayerKind::Mutations => "mutation",
            _ => continue,
        };
        if table.column(name).is_none() {
            let call = |(node, patient): (&Member, usize)| {
                Some(
                    layer.values.row(layer.rows[own.feature_of_gene[node.gene]?])
                        [layer.column(used[patient])?],
                )
            };
            table = table.numbers(name, cells().map(|cell| call(cell).unwrap_or(f64::NAN)));
        }
    }
    table
}
