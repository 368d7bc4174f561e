//! Each feature's effect on an outcome, with its standard error: by a linear model, Cox's model, limma or DESeq2.

pub mod deseq;
pub mod limma;
#[cfg(test)]
mod rare_tests;
pub mod safeguards;
#[cfg(test)]
mod tests;

use crate::stats::{Basis, dot, fill_with_median, mean, normal_p, variance};
use std::fmt;

use rayon::prelude::*;

use crate::data::{Classes, Outcome, Response, Survival, pick};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::lanes::LANES;
use crate::prep::{Filter, raw_counts, standardise_panel, whole_counts};
use crate::stats::cox::RiskSets;
use crate::stats::cox_batch::{self, BATCH, Fit};
use crate::stats::likelihood::NewtonFit;
use crate::stats::rare::{PermutationTest, Tail};
use crate::stats::univariate::{NULL_RIDGE, UnivariateTest, standardised_covariates};
use crate::{Error, Result, ensure};

/// A standard error above this, for one standard deviation of a feature, means that the likelihood has no maximum.
const SEPARATED: f64 = 100.0;

/// Why a feature has no p, or what was done to get it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Remark {
    NotConverged,
    Separation,
    Collinear,
    NoCounts,
    Outlier,
    Replaced,
    FewCounts,
    LongTail,
    Trend,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotConverged => "the fit did not converge",
            Self::Separation => "separation: the likelihood has no maximum",
            Self::Collinear => "collinear with the covariates",
            Self::NoCounts => "no counts are left after rounding and replacing outliers",
            Self::Outlier => "one count is an outlier by Cook's distance",
            Self::Replaced => "refitted with outlying counts replaced",
            Self::FewCounts => "too few counts for limma",
            Self::LongTail => "p from permutations, since a few patients decide the test",
            Self::Trend => "p from limma's trend, since a small class seemed too precise",
        })
    }
}

/// One feature's test. What is not known is NaN.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct Estimate {
    pub effect: f64,
    pub standard_error: f64,
    pub statistic: f64,
    pub p: f64,
    pub mean: f64,
    pub remark: Option<Remark>,
}

impl Estimate {
    /// The result of a feature that was not tested.
    pub const UNTESTED: Self = Self {
        effect: f64::NAN,
        standard_error: f64::NAN,
        statistic: f64::NAN,
        p: f64::NAN,
        mean: f64::NAN,
        remark: None,
    };

    pub(super) fn none(remark: Remark) -> Self {
        Self { remark: Some(remark), ..Self::UNTESTED }
    }
}

/// Refuses classes that the covariates leave nothing of, or no replicates for.
pub fn check(response: &Response) -> Result<()> {
    let Outcome::Classes(classes) = &response.outcome else { return Ok(()) };
    let (n, basis) = (classes.labels.len(), adjustment(response));
    let terms = basis.columns().len() + classes.names.len();
    ensure!(n > terms, "{n} samples leave no replicates beside {terms} coefficients; use fewer covariates");
    let indicator = |class| classes.members(class).into_iter().map(f64::from).collect::<Vec<_>>();
    ensure!(
        (1..classes.names.len()).any(|class| basis.direction(&indicator(class)).is_some()),
        "the groups are collinear with the covariates ({}); leave out the one that repeats them",
        response.covariates.names[..response.covariates.names.len().min(10)].join(", ")
    );
    Ok(())
}

/// A test that learns from all features together, and so needs classes.
#[derive(Debug, Clone)]
pub enum PooledTest {
    /// DESeq2's, of counts that are stored as log2(factor · count + 1), with these factors for the samples.
    Deseq2(Vec<f64>),
    /// limma's voom, of the same.
    Voom(Vec<f64>),
    /// limma's trend, of log values.
    Trend,
}

impl PooledTest {
    /// The same test of some samples.
    pub fn subset(&self, samples: &[usize]) -> Self {
        match self {
            Self::Deseq2(factors) => Self::Deseq2(pick(factors, samples)),
            Self::Voom(factors) => Self::Voom(pick(factors, samples)),
            Self::Trend => Self::Trend,
        }
    }

    /// Tests `features` features.
    pub fn run(
        &self,
        features: usize,
        values: impl Fn(usize) -> Vec<f64> + Sync,
        response: &Response,
    ) -> Result<Vec<Estimate>> {
        let Outcome::Classes(classes) = &response.outcome else {
            return Err(Error::Unsuitable("limma and DESeq2 need classes".into()));
        };
        let values = |feature: usize| filled(values(feature));
        let counts = |factors: &[f64], undo: fn(&[f64], &[f64]) -> Vec<f64>| {
            (0..features).into_par_iter().map(|feature| undo(&values(feature), factors)).collect::<Vec<_>>()
        };
        match self {
            Self::Deseq2(factors) => deseq::wald_tests(&counts(factors, whole_counts), response),
            Self::Voom(factors) => Ok(limma::voom(&mut counts(factors, raw_counts), classes, response)),
            Self::Trend => Ok(limma::trend(features, values, classes, response)),
        }
    }
}

/// Tests mutations, as 0 and 1, by permutation. The effect is that of [`of_values`], where it has one.
pub fn of_mutations(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    response: &Response,
) -> Vec<Estimate> {
    let (test, is_adjusted) = (PermutationTest::new(response), !response.covariates.columns.is_empty());
    let retest = |(feature, estimate): (usize, Estimate)| {
        if estimate.remark == Some(Remark::Collinear) {
            return estimate;
        }
        let calls = filled(values(feature));
        let carriers: Vec<usize> = (0..calls.len()).filter(|&sample| calls[sample] > 0.5).collect();
        let Tail { statistic, p } = test.of_carriers(&carriers);
        // Permutations take every patient to be as likely a carrier as any other, which the model does not.
        Estimate {
            statistic,
            p: if is_adjusted { p.max(estimate.p) } else { p },
            mean: mean(&calls),
            ..estimate
        }
    };
    of_values(features, &values, response).into_par_iter().enumerate().map(retest).collect()
}

