//! `classify`: how well ΔPCC, or expression, tells the tumours of unseen patients from normal tissue.

mod fold;
mod tables;

use oncograph_core::Error::Invalid;
use oncograph_core::data::{Classes, EdgeList, Outcome, Response};
use oncograph_core::learn::folds::{Split, check_enough};
use oncograph_core::patient::Reference;
use oncograph_core::{Observer, ensure};
use serde::{Deserialize, Serialize};

use self::fold::{Fold, Prediction};
use self::tables::Results;
use super::cost;
use super::graph_tables::DEFAULT_MIN_R;
use super::propagate::Inputs;
use super::shards::Portion;
use crate::cohort::{Layer, Role, Selection};
use crate::error::invalid;
use crate::words::count;
use crate::{Analysis, Cohort, Error, Job, Result};

const MOST_REPEATS: usize = 1000;
/// Memory and time grow with the square of the samples.
const MOST_SAMPLES: usize = 10_000;

/// The features that a classifier is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Classifier {
    /// ΔPCC on the cancer background
    DeltaCancer,
    /// ΔPCC on the protein interactions
    DeltaString,
    /// ΔPCC among the top tenth of the propagated genes
    DeltaPropagated,
    /// The genes' expression
    Expression,
    /// The expression of the cancer background's genes, which is the control of delta-cancer
    ExpressionCancer,
    /// Every model that the data allows
    All,
}

impl Classifier {
    const EACH: [Self; 5] = [
        Self::DeltaCancer,
        Self::DeltaString,
        Self::DeltaPropagated,
        Self::Expression,
        Self::ExpressionCancer,
    ];

    fn name(self) -> &'static str {
        ["delta-cancer", "delta-string", "delta-propagated", "expression", "expression-cancer", "all"]
            [self as usize]
    }
}

/// The options of [`classify`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Classification", about = None, long_about = None))]
pub struct ClassifyOptions {
    /// The models to compare
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "A,B", value_delimiter = ',', default_value = "all", ignore_case = true)
    )]
    pub models: Vec<Classifier>,
    /// Folds in each repeat
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().folds))]
    pub folds: usize,
    /// Repeats, each with new folds
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().repeats))]
    pub repeats: usize,
    /// The |r| above which a pair is correlated, for the cancer background
    #[cfg_attr(feature = "cli", arg(long, value_name = "R", default_value_t = DEFAULT_MIN_R))]
    pub min_r: f64,
    /// The patients and the reference were measured together, although they differ as two batches do
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "cli", arg(long))]
    pub same_batch: bool,
}

impl Default for ClassifyOptions {
    fn default() -> Self {
        Self { models: vec![Classifier::All], folds: 5, repeats: 1, min_r: DEFAULT_MIN_R, same_batch: false }
    }
}

impl ClassifyOptions {
    fn includes(&self, model: Classifier) -> bool {
        self.models.is_empty() || self.models.contains(&Classifier::All) || self.models.contains(&model)
    }

    /// Turns what the data does not allow into a reason for skipping the model, unless the user named it.
    fn allow_failure<T>(&self, model: Classifier, result: Result<T>) -> Result<Attempt<T>> {
        match result {
            Err(Error::Core(Invalid(reason))) if !self.models.contains(&model) => {
                Ok(Err(format!("{} was skipped: {reason}.", model.name())))
            }
            result => result.map(Ok),
        }
    }
}

/// Something, or the sentence on why a model was skipped.
type Attempt<T> = std::result::Result<T, String>;

/// Cross-validates support vector machines on the same folds.
///
/// Tables: `metrics`, `fold_metrics`, `predictions`, `samples`.
pub fn classify(cohort: &Cohort, options: &ClassifyOptions, job: &Job) -> Result<Analysis> {
    Plan::new(cohort, options, job)?.run(&Portion::Whole, job)
}

