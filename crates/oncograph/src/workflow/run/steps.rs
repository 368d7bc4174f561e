//! Which analyses of a run are skipped, which are reused, and which are computed.

use std::fmt::Debug;

use oncograph_core::Error::Invalid;
use oncograph_core::{Observer, ensure};
use sha2::{Digest, Sha256};

use super::RunOptions;
use crate::words::list;
use crate::{Analysis, Cohort, Error, Job, OutputFolder, Result};

/// What a run may do, in order, after `check`.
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

pub(super) struct Steps<'a> {
    cohort: &'a Cohort,
    job: &'a Job<'a>,
    unwanted: Vec<String>,
    /// With what every stage depends on, besides its files and its own options.
    folder: Option<(&'a OutputFolder, String)>,
    may_reuse: bool,
    /// A sentence for each analysis that was left out.
    pub skipped: Vec<String>,
}

impl<'a> Steps<'a> {
    pub fn new(
        cohort: &'a Cohort,
        options: &RunOptions,
        folder: Option<&'a OutputFolder>,
        job: &'a Job,
    ) -> Result<Self> {
        let unwanted: Vec<String> = options.skip.iter().map(|name| name.trim().to_lowercase()).collect();
        for name in &unwanted {
            ensure!(
                ANALYSES.contains(&name.as_str()),
                "--skip does not know `{name}`; choose from {}",
                list(ANALYSES, 20)
            );
        }
        let shared =
            || format!("{:?}", (env!("CARGO_PKG_VERSION"), job.seed(), &cohort.study, cohort.memory_hash()));
        let folder = folder.map(|folder| (folder, shared()));
        Ok(Self { cohort, job, unwanted, folder, may_reuse: !options.fresh, skipped: Vec::new() })
    }

    /// Why an analysis is not even tried.
    pub fn obstacle(&self, name: &str) -> Option<&'static str> {
        if self.unwanted.iter().any(|unwanted| unwanted == name) {
            Some("--skip names it")
        } else {
            (OF_OUTCOME.contains(&name) && !self.cohort.study.has_outcome())
                .then_some("the study has no outcome (time and event, or class)")
        }
    }

    /// Does `work` unless it is skipped. Data that does not allow it skips it too, unless it `must_succeed`.
    pub fn attempt<T>(
        &mut self,
        name: &str,
        must_succeed: bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        self.job.advance(0)?;
        let reason = match self.obstacle(name) {
            Some(reason) => reason.to_owned(),
            None => match work() {
                Err(Error::Core(Invalid(reason))) if !must_succeed => reason,
                other => return other.map(Some),
            },
        };
        self.skipped.push(format!("{name} was skipped: {reason}."));
        Ok(None)
    }

    /// Attempts an analysis, unless the folder already has it with these `options`.
    pub fn stage(
        &mut self,
        name: &'static str,
        must_succeed: bool,
        options: impl Debug,
        work: impl FnOnce() -> Result<Analysis>,
    ) -> Result<Option<Analysis>> {
        let Some((folder, shared)) = &self.folder else { return self.attempt(name, must_succeed, work) };
        let settings = format!("{:x}", Sha256::digest(format!("{shared}{options:?}")));
        let (cohort, folder, may_reuse) = (self.cohort, *folder, self.may_reuse);
        self.attempt(name, must_succeed, || {
            if may_reuse
                && let Some(earlier) =
                    folder.finished_stage(name, &settings, |input| cohort.still_has(input))?
            {
                cohort.recall(&earlier);
                return Ok(earlier);
            }
            let analysis = work()?;
            folder.keep_stage(&analysis, &settings).map(|()| analysis)
        })
    }
}
