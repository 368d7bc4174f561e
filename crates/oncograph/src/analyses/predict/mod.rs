//! `predict`: scores new samples with a stored model.

mod activities;
mod doubts;
mod inputs;
mod tables;
mod validation;

use std::collections::BTreeSet;

use oncograph_core::data::name_key;
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::learn::metrics::Scores;
use oncograph_core::risk::Drift;
use oncograph_core::{Observer, Result, ensure};
use oncograph_io::store::Model;
use oncograph_io::store::model::TrainedModel;
use oncograph_io::words::list;
use oncograph_io::{Input, store};
use oncograph_results::statements::Finding;
use oncograph_results::tables::PredictTables;
use oncograph_results::{Kind, Methods, Results};

use self::doubts::{Doubt, withholding};
use self::inputs::NewData;
use self::tables::{drift_table, prediction_table, summed_activities};
use crate::analyses::shared::risk::contributions;
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::settings;
use crate::study::{Horizon, Study};

/// With fewer samples, their means and standard deviations are too rough to standardise by.
const LEAST_TO_STANDARDISE: usize = 10;

settings! {
    /// Score new patients with a stored model; with their outcome, validate it
    pub struct Predict: "Prediction" {
        /// The model.ogm of `train` or the activity.ogm of `pathways`, or its folder
        [Subject, Stored] model: Input as "MODEL",
        /// Standardise each feature on these samples, for data from another platform; scores then depend on who is in the file
        standardise: bool,
        /// The times for which to give the chance of survival, such as 18m,2y [default: 1, 3, 5 and 10 years, as far as the training patients were followed]
        times: Vec<Horizon> as "A,B",
    }
}

impl Analysis for Predict {
    const KIND: Kind = Kind::Predict;
    type Tables = PredictTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<PredictTables>> {
        let model = Model::open(&mut self.model.clone())?;
        if cohort.study.graph.is_some() || cohort.study.pathways.is_some() || cohort.study.ppi.is_some() {
            cohort.note("the model holds the graph, pathways and interactions that it was trained with, and uses no others".into());
        }
        Ok(move || {
            job.begin("Scoring", 0);
            match &*model {
                Model::Risk(model) => risks(model, cohort, self, job),
                Model::Activity(model) => activities::score(model, cohort, self),
            }
        })
    }

    fn memory(&self, size: &Size) -> f64 {
        60.0 + 16.0 * size.values + 80e3 * size.samples
    }

    fn methods(&self, _: &PredictTables, _: &Study, methods: &mut Methods) {
        let how = if self.standardise { ", after standardising each feature in the new cohort" } else { "" };
        methods.say(format!("Patients were scored with a stored model{how}."));
    }

    /// The model says which covariates it needs, and the new cohort may lack them.
    fn load(&mut self, file: Study, given: Study, job: &Job) -> Result<Cohort> {
        let as_given = self.model.data.is_some().then(|| self.model.clone());
        require_covariates(&*Model::open(&mut self.model)?, &given.covariates)?;
        let cohort = Cohort::load(Study { covariates: Vec::new(), ..file.overridden_by(given)? }, job)?;
        cohort.read(&as_given.unwrap_or(self.model.path.clone().into()), store::digest)?;
        Ok(cohort)
    }
}

/// Refuses covariates other than those that a model was trained with. To name none is to take those.
fn require_covariates(model: &Model, named: &[String]) -> Result<()> {
    let trained: Vec<&String> = match model {
        Model::Risk(model) => model.covariates.iter().map(|(name, _)| name).collect(),
        Model::Activity(_) => Vec::new(),
    };
    let keys: BTreeSet<_> = trained.iter().map(|name| name_key(name)).collect();
    ensure!(
        named.is_empty() || keys == named.iter().map(|name| name_key(name)).collect(),
        "the model takes {}, and ⟨covariates⟩ cannot change that; leave it out, or train a model with {}",
        if trained.is_empty() { "no covariates".into() } else { list(&trained, 20) },
        list(named, 20)
    );
    Ok(())
}

