//! `check`: an audit of a cohort, with no analysis.

mod coverage;
mod samples;
mod swaps;

use oncograph_core::data::Response;
use oncograph_core::prep::Filter;
use oncograph_core::{Observer, Result};
use oncograph_results::statements::{Finding, Warning};
use oncograph_results::tables::CheckTables;
use oncograph_results::{Kind, Methods, Results};

use crate::analyses::shared::features::feature_table;
use crate::analyses::shared::pathway_inputs::{PathwayInputs, Scope, Walk};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::{Cohort, Layer, Role, Selection};
use crate::job::Job;
use crate::settings::settings;
use crate::study::Study;

settings! {
    /// Audit a cohort: what is used, what is left out and why, and which samples may be swapped
    pub struct Check: "Check" {}
}

impl Analysis for Check {
    const KIND: Kind = Kind::Check;
    type Tables = CheckTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<CheckTables>> {
        Ok(|| audit(cohort, job))
    }

    fn memory(&self, size: &Size) -> f64 {
        30.0 + 20e3 * size.samples
    }

    fn methods(&self, _: &CheckTables, _: &Study, _: &mut Methods) {}
}

fn audit(cohort: &Cohort, job: &Job) -> Result<Results<CheckTables>> {
    job.begin("Checking", 0);
    let mut results = Results::<CheckTables>::default();
    let (patients, response, pathways) = match PathwayInputs::new(cohort, &Walk::default(), Scope::WALK, &[])
    {
        Ok(inputs) => (inputs.selection, inputs.response, inputs.pathways),
        Err(obstacle) => {
            let (patients, response) = without_pathways(cohort)?;
            results.warn(Warning::NoPathways { refusal: obstacle.message() });
            (patients, response, Vec::new())
        }
    };
    match &response {
        Some(response) => {
            samples::add_outcome(&mut results, cohort.describe(response, &patients), &response.outcome)
        }
        None => results.say(Finding::NoOutcome { samples: patients.used.len() }),
    }
    samples::add_samples(&mut results, cohort, &patients);
    samples::add_overlap(&mut results, cohort);
    results.tables.features = feature_table(cohort.layers.iter().map(|layer| {
        let (usable, dropped) = layer.usable_rows(&patients.used, Filter::FOR_TESTS);
        let all = layer.values.features().len();
        results.say(Finding::Testable { layer: layer.name.clone(), usable: usable.len(), all });
        (layer, dropped)
    }));
    coverage::add(&mut results, cohort, &pathways)?;
    swaps::add(&mut results, cohort)?;
    let cost = super::cost::estimate(cohort);
    results
        .say(Finding::Cost { seconds: cost.processor_seconds as usize, megabytes: cost.megabytes as usize });
    results.tables.cost = [cost].into_iter().collect();
    Ok(results)
}

/// The patients and their outcome where the walk is impossible. A faulty outcome is still refused.
fn without_pathways(cohort: &Cohort) -> Result<(Selection, Option<Response>)> {
    let is_needed = |layer: &&Layer| layer.kind.has_genes() || cohort.layers.len() == 1;
    let mut patients =
        cohort.select(Role::Patient, &cohort.layers.iter().filter(is_needed).collect::<Vec<_>>());
    let has_outcome = cohort.has_outcome()? && !patients.used.is_empty();
    let response = has_outcome.then(|| cohort.response(&mut patients)).transpose()?;
    Ok((patients, response))
}
