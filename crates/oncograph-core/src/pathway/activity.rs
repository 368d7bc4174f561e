//! The activities that are handed to users.

use rayon::prelude::*;

use super::signature::significant;
use super::{Evidence, Feature, Member, Omics, Signature, WalkSettings, Weights};
use crate::data::Response;
use crate::kernel::linalg::{View, product, symmetric_eigen};
use crate::kernel::panels::Panels;
use crate::learn::folds::Split;
use crate::prep::Scaling;
use crate::{Observer, Result};

/// For each pathway, then each contrast of the outcome: every sample's activity, or `None` if it has none.
pub type Activities = Vec<Vec<Option<Vec<f64>>>>;

/// The formulas of all activities, which score any sample from its own values.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scorer {
    /// For each pathway, then each contrast of the outcome.
    pub signatures: Vec<Vec<Signature>>,
    /// The features that they use, ascending, as those were in training.
    pub scalings: Vec<(Feature, Scaling)>,
}

impl Scorer {
    /// Learns from evidence on an outcome of so many `contrasts`, or on none. The activities of the training
    /// samples have seen their outcome, and must not be tested against it.
    pub fn fit(evidence: &Evidence, weights: &Weights, contrasts: Option<usize>) -> Result<Self> {
        let tests = evidence.tests();
        let of_pathway = |members: &Vec<Member>| match contrasts {
            Some(all) => Ok((0..all).map(|one| Signature::walked(members, &tests, weights, one)).collect()),
            None => Ok(vec![outcome_free(evidence, weights, members)?]),
        };
        let signatures: Vec<Vec<Signature>> =
            evidence.omics.members().par_iter().map(of_pathway).collect::<Result<_>>()?;
        let mut used: Vec<Feature> =
            signatures.iter().flatten().flat_map(|own| &own.terms).map(|(feature, _)| *feature).collect();
        used.sort_unstable();
        used.dedup();
        let scaling = |feature: Feature| {
            (feature, evidence.layers[feature.layer].scalings[feature.row].unwrap_or(Scaling::UNUSABLE))
        };
        Ok(Self { signatures, scalings: used.into_iter().map(scaling).collect() })
    }

    /// Scores every sample of layers that have the features of the training layers.
    pub fn apply(&self, layers: &[&Panels]) -> Activities {
        let standardise = |(feature, scaling): &(Feature, Scaling)| {
            layers[feature.layer].row(feature.row).map(|value| scaling.apply(value)).collect()
        };
        let z: Vec<Vec<f64>> = self.scalings.par_iter().map(standardise).collect();
        let of_feature = |feature| &z[self.scalings.partition_point(|(other, _)| *other < feature)][..];
        let apply =
            |own: &Signature| (!own.terms.is_empty()).then(|| own.apply(layers[0].samples(), of_feature));
        self.signatures.par_iter().map(|own| own.iter().map(apply).collect()).collect()
    }

    /// Whether it fits layers with so many features, as one from a damaged file may not.
    pub fn is_whole(&self, features: &[usize]) -> bool {
        let is_scaled = |feature| self.scalings.binary_search_by_key(feature, |(other, _)| *other).is_ok();
        self.scalings.is_sorted_by(|a, b| a.0 < b.0)
            && self
                .scalings
                .iter()
                .all(|(own, _)| features.get(own.layer).is_some_and(|&rows| own.row < rows))
            && self.signatures.iter().flatten().flat_map(|own| &own.terms).all(|(own, _)| is_scaled(own))
    }
}

/// Scores each split's test samples by a walk that did not see them. A pathway with no significant node in a
/// fold is 0 there. Advances `observer` by one step a split.
pub fn cross_fitted(
    omics: &Omics,
    response: &Response,
    splits: &[Split],
    settings: &WalkSettings,
    observer: &dyn Observer,
) -> Result<Activities> {
    let contrasts = response.outcome.contrasts();
    let mut activities: Activities = vec![vec![None; contrasts]; omics.members().len()];
    for split in splits {
        let evidence = Evidence::try_fit(omics, Some(response), &split.training)?;
        let scorer = Scorer::fit(&evidence, &evidence.walk(&omics.all_layers(), settings), Some(contrasts))?;
        let fitted = scorer.apply(&omics.values());
        for (kept, fitted) in activities.iter_mut().flatten().zip(fitted.iter().flatten()) {
            if let Some(fitted) = fitted {
                let kept = kept.get_or_insert_with(|| vec![0.0; fitted.len()]);
                split.test.iter().for_each(|&sample| kept[sample] = fitted[sample]);
            }
        }
        observer.advance(1)?;
    }
    Ok(activities)
}

/// An activity from evidence without an outcome: every member counts, with the sign of its loading on the
/// members' first principal component. The component points the way that most of the weight does.
fn outcome_free(evidence: &Evidence, weights: &Weights, members: &[Member]) -> Result<Signature> {
    let (tests, samples) = (evidence.tests(), evidence.omics.samples());
    let z: Vec<f64> =
        significant(members, &tests).flat_map(|member| evidence.z(member.feature)).copied().collect();
    if z.is_empty() {
        return Ok(Signature::default());
    }
    let mut signs = first_component(&z, z.len() / samples, samples)?.into_iter().map(f64::signum);
    let mut signature =
        Signature::weighted(significant(members, &tests), weights, |_| signs.next().unwrap_or(1.0));
    let total: f64 = signature.terms.iter().map(|(_, factor)| factor).sum();
    let way = if total.abs() > 1e-9 { total } else { signature.terms[0].1 }.signum();
    signature.terms.iter_mut().for_each(|(_, factor)| *factor *= way);
    Ok(signature)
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
