//! Tests of many features against one outcome, sixteen at a time and in one pass.
//!
//! Two groups get the pooled-variance t-test, more get one-way ANOVA, and survival gets Cox's score test.
//! Covariates are adjusted for: in the linear model, or in a Cox model that is fitted once without any feature.

mod sums;

use self::sums::{BLOCK, Factors};
use super::cox::{RiskSets, Step};
use super::likelihood::{NewtonFit, Point};
use super::{Basis, add_scaled, dot, f_p, normal_p, t_p};
use crate::data::{Classes, Outcome, Response, pick};
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::stats::Scaling;

/// Keeps the covariates' model finite when one of them separates the events, and changes no other visibly.
pub(crate) const NULL_RIDGE: f64 = 1e-9;
/// A feature that keeps less than this part of its information beside the covariates has no test.
const LEAST_INFORMATION: f64 = 1e-10;

/// A test, prepared for one outcome.
#[derive(Debug, Clone)]
pub struct UnivariateTest {
    /// Features are projected on the contrasts, then the covariates, then for ANOVA a basis of the classes.
    factors: Factors<f64>,
    single: Option<Factors<f32>>,
    /// The samples in the order of the factors, and with survival its steps.
    order: Vec<usize>,
    steps: Vec<Step>,
    contrasts: usize,
    covariates: usize,
    kind: Kind,
}

#[derive(Debug, Clone)]
enum Kind {
    Linear { between: usize, within: f64 },
    Cox,
}

/// Where the outcome's samples lie in a panel, in the order that a screen needs.
#[derive(Debug, Clone)]
pub struct Places(Vec<usize>);

/// The statistics of a panel's features.
#[derive(Debug, Clone)]
pub struct Statistics<const N: usize = LANES> {
    /// t, F or z; NaN where there is no test.
    pub overall: Lanes<N>,
    /// For each contrast of the outcome, a number with the sign of the feature's effect.
    pub directions: Vec<Lanes<N>>,
}

impl UnivariateTest {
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
        let order = Vec::from_iter(0..n);
        let factors = Factors { blocks: in_blocks(&columns, &order), ..Factors::default() };
        let kind = Kind::Linear { between, within };
        Self { single: factors.single(), factors, order, steps: Vec::new(), contrasts, covariates, kind }
    }

    fn cox(risk_sets: RiskSets, covariates: &[Vec<f64>]) -> Self {
        let slices: Vec<&[f64]> = covariates.iter().map(Vec::as_slice).collect();
        let null = risk_sets.hazards(&NewtonFit::find(&risk_sets, &slices, NULL_RIDGE, &[]).eta);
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
        let factors = Factors {
            blocks: in_blocks(&columns, &risk_sets.order),
            hazards: risk_sets
                .order
                .iter()
                .map(|&sample| [null.weights[sample], null.expected[sample]])
                .collect(),
            squares: null.squares.iter().map(|&[a, b, c]| [a, -2.0 * b, c]).collect(),
        };
        let RiskSets { order, steps } = risk_sets;
        Self {
            single: factors.single(),
            factors,
            order,
            steps,
            contrasts: 1,
            covariates: units.len(),
            kind: Kind::Cox,
        }
    }

    /// Takes the position in a panel of each of the outcome's samples.
    pub fn places(&self, samples: &[usize]) -> Places {
        Places(pick(samples, &self.order))
    }

    /// Tests a panel. At the `places`, each feature must have mean 0 and standard deviation 1.
    pub fn test(&self, z: &[Lanes], places: &Places) -> Statistics {
        let places = &places.0[..];
        self.statistics(self.factors.sums(
            &self.steps,
            #[inline(always)]
            move |sample| z[places[sample]].0,
        ))
    }

    /// The same to about five digits, at two sets of places for about the same cost.
    pub fn test_roughly(&self, z: &[[f32; LANES]], places: [&Places; 2]) -> [[f64; LANES]; 2] {
        let Some(factors) = &self.single else {
            let z: Vec<Lanes> = z.iter().map(|values| Lanes(values.map(f64::from))).collect();
            return places.map(|places| self.test(&z, places).overall.0);
        };
        let (first, second) = (&places[0].0[..], &places[1].0[..places[0].0.len()]);
        let sums = factors.sums(
            &self.steps,
            #[inline(always)]
            move |sample| {
                let mut both = [0.0; 2 * LANES];
                both[..LANES].copy_from_slice(&z[first[sample]]);
                both[LANES..].copy_from_slice(&z[second[sample]]);
                both
            },
        );
        let both = vectorised(
            #[inline(always)]
            || self.statistics(sums).overall.0,
        );
        [0, 1].map(|half| both.as_chunks().0[half])
    }

    #[inline(always)]
    fn statistics<const N: usize>(
        &self,
        (mut projections, [total, between_times]): (Vec<Lanes<N>>, [Lanes<N>; 2]),
    ) -> Statistics<N> {
        let squares = |first: usize, count: usize| {
            projections[first..][..count].iter().fold(Lanes::ZERO, |sum, &p| sum + p * p)
        };
        let adjustment = squares(self.contrasts, self.covariates);
        let informative =
            |left: f64, total: f64| if left > LEAST_INFORMATION * total { left } else { f64::NAN };
        let overall = match &self.kind {
            Kind::Cox => {
                let variance = (total - between_times - adjustment).zip(total, informative);
                projections[0].zip(variance, |score, variance| score / variance.sqrt())
            }
            Kind::Linear { between: 0, .. } => Lanes::ZERO * f64::NAN,
            &Kind::Linear { between, within } => {
                let total = self.order.len() as f64 - 1.0;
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
            Kind::Cox => normal_p(statistic),
            Kind::Linear { within, .. } if self.contrasts == 1 => t_p(statistic, within),
            Kind::Linear { between, within } => f_p(statistic, between as f64, within),
        }
    }
}

/// The covariates that vary, as z-scores with their missing values filled.
pub fn standardised_covariates(response: &Response) -> Vec<Vec<f64>> {
    let standardise = |column: &Vec<f64>| {
        let scaling = Scaling::fit(column.clone());
        (scaling.inverse_sd > 0.0).then(|| column.iter().map(|&value| scaling.apply(value)).collect())
    };
    response.covariates.columns.iter().filter_map(standardise).collect()
}

fn in_blocks(columns: &[Vec<f64>], order: &[usize]) -> Vec<Vec<[f64; BLOCK]>> {
    let interleave = |block: &[Vec<f64>]| {
        let of_sample =
            |&sample: &usize| std::array::from_fn(|j| block.get(j).map_or(0.0, |column| column[sample]));
        order.iter().map(of_sample).collect()
    };
    columns.chunks(BLOCK).map(interleave).collect()
}
