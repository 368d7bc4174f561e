//! One fold of the paper's experiment: rank candidates, choose among them, fit a regression, predict.

use std::cell::{LazyCell, OnceCell};

use super::models::Learned;
use super::rewiring::rewired;
use super::{ActivityFormula, Candidate, GeneStatistics, Model, Omics, WalkSettings};
use crate::data::{Outcome, Response, pick};
use crate::learn::baseline::Baseline;
use crate::learn::folds::Split;
use crate::learn::metrics::Scores;
use crate::learn::regression::{Regression, Target};
use crate::learn::selection::{Trial, greedy};
use crate::random::Seed;

/// The greedy search goes through this many of the best-ranked candidates.
const CANDIDATES: usize = 50;
const INNER_FOLDS: usize = 4;

/// What may be learned from whom.
#[derive(Debug, Clone, Copy)]
pub enum Protocol<'a> {
    /// Everything from the training samples. The search is scored on inner folds, which each repeat the gene
    /// tests and the walk, since an activity always looks good in the samples that it was built from.
    Nested,
    /// Everything from the training samples, keeping this many of the best-ranked candidates without a search.
    Top(usize),
    /// As the authors did, which leaks: gene tests on all samples, given here, and a search scored on the test fold.
    Published(&'a GeneStatistics<'a>),
}

/// One model's result in one fold.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct FoldPrediction {
    /// For the test samples.
    pub scores: Scores,
    /// The candidates that it used.
    pub chosen: Vec<Candidate>,
    /// Their formulas.
    pub formulas: Vec<ActivityFormula>,
    /// The fit on them, or on the covariates.
    pub regression: Regression,
    /// For survival, what its risks meant in training.
    pub baseline: Option<Baseline>,
}

impl FoldPrediction {
    /// The risk group of the test sample at a position.
    pub fn risk_group(&self, position: usize) -> usize {
        self.baseline.as_ref().map_or(0, |baseline| baseline.group(self.scores[0][position]))
    }
}

/// Predicts the test samples by each model. Gene tests and walks are shared between the models, and only
/// [`Model::Clinical`] uses the covariates. The others learn from the samples that have every layer.
pub fn predict_fold(
    omics: &Omics,
    response: &Response,
    split: &Split,
    models: &[Model],
    settings: &WalkSettings,
    protocol: Protocol,
    seed: Seed,
) -> Vec<FoldPrediction> {
    let (unadjusted, everyone) = (response.unadjusted(), &split.training);
    let split = &Split { training: omics.complete(everyone), ..split.clone() };
    let is_rewired = models.iter().any(|model| matches!(model, Model::Rewired(_)));
    let rewired = if is_rewired {
        rewired(&omics.knowledge.edges, split.seed(seed).branch("rewiring", 0))
    } else {
        Vec::new()
    };
    let fit = |split: &Split| GeneStatistics::fit(omics, Some(&unadjusted), &split.training);
    let (on_graph, inner) = (OnceCell::new(), OnceCell::new());
    let outer = LazyCell::new(|| match protocol {
        Protocol::Published(on_everyone) => Learned::new(on_everyone, settings).rewired(&rewired),
        _ => Learned::new(on_graph.get_or_init(|| fit(split)), settings).rewired(&rewired),
    });
    let inner_splits = split.inner(response, INNER_FOLDS, seed);
    let searches = LazyCell::new(|| {
        let fit = |split: &Split| GeneStatistics::fit_quickly(omics, Some(&unadjusted), &split.training);
        let gene_stats: &Vec<GeneStatistics> = inner.get_or_init(|| inner_splits.iter().map(fit).collect());
        gene_stats
            .iter()
            .map(|gene_stats| Learned::new(gene_stats, settings).rewired(&rewired))
            .collect::<Vec<_>>()
    });

    let predict = |&model: &Model| {
        let (chosen, columns) = if model == Model::Clinical {
            (Vec::new(), response.covariates.columns.clone())
        } else {
            let mut ranked =
                outer.ranked(model, &unadjusted, &split.training, split.seed(seed).branch("ranking", 0));
            ranked.truncate(if let Protocol::Top(top) = protocol { top } else { CANDIDATES });
            let values = |learned: &Learned, candidates: &[Candidate]| {
                candidates.iter().map(|&one| learned.values(model, one)).collect()
            };
            let trial = |(learned, split)| Trial { split, candidates: values(learned, &ranked) };
            let chosen = match protocol {
                Protocol::Top(_) => ranked.clone(),
                Protocol::Nested => pick(
                    &ranked,
                    &greedy(
                        &response.outcome,
                        &searches.iter().zip(&inner_splits).map(trial).collect::<Vec<_>>(),
                    ),
                ),
                Protocol::Published(_) => {
                    pick(&ranked, &greedy(&response.outcome, &[trial((&outer, split))]))
                }
            };
            let columns = values(&outer, &chosen);
            (chosen, columns)
        };
        let columns: Vec<&[f64]> = columns.iter().map(Vec::as_slice).collect();
        let training = if model == Model::Clinical { everyone } else { &split.training };
        let regression = Regression::fit(&Target::new(&response.outcome, training), &columns);
        let baseline = match response.outcome.subset(training) {
            Outcome::Survival(survival) => {
                Some(Baseline::fit(&survival, &regression.apply(&columns, training)[0]))
            }
            Outcome::Classes(_) => None,
        };
        let formulas = chosen.iter().map(|&one| outer.formula(model, one)).collect();
        FoldPrediction {
            scores: regression.apply(&columns, &split.test),
            chosen,
            formulas,
            regression,
            baseline,
        }
    };
    models.iter().map(predict).collect()
}
