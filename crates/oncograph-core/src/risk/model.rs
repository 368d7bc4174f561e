//! What a fitted model holds.

use serde::{Deserialize, Serialize};

use super::features::Standardiser;
use super::{DriftLimits, NetworkModel};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::baseline::Baseline;
use crate::pathway::{ActivityFormula, Candidate, FoldPrediction, OmicsLayer};
use crate::stats::Scaling;
use crate::{Result, ensure};

/// A model of survival or class. Whatever is "for each contrast" has one entry unless there are three or more classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RiskModel {
    /// One for each covariate.
    pub covariates: Vec<Scaling>,
    /// For each contrast, the covariates' own model: the intercept of a logistic one, then their coefficients.
    pub clinical: Vec<Vec<f64>>,
    /// One for each layer.
    pub layers: Vec<LayerModel>,
    /// What is added to the covariates' model.
    pub blocks: Vec<Block>,
    /// For each set of blocks that a patient may have, as bits: for each contrast, each block's weight. Without
    /// any, every block has the weight 1.
    pub mixtures: Vec<(u64, Vec<Vec<f64>>)>,
    /// Of a survival model; a model of classes has none.
    pub baseline: Option<Baseline>,
}

/// How a layer's values looked in training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LayerModel {
    /// Of each feature.
    pub standardiser: Standardiser,
    /// A sample whose mean z is further than this from 0 is unlike the training samples.
    pub most_shift: f64,
    /// So is one whose mean |z| is above this.
    pub most_spread: f64,
}

/// One regression on features that come from one layer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// The layer.
    pub layer: usize,
    /// The features.
    pub source: Source,
    /// For each contrast, what it adds to the coefficients of [`RiskModel::clinical`].
    pub fixed: Vec<Vec<f64>>,
    /// For each contrast, the weight of each feature's z-score.
    pub weights: Vec<Vec<f64>>,
}

/// The features of a block.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// The layer's own.
    Features,
    /// Sums of them.
    Pathways(Vec<Activity>, Standardiser),
    /// Each gene's changed edges in the patient's network.
    Network(NetworkModel, Standardiser),
}

/// A pathway's activity in one layer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Its position among the pathways.
    pub pathway: usize,
    /// The contrast that it points to.
    pub contrast: usize,
    /// Its formula.
    #[serde(rename = "signature")]
    pub formula: ActivityFormula,
}

impl Source {
    /// Its name in results.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Features => "features",
            Self::Pathways(..) => "pathways",
            Self::Network(..) => "network",
        }
    }
}

impl LayerModel {
    /// Learns from those of the `training` samples that have the layer.
    pub(super) fn fit(layer: &OmicsLayer, training: &[usize]) -> Self {
        let training = layer.values.present(training);
        let standardiser = Standardiser::fit(&layer.values, layer.filter, &training);
        let DriftLimits { most_shift, most_spread } =
            DriftLimits::at_quantile(&standardiser.drifts(&layer.values, &training), 0.99);
        Self { standardiser, most_shift, most_spread }
    }
}

