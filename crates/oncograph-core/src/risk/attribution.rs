//! What the genes of each pathway add to a sample's score. The model is linear in the genes, so this is exact;
//! pathways overlap, so their parts do not add up to the score.

use super::coverage::cells;
use super::{Applied, Block, RiskModel, Source};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::metrics::predicted_class;
use crate::stats::{add_scaled, strongest};

/// The pathways that are named for each sample.
const NAMED_PATHWAYS: usize = 5;

/// Where one sample's risk, or the log odds of its most probable class, comes from.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Explanation {
    /// The covariates, then each layer: NaN for one that the sample lacks.
    pub parts: Vec<f64>,
    /// The pathways whose genes move it most, and how far.
    pub pathways: Vec<(usize, f64)>,
}

impl Explanation {
    /// The log relative hazard or the log odds, which the parts add up to.
    pub fn total(&self) -> f64 {
        self.parts
            .iter()
            .copied()
            .filter(|part| !part.is_nan())
            .reduce(|sum, part| sum + part)
            .unwrap_or(f64::NAN)
    }
}

impl RiskModel {
    /// Explains each of the `samples` that `applied` came from. `members` is as for [`attribute`](Self::attribute).
    pub fn explain(
        &self,
        applied: &Applied,
        layers: &[Option<&BlockedMatrix>],
        samples: &[usize],
        members: &[&[Vec<usize>]],
    ) -> Vec<Explanation> {
        let scores = applied.scores(|_| true);
        let by_contrast: Vec<_> = (0..scores.len())
            .map(|contrast| self.attribute(applied, layers, samples, members, contrast))
            .collect();
        let of_sample = |sample: usize| {
            let contrast = if scores.len() > 1 { predicted_class(&scores, sample) } else { 0 };
            let of_layers = applied.drifts.iter().map(|drifts| drifts[sample].map_or(f64::NAN, |_| 0.0));
            let mut parts: Vec<f64> =
                [applied.clinical[contrast][sample]].into_iter().chain(of_layers).collect();
            for (position, block) in self.blocks.iter().enumerate() {
                let (features, covariates) = applied.contribution(position, contrast, sample);
                parts[0] += covariates;
                parts[1 + block.layer] += features;
            }
            let of_pathway = |pathway: usize| by_contrast[contrast][pathway][sample];
            let largest =
                strongest((0..members.len()).map(|pathway| of_pathway(pathway).abs()), NAMED_PATHWAYS);
            let pathways = largest.into_iter().map(|pathway| (pathway, of_pathway(pathway)));
            Explanation { parts, pathways: pathways.filter(|&(_, part)| part != 0.0).collect() }
        };
        (0..samples.len()).map(of_sample).collect()
    }

    /// Pathways × `samples`, for one contrast. `members` has, for each pathway and layer, the rows of its genes.
    pub fn attribute(
        &self,
        applied: &Applied,
        layers: &[Option<&BlockedMatrix>],
        samples: &[usize],
        members: &[&[Vec<usize>]],
        contrast: usize,
    ) -> Vec<Vec<f64>> {
        let mut parts = vec![vec![0.0; samples.len()]; members.len()];
        for (position, block) in self.blocks.iter().enumerate() {
            let (Some(values), Some(weights)) = (layers[block.layer], self.gene_weights(block, contrast))
            else {
                continue;
            };
            let mixed: Vec<f64> =
                (0..samples.len()).map(|sample| applied.weight(position, contrast, sample)).collect();
            let mut pathways_of = vec![Vec::new(); weights.len()];
            for (pathway, rows) in members.iter().enumerate() {
                rows.get(block.layer).into_iter().flatten().for_each(|&row| pathways_of[row].push(pathway));
            }
            for row in (0..weights.len()).filter(|&row| weights[row] != 0.0 && !pathways_of[row].is_empty()) {
                let z = self.layers[block.layer].standardiser.row(values, row);
                let gain: Vec<f64> =
                    samples.iter().zip(&mixed).map(|(&sample, mixed)| z[sample] * mixed).collect();
                pathways_of[row]
                    .iter()
                    .for_each(|&pathway| add_scaled(&mut parts[pathway], weights[row], &gain));
            }
        }
        parts
    }

    /// For each sample of a layer, how far those of its values whose |z| is above `farthest` move its η: the most
    /// of any contrast. `applied` must be of all samples.
    pub fn extrapolation(
        &self,
        applied: &Applied,
        layer: usize,
        values: &BlockedMatrix,
        farthest: f64,
    ) -> Vec<f64> {
        let scaled = &self.layers[layer].standardiser;
        let z = |row: usize, value: f64| scaled.scaling(row).apply(value);
        let far = cells(values, |row, value| z(row, value).abs() > farthest);
        let mut most = vec![0.0_f64; values.samples()];
        for contrast in 0..self.clinical.len() {
            let mut moved = vec![0.0; values.samples()];
            for (position, block) in self.blocks.iter().enumerate().filter(|(_, block)| block.layer == layer)
            {
                let Some(weights) = self.gene_weights(block, contrast) else { continue };
                for &(row, sample, value) in &far {
                    moved[sample] +=
                        applied.weight(position, contrast, sample) * weights[row] * z(row, value);
                }
            }
            most.iter_mut().zip(moved).for_each(|(most, moved)| *most = most.max(moved.abs()));
        }
        most
    }

    /// The weight of each of the layer's z-scores in a block, if it is linear in them.
    fn gene_weights(&self, block: &Block, contrast: usize) -> Option<Vec<f64>> {
        let block_weights = &block.weights[contrast];
        match &block.source {
            Source::Features => Some(block_weights.clone()),
            Source::Network(..) => None,
            Source::Pathways(activities, scaled) => {
                let mut weights = vec![0.0; self.layers[block.layer].standardiser.means.len()];
                for ((activity, weight), inverse_sd) in
                    activities.iter().zip(block_weights).zip(&scaled.inverse_sds)
                {
                    activity
                        .formula
                        .terms
                        .iter()
                        .for_each(|(feature, factor)| weights[feature.row] += weight * inverse_sd * factor);
                }
                Some(weights)
            }
        }
    }
}
