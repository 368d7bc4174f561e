//! `differential`: each feature's test against the outcome, every layer on its own patients.

use oncograph_core::Observer;
use oncograph_core::data::{Response, Table, pick};
use oncograph_core::prep::Filter;
use oncograph_core::stats::differential::{Estimate, PooledTest, Remark, of_mutations, of_values};
use oncograph_core::stats::{ascending, benjamini_hochberg, safeguards};
use serde::{Deserialize, Serialize};

use super::features::feature_table;
use super::gene_test::GeneTest;
use crate::cohort::{Layer, LayerKind, Selection};
use crate::words::{count, list, thousands};
use crate::{Analysis, Cohort, Job, Result};

/// The options of [`differential`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Test", about = None, long_about = None))]
pub struct DifferentialOptions {
    /// The test of each feature
    #[cfg_attr(feature = "cli", arg(long, default_value = "auto", ignore_case = true))]
    pub test: GeneTest,
}

/// Tests every feature of every layer against the outcome, adjusted for the covariates.
///
/// Tables: `differential`, `samples`, `features`.
pub fn differential(cohort: &Cohort, options: &DifferentialOptions, job: &Job) -> Result<Analysis> {
    let plan = |layer| Plan::new(cohort, layer, options.test);
    let plans = cohort.layers.iter().map(plan).collect::<Result<Vec<_>>>()?;
    job.reserve("differential", super::cost::bytes(cohort, "differential"))?;
    job.begin("Testing features", plans.len());
    let mut layers = Vec::new();
    for plan in plans {
        layers.push(plan.run()?);
        job.advance(1)?;
    }
    let first = layers[0].plan.selection.clone();
    let selection = layers.iter().fold(first, |all, own| all.union(&own.plan.selection, cohort));
    Ok(Analysis::new("differential", options, job)
        .of(cohort)
        .with_summary(layers.iter().flat_map(|own| own.summary(cohort)).collect::<Vec<_>>())
        .with_table("differential", test_table(&layers))
        .with_table("samples", selection.table(cohort))
        .with_table(
            "features",
            feature_table(layers.iter().map(|own| (own.plan.layer, own.dropped.clone()))),
        ))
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

    fn test_name(&self) -> &'static str {
        if self.layer.kind == LayerKind::Mutations { "permutation" } else { self.test.name() }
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
        let mut order = ascending(&p);
        order.extend((0..p.len()).filter(|&i| p[i].is_nan()));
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
    fn id(&self, row: usize) -> &str {
        &self.plan.layer.values.features()[row]
    }

    fn summary(&self, cohort: &Cohort) -> [String; 2] {
        let Plan { layer, selection, response, .. } = &self.plan;
        let found = self.q.iter().filter(|&&q| q < 0.05).count();
        let strongest = match found {
            0 => String::new(),
            _ => format!(
                " The strongest: {}.",
                list(self.rows[..found.min(5)].iter().map(|&row| self.id(row)), 5)
            ),
        };
        let tested = count(self.q.iter().filter(|q| !q.is_nan()).count(), "tested feature");
        [
            format!("{}: {}", layer.name, cohort.describe(response, selection)),
            format!(
                "  {} of {tested} pass a false discovery rate of 5% (test: {}).{strongest}",
                thousands(found),
                self.plan.test_name()
            ),
        ]
    }
}

fn test_table(layers: &[Tested]) -> Table {
    let rows = || layers.iter().flat_map(|own| own.rows.iter().map(move |&row| (own, row)));
    let estimates = || layers.iter().flat_map(|own| &own.estimates);
    Table::new()
        .text("layer", rows().map(|(own, _)| &own.plan.layer.name))
        .text("feature", rows().map(|(own, row)| own.id(row)))
        .numbers("effect", estimates().map(|estimate| estimate.effect))
        .numbers("statistic", estimates().map(|estimate| estimate.statistic))
        .numbers("p", estimates().map(|estimate| estimate.p))
        .numbers("q", layers.iter().flat_map(|own| own.q.iter().copied()))
        .text("test", rows().map(|(own, _)| own.plan.test_name()))
        .numbers("standard_error", estimates().map(|estimate| estimate.standard_error))
        .numbers("mean", estimates().map(|estimate| estimate.mean))
        .text(
            "reason",
            estimates().map(|estimate| estimate.remark.map(|remark| remark.to_string()).unwrap_or_default()),
        )
}
