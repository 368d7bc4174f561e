//! Whether two genes' correlation goes with the outcome, given their levels.
//!
//! A weight is a curved function of the two levels, so adjusting it for them in a linear model would leave the
//! curvature to pass for rewiring. This test never sees the weight. Each gene loses its regression on the classes
//! and covariates, is scaled within each class, and is clipped. With x and y the results and r their correlation,
//!
//! ```text
//! s = (x + y)² / 2(1 + r)      d = (x − y)² / 2(1 − r)      concordance = (s − d) / (4 + s + d)
//! ```
//!
//! which is the score for r under a bivariate t distribution with 4 degrees of freedom, and is bounded. Classes are
//! compared on it, so no shift in a class's level changes the result. For survival it gets the score test in a Cox
//! model that is fitted for each edge, on the covariates and on a curve in each gene's level.
//!
//! A small class's own scale is so uncertain under heavy tails that it makes false findings, while one scale for
//! all classes takes a change of variance for rewiring. So classes are compared both ways, and the larger p counts.

use rayon::prelude::*;

use super::ranked::{Test, Tester, class_means, present_mean, rank, standardise};
use crate::data::{Outcome, Response};
use crate::kernel::edge::Edge;
use crate::kernel::elementwise::map_rows;
use crate::kernel::linalg::dot;
use crate::stats::cox::RiskSets;
use crate::stats::cox_batch::{self, BATCH, Fit};
use crate::stats::likelihood::Maximum;
use crate::stats::screen::standardised_covariates;
use crate::stats::{Basis, t_p};

/// The fewest patients in each class, or events, with which rewiring is tested.
pub const FEWEST_FOR_REWIRING: usize = 10;
const TAIL_FREEDOM: f64 = 4.0;
/// In standard deviations.
const CLIP: f64 = 3.0;
/// An outlier inflates the first scale, so the clipping is repeated.
const ROUNDS: usize = 3;
/// Less of a variance than this is rounding error.
const NEGLIGIBLE: f64 = 1e-10;
/// The customary limit, which decides how flexible a level's curve may be.
const EVENTS_PER_TERM: usize = 10;
/// It keeps the levels' model finite where two genes are nearly one, or an outlier separates the events.
const RIDGE: f64 = 0.1;

/// Whether there are enough patients in each class, or enough events beside the covariates.
pub fn can_test_rewiring(response: &Response) -> bool {
    match &response.outcome {
        Outcome::Classes(classes) => classes.sizes().iter().all(|&size| size >= FEWEST_FOR_REWIRING),
        Outcome::Survival(survival) => {
            let events = survival.events.iter().filter(|&&seen| seen).count();
            events >= FEWEST_FOR_REWIRING + response.covariates.columns.len()
        }
    }
}

pub(super) struct Rewiring {
    /// Empty if there is no test.
    genes: Vec<Gene>,
    labels: Vec<usize>,
    classes: usize,
    hazard: Option<Hazard>,
}

#[derive(Default)]
struct Gene {
    /// Scaled within each class.
    residuals: Vec<f64>,
    /// On one scale for all classes; empty for survival.
    pooled: Vec<f64>,
    /// The terms of its level in a Cox model.
    curve: Vec<Vec<f64>>,
}

