//! External validation: the predictions against the new patients' own outcome.

use oncograph_core::data::{Classes, Outcome, Table, name_key, pick};
use oncograph_core::ensure;
use oncograph_core::learn::baseline::Baseline;
use oncograph_core::learn::metrics::Scores;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::random::Seed;
use oncograph_core::risk::Drift;
use oncograph_core::stats::{mean, quantile};
use oncograph_io::store::model::TrainedModel;
use rayon::prelude::*;

use super::Scored;
use crate::cohort::Selection;
use crate::error::invalid;
use crate::study::Horizon;
use crate::words::list;
use crate::workflow::scoring::{Folds, Grouped, horizon_name, metric_names, metrics, survival_tables};
use crate::{Cohort, Result};

const RESAMPLES: usize = 200;

type Validation = ([String; 2], Vec<(&'static str, Table)>);

/// A summary, metrics with bootstrap intervals and, for survival, curves and calibration. `scored` is of `everyone`,
/// of whom `selection` has a score.
pub(super) fn validate(
    model: &TrainedModel,
    cohort: &Cohort,
    scored: &Scored,
    (everyone, mut selection): (&Selection, Selection),
    seed: Seed,
) -> Result<Validation> {
    require_same_endpoint(model, cohort)?;
    let response = cohort.response(&mut selection)?;
    let known: Vec<usize> =
        selection.used.iter().filter_map(|sample| everyone.used.binary_search(sample).ok()).collect();
    let is_training = is_training_cohort(model, scored, &known);
    let outcome = in_model_terms(&response.outcome, model)?;
    let of_samples = |scores: &Scores, samples: &[usize]| -> Scores {
        scores.iter().map(|own| pick(own, samples)).collect()
    };
    let scores = of_samples(&scored.scores, &known);
    let days: Vec<f64> =
        if let Outcome::Survival(survival) = &outcome { horizons(survival) } else { Vec::new() };
    // A few odd samples do not make the cohort's chances wrong.
    let is_trusted =
        2 * known.iter().filter(|&&sample| scored.withheld[sample].is_none()).count() > known.len();
    let baseline = model.weights.baseline.as_ref().filter(|_| is_trusted);

    let (patients, names) = (response.by_patient(), metric_names(&outcome, &days));
    let measure = |samples: &[usize]| {
        let of = |samples: &[usize]| {
            let outcome = outcome.subset(samples);
            metrics(&outcome, &outcome, &of_samples(&scores, samples), baseline, &days)
        };
        let mut values = of(samples);
        let covered: Vec<usize> =
            samples.iter().copied().filter(|&i| scored.withheld[known[i]].is_none()).collect();
        // One metric judges the probabilities and not the ranking, so it is of those who have them.
        let of_chances = names.iter().position(|name| name == "accuracy" || name == "integrated_brier");
        if let Some(metric) = of_chances.filter(|_| covered.len() < samples.len()) {
            values[metric] = if is_trusted && !covered.is_empty() { of(&covered)[metric] } else { f64::NAN };
        }
        values
    };
    let resample = |round: usize| {
        seed.branch("bootstrap", round)
            .draws(patients.len())
            .into_iter()
            .flat_map(|drawn| patients[drawn].clone())
            .collect::<Vec<_>>()
    };
    let resampled: Vec<Vec<f64>> =
        (0..RESAMPLES).into_par_iter().map(|round| measure(&resample(round))).collect();
    let values = measure(&response.everyone());
    let bound = |metric: usize, share| {
        quantile(
            &mut resampled.iter().map(|own| own[metric]).filter(|value| !value.is_nan()).collect::<Vec<_>>(),
            share,
        )
    };
    let table = Table::new()
        .text("model", names.iter().map(|_| &model.name))
        .text("metric", &names)
        .numbers("mean", values.iter().copied())
        .numbers("low", (0..names.len()).map(|metric| bound(metric, 0.025)))
        .numbers("high", (0..names.len()).map(|metric| bound(metric, 0.975)))
        .text("protocol", names.iter().map(|_| if is_training { "training" } else { "external" }));
    let metric = if model.classes.is_empty() { "C-index" } else { "AUC" };
    let finding = format!(
        "{metric} {:.3} (95% interval {:.3} to {:.3}), {}.",
        values[0],
        bound(0, 0.025),
        bound(0, 0.975),
        match is_training {
            true => "which is too high and no validation: the model was trained on these samples",
            false => "which holds only if the model was trained on other patients",
        }
    );
    let column = cohort.study.class.as_ref().or(cohort.study.time.as_ref()).map_or("", String::as_str);
    let (summary, mut tables) = (
        [format!("Set against `{column}` in {}", cohort.describe(&response, &selection)), finding],
        vec![("metrics", table)],
    );

    let (Outcome::Survival(survival), Some(trained)) = (&outcome, &model.weights.baseline) else {
        return Ok((summary, tables));
    };
    let chances = |(&sample, &risk): (&usize, &f64)| {
        days.iter()
            .map(
                |&day| if scored.withheld[sample].is_none() { trained.survival(risk, day) } else { f64::NAN },
            )
            .collect()
    };
    // Where the model's cut-offs do not hold, the curves are of this cohort's own thirds.
    let own = Baseline::fit(survival, &scores[0]);
    let groups = scores[0].iter().map(|&risk| baseline.unwrap_or(&own).group(risk)).collect();
    let grouped =
        Grouped { model: &model.name, groups, chances: known.iter().zip(&scores[0]).map(chances).collect() };
    tables.extend(survival_tables(survival, &patients, &[grouped], &days, Folds::None));
    Ok((summary, tables))
}

/// Refuses another horizon than the model's, and overall survival that was only found by name for a model of something else.
fn require_same_endpoint(model: &TrainedModel, cohort: &Cohort) -> Result<()> {
    if let (Some(days), Some(_)) = (model.group_horizon, &cohort.study.time) {
        let given = cohort.study.horizon.map(Horizon::days);
        ensure!(
            given.is_some_and(|given| (given - days).abs() < 1.0),
            "the model's groups are cut at {0}; validate it with --horizon {0}",
            horizon_name(days)
        );
    }
    let is_same =
        |trained: &str, given: &Option<String>| given.as_deref().map(name_key) == Some(name_key(trained));
    let has_same_names = is_same(&model.outcome_column, &cohort.study.time)
        && model.event_column.as_ref().is_none_or(|event| is_same(event, &cohort.study.event));
    ensure!(
        !cohort.outcome_was_found()
            || has_same_names
            || (model.is_overall_survival && cohort.has_overall_survival()),
        "the model was trained on `{}`{}; name the same outcome with --time and --event, or with --class",
        model.outcome_column,
        model.event_column.as_ref().map(|event| format!(" with `{event}`")).unwrap_or_default()
    );
    Ok(())
}

/// Whether these samples set the model's means, which the z-scores of no other samples average to so exactly.
fn is_training_cohort(model: &TrainedModel, scored: &Scored, samples: &[usize]) -> bool {
    let is_centred = |drifts: &Vec<Option<Drift>>| {
        let shifts: Vec<f64> = samples.iter().filter_map(|&sample| Some(drifts[sample]?.shift)).collect();
        mean(&shifts).abs() < 1e-9 && shifts.iter().any(|shift| shift.abs() > 1e-6)
    };
    // Data that was standardised before it came here is centred too, but seldom has as many samples.
    samples.len() == model.samples && scored.drifts.iter().any(is_centred)
}

/// The outcome with its classes numbered as the model's are.
fn in_model_terms(outcome: &Outcome, model: &TrainedModel) -> Result<Outcome> {
    let classes = match outcome {
        Outcome::Survival(_) if model.classes.is_empty() => return Ok(outcome.clone()),
        Outcome::Classes(classes) if !model.classes.is_empty() => classes,
        Outcome::Classes(_) => {
            return Err(invalid(
                "the model predicts survival; validate it with --time and --event, without --horizon",
            ));
        }
        Outcome::Survival(_) => {
            return Err(invalid(format!(
                "the model predicts {}; validate it with --class or --horizon",
                list(&model.classes, 10)
            )));
        }
    };
    let position = |name: &String| {
        let same = |is_same: &dyn Fn(&String) -> bool| model.classes.iter().position(is_same);
        let found = same(&|own| own.eq_ignore_ascii_case(name))
            .or_else(|| same(&|own| name_key(own) == name_key(name)));
        found.ok_or_else(|| invalid(format!("the class `{name}` is not among the model's ({}); use the same labels, or the same --positive", list(&model.classes, 10))))
    };
    let positions = classes.names.iter().map(position).collect::<Result<Vec<_>>>()?;
    Ok(Outcome::Classes(Classes { names: model.classes.clone(), labels: pick(&positions, &classes.labels) }))
}
