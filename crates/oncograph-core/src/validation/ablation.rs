//! The default model in one fold, whole and with each of its parts left out.

use crate::data::Response;
use crate::learn::folds::Split;
use crate::learn::metrics::discrimination;
use crate::pathway::FoldPrediction;
use crate::random::Seed;
use crate::risk::{Block, Explanation, RiskLayer, RiskModel, Source};

/// Some of the default model's blocks.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Part {
    Layer(usize),
    Pathways,
    Network,
    /// Without these two it is a mixture of ridge regressions on plain features.
    PathwaysAndNetwork,
}

impl Part {
    /// Those of a model of so many layers.
    pub fn all(layers: usize) -> impl Iterator<Item = Self> {
        (0..layers).map(Self::Layer).chain([Self::Pathways, Self::Network, Self::PathwaysAndNetwork])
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
pub struct DefaultModel<'a> {
    /// Every layer.
    pub layers: Vec<RiskLayer<'a>>,
    /// For each pathway and layer, the rows of its genes.
    pub members: Vec<Vec<Vec<usize>>>,
}

/// What a fold shows of the default model, beyond its predictions.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct FoldAblation {
    /// For each part that the model has: its weight for a patient with every layer, and the C-index or AUC without it.
    pub parts: Vec<Option<(f64, f64)>>,
    /// For the test samples of the first repeat.
    pub explained: Vec<Explanation>,
}

impl DefaultModel<'_> {
    pub(super) fn predict(
        &self,
        response: &Response,
        split: &Split,
        seed: Seed,
    ) -> (FoldPrediction, FoldAblation) {
        let model =
            RiskModel::fit(&self.layers, response, &split.training, split.seed(seed).branch("default", 0));
        let values: Vec<_> = self.layers.iter().map(|layer| Some(layer.values())).collect();
        let applied = model.apply(&values, &response.covariates.columns, &split.test);
        let truth = response.outcome.subset(&split.test);
        let of_part = |part: Part| {
            let weights =
                model.block_weights().into_iter().zip(&model.blocks).filter(|(_, block)| part.holds(block));
            let weight = weights.map(|(weight, _)| weight).reduce(|sum, weight| sum + weight)?;
            Some((weight, discrimination(&truth, &applied.scores(|block| !part.holds(block)))))
        };
        let members: Vec<_> = self.members.iter().map(Vec::as_slice).collect();
        let explain = || model.explain(&applied, &values, &split.test, &members);
        let explained = if split.repeat == 0 { explain() } else { Vec::new() };
        let ablation = FoldAblation { parts: Part::all(self.layers.len()).map(of_part).collect(), explained };
        let scores = applied.scores(|_| true);
        (FoldPrediction { scores, baseline: model.baseline.clone(), ..Default::default() }, ablation)
    }
}
