//! Tests of many features against one outcome, sixteen at a time and in one pass.
//!
//! Two groups get the pooled-variance t-test, more get one-way ANOVA, and survival gets Cox's score test.
//! Covariates are adjusted for: in the linear model, or in a Cox model that is fitted once without any feature.

use super::cox::RiskSets;
use super::likelihood::{Maximum, Point};
use super::{Basis, add_scaled, dot, f_p, normal_p, t_p};
use crate::data::{Classes, Outcome, Response};
use crate::kernel::lanes::{Lanes, vectorised};
use crate::prep::Scaling;

/// Keeps the covariates' model finite when one of them separates the events, and changes no other visibly.
pub(super) const NULL_RIDGE: f64 = 1e-9;
/// A feature that keeps less than this part of its information beside the covariates has no test.
const LEAST_INFORMATION: f64 = 1e-10;

/// A test, prepared for one outcome.
#[derive(Debug, Clone)]
pub struct Screen {
    /// What features are projected on, four columns at a time: the contrasts, then the covariates, then for
    /// ANOVA a basis of the classes.
    blocks: Vec<Vec<[f64; 4]>>,
    contrasts: usize,
    covariates: usize,
    kind: Kind,
}

#[derive(Debug, Clone)]
enum Kind {
    Linear { between: usize, within: f64 },
    Cox(CoxInformation),
}

/// The statistics of a panel's features.
#[derive(Debug, Clone)]
pub struct Statistics {
    /// t, F or z; NaN where there is no test.
    pub overall: Lanes,
    /// For each contrast of the outcome, a number with the sign of the feature's effect.
    pub directions: Vec<Lanes>,
}

impl Screen {
    /// Prepares the test that suits the outcome.
    pub fn new(response: &Response) -> Self {
        let covariates = standardised_covariates(response);
        match &response.outcome {
            Outcome::Classes(classes) => Self::linear(classes, &covariates),
            Outcome::Survival(survival) => Self::cox(RiskSets::new(survival), &covariates),
        }
    }

    fn linear(classes: &Classes, covariates: &[Vec<f64>]) -> Self {
        let n = classes.labels.len();
        let indicator = |class| classes.members(class).into_iter().map(f64::from).collect::<Vec<_>>();
        let mut basis = Basis::new(n);
        let covariates = covariates.iter().filter(|column| basis.add(column).is_some()).count();
        let mut columns: Vec<_> = classes
            .contrasts()
            .map(|class| basis.direction(&indicator(class)).unwrap_or(vec![0.0; n]))
            .collect();
        let contrasts = columns.len();
        let between =
            (1..classes.names.len()).filter(|&class| basis.add(&indicator(class)).is_some()).count();
        columns.extend_from_slice(
            &basis.columns()[..if contrasts == 1 { covariates } else { covariates + between }],
        );
        let within = n as f64 - (1 + covariates + between) as f64;
        Self { blocks: in_blocks(&columns), contrasts, covariates, kind: Kind::Linear { between, within } }
    }

    fn cox(risk_sets: RiskSets, covariates: &[Vec<f64>]) -> Self {
        let slices: Vec<&[f64]> = covariates.iter().map(Vec::as_slice).collect();
        let null = risk_sets.hazards(&Maximum::find(&risk_sets, &slices, NULL_RIDGE, &[]).eta);
        // Gram–Schmidt under the information, so that a feature's share in the covariates is a sum of squares.
        let (mut columns, mut units) = (vec![null.residuals().to_vec()], Vec::<Vec<f64>>::new());
        for covariate in covariates {
            let mut rest = covariate.clone();
            units
                .iter()
                .zip(&columns[1..])
                .for_each(|(unit, curved)| add_scaled(&mut rest, -dot(covariate, curved), unit));
            let curved = null.curve(&rest);
            let length = dot(&rest, &curved).sqrt();
            if length > LEAST_INFORMATION.sqrt() {
                units.push(rest.iter().map(|value| value / length).collect());
                columns.push(curved.iter().map(|value| value / length).collect());
            }
        }
        let terms = risk_sets
            .order
            .iter()
            .map(|&sample| (sample, null.weights[sample], null.expected[sample]))
            .collect();
        let information = CoxInformation { terms, squares: null.squares, risk_sets };
        Self {
            blocks: in_blocks(&columns),
            contrasts: 1,
            covariates: units.len(),
            kind: Kind::Cox(information),
        }
    }

