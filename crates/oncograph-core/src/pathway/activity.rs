//! The activities that are handed to users.

use rayon::prelude::*;

use super::formula::significant;
use super::{
    Activities, ActivityFormula, Feature, GeneStatistics, Member, Omics, PathwayScore, ScoreModel,
    WalkSettings, Weights,
};
use crate::Result;
use crate::data::Response;
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::linalg::{View, product, symmetric_eigen};
use crate::stats::Scaling;

/// The formulas of all activities, which score any sample from its own values.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scorer {
    /// For each pathway, then each contrast of the outcome.
    #[serde(rename = "signatures")]
    pub formulas: Vec<Vec<ActivityFormula>>,
    /// The features that they use, ascending, as those were in training.
    pub scalings: Vec<(Feature, Scaling)>,
}

impl Scorer {
    /// Learns from evidence on an outcome of so many `contrasts`, or on none. The activities of the training
    /// samples have seen their outcome, and must not be tested against it.
    pub fn fit(gene_stats: &GeneStatistics, weights: &Weights, contrasts: Option<usize>) -> Result<Self> {
        let tests = gene_stats.tests();
        let of_pathway = |members: &Vec<Member>| match contrasts {
            Some(all) => {
                Ok((0..all).map(|one| ActivityFormula::walked(members, &tests, weights, one)).collect())
            }
            None => Ok(vec![outcome_free(gene_stats, weights, members)?]),
        };
        let formulas: Vec<Vec<ActivityFormula>> =
            gene_stats.omics.members().par_iter().map(of_pathway).collect::<Result<_>>()?;
        let mut used: Vec<Feature> = formulas
            .iter()
            .flatten()
            .flat_map(|formula| &formula.terms)
            .map(|(feature, _)| *feature)
            .collect();
        used.sort_unstable();
        used.dedup();
        let scaling = |feature: Feature| {
            (feature, gene_stats.layers[feature.layer].scalings[feature.row].unwrap_or(Scaling::UNUSABLE))
        };
        Ok(Self { formulas, scalings: used.into_iter().map(scaling).collect() })
    }

    /// Whether it fits layers with so many features, as one from a damaged file may not.
    pub fn is_whole(&self, features: &[usize]) -> bool {
        let is_scaled = |feature| self.scalings.binary_search_by_key(feature, |(other, _)| *other).is_ok();
        self.scalings.is_sorted_by(|a, b| a.0 < b.0)
            && self
                .scalings
                .iter()
                .all(|(feature, _)| features.get(feature.layer).is_some_and(|&rows| feature.row < rows))
            && self.formulas.iter().flatten().flat_map(|term| &term.terms).all(|(term, _)| is_scaled(term))
    }
}

impl ScoreModel for Scorer {
    fn apply(&self, layers: &[&BlockedMatrix]) -> Activities {
        let standardise = |(feature, scaling): &(Feature, Scaling)| {
            layers[feature.layer].row(feature.row).map(|value| scaling.apply(value)).collect()
        };
        let z: Vec<Vec<f64>> = self.scalings.par_iter().map(standardise).collect();
        let of_feature = |feature| &z[self.scalings.partition_point(|(other, _)| *other < feature)][..];
        let apply = |formula: &ActivityFormula| {
            (!formula.terms.is_empty()).then(|| formula.apply(layers[0].samples(), of_feature))
        };
        self.formulas.par_iter().map(|of_pathway| of_pathway.iter().map(apply).collect()).collect()
    }
}

/// The directed random walk as a pathway score.
#[allow(missing_docs)]
pub struct WalkScore<'a> {
    pub omics: &'a Omics,
    pub response: &'a Response,
    pub settings: WalkSettings,
}

impl PathwayScore for WalkScore<'_> {
    type Model = Scorer;

    fn fit(&self, training: &[usize]) -> Result<Scorer> {
        let gene_stats = GeneStatistics::try_fit(self.omics, Some(self.response), training)?;
        let weights = gene_stats.walk(&self.omics.all_layers(), &self.settings);
        Scorer::fit(&gene_stats, &weights, Some(self.response.outcome.contrasts()))
    }
}

/// An activity from evidence without an outcome: every member counts, with the sign of its loading on the
/// members' first principal component. The component points the way that most of the weight does.
fn outcome_free(
    gene_stats: &GeneStatistics,
    weights: &Weights,
    members: &[Member],
) -> Result<ActivityFormula> {
    let (tests, samples) = (gene_stats.tests(), gene_stats.omics.samples());
    let z: Vec<f64> =
        significant(members, &tests).flat_map(|member| gene_stats.z(member.feature)).copied().collect();
    if z.is_empty() {
        return Ok(ActivityFormula::default());
    }
    let mut signs = first_component(&z, z.len() / samples, samples)?.into_iter().map(f64::signum);
    let mut formula =
        ActivityFormula::weighted(significant(members, &tests), weights, |_| signs.next().unwrap_or(1.0));
    let total: f64 = formula.terms.iter().map(|(_, factor)| factor).sum();
    let way = if total.abs() > 1e-9 { total } else { formula.terms[0].1 }.signum();
    formula.terms.iter_mut().for_each(|(_, factor)| *factor *= way);
    Ok(formula)
}

/// The loadings of the rows of `z`, up to a factor, from the smaller of its two Gram matrices.
fn first_component(z: &[f64], members: usize, samples: usize) -> Result<Vec<f64>> {
    let rows = View::new(z, members, samples);
    let (side, n) = if members <= samples { (rows, members) } else { (rows.t(), samples) };
    let mut gram = vec![0.0; n * n];
    product(&mut gram, side, side.t());
    let (_, vectors) = symmetric_eigen(&gram, n)?;
    if members <= samples {
        return Ok(vectors[..n].to_vec());
    }
    let mut loadings = vec![0.0; members];
    product(&mut loadings, rows, View::new(&vectors[..n], n, 1));
    Ok(loadings)
}
