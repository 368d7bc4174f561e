//! The tables on pathways that several analyses write.

use oncograph_core::Result;
use oncograph_core::data::Matrix;
use oncograph_core::pathway::{Activities, Feature, GeneStatistics, Member, Weights};
use oncograph_io::store::activity::ActivityModel;
use oncograph_results::schema::{Each, Row, Rows, each};
use oncograph_results::tables::{PathwayGene, PathwayValues};

use super::pathway_inputs::PathwayInputs;

/// The nodes that make up the activities of `pathways`.
pub fn pathway_genes(
    inputs: &PathwayInputs,
    gene_stats: &GeneStatistics,
    weights: &Weights,
    pathways: impl IntoIterator<Item = usize>,
) -> Rows<PathwayGene<'static>> {
    let row = |pathway: usize, member: Member| {
        let ((layer, feature), (p, score, class_scores)) =
            (inputs.names(member.feature), test_cells(inputs, gene_stats, member.feature));
        let walk_weight = weights.of(member.feature.layer, member.gene).map_or(0.0, |(_, walked)| walked);
        PathwayGene {
            pathway: &inputs.pathways[pathway].id,
            layer,
            feature,
            p,
            score,
            class_scores,
            walk_weight,
        }
    };
    let rows =
        |pathway| gene_stats.significant_members(pathway).into_iter().map(move |member| row(pathway, member));
    let like = PathwayGene { class_scores: each(inputs.contrast_names(), |_| 0.0), ..PathwayGene::blank() };
    Rows::headed(like, pathways.into_iter().flat_map(rows))
}

/// A feature's p and score. With three or more classes the score is missing, and each class has its own.
pub fn test_cells<'a>(
    inputs: &'a PathwayInputs,
    gene_stats: &GeneStatistics,
    Feature { layer, row }: Feature,
) -> (f64, f64, Each<'a, f64>) {
    let (tests, classes) = (&gene_stats.layers[layer].tests, inputs.contrast_names());
    let score = |contrast: usize| tests.scores.get(contrast).map_or(f64::NAN, |scores| scores[row]);
    let p = if inputs.response.is_some() { tests.p[row] } else { f64::NAN };
    (p, if classes.is_empty() { score(0) } else { f64::NAN }, each(classes, score))
}

/// The table `activity`, of the pathways that have one.
pub fn activity_table(
    model: &ActivityModel,
    samples: Vec<String>,
    activities: Activities,
) -> Result<Rows<PathwayValues<'static>>> {
    let (mut ids, mut values) = (Vec::new(), Vec::new());
    for (id, by_contrast) in model.pathways.iter().zip(activities) {
        for (contrast, activity) in by_contrast.into_iter().enumerate() {
            ids.extend(activity.is_some().then(|| PathwayValues::id(id, model.classes.get(contrast))));
            values.extend(activity.unwrap_or_default());
        }
    }
    Matrix::new(ids, samples, values).map(Rows::from_matrix)
}
