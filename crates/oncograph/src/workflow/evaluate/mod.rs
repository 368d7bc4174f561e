//! `evaluate`: how well each model predicts patients that it has not seen.

mod models;
mod tables;

use oncograph_core::data::Response;
use oncograph_core::learn::folds::{Split, check_enough, shuffled};
use oncograph_core::learn::metrics::can_be_scored;
use oncograph_core::pathway::{self, Evidence, FoldPrediction, Model, Omics, predict_fold};
use oncograph_core::{Observer, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::tables::Results;
use super::design::{Design, WalkOptions};
use crate::error::invalid;
use crate::{Analysis, Cohort, Job, Result};

/// Repeats and permutations past this would run for days.
const MOST_ROUNDS: usize = 10_000;

/// What may be learned from whom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Protocol {
    /// Everything is learned from the training patients of each fold
    Nested,
    /// As Kim et al. did, which leaks and scores high on shuffled outcomes too
    Published,
}

/// The options of [`evaluate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Evaluation", about = None, long_about = None))]
pub struct EvaluateOptions {
    /// `all`, or some of: clinical, genes, genes-LAYER, idrw, idrw-anti, drw-LAYER, drw-concat, mean, median [default: idrw, genes, and clinical if there are covariates]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub models: Vec<String>,
    /// Folds in each repeat
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().folds))]
    pub folds: usize,
    /// Repeats, each with new folds
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().repeats))]
    pub repeats: usize,
    /// Clinical columns that give the folds, one column for each repeat
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub split_by: Vec<String>,
    /// Also score this many shuffles of the outcome, for the level of chance and a p
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().permutations))]
    pub permutations: usize,
    /// What may be learned from whom
    #[cfg_attr(feature = "cli", arg(long, default_value = "nested", ignore_case = true))]
    pub protocol: Protocol,
    /// Keep the N best-ranked pathways or genes, in place of the greedy search
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    /// How genes are tested and the graph is walked.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub walk: WalkOptions,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            folds: 5,
            repeats: 10,
            split_by: Vec::new(),
            permutations: 0,
            protocol: Protocol::Nested,
            top: None,
            walk: WalkOptions::default(),
        }
    }
}

/// Cross-validates models on the same folds.
///
/// Tables: `metrics`, `fold_metrics`, `predictions`, `selected`, `samples`.
pub fn evaluate(cohort: &Cohort, options: &EvaluateOptions, job: &Job) -> Result<Analysis> {
    Plan::new(cohort, options, job)?.run(job)
}

pub(super) struct Plan<'a> {
    design: Design<'a>,
    options: &'a EvaluateOptions,
    response: Response,
    names: Vec<String>,
    models: Vec<Model>,
    splits: Vec<Split>,
}

