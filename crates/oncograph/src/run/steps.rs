//! Which analyses of a run are skipped, which are reused, and which are computed.

use std::fmt::Debug;

use oncograph_core::{Error, Observer, Result};
use oncograph_io::store;
use oncograph_results::schema::Tables;
use oncograph_results::statements::{Finding, Skip, Warning};
use oncograph_results::{InputFile, Kind, Results};
use sha2::{Digest, Sha256};

use super::{Run, When, when};
use crate::BUILD;
use crate::analysis::{Analysis, execute};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::output::OutputFolder;
use crate::settings::Settings;

pub(super) struct Steps<'a> {
    /// The cohort, once for each kind of analysis.
    views: &'a [Cohort],
    options: &'a Run,
    job: &'a Job<'a>,
    /// With what every stage depends on, besides its files and its own options.
    folder: Option<(&'a OutputFolder, String)>,
    pub parts: Vec<Results>,
    pub reused: Vec<Kind>,
    /// On the analyses that were left out.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

impl<'a> Steps<'a> {
    pub fn new(
        views: &'a [Cohort],
        options: &'a Run,
        folder: Option<&'a OutputFolder>,
        job: &'a Job,
    ) -> Self {
        let shared = || format!("{:?}", (BUILD, job.seed(), &views[0].study, views[0].memory_hash()));
        let folder = folder.map(|folder| (folder, shared()));
        Self {
            views,
            options,
            job,
            folder,
            parts: vec![],
            reused: vec![],
            findings: vec![],
            warnings: vec![],
        }
    }

    pub fn view(&self, kind: Kind) -> &'a Cohort {
        &self.views[kind as usize]
    }

    /// Why an analysis is not even tried.
    pub fn obstacle(&self, kind: Kind) -> Option<Skip> {
        let lacks_outcome = when(kind) == When::WithOutcome && !self.view(kind).study.has_outcome();
        self.options
            .skip
            .contains(&kind)
            .then_some(Skip::Unwanted)
            .or(lacks_outcome.then_some(Skip::NoOutcome))
    }

    /// Does `work` unless it is skipped. Data that does not allow it skips it too, unless it `must_succeed`.
    pub fn attempt<T>(
        &mut self,
        kind: Kind,
        must_succeed: bool,
        work: impl FnOnce(&'a Cohort) -> Result<T>,
    ) -> Result<Option<T>> {
        self.job.advance(0)?;
        let why = match self.obstacle(kind) {
            Some(why) => why,
            None => match work(self.view(kind)) {
                Err(Error::Unsuitable(refusal)) if !must_succeed => Skip::Unsuitable(refusal),
                other => return other.map(Some),
            },
        };
        self.findings.push(Finding::Skipped { analysis: kind, why });
        Ok(None)
    }

    /// Attempts an analysis, unless the folder already has it with these `options`. `work` gets the earlier parts.
    pub fn stage<T: Tables>(
        &mut self,
        kind: Kind,
        must_succeed: bool,
        options: impl Debug,
        work: impl FnOnce(&Cohort, &[Results]) -> Result<Results<T>>,
    ) -> Result<()> {
        let earlier = if self.obstacle(kind).is_none() { self.earlier(kind, &options)? } else { None };
        self.reused.extend(earlier.as_ref().map(|_| kind));
        let (parts, settings) = (std::mem::take(&mut self.parts), self.settings(&options));
        let compute = |view| {
            let results = work(view, &parts)?.erased();
            settings
                .map_or(Ok(()), |(folder, settings)| folder.keep_stage(&results, &settings))
                .map(|()| results)
        };
        let done = self.attempt(kind, must_succeed, |view| earlier.map_or_else(|| compute(view), Ok))?;
        self.parts = parts;
        match done {
            Some(results) => self.parts.push(results),
            None => self.keep_earlier(kind, options)?,
        }
        Ok(())
    }

    /// The same for an analysis that needs only its options.
    pub fn analyse<A: Analysis>(&mut self, options: &A, must_succeed: bool) -> Result<()> {
        let job = self.job;
        self.stage(A::KIND, must_succeed, options, |view, _| options.run(view, job))
    }

    /// The same for one whose `work` was planned before, and which also depends on `source`.
    pub fn planned<A: Analysis>(
        &mut self,
        options: &A,
        must_succeed: bool,
        source: impl Debug,
        work: Option<impl FnOnce(&[Results]) -> Result<Results<A::Tables>>>,
    ) -> Result<()> {
        let (job, settings) = (self.job, (source, options));
        match work {
            Some(work) => self.stage(A::KIND, must_succeed, settings, |view, parts| {
                execute(options, view, job, || work(parts))
            }),
            None => self.keep_earlier(A::KIND, settings),
        }
    }

    /// Keeps the earlier results of a skipped analysis, if they still hold: skipping is to save time, not to lose them.
    fn keep_earlier(&mut self, analysis: Kind, options: impl Debug) -> Result<()> {
        let is_unwanted = self.options.skip.contains(&analysis);
        if let Some(earlier) = if is_unwanted { self.earlier(analysis, options)? } else { None } {
            self.findings.push(Finding::Kept { analysis });
            self.reused.push(analysis);
            self.parts.push(earlier);
        } else if self.folder.as_ref().is_some_and(|(folder, _)| folder.has_stage(analysis)) {
            self.warnings.push(Warning::EarlierResultsRemoved { analysis });
        }
        Ok(())
    }

    fn earlier(&self, kind: Kind, options: impl Debug) -> Result<Option<Results>> {
        let Some((folder, settings)) = self.settings(options).filter(|_| !self.options.fresh) else {
            return Ok(None);
        };
        folder.finished_stage(kind, &settings, |input| self.is_current(input))
    }

    /// Whether an input still has the content that an earlier analysis read.
    fn is_current(&self, earlier: &InputFile) -> bool {
        let in_log = |view: &Cohort| {
            view.log_mut().inputs.iter().find(|read| read.path == earlier.path).map(|read| read == earlier)
        };
        self.views.iter().find_map(in_log).unwrap_or_else(|| {
            let mut named = self.views[0].study.inputs().into_iter().chain(self.options.inputs());
            let input = named
                .find(|input| input.as_os_str() == &*earlier.path)
                .unwrap_or(earlier.path.as_str().into());
            // Hashing a pipe would use it up.
            (input.data.is_some() || input.is_file())
                && store::digest(&input).is_ok_and(|now| now.sha256 == earlier.sha256)
        })
    }

    fn settings(&self, options: impl Debug) -> Option<(&'a OutputFolder, String)> {
        let (folder, shared) = self.folder.as_ref()?;
        Some((folder, format!("{:x}", Sha256::digest(format!("{shared}{options:?}")))))
    }
}

#[cfg(test)]
mod tests {
    use oncograph_core::data::Matrix;
    use oncograph_core::kernel::linalg::symmetric_eigen;
    use oncograph_core::{Choice, unsuitable};

    use super::*;
    use crate::study::Study;

    #[test]
    fn a_breakdown_is_not_taken_for_data_that_does_not_allow_an_analysis() {
        let ids = |prefix: &str| (0..4).map(|i| format!("{prefix}{i}")).collect();
        let matrix = Matrix::new(ids("G"), ids("S"), (0..16).map(|i| f64::from(i) / 3.0).collect()).unwrap();
        let (job, options) = (Job::default(), Run::default());
        let cohort =
            Cohort::load(Study { expression: Some(matrix.into()), ..Study::default() }, &job).unwrap();
        let views: Vec<Cohort> = Kind::ALL.iter().map(|_| cohort.view()).collect();
        let mut steps = Steps::new(&views, &options, None, &job);
        assert!(
            steps.attempt::<()>(Kind::Classify, false, |_| Err(unsuitable!("no normals"))).unwrap().is_none()
        );
        let failed = steps.attempt(Kind::Subtypes, false, |_| symmetric_eigen(&[f64::NAN; 16], 4));
        assert!(matches!(failed, Err(Error::Numerical(_))), "{failed:?}");
        let why = Skip::Unsuitable("no normals".into());
        assert_eq!(steps.findings, [Finding::Skipped { analysis: Kind::Classify, why }]);
    }
}
