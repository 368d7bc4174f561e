//! What the folds of a cross-validation add up to. Models go by their positions, and metric 0 is discrimination.

use super::cross_validation::FoldValues;
use super::{CrossValidation, Fold, Metric, Part, RiskGroups, Shuffle};
use crate::data::Outcome;
use crate::learn::metrics::{Estimate, mean_present};
use crate::pathway::FoldPrediction;
use crate::risk::Explanation;

/// All folds and shuffles of a cross-validation.
#[allow(missing_docs)]
pub struct Performance<'a> {
    pub plan: CrossValidation<'a>,
    pub folds: Vec<Fold>,
    pub metrics: Vec<Metric>,
    /// For each model, then each metric, the value in each fold.
    pub values: FoldValues,
    shuffles: Vec<Shuffle>,
}

impl<'a> Performance<'a> {
    /// `folds` are those of all splits, in order.
    pub fn new(plan: CrossValidation<'a>, folds: Vec<Fold>, shuffles: Vec<Shuffle>) -> Self {
        let values = plan.values(plan.response, plan.splits, &folds);
        Self { metrics: Metric::all(&plan.response.outcome, plan.horizons), plan, folds, values, shuffles }
    }

    fn estimate(&self, values: &[f64]) -> Estimate {
        let ratios =
            self.plan.splits.iter().map(|split| split.test.len() as f64 / split.training.len() as f64);
        Estimate::over_folds(values, mean_present(ratios))
    }

    fn bounded(&self, values: &[f64], metric: usize) -> Estimate {
        let estimate = self.estimate(values);
        if self.metrics[metric] == Metric::CalibrationSlope { estimate } else { estimate.within(0.0, 1.0) }
    }

    /// On the true outcome.
    pub fn observed(&self, model: usize, metric: usize) -> Estimate {
        self.bounded(&self.values[model][metric], metric)
    }

    /// On shuffled outcomes, if there were any.
    pub fn by_chance(&self, model: usize, metric: usize) -> Option<Estimate> {
        let values = self.shuffles.iter().flat_map(|shuffle| &shuffle.values[model][metric]);
        (!self.shuffles.is_empty()).then(|| self.bounded(&values.copied().collect::<Vec<_>>(), metric))
    }

    /// The default model's discrimination when the covariates stay with the outcome and the omics are shuffled.
    pub fn without_omics(&self, model: usize) -> Option<Estimate> {
        let values = self.shuffles.iter().flat_map(|shuffle| self.shuffled_omics(shuffle, model)).flatten();
        let values: Vec<f64> = values.copied().collect();
        (!values.is_empty()).then(|| self.bounded(&values, 0))
    }

    fn shuffled_omics<'s>(&self, shuffle: &'s Shuffle, model: usize) -> Option<&'s Vec<f64>> {
        shuffle.of_omics.as_ref().filter(|_| model == self.plan.models.len())
    }

    /// How often the shuffles discriminate as well; `None` if the model could not be scored.
    pub fn permutation_p(&self, model: usize) -> Option<f64> {
        let observed = Some(self.observed(model, 0).mean).filter(|mean| !mean.is_nan())?;
        let nulls = self
            .shuffles
            .iter()
            .map(|shuffle| self.shuffled_omics(shuffle, model).unwrap_or(&shuffle.values[model][0]));
        let reached = nulls.filter(|folds| mean_present(folds.iter().copied()) >= observed).count();
        Some((reached + 1) as f64 / (self.shuffles.len() + 1) as f64)
    }

    fn gain(&self, model: usize, others: impl Iterator<Item = f64>) -> Estimate {
        self.estimate(
            &self.values[model][0].iter().zip(others).map(|(value, other)| value - other).collect::<Vec<_>>(),
        )
    }

    /// The paired difference in discrimination from a control, or else from chance.
    pub fn gain_over(&self, model: usize, control: Option<usize>) -> Estimate {
        self.gain(
            model,
            (0..self.folds.len()).map(|fold| control.map_or(0.5, |control| self.values[control][0][fold])),
        )
    }

    /// Each part that the default model had in any fold, with its mean weight and what it adds.
    pub fn contributions(&self) -> Vec<(Part, f64, Estimate)> {
        let of_part = |(position, part): (usize, Part)| {
            let folds = || self.folds.iter().map(|fold| *fold.ablation.as_ref()?.parts.get(position)?);
            let without = folds().map(|fold| fold.map_or(f64::NAN, |(_, without)| without));
            let weight = mean_present(folds().flatten().map(|(weight, _)| weight));
            (!weight.is_nan()).then(|| (part, weight, self.gain(self.plan.models.len(), without)))
        };
        let parts = self.plan.default.iter().flat_map(|default| Part::all(default.layers.len()));
        parts.enumerate().filter_map(of_part).collect()
    }

    /// For each sample, its fold in the first repeat and its position in that fold.
    fn first_repeat(&self) -> Vec<(&Fold, usize)> {
        let mut places = vec![(&self.folds[0], 0); self.plan.response.patients.len()];
        for (fold, split) in self.folds.iter().zip(self.plan.splits).filter(|(_, split)| split.repeat == 0) {
            split.test.iter().enumerate().for_each(|(at, &sample)| places[sample] = (fold, at));
        }
        places
    }

    /// The risk groups of the first repeat, in which each patient counts once; `None` for classes.
    pub fn risk_groups(&self, model: usize) -> Option<RiskGroups> {
        let Outcome::Survival(survival) = &self.plan.response.outcome else { return None };
        let places = self.first_repeat();
        let groups: Vec<usize> =
            places.iter().map(|&(fold, at)| fold.predictions[model].risk_group(at)).collect();
        let probability = |sample: usize, days| {
            let (fold, at) = places[sample];
            let FoldPrediction { baseline, scores, .. } = &fold.predictions[model];
            baseline.as_ref().map_or(f64::NAN, |baseline| baseline.survival(scores[0][at], days))
        };
        let patients = self.plan.response.by_patient();
        Some(RiskGroups::new(survival, &patients, &groups, self.plan.horizons, probability).across_folds())
    }

    /// Of each sample, by the default model in the first repeat; `None` without that model.
    pub fn explanations(&self) -> Option<Vec<Explanation>> {
        self.first_repeat()
            .into_iter()
            .map(|(fold, at)| Some(fold.ablation.as_ref()?.explained[at].clone()))
            .collect()
    }
}
