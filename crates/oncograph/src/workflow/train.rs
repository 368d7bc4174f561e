//! `train`: fits a model on every patient, and stores it for `predict`.

use oncograph_core::data::{Outcome, Table};
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::pathway::{Model, Protocol, predict_fold};
use oncograph_core::risk::RiskModel;
use oncograph_core::{Observer, ensure};
use oncograph_io::store::model::{self, TrainedModel};
use serde::{Deserialize, Serialize};

use super::design::{Design, DesignLayer, WalkOptions};
use super::evaluate::{DEFAULT, EvaluateOptions, models};
use super::risk::{self, RESEARCH_ONLY};
use crate::study::Horizon;
use crate::words::list;
use crate::{Analysis, Cohort, Job, Result};

/// The options of [`train`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Training", about = None, long_about = None))]
pub struct TrainOptions {
    /// One of the models of `evaluate`, other than median
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = DEFAULT))]
    pub model: String,
    /// How genes are tested and the graph is walked.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub walk: WalkOptions,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self { model: DEFAULT.into(), walk: WalkOptions::default() }
    }
}

/// Fits a model on every patient who has the outcome.
///
/// Tables: `blocks`, `samples`. File: `model.ogm`.
pub fn train(cohort: &Cohort, options: &TrainOptions, job: &Job) -> Result<Analysis> {
    let (model, design) = fit(cohort, options, job)?;
    let (blocks, weights) = (&model.weights.blocks, model.weights.block_weights());
    let table = Table::new()
        .text("layer", blocks.iter().map(|block| &model.layers[block.layer].name))
        .text("block", blocks.iter().map(|block| block.source.name()))
        .counts(
            "features",
            blocks.iter().map(|block| block.weights[0].iter().filter(|&&weight| weight != 0.0).count()),
        )
        .numbers("weight", weights.iter().copied());
    let share = |(block, weight): (&oncograph_core::risk::Block, &f64)| {
        format!("{} {} {:.0}%", model.layers[block.layer].name, block.source.name(), 100.0 * weight)
    };
    let mixture = (model.name == DEFAULT && !blocks.is_empty()).then(|| {
        format!(
            "The model mixes {}; the rest is {}.",
            list(blocks.iter().zip(&weights).map(share), 30),
            if model.covariates.is_empty() { "the average patient" } else { "the clinical model" }
        )
    });
    let summary =
        design.response.iter().map(|response| cohort.describe(response, &design.selection)).chain(mixture);
    let usage = format!(
        "Score new patients with `oncograph predict` and {}. `evaluate` says how well it predicts.",
        model::FILE_NAME
    );
    Ok(Analysis::new("train", options, job)
        .of(cohort)
        .with_summary(summary.chain([usage, RESEARCH_ONLY.into()]).collect::<Vec<_>>())
        .with_table("blocks", table)
        .with_table("samples", design.selection.table(cohort))
        .with_file(model::FILE_NAME, move |out| model::write(out, &model)))
}

fn fit<'a>(cohort: &'a Cohort, options: &TrainOptions, job: &Job) -> Result<(TrainedModel, Design<'a>)> {
    let requested = [options.model.trim().to_lowercase()];
    ensure!(
        requested[0] != "all" && requested[0] != "median",
        "--model takes one model that is linear in the genes, not `{}`",
        options.model
    );
    let design = Design::new(cohort, &options.walk, models::scope(&requested), &[])?;
    let response = design.require_response("train")?;
    if let oncograph_core::data::Outcome::Survival(survival) = &response.outcome {
        cohort.require_time_unit(survival)?;
    }
    let named = models::resolve(&requested, &design, EvaluateOptions::default().hidden)?;
    if named.first().is_none_or(|(_, model)| *model == Model::Clinical) {
        risk::predictors(&design)?;
    }
    if let Some(class) = &cohort.study.class {
        ensure!(
            !risk::singles_out(&design, class, 1)?,
            "the classes of `{class}` are single patients, whose ids the model would hold; choose another --class"
        );
    }
    job.reserve("train", super::cost::bytes(cohort, "train"))?;
    job.begin("Training", 0);
    let (omics, everyone) = (design.omics(), response.everyone());
    let weights = match named.first() {
        None => RiskModel::fit(
            &risk::layers(&design, &omics, &design.other_layers())?,
            response,
            &everyone,
            job.seed(),
        ),
        Some(&(_, model)) => {
            let split = Split { repeat: 0, fold: 0, training: everyone, test: Vec::new() };
            let fitted = &predict_fold(
                &omics,
                response,
                &split,
                &[model],
                &design.settings,
                Protocol::Nested,
                job.seed(),
            )[0];
            ensure!(
                model == Model::Clinical || !fitted.chosen.is_empty(),
                "`{}` found no significant gene to build on; train the default model",
                requested[0]
            );
            RiskModel::from_selection(&omics.layers, &split.training, fitted)
        }
    };
    let (classes, horizons) = match &response.outcome {
        Outcome::Classes(classes) => (classes.names.clone(), Vec::new()),
        Outcome::Survival(survival) => (Vec::new(), horizons(survival)),
    };
    let [name] = requested;
    let model = TrainedModel {
        name,
        samples: response.patients.len(),
        outcome_column: cohort
            .study
            .class
            .as_ref()
            .or(cohort.study.time.as_ref())
            .cloned()
            .unwrap_or_default(),
        event_column: cohort.study.event.clone(),
        is_overall_survival: cohort.has_overall_survival(),
        group_horizon: cohort.study.horizon.map(Horizon::days),
        classes,
        horizons,
        covariates: if weights.covariates.is_empty() {
            Vec::new()
        } else {
            cohort.encodings(&design.selection.used)?
        },
        ranges: response
            .covariates
            .columns
            .iter()
            .take(weights.covariates.len())
            .map(|column| covered(column))
            .collect(),
        layers: design.every_layer().take(weights.layers.len()).map(DesignLayer::trained).collect(),
        pathways: risk::pathways(&design, &omics),
        weights,
    };
    Ok((model, design))
}

/// The values that a covariate's training values stand for. A code, such as a stage, covers no more than was seen. A
/// measurement covers a little more, up to round numbers, which are no patient's own.
fn covered(column: &[f64]) -> [f64; 2] {
    const MOST_CODES: usize = 10;
    const MARGIN: f64 = 0.1;
    let mut values: Vec<f64> = column.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    let (Some(&least), Some(&most)) = (values.first(), values.last()) else { return [0.0; 2] };
    let distinct = values.chunk_by(|a, b| a == b).count();
    let are_codes =
        distinct <= MOST_CODES.min(values.len() / 2) && values.iter().all(|value| value.fract() == 0.0);
    if are_codes || least == most {
        return [least, most];
    }
    let margin = MARGIN * (most - least);
    let step = 10_f64.powf(margin.log10().floor());
    let [low, high] = [((least - margin) / step).floor() * step, ((most + margin) / step).ceil() * step];
    // A negative number is a common code for "unknown".
    [if least >= 0.0 { low.max(0.0) } else { low }, high]
}