impl RiskModel {
    /// One of the paper's models, from its fit on the `training` samples. Medians are not linear, and cannot be taken.
    pub fn from_selection(layers: &[OmicsLayer], training: &[usize], fitted: &FoldPrediction) -> Self {
        let (scalings, coefficients) = fitted.regression.parts();
        let (intercepts, baseline) = (usize::from(fitted.baseline.is_none()), fitted.baseline.clone());
        if fitted.chosen.is_empty() {
            let (covariates, clinical) = (scalings.to_vec(), coefficients.to_vec());
            return Self {
                covariates,
                clinical,
                layers: Vec::new(),
                blocks: Vec::new(),
                mixtures: Vec::new(),
                baseline,
            };
        }
        let weight =
            |slopes: &Vec<f64>, chosen: usize| slopes[intercepts + chosen] * scalings[chosen].inverse_sd;
        let block = |layer: usize| {
            let (mut activities, mut weights) = (Vec::new(), vec![Vec::new(); coefficients.len()]);
            for (chosen, (candidate, formula)) in fitted.chosen.iter().zip(&fitted.formulas).enumerate() {
                let terms =
                    formula.terms.iter().copied().filter(|(feature, _)| feature.layer == layer).collect();
                let position = match *candidate {
                    Candidate::Gene(feature) => (feature.layer == layer).then_some(feature.row),
                    Candidate::Pathway { pathway, contrast, .. } => {
                        activities.push(Activity {
                            pathway,
                            contrast,
                            formula: ActivityFormula { terms, is_median: false },
                        });
                        Some(activities.len() - 1)
                    }
                };
                for (weights, slopes) in weights.iter_mut().zip(coefficients) {
                    weights.resize(
                        if activities.is_empty() {
                            layers[layer].values.features()
                        } else {
                            activities.len()
                        },
                        0.0,
                    );
                    position.into_iter().for_each(|position| weights[position] = weight(slopes, chosen));
                }
            }
            let unchanged = Standardiser::identity(activities.len());
            let source = if activities.is_empty() {
                Source::Features
            } else {
                Source::Pathways(activities, unchanged)
            };
            Block { layer, source, fixed: vec![vec![0.0; intercepts]; coefficients.len()], weights }
        };
        Self {
            covariates: Vec::new(),
            clinical: coefficients.iter().map(|slopes| slopes[..intercepts].to_vec()).collect(),
            layers: layers.iter().map(|layer| LayerModel::fit(layer, training)).collect(),
            blocks: (0..layers.len()).map(block).collect(),
            mixtures: Vec::new(),
            baseline,
        }
    }

    /// Refuses a model whose parts do not fit together, as one from a damaged file.
    pub fn check(&self, pathways: usize) -> Result<()> {
        let (contrasts, fixed) =
            (self.clinical.len(), self.covariates.len() + usize::from(self.baseline.is_none()));
        let is_shaped = |rows: &[Vec<f64>], width: usize| {
            rows.len() == contrasts && rows.iter().all(|row| row.len() == width)
        };
        let is_whole = |block: &Block| {
            let Some(features) = self.layers.get(block.layer).and_then(|layer| layer.standardiser.features())
            else {
                return false;
            };
            let width = match &block.source {
                Source::Features => Some(features),
                Source::Pathways(activities, scaled) => {
                    let is_known = |activity: &Activity| {
                        activity.pathway < pathways
                            && activity.contrast < contrasts
                            && activity.formula.terms.iter().all(|(feature, _)| feature.row < features)
                    };
                    scaled
                        .features()
                        .filter(|&width| width == activities.len() && activities.iter().all(is_known))
                }
                Source::Network(network, scaled) => {
                    scaled.features().filter(|&width| network.is_whole(features, width))
                }
            };
            width.is_some_and(|width| is_shaped(&block.weights, width)) && is_shaped(&block.fixed, fixed)
        };
        ensure!(
            contrasts > 0
                && is_shaped(&self.clinical, fixed)
                && self.layers.iter().all(|layer| layer.standardiser.features().is_some())
                && self.blocks.len() <= u64::BITS as usize
                && self.blocks.iter().all(is_whole)
                && self.mixtures.iter().all(|(_, weights)| is_shaped(weights, self.blocks.len())),
            "its parts do not fit together"
        );
        Ok(())
    }

    /// The same model with each feature's mean and standard deviation taken from a new cohort's `layers`. Patient
    /// networks compare values with normal tissue on the old platform, so they are left out.
    pub fn standardised_on(&self, layers: &[Option<&BlockedMatrix>]) -> Self {
        let mut model = self.clone();
        for (layer_model, values) in model
            .layers
            .iter_mut()
            .zip(layers)
            .filter_map(|(layer_model, values)| Some((layer_model, (*values)?)))
        {
            layer_model.standardiser = layer_model.standardiser.refitted(values);
            layer_model.most_spread = 0.0;
        }
        model
    }
}
