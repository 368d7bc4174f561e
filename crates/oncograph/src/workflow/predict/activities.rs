//! Pathway activities of new samples, by the formulas that `pathways` stored.

use std::borrow::Cow;

use oncograph_core::ensure;
use oncograph_core::kernel::panels::Panels;
use oncograph_core::pathway::{Activities, Scorer};
use oncograph_core::prep::Scaling;
use oncograph_core::risk::{Drift, Gaps, LEAST_WEIGHT};
use oncograph_io::store::activity::ActivityModel;

use super::doubts::{unlike_training, warnings};
use super::inputs::aligned;
use super::tables::drift_table;
use super::{PredictOptions, require_enough_to_standardise};
use crate::cohort::{Layer, Role};
use crate::error::invalid;
use crate::words::{count, thousands};
use crate::workflow::pathways::activity_table;
use crate::{Analysis, Cohort, Error, Job, Result};

const REMEDY: &str = "give it on the scale of training, or for another platform add --standardise";

pub(super) fn score(
    model: &ActivityModel,
    cohort: &Cohort,
    options: &PredictOptions,
    job: &Job,
) -> Result<Analysis> {
    ensure!(options.times.is_empty(), "--times is for the models of `train`; leave it out");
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
    let (ids, layers): (_, Vec<&Panels>) = (cohort.ids(&selection.used), layers.iter().collect());
    let measured = |drift: Drift| (drift.coverage > 0.0).then_some(drift);
    let of_layer = |(layer, values): (usize, &&Panels)| {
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
    let table = activity_table(model, ids, activities)?;
    let summary =
        format!("{} were scored in {}.", count(scored, "pathway"), count(selection.used.len(), "sample"));
    let unscored = (scored < table.rows()).then(|| {
        let (others, share) = (thousands(table.rows() - scored), 100.0 * LEAST_WEIGHT);
        format!(
            "The other {others} are NA: the genes that were measured carry under {share}% of their weight."
        )
    });
    Ok(Analysis::new("predict", options, job)
        .of(cohort)
        .with_summary([summary].into_iter().chain(unscored))
        .with_warnings(warnings("activities", reasons.iter().flatten().map(String::as_str)))
        .with_table("activity", table)
        .with_table("drift", drift)
        .with_table("samples", selection.table(cohort)))
}

/// The cohort's layer for each of the model's.
fn given_layers<'a>(
    model: &ActivityModel,
    cohort: &'a Cohort,
    options: &PredictOptions,
) -> Result<Vec<&'a Layer>> {
    let mut given = Vec::new();
    for trained in &model.layers {
        let layer = cohort.layers.iter().find(|layer| layer.name == trained.name);
        let layer = layer.ok_or_else(|| {
            invalid(format!("the activities are made of {} too; give that layer", trained.name))
        })?;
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
fn standardised(scorer: &Scorer, layers: &[&Panels]) -> Result<Scorer> {
    require_enough_to_standardise(layers.iter().copied())?;
    let mut scorer = scorer.clone();
    for (feature, scaling) in &mut scorer.scalings {
        *scaling = Scaling::fit(layers[feature.layer].row(feature.row).collect());
    }
    Ok(scorer)
}

/// The activities, NaN where a sample has a reason against them or too few of a pathway's genes.
fn known_activities(scorer: &Scorer, layers: &[&Panels], reasons: &[Option<String>]) -> Activities {
    let (mut activities, gaps) =
        (scorer.apply(layers), Gaps::new(&layers.iter().copied().map(Some).collect::<Vec<_>>()));
    for (activity, signature) in activities.iter_mut().flatten().zip(scorer.signatures.iter().flatten()) {
        let Some(activity) = activity else { continue };
        gaps.blank(signature, activity);
        activity
            .iter_mut()
            .zip(reasons)
            .filter(|(_, reason)| reason.is_some())
            .for_each(|(value, _)| *value = f64::NAN);
    }
    activities
}
