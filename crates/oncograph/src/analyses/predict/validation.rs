//! External validation: the predictions against the new patients' own outcome.

use oncograph_core::data::{Classes, Outcome, name_key, pick};
use oncograph_core::learn::baseline::Baseline;
use oncograph_core::learn::metrics::Scores;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::random::Seed;
use oncograph_core::risk::Drift;
use oncograph_core::stats::mean;
use oncograph_core::validation::{Metric, RiskGroups, bootstrap, horizon_name};
use oncograph_core::{Result, ensure, unsuitable};
use oncograph_io::store::model::TrainedModel;
use oncograph_io::words::list;
use oncograph_results::Results;
use oncograph_results::statements::{Finding, Interval};
use oncograph_results::tables::{PredictTables, Score, Validation};

use super::Scored;
use super::doubts::Doubt;
use crate::analyses::shared::risk::survival_tables;
use crate::cohort::{Cohort, Selection};
use crate::study::Horizon;

/// Adds the metrics with their bootstrap intervals and, for survival, curves and calibration. `scored` is of `everyone`.
pub(super) fn add(
    results: &mut Results<PredictTables>,
    model: &TrainedModel,
    cohort: &Cohort,
    (scored, everyone): (&Scored, &Selection),
    seed: Seed,
) -> Result<()> {
    let (mut selection, mut risks) = (everyone.clone(), scored.scores[0].iter());
    selection.exclude(|_| risks.next()?.is_nan().then(|| Doubt::Unscored.reason().into()));
    require_same_endpoint(model, cohort)?;
    let response = cohort.response(&mut selection)?;
    let known: Vec<usize> =
        selection.used.iter().filter_map(|sample| everyone.used.binary_search(sample).ok()).collect();
    let is_training = is_training_cohort(model, scored, &known);
    let outcome = in_model_terms(&response.outcome, model)?;
    let of_samples = |scores: &Scores, samples: &[usize]| -> Scores {
        scores.iter().map(|scores| pick(scores, samples)).collect()
    };
    let scores = of_samples(&scored.scores, &known);
    let days: Vec<f64> =
        if let Outcome::Survival(survival) = &outcome { horizons(survival) } else { Vec::new() };
    // A few odd samples do not make the cohort's probabilities wrong.
    let is_trusted =
        2 * known.iter().filter(|&&sample| scored.withheld[sample].is_none()).count() > known.len();
    let baseline = model.weights.baseline.as_ref().filter(|_| is_trusted);

    let (patients, metrics) = (response.by_patient(), Metric::all(&outcome, &days));
    let evaluate = |samples: &[usize]| {
        let of = |samples: &[usize]| {
            let outcome = outcome.subset(samples);
            oncograph_core::validation::measure(
                &outcome,
                &outcome,
                &of_samples(&scores, samples),
                baseline,
                &days,
            )
        };
        let mut values = of(samples);
        let covered: Vec<usize> =
            samples.iter().copied().filter(|&i| scored.withheld[known[i]].is_none()).collect();
        // One metric judges the probabilities and not the ranking, so it is of those who have them.
        let of_probabilities =
            metrics.iter().position(|metric| matches!(metric, Metric::Accuracy | Metric::IntegratedBrier));
        if let Some(metric) = of_probabilities.filter(|_| covered.len() < samples.len()) {
            values[metric] = if is_trusted && !covered.is_empty() { of(&covered)[metric] } else { f64::NAN };
        }
        values
    };
    let protocol = Some(if is_training { Validation::Training } else { Validation::External });
    let estimates = evaluate(&response.everyone()).into_iter().zip(bootstrap(&patients, seed, evaluate));
    let estimates: Vec<Interval> =
        estimates.map(|(mean, [low, high])| Interval { mean, low, high }).collect();
    let rows = metrics.iter().zip(&estimates).map(|(metric, &Interval { mean, low, high })| Score {
        model: &model.name,
        metric: metric.to_string().into(),
        mean,
        low,
        high,
        protocol,
        folds: None,
    });
    results.tables.metrics = rows.collect();
    results.say(Finding::ValidationCohort {
        outcome: cohort.study.outcome_column(),
        patients: cohort.describe(&response, &selection),
    });
    results.say(Finding::Validated {
        is_survival: model.classes.is_empty(),
        score: estimates[0],
        is_training,
    });
    if let (Outcome::Survival(survival), Some(trained)) = (&outcome, &model.weights.baseline) {
        // Where the model's cut-offs do not hold, the curves are of this cohort's own thirds.
        let refitted = Baseline::fit(survival, &scores[0]);
        let groups: Vec<usize> =
            scores[0].iter().map(|&risk| baseline.unwrap_or(&refitted).group(risk)).collect();
        let probability = |at: usize, day| {
            scored.withheld[known[at]]
                .as_ref()
                .map_or_else(|| trained.survival(scores[0][at], day), |_| f64::NAN)
        };
        let groups = RiskGroups::new(survival, &patients, &groups, &days, probability);
        let tables = &mut results.tables;
        (tables.kaplan_meier, tables.log_rank, tables.calibration) =
            survival_tables(&[(&model.name, groups)]);
    }
    Ok(())
}

/// Refuses another horizon than the model's, and overall survival that was only found by name for a model of something else.
fn require_same_endpoint(model: &TrainedModel, cohort: &Cohort) -> Result<()> {
    if let (Some(days), Some(_)) = (model.group_horizon, &cohort.study.time) {
        let given = cohort.study.horizon.map(Horizon::days);
        ensure!(
            given.is_some_and(|given| (given - days).abs() < 1.0),
            "the model's groups are cut at {0}; validate it with ⟨horizon⟩ {0}",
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
        "the model was trained on `{}`{}; name the same outcome with ⟨time⟩ and ⟨event⟩, or with ⟨class⟩",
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
            return Err(unsuitable!(
                "the model predicts survival; validate it with ⟨time⟩ and ⟨event⟩, without ⟨horizon⟩",
            ));
        }
        Outcome::Survival(_) => {
            return Err(unsuitable!(
                "the model predicts {}; validate it with ⟨class⟩ or ⟨horizon⟩",
                list(&model.classes, 10)
            ));
        }
    };
    let position = |name: &String| {
        let same = |is_same: &dyn Fn(&String) -> bool| model.classes.iter().position(is_same);
        let found = same(&|class| class.eq_ignore_ascii_case(name))
            .or_else(|| same(&|class| name_key(class) == name_key(name)));
        found.ok_or_else(|| unsuitable!("the class `{name}` is not among the model's ({}); use the same labels, or the same ⟨positive⟩", list(&model.classes, 10)))
    };
    let positions = classes.names.iter().map(position).collect::<Result<Vec<_>>>()?;
    Ok(Outcome::Classes(Classes { names: model.classes.clone(), labels: pick(&positions, &classes.labels) }))
}
