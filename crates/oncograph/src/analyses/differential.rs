//! `differential`: each feature's test against the outcome, every layer on its own patients.

use std::collections::BTreeSet;

use oncograph_core::data::{Response, pick};
use oncograph_core::differential::{Estimate, PooledTest, Remark, of_mutations, of_values, safeguards};
use oncograph_core::prep::Filter;
use oncograph_core::stats::{ascending_then_missing, benjamini_hochberg};
use oncograph_core::{Observer, Result};
use oncograph_results::statements::{Few, Finding};
use oncograph_results::tables::{DifferentialTables, FeatureTest, Test};
use oncograph_results::{Kind, Methods, Results, Work};

use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::gene_test::GeneTest;
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::{Cohort, Layer, Selection};
use crate::job::Job;
use crate::settings::settings;
use crate::study::{LayerKind, Study};

settings! {
    /// Test each gene against the outcome: limma, DESeq2, t-test, ANOVA or Cox regression
    pub struct Differential: "Test" {
        /// The test of each feature
        test: GeneTest,
    }
}

impl Analysis for Differential {
    const KIND: Kind = Kind::Differential;
    type Tables = DifferentialTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<DifferentialTables>> {
        let plans = cohort
            .layers
            .iter()
            .map(|layer| Plan::new(cohort, layer, self.test))
            .collect::<Result<Vec<_>>>()?;
        Ok(move || {
            job.begin("Testing features", plans.len());
            let run = |plan: Plan<'a>| plan.run().and_then(|tested| job.advance(1).map(|()| tested));
            let layers = plans.into_iter().map(run).collect::<Result<Vec<_>>>()?;
            let first = layers[0].plan.selection.clone();
            let selection =
                layers.iter().fold(first, |all, tested| all.union(&tested.plan.selection, cohort));
            let tables = DifferentialTables {
                differential: layers.iter().flat_map(Tested::rows).collect(),
                samples: selection.table(cohort),
                features: feature_table(
                    layers.iter().map(|tested| (tested.plan.layer, tested.dropped.clone())),
                ),
            };
            let mut results = Results { tables, ..Results::default() };
            results.manifest.findings = layers.iter().flat_map(|tested| tested.findings(cohort)).collect();
            Ok(results)
        })
    }

    fn memory(&self, size: &Size) -> f64 {
        20.0 + 8.0 * size.usable
    }

    fn methods(&self, tables: &DifferentialTables, _: &Study, methods: &mut Methods) {
        let name = |test| match test {
            Test::Deseq2 => format!("the Wald test of DESeq2 ({})", methods.cite(Work::Love2014)),
            Test::Limma => {
                let [voom, limma] = [Work::Law2014, Work::Ritchie2015].map(|work| methods.cite(work));
                format!("limma's moderated tests, with voom's weights for counts ({voom}; {limma})")
            }
            Test::Permutation => "a permutation test of the carriers of each mutation".into(),
            Test::Cox => "Cox regression".into(),
            Test::Anova => "analysis of variance".into(),
            Test::T => "the t-test".into(),
        };
        let tests: BTreeSet<Test> = tables.differential.iter().map(|row| row.test).collect();
        let tests: Vec<String> = tests.into_iter().map(name).collect();
        methods.say(format!("Single features were tested by {}.", tests.join(" and ")));
    }
}

struct Plan<'a> {
    layer: &'a Layer,
    selection: Selection,
    response: Response,
    test: GeneTest,
    /// A test that is asked for by name gives the textbook's p; the default one is checked.
    is_checked: bool,
}

impl<'a> Plan<'a> {
    fn new(cohort: &Cohort, layer: &'a Layer, test: GeneTest) -> Result<Self> {
        let mut selection = cohort.patients(&[layer])?;
        let response = cohort.independent_response(&mut selection)?;
        test.check(Some(&response), cohort)?;
        let is_checked = test == GeneTest::Auto;
        Ok(Self { layer, selection, test: test.resolve(&response, layer), response, is_checked })
    }

