//! Many Cox models of one outcome, one in each lane.
//!
//! The lanes take Newton's full steps, which needs no likelihood. One that has not converged after a few is fitted
//! on its own by [`NewtonFit::find`], which shortens its steps.

use super::cox::RiskSets;
use super::dot;
use super::likelihood::{NewtonFit, Point, TOLERANCE};
use crate::kernel::cholesky::Cholesky;
use crate::kernel::elementwise::exp;
use crate::kernel::lanes::{Lanes, vectorised};

/// The models that are fitted together.
pub const BATCH: usize = 8;
const MOST_ROUNDS: usize = 8;

type Values = Lanes<BATCH>;

/// A model at its maximum.
#[derive(Debug, Clone)]
pub struct Fit {
    /// Of the fitted columns.
    pub coefficients: Vec<f64>,
    /// The likelihood's slope along every column, fitted or not.
    pub gradient: Vec<f64>,
    /// Its information on every two columns, row after row.
    pub information: Vec<f64>,
    /// That of the fitted columns with the ridge, if the search converged.
    pub factored: Option<Cholesky>,
}

/// Fits up to [`BATCH`] models of equally many columns, as [`NewtonFit::find`] does. The coefficients of the columns
/// after the first `fitted` stay 0, for score tests.
pub fn fit(
    risk_sets: &RiskSets,
    models: &[Vec<&[f64]>],
    fitted: usize,
    ridge: f64,
    start: &[f64],
) -> Vec<Fit> {
    let Some(width) = models.first().map(Vec::len) else { return Vec::new() };
    let mut scan = Scan::new(risk_sets, models, width);
    let mut coefficients: Vec<Values> =
        (0..fitted).map(|column| Lanes::ZERO + start.get(column).copied().unwrap_or(0.0)).collect();
    let mut fits: Vec<Option<Fit>> = vec![None; models.len()];
    for _ in 0..MOST_ROUNDS {
        let (gradient, information) = scan.derivatives(&coefficients);
        for (lane, slot) in fits.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
            let of_lane = |values: &[Values]| values.iter().map(|value| value.0[lane]).collect::<Vec<_>>();
            let mut fit = Fit {
                coefficients: of_lane(&coefficients),
                gradient: of_lane(&gradient),
                information: of_lane(&information),
                factored: None,
            };
            let penalised = |at: usize| {
                fit.information[at / fitted * width + at % fitted]
                    + ridge * f64::from(at / fitted == at % fitted)
            };
            fit.factored = Cholesky::new(&(0..fitted * fitted).map(penalised).collect::<Vec<_>>(), fitted);
            let Some(factored) = &fit.factored else { continue };
            let slope: Vec<f64> =
                fit.gradient.iter().zip(&fit.coefficients).map(|(g, b)| g - ridge * b).collect();
            let mut step = slope.clone();
            factored.solve(&mut step);
            if (0.0..TOLERANCE).contains(&(dot(&step, &slope) / 2.0)) {
                *slot = Some(fit);
            } else {
                coefficients.iter_mut().zip(step).for_each(|(coefficient, step)| coefficient.0[lane] += step);
            }
        }
        if fits.iter().all(Option::is_some) {
            break;
        }
    }
    let or_alone = |(fit, columns): (Option<Fit>, &Vec<&[f64]>)| {
        fit.unwrap_or_else(|| alone(risk_sets, columns, fitted, ridge, start))
    };
    fits.into_iter().zip(models).map(or_alone).collect()
}

fn alone(risk_sets: &RiskSets, columns: &[&[f64]], fitted: usize, ridge: f64, start: &[f64]) -> Fit {
    let NewtonFit { coefficients, eta, information: factored } =
        NewtonFit::find(risk_sets, &columns[..fitted], ridge, start);
    let point = risk_sets.hazards(&eta);
    let row = |column: &&[f64]| {
        let curved = point.curve(column);
        columns.iter().map(move |other| dot(other, &curved))
    };
    let gradient = columns.iter().map(|column| dot(column, point.residuals())).collect();
    Fit { coefficients, gradient, information: columns.iter().flat_map(row).collect(), factored }
}

