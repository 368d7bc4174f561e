//! One pathway's significant genes in each patient, beside their copy-number and mutation calls.

use oncograph_core::data::GeneSet;
use oncograph_core::pathway::{GeneStatistics, Member, Weights};
use oncograph_core::stats::{ascending, descending};
use oncograph_results::schema::Rows;
use oncograph_results::tables::PatientGene;

use crate::analyses::shared::pathway_inputs::{InputLayer, PathwayInputs};
use crate::study::LayerKind;

/// As many as a figure can name.
const MOST_NODES: usize = 20;

/// A row for each of the pathway's heaviest nodes and each patient, with the patients from low activity to high.
pub(super) fn table(
    inputs: &PathwayInputs,
    gene_stats: &GeneStatistics,
    weights: &Weights,
    pathway: usize,
) -> Rows<PatientGene<'static>> {
    let members = gene_stats.significant_members(pathway);
    let weight = |member: &Member| weights.of(member.feature.layer, member.gene).map_or(0.0, |node| node.1);
    let heaviest = descending(&members.iter().map(weight).collect::<Vec<_>>());
    let mut nodes: Vec<Member> = heaviest.iter().take(MOST_NODES).map(|&node| members[node]).collect();
    let score = |Member { feature, .. }: &Member| {
        gene_stats.layers[feature.layer].tests.scores.last().map_or(1.0, |scores| scores[feature.row])
    };
    nodes.sort_by_key(|node| (node.feature.layer, score(node) < 0.0));

    let used = &inputs.selection.used;
    let activity = |patient| {
        nodes.iter().map(|node| weight(node) * score(node) * gene_stats.z(node.feature)[patient]).sum()
    };
    let patients = ascending(&(0..used.len()).map(activity).collect::<Vec<f64>>());
    let call = |kind: LayerKind, node: &Member, patient: usize| {
        let InputLayer { layer, feature_of_gene, .. } =
            inputs.layers.iter().find(|input| input.layer.kind == kind)?;
        let cell = feature_of_gene[node.gene].zip(layer.column(used[patient]));
        Some(cell.map_or(f64::NAN, |(feature, column)| layer.values.row(layer.rows[feature])[column]))
    };
    let GeneSet { id: pathway, name, .. } = &inputs.pathways[pathway];
    let row = |node: &Member, patient: usize| {
        let ((layer, feature), sample) =
            (inputs.names(node.feature), &inputs.cohort.samples[used[patient]].id);
        let [cnv, mutation] =
            [LayerKind::CopyNumber, LayerKind::Mutations].map(|kind| call(kind, node, patient));
        PatientGene {
            pathway,
            name,
            layer,
            feature,
            sample,
            z: gene_stats.z(node.feature)[patient],
            cnv,
            mutation,
        }
    };
    nodes.iter().flat_map(|node| patients.iter().map(move |&patient| row(node, patient))).collect()
}
