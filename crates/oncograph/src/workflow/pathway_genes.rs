//! The significant genes of pathways, a row for each pathway and node.

use oncograph_core::data::Table;
use oncograph_core::pathway::{Evidence, Weights};

use super::design::Design;
use super::pathways::contrast_names;

/// The nodes that make up the activities of `pathways`.
pub(super) fn pathway_genes(
    design: &Design,
    evidence: &Evidence,
    weights: &Weights,
    pathways: impl IntoIterator<Item = usize>,
) -> Table {
    let members =
        |pathway| evidence.significant_members(pathway).into_iter().map(move |member| (pathway, member));
    let rows: Vec<_> = pathways.into_iter().flat_map(members).collect();
    let (features, tests) = (|| rows.iter().map(|(_, member)| member.feature), evidence.tests());
    let has_outcome = design.response.is_some();
    let table = Table::new()
        .text("pathway", rows.iter().map(|&(pathway, _)| &design.pathways[pathway].id))
        .text("layer", features().map(|own| &design.layers[own.layer].layer.name))
        .text("feature", features().map(|own| &design.layers[own.layer].features[own.row]))
        .numbers("p", features().map(|own| if has_outcome { tests[own.layer].p[own.row] } else { f64::NAN }));
    let walked = rows
        .iter()
        .map(|(_, member)| weights.of(member.feature.layer, member.gene).map_or(0.0, |node| node.1));
    with_scores(table, design, |contrast| {
        features()
            .map(|own| tests[own.layer].scores.get(contrast).map_or(f64::NAN, |all| all[own.row]))
            .collect()
    })
    .numbers("walk_weight", walked)
}

/// Adds the column `score`; with three or more classes it is missing, and each class has its own.
pub(super) fn with_scores(table: Table, design: &Design, scores: impl Fn(usize) -> Vec<f64>) -> Table {
    let classes = contrast_names(design);
    let overall = if classes.is_empty() { scores(0) } else { vec![f64::NAN; table.rows()] };
    classes.iter().enumerate().fold(table.numbers("score", overall), |table, (contrast, class)| {
        table.numbers(&format!("score_{class}"), scores(contrast))
    })
}
