//! `train`: fits a model on every patient, and stores it for `predict`.

use std::sync::Arc;

use oncograph_core::data::Outcome;
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::pathway::{Model, Protocol, predict_fold};
use oncograph_core::risk::RiskModel;
use oncograph_core::{Observer, Result, ensure, require};
use oncograph_io::store;
use oncograph_io::store::model::TrainedModel;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{Block, DEFAULT_MODEL, TrainTables};
use oncograph_results::{Kind, Methods, Results};

use crate::analyses::shared::methods::model_knowledge;
use crate::analyses::shared::models::{resolve, scope};
use crate::analyses::shared::pathway_inputs::{InputLayer, PathwayInputs, Walk};
use crate::analyses::shared::risk::{predictors, risk_layers, singles_out, trained_pathways};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::settings;
use crate::study::{Horizon, Study};

settings! {
    /// Fit a model on every patient, and store it
    pub struct Train: "Training" {
        /// One of the models of `evaluate`, other than median
        model: String as "NAME" = DEFAULT_MODEL.into(),
        ..walk: Walk,
    }
}

impl Analysis for Train {
    const KIND: Kind = Kind::Train;
    type Tables = TrainTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<TrainTables>> {
        let names = [self.model.trim().to_lowercase()];
        require!(
            names[0] != "all" && names[0] != "median",
            "⟨model⟩ takes one model that is linear in the genes, not `{}`",
            self.model
        );
        let inputs = PathwayInputs::new(cohort, &self.walk, scope(&names), &[])?;
        let named = check(&inputs, &names)?;
        let [name] = names;
        Ok(move || Ok(summarise(&inputs, fit(&inputs, name, named, job)?)))
    }

    fn memory(&self, size: &Size) -> f64 {
        40.0 + 9.0 * size.values + 35e3 * size.samples + size.of_fit()
    }

    fn methods(&self, tables: &TrainTables, study: &Study, methods: &mut Methods) {
        methods.say(format!("A final model ({}) was fitted on all patients with the outcome.", self.model));
        let has = |block| tables.blocks.iter().any(|row| row.block == block);
        model_knowledge(&self.walk, ["pathways", "network"].map(has), study, methods);
    }
}

fn summarise(inputs: &PathwayInputs, model: TrainedModel) -> Results<TrainTables> {
    let blocks = model.weights.blocks.iter().zip(model.weights.block_weights()).map(|(block, weight)| {
        let features = block.weights[0].iter().filter(|&&weight| weight != 0.0).count();
        Block { layer: &model.layers[block.layer].name, block: block.source.name(), features, weight }
    });
    let tables = TrainTables { blocks: blocks.collect(), samples: inputs.selection.table(inputs.cohort) };
    let blocks: Vec<_> =
        tables.blocks.iter().map(|row| (row.layer.into(), row.block.into(), row.weight)).collect();
    let mut results = Results { tables, ..Results::default() };
    let describe =
        |response| Finding::Cohort { patients: inputs.cohort.describe(response, &inputs.selection) };
    results.say(inputs.response.as_ref().map(describe));
    let (is_mixture, has_covariates) =
        (model.name == DEFAULT_MODEL && !blocks.is_empty(), !model.covariates.is_empty());
    results.say(is_mixture.then_some(Finding::Mixture { blocks, has_covariates }));
    results.manifest.findings.extend([Finding::HowToPredict, Finding::ResearchOnly]);
    results.attach(store::model::FILE_NAME, Arc::new(store::Model::Risk(model)));
    results
}

/// Refuses data that the named model cannot learn from, and returns it unless it is the default one.
fn check(inputs: &PathwayInputs, names: &[String]) -> Result<Option<Model>> {
    let cohort = inputs.cohort;
    let response = inputs.require_response("train")?;
    if let Outcome::Survival(survival) = &response.outcome {
        cohort.require_time_unit(survival)?;
    }
    let named =
        resolve(names, inputs, super::evaluate::Evaluate::default().hidden)?.first().map(|&(_, model)| model);
    if named.is_none_or(|model| model == Model::Clinical) {
        predictors(inputs)?;
    }
    if let Some(class) = &cohort.study.class {
        ensure!(
            !singles_out(inputs, class, 1)?,
            "the classes of `{class}` are single patients, whose ids the model would hold; choose another ⟨class⟩"
        );
    }
    Ok(named)
}

fn fit(inputs: &PathwayInputs, name: String, named: Option<Model>, job: &Job) -> Result<TrainedModel> {
    let (cohort, response) = (inputs.cohort, inputs.require_response("train")?);
    job.begin("Training", 0);
    let (omics, everyone) = (inputs.omics(), response.everyone());
    let weights = match named {
        None => RiskModel::fit(
            &risk_layers(inputs, &omics, &inputs.other_layers())?,
            response,
            &everyone,
            job.seed(),
        ),
        Some(model) => {
            let split = Split { repeat: 0, fold: 0, training: everyone, test: Vec::new() };
            let fitted = &predict_fold(
                &omics,
                response,
                &split,
                &[model],
                &inputs.settings,
                Protocol::Nested,
                job.seed(),
            )[0];
            ensure!(
                model == Model::Clinical || !fitted.chosen.is_empty(),
                "`{name}` found no significant gene to build on; train the default model"
            );
            RiskModel::from_selection(&omics.layers, &split.training, fitted)
        }
    };
    let (classes, horizons) = match &response.outcome {
        Outcome::Classes(classes) => (classes.names.clone(), Vec::new()),
        Outcome::Survival(survival) => (Vec::new(), horizons(survival)),
    };
    Ok(TrainedModel {
        name,
        samples: response.patients.len(),
        outcome_column: cohort.study.outcome_column(),
        event_column: cohort.study.event.clone(),
        is_overall_survival: cohort.has_overall_survival(),
        group_horizon: cohort.study.horizon.map(Horizon::days),
        classes,
        horizons,
        covariates: if weights.covariates.is_empty() {
            Vec::new()
        } else {
            cohort.encodings(&inputs.selection.used)?
        },
        ranges: response
            .covariates
            .columns
            .iter()
            .take(weights.covariates.len())
            .map(|column| covered(column))
            .collect(),
        layers: inputs.every_layer().take(weights.layers.len()).map(InputLayer::trained).collect(),
        pathways: trained_pathways(inputs, &omics),
        weights,
    })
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
