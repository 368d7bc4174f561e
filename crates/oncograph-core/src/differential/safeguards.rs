//! Second opinions on the small p-values of gene tests, where real genes break what those tests assume.

use rayon::prelude::*;

use super::{Estimate, PooledTest, Remark, filled};
use crate::Result;
use crate::data::{Outcome, Response};
use crate::stats::rare::PermutationTest;

/// A p below this is checked. It stands if the other test gives at most so many times as much, or so little that no
/// false discovery rate could tell the two apart.
const CHECKED: f64 = 0.01;
const TOLERATED: f64 = 2.0;
const BEYOND_DOUBT: f64 = 1e-9;
/// Where over this share of the features has a long tail, any may have one. So many are looked at to tell.
const COMMON: f64 = 0.15;
const SURVEYED: usize = 500;

/// Raises each small p that another test does not bear out. `is_weighted` says that voom gave the estimates.
pub fn check(
    estimates: &mut [Estimate],
    values: impl Fn(usize) -> Vec<f64> + Sync,
    response: &Response,
    is_weighted: bool,
) -> Result<()> {
    let values = |feature: usize| filled(values(feature));
    let tested: Vec<usize> = (0..estimates.len()).filter(|&feature| !estimates[feature].p.is_nan()).collect();
    let small = |position: &usize| estimates[tested[*position]].p < CHECKED;
    let small: Vec<usize> = (0..tested.len()).filter(small).collect();
    let (values, test) = (|position: usize| values(tested[position]), PermutationTest::new(response));

    let mut opinions = Vec::new();
    if let Outcome::Classes(classes) = &response.outcome {
        // voom trusts a small class more for being high, and a t-test of few samples trusts a class of zeros.
        let has_constant_class = |values: Vec<f64>| {
            (0..classes.names.len()).any(|class| {
                let mut within = values.iter().zip(&classes.labels).filter(|(_, label)| **label == class);
                within.next().is_some_and(|first| within.all(|other| other.0 == first.0))
            })
        };
        let is_suspect = |&position: &usize| {
            if is_weighted { test.is_needed() } else { has_constant_class(values(position)) }
        };
        let suspects: Vec<usize> = small.par_iter().copied().filter(is_suspect).collect();
        if !suspects.is_empty() {
            let moderated = PooledTest::Trend.run(tested.len(), values, response)?;
            opinions.extend(
                suspects.into_iter().map(|position| (position, moderated[position].p, Remark::Trend)),
            );
        }
    }
    if test.is_needed() {
        // Outliers that fall into a small class leave no trace in its residuals, so there the other features must tell.
        let surveyed = (0..tested.len()).step_by(tested.len().div_ceil(SURVEYED).max(1));
        let long = || surveyed.clone().filter(|&position| test.has_long_tail(&values(position))).count();
        let are_common = matches!(response.outcome, Outcome::Classes(_))
            && long() as f64 > (COMMON * surveyed.len() as f64).max(2.0);
        let permuted = |&position: &usize| {
            let values = values(position);
            (are_common || test.has_long_tail(&values))
                .then(|| (position, test.of_values(&values).p, Remark::LongTail))
        };
        opinions.par_extend(small.par_iter().filter_map(permuted));
    }
    for (position, p, remark) in opinions {
        let estimate = &mut estimates[tested[position]];
        if p > (TOLERATED * estimate.p).max(BEYOND_DOUBT) {
            *estimate = Estimate { p, remark: Some(remark), ..*estimate };
        }
    }
    Ok(())
}
