//! Whether an edge's concordance is associated with survival, in a Cox model of the covariates and of a curve in each
//! gene's level.
//!
//! The score test comes with the fit of that model, but the concordance is skewed, and so is the score: one of its
//! tails is several times too light where false discoveries are decided. The likelihood ratio is not skewed, and takes
//! a second fit. So it is found where the score's p is small, and the weaker of the two counts.

use super::ranked::{Events, Test};
use crate::data::Survival;
use crate::kernel::linalg::dot;
use crate::stats::cox::RiskSets;
use crate::stats::cox_batch::{self, Fit};
use crate::stats::likelihood::{NewtonFit, Point};
use crate::stats::{add_scaled, present_mean, rank, standardise};

/// The customary limit, which decides how flexible a level's curve may be.
const EVENTS_PER_TERM: usize = 10;
/// It keeps the levels' model finite where two genes are nearly one, or an outlier separates the events.
const RIDGE: f64 = 0.1;

/// The terms of a gene's level.
pub(super) type Curve = Vec<Vec<f64>>;

/// The covariates' Cox model, from which each edge's starts.
pub(super) struct Hazard {
    risk_sets: RiskSets,
    covariates: Vec<Vec<f64>>,
    start: Vec<f64>,
    size: Events,
}

impl Hazard {
    pub fn new(survival: &Survival, covariates: Vec<Vec<f64>>) -> Self {
        let risk_sets = RiskSets::new(survival);
        let columns: Vec<&[f64]> = covariates.iter().map(Vec::as_slice).collect();
        let start = NewtonFit::find(&risk_sets, &columns, RIDGE, &[]).coefficients;
        let events = survival.observed();
        Self { risk_sets, covariates, start, size: Events { events, samples: survival.events.len() } }
    }

    /// The level, the square of its rank, and its rank, as far as the events allow.
    pub fn curve(&self, level: Vec<f64>) -> Curve {
        let mut ranks = level.clone();
        rank(&mut ranks);
        let middle = present_mean(&ranks);
        let mut terms = vec![level, ranks.iter().map(|rank| (rank - middle).powi(2)).collect(), ranks];
        terms.truncate(
            ((self.size.events / EVENTS_PER_TERM).saturating_sub(self.covariates.len()) / 2).max(1),
        );
        terms.retain_mut(|term| standardise(term));
        terms
    }

    /// The tests of a batch of edges, each with its genes' curves and its standardised concordance.
    pub fn test(&self, edges: &[([&Curve; 2], Vec<f64>)]) -> Vec<Test> {
        let terms = |[a, b]: &[&Curve; 2]| self.covariates.len() + a.len() + b.len();
        let fitted = edges.iter().map(|(curves, _)| terms(curves)).fold(0, usize::max);
        // Columns of zeros make the models equally wide.
        let zeros = vec![0.0; self.size.samples];
        let models: Vec<Vec<&[f64]>> = (edges.iter())
            .map(|([a, b], concordance)| {
                let columns = self.covariates.iter().chain(*a).chain(*b).chain(std::iter::repeat(&zeros));
                columns.take(fitted).chain([concordance]).map(Vec::as_slice).collect()
            })
            .collect();
        let test = |edge: usize, fit: &Fit| {
            let (mut statistic, terms) = (score(fit)?, terms(&edges[edge].0));
            if self.size.p(statistic, terms) < CONFIRMED_BELOW {
                let ratio = self.root_of_ratio(&models[edge], &fit.coefficients);
                statistic = statistic.clamp(-ratio, ratio);
            }
            Some(Test { statistic, p: self.size.p(statistic, terms) })
        };
        let fits = cox_batch::fit(&self.risk_sets, &models, fitted, RIDGE, &self.start);
        fits.iter().enumerate().map(|(edge, fit)| test(edge, fit).unwrap_or(Test::NONE)).collect()
    }

    /// The root of the likelihood-ratio statistic of the last column, given the coefficients of the model without it.
    fn root_of_ratio(&self, columns: &[&[f64]], without: &[f64]) -> f64 {
        let twice_penalised = |coefficients: &[f64]| {
            let mut eta = vec![0.0; self.size.samples];
            columns.iter().zip(coefficients).for_each(|(column, &by)| add_scaled(&mut eta, by, column));
            2.0 * self.risk_sets.hazards(&eta).value() - RIDGE * dot(coefficients, coefficients)
        };
        let with = cox_batch::fit(&self.risk_sets, &[columns.to_vec()], columns.len(), RIDGE, without);
        (twice_penalised(&with[0].coefficients) - twice_penalised(without)).max(0.0).sqrt()
    }
}

/// The score statistic of the column after the fitted ones.
fn score(fit: &Fit) -> Option<f64> {
    let fitted = fit.coefficients.len();
    let (others, last) = fit.information.split_at(fitted * (fitted + 1));
    // The column less its regression on the others.
    let mut rest: Vec<f64> = last[..fitted].iter().map(|value| -value).collect();
    fit.factored.as_ref()?.solve(&mut rest);
    rest.push(1.0);
    let rows = others.chunks(fitted + 1).chain([last]).zip(&rest);
    let variance: f64 = rows.map(|(row, factor)| factor * dot(row, &rest)).sum();
    (variance > NEGLIGIBLE * last[fitted]).then(|| dot(&rest, &fit.gradient) / variance.sqrt())
}

/// Skew distorts a test only below this p, so a second test is spent only there.
pub(super) const CONFIRMED_BELOW: f64 = 0.01;

/// Less of a variance than this is rounding error.
pub(super) const NEGLIGIBLE: f64 = 1e-10;
