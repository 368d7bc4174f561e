//! `run`: every analysis that a study's data allows.

mod steps;

use oncograph_core::Observer;
use oncograph_core::patient::Method;
use serde::Serialize;

use self::steps::Steps;
use super::check::{CheckOptions, check};
use super::classify::{ClassifyOptions, classify};
use super::compare::compare;
use super::cost;
use super::design::WalkOptions;
use super::differential::{DifferentialOptions, differential};
use super::evaluate::{self, EvaluateOptions};
use super::networks::{NetworkMethod, NetworkOptions, lacks_normals, networks};
use super::pathways::{self, PathwayOptions};
use super::propagate::{self, PropagationOptions};
use super::shards::Portion;
use super::subtypes::{SubtypeOptions, subtypes};
use super::train::{TrainOptions, train};
use crate::error::invalid;
use crate::{Analysis, Cohort, Error, Job, OutputFolder, ReportOptions, Result};

/// The options of [`run`].
#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct RunOptions {
    /// Analyses to leave out
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "A,B", value_delimiter = ',', help_heading = "Analyses")
    )]
    pub skip: Vec<String>,
    /// Compute every analysis again, even if the folder has it from the same inputs
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(long, help_heading = "Analyses"))]
    pub fresh: bool,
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
    /// Show single patients, although the folder's earlier report left them out
    #[serde(skip)]
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "no_patients"))]
    pub with_patients: bool,
}

/// Runs every analysis that the cohort allows, as [`Analysis::parts`], and says why it skips the others.
///
/// With the `folder` that the results are meant for, each part is written as it ends, and those that an earlier
/// run into it made from the same inputs are reused.
pub fn run(
    cohort: &Cohort,
    options: &RunOptions,
    folder: Option<&OutputFolder>,
    job: &Job,
) -> Result<Analysis> {
    let mut whole = Analysis::new("run", options, job);
    (whole.report, whole.restores_patients) = (Some(options.report), options.with_patients);
    if let Some(folder) = folder {
        whole.report = folder.report_options(&whole)?;
    }
    let mut steps = Steps::new(cohort, options, folder, job)?;
    let parts = parts(cohort, options, &mut steps, job);
    if let Some(folder) = folder.filter(|_| parts.as_ref().is_err_and(Error::is_refusal)) {
        folder.discard_new_stages()?;
    }
    let mut log = steps.cohort_log;
    parts.iter().flatten().for_each(|part| log.absorb(&part.inputs, &part.notes, &[]));
    cohort.replace_log(log);
    Ok(whole.of(cohort).with_summary(steps.skipped).with_warnings(steps.warnings).with_parts(parts?))
}

fn parts(cohort: &Cohort, options: &RunOptions, steps: &mut Steps, job: &Job) -> Result<Vec<Analysis>> {
    let (study, walk) = (&cohort.study, &options.evaluate.walk);
    job.reserve(
        "run",
        cost::run_bytes(cohort, rayon::current_num_threads(), |name| steps.obstacle(name).is_none()),
    )?;
    // Every plan is checked before any is run, so that a wrong option for the last stage costs no time.
    let pathway_options = PathwayOptions { walk: walk.clone(), ..PathwayOptions::default() };
    let wants_walk = study.graph.is_some() || study.pathways.is_some() || *walk != WalkOptions::default();
    let pathways = steps.attempt("pathways", wants_walk, || pathways::Plan::new(cohort, &pathway_options))?;
    // Genes that no built-in pathway knows can still predict.
    let is_unwalked = pathways.is_none() && steps.obstacle("pathways").is_none();
    let mut evaluate_options = options.evaluate.clone();
    if is_unwalked && evaluate_options.models.is_empty() {
        evaluate_options.models.push(evaluate::DEFAULT.into());
    }
    let wants_evaluation =
        options.evaluate != EvaluateOptions { walk: walk.clone(), ..EvaluateOptions::default() };
    let evaluation = steps
        .attempt("evaluate", wants_evaluation, || evaluate::Plan::new(cohort, &evaluate_options, job))?;
    let wants_propagation = options.propagation != PropagationOptions::default();
    let validated = PropagationOptions { validate: true, ..options.propagation.clone() };
    let propagation =
        steps.attempt("propagate", wants_propagation, || propagate::Plan::new(cohort, &validated, job))?;

    let mut parts = Vec::from_iter(steps.stage("check", true, (), || check(cohort, &CheckOptions {}, job))?);
    let wants_networks = options.networks != NetworkOptions::default()
        || study.reference.is_some()
        || study.reference_where.is_some();
    let falls_back = options.networks.method.is_none() && lacks_normals(cohort);
    let method = if falls_back { Some(NetworkMethod::Lioness) } else { options.networks.method };
    let of_networks = NetworkOptions { method, ..options.networks.clone() };
    let reason = "There are fewer than 3 normal samples, so LIONESS compares each patient with the others.";
    let built = steps.stage("networks", wants_networks, &options.networks, || {
        Ok(networks(cohort, &of_networks, job)?.with_summary(falls_back.then(|| reason.to_owned())))
    })?;
    built.iter().for_each(|built| steps.pass_on(built, ["compare", "subtypes", "propagate"]));
    let source = built.as_ref().map(|_| &of_networks);
    let stored = || {
        built
            .as_ref()
            .and_then(|analysis| analysis.networks.as_ref())
            .ok_or_else(|| invalid("there are no networks"))
    };
    let compared = steps.stage("compare", false, source, || compare(stored()?, cohort, job))?;
    let clustered = steps
        .stage("subtypes", false, source, || subtypes(stored()?, cohort, &SubtypeOptions::default(), job))?;
    // Seeds are the genes whose correlations grow against normal tissue, which only ΔPCC measures.
    let reference_method = cohort.stored_reference.as_ref().map(|(networks, _)| networks.method());
    let seeds = built
        .as_ref()
        .filter(|_| method.map(Method::from).or(reference_method).unwrap_or_default() == Method::Delta);
    let options_of = (source, &validated);
    let propagated = steps
        .planned("propagate", wants_propagation, options_of, propagation, |plan| plan.run(seeds, job))?;
    parts.extend([built, compared, clustered, propagated].into_iter().flatten());

    let defaults = ClassifyOptions::default();
    let classifiers = ClassifyOptions {
        min_r: options.networks.min_r.unwrap_or(defaults.min_r),
        same_batch: options.networks.same_batch,
        ..defaults
    };
    parts.extend(steps.stage("classify", false, &classifiers, || classify(cohort, &classifiers, job))?);
    let tests = DifferentialOptions { test: walk.test };
    parts.extend(steps.stage("differential", false, &tests, || differential(cohort, &tests, job))?);
    parts.extend(
        steps.planned("pathways", true, &pathway_options, pathways, |plan| plan.run(&Portion::Whole, job))?,
    );
    parts.extend(
        steps.planned("evaluate", true, &evaluate_options, evaluation, |plan| {
            plan.run(&Portion::Whole, job)
        })?,
    );
    let training = TrainOptions { walk: walk.clone(), ..TrainOptions::default() };
    parts.extend(steps.stage("train", false, &training, || train(cohort, &training, job))?);
    Ok(parts)
}
