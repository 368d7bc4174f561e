//! Every model in every fold, for the true outcome and for shuffled ones.

use serde::{Deserialize, Serialize};

use super::{DefaultModel, FoldAblation, Metric, measure};
use crate::data::{Response, pick};
use crate::kernel::one_for_each_thread;
use crate::learn::folds::{Split, shuffle_within, shuffled};
use crate::learn::metrics::discrimination;
use crate::pathway::{
    Candidate, Feature, FoldPrediction, GeneStatistics, Model, Omics, Protocol, WalkSettings, predict_fold,
};
use crate::random::Seed;
use crate::risk::Explanation;
use crate::{Observer, Result};

/// For each model, then each metric, the value in each fold.
pub(super) type FoldValues = Vec<Vec<Vec<f64>>>;

/// How the paper's models choose their features: a [`Protocol`] that has yet to see the data.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Search {
    Nested,
    Top(usize),
    Published,
}

/// Models, and the folds to try them on.
#[allow(missing_docs)]
pub struct CrossValidation<'a> {
    pub omics: &'a Omics,
    pub models: &'a [Model],
    /// It comes after `models` in every list.
    pub default: Option<DefaultModel<'a>>,
    pub settings: WalkSettings,
    pub search: Search,
    pub response: &'a Response,
    pub splits: &'a [Split],
    /// The days at which survival predictions are judged.
    pub horizons: &'a [f64],
    pub seed: Seed,
}

/// The result of one fold.
#[derive(Serialize, Deserialize)]
pub struct Fold {
    /// Of each model.
    pub predictions: Vec<FoldPrediction>,
    /// If the default model runs.
    pub ablation: Option<FoldAblation>,
}

/// The scores of one shuffle.
#[derive(Serialize, Deserialize)]
pub struct Shuffle {
    pub(super) values: FoldValues,
    /// With covariates, the default model's discrimination in each fold when only the omics are shuffled.
    pub(super) of_omics: Option<Vec<f64>>,
}

impl CrossValidation<'_> {
    /// The number of models, the default one included.
    pub fn size(&self) -> usize {
        self.models.len() + usize::from(self.default.is_some())
    }

    /// The splits of each repeat.
    pub fn repeats(&self) -> Vec<&[Split]> {
        self.splits.chunk_by(|a, b| a.repeat == b.repeat).collect()
    }

    /// Some of the splits, with the true outcome.
    pub fn folds(&self, splits: &[usize], observer: &dyn Observer) -> Result<Vec<Fold>> {
        observer.begin("Cross-validating", splits.len());
        self.predict(self.response, &pick(self.splits, splits), observer)
    }

    /// The shuffles with these numbers, each on the folds of one repeat.
    pub fn shuffles(&self, shuffles: &[usize], observer: &dyn Observer) -> Result<Vec<Shuffle>> {
        let (repeats, truth) = (self.repeats(), self.response);
        let splits_of = |shuffle: usize| repeats[shuffle % repeats.len()];
        let steps = shuffles.iter().map(|&shuffle| splits_of(shuffle).len()).sum();
        observer.begin("Cross-validating shuffled outcomes", steps);
        let of_shuffle = |&shuffle: &usize| {
            let (splits, seed) = (splits_of(shuffle), self.seed.branch("shuffle", shuffle));
            let response = shuffled(truth, splits, seed);
            let folds = self.predict(&response, splits, observer)?;
            let of_omics =
                self.default.as_ref().filter(|_| !truth.covariates.names.is_empty()).map(|default| {
                    // The covariates stay with the outcome, so that only the omics lose their meaning.
                    let moved = truth.subset(&shuffle_within(truth, splits, seed));
                    let response = Response { patients: truth.patients.clone(), ..moved };
                    one_for_each_thread(splits, |split| {
                        let (prediction, _) = default.predict(&response, split, self.seed);
                        discrimination(&response.outcome.subset(&split.test), &prediction.scores)
                    })
                });
            Ok(Shuffle { values: self.values(&response, splits, &folds), of_omics })
        };
        shuffles.iter().map(of_shuffle).collect()
    }

    fn predict(&self, response: &Response, splits: &[Split], observer: &dyn Observer) -> Result<Vec<Fold>> {
        let Self { omics, models, settings, seed, .. } = *self;
        let on_everyone;
        let protocol = match self.search {
            Search::Nested => Protocol::Nested,
            Search::Top(top) => Protocol::Top(top),
            Search::Published => {
                let everyone = omics.complete(&response.everyone());
                on_everyone = GeneStatistics::fit(omics, Some(&response.unadjusted()), &everyone);
                Protocol::Published(&on_everyone)
            }
        };
        let predict = |split: &Split| {
            observer.advance(0)?;
            let mut predictions = predict_fold(omics, response, split, models, &settings, protocol, seed);
            let (of_default, ablation) =
                self.default.as_ref().map(|default| default.predict(response, split, seed)).unzip();
            predictions.extend(of_default);
            observer.advance(1).map(|()| Fold { predictions, ablation })
        };
        one_for_each_thread(splits, predict).into_iter().collect()
    }

    pub(super) fn values(&self, response: &Response, splits: &[Split], folds: &[Fold]) -> FoldValues {
        let of_model = |model: usize| {
            let of_fold = |(split, fold): (&Split, &Fold)| {
                let [training, test] =
                    [&split.training, &split.test].map(|samples| response.outcome.subset(samples));
                let FoldPrediction { scores, baseline, .. } = &fold.predictions[model];
                measure(&training, &test, scores, baseline.as_ref(), self.horizons)
            };
            let folds: Vec<Vec<f64>> = splits.iter().zip(folds).map(of_fold).collect();
            (0..folds[0].len()).map(|metric| folds.iter().map(|fold| fold[metric]).collect()).collect()
        };
        (0..self.size()).map(of_model).collect()
    }

    /// Whether a fold that was stored can be that of this split.
    pub fn is_fold(&self, split: usize, Fold { predictions, ablation }: &Fold) -> bool {
        let (split, layers) = (&self.splits[split], &self.omics.layers);
        let pathways = self.omics.members().len();
        let is_known = |candidate: &Candidate| match *candidate {
            Candidate::Gene(Feature { layer, row }) => {
                layers.get(layer).is_some_and(|layer| row < layer.values.features())
            }
            Candidate::Pathway { pathway, layer, .. } => {
                pathway < pathways && layer.is_none_or(|layer| layer < layers.len())
            }
        };
        let is_prediction = |FoldPrediction { scores, chosen, .. }: &FoldPrediction| {
            scores.len() == self.response.outcome.contrasts()
                && scores.iter().all(|scores| scores.len() == split.test.len())
                && chosen.iter().all(is_known)
        };
        let explains = |(FoldAblation { explained, .. }, default): (&FoldAblation, &DefaultModel)| {
            let fits = |sample: &Explanation| {
                sample.parts.len() == 1 + default.layers.len()
                    && sample.pathways.iter().all(|&(at, _)| at < pathways)
            };
            explained.len() == if split.repeat == 0 { split.test.len() } else { 0 }
                && explained.iter().all(fits)
        };
        predictions.len() == self.size()
            && predictions.iter().all(is_prediction)
            && ablation.is_some() == self.default.is_some()
            && ablation.as_ref().zip(self.default.as_ref()).is_none_or(explains)
    }

    /// The same for a shuffle.
    pub fn is_shuffle(&self, Shuffle { values, .. }: &Shuffle) -> bool {
        let metrics = Metric::all(&self.response.outcome, self.horizons).len();
        values.len() == self.size() && values.iter().all(|model| model.len() == metrics)
    }
}
