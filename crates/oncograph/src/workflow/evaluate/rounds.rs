//! The work of an evaluation: every model in every fold, for the true outcome and for shuffled ones.

use oncograph_core::Observer;
use oncograph_core::data::{Response, pick};
use oncograph_core::kernel::one_for_each_thread;
use oncograph_core::learn::folds::{Split, shuffle_within, shuffled};
use oncograph_core::learn::metrics::discrimination;
use oncograph_core::pathway::{self, Evidence, FoldPrediction, Omics, predict_fold};
use serde::{Deserialize, Serialize};

use super::default::{DefaultModel, Insight};
use super::{Plan, Protocol};
use crate::workflow::scoring::metrics;
use crate::{Job, Result};

/// For each model, then each metric, the value in each fold.
pub(super) type FoldValues = Vec<Vec<Vec<f64>>>;

/// Each model's prediction in one fold, and more of the default model if it runs.
pub(super) type Fold = (Vec<FoldPrediction>, Option<Insight>);

/// The predictions of every model in some folds, for one outcome.
pub(super) struct Round<'a> {
    response: Response,
    splits: &'a [Split],
    /// For each split, then each model.
    pub predictions: Vec<Vec<FoldPrediction>>,
    /// For each split, if the default model runs.
    pub insights: Vec<Insight>,
}

/// The scores of one shuffle.
#[derive(Serialize, Deserialize)]
pub(super) struct Shuffle {
    pub values: FoldValues,
    /// With covariates, the default model's discrimination in each fold when only the omics are shuffled.
    pub of_omics: Option<Vec<f64>>,
}

impl<'a> Round<'a> {
    pub fn new(response: Response, splits: &'a [Split], folds: Vec<Fold>) -> Self {
        let (predictions, insights): (_, Vec<Option<Insight>>) = folds.into_iter().unzip();
        Self { response, splits, predictions, insights: insights.into_iter().flatten().collect() }
    }

    pub fn values(&self, plan: &Plan) -> FoldValues {
        let of_model = |model: usize| {
            let of_fold = |(split, fold): (&Split, &Vec<FoldPrediction>)| {
                let [training, test] =
                    [&split.training, &split.test].map(|samples| self.response.outcome.subset(samples));
                metrics(&training, &test, &fold[model].scores, fold[model].baseline.as_ref(), &plan.horizons)
            };
            let folds: Vec<Vec<f64>> = self.splits.iter().zip(&self.predictions).map(of_fold).collect();
            (0..folds[0].len()).map(|metric| folds.iter().map(|fold| fold[metric]).collect()).collect()
        };
        (0..plan.names.len()).map(of_model).collect()
    }
}

impl Plan<'_> {
    /// The published protocol is always shown beside a shuffle of each repeat.
    pub(super) fn shuffles(&self) -> usize {
        let is_published = self.options.protocol == Protocol::Published;
        self.options.permutations.max(if is_published { self.repeats().len() } else { 0 })
    }

    fn repeats(&self) -> Vec<&[Split]> {
        self.splits.chunk_by(|a, b| a.repeat == b.repeat).collect()
    }
}

/// What the models learn from.
pub(super) struct Data<'a> {
    pub plan: &'a Plan<'a>,
    pub omics: &'a Omics,
    pub default: Option<&'a DefaultModel<'a>>,
}

impl Data<'_> {
    /// Some of the plan's splits, with the true outcome.
    pub fn folds(&self, splits: &[usize], job: &Job) -> Result<Vec<Fold>> {
        job.begin("Cross-validating", splits.len());
        self.predict(&self.plan.response, &pick(&self.plan.splits, splits), job)
    }

    /// Some of the plan's shuffles, each on the folds of one repeat.
    pub fn shuffles(&self, shuffles: &[usize], job: &Job) -> Result<Vec<Shuffle>> {
        let (repeats, truth) = (self.plan.repeats(), &self.plan.response);
        let splits_of = |shuffle: usize| repeats[shuffle % repeats.len()];
        job.begin(
            "Cross-validating shuffled outcomes",
            shuffles.iter().map(|&own| splits_of(own).len()).sum(),
        );
        let of_shuffle = |&shuffle: &usize| {
            let (splits, seed) = (splits_of(shuffle), job.seed().branch("shuffle", shuffle));
            let response = shuffled(truth, splits, seed);
            let folds = self.predict(&response, splits, job)?;
            let of_omics = self.default.filter(|_| !truth.covariates.names.is_empty()).map(|default| {
                // The covariates stay with the outcome, so that only the omics lose their meaning.
                let moved = truth.subset(&shuffle_within(truth, splits, seed));
                let response = Response { patients: truth.patients.clone(), ..moved };
                one_for_each_thread(splits, |split| {
                    let (prediction, _) = default.predict(&response, split, job.seed());
                    discrimination(&response.outcome.subset(&split.test), &prediction.scores)
                })
            });
            Ok(Shuffle { values: Round::new(response, splits, folds).values(self.plan), of_omics })
        };
        shuffles.iter().map(of_shuffle).collect()
    }

    fn predict(&self, response: &Response, splits: &[Split], job: &Job) -> Result<Vec<Fold>> {
        let Self { plan: Plan { options, models, design, .. }, omics, default } = self;
        let on_everyone = (options.protocol == Protocol::Published).then(|| {
            Evidence::fit(omics, Some(&response.unadjusted()), &omics.complete(&response.everyone()))
        });
        let protocol = match (&on_everyone, options.top) {
            (Some(evidence), _) => pathway::Protocol::Published(evidence),
            (None, Some(top)) => pathway::Protocol::Top(top),
            (None, None) => pathway::Protocol::Nested,
        };
        let predict = |split: &Split| {
            job.advance(0)?;
            let mut predictions =
                predict_fold(omics, response, split, models, &design.settings, protocol, job.seed());
            let (own, insight) = default.map(|default| default.predict(response, split, job.seed())).unzip();
            predictions.extend(own);
            job.advance(1)?;
            Ok((predictions, insight))
        };
        one_for_each_thread(splits, predict).into_iter().collect()
    }
}
