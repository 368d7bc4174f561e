//! What the genes of each pathway add to a sample's score. The model is linear in the genes, so this is exact;
//! pathways overlap, so their parts do not add up to the score.

use super::coverage::cells;
use super::{Applied, Block, RiskModel, Source};
use crate::kernel::panels::Panels;
use crate::stats::add_scaled;

impl RiskModel {
    /// Pathways × `samples`, for one contrast. `members` has, for each pathway and layer, the rows of its genes.
    pub fn attribute(
        &self,
        applied: &Applied,
        layers: &[Option<&Panels>],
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
    pub fn extrapolation(&self, applied: &Applied, layer: usize, values: &Panels, farthest: f64) -> Vec<f64> {
        let scaled = &self.layers[layer].standardiser;
        let z = |row: usize, value: f64| (value - scaled.means[row]) * scaled.inverse_sds[row];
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
        let own = &block.weights[contrast];
        match &block.source {
            Source::Features => Some(own.clone()),
            Source::Network(..) => None,
            Source::Pathways(activities, scaled) => {
                let mut weights = vec![0.0; self.layers[block.layer].standardiser.means.len()];
                for ((activity, weight), inverse_sd) in activities.iter().zip(own).zip(&scaled.inverse_sds) {
                    activity
                        .signature
                        .terms
                        .iter()
                        .for_each(|(feature, factor)| weights[feature.row] += weight * inverse_sd * factor);
                }
                Some(weights)
            }
        }
    }
}
