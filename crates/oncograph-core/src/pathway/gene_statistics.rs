//! What the training samples say of each feature: its scaling, and its test against the outcome.
//!
//! This is the only place where the outcome meets the features, and it reads the training samples alone.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Feature, Omics};
use crate::Result;
use crate::data::{Response, pick};
use crate::differential::{Estimate, PooledTest};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::prep::{Filter, Unusable, Zero, standardise_panel};
use crate::stats::Scaling;
use crate::stats::rare::PermutationTest;
use crate::stats::univariate::{Statistics, UnivariateTest};

/// A node counts towards its pathway when its p is below this.
pub const SIGNIFICANT: f64 = 0.05;

/// The tests of one layer's features. A feature without a test has p = NaN.
#[derive(Debug, Clone, Default)]
pub struct GeneTests {
    /// t, F or z.
    pub statistics: Vec<f64>,
    /// Two-sided.
    pub p: Vec<f64>,
    /// For each contrast of the outcome, each feature's score: the sign or the size of its effect.
    pub scores: Vec<Vec<f64>>,
}

impl GeneTests {
    /// Takes one panel's statistics after another, for the features that `is_usable` accepts.
    fn collect(panels: &[Statistics], is_usable: &[bool], p: impl Fn(f64) -> f64) -> Self {
        let p = |statistics: &[f64]| statistics.iter().copied().map(p).collect();
        let mut tests =
            Self::without_scores(panels.iter().flat_map(|panel| panel.overall.0).collect(), is_usable, p);
        let signs = |contrast: usize| {
            let directions = panels.iter().flat_map(|panel| panel.directions[contrast].0);
            directions
                .zip(&tests.statistics)
                .map(|(direction, test)| if test.is_nan() { f64::NAN } else { direction.signum() })
                .collect()
        };
        tests.scores = (0..panels.first().map_or(0, |panel| panel.directions.len())).map(signs).collect();
        tests
    }

    pub(super) fn without_scores(
        mut statistics: Vec<f64>,
        is_usable: &[bool],
        p: impl FnOnce(&[f64]) -> Vec<f64>,
    ) -> Self {
        statistics.truncate(is_usable.len());
        statistics
            .iter_mut()
            .zip(is_usable)
            .for_each(|(p_value, &usable)| *p_value = if usable { *p_value } else { f64::NAN });
        Self { p: p(&statistics), statistics, scores: Vec::new() }
    }
}

/// What was learned about one layer.
#[derive(Debug, Clone)]
pub struct LayerStatistics {
    /// Each feature's scaling, or why it is not used.
    pub scalings: Vec<std::result::Result<Scaling, Unusable>>,
    /// Each feature's test. Without an outcome, every usable feature has p = 0 and no score.
    pub tests: GeneTests,
}

impl LayerStatistics {
    /// Scales and tests features. `screen` must have been prepared for the `training` samples.
    pub(super) fn fit(
        values: &BlockedMatrix,
        filter: Filter,
        training: &[usize],
        univariate: Option<&UnivariateTest>,
    ) -> Self {
        let tester = univariate.map(|univariate| (univariate, univariate.places(training)));
        let (scalings, statistics): (Vec<_>, Vec<_>) = values
            .par_iter()
            .map_init(Vec::new, |z, panel| {
                (
                    standardise_panel(panel, training, filter, z),
                    tester.as_ref().map(|(univariate, places)| univariate.test(z, places)),
                )
            })
            .unzip();
        let scalings: Vec<_> = scalings.into_iter().flatten().take(values.features()).collect();
        let is_usable: Vec<bool> = scalings.iter().map(|scaling| scaling.is_ok()).collect();
        let tests = match univariate {
            Some(univariate) => GeneTests::collect(
                &statistics.into_iter().flatten().collect::<Vec<_>>(),
                &is_usable,
                |statistic| univariate.p(statistic),
            ),
            None => GeneTests {
                p: is_usable.iter().map(|&usable| if usable { 0.0 } else { f64::NAN }).collect(),
                ..GeneTests::default()
            },
        };
        Self { scalings, tests }
    }

