//! `predict`: scores new samples with a stored model.

mod activities;
mod doubts;
mod inputs;
mod tables;
mod validation;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use oncograph_core::data::name_key;
use oncograph_core::kernel::panels::Panels;
use oncograph_core::learn::metrics::Scores;
use oncograph_core::risk::Drift;
use oncograph_core::{Observer, ensure};
use oncograph_io::store::activity::{self, ActivityModel};
use oncograph_io::store::model::{self, TrainedModel};
use serde::{Deserialize, Serialize};

use self::doubts::{Doubt, doubts, warnings};
use self::inputs::Inputs;
use self::tables::{activity_table, drift_table, prediction_table};
use super::risk::{Explanation, RESEARCH_ONLY, driver_table, explain, with_parts};
use crate::study::Horizon;
use crate::words::{count, list};
use crate::{Analysis, Cohort, Job, Result};

/// With fewer samples, their means and standard deviations are too rough to standardise by.
const LEAST_TO_STANDARDISE: usize = 10;

/// The options of [`predict`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Prediction", about = None, long_about = None))]
pub struct PredictOptions {
    /// Standardise each feature on these samples, for data from another platform; scores then depend on who is in the file
    #[cfg_attr(feature = "cli", arg(long, visible_alias = "standardize"))]
    pub standardise: bool,
    /// The times for which to give the chance of survival, such as 18m,2y [default: 1, 3, 5 and 10 years, as far as the training patients were followed]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub times: Vec<Horizon>,
}

/// A stored model.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "there is one value, read once")]
pub enum Model {
    /// That of `train`, which gives risks.
    Risk(TrainedModel),
    /// That of `pathways`, which gives activities.
    Activity(ActivityModel),
}

impl Model {
    /// The file of a model, given it or its folder.
    pub fn locate(path: &Path) -> PathBuf {
        let within = [
            path.join(model::FILE_NAME),
            path.join("train").join(model::FILE_NAME),
            path.join(activity::FILE_NAME),
        ];
        within.into_iter().find(|file| file.is_file()).unwrap_or_else(|| path.into())
    }

    /// Refuses covariates other than those that it was trained with. To name none is to take those.
    pub fn require_covariates(&self, named: &[String]) -> Result<()> {
        let trained: Vec<&String> = match self {
            Self::Risk(model) => model.covariates.iter().map(|(name, _)| name).collect(),
            Self::Activity(_) => Vec::new(),
        };
        let keys: BTreeSet<_> = trained.iter().map(|name| name_key(name)).collect();
        ensure!(
            named.is_empty() || keys == named.iter().map(|name| name_key(name)).collect(),
            "the model takes {}, and --covariates cannot change that; leave the flag out, or train a model with {}",
            if trained.is_empty() { "no covariates".into() } else { list(&trained, 20) },
            list(named, 20)
        );
        Ok(())
    }
}

/// Reads the model that `train` or `pathways` wrote, given its file or its folder.
pub fn read_model(path: &Path) -> Result<Model> {
    match Model::locate(path) {
        file if activity::KIND.marks(&file) => activity::read(&file).map(Model::Activity),
        file => model::read(&file).map(Model::Risk),
    }
}

struct Scored {
    scores: Scores,
    /// For each sample, why its absolute probabilities would be wrong.
    withheld: Vec<Option<Doubt>>,
    /// For each layer, each sample's drift from the training samples, if it has the layer.
    drifts: Vec<Vec<Option<Drift>>>,
}

/// Scores every patient of a cohort. With an outcome, it is also an external validation.
///
/// Tables: `predictions`, `activity`, `drivers`, `drift`, `samples`; with an outcome `metrics`, and for survival
/// `kaplan_meier`, `log_rank` and `calibration`. A model of activities gives `activity`, `drift` and `samples`.
pub fn predict(model: &Model, cohort: &Cohort, options: &PredictOptions, job: &Job) -> Result<Analysis> {
    job.reserve("predict", super::cost::bytes(cohort, "predict"))?;
    job.begin("Scoring", 0);
    if cohort.study.graph.is_some() || cohort.study.pathways.is_some() || cohort.study.ppi.is_some() {
        cohort.note("the model holds the graph, pathways and interactions that it was trained with, and uses no others".into());
    }
    match model {
        Model::Risk(model) => risks(model, cohort, options, job),
        Model::Activity(model) => activities::score(model, cohort, options, job),
    }
}