impl Rewiring {
    /// `levels` has the expression of each gene that is in an edge.
    pub fn new(levels: impl IndexedParallelIterator<Item = Option<Vec<f64>>>, response: &Response) -> Self {
        let (samples, covariates) = (response.outcome.samples(), standardised_covariates(response));
        let (labels, classes) = match &response.outcome {
            Outcome::Classes(classes) => (classes.labels.clone(), classes.names.len()),
            Outcome::Survival(_) => (vec![0; samples], 1),
        };
        let mut rewiring = Self { genes: Vec::new(), labels, classes, hazard: None };
        if !can_test_rewiring(response) {
            return rewiring;
        }
        let indicator = |class| rewiring.labels.iter().map(|&label| f64::from(label == class)).collect();
        let mut basis = Basis::new(samples);
        for column in (1..classes).map(indicator).chain(covariates.iter().cloned()) {
            basis.add(&column);
        }
        if let Outcome::Survival(survival) = &response.outcome {
            let (risk_sets, events) =
                (RiskSets::new(survival), survival.events.iter().filter(|&&seen| seen).count());
            let columns: Vec<&[f64]> = covariates.iter().map(Vec::as_slice).collect();
            let start = Maximum::find(&risk_sets, &columns, RIDGE, &[]).coefficients;
            rewiring.hazard = Some(Hazard { risk_sets, covariates, start, events });
        }
        let prepare = |level: Vec<f64>| Gene {
            residuals: rewiring.residuals(&level, &basis, &rewiring.labels),
            pooled: if classes > 1 {
                rewiring.residuals(&level, &basis, &vec![0; samples])
            } else {
                Vec::new()
            },
            curve: rewiring.hazard.as_ref().map(|hazard| hazard.curve(level)).unwrap_or_default(),
        };
        Self { genes: levels.map(|level| level.map(prepare).unwrap_or_default()).collect(), ..rewiring }
    }

    /// The tests of up to a panel of edges, each with its correlation in each class.
    pub fn test(&self, edges: &[Edge], tester: &Tester) -> Vec<(Test, Vec<f64>)> {
        if self.genes.is_empty() {
            return vec![(Test::NONE, Vec::new()); edges.len()];
        }
        let pairs = edges.iter().map(|edge| edge.genes.map(|gene| &self.genes[gene as usize]));
        if let Some(hazard) = &self.hazard {
            let pairs: Vec<_> = pairs.collect();
            return pairs
                .chunks(BATCH)
                .flat_map(|pairs| hazard.test(pairs))
                .map(|test| (test, Vec::new()))
                .collect();
        }
        let test = |rows: fn(&Gene) -> &[f64]| {
            tester.of_values(pairs.clone().map(|pair| concordance(pair.map(rows))).collect())
        };
        let weaker = |(own, pooled): (Test, Test)| if own.p < pooled.p { pooled } else { own };
        let tests = test(|gene| &gene.residuals).into_iter().zip(test(|gene| &gene.pooled)).map(weaker);
        let correlations = |pair: [&Gene; 2]| {
            let rows = pair.map(|gene| &gene.residuals[..]);
            let [xy, xx, yy] = moments(rows).map(|row| class_means(&row, &self.labels, self.classes));
            (0..self.classes).map(|class| xy[class] / (xx[class] * yy[class]).sqrt()).collect()
        };
        tests.zip(pairs.map(correlations)).collect()
    }

    /// Scaled within `groups`. Missing where the level is, and in a group in which it is constant.
    fn residuals(&self, level: &[f64], basis: &Basis, groups: &[usize]) -> Vec<f64> {
        let mut values = level.to_vec();
        for round in 0..=ROUNDS {
            let means = class_means(&values, &self.labels, self.classes);
            let centre = |(value, &class): (&f64, &usize)| {
                Some(value - means[class]).filter(|rest| !rest.is_nan()).unwrap_or(0.0)
            };
            let centred: Vec<f64> = values.iter().zip(&self.labels).map(centre).collect();
            let Some(rest) = basis.direction(&centred) else { return vec![f64::NAN; level.len()] };
            // Adding 0·value carries a missing value over.
            let squares: Vec<f64> = rest.iter().zip(&values).map(|(x, value)| x * x + 0.0 * value).collect();
            let least = NEGLIGIBLE / level.len() as f64;
            let factor = |variance: f64| if variance > least { variance.sqrt().recip() } else { f64::NAN };
            let factors: Vec<f64> =
                class_means(&squares, groups, self.classes).into_iter().map(factor).collect();
            let limit = if round < ROUNDS { CLIP } else { f64::INFINITY };
            for ((value, rest), &group) in values.iter_mut().zip(rest).zip(groups) {
                *value = (rest * factors[group] + 0.0 * *value).clamp(-limit, limit);
            }
        }
        values
    }
}