    /// Tests the usable features again, all together. If that fails, none has a test.
    fn test_pooled(
        &mut self,
        values: &BlockedMatrix,
        test: &PooledTest,
        response: &Response,
        training: &[usize],
    ) -> Result<()> {
        let rows: Vec<usize> = (0..values.features()).filter(|&row| self.scalings[row].is_ok()).collect();
        let of_row = |position: usize| pick(&values.row(rows[position]).collect::<Vec<_>>(), training);
        let found = test.subset(training).run(rows.len(), of_row, &response.subset(training));
        let mut estimates = vec![Estimate::UNTESTED; values.features()];
        let tested = rows.iter().zip(found.iter().flatten()).filter(|(_, found)| !found.p.is_nan());
        tested.for_each(|(&row, found)| estimates[row] = *found);
        let column = |field: fn(&Estimate) -> f64| estimates.iter().map(field).collect();
        self.tests.statistics = column(|estimate| estimate.statistic);
        self.tests.p = column(|estimate| estimate.p);
        if response.outcome.contrasts() == 1 && !matches!(test, PooledTest::Trend) {
            self.tests.scores = vec![column(|estimate| estimate.effect)];
        }
        found.map(drop)
    }

    /// Raises the p of each mutation that might count to that of permutations, where that is greater.
    fn test_mutations(&mut self, values: &BlockedMatrix, test: &PermutationTest, training: &[usize]) {
        let tests =
            self.tests.p.par_iter_mut().zip(&mut self.tests.statistics).zip(&self.scalings).enumerate();
        tests.filter(|(_, ((p, _), _))| **p < 2.0 * SIGNIFICANT).for_each(
            |(row, ((p, statistic), scaling))| {
                let (calls, Ok(scaling)) = (values.row(row).collect::<Vec<_>>(), scaling) else { return };
                let carriers: Vec<usize> =
                    (0..training.len()).filter(|&i| scaling.apply(calls[training[i]]) > 0.0).collect();
                let tail = test.of_carriers(&carriers);
                if tail.p > *p {
                    (*p, *statistic) = (tail.p, tail.statistic);
                }
            },
        );
    }
}

/// What was learned about all layers.
#[derive(Debug)]
pub struct GeneStatistics<'a> {
    pub(super) omics: &'a Omics,
    pub(super) training: Vec<usize>,
    /// One for each layer.
    pub layers: Vec<LayerStatistics>,
    /// Pathways and models share features, so each is standardised once, when first needed.
    z: Vec<Vec<OnceLock<Vec<f64>>>>,
}

impl<'a> GeneStatistics<'a> {
    /// Learns from the `training` samples, with their outcome if there is one.
    pub fn fit(omics: &'a Omics, response: Option<&Response>, training: &[usize]) -> Self {
        Self::fit_pooled(omics, response, training).0
    }

    /// As [`fit`](Self::fit), but an error if a layer's test cannot be done on these samples, and so finds nothing.
    pub fn try_fit(omics: &'a Omics, response: Option<&Response>, training: &[usize]) -> Result<Self> {
        let (gene_stats, outcome) = Self::fit_pooled(omics, response, training);
        outcome.map(|()| gene_stats)
    }

    fn fit_pooled(omics: &'a Omics, response: Option<&Response>, training: &[usize]) -> (Self, Result<()>) {
        let (mut gene_stats, mut outcome) = (Self::fit_quickly(omics, response, training), Ok(()));
        if let Some(response) = response {
            for (layer, test) in &omics.pooled_tests {
                outcome = outcome.and(gene_stats.layers[*layer].test_pooled(
                    &omics.layers[*layer].values,
                    test,
                    response,
                    training,
                ));
            }
        }
        (gene_stats, outcome)
    }

    /// As [`fit`](Self::fit), with the far quicker t-test in place of limma and DESeq2.
    pub(super) fn fit_quickly(omics: &'a Omics, response: Option<&Response>, training: &[usize]) -> Self {
        let response = response.map(|response| response.subset(training));
        let univariate = response.as_ref().map(UnivariateTest::new);
        let layers = omics.layers.iter().map(|layer| {
            let mut gene_stats =
                LayerStatistics::fit(&layer.values, layer.filter, training, univariate.as_ref());
            if let (Zero::Unmutated, Some(response)) = (layer.filter.zero, &response) {
                gene_stats.test_mutations(&layer.values, &PermutationTest::new(response), training);
            }
            gene_stats
        });
        let z = omics.layers.iter().map(|layer| vec![OnceLock::new(); layer.values.features()]).collect();
        Self { omics, training: training.to_vec(), layers: layers.collect(), z }
    }

    /// The tests of each layer.
    pub fn tests(&self) -> Vec<&GeneTests> {
        self.layers.iter().map(|layer| &layer.tests).collect()
    }

    /// A feature's z-score in every sample, training or not; 0 if the feature is not used.
    pub fn z(&self, feature: Feature) -> &[f64] {
        self.z[feature.layer][feature.row].get_or_init(|| {
            let scaling = self.layers[feature.layer].scalings[feature.row];
            let values = self.omics.layers[feature.layer].values.row(feature.row);
            values.map(|value| scaling.map_or(0.0, |scaling| scaling.apply(value))).collect()
        })
    }
}
