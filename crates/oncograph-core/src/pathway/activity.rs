//! The activities that are handed to users.

use rayon::prelude::*;

use super::signature::significant;
use super::{Evidence, Member, Omics, Signature, WalkSettings, Weights};
use crate::data::Response;
use crate::kernel::linalg::{View, product, symmetric_eigen};
use crate::learn::folds::Split;
use crate::{Observer, Result};

/// For each pathway, then each contrast of the outcome: every sample's activity, or `None` if it has none.
pub type Activities = Vec<Vec<Option<Vec<f64>>>>;

/// Activities from evidence that may have seen the samples' own outcome. They must not be tested against it.
pub fn in_sample(evidence: &Evidence, weights: &Weights, contrasts: usize) -> Activities {
    let tests = evidence.tests();
    let of_pathway = |members: &Vec<Member>| {
        let signatures = (0..contrasts).map(|contrast| Signature::walked(members, &tests, weights, contrast));
        signatures
            .map(|signature| (!signature.terms.is_empty()).then(|| evidence.apply(&signature)))
            .collect()
    };
    evidence.omics.members().par_iter().map(of_pathway).collect()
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
        let evidence = Evidence::fit(omics, Some(response), &split.training);
        let fitted = in_sample(&evidence, &evidence.walk(&omics.all_layers(), settings), contrasts);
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

/// Activities from evidence without an outcome: every member counts, with the sign of its loading on the
/// members' first principal component. The component points the way that most of the weight does.
pub fn outcome_free(evidence: &Evidence, weights: &Weights) -> Result<Activities> {
    let (tests, samples) = (evidence.tests(), evidence.omics.samples());
    let of_pathway = |members: &Vec<Member>| {
        let z: Vec<f64> =
            significant(members, &tests).flat_map(|member| evidence.z(member.feature)).copied().collect();
        if z.is_empty() {
            return Ok(vec![None]);
        }
        let mut signs = first_component(&z, z.len() / samples, samples)?.into_iter().map(f64::signum);
        let mut signature =
            Signature::weighted(significant(members, &tests), weights, |_| signs.next().unwrap_or(1.0));
        let total: f64 = signature.terms.iter().map(|(_, factor)| factor).sum();
        let way = if total.abs() > 1e-9 { total } else { signature.terms[0].1 }.signum();
        signature.terms.iter_mut().for_each(|(_, factor)| *factor *= way);
        Ok(vec![Some(evidence.apply(&signature))])
    };
    evidence.omics.members().par_iter().map(of_pathway).collect()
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