/// The predictions of every model in some folds, for the true outcome or a shuffled one.
struct Round<'a> {
    response: Response,
    splits: &'a [Split],
    /// For each split, then each model.
    predictions: Vec<Vec<FoldPrediction>>,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &'a EvaluateOptions, job: &Job) -> Result<Self> {
        ensure!((1..=MOST_ROUNDS).contains(&options.repeats), "--repeats must be from 1 to {MOST_ROUNDS}");
        ensure!(options.permutations <= MOST_ROUNDS, "--permutations must be at most {MOST_ROUNDS}");
        ensure!(options.top.is_none_or(|top| (1..=200).contains(&top)), "--top must be from 1 to 200");
        ensure!(
            options.top.is_none() || options.protocol == Protocol::Nested,
            "--protocol published has its own search; leave out --top"
        );
        let design =
            Design::new(cohort, &options.walk, models::need_walk(&options.models), &options.split_by)?;
        let response = design.response.clone();
        let response = response.ok_or_else(|| {
            invalid("evaluate needs an outcome; give --clinical with --time and --event, or with --class")
        })?;
        let (names, models) = models::resolve(&options.models, &design)?.into_iter().unzip();
        let splits = if options.split_by.is_empty() {
            check_enough(&response, options.folds)?;
            Split::stratified(&response, options.folds, options.repeats, job.seed())
        } else {
            given_splits(&design, &response, &options.split_by)?
        };
        Ok(Self { design, options, response, names, models, splits })
    }

    pub fn run(self, job: &Job) -> Result<Analysis> {
        let repeats: Vec<&[Split]> = self.splits.chunk_by(|a, b| a.repeat == b.repeat).collect();
        let is_published = self.options.protocol == Protocol::Published;
        let shuffles = self.options.permutations.max(if is_published { repeats.len() } else { 0 });
        let shuffled_splits = |shuffle: usize| repeats[shuffle % repeats.len()];
        job.begin(
            "Cross-validating",
            self.splits.len() + (0..shuffles).map(|i| shuffled_splits(i).len()).sum::<usize>(),
        );
        let omics = self.design.omics();
        let observed = self.round(&omics, self.response.clone(), &self.splits, job)?;
        let mut results = Results::new(&self, observed);
        for shuffle in 0..shuffles {
            let splits = shuffled_splits(shuffle);
            let response = shuffled(&self.response, splits, job.seed().branch("shuffle", shuffle));
            results.add_shuffled(&self.round(&omics, response, splits, job)?);
        }
        let leak = "the published protocol lets the test patients choose the genes and pathways, so its scores do not hold for new patients; compare each with its score on shuffled outcomes";
        Ok(Analysis::new("evaluate", self.options, job)
            .of(self.design.cohort)
            .with_summary(results.summary())
            .with_warnings(is_published.then(|| leak.to_owned()))
            .with_table("metrics", results.metrics())
            .with_table("fold_metrics", results.fold_metrics())
            .with_table("predictions", results.predictions())
            .with_table("selected", results.selected())
            .with_table("samples", self.design.selection.table(self.design.cohort)))
    }

    fn round<'s>(
        &self,
        omics: &Omics,
        response: Response,
        splits: &'s [Split],
        job: &Job,
    ) -> Result<Round<'s>> {
        let leaks = self.options.protocol == Protocol::Published;
        let on_everyone =
            leaks.then(|| Evidence::fit(omics, Some(&response.unadjusted()), &response.everyone()));
        let protocol = match (&on_everyone, self.options.top) {
            (Some(evidence), _) => pathway::Protocol::Published(evidence),
            (None, Some(top)) => pathway::Protocol::Top(top),
            (None, None) => pathway::Protocol::Nested,
        };
        let predict = |split: &Split| {
            let predictions = predict_fold(
                omics,
                &response,
                split,
                &self.models,
                &self.design.settings,
                protocol,
                job.seed(),
            );
            job.advance(1).map(|()| predictions)
        };
        let predictions =
            splits.par_iter().with_max_len(1).map(predict).collect::<oncograph_core::Result<_>>()?;
        Ok(Round { response, splits, predictions })
    }
}

/// One repeat for each column, whose values name the folds.
fn given_splits(design: &Design, response: &Response, columns: &[String]) -> Result<Vec<Split>> {
    let mut splits = Vec::new();
    for (repeat, column) in columns.iter().enumerate() {
        let (levels, folds) = design.cohort.clinical_levels(column, &design.selection.used)?;
        let folds: Vec<usize> = folds.into_iter().flatten().collect();
        ensure!(
            levels.len() >= 2,
            "the column `{column}` puts all patients in one fold; give --split-by a column with at least two values"
        );
        for samples in response.by_patient() {
            ensure!(
                samples.iter().all(|&sample| folds[sample] == folds[samples[0]]),
                "the column `{column}` puts samples of {} in different folds, which would leak; give each patient one fold",
                design.cohort.samples[design.selection.used[samples[0]]].patient
            );
        }
        let own = Split::from_assignment(repeat, &folds);
        ensure!(
            own.iter().any(|split| can_be_scored(&response.outcome.subset(&split.test))),
            "no fold of the column `{column}` has patients with different outcomes to compare; give --split-by a column with larger, mixed folds"
        );
        splits.extend(own);
    }
    Ok(splits)
}
