//! Scoring samples. Each sample's result depends on its own values alone.

use std::collections::BTreeMap;

use super::{Activity, Block, Drift, DriftLimits, LayerModel, RiskModel, Source};
use crate::data::pick;
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::metrics::Scores;
use crate::learn::regression::{design, linear_predictor, probabilities};

/// With a smaller share of the model's features, a sample is taken to lack the layer.
pub const LEAST_COVERAGE: f64 = 0.1;

/// A model's parts for some samples, ready to be mixed.
#[derive(Debug)]
pub struct Applied<'a> {
    model: &'a RiskModel,
    /// For each contrast, the covariates' own η.
    pub clinical: Scores,
    /// For each layer, each sample's drift, if it has the layer.
    pub drifts: Vec<Vec<Option<Drift>>>,
    /// For each block, its activities in each sample; empty unless it is of pathways.
    pub activities: Vec<Vec<Vec<f64>>>,
    /// For each block and contrast, what its features and what its covariates add to each sample's η.
    parts: Vec<Vec<(Vec<f64>, Vec<f64>)>>,
    /// For each sample, the blocks that it has, as bits.
    sets: Vec<u64>,
}

impl RiskModel {
    /// Scores `samples` of the given layers, whose features must be the model's, and of the covariates.
    pub fn apply(
        &self,
        layers: &[Option<&BlockedMatrix>],
        covariates: &[Vec<f64>],
        samples: &[usize],
    ) -> Applied<'_> {
        let fixed = design(&self.covariates, self.baseline.is_none(), covariates, samples);
        let of_layer = |(model, values): (&LayerModel, &Option<&BlockedMatrix>)| match values {
            None => vec![None; samples.len()],
            Some(values) => {
                let drifts = model.standardiser.drifts(values, samples).into_iter().zip(samples);
                drifts
                    .map(|(drift, &sample)| {
                        (values.has(sample) && drift.coverage >= LEAST_COVERAGE).then_some(drift)
                    })
                    .collect()
            }
        };
        let drifts: Vec<Vec<Option<Drift>>> = self.layers.iter().zip(layers).map(of_layer).collect();
        let (mut sets, mut parts, mut activities) = (vec![0; samples.len()], Vec::new(), Vec::new());
        for (position, block) in self.blocks.iter().enumerate() {
            // Degrees are not linear in the values, so on another scale they say nothing.
            let is_usable = |drift: &Drift| {
                !(matches!(block.source, Source::Network(..)) && self.layers[block.layer].has_drifted(drift))
            };
            for (set, drift) in sets.iter_mut().zip(&drifts[block.layer]) {
                *set |= u64::from(drift.as_ref().is_some_and(is_usable)) << position;
            }
            let (scores, block_activities) = match layers[block.layer] {
                Some(values) => self.score(block, values, samples),
                None => (vec![vec![0.0; samples.len()]; self.clinical.len()], Vec::new()),
            };
            parts.push(
                scores
                    .into_iter()
                    .zip(block.fixed.iter().map(|slopes| linear_predictor(&fixed, slopes, samples.len())))
                    .collect(),
            );
            activities.push(block_activities);
        }
        let clinical =
            self.clinical.iter().map(|slopes| linear_predictor(&fixed, slopes, samples.len())).collect();
        Applied { model: self, clinical, drifts, activities, parts, sets }
    }

    fn score(&self, block: &Block, values: &BlockedMatrix, samples: &[usize]) -> (Scores, Vec<Vec<f64>>) {
        let layer = &self.layers[block.layer].standardiser;
        let (derived, scaled, activities) = match &block.source {
            Source::Features => (None, layer, Vec::new()),
            Source::Network(network, scaled) => {
                (Some(network.degrees(&values.of_samples(samples), layer)), scaled, Vec::new())
            }
            Source::Pathways(activities, scaled) => {
                let mut z = BTreeMap::new();
                for (feature, _) in activities.iter().flat_map(|activity| &activity.formula.terms) {
                    z.entry(feature.row).or_insert_with(|| pick(&layer.row(values, feature.row), samples));
                }
                let apply =
                    |activity: &Activity| activity.formula.apply(samples.len(), |feature| &z[&feature.row]);
                let activities: Vec<Vec<f64>> = activities.iter().map(apply).collect();
                (
                    Some(BlockedMatrix::new(&activities, &(0..samples.len()).collect::<Vec<_>>())),
                    scaled,
                    activities,
                )
            }
        };
        let in_order: Vec<usize> = (0..samples.len()).collect();
        let (values, samples) = derived.as_ref().map_or((values, samples), |derived| (derived, &in_order));
        (block.weights.iter().map(|weights| scaled.score(values, weights, samples)).collect(), activities)
    }

    /// Each block's weight for a patient who has them all, averaged over the contrasts.
    pub fn block_weights(&self) -> Vec<f64> {
        let (all, contrasts) = ((0..self.blocks.len()).map(|block| 1 << block).sum(), self.clinical.len());
        let total =
            |block: usize| (0..contrasts).map(|contrast| self.weight(all, contrast, block)).sum::<f64>();
        (0..self.blocks.len()).map(|block| total(block) / contrasts as f64).collect()
    }

    /// A block's weight for a patient who has this set of blocks.
    pub(super) fn weight(&self, set: u64, contrast: usize, block: usize) -> f64 {
        match self.mixtures.binary_search_by_key(&set, |(known, _)| *known) {
            Ok(found) => self.mixtures[found].1[contrast][block],
            Err(_) => (set >> block & 1) as f64,
        }
    }
}

impl Applied<'_> {
    /// The log relative hazards or class probabilities, from the blocks that `is_allowed` accepts.
    pub fn scores(&self, is_allowed: impl Fn(&Block) -> bool) -> Scores {
        let allowed: u64 =
            self.model.blocks.iter().enumerate().map(|(i, block)| u64::from(is_allowed(block)) << i).sum();
        let mut scores = self.clinical.clone();
        for (block, by_contrast) in self.parts.iter().enumerate() {
            for (contrast, (features, covariates)) in by_contrast.iter().enumerate() {
                for (sample, set) in self.sets.iter().enumerate() {
                    scores[contrast][sample] += self.model.weight(set & allowed, contrast, block)
                        * (features[sample] + covariates[sample]);
                }
            }
        }
        if self.model.baseline.is_none() { probabilities(scores) } else { scores }
    }

    /// A block's weight for one sample.
    pub fn weight(&self, block: usize, contrast: usize, sample: usize) -> f64 {
        self.model.weight(self.sets[sample], contrast, block)
    }

    /// What a block's features and its covariates add to one sample's η.
    pub fn contribution(&self, block: usize, contrast: usize, sample: usize) -> (f64, f64) {
        let (weight, (features, covariates)) =
            (self.weight(block, contrast, sample), &self.parts[block][contrast]);
        (weight * features[sample], weight * covariates[sample])
    }
}

impl LayerModel {
    /// Whether a sample's values are unlike those that the model was trained on.
    pub fn has_drifted(&self, drift: &Drift) -> bool {
        DriftLimits { most_shift: self.most_shift, most_spread: self.most_spread }.exclude(drift)
    }
}
