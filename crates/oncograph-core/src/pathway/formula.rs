//! A pathway's activity as a formula in z-scores: a(P) = Σ w·score·z / √(Σ w²) over its significant nodes.

use super::{Feature, GeneStatistics, GeneTests, Member, SIGNIFICANT, Weights};
use crate::kernel::lanes::vectorised;
use crate::stats::{add_scaled, quantile};

/// How to compute one number for a sample from its z-scores. Without terms, it is 0.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ActivityFormula {
    /// The features and their factors.
    pub terms: Vec<(Feature, f64)>,
    /// Whether the median of the z-scores is taken, in place of their weighted sum.
    pub is_median: bool,
}

/// The members whose p is below [`SIGNIFICANT`].
pub(super) fn significant<'a>(
    members: &'a [Member],
    tests: &'a [&GeneTests],
) -> impl Iterator<Item = &'a Member> {
    members.iter().filter(|member| tests[member.feature.layer].p[member.feature.row] < SIGNIFICANT)
}

impl ActivityFormula {
    /// The walk's activity of a pathway, for one contrast of the outcome.
    pub fn walked(members: &[Member], tests: &[&GeneTests], weights: &Weights, contrast: usize) -> Self {
        Self::weighted(significant(members, tests), weights, |feature| {
            tests[feature.layer].scores[contrast][feature.row]
        })
    }

    pub(super) fn weighted<'a>(
        members: impl Iterator<Item = &'a Member>,
        weights: &Weights,
        mut score: impl FnMut(Feature) -> f64,
    ) -> Self {
        let mut terms: Vec<(Feature, f64)> =
            members.filter_map(|member| Some((member.feature, weights.of_member(member)?))).collect();
        let length =
            terms.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        terms.iter_mut().for_each(|(feature, weight)| *weight = *weight / length * score(*feature));
        Self { terms, is_median: false }
    }

    /// The mean or the median of a pathway's significant members.
    pub(super) fn average(members: &[Member], tests: &[&GeneTests], is_median: bool) -> Self {
        let share = 1.0 / significant(members, tests).count() as f64;
        Self { terms: significant(members, tests).map(|member| (member.feature, share)).collect(), is_median }
    }

    /// The value for each of `samples` samples, whose z-scores `z` gives.
    pub fn apply<'a>(&self, samples: usize, z: impl Fn(Feature) -> &'a [f64]) -> Vec<f64> {
        let rows: Vec<&[f64]> = self.terms.iter().map(|&(feature, _)| z(feature)).collect();
        let mut values = vec![0.0; samples];
        if self.is_median && !rows.is_empty() {
            let mut of_sample = vec![0.0; rows.len()];
            for (sample, value) in values.iter_mut().enumerate() {
                of_sample.iter_mut().zip(&rows).for_each(|(of_sample, row)| *of_sample = row[sample]);
                *value = quantile(&mut of_sample, 0.5);
            }
        } else {
            vectorised(
                #[inline(always)]
                || {
                    for (row, &(_, factor)) in rows.iter().zip(&self.terms) {
                        add_scaled(&mut values, factor, row);
                    }
                },
            );
        }
        values
    }
}

impl GeneStatistics<'_> {
    /// A formula's value in every sample.
    pub fn apply(&self, formula: &ActivityFormula) -> Vec<f64> {
        formula.apply(self.omics.samples(), |feature| self.z(feature))
    }
}
