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
    /// One for each of those whose earlier results go.
    pub warnings: Vec<String>,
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
        Ok(Self {
            cohort,
            job,
            unwanted,
            folder,
            may_reuse: !options.fresh,
            skipped: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Why an analysis is not even tried.
    pub fn obstacle(&self, name: &str) -> Option<&'static str> {
        if self.is_unwanted(name) {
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
        let Some((folder, settings)) = self.settings(&options) else {
            return self.attempt(name, must_succeed, work);
        };
        let earlier = if self.obstacle(name).is_none() { self.earlier(name, &options)? } else { None };
        let work = || work().and_then(|analysis| folder.keep_stage(&analysis, &settings).map(|()| analysis));
        match self.attempt(name, must_succeed, || earlier.map_or_else(work, Ok))? {
            None => self.kept(name, options),
            done => Ok(done),
        }
    }

    /// The same for an analysis whose `plan` was attempted before.
    pub fn planned<P>(
        &mut self,
        name: &'static str,
        must_succeed: bool,
        options: impl Debug,
        plan: Option<P>,
        work: impl FnOnce(P) -> Result<Analysis>,
    ) -> Result<Option<Analysis>> {
        match plan {
            Some(plan) => self.stage(name, must_succeed, options, || work(plan)),
            None => self.kept(name, options),
        }
    }

    /// The earlier results of a skipped analysis, if they still hold: skipping is to save time, not to lose them.
    fn kept(&mut self, name: &'static str, options: impl Debug) -> Result<Option<Analysis>> {
        let earlier = if self.is_unwanted(name) { self.earlier(name, options)? } else { None };
        if earlier.is_some() {
            self.skipped.push(format!("The earlier results of {name} still hold, and are kept."));
        } else if self.folder.as_ref().is_some_and(|(folder, _)| folder.has_stage(name)) {
            self.warnings
                .push(format!("the earlier results of {name} are not of this run, and were removed"));
        }
        Ok(earlier)
    }

    fn earlier(&self, name: &'static str, options: impl Debug) -> Result<Option<Analysis>> {
        let Some((folder, settings)) = self.settings(options).filter(|_| self.may_reuse) else {
            return Ok(None);
        };
        let earlier = folder.finished_stage(name, &settings, |input| self.cohort.still_has(input))?;
        Ok(earlier.inspect(|earlier| self.cohort.recall(earlier)))
    }

    fn settings(&self, options: impl Debug) -> Option<(&'a OutputFolder, String)> {
        let (folder, shared) = self.folder.as_ref()?;
        Some((folder, format!("{:x}", Sha256::digest(format!("{shared}{options:?}")))))
    }

    fn is_unwanted(&self, name: &str) -> bool {
        self.unwanted.iter().any(|unwanted| unwanted == name)
    }
}
