//! The default model in one fold, whole and with each of its parts left out.

use oncograph_core::data::Response;
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::metrics::discrimination;
use oncograph_core::pathway::FoldPrediction;
use oncograph_core::random::Seed;
use oncograph_core::risk::{Block, RiskLayer, RiskModel, Source};
use oncograph_io::store::model::TrainedPathway;

use crate::workflow::design::Design;
use crate::workflow::risk::{Explanation, explain};

/// Some of the default model's blocks.
#[derive(Debug, Clone, Copy)]
pub(super) enum Part {
    Layer(usize),
    Pathways,
    Network,
    /// Without these two it is a mixture of ridge regressions on plain features.
    PathwaysAndNetwork,
}

impl Part {
    pub fn all(design: &Design) -> Vec<(String, Self)> {
        let layers =
            design.every_layer().enumerate().map(|(layer, own)| (own.layer.name.clone(), Self::Layer(layer)));
        let kinds = [
            ("pathways", Self::Pathways),
            ("network", Self::Network),
            ("pathways and network", Self::PathwaysAndNetwork),
        ];
        layers.chain(kinds.map(|(name, part)| (name.to_owned(), part))).collect()
    }

    fn holds(self, block: &Block) -> bool {
        match self {
            Self::Layer(layer) => block.layer == layer,
            Self::Pathways => matches!(block.source, Source::Pathways(..)),
            Self::Network => matches!(block.source, Source::Network(..)),
            Self::PathwaysAndNetwork => block.source != Source::Features,
        }
    }
}

/// The default model's data.
pub(super) struct DefaultModel<'a> {
    pub layers: Vec<RiskLayer<'a>>,
    pub pathways: Vec<TrainedPathway>,
    pub parts: Vec<(String, Part)>,
}

/// What a fold shows of the default model, beyond its predictions.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Insight {
    /// For each part that the model has: its weight for a patient with every layer, and the C-index or AUC without it.
    pub parts: Vec<Option<(f64, f64)>>,
    /// For the test samples of the first repeat.
    pub explained: Vec<Explanation>,
}

impl DefaultModel<'_> {
    pub fn predict(&self, response: &Response, split: &Split, seed: Seed) -> (FoldPrediction, Insight) {
        let model =
            RiskModel::fit(&self.layers, response, &split.training, split.seed(seed).branch("default", 0));
        let values: Vec<_> = self.layers.iter().map(|layer| Some(layer.values())).collect();
        let (applied, truth) = (
            model.apply(&values, &response.covariates.columns, &split.test),
            response.outcome.subset(&split.test),
        );
        let of_part = |&(_, part): &(String, Part)| {
            let weights =
                model.block_weights().into_iter().zip(&model.blocks).filter(|(_, block)| part.holds(block));
            let weight = weights.map(|(weight, _)| weight).reduce(|sum, weight| sum + weight)?;
            Some((weight, discrimination(&truth, &applied.scores(|block| !part.holds(block)))))
        };
        let explained = if split.repeat == 0 {
            explain(&model, &applied, (&values, &split.test), &self.pathways)
        } else {
            Vec::new()
        };
        let insight = Insight { parts: self.parts.iter().map(of_part).collect(), explained };
        (
            FoldPrediction {
                scores: applied.scores(|_| true),
                baseline: model.baseline.clone(),
                ..FoldPrediction::default()
            },
            insight,
        )
    }
}
