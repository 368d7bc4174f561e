//! Whether what a shard has stored can be of this evaluation.

use oncograph_core::pathway::{Candidate, Feature, FoldPrediction};

use super::default::{DefaultModel, Insight};
use super::rounds::{Data, Fold, Shuffle};
use crate::workflow::scoring::metric_names;

impl Data<'_> {
    pub fn is_fold(&self, split: usize, (predictions, insight): &Fold) -> bool {
        let (split, contrasts) = (&self.plan.splits[split], self.plan.response.outcome.contrasts());
        let is_prediction = |own: &FoldPrediction| {
            own.scores.len() == contrasts
                && own.scores.iter().all(|scores| scores.len() == split.test.len())
                && own.chosen.iter().all(|&candidate| self.has(candidate))
        };
        let explains = |(insight, default): (&Insight, &DefaultModel)| {
            insight.explained.len() == if split.repeat == 0 { split.test.len() } else { 0 }
                && insight.explained.iter().all(|own| own.is_of(default.layers.len(), default.pathways.len()))
        };
        predictions.len() == self.plan.names.len()
            && predictions.iter().all(is_prediction)
            && insight.is_some() == self.default.is_some()
            && insight.as_ref().zip(self.default).is_none_or(explains)
    }

    pub fn is_shuffle(&self, Shuffle { values, .. }: &Shuffle) -> bool {
        let metrics = metric_names(&self.plan.response.outcome, &self.plan.horizons).len();
        values.len() == self.plan.names.len() && values.iter().all(|own| own.len() == metrics)
    }

    fn has(&self, candidate: Candidate) -> bool {
        let layers = &self.omics.layers;
        match candidate {
            Candidate::Gene(Feature { layer, row }) => {
                layers.get(layer).is_some_and(|own| row < own.values.features())
            }
            Candidate::Pathway { pathway, layer, .. } => {
                pathway < self.omics.members().len() && layer.is_none_or(|layer| layer < layers.len())
            }
        }
    }
}