/// xy, x² and y², each missing where either gene is.
fn moments(pair: [&[f64]; 2]) -> [Vec<f64>; 3] {
    map_rows(
        pair,
        #[inline(always)]
        |[x, y]| [x * y, x * x + 0.0 * y, y * y + 0.0 * x],
    )
}

fn concordance(pair: [&[f64]; 2]) -> Vec<f64> {
    let [xy, xx, yy] = moments(pair).map(|row| present_mean(&row));
    let r = Some(xy / (xx * yy).sqrt()).filter(|r| 1.0 - r * r > NEGLIGIBLE).unwrap_or(f64::NAN);
    let (along, across) = (0.5 / (1.0 + r), 0.5 / (1.0 - r));
    let [scores] = map_rows(
        pair,
        #[inline(always)]
        move |[x, y]| {
            let (s, d) = ((x + y).powi(2) * along, (x - y).powi(2) * across);
            [(s - d) / (TAIL_FREEDOM + s + d)]
        },
    );
    scores
}

/// The covariates' Cox model, from which each edge's starts.
struct Hazard {
    risk_sets: RiskSets,
    covariates: Vec<Vec<f64>>,
    start: Vec<f64>,
    events: usize,
}

impl Hazard {
    /// The level, the square of its rank, and its rank, as far as the events allow.
    fn curve(&self, level: Vec<f64>) -> Vec<Vec<f64>> {
        let mut ranks = level.clone();
        rank(&mut ranks);
        let middle = present_mean(&ranks);
        let mut terms = vec![level, ranks.iter().map(|rank| (rank - middle).powi(2)).collect(), ranks];
        terms.truncate(((self.events / EVENTS_PER_TERM).saturating_sub(self.covariates.len()) / 2).max(1));
        terms.retain_mut(|term| standardise(term));
        terms
    }

    /// The score tests of a batch of edges.
    fn test(&self, pairs: &[[&Gene; 2]]) -> Vec<Test> {
        let score = |pair: &[&Gene; 2]| {
            let mut score = concordance(pair.map(|gene| &gene.residuals[..]));
            standardise(&mut score);
            score
        };
        let terms = |[a, b]: &[&Gene; 2]| self.covariates.len() + a.curve.len() + b.curve.len();
        let (scores, fitted): (Vec<_>, _) =
            (pairs.iter().map(score).collect(), pairs.iter().map(terms).fold(0, usize::max));
        // Columns of zeros make the models equally wide.
        let zeros = vec![0.0; scores[0].len()];
        let models = pairs.iter().zip(&scores).map(|([a, b], score)| {
            let columns =
                self.covariates.iter().chain(&a.curve).chain(&b.curve).chain(std::iter::repeat(&zeros));
            columns.take(fitted).chain([score]).map(Vec::as_slice).collect()
        });
        let test = |(fit, pair): (Fit, _)| {
            let (others, own) = fit.information.split_at(fitted * (fitted + 1));
            // The concordance less its regression on the other columns.
            let mut rest: Vec<f64> = own[..fitted].iter().map(|value| -value).collect();
            fit.factored?.solve(&mut rest);
            rest.push(1.0);
            let rows = others.chunks(fitted + 1).chain([own]).zip(&rest);
            let variance: f64 = rows.map(|(row, factor)| factor * dot(row, &rest)).sum();
            let statistic =
                (variance > NEGLIGIBLE * own[fitted]).then(|| dot(&rest, &fit.gradient) / variance.sqrt())?;
            // The fitted terms use up events, and the normal tail would be too light where those are few.
            Some(Test { statistic, p: t_p(statistic, self.events as f64 - terms(pair) as f64) })
        };
        let fits = cox_batch::fit(&self.risk_sets, &models.collect::<Vec<_>>(), fitted, RIDGE, &self.start);
        fits.into_iter().zip(pairs).map(|own| test(own).unwrap_or(Test::NONE)).collect()
    }
}
