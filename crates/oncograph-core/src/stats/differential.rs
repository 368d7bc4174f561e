//! Each feature's effect on an outcome, with its standard error: by a linear model, Cox's model or DESeq2.

use std::fmt;

use rayon::prelude::*;

use super::cox::RiskSets;
use super::cox_batch::{self, BATCH, Fit};
use super::likelihood::Maximum;
use super::screen::{NULL_RIDGE, Screen, standardised_covariates};
use super::{Basis, deseq, dot, mean, normal_p, variance};
use crate::data::{Classes, Outcome, Response, Survival};
use crate::kernel::lanes::LANES;
use crate::kernel::panels::Panels;
use crate::prep::{Filter, fill_with_median, standardise_panel, whole_counts};
use crate::{Result, ensure};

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
        response.covariates.names.join(", ")
    );
    Ok(())
}

/// DESeq2's test of `features` features that are stored as log2(factor · count + 1), one factor for each sample.
pub fn of_counts(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    factors: &[f64],
    response: &Response,
) -> Result<Vec<Estimate>> {
    let counts = |feature: usize| whole_counts(&filled(values(feature)), factors);
    deseq::wald_tests(&(0..features).into_par_iter().map(counts).collect::<Vec<_>>(), response)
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
    let mut basis = Basis::new(response.outcome.samples());
    for column in standardised_covariates(response) {
        basis.add(&column);
    }
    basis
}

fn filled(mut values: Vec<f64>) -> Vec<f64> {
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
    let (screen, everyone, sizes) = (Screen::new(response), response.everyone(), classes.sizes());
    let places = screen.places(&everyone);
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
        let (panels, mut z) = (Panels::new(&rows, &everyone), Vec::new());
        let keep_all = Filter::PLAIN;
        let scalings =
            standardise_panel(panels.iter().next().unwrap_or_default(), &everyone, keep_all, &mut z);
        let found = screen.test(&z, &places);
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
                p: screen.p(statistic),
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
    let null = Maximum::find(&risk_sets, &covariates, NULL_RIDGE, &[]).coefficients;
    let standardise = |feature: usize| {
        let mut row = values(feature);
        let (centre, inverse_sd) = (mean(&row), variance(&row).sqrt().recip());
        basis.direction(&row)?;
        row.iter_mut().for_each(|value| *value = (*value - centre) * inverse_sd);
        Some((row, centre, inverse_sd))
    };
    let estimate = |fit: Fit, centre: f64, inverse_sd: f64| {
        let effect = fit.coefficients[null.len()];
        let error = fit.factored.map_or(f64::NAN, |own| own.inverse_at(null.len()).sqrt());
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
            .map(|own| own.unwrap_or(Estimate::none(Remark::Collinear)))
            .collect::<Vec<_>>()
    };
    (0..features).into_par_iter().step_by(BATCH).flat_map_iter(test_batch).collect()
}
