//! Tests for features that a few patients decide: mutations, and values with a long tail.
//!
//! The t, F and Cox tests rest on a normal limit, which is far off when three carriers die early, or two outliers fall
//! into a small class. These tests take the feature's correlation with what the covariates leave of the outcome, and
//! the tail of its permutation distribution. p is twice the one-sided tail. With three or more classes, each class's
//! deviate against the rest enters a chi-square, as its mean enters the analysis of variance.

use super::cox::RiskSets;
use super::likelihood::{NewtonFit, Point};
use super::saddlepoint::{Histogram, SCORE_BINS, VALUE_BINS, deviate};
use super::univariate::{NULL_RIDGE, standardised_covariates};
use super::{Basis, chi_square_p, dot, normal_p};
use crate::data::{Outcome, Response};
use crate::kernel::lanes::{sum_of, vectorised};

/// Residuals are not normal if their skewness or kurtosis is this many standard errors off.
const ABNORMAL: f64 = 2.5;
/// A long tail cancels out between classes whose sizes differ less than this many times.
const BALANCED: usize = 2;
/// The deviates of a number of carriers are tabulated in this many steps.
const STEPS: usize = 48;

/// One side of the outcome: survival, or a class against the rest.
#[derive(Debug, Clone)]
struct Contrast {
    /// What the covariates leave of it, at length 1.
    residuals: Vec<f64>,
    /// What one event, or one member of the class, adds to those.
    step: f64,
    /// The residuals as the values that carriers draw, and the outcome as the scores that values draw.
    values: Histogram,
    scores: Histogram,
    /// Its part in the chi-square.
    weight: f64,
}

/// The permutation test, prepared for one outcome.
#[derive(Debug, Clone)]
pub struct PermutationTest {
    contrasts: Vec<Contrast>,
    covariates: Basis,
    /// With the classes too.
    model: Basis,
    is_balanced: bool,
}

/// A feature's z, or with three or more classes its chi-square for one degree of freedom; and its p.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct Tail {
    pub statistic: f64,
    pub p: f64,
}

impl PermutationTest {
    /// Prepares the test.
    pub fn new(response: &Response) -> Self {
        let (n, columns) = (response.outcome.samples(), standardised_covariates(response));
        let covariates = Basis::of(n, &columns);
        let mut model = covariates.clone();
        let contrast = |basis: &Basis, raw: &[f64], scores: Option<Histogram>, weight: f64| {
            let residuals = basis.direction(raw)?;
            Some(Contrast {
                step: dot(&residuals, raw).recip(),
                values: Histogram::new(&residuals, VALUE_BINS),
                scores: scores.unwrap_or_else(|| Histogram::new(&residuals, SCORE_BINS)),
                residuals,
                weight,
            })
        };
        let (contrasts, is_balanced) = match &response.outcome {
            Outcome::Survival(survival) => {
                let (risk_sets, columns) =
                    (RiskSets::new(survival), columns.iter().map(Vec::as_slice).collect::<Vec<_>>());
                let null = risk_sets.hazards(&NewtonFit::find(&risk_sets, &columns, NULL_RIDGE, &[]).eta);
                (contrast(&Basis::new(n), null.residuals(), None, 1.0).into_iter().collect(), false)
            }
            Outcome::Classes(classes) => {
                let sizes = classes.sizes();
                let of_class = |class: usize| {
                    let members: Vec<f64> = classes.members(class).into_iter().map(f64::from).collect();
                    model.add(&members);
                    let weight = if sizes.len() == 2 { 1.0 } else { 1.0 - sizes[class] as f64 / n as f64 };
                    contrast(&covariates, &members, Some(Histogram::of_members(sizes[class], n)), weight)
                };
                let is_balanced =
                    sizes.iter().all(|&small| sizes.iter().all(|&large| large <= BALANCED * small));
                (classes.contrasts().filter_map(of_class).collect(), is_balanced)
            }
        };
        Self { contrasts, covariates, model, is_balanced }
    }

    /// Whether the outcome is such that a test which assumes normal values could be misled by others.
    pub fn is_needed(&self) -> bool {
        !self.is_balanced
    }