/// The samples and their folds. Splits and `is_tumour` count along the selection.
pub(super) struct Plan<'a> {
    cohort: &'a Cohort,
    options: &'a ClassifyOptions,
    layer: &'a Layer,
    interactions: (EdgeList, String),
    selection: Selection,
    is_tumour: Vec<bool>,
    response: Response,
    splits: Vec<Split>,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &'a ClassifyOptions, job: &Job) -> Result<Self> {
        let ClassifyOptions { folds, repeats, min_r, .. } = *options;
        ensure!((1..=MOST_REPEATS).contains(&repeats), "--repeats must be from 1 to {MOST_REPEATS}");
        ensure!(
            (0.0..1.0).contains(&min_r),
            "--min-r is {min_r}; give a value from 0 to below 1, such as 0.8"
        );
        let layer = cohort.expression("classify")?;
        let normals = cohort.select(Role::Reference, &[layer]);
        ensure!(
            !normals.used.is_empty(),
            "{} has no normal samples to tell the tumours from; name them with --reference FILE or \
             --reference-where COLUMN=VALUE, or keep TCGA's (barcodes with -11) in the matrix",
            layer.path.display()
        );
        let selection = cohort.patients(&[layer])?.union(&normals, cohort);
        let size = selection.used.len();
        ensure!(
            size <= MOST_SAMPLES,
            "classify is limited to {MOST_SAMPLES} samples, and there are {size}; give fewer"
        );
        let is_tumour: Vec<bool> =
            selection.used.iter().map(|&sample| cohort.samples[sample].role == Role::Patient).collect();
        // Folds balance a patient by their last class, so this order spreads the scarce normals evenly.
        let classes = Classes {
            names: vec!["tumour".into(), "normal".into()],
            labels: is_tumour.iter().map(|&tumour| usize::from(!tumour)).collect(),
        };
        let response = Response {
            patients: cohort.patient_numbers(&selection.used),
            ..Response::new(Outcome::Classes(classes))
        };

        ensure!(folds >= 2, "cross-validation needs at least 2 folds, not {folds}");
        let too_few = |normals| {
            invalid(format!(
                "{} and {} are too few for {folds} folds: each fold needs both kinds to test, and {} of each to learn from; change --folds, or add samples",
                count(size - normals, "tumour"),
                count(normals, "normal sample"),
                Reference::MIN_SAMPLES + 1
            ))
        };
        check_enough(&response, folds).map_err(|_| too_few(normals.used.len()))?;
        let splits = Split::stratified(&response, folds, repeats, job.seed());
        let can_learn = |split: &Split| {
            let tumours = split.training.iter().filter(|&&sample| is_tumour[sample]).count();
            tumours.min(split.training.len() - tumours) > Reference::MIN_SAMPLES
        };
        if !splits.iter().all(can_learn) {
            return Err(too_few(normals.used.len()));
        }
        let interactions = cohort.interactions()?;
        Ok(Self { cohort, options, layer, interactions, selection, is_tumour, response, splits })
    }

    pub fn run(self, portion: &Portion, job: &Job) -> Result<Analysis> {
        let Self { cohort, options, .. } = self;
        job.reserve("classify", cost::bytes(cohort, "classify"))?;
        let [tumours, normals] = [true, false].map(|wanted| {
            let samples = self.selection.used.iter().zip(&self.is_tumour);
            samples.filter(|(_, is)| **is == wanted).map(|(&sample, _)| sample).collect::<Vec<_>>()
        });
        super::networks::trust::compare_samples(cohort, self.layer, &tumours, &normals, options.same_batch)?;
        let (mut skipped, mut layers) = (Vec::new(), None);
        let mut chosen: Vec<_> =
            Classifier::EACH.into_iter().filter(|&model| options.includes(model)).collect();
        if chosen.contains(&Classifier::DeltaPropagated) {
            let found = options.allow_failure(Classifier::DeltaPropagated, Inputs::new(cohort))?;
            layers = found.map_err(|reason| skipped.push(reason)).ok();
            chosen.retain(|&model| model != Classifier::DeltaPropagated || layers.is_some());
        }
        let predict = |splits: &[usize]| self.predict(splits, &chosen, layers.as_ref(), job);
        let fits = |split: usize, fold: &Vec<Attempt<Prediction>>| {
            let tested = self.splits[split].test.len();
            fold.len() == chosen.len() && fold.iter().flatten().all(|own| own.decisions.len() == tested)
        };
        let Some(folds) = portion.units(("folds", self.splits.len()), (cohort, job), fits, predict)? else {
            return Ok(portion.stored(cohort, job));
        };
        // A model is compared on all folds or on none.
        let mut models = Vec::new();
        for (position, &model) in chosen.iter().enumerate() {
            match folds.iter().map(|fold| fold[position].clone()).collect() {
                Ok(predictions) => models.push((model, predictions)),
                Err(reason) => skipped.push(reason),
            }
        }
        ensure!(!models.is_empty(), "no model could be fitted. {}", skipped.join(" "));
        let results = Results { plan: &self, models };
        Ok(Analysis::new("classify", options, job)
            .of(cohort)
            .with_summary(results.summary())
            .with_summary(skipped)
            .with_table("metrics", results.metrics())
            .with_table("fold_metrics", results.fold_metrics())
            .with_table("predictions", results.predictions())
            .with_table("samples", self.selection.table(cohort)))
    }

    /// For each of some splits, each model's prediction. A model that has failed once is not tried again.
    fn predict(
        &self,
        splits: &[usize],
        models: &[Classifier],
        layers: Option<&Inputs>,
        job: &Job,
    ) -> Result<Vec<Vec<Attempt<Prediction>>>> {
        job.begin("Classifying", splits.len() * models.len());
        let mut folds: Vec<Vec<Attempt<Prediction>>> = Vec::new();
        for &split in splits {
            let (fold, mut predictions) = (Fold::new(self, &self.splits[split], job)?, Vec::new());
            for (position, &model) in models.iter().enumerate() {
                predictions.push(match folds.last().map(|last| &last[position]) {
                    Some(Err(reason)) => Err(reason.clone()),
                    _ => self.options.allow_failure(model, fold.predict(model, layers))?,
                });
                job.advance(1)?;
            }
            folds.push(predictions);
        }
        Ok(folds)
    }
}
