//! The tables of a model of risk.

use std::collections::BTreeMap;

use oncograph_core::data::{Matrix, Table};
use oncograph_core::kernel::panels::Panels;
use oncograph_core::learn::baseline::RISK_GROUPS;
use oncograph_core::learn::metrics::predicted_class;
use oncograph_core::risk::{Applied, Drift, Gaps, Source};
use oncograph_io::store::model::{TrainedLayer, TrainedModel};

use super::{Doubt, PredictOptions, Scored};
use crate::Result;
use crate::workflow::scoring::horizon_name;

pub(super) fn prediction_table(
    model: &TrainedModel,
    scored: &Scored,
    ids: &[String],
    options: &PredictOptions,
) -> Table {
    let Scored { scores, withheld, .. } = scored;
    let samples = || 0..ids.len();
    let or_withheld = |sample: usize, chance: f64| if withheld[sample].is_none() { chance } else { f64::NAN };
    // Standardising puts the scores back around the cut-offs.
    let is_grouped = |sample: usize| {
        withheld[sample]
            .as_ref()
            .is_none_or(|doubt| options.standardise && matches!(doubt, Doubt::Platform(_)))
    };
    let table = Table::new().text("sample", ids);
    let table = match &model.weights.baseline {
        Some(baseline) => {
            let groups =
                samples().map(|i| if is_grouped(i) { RISK_GROUPS[baseline.group(scores[0][i])] } else { "" });
            let chances =
                |days: f64| samples().map(move |i| or_withheld(i, baseline.survival(scores[0][i], days)));
            let table = table.numbers("risk", scores[0].iter().copied()).text("risk_group", groups);
            let mut times: Vec<_> =
                options.times.iter().map(|time| (time.days(), time.short_name())).collect();
            if times.is_empty() {
                times.extend(model.horizons.iter().map(|&days| (days, horizon_name(days))));
            }
            times.sort_by(|a, b| a.0.total_cmp(&b.0));
            times.dedup_by_key(|time| time.0);
            times
                .iter()
                .fold(table, |table, (days, name)| table.numbers(&format!("survival_{name}"), chances(*days)))
        }
        None => {
            let predicted = samples()
                .map(|i| if is_grouped(i) { &model.classes[predicted_class(scores, i)] } else { "" });
            let table = table
                .numbers("risk", samples().map(|i| or_withheld(i, scores[scores.len() - 1][i])))
                .text("predicted", predicted);
            let classes = model.classes[model.classes.len() - scores.len()..].iter().zip(scores);
            classes.fold(table, |table, (class, own)| {
                table.numbers(&format!("probability_{class}"), samples().map(|i| or_withheld(i, own[i])))
            })
        }
    };
    table.text("withheld", withheld.iter().map(|doubt| doubt.as_ref().map_or("", Doubt::reason)))
}

/// Each pathway's activity, summed over the layers in which a sample has enough of its genes.
pub(super) fn activity_table(
    model: &TrainedModel,
    applied: &Applied,
    layers: &[Option<&Panels>],
    ids: &[String],
) -> Result<Table> {
    let gaps = Gaps::new(layers);
    let mut sums: BTreeMap<(usize, usize), Vec<f64>> = BTreeMap::new();
    for (block, values) in model.weights.blocks.iter().zip(&applied.activities) {
        let Source::Pathways(activities, _) = &block.source else { continue };
        for (activity, values) in activities.iter().zip(values) {
            let sum = sums
                .entry((activity.pathway, activity.contrast))
                .or_insert_with(|| vec![f64::NAN; ids.len()]);
            let mut values = values.clone();
            gaps.blank(&activity.signature, &mut values);
            for (sample, (sum, value)) in sum.iter_mut().zip(&values).enumerate() {
                if applied.drifts[block.layer][sample].is_some() && !value.is_nan() {
                    *sum = if sum.is_nan() { *value } else { *sum + value };
                }
            }
        }
    }
    let name = |&(pathway, contrast): &(usize, usize)| match &model.pathways[pathway].id {
        id if model.classes.len() > 2 => format!("{id}|{}", model.classes[contrast]),
        id => id.clone(),
    };
    Ok(Table::from_matrix(
        "pathway",
        Matrix::new(sums.keys().map(name).collect(), ids.to_vec(), sums.into_values().flatten().collect())?,
    ))
}

/// The table `drift`. `drifts` has, for each layer, that of each sample which has it.
pub(super) fn drift_table(
    layers: &[TrainedLayer],
    drifts: &[Vec<Option<Drift>>],
    has_drifted: impl Fn(usize, &Drift) -> bool,
    ids: &[String],
) -> Table {
    let mut rows = Vec::new();
    for (position, (layer, drifts)) in layers.iter().zip(drifts).enumerate() {
        rows.extend(
            ids.iter().zip(drifts).filter_map(|(id, drift)| Some((id, &layer.name, position, (*drift)?))),
        );
    }
    Table::new()
        .text("sample", rows.iter().map(|row| row.0))
        .text("layer", rows.iter().map(|row| row.1))
        .numbers("coverage", rows.iter().map(|row| row.3.coverage))
        .numbers("mean_z", rows.iter().map(|row| row.3.shift))
        .numbers("mean_abs_z", rows.iter().map(|row| row.3.spread))
        .flags("drifted", rows.iter().map(|row| has_drifted(row.2, &row.3)))
}