/// The models' columns in the order of the risk sets, one sample after another.
struct Scan<'a> {
    risk_sets: &'a RiskSets,
    width: usize,
    values: Vec<Values>,
    /// For each sample its weight, and later its expected events.
    weights: Vec<Values>,
    /// For each step, the hazard and Efron's discount for those with the event.
    rates: Vec<[Values; 2]>,
}

impl<'a> Scan<'a> {
    fn new(risk_sets: &'a RiskSets, models: &[Vec<&[f64]>], width: usize) -> Self {
        let samples = risk_sets.order.len();
        let mut values = vec![Values::ZERO; samples * width];
        for column in 0..width {
            let lanes: [&[f64]; BATCH] =
                std::array::from_fn(|lane| models[lane.min(models.len() - 1)][column]);
            let is_shared = lanes.iter().all(|lane_values| std::ptr::eq(*lane_values, lanes[0]));
            for (row, &sample) in values.chunks_exact_mut(width).zip(&risk_sets.order) {
                let cell = &mut row[column].0;
                *cell = [lanes[0][sample]; BATCH];
                if !is_shared {
                    cell.iter_mut().zip(&lanes).for_each(|(value, lane_values)| *value = lane_values[sample]);
                }
            }
        }
        let rates = vec![[Values::ZERO; 2]; risk_sets.steps.len()];
        Self { risk_sets, width, values, weights: vec![Values::ZERO; samples], rates }
    }

    /// The gradient and the information of the log-likelihood.
    fn derivatives(&mut self, coefficients: &[Values]) -> (Vec<Values>, Vec<Values>) {
        let width = self.width;
        let (mut gradient, mut information) = (vec![Values::ZERO; width], vec![Values::ZERO; width * width]);
        vectorised(
            #[inline(always)]
            || {
                self.weigh(coefficients);
                self.subtract_means(&mut gradient, &mut information);
                self.add_moments(&mut information);
            },
        );
        for (j, k) in (0..width).flat_map(|j| (0..j).map(move |k| (j, k))) {
            information[k * width + j] = information[j * width + k];
        }
        (gradient, information)
    }

    #[inline(always)]
    fn weigh(&mut self, coefficients: &[Values]) {
        for (weight, row) in self.weights.iter_mut().zip(self.values.chunks_exact(self.width)) {
            let mut eta = Values::ZERO;
            for (&value, &coefficient) in row.iter().zip(coefficients) {
                eta.add_product(value, coefficient);
            }
            *weight = eta;
            for value in &mut weight.0 {
                *value = exp(*value);
            }
        }
    }

    /// Goes back in time, and takes the risk set's mean from each event.
    #[inline(always)]
    fn subtract_means(&mut self, gradient: &mut [Values], information: &mut [Values]) {
        let width = self.width;
        let [mut at_risk, mut tied, mut means] = [(); 3].map(|()| vec![Values::ZERO; width]);
        let mut total = Values::ZERO;
        for (step, rate) in self.risk_sets.steps.iter().zip(&mut self.rates) {
            if step.opens_stratum {
                at_risk.fill(Values::ZERO);
                total = Values::ZERO;
            }
            let rows = |positions: &std::ops::Range<usize>| {
                self.values[positions.start * width..positions.end * width]
                    .chunks_exact(width)
                    .zip(&self.weights[positions.clone()])
            };
            for (row, &weight) in rows(&(step.censored.start..step.events.end)) {
                total += weight;
                for (sum, &value) in at_risk.iter_mut().zip(row) {
                    sum.add_product(weight, value);
                }
            }
            let mut tied_total = Values::ZERO;
            if step.events.len() > 1 {
                tied.fill(Values::ZERO);
                for (row, &weight) in rows(&step.events) {
                    tied_total += weight;
                    for (sum, &value) in tied.iter_mut().zip(row) {
                        sum.add_product(weight, value);
                    }
                }
            }
            *rate = [Values::ZERO; 2];
            for (event, (row, _)) in rows(&step.events).enumerate() {
                let gone = event as f64 / step.events.len() as f64;
                let inverse = (total - tied_total * gone).map(f64::recip);
                *rate = [rate[0] + inverse, rate[1] + inverse * gone];
                for j in 0..width {
                    let mean = if event > 0 { at_risk[j] - tied[j] * gone } else { at_risk[j] } * inverse;
                    (means[j], gradient[j]) = (mean, gradient[j] + (row[j] - mean));
                    for (cell, &other) in information[j * width..].iter_mut().zip(&means[..=j]) {
                        cell.add_product(mean * -1.0, other);
                    }
                }
            }
        }
    }

