//! What the genes of each pathway add to a sample's score. The model is linear in the genes, so this is exact;
//! pathways overlap, so their parts do not add up to the score.

use super::{Applied, Block, RiskModel, Source};
use crate::data::pick;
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
            let mut gains = vec![None; weights.len()];
            for (part, rows) in parts.iter_mut().zip(members) {
                for &row in rows.get(block.layer).into_iter().flatten().filter(|&&row| weights[row] != 0.0) {
                    let gain: &Vec<f64> = gains[row].get_or_insert_with(|| {
                        let z = pick(&self.layers[block.layer].standardiser.row(values, row), samples);
                        z.iter().zip(&mixed).map(|(z, mixed)| z * mixed).collect()
                    });
                    add_scaled(part, weights[row], gain);
                }
            }
        }
        parts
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
