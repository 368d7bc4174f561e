//! The tables of a model of risk.

use std::collections::BTreeMap;

use oncograph_core::Result;
use oncograph_core::data::Matrix;
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::learn::baseline::RISK_GROUPS;
use oncograph_core::learn::metrics::predicted_class;
use oncograph_core::risk::{Applied, Drift, Explanation, MissingValues, Source};
use oncograph_core::validation::horizon_name;
use oncograph_io::store::model::{TrainedLayer, TrainedModel};
use oncograph_results::schema::{Row, Rows, each};
use oncograph_results::tables::{PathwayValues, Prediction, SampleDrift};

use super::doubts::Doubt;
use super::{Predict, Scored};
use crate::analyses::shared::risk::risk_parts;

pub(super) fn prediction_table(
    model: &TrainedModel,
    Scored { scores, withheld, .. }: &Scored,
    (ids, explained): (&[String], &[Explanation]),
    options: &Predict,
) -> Rows<Prediction<'static>> {
    let mut times: Vec<_> = options.times.iter().map(|time| (time.days(), time.short_name())).collect();
    if times.is_empty() {
        times.extend(model.horizons.iter().map(|&days| (days, horizon_name(days))));
    }
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    times.dedup_by_key(|(days, _)| *days);
    let row = |(at, doubt): (usize, &Option<Doubt>)| {
        let or_withheld = |probability: f64| if doubt.is_none() { probability } else { f64::NAN };
        // Standardising puts the scores back around the cut-offs.
        let is_grouped =
            doubt.as_ref().is_none_or(|doubt| options.standardise && matches!(doubt, Doubt::Platform(_)));
        let mut row = Prediction {
            sample: &ids[at],
            withheld: withheld[at].as_ref().map_or("", Doubt::reason),
            parts: risk_parts(model.layers.iter().map(|layer| &layer.name), &explained[at]),
            log_odds: (model.classes.len() == 2).then(|| explained[at].total()),
            ..Prediction::blank()
        };
        if let Some(baseline) = &model.weights.baseline {
            row.risk = scores[0][at];
            row.risk_group = Some(if is_grouped { RISK_GROUPS[baseline.group(row.risk)] } else { "" });
            row.survival = times
                .iter()
                .map(|(days, name)| (&**name, or_withheld(baseline.survival(row.risk, *days))))
                .collect();
        } else {
            row.risk = or_withheld(scores[scores.len() - 1][at]);
            row.predicted = Some(if is_grouped { &model.classes[predicted_class(scores, at)] } else { "" });
            row.probabilities = each(&model.classes[model.classes.len() - scores.len()..], |class| {
                or_withheld(scores[class][at])
            });
        }
        row
    };
    withheld.iter().enumerate().map(row).collect()
}

/// Each pathway's activity, summed over the layers in which a sample has enough of its genes.
pub(super) fn summed_activities(
    model: &TrainedModel,
    applied: &Applied,
    layers: &[Option<&BlockedMatrix>],
    ids: &[String],
) -> Result<Rows<PathwayValues<'static>>> {
    let missing = MissingValues::new(layers);
    let mut sums: BTreeMap<(usize, usize), Vec<f64>> = BTreeMap::new();
    for (block, values) in model.weights.blocks.iter().zip(&applied.activities) {
        let Source::Pathways(activities, _) = &block.source else { continue };
        for (activity, values) in activities.iter().zip(values) {
            let sum = sums
                .entry((activity.pathway, activity.contrast))
                .or_insert_with(|| vec![f64::NAN; ids.len()]);
            let mut values = values.clone();
            missing.blank(&activity.formula, &mut values);
            for (sample, (sum, value)) in sum.iter_mut().zip(&values).enumerate() {
                if applied.drifts[block.layer][sample].is_some() && !value.is_nan() {
                    *sum = if sum.is_nan() { *value } else { *sum + value };
                }
            }
        }
    }
    let name = |&(pathway, contrast): &(usize, usize)| {
        PathwayValues::id(
            &model.pathways[pathway].id,
            model.classes.get(contrast).filter(|_| model.classes.len() > 2),
        )
    };
    Matrix::new(sums.keys().map(name).collect(), ids.to_vec(), sums.into_values().flatten().collect())
        .map(Rows::from_matrix)
}

/// The table `drift`. `drifts` has, for each layer, that of each sample which has it.
pub(super) fn drift_table(
    layers: &[TrainedLayer],
    drifts: &[Vec<Option<Drift>>],
    has_drifted: impl Fn(usize, &Drift) -> bool,
    ids: &[String],
) -> Rows<SampleDrift<'static>> {
    let row = |layer: usize, at: usize| {
        let drift @ Drift { coverage, shift: mean_z, spread: mean_abs_z } = drifts[layer][at]?;
        let drifted = has_drifted(layer, &drift);
        Some(SampleDrift {
            sample: &ids[at],
            layer: &layers[layer].name,
            coverage,
            mean_z,
            mean_abs_z,
            drifted,
        })
    };
    (0..layers.len()).flat_map(|layer| (0..ids.len()).filter_map(move |at| row(layer, at))).collect()
}
