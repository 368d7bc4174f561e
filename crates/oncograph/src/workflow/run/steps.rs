//! Which analyses of a run are skipped, which are reused, and which are computed.

use std::collections::HashMap;
use std::fmt::Debug;

use oncograph_core::Error::Invalid;
use oncograph_core::{Observer, ensure};
use sha2::{Digest, Sha256};

use super::RunOptions;
use crate::cohort::{Input, Log};
use crate::words::list;
use crate::{Analysis, BUILD, Cohort, Error, Job, OutputFolder, Result};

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
    /// What was read and assumed before any analysis.
    pub cohort_log: Log,
    /// Each analysis has a log of its own, so that it records only the files that it depends on.
    logs: HashMap<&'static str, Log>,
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
        let shared = || format!("{:?}", (BUILD, job.seed(), &cohort.study, cohort.memory_hash()));
        let folder = folder.map(|folder| (folder, shared()));
        Ok(Self {
            cohort,
            job,
            unwanted,
            folder,
            may_reuse: !options.fresh,
            cohort_log: cohort.log(),
            logs: HashMap::new(),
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
        name: &'static str,
        must_succeed: bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        self.job.advance(0)?;
        let reason = match self.obstacle(name) {
            Some(reason) => reason.to_owned(),
            None => match self.logged(name, work) {
                Err(Error::Core(Invalid(reason))) if !must_succeed => reason,
                other => return other.map(Some),
            },
        };
        self.skipped.push(format!("{name} was skipped: {reason}."));
        Ok(None)
    }

    /// Counts the inputs of an analysis among those of the `later` ones that build on it.
    pub fn pass_on(&mut self, analysis: &Analysis, later: [&'static str; 3]) {
        later.into_iter().for_each(|name| self.log_of(name).absorb(&analysis.inputs, &[], &[]));
    }

    fn log_of(&mut self, name: &'static str) -> &mut Log {
        self.logs.entry(name).or_insert_with(|| self.cohort_log.clone())
    }

    fn logged<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let before = self.cohort.replace_log(std::mem::take(self.log_of(name)));
        let done = work();
        self.logs.insert(name, self.cohort.replace_log(before));
        done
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
        let is_read = |input: &Input| self.logs.values().any(|log| log.inputs.contains(input));
        folder.finished_stage(name, &settings, |input| is_read(input) || self.cohort.still_has(input))
    }

    fn settings(&self, options: impl Debug) -> Option<(&'a OutputFolder, String)> {
        let (folder, shared) = self.folder.as_ref()?;
        Some((folder, format!("{:x}", Sha256::digest(format!("{shared}{options:?}")))))
    }

    fn is_unwanted(&self, name: &str) -> bool {
        self.unwanted.iter().any(|unwanted| unwanted == name)
    }
}

#[cfg(test)]
mod tests {
    use oncograph_core::kernel::linalg::symmetric_eigen;

    use super::*;
    use crate::cohort::InMemory;
    use crate::error::invalid;
    use crate::{ComputeError, Matrix, Study};

    #[test]
    fn a_breakdown_is_not_taken_for_data_that_does_not_allow_an_analysis() {
        let ids = |prefix: &str| (0..4).map(|i| format!("{prefix}{i}")).collect();
        let matrix = Matrix::new(ids("G"), ids("S"), (0..16).map(|i| f64::from(i) / 3.0).collect()).unwrap();
        let memory = InMemory { matrices: [("x".into(), matrix)].into(), ..InMemory::default() };
        let (study, job) = (Study { expression: Some("x".into()), ..Study::default() }, Job::default());
        let cohort = Cohort::load_with(&study, memory, &job).unwrap();
        let mut steps = Steps::new(&cohort, &RunOptions::default(), None, &job).unwrap();

        assert!(steps.attempt::<()>("classify", false, || Err(invalid("no normals"))).unwrap().is_none());
        let failed = steps.attempt("subtypes", false, || Ok(symmetric_eigen(&[f64::NAN; 16], 4)?));
        assert!(matches!(failed, Err(Error::Core(ComputeError::Numerical(_)))), "{failed:?}");
        assert_eq!(steps.skipped, ["classify was skipped: no normals."]);
    }
}
