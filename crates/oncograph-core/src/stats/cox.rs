//! Cox's partial likelihood, with strata and Efron's handling of ties.
//!
//! With w = exp(η), a time with d events has the denominators s_j = S − (j/d)·D for j = 0…d−1, S being the
//! sum of w over those at risk and D over those with the event. The information of a column x is
//! Σ E·x² − Σ_j ((Sx − (j/d)·Dx) / s_j)², E being each sample's expected number of events.

use std::ops::Range;

use super::likelihood::{Likelihood, Point};
use crate::data::Survival;
use crate::kernel::elementwise::{exp, map_rows};

/// Who joins the risk set at one event time, going back in time. Ranges are positions in [`RiskSets::order`].
#[derive(Debug, Clone)]
pub(super) struct Step {
    pub opens_stratum: bool,
    pub censored: Range<usize>,
    pub events: Range<usize>,
}

/// A survival outcome arranged for Cox models.
#[derive(Debug, Clone)]
pub struct RiskSets {
    /// Samples by stratum, then from the longest time to the shortest, the censored first among ties.
    pub(super) order: Vec<usize>,
    pub(super) steps: Vec<Step>,
}

impl RiskSets {
    /// Arranges an outcome.
    pub fn new(survival: &Survival) -> Self {
        let Survival { days, events, strata } = survival;
        let mut order: Vec<usize> = (0..days.len()).collect();
        order.sort_by(|&a, &b| {
            strata[a].cmp(&strata[b]).then(days[b].total_cmp(&days[a])).then(events[a].cmp(&events[b]))
        });
        let (mut steps, mut position) = (Vec::new(), 0);
        for stratum in order.chunk_by(|&a, &b| strata[a] == strata[b]) {
            let (first, mut joined) = (position, position);
            for tied in stratum.chunk_by(|&a, &b| days[a] == days[b] && events[a] == events[b]) {
                let end = position + tied.len();
                if events[tied[0]] {
                    steps.push(Step {
                        opens_stratum: joined == first,
                        censored: joined..position,
                        events: position..end,
                    });
                    joined = end;
                }
                position = end;
            }
        }
        Self { order, steps }
    }

    /// The model at one linear predictor.
    pub fn hazards(&self, eta: &[f64]) -> Hazards<'_> {
        let shift = eta.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let [weights] = map_rows(
            [eta],
            #[inline(always)]
            move |[eta]| [if eta - shift < -700.0 { 0.0 } else { exp(eta - shift) }],
        );
        let (mut value, mut residuals) = (0.0, vec![0.0; eta.len()]);
        let (mut rates, mut squares) =
            (Vec::with_capacity(self.steps.len()), Vec::with_capacity(self.steps.len()));
        for (step, (at_risk, tied)) in self.steps.iter().zip(self.sums(|sample| weights[sample])) {
            let (mut rate, mut square) = ((0.0, 0.0), [0.0; 3]);
            for (j, &sample) in self.order[step.events.clone()].iter().enumerate() {
                let gone = j as f64 / step.events.len() as f64;
                let inverse = 1.0 / (at_risk - gone * tied);
                value += eta[sample] - shift + inverse.ln();
                residuals[sample] = 1.0;
                rate = (rate.0 + inverse, rate.1 + gone * inverse);
                let squared = inverse * inverse;
                square = [square[0] + squared, square[1] + gone * squared, square[2] + gone * gone * squared];
            }
            rates.push(rate);
            squares.push(square);
        }
        let mut expected = vec![0.0; eta.len()];
        self.accumulate(&rates, |sample, hazard| expected[sample] = weights[sample] * hazard);
        residuals.iter_mut().zip(&expected).for_each(|(residual, expected)| *residual -= expected);
        Hazards { risk_sets: self, value, residuals, weights, expected, squares }
    }

    /// For each step, the sum of `term` over those at risk and over those with the event.
    fn sums(&self, term: impl Fn(usize) -> f64) -> impl Iterator<Item = (f64, f64)> {
        let over = move |positions: &Range<usize>| {
            self.order[positions.clone()].iter().map(|&sample| term(sample)).sum::<f64>()
        };
        self.steps.iter().scan(0.0, move |at_risk, step| {
            let tied = over(&step.events);
            *at_risk = if step.opens_stratum { 0.0 } else { *at_risk } + over(&step.censored) + tied;
            Some((*at_risk, tied))
        })
    }

    /// Gives each sample the total of the steps at which it was at risk, less its own step's Efron discount.
    fn accumulate(&self, amounts: &[(f64, f64)], mut receive: impl FnMut(usize, f64)) {
        let mut total = 0.0;
        for (step, (amount, discount)) in self.steps.iter().zip(amounts).rev() {
            total += amount;
            self.order[step.events.clone()].iter().for_each(|&sample| receive(sample, total - discount));
            self.order[step.censored.clone()].iter().for_each(|&sample| receive(sample, total));
            if step.opens_stratum {
                total = 0.0;
            }
        }
    }
}

/// A Cox model at one linear predictor.
#[derive(Debug, Clone)]
pub struct Hazards<'a> {
    risk_sets: &'a RiskSets,
    value: f64,
    residuals: Vec<f64>,
    pub(super) weights: Vec<f64>,
    pub(super) expected: Vec<f64>,
    /// For each step, Σ_j (j/d)^k / s_j² for k = 0, 1, 2.
    pub(super) squares: Vec<[f64; 3]>,
}

impl Likelihood for RiskSets {
    fn samples(&self) -> usize {
        self.order.len()
    }

    fn at(&self, eta: &[f64]) -> Box<dyn Point + '_> {
        Box::new(self.hazards(eta))
    }
}

impl Point for Hazards<'_> {
    fn value(&self) -> f64 {
        self.value
    }

    fn residuals(&self) -> &[f64] {
        &self.residuals
    }

    fn curve(&self, column: &[f64]) -> Vec<f64> {
        let sums = self.risk_sets.sums(|sample| self.weights[sample] * column[sample]);
        let amounts: Vec<(f64, f64)> = sums
            .zip(&self.squares)
            .map(|((at_risk, tied), [a, b, c])| (a * at_risk - b * tied, b * at_risk - c * tied))
            .collect();
        let mut curved = vec![0.0; column.len()];
        self.risk_sets.accumulate(&amounts, |i, total| {
            curved[i] = self.expected[i] * column[i] - self.weights[i] * total
        });
        curved
    }
}
