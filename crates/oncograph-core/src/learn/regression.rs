//! Logistic and Cox regression on a few columns. Three or more classes get one model each, against the rest.

use super::metrics::Scores;
use crate::data::{Outcome, pick};
use crate::stats::cox::RiskSets;
use crate::stats::likelihood::{Likelihood, NewtonFit};
use crate::stats::logistic::{Logistic, sigmoid};
use crate::stats::{Scaling, add_scaled};

/// On standardised columns this is a vanishing part of the information, but it keeps the coefficients finite
/// under separation and collinearity.
pub(super) const RIDGE: f64 = 1e-3;

/// The likelihood of each contrast of an outcome.
pub fn likelihoods(outcome: &Outcome) -> Vec<Box<dyn Likelihood>> {
    match outcome {
        Outcome::Survival(survival) => vec![Box::new(RiskSets::new(survival))],
        Outcome::Classes(classes) => {
            classes.contrasts().map(|class| Box::new(Logistic(classes.members(class))) as _).collect()
        }
    }
}

/// The outcome of the training samples, prepared once for many fits.
pub struct Target {
    training: Vec<usize>,
    likelihoods: Vec<Box<dyn Likelihood>>,
    is_logistic: bool,
}

impl Target {
    /// Takes the `training` samples of an outcome.
    pub fn new(outcome: &Outcome, training: &[usize]) -> Self {
        let likelihoods = likelihoods(&outcome.subset(training));
        Self { training: training.to_vec(), likelihoods, is_logistic: matches!(outcome, Outcome::Classes(_)) }
    }
}

/// A fitted model.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Regression {
    scalings: Vec<Scaling>,
    /// For each contrast: the intercept of a logistic model, then one for each column.
    coefficients: Vec<Vec<f64>>,
    is_logistic: bool,
}

impl Regression {
    /// Fits columns that hold every sample, reading only the training ones.
    pub fn fit(target: &Target, columns: &[&[f64]]) -> Self {
        Self::default().extended(target, columns)
    }

    /// Fits columns that begin with this model's, starting from its coefficients.
    pub fn extended(&self, target: &Target, columns: &[&[f64]]) -> Self {
        let mut scalings = self.scalings.clone();
        scalings.extend(
            columns[scalings.len()..].iter().map(|column| Scaling::fit(pick(column, &target.training))),
        );
        let model = Self { scalings, coefficients: Vec::new(), is_logistic: target.is_logistic };
        let design = design(&model.scalings, model.is_logistic, columns, &target.training);
        let design: Vec<&[f64]> = design.iter().map(Vec::as_slice).collect();
        let fit = |(contrast, likelihood): (usize, &dyn Likelihood)| {
            let start = self.coefficients.get(contrast).map_or(&[][..], Vec::as_slice);
            NewtonFit::find(likelihood, &design, RIDGE, start).coefficients
        };
        Self {
            coefficients: target.likelihoods.iter().map(Box::as_ref).enumerate().map(fit).collect(),
            ..model
        }
    }

    /// The log relative hazards, or the class probabilities, of some samples.
    pub fn apply(&self, columns: &[&[f64]], samples: &[usize]) -> Scores {
        let design = design(&self.scalings, self.is_logistic, columns, samples);
        let etas =
            self.coefficients.iter().map(|slopes| linear_predictor(&design, slopes, samples.len())).collect();
        if self.is_logistic { probabilities(etas) } else { etas }
    }

    /// Each column's scaling, and each contrast's coefficients, with a logistic model's intercept first.
    pub fn parts(&self) -> (&[Scaling], &[Vec<f64>]) {
        (&self.scalings, &self.coefficients)
    }
}

/// The standardised columns of some samples, after a column of ones if there is an intercept.
pub fn design(
    scalings: &[Scaling],
    has_intercept: bool,
    columns: &[impl AsRef<[f64]>],
    samples: &[usize],
) -> Vec<Vec<f64>> {
    let standardised = columns.iter().zip(scalings).map(|(column, scaling)| {
        samples.iter().map(|&sample| scaling.apply(column.as_ref()[sample])).collect()
    });
    has_intercept.then(|| vec![1.0; samples.len()]).into_iter().chain(standardised).collect()
}

/// The design times the coefficients.
pub fn linear_predictor(design: &[Vec<f64>], coefficients: &[f64], samples: usize) -> Vec<f64> {
    let mut eta = vec![0.0; samples];
    design.iter().zip(coefficients).for_each(|(column, &factor)| add_scaled(&mut eta, factor, column));
    eta
}

/// Log odds as probabilities. Those of three or more classes are made to add up to 1.
pub fn probabilities(mut scores: Scores) -> Scores {
    scores.iter_mut().flatten().for_each(|score| *score = sigmoid(*score));
    if scores.len() > 1 {
        for sample in 0..scores[0].len() {
            let total = scores.iter().map(|class| class[sample]).sum::<f64>().max(f64::MIN_POSITIVE);
            scores.iter_mut().for_each(|class| class[sample] /= total);
        }
    }
    scores
}