    /// Goes forward in time, and adds each sample's second moments times its expected events.
    #[inline(always)]
    fn add_moments(&mut self, information: &mut [Values]) {
        let (width, mut hazard, mut end) = (self.width, Values::ZERO, self.weights.len());
        for (step, &[rate, discount]) in self.risk_sets.steps.iter().zip(&self.rates).rev() {
            hazard += rate;
            // These were censored before the first event of their stratum.
            self.weights[step.events.end..end].fill(Values::ZERO);
            for position in step.censored.start..step.events.end {
                let at_position = if position < step.events.start { hazard } else { hazard - discount };
                self.weights[position] = self.weights[position] * at_position;
            }
            end = step.censored.start;
            if step.opens_stratum {
                hazard = Values::ZERO;
            }
        }
        self.weights[..end].fill(Values::ZERO);
        // Two samples at a time halve the loads and stores of the sums.
        let (pairs, last) = self.weights.as_chunks::<2>();
        for (&[a, b], rows) in pairs.iter().zip(self.values.chunks_exact(2 * width)) {
            add_squares(information, [a, b], rows.split_at(width).into());
        }
        if let [last] = *last {
            add_squares(information, [last, Values::ZERO], [&self.values[self.values.len() - width..]; 2]);
        }
    }
}

#[inline(always)]
fn add_squares(sums: &mut [Values], weights: [Values; 2], [first, second]: [&[Values]; 2]) {
    for j in 0..first.len() {
        let (a, b) = (weights[0] * first[j], weights[1] * second[j]);
        for ((sum, &x), &y) in sums[j * first.len()..].iter_mut().zip(&first[..=j]).zip(second) {
            let mut total = *sum;
            total.add_product(a, x);
            total.add_product(b, y);
            *sum = total;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Survival;
    use crate::random::Seed;

    #[test]
    fn each_lane_equals_its_model_alone() {
        for (seed, n) in [(1, 41), (2, 150), (3, 12)] {
            let column = |number: usize| Seed(seed).branch("column", number).normals(n);
            let columns: Vec<Vec<f64>> = (0..16).map(column).collect();
            // Few days make ties, and the last stratum has no event.
            let days = (0..n).map(|i| (3.0 * (columns[15][i] - columns[1][i]).exp()).ceil()).collect();
            let survival = Survival {
                strata: (0..n).map(|i| if i % 11 == 0 { 2 } else { i % 2 }).collect(),
                ..Survival::new(days, (0..n).map(|i| i % 3 > 0 && i % 11 > 0).collect())
            };
            let risk_sets = RiskSets::new(&survival);
            let models: Vec<Vec<&[f64]>> =
                (1..8).map(|first| [0, first, first + 7].map(|column| &columns[column][..]).into()).collect();
            let mut scan = Scan::new(&risk_sets, &models, 3);
            let (gradient, information) = scan.derivatives(&[]);
            for (lane, (model, found)) in
                models.iter().zip(fit(&risk_sets, &models, 2, 0.1, &[0.2])).enumerate()
            {
                let (exact, at_zero) =
                    (alone(&risk_sets, model, 2, 0.1, &[0.2]), alone(&risk_sets, model, 0, 0.0, &[]));
                let of_lane = |values: &[Values]| values.iter().map(|value| value.0[lane]).collect();
                let pairs: [(Vec<f64>, _, _); 5] = [
                    (of_lane(&gradient), at_zero.gradient, 1e-10),
                    (of_lane(&information), at_zero.information, 1e-10),
                    (found.coefficients, exact.coefficients, 1e-5),
                    (found.gradient, exact.gradient, 1e-4),
                    (found.information, exact.information, 1e-4),
                ];
                for (fast, plain, tolerance) in pairs {
                    assert!(
                        fast.iter().zip(&plain).all(|(a, b)| (a - b).abs() < tolerance),
                        "{fast:?} {plain:?}"
                    );
                }
            }
        }
    }
}
