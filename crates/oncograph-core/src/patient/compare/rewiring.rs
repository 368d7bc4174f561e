//! Whether two genes' correlation is associated with the outcome, given their levels.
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
//! compared on it, so no shift in a class's level changes the result. For survival it is a term of the
//! edge's [Cox model](super::hazard).
//!
//! A small class's own scale is so uncertain under heavy tails that it makes false findings, while one scale for
//! all classes takes a change of variance for rewiring. So classes are compared both ways, and the larger p counts.
//! The concordance is skewed, and so is a small class's mean of it. So a small p must hold for its ranks too.

use crate::stats::{Basis, present_mean, standardise};
use rayon::prelude::*;

use super::hazard::{CONFIRMED_BELOW, Curve, Hazard, NEGLIGIBLE};
use super::ranked::{Test, Tester, class_means};
use crate::data::{Outcome, Response};
use crate::kernel::edge::Edge;
use crate::kernel::elementwise::map_rows;
use crate::stats::cox_batch::BATCH;
use crate::stats::univariate::standardised_covariates;

/// The fewest patients in each class, or events, with which rewiring is tested.
pub const FEWEST_FOR_REWIRING: usize = 10;
const TAIL_FREEDOM: f64 = 4.0;
/// In standard deviations.
const CLIP: f64 = 3.0;
/// An outlier inflates the first scale, so the clipping is repeated.
const ROUNDS: usize = 3;

/// Whether there are enough patients in each class, or enough events beside the covariates.
pub fn can_test_rewiring(response: &Response) -> bool {
    match &response.outcome {
        Outcome::Classes(classes) => classes.sizes().iter().all(|&size| size >= FEWEST_FOR_REWIRING),
        Outcome::Survival(survival) => {
            let events = survival.observed();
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
    /// Empty for classes.
    curve: Curve,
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
        let adjusted = covariates.iter().filter(|column| !marks_few(column)).cloned();
        for column in (1..classes).map(indicator).chain(adjusted) {
            basis.add(&column);
        }
        if let Outcome::Survival(survival) = &response.outcome {
            rewiring.hazard = Some(Hazard::new(survival, covariates));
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
            let term = |pair: [&Gene; 2]| {
                let mut term = concordance(pair.map(|gene| &gene.residuals[..]));
                standardise(&mut term);
                term
            };
            let models: Vec<_> = pairs.map(|pair| (pair.map(|gene| &gene.curve), term(pair))).collect();
            let tests = models.chunks(BATCH).flat_map(|models| hazard.test(models));
            return tests.map(|test| (test, Vec::new())).collect();
        }
        let test = |rows: fn(&Gene) -> &[f64]| {
            tester.of_values(pairs.clone().map(|pair| concordance(pair.map(rows))).collect())
        };
        let weaker = |(first, second): (Test, Test)| if first.p < second.p { second } else { first };
        let mut tests: Vec<Test> =
            test(|gene| &gene.residuals).into_iter().zip(test(|gene| &gene.pooled)).map(weaker).collect();
        let (small, rows): (Vec<&mut Test>, Vec<Vec<f64>>) = (tests.iter_mut().zip(pairs.clone()))
            .filter(|(test, _)| test.p < CONFIRMED_BELOW)
            .map(|(test, pair)| (test, concordance(pair.map(|gene| &gene.pooled[..]))))
            .unzip();
        small
            .into_iter()
            .zip(tester.of_ranks(rows))
            .for_each(|(test, ranked)| *test = weaker((*test, ranked)));
        let correlations = |pair: [&Gene; 2]| {
            let rows = pair.map(|gene| &gene.residuals[..]);
            let [xy, xx, yy] = moments(rows).map(|row| class_means(&row, &self.labels, self.classes));
            (0..self.classes).map(|class| xy[class] / (xx[class] * yy[class]).sqrt()).collect()
        };
        tests.into_iter().zip(pairs.map(correlations)).collect()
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

/// Whether a covariate singles out a few samples, as those of one patient. Without their mean, the two samples of a
/// pair would mirror each other and have one concordance. So only the test of the concordance adjusts for it.
fn marks_few(column: &[f64]) -> bool {
    let Some(&other) = column.iter().find(|&&value| value != column[0]) else { return false };
    let [first, second] = [column[0], other].map(|level| column.iter().filter(|&&x| x == level).count());
    first + second == column.len() && first.min(second) < FEWEST_FOR_REWIRING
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
