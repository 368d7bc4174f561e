//! Why a sample gets no probabilities. Each is judged from its own values alone.

use std::collections::BTreeMap;
use std::fmt::Debug;

use oncograph_core::data::Encoding;
use oncograph_core::risk::Applied;
use oncograph_io::store::model::TrainedModel;
use oncograph_results::statements::Warning;

use super::inputs::NewData;

/// With fewer of a layer's features, a score is too near the average for its probabilities to hold.
const COVERAGE_FOR_PROBABILITIES: f64 = 0.75;
/// A number is far out beyond so many training standard deviations, even if a slip in training has covered it.
const FARTHEST: f64 = 10.0;
/// The most that a sample's far-out features may move its log hazard or log odds.
const MOST_EXTRAPOLATED: f64 = 0.5;

/// What training did not cover.
#[derive(Debug, Clone)]
pub(super) enum Doubt {
    /// Nothing that the model reads was measured, so there is no score either.
    Unscored,
    /// A layer's scale or features, which `standardise` makes up for as far as the groups go.
    Platform(String),
    /// A value of this sample.
    Value(String),
}

impl Doubt {
    pub fn reason(&self) -> &str {
        match self {
            Self::Unscored => "too few features to score",
            Self::Platform(reason) | Self::Value(reason) => reason,
        }
    }
}

/// The gravest doubt about each sample.
pub(super) fn doubts(model: &TrainedModel, applied: &Applied, inputs: &NewData) -> Vec<Option<Doubt>> {
    // No value of n samples is more than √n standard deviations from their mean.
    let farthest = (model.samples as f64).sqrt().max(FARTHEST);
    let extrapolated: Vec<_> = (inputs.layers.iter().enumerate())
        .filter_map(|(layer, values)| {
            Some((layer, model.weights.extrapolation(applied, layer, values.as_ref()?, farthest)))
        })
        .collect();
    let of_features = |sample: usize| {
        let (layer, _) = extrapolated.iter().find(|(_, moved)| moved[sample] > MOST_EXTRAPOLATED)?;
        Some(Doubt::Value(format!("{} has values far beyond those of training", model.layers[*layer].name)))
    };
    let is_unscored = |sample: usize| match model.layers.is_empty() {
        true => inputs.covariates.iter().all(|values| values[sample].is_nan()),
        false => applied.drifts.iter().all(|drifts| drifts[sample].is_none()),
    };
    let of_sample = |sample: usize| {
        (is_unscored(sample).then_some(Doubt::Unscored))
            .or_else(|| of_covariates(model, inputs, sample).map(Doubt::Value))
            .or_else(|| of_layers(model, applied, sample).map(Doubt::Platform))
            .or_else(|| of_features(sample))
    };
    (0..inputs.selection.used.len()).map(of_sample).collect()
}

fn of_layers(model: &TrainedModel, applied: &Applied, sample: usize) -> Option<String> {
    let mut layers = model.layers.iter().zip(&model.weights.layers).zip(&applied.drifts);
    layers.find_map(|((layer, learned), drifts)| match drifts[sample]? {
        drift if learned.has_drifted(&drift) => Some(unlike_training(&layer.name)),
        drift if drift.coverage < COVERAGE_FOR_PROBABILITIES => {
            Some(format!("{} has under {}% of the features", layer.name, 100.0 * COVERAGE_FOR_PROBABILITIES))
        }
        _ => None,
    })
}

pub(super) fn unlike_training(layer: &str) -> String {
    format!("{layer} is unlike the training data")
}

fn of_covariates(model: &TrainedModel, inputs: &NewData, sample: usize) -> Option<String> {
    let names =
        model.covariates.iter().flat_map(|covariate| std::iter::repeat_n(covariate, covariate.1.columns()));
    let mut covariates =
        names.zip(&inputs.covariates).zip(model.weights.covariates.iter().zip(&model.ranges));
    covariates.find_map(|(((name, encoding), values), (scaling, &[low, high]))| match values[sample] {
        value if value.is_nan() => Some(format!("`{name}` is unknown")),
        _ if matches!(encoding, Encoding::Categories(_)) => None,
        value if value < low || value > high => {
            let [low, high] = [low, high].map(|end| format!("{end:.2e}").parse().unwrap_or(end));
            Some(format!(
                "`{name}` is outside the {low} to {high} that training covers, so check its unit and codes"
            ))
        }
        value if scaling.apply(value).abs() > FARTHEST => {
            Some(format!("`{name}` is far from the training mean of {:.3}, so check its unit", scaling.mean))
        }
        _ => None,
    })
}

/// A warning for each reason, on what is `withheld` for it.
pub(super) fn withholding<'a>(withheld: &str, reasons: impl Iterator<Item = &'a str>) -> Vec<Warning> {
    let mut counts = BTreeMap::new();
    reasons.for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
    let warning = |(reason, samples): (&str, _)| Warning::Withheld {
        what: withheld.into(),
        samples,
        reason: reason.into(),
    };
    counts.into_iter().map(warning).collect()
}