fn risks(model: &TrainedModel, cohort: &Cohort, options: &PredictOptions, job: &Job) -> Result<Analysis> {
    ensure!(
        options.times.is_empty() || model.weights.baseline.is_some(),
        "--times is for a model of survival, and this one predicts classes; leave it out"
    );
    let inputs = Inputs::new(model, cohort)?;
    let (ids, layers): (_, Vec<Option<&Panels>>) =
        (cohort.ids(&inputs.selection.used), inputs.layers.iter().map(Option::as_ref).collect());
    let everyone: Vec<usize> = (0..ids.len()).collect();
    let as_trained = model.weights.apply(&layers, &inputs.covariates, &everyone);
    let withheld = doubts(model, &as_trained, &inputs);
    let has_drifted = |layer: usize, drift: &Drift| model.weights.layers[layer].has_drifted(drift);
    let drift = drift_table(&model.layers, &as_trained.drifts, has_drifted, &ids);
    let drifts = as_trained.drifts.clone();

    if options.standardise {
        require_enough_to_standardise(layers.iter().flatten().copied())?;
    }
    let standardised = options.standardise.then(|| model.weights.standardised_on(&layers));
    let applied =
        standardised.as_ref().map_or(as_trained, |own| own.apply(&layers, &inputs.covariates, &everyone));
    let mut explained = explain(
        standardised.as_ref().unwrap_or(&model.weights),
        &applied,
        (&layers, &everyone),
        &model.pathways,
    );
    let mut scored = Scored { scores: applied.scores(|_| true), withheld, drifts };
    for sample in
        everyone.iter().copied().filter(|&sample| matches!(scored.withheld[sample], Some(Doubt::Unscored)))
    {
        scored.scores.iter_mut().for_each(|scores| scores[sample] = f64::NAN);
        explained[sample].clear();
    }

    let table = prediction_table(model, &scored, &ids, options);
    let mut table = with_parts(table, model.layers.iter().map(|layer| &layer.name), &explained);
    if model.classes.len() == 2 {
        table = table.numbers("log_odds", explained.iter().map(Explanation::total));
    }
    let unscored = scored.scores[0].iter().filter(|score| score.is_nan()).count();
    let trained = format!(
        "{} scored by the model `{}`, which was trained on `{}` in {}.",
        count(ids.len() - unscored, "sample"),
        model.name,
        model.outcome_column,
        count(model.samples, "sample")
    );
    let mut analysis = Analysis::new("predict", options, job)
        .with_summary([trained])
        .with_warnings(warnings("probabilities", scored.withheld.iter().flatten().map(Doubt::reason)))
        .with_table("predictions", table)
        .with_table("activity", activity_table(model, &applied, &layers, &ids)?)
        .with_table("drivers", driver_table(&ids, &model.pathways, &explained))
        .with_table("drift", drift)
        .with_table("samples", inputs.selection.table(cohort));
    if cohort.study.has_outcome() {
        let mut selection = inputs.selection.clone();
        let mut scores = scored.scores[0].iter();
        selection.exclude(|_| scores.next()?.is_nan().then(|| Doubt::Unscored.reason().into()));
        match validation::validate(model, cohort, &scored, (&inputs.selection, selection), job.seed()) {
            Err(reason) if cohort.outcome_was_found() => {
                analysis.summary.push(format!("There is no validation: {reason}."))
            }
            validated => {
                let (summary, tables) = validated?;
                analysis =
                    tables.into_iter().fold(analysis.with_summary(summary), |analysis, (name, table)| {
                        analysis.with_table(name, table)
                    });
            }
        }
    }
    Ok(analysis.of(cohort).with_summary([RESEARCH_ONLY.to_owned()]))
}

/// Refuses `--standardise` where it has too few samples to go by.
fn require_enough_to_standardise<'a>(mut layers: impl Iterator<Item = &'a Panels>) -> Result<()> {
    let present = |layer: &Panels| (0..layer.samples()).filter(|&sample| layer.has(sample)).count();
    ensure!(
        layers.all(|layer| present(layer) >= LEAST_TO_STANDARDISE),
        "--standardise needs at least {LEAST_TO_STANDARDISE} samples in each layer; leave it out"
    );
    Ok(())
}