struct Scored {
    scores: Scores,
    /// For each sample, why its absolute probabilities would be wrong.
    withheld: Vec<Option<Doubt>>,
    /// For each layer, each sample's drift from the training samples, if it has the layer.
    drifts: Vec<Vec<Option<Drift>>>,
}

fn risks(
    model: &TrainedModel,
    cohort: &Cohort,
    options: &Predict,
    job: &Job,
) -> Result<Results<PredictTables>> {
    ensure!(
        options.times.is_empty() || model.weights.baseline.is_some(),
        "⟨times⟩ is for a model of survival, and this one predicts classes; leave it out"
    );
    let inputs = NewData::new(model, cohort)?;
    let (ids, layers): (_, Vec<Option<&BlockedMatrix>>) =
        (cohort.ids(&inputs.selection.used), inputs.layers.iter().map(Option::as_ref).collect());
    let everyone: Vec<usize> = (0..ids.len()).collect();
    let as_trained = model.weights.apply(&layers, &inputs.covariates, &everyone);
    let withheld = doubts::doubts(model, &as_trained, &inputs);
    let has_drifted = |layer: usize, drift: &Drift| model.weights.layers[layer].has_drifted(drift);
    let drift = drift_table(&model.layers, &as_trained.drifts, has_drifted, &ids);
    let drifts = as_trained.drifts.clone();

    if options.standardise {
        require_enough_to_standardise(layers.iter().flatten().copied())?;
    }
    let standardised = options.standardise.then(|| model.weights.standardised_on(&layers));
    let applied = standardised
        .as_ref()
        .map_or(as_trained, |weights| weights.apply(&layers, &inputs.covariates, &everyone));
    let members: Vec<_> = model.pathways.iter().map(|pathway| &pathway.members[..]).collect();
    let mut explained =
        standardised.as_ref().unwrap_or(&model.weights).explain(&applied, &layers, &everyone, &members);
    let mut scored = Scored { scores: applied.scores(|_| true), withheld, drifts };
    for sample in
        everyone.iter().copied().filter(|&sample| matches!(scored.withheld[sample], Some(Doubt::Unscored)))
    {
        scored.scores.iter_mut().for_each(|scores| scores[sample] = f64::NAN);
        explained[sample].parts.fill(f64::NAN);
        explained[sample].pathways.clear();
    }
    let tables = PredictTables {
        predictions: prediction_table(model, &scored, (&ids, &explained), options),
        activity: summed_activities(model, &applied, &layers, &ids)?,
        pathway_contributions: contributions(&ids, &model.pathways, &explained),
        drift,
        samples: inputs.selection.table(cohort),
        ..PredictTables::default()
    };
    let mut results = Results { tables, ..Results::default() };
    let samples = scored.scores[0].iter().filter(|score| !score.is_nan()).count();
    results.say(Finding::Predicted {
        samples,
        model: model.name.clone(),
        outcome: model.outcome_column.clone(),
        training: model.samples,
    });
    results.manifest.warnings =
        withholding("probabilities", scored.withheld.iter().flatten().map(Doubt::reason));
    if cohort.study.has_outcome() {
        match validation::add(&mut results, model, cohort, (&scored, &inputs.selection), job.seed()) {
            Err(refusal) if cohort.outcome_was_found() => {
                results.say(Finding::NoValidation { refusal: refusal.message() })
            }
            validated => validated?,
        }
    }
    results.say(Finding::ResearchOnly);
    Ok(results)
}

/// Refuses `standardise` where it has too few samples to go by.
fn require_enough_to_standardise<'a>(mut layers: impl Iterator<Item = &'a BlockedMatrix>) -> Result<()> {
    let present = |layer: &BlockedMatrix| (0..layer.samples()).filter(|&sample| layer.has(sample)).count();
    ensure!(
        layers.all(|layer| present(layer) >= LEAST_TO_STANDARDISE),
        "⟨standardise⟩ needs at least {LEAST_TO_STANDARDISE} samples in each layer; leave it out"
    );
    Ok(())
}
