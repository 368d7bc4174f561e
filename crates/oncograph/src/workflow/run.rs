//! `run`: every analysis that a study's data allows.

use oncograph_core::Error::Invalid;
use oncograph_core::patient::Method;
use serde::Serialize;

use super::check::{CheckOptions, check};
use super::classify::{ClassifyOptions, classify};
use super::compare::compare;
use super::differential::{DifferentialOptions, differential};
use super::evaluate::{self, EvaluateOptions};
use super::networks::{NetworkMethod, NetworkOptions, lacks_normals, networks};
use super::pathways::{self, PathwayOptions};
use super::propagate::{self, PropagationOptions};
use super::subtypes::{SubtypeOptions, subtypes};
use super::train::{TrainOptions, train};
use crate::{Analysis, Cohort, Error, Job, ReportOptions, Result};

/// The options of [`run`].
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct RunOptions {
    /// The patient networks.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub networks: NetworkOptions,
    /// The propagation, whose seeds come from those networks.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub propagation: PropagationOptions,
    /// The evaluation, whose walk is also that of the pathways.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub evaluate: EvaluateOptions,
    /// The report.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub report: ReportOptions,
}

/// Runs every analysis that the cohort allows, as [`Analysis::parts`], and says why it skips the others.
pub fn run(cohort: &Cohort, options: &RunOptions, job: &Job) -> Result<Analysis> {
    let mut whole = Analysis::new("run", options, job);
    whole.report = Some(options.report);
    let mut skipped = Vec::new();
    // Every plan is checked before any is run, so that a wrong option for the last stage costs no time.
    let pathway_options = PathwayOptions { walk: options.evaluate.walk.clone(), ..PathwayOptions::default() };
    let pathways = pathways::Plan::new(cohort, &pathway_options)?;
    let evaluation = cohort
        .study
        .has_outcome()
        .then(|| evaluate::Plan::new(cohort, &options.evaluate, job))
        .transpose()?;
    if evaluation.is_none() {
        skipped.push("evaluate was skipped: the study has no outcome (time and event, or class).".to_owned());
    }

    let wants_propagation = options.propagation != PropagationOptions::default();
    let propagation = propagate::Plan::new(cohort, &options.propagation, job);
    let propagation = or_skipped("propagate", propagation, wants_propagation, &mut skipped)?;

    let mut parts = vec![check(cohort, &CheckOptions {}, job)?];
    let study = &cohort.study;
    let is_asked_for = options.networks != NetworkOptions::default()
        || study.reference.is_some()
        || study.reference_where.is_some();
    let falls_back = options.networks.method.is_none() && lacks_normals(cohort);
    let method = if falls_back { Some(NetworkMethod::Lioness) } else { options.networks.method };
    let reason = "There are fewer than 3 normal samples, so LIONESS compares each patient with the others.";
    let built = networks(cohort, &NetworkOptions { method, ..options.networks.clone() }, job)
        .map(|analysis| analysis.with_summary(falls_back.then(|| reason.to_owned())));
    parts.extend(or_skipped("networks", built, is_asked_for, &mut skipped)?);
    if let Some(built) = parts.iter().find_map(|part: &Analysis| part.networks.clone()) {
        if study.has_outcome() {
            parts.extend(or_skipped("compare", compare(&built, cohort, job), false, &mut skipped)?);
        }
        let clustered = subtypes(&built, cohort, &SubtypeOptions::default(), job);
        parts.extend(or_skipped("subtypes", clustered, false, &mut skipped)?);
    }
    if let Some(plan) = propagation {
        // Seeds are the genes whose correlations grow against normal tissue, which only ΔPCC measures.
        let stored = cohort.stored_reference.as_ref().map(|(networks, _)| networks.method());
        let is_delta = method.map(Method::from).or(stored).unwrap_or_default() == Method::Delta;
        let group = parts.iter().find(|part| part.command == "networks" && is_delta);
        parts.extend(or_skipped("propagate", plan.run(group, job), wants_propagation, &mut skipped)?);
    }
    let defaults = ClassifyOptions::default();
    let classifiers = ClassifyOptions { min_r: options.networks.min_r.unwrap_or(defaults.min_r), ..defaults };
    parts.extend(or_skipped("classify", classify(cohort, &classifiers, job), false, &mut skipped)?);
    if study.has_outcome() {
        match differential(cohort, &DifferentialOptions { test: options.evaluate.walk.test }, job) {
            Err(Error::Core(Invalid(reason))) => skipped.push(format!("differential was skipped: {reason}.")),
            tested => parts.push(tested?),
        }
    }
    parts.push(pathways.run(job)?);
    parts.extend(evaluation.map(|plan| plan.run(job)).transpose()?);
    let training = TrainOptions { walk: options.evaluate.walk.clone(), ..TrainOptions::default() };
    parts.extend(cohort.study.has_outcome().then(|| train(cohort, &training, job)).transpose()?);
    Ok(whole.of(cohort).with_summary(skipped).with_parts(parts))
}

/// Turns data that does not allow an analysis into a line of `skipped`, unless the user asked for that analysis.
fn or_skipped<T>(
    name: &str,
    result: Result<T>,
    is_asked_for: bool,
    skipped: &mut Vec<String>,
) -> Result<Option<T>> {
    match result {
        Err(Error::Core(Invalid(reason))) if !is_asked_for => {
            skipped.push(format!("{name} was skipped: {reason}."));
            Ok(None)
        }
        other => other.map(Some),
    }
}