    /// Whether what the classes and covariates leave of some values is skewed or heavy-tailed.
    pub fn has_long_tail(&self, values: &[f64]) -> bool {
        let Some(residuals) = self.model.direction(values) else { return false };
        let n = values.len() as f64;
        let [cubes, fourths] = vectorised(
            #[inline(always)]
            || [sum_of(&residuals, |x| x * x * x), sum_of(&residuals, |x| x * x * x * x)],
        );
        let (skewness, kurtosis) = (cubes * n.sqrt(), fourths * n - 3.0 * (n - 1.0) / (n + 1.0));
        // The exact variances of the two in a normal sample.
        let skewness_variance = 6.0 * (n - 2.0) / ((n + 1.0) * (n + 3.0));
        let kurtosis_variance =
            24.0 * n * (n - 2.0) * (n - 3.0) / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
        skewness.abs() > ABNORMAL * skewness_variance.sqrt() || kurtosis > ABNORMAL * kurtosis_variance.sqrt()
    }

    /// Tests a feature's values.
    pub fn of_values(&self, values: &[f64]) -> Tail {
        let Some(rest) = self.covariates.direction(values) else {
            return Tail { statistic: f64::NAN, p: f64::NAN };
        };
        let (histogram, n) = (Histogram::new(&rest, VALUE_BINS), values.len() as f64);
        // A partial correlation has fewer degrees of freedom than the permuted one, and so is wider.
        let shrinkage = (1.0 - self.covariates.columns().len() as f64 / (n - 1.0)).sqrt();
        self.tail(self.statistic(|_, contrast| {
            deviate(&histogram, &contrast.scores, shrinkage * dot(&rest, &contrast.residuals))
        }))
    }

    /// Tests a mutation, by the samples that carry it.
    pub fn of_carriers(&self, carriers: &[usize]) -> Tail {
        let sum = |contrast: &Contrast| carriers.iter().map(|&sample| contrast.residuals[sample]).sum();
        self.tail(self.statistic(|_, contrast| contrast.of_carriers(carriers.len(), sum(contrast))))
    }

    fn statistic(&self, deviate: impl Fn(usize, &Contrast) -> f64) -> f64 {
        match &self.contrasts[..] {
            [only] if only.weight == 1.0 => deviate(0, only),
            all => {
                let squares = all
                    .iter()
                    .enumerate()
                    .map(|(k, contrast)| contrast.weight * deviate(k, contrast).powi(2));
                squares.sum::<f64>() / self.freedom()
            }
        }
    }

    fn freedom(&self) -> f64 {
        self.contrasts.iter().map(|contrast| contrast.weight).sum()
    }

    fn tail(&self, statistic: f64) -> Tail {
        let p = match &self.contrasts[..] {
            [only] if only.weight == 1.0 => normal_p(statistic),
            _ => chi_square_p(statistic * self.freedom(), self.freedom()),
        };
        Tail { statistic, p }
    }

    /// Prepares many tests of so many carriers.
    pub fn tabulate(&self, carriers: usize) -> CarrierTable {
        let of_contrast = |contrast: &Contrast| {
            let mut sorted = contrast.residuals.clone();
            sorted.sort_by(f64::total_cmp);
            let least: f64 = sorted[..carriers].iter().sum();
            let width = (sorted[sorted.len() - carriers..].iter().sum::<f64>() - least) / STEPS as f64;
            (
                least,
                width,
                (0..=STEPS).map(|step| contrast.of_carriers(carriers, least + step as f64 * width)).collect(),
            )
        };
        CarrierTable(self.contrasts.iter().map(of_contrast).collect())
    }

    /// About the statistic of [`of_carriers`](Self::of_carriers), from the table for their number.
    pub fn look_up(&self, table: &CarrierTable, carriers: impl Iterator<Item = usize> + Clone) -> f64 {
        self.statistic(|k, contrast| {
            let (least, width, deviates) = &table.0[k];
            let position =
                (carriers.clone().map(|sample| contrast.residuals[sample]).sum::<f64>() - least) / width;
            let step = (position as usize).min(STEPS - 1);
            deviates[step] + (position - step as f64) * (deviates[step + 1] - deviates[step])
        })
    }
}

/// For each contrast: the least sum of the carriers' residuals, the width of a step, and the deviate at each step.
#[derive(Debug, Clone)]
pub struct CarrierTable(Vec<(f64, f64, Vec<f64>)>);

impl Contrast {
    /// The sum moves by whole events, so half of one is taken off, as in Yates's correction.
    fn of_carriers(&self, carriers: usize, sum: f64) -> f64 {
        let n = self.residuals.len();
        let length = (carriers as f64 * (n - carriers) as f64 / n as f64).sqrt();
        let corrected = (sum.abs() - self.step / 2.0).max(0.0).copysign(sum);
        deviate(&self.values, &Histogram::of_members(carriers, n), corrected / length)
    }
}