    /// Tests a panel. The outcome's i-th sample is `z[samples[i]]`, and over those each feature must have mean 0
    /// and standard deviation 1.
    pub fn test(&self, z: &[Lanes], samples: &[usize]) -> Statistics {
        let mut projections: Vec<Lanes> =
            self.blocks.iter().flat_map(|block| project(z, samples, block)).collect();
        let squares = |first: usize, count: usize| {
            projections[first..][..count].iter().fold(Lanes::ZERO, |sum, &p| sum + p * p)
        };
        let adjustment = squares(self.contrasts, self.covariates);
        let informative =
            |left: f64, total: f64| if left > LEAST_INFORMATION * total { left } else { f64::NAN };
        let overall = match &self.kind {
            Kind::Cox(information) => {
                let (total, between_times) = information.of(z, samples);
                let variance = (total - between_times - adjustment).zip(total, informative);
                projections[0].zip(variance, |score, variance| score / variance.sqrt())
            }
            Kind::Linear { between: 0, .. } => Lanes::ZERO * f64::NAN,
            &Kind::Linear { between, within } => {
                let total = samples.len() as f64 - 1.0;
                let free = adjustment.map(|taken| informative(total - taken, total));
                let explained = if self.contrasts == 1 {
                    squares(0, 1)
                } else {
                    squares(self.contrasts + self.covariates, between)
                };
                let f = explained.zip(free, |explained, free| {
                    explained / between as f64 * within
                        / (free - explained).clamp(f64::MIN_POSITIVE.sqrt(), total)
                });
                if self.contrasts == 1 { f.zip(projections[0], |f, sign| f.sqrt().copysign(sign)) } else { f }
            }
        };
        projections.truncate(self.contrasts);
        Statistics { overall, directions: projections }
    }

    /// The two-sided p of a statistic.
    pub fn p(&self, statistic: f64) -> f64 {
        match self.kind {
            Kind::Cox(_) => normal_p(statistic),
            Kind::Linear { within, .. } if self.contrasts == 1 => t_p(statistic, within),
            Kind::Linear { between, within } => f_p(statistic, between as f64, within),
        }
    }
}

/// The covariates that vary, as z-scores with their gaps filled.
pub fn standardised_covariates(response: &Response) -> Vec<Vec<f64>> {
    let standardise = |column: &Vec<f64>| {
        let scaling = Scaling::fit(column.clone());
        (scaling.inverse_sd > 0.0).then(|| column.iter().map(|&value| scaling.apply(value)).collect())
    };
    response.covariates.columns.iter().filter_map(standardise).collect()
}

fn in_blocks(columns: &[Vec<f64>]) -> Vec<Vec<[f64; 4]>> {
    let interleave = |block: &[Vec<f64>]| {
        (0..block[0].len())
            .map(|sample| std::array::from_fn(|j| block.get(j).map_or(0.0, |column| column[sample])))
            .collect()
    };
    columns.chunks(4).map(interleave).collect()
}

fn project(z: &[Lanes], samples: &[usize], block: &[[f64; 4]]) -> [Lanes; 4] {
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [Lanes::ZERO; 4];
            for (&sample, factors) in samples.iter().zip(block) {
                let values = z[sample];
                for j in 0..4 {
                    sums[j].add_scaled(factors[j], values);
                }
            }
            sums
        },
    )
}

/// The covariates' Cox model, arranged to give the information of sixteen features in one scan.
#[derive(Debug, Clone)]
struct CoxInformation {
    risk_sets: RiskSets,
    /// In the order of the risk sets: the sample, its weight and its expected events.
    terms: Vec<(usize, f64, f64)>,
    squares: Vec<[f64; 3]>,
}

impl CoxInformation {
    /// The two sums whose difference is the information.
    fn of(&self, z: &[Lanes], samples: &[usize]) -> (Lanes, Lanes) {
        vectorised(
            #[inline(always)]
            || {
                let (mut total, mut between_times, mut at_risk) = (Lanes::ZERO, Lanes::ZERO, Lanes::ZERO);
                for (step, &[a, b, c]) in self.risk_sets.steps.iter().zip(&self.squares) {
                    if step.opens_stratum {
                        at_risk = Lanes::ZERO;
                    }
                    for &(i, weight, expected) in &self.terms[step.censored.clone()] {
                        let x = z[samples[i]];
                        at_risk.add_scaled(weight, x);
                        total.add_scaled(expected, x * x);
                    }
                    let mut tied = Lanes::ZERO;
                    for &(i, weight, expected) in &self.terms[step.events.clone()] {
                        let x = z[samples[i]];
                        tied.add_scaled(weight, x);
                        total.add_scaled(expected, x * x);
                    }
                    at_risk += tied;
                    between_times += at_risk * (at_risk * a - tied * (2.0 * b)) + tied * tied * c;
                }
                (total, between_times)
            },
        )
    }
}
