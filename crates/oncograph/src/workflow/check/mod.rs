//! `check`: an audit of a cohort, with no analysis.

mod coverage;
mod samples;
mod swaps;

use oncograph_core::Observer;
use oncograph_core::data::Response;
use oncograph_core::prep::Filter;
use serde::Serialize;

use super::cost;
use super::design::{Design, Scope, WalkOptions};
use super::features::feature_table;
use crate::cohort::{Layer, LayerKind, Role, Selection};
use crate::words::{count, thousands};
use crate::{Analysis, Cohort, Job, Result};

/// The options of [`check`]: it has none of its own.
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct CheckOptions {}

/// Says what the analyses would use of a cohort, what they would leave out and why, and what looks wrong.
///
/// Tables: `samples`, `features`, `overlap`, `coverage`, `swaps`, `cost`, and `outcome` if the study has one.
pub fn check(cohort: &Cohort, options: &CheckOptions, job: &Job) -> Result<Analysis> {
    job.reserve("check", cost::bytes(cohort, "check"))?;
    job.begin("Checking", 0);
    let (mut summary, mut warnings) = (Vec::new(), Vec::new());
    let (patients, response, pathways) = match Design::new(cohort, &WalkOptions::default(), Scope::WALK, &[])
    {
        Ok(design) => (design.selection, design.response, design.pathways),
        Err(obstacle) => {
            let (patients, response) = without_pathways(cohort)?;
            warnings.push(format!("pathways cannot be analysed: {obstacle}"));
            (patients, response, Vec::new())
        }
    };
    summary.push(match &response {
        Some(response) => cohort.describe(response, &patients),
        None => format!("{}, with no outcome.", count(patients.used.len(), "patient sample")),
    });
    let outcome = response.as_ref().map(|response| samples::outcome(response, &mut summary));
    let sample_table = samples::table(cohort, &patients, &mut summary);
    let overlap = samples::overlap(cohort, &mut summary);

    let features = feature_table(cohort.layers.iter().map(|layer| {
        let (usable, dropped) = layer.usable_rows(&patients.used, Filter::FOR_TESTS);
        let all = count(layer.values.features().len(), "feature");
        summary.push(format!("{}: {} of {all} can be tested.", layer.name, thousands(usable.len())));
        (layer, dropped)
    }));
    let coverage = coverage::table(cohort, &pathways, &mut summary)?;
    let swaps = swaps::table(cohort, &mut summary, &mut warnings)?;
    let cost = cost::table(cohort, &mut summary);

    let mut analysis = Analysis::new("check", options, job)
        .of(cohort)
        .with_summary(summary)
        .with_warnings(warnings)
        .with_table("samples", sample_table)
        .with_table("features", features)
        .with_table("overlap", overlap)
        .with_table("coverage", coverage)
        .with_table("swaps", swaps)
        .with_table("cost", cost);
    analysis.tables.extend(outcome.map(|table| ("outcome".to_owned(), table)));
    Ok(analysis)
}

/// The patients and their outcome where the walk is impossible. A faulty outcome is still refused.
fn without_pathways(cohort: &Cohort) -> Result<(Selection, Option<Response>)> {
    let is_needed = |layer: &&Layer| layer.kind != LayerKind::Mirna || cohort.layers.len() == 1;
    let mut patients =
        cohort.select(Role::Patient, &cohort.layers.iter().filter(is_needed).collect::<Vec<_>>());
    let has_outcome = cohort.has_outcome()? && !patients.used.is_empty();
    let response = has_outcome.then(|| cohort.response(&mut patients)).transpose()?;
    Ok((patients, response))
}
