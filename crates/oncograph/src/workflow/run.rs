//! `run`: every analysis that a study's data allows.

use oncograph_core::Error::Invalid;
use oncograph_core::ensure;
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
use crate::error::invalid;
use crate::words::list;
use crate::{Analysis, Cohort, Error, Job, ReportOptions, Result};

/// What [`run`] may do, in order, after `check`.
const ANALYSES: [&str; 9] = [
    "networks",
    "compare",
    "subtypes",
    "propagate",
    "classify",
    "differential",
    "pathways",
    "evaluate",
    "train",
];
/// Those of them that need an outcome.
const OF_OUTCOME: [&str; 4] = ["compare", "differential", "evaluate", "train"];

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
    let (mut steps, study, walk) =
        (Steps::new(cohort, &options.skip)?, &cohort.study, &options.evaluate.walk);
    // Every plan is checked before any is run, so that a wrong option for the last stage costs no time.
    let pathway_options = PathwayOptions { walk: walk.clone(), ..PathwayOptions::default() };
    let pathways = steps.attempt("pathways", true, || pathways::Plan::new(cohort, &pathway_options))?;
    let evaluation =
        steps.attempt("evaluate", true, || evaluate::Plan::new(cohort, &options.evaluate, job))?;
    let wants_propagation = options.propagation != PropagationOptions::default();
    let validated = PropagationOptions { validate: true, ..options.propagation.clone() };
    let propagation =
        steps.attempt("propagate", wants_propagation, || propagate::Plan::new(cohort, &validated, job))?;

    let mut parts = vec![check(cohort, &CheckOptions {}, job)?];
    let wants_networks = options.networks != NetworkOptions::default()
        || study.reference.is_some()
        || study.reference_where.is_some();
    let falls_back = options.networks.method.is_none() && lacks_normals(cohort);
    let method = if falls_back { Some(NetworkMethod::Lioness) } else { options.networks.method };
    let reason = "There are fewer than 3 normal samples, so LIONESS compares each patient with the others.";
    let built = steps.attempt("networks", wants_networks, || {
        networks(cohort, &NetworkOptions { method, ..options.networks.clone() }, job)
    })?;
    let built = built.map(|analysis| analysis.with_summary(falls_back.then(|| reason.to_owned())));
    let stored = || {
        built
            .as_ref()
            .and_then(|analysis| analysis.networks.as_ref())
            .ok_or_else(|| invalid("there are no networks"))
    };
    let compared = steps.attempt("compare", false, || compare(stored()?, cohort, job))?;
    let clustered =
        steps.attempt("subtypes", false, || subtypes(stored()?, cohort, &SubtypeOptions::default(), job))?;
    // Seeds are the genes whose correlations grow against normal tissue, which only ΔPCC measures.
    let reference_method = cohort.stored_reference.as_ref().map(|(networks, _)| networks.method());
    let seeds = built
        .as_ref()
        .filter(|_| method.map(Method::from).or(reference_method).unwrap_or_default() == Method::Delta);
    let propagated = propagation
        .map(|plan| steps.attempt("propagate", wants_propagation, || plan.run(seeds, job)))
        .transpose()?;
    parts.extend([built, compared, clustered, propagated.flatten()].into_iter().flatten());

    let defaults = ClassifyOptions::default();
    let classifiers = ClassifyOptions { min_r: options.networks.min_r.unwrap_or(defaults.min_r), ..defaults };
    parts.extend(steps.attempt("classify", false, || classify(cohort, &classifiers, job))?);
    parts.extend(steps.attempt("differential", false, || {
        differential(cohort, &DifferentialOptions { test: walk.test }, job)
    })?);
    parts.extend(pathways.map(|plan| plan.run(job)).transpose()?);
    parts.extend(evaluation.map(|plan| plan.run(job)).transpose()?);
    let training = TrainOptions { walk: walk.clone(), ..TrainOptions::default() };
    parts.extend(steps.attempt("train", false, || train(cohort, &training, job))?);
    Ok(whole.of(cohort).with_summary(steps.skipped).with_parts(parts))
}

/// Decides which analyses are tried, and keeps the reasons for the others.
struct Steps {
    unwanted: Vec<String>,
    has_outcome: bool,
    skipped: Vec<String>,
}

impl Steps {
    fn new(cohort: &Cohort, unwanted: &[String]) -> Result<Self> {
        let unwanted: Vec<String> = unwanted.iter().map(|name| name.trim().to_lowercase()).collect();
        for name in &unwanted {
            ensure!(
                ANALYSES.contains(&name.as_str()),
                "--skip does not know `{name}`; choose from {}",
                list(ANALYSES, 20)
            );
        }
        Ok(Self { unwanted, has_outcome: cohort.study.has_outcome(), skipped: Vec::new() })
    }

    /// Does `work` unless it is skipped. Data that does not allow it skips it too, unless it `must_succeed`.
    fn attempt<T>(
        &mut self,
        name: &str,
        must_succeed: bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let reason = if self.unwanted.iter().any(|unwanted| unwanted == name) {
            "--skip names it".to_owned()
        } else if OF_OUTCOME.contains(&name) && !self.has_outcome {
            "the study has no outcome (time and event, or class)".to_owned()
        } else {
            match work() {
                Err(Error::Core(Invalid(reason))) if !must_succeed => reason,
                other => return other.map(Some),
            }
        };
        self.skipped.push(format!("{name} was skipped: {reason}."));
        Ok(None)
    }
}