/// The t-test, ANOVA or Cox's Wald test, as suits the outcome, of features that each vary.
pub fn of_values(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    response: &Response,
) -> Vec<Estimate> {
    let values = |feature: usize| filled(values(feature));
    match &response.outcome {
        Outcome::Classes(classes) => linear(features, values, classes, response),
        Outcome::Survival(survival) => cox(features, values, survival, response),
    }
}

fn adjustment(response: &Response) -> Basis {
    Basis::of(response.outcome.samples(), &standardised_covariates(response))
}

pub(super) fn filled(mut values: Vec<f64>) -> Vec<f64> {
    fill_with_median(&mut values);
    values
}

/// The effect of two groups is their adjusted difference; that of more is the range of their means.
fn linear(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    classes: &Classes,
    response: &Response,
) -> Vec<Estimate> {
    let (univariate, everyone, sizes) = (UnivariateTest::new(response), response.everyone(), classes.sizes());
    let places = univariate.places(&everyone);
    let positive: Vec<f64> = classes.members(1).into_iter().map(f64::from).collect();
    let length = adjustment(response).direction(&positive).map_or(f64::NAN, |rest| dot(&rest, &positive));
    let range_of_means = |row: &[f64]| {
        let mut means = vec![0.0; sizes.len()];
        row.iter()
            .zip(&classes.labels)
            .for_each(|(value, &class)| means[class] += value / sizes[class] as f64);
        means.iter().copied().fold(f64::MIN, f64::max) - means.iter().copied().fold(f64::MAX, f64::min)
    };
    let test_panel = |first: usize| {
        let rows: Vec<Vec<f64>> = (first..features.min(first + LANES)).map(&values).collect();
        let (panels, mut z) = (BlockedMatrix::new(&rows, &everyone), Vec::new());
        let keep_all = Filter::PLAIN;
        let scalings =
            standardise_panel(panels.iter().next().unwrap_or_default(), &everyone, keep_all, &mut z);
        let found = univariate.test(&z, &places);
        let estimate = |(lane, row): (usize, &Vec<f64>)| {
            let statistic = found.overall.0[lane];
            let Some(scaling) = scalings[lane].ok().filter(|_| !statistic.is_nan()) else {
                return Estimate::none(Remark::Collinear);
            };
            let difference = found.directions[0].0[lane] / scaling.inverse_sd / length;
            let (effect, standard_error) = if sizes.len() == 2 {
                (difference, difference / statistic)
            } else {
                (range_of_means(row), f64::NAN)
            };
            Estimate {
                effect,
                standard_error,
                statistic,
                p: univariate.p(statistic),
                mean: mean(row),
                remark: None,
            }
        };
        rows.iter().enumerate().map(estimate).collect::<Vec<_>>()
    };
    (0..features).into_par_iter().step_by(LANES).flat_map_iter(test_panel).collect()
}

/// The effect is the log hazard ratio for one unit of the feature.
fn cox(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    survival: &Survival,
    response: &Response,
) -> Vec<Estimate> {
    let (risk_sets, covariates) = (RiskSets::new(survival), standardised_covariates(response));
    let mut basis = Basis::new(survival.days.len());
    let covariates: Vec<&[f64]> =
        covariates.iter().filter(|column| basis.add(column).is_some()).map(Vec::as_slice).collect();
    let null = NewtonFit::find(&risk_sets, &covariates, NULL_RIDGE, &[]).coefficients;
    let standardise = |feature: usize| {
        let mut row = values(feature);
        let (centre, inverse_sd) = (mean(&row), variance(&row).sqrt().recip());
        basis.direction(&row)?;
        row.iter_mut().for_each(|value| *value = (*value - centre) * inverse_sd);
        Some((row, centre, inverse_sd))
    };
    let estimate = |fit: Fit, centre: f64, inverse_sd: f64| {
        let effect = fit.coefficients[null.len()];
        let error = fit.factored.map_or(f64::NAN, |factored_fit| factored_fit.inverse_at(null.len()).sqrt());
        // On the way to an infinite coefficient the weights underflow, which ends the search.
        if error > SEPARATED || (error.is_nan() && effect.abs() > SEPARATED / 10.0) {
            return Estimate::none(Remark::Separation);
        } else if error.is_nan() {
            return Estimate::none(Remark::NotConverged);
        }
        Estimate {
            effect: effect * inverse_sd,
            standard_error: error * inverse_sd,
            statistic: effect / error,
            p: normal_p(effect / error),
            mean: centre,
            remark: None,
        }
    };
    let test_batch = |first: usize| {
        let rows: Vec<_> = (first..features.min(first + BATCH)).map(standardise).collect();
        let models: Vec<_> =
            rows.iter().flatten().map(|(z, ..)| [&covariates[..], &[&z[..]]].concat()).collect();
        let mut fits = cox_batch::fit(&risk_sets, &models, null.len() + 1, NULL_RIDGE, &null).into_iter();
        let of_row = |row: &Option<(_, f64, f64)>| {
            let &(_, centre, inverse_sd) = row.as_ref()?;
            Some(estimate(fits.next()?, centre, inverse_sd))
        };
        rows.iter()
            .map(of_row)
            .map(|found| found.unwrap_or(Estimate::none(Remark::Collinear)))
            .collect::<Vec<_>>()
    };
    (0..features).into_par_iter().step_by(BATCH).flat_map_iter(test_batch).collect()
}
