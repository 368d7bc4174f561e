//! Greedy forward selection: once through the ranked candidates, keeping each that improves the predictions.

use super::folds::Split;
use super::metrics::{discrimination, mean_present};
use super::regression::{Regression, Target};
use crate::data::Outcome;

/// The candidates as one split sees them, each with a value for every sample.
pub struct Trial<'a> {
    /// Who is learned from and who is scored.
    pub split: &'a Split,
    /// The candidates, best first.
    pub candidates: Vec<Vec<f64>>,
}

/// The positions of the candidates that raise the mean AUC or C-index over the trials. The first is always kept.
pub fn greedy(outcome: &Outcome, trials: &[Trial]) -> Vec<usize> {
    let prepare =
        |trial: &Trial| (Target::new(outcome, &trial.split.training), outcome.subset(&trial.split.test));
    let targets: Vec<_> = trials.iter().map(prepare).collect();
    let (mut chosen, mut best) = (Vec::new(), f64::NEG_INFINITY);
    let mut models = vec![Regression::default(); trials.len()];
    for candidate in 0..trials.first().map_or(0, |trial| trial.candidates.len()) {
        let attempt = |((trial, (target, truth)), model): ((&Trial, &(Target, Outcome)), &Regression)| {
            let columns: Vec<&[f64]> =
                chosen.iter().chain([&candidate]).map(|&i: &usize| &trial.candidates[i][..]).collect();
            let model = model.extended(target, &columns);
            (discrimination(truth, &model.apply(&columns, &trial.split.test)), model)
        };
        let (scores, extended): (Vec<f64>, Vec<Regression>) =
            trials.iter().zip(&targets).zip(&models).map(attempt).unzip();
        let score = mean_present(scores);
        if chosen.is_empty() || score > best + 1e-12 {
            chosen.push(candidate);
            (best, models) = (score, extended);
        }
    }
    chosen
}