    fn kind(&self) -> Test {
        match self.test {
            _ if self.layer.kind == LayerKind::Mutations => Test::Permutation,
            GeneTest::Limma => Test::Limma,
            GeneTest::Deseq2 => Test::Deseq2,
            GeneTest::Anova => Test::Anova,
            GeneTest::Cox => Test::Cox,
            GeneTest::T | GeneTest::Auto => Test::T,
        }
    }

    fn estimates(&self, rows: &[usize], pooled: Option<&PooledTest>) -> Result<Vec<Estimate>> {
        let (response, columns) = (&self.response, self.layer.columns(&self.selection.used));
        let values = |feature: usize| pick(self.layer.values.row(rows[feature]), &columns);
        let mut estimates = match pooled {
            _ if self.layer.kind == LayerKind::Mutations => {
                return Ok(of_mutations(rows.len(), values, response));
            }
            Some(test) => test.run(rows.len(), values, response)?,
            None => of_values(rows.len(), values, response),
        };
        if self.test == GeneTest::Anova && response.outcome.contrasts() == 1 {
            // The F of two groups is the square of their t.
            estimates.iter_mut().for_each(|estimate| estimate.statistic *= estimate.statistic);
        }
        if self.is_checked {
            safeguards::check(&mut estimates, values, response, pooled.is_some())?;
        }
        Ok(estimates)
    }

    fn run(self) -> Result<Tested<'a>> {
        let (layer, samples) = (self.layer, &self.selection.used);
        let pooled = self.test.pooled(layer, samples);
        // voom has a filter of its own, which keeps a gene that only the smallest class expresses.
        let max_absent = if matches!(pooled, Some(PooledTest::Voom(_))) { 1.0 } else { Filter::FOR_TESTS };
        let (rows, dropped) = layer.usable_rows(samples, max_absent);
        let mut dropped: Vec<_> =
            dropped.into_iter().map(|(row, reason)| (row, reason.to_string())).collect();
        let all = rows.iter().copied().zip(self.estimates(&rows, pooled.as_ref())?);
        let (few, tested): (Vec<_>, Vec<_>) =
            all.partition(|(_, estimate)| estimate.remark == Some(Remark::FewCounts));
        dropped.extend(few.into_iter().map(|(row, _)| (row, Remark::FewCounts.to_string())));
        let (rows, estimates): (Vec<usize>, Vec<Estimate>) = tested.into_iter().unzip();
        let p: Vec<f64> = estimates.iter().map(|estimate| estimate.p).collect();
        let order = ascending_then_missing(&p);
        let q = pick(&benjamini_hochberg(&p), &order);
        Ok(Tested { rows: pick(&rows, &order), estimates: pick(&estimates, &order), q, dropped, plan: self })
    }
}

/// A layer's results, from the smallest p to the greatest.
struct Tested<'a> {
    plan: Plan<'a>,
    rows: Vec<usize>,
    estimates: Vec<Estimate>,
    q: Vec<f64>,
    dropped: Vec<(usize, String)>,
}

impl Tested<'_> {
    fn rows(&self) -> impl Iterator<Item = FeatureTest<'_>> {
        let (layer, test) = (self.plan.layer, self.plan.kind());
        self.rows.iter().zip(&self.estimates).zip(&self.q).map(move |((&row, estimate), &q)| {
            let Estimate { effect, statistic, p, standard_error, mean, remark } = *estimate;
            let (feature, reason) = (
                &layer.values.features()[row],
                remark.map(|remark| remark.to_string().into()).unwrap_or_default(),
            );
            FeatureTest {
                layer: &layer.name,
                feature,
                effect,
                statistic,
                p,
                q,
                test,
                standard_error,
                mean,
                reason,
            }
        })
    }

    fn findings(&self, cohort: &Cohort) -> [Finding; 2] {
        let Plan { layer, selection, response, .. } = &self.plan;
        let found = Few::new(self.rows().take_while(|row| row.q < 0.05).map(|row| row.feature), 5);
        let tested = self.q.iter().filter(|q| !q.is_nan()).count();
        [
            Finding::LayerCohort {
                layer: layer.name.clone(),
                patients: cohort.describe(response, selection),
            },
            Finding::FeaturesTested { found, tested, test: self.plan.kind() },
        ]
    }
}
