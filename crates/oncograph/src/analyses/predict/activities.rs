//! Pathway activities of new samples, by the formulas that `pathways` stored.

use std::borrow::Cow;

use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::pathway::{Activities, ScoreModel, Scorer};
use oncograph_core::risk::{Drift, MissingValues};
use oncograph_core::stats::Scaling;
use oncograph_core::{Error, Result, ensure, unsuitable};
use oncograph_io::store::activity::ActivityModel;
use oncograph_results::Results;
use oncograph_results::statements::Finding;
use oncograph_results::tables::PredictTables;

use super::doubts::{unlike_training, withholding};
use super::inputs::aligned;
use super::tables::drift_table;
use super::{Predict, require_enough_to_standardise};
use crate::analyses::shared::pathway_genes::activity_table;
use crate::cohort::{Cohort, Layer, Role};

const REMEDY: &str = "give it on the scale of training, or for another platform add ⟨standardise⟩";

pub(super) fn score(
    model: &ActivityModel,
    cohort: &Cohort,
    options: &Predict,
) -> Result<Results<PredictTables>> {
    ensure!(options.times.is_empty(), "⟨times⟩ is for the models of `train`; leave it out");
    let given = given_layers(model, cohort, options)?;
    let (mut selection, mut layers) = (cohort.select_with_duplicates(Role::Patient, &given), Vec::new());
    if selection.used.is_empty() {
        selection = cohort.patients(&given)?;
    }
    let mut sizes = Vec::new();
    for (position, (trained, layer)) in model.layers.iter().zip(&given).enumerate() {
        let used = model.scorer.scalings.iter().filter(|(feature, _)| feature.layer == position);
        let used: Vec<usize> = used.map(|(feature, _)| feature.row).collect();
        sizes.push(used.len());
        layers.push(aligned(cohort, layer, trained, &used, &selection.used)?);
    }
    let (ids, layers): (_, Vec<&BlockedMatrix>) = (cohort.ids(&selection.used), layers.iter().collect());
    let measured = |drift: Drift| (drift.coverage > 0.0).then_some(drift);
    let of_layer = |(layer, values): (usize, &&BlockedMatrix)| {
        model.scorer.drifts(layer, values).into_iter().map(measured).collect()
    };
    let drifts: Vec<Vec<Option<Drift>>> = layers.iter().enumerate().map(of_layer).collect();
    let has_drifted = |layer: usize, drift: &Drift| {
        model.limits[layer].at_coverage(drift.coverage, sizes[layer]).exclude(drift)
    };
    let drifted_layer = |sample: usize| {
        let is_drifted =
            |&layer: &usize| drifts[layer][sample].is_some_and(|drift| has_drifted(layer, &drift));
        (0..layers.len()).find(is_drifted).filter(|_| !options.standardise).map(|layer| given[layer])
    };
    let drifted: Vec<Option<&Layer>> = (0..ids.len()).map(drifted_layer).collect();
    if let Some(layer) = drifted[0].filter(|_| drifted.iter().all(Option::is_some)) {
        return Err(Error::input(&layer.path, unlike_training(&layer.name) + " in every sample", REMEDY));
    }
    let reasons: Vec<_> =
        drifted.iter().map(|layer| layer.map(|layer| unlike_training(&layer.name))).collect();

    let scorer = if options.standardise {
        Cow::Owned(standardised(&model.scorer, &layers)?)
    } else {
        Cow::Borrowed(&model.scorer)
    };
    let activities = known_activities(&scorer, &layers, &reasons);
    let has_value = |activity: &&Vec<f64>| activity.iter().any(|value| !value.is_nan());
    let scored = activities.iter().flatten().flatten().filter(has_value).count();
    let mut in_order = reasons.iter().cloned();
    selection.exclude(|_| in_order.next()?);
    let drift = drift_table(&model.layers, &drifts, has_drifted, &ids);
    let (activity, samples) = (activity_table(model, ids, activities)?, selection.table(cohort));
    let unknown = activity.table().rows() - scored;
    let mut results = Results {
        tables: PredictTables { activity, drift, samples, ..Default::default() },
        ..Results::default()
    };
    results.say(Finding::ActivitiesPredicted { pathways: scored, samples: selection.used.len() });
    results.say((unknown > 0).then_some(Finding::ActivitiesUnknown { pathways: unknown }));
    results.manifest.warnings = withholding("activities", reasons.iter().flatten().map(String::as_str));
    Ok(results)
}

/// The cohort's layer for each of the model's.
fn given_layers<'a>(model: &ActivityModel, cohort: &'a Cohort, options: &Predict) -> Result<Vec<&'a Layer>> {
    let mut given = Vec::new();
    for trained in &model.layers {
        let layer = cohort.layers.iter().find(|layer| layer.name == trained.name);
        let layer = layer
            .ok_or_else(|| unsuitable!("the activities are made of {} too; give that layer", trained.name))?;
        ensure!(
            layer.scale == trained.scale || options.standardise,
            "the activities were learned from {}, but {} was read as {}; {REMEDY}",
            trained.scale.name(),
            layer.path.display(),
            layer.scale.name()
        );
        given.push(layer);
    }
    Ok(given)
}

/// The same formulas, on the means and standard deviations of the new samples.
fn standardised(scorer: &Scorer, layers: &[&BlockedMatrix]) -> Result<Scorer> {
    require_enough_to_standardise(layers.iter().copied())?;
    let mut scorer = scorer.clone();
    for (feature, scaling) in &mut scorer.scalings {
        *scaling = Scaling::fit(layers[feature.layer].row(feature.row).collect());
    }
    Ok(scorer)
}

/// The activities, NaN where a sample has a reason against them or too few of a pathway's genes.
fn known_activities(scorer: &Scorer, layers: &[&BlockedMatrix], reasons: &[Option<String>]) -> Activities {
    let (mut activities, missing) =
        (scorer.apply(layers), MissingValues::new(&layers.iter().copied().map(Some).collect::<Vec<_>>()));
    for (activity, formula) in activities.iter_mut().flatten().zip(scorer.formulas.iter().flatten()) {
        let Some(activity) = activity else { continue };
        missing.blank(formula, activity);
        activity
            .iter_mut()
            .zip(reasons)
            .filter(|(_, reason)| reason.is_some())
            .for_each(|(value, _)| *value = f64::NAN);
    }
    activities
}
