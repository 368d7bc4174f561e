//! Writing an analysis into a folder: whole or not at all, and never over a file that is not ours.
//!
//! Everything is written to a hidden `workspace` first and then moved into place. The `record`, `run.json`, lists
//! the files that are ours, and a folder without it is not finished. A run keeps its `stages` as they end.

mod format;
mod inputs;
mod record;
mod report;
mod stages;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;

pub use self::format::Format;
use self::inputs::Inputs;
use self::record::{RECORD, Record};
pub use self::report::{ReportOptions, report};
use self::stages::Stages;
use self::workspace::Workspace;
use crate::{Analysis, Cohort, Error, Job, Result};

/// A folder that one job has taken for the results of one command.
#[derive(Debug)]
pub struct OutputFolder {
    workspace: Workspace,
    format: Format,
    may_overwrite: bool,
    stages: Stages,
}

impl OutputFolder {
    /// Checks, before any computing, that `path` can take the results of `command`, and keeps other jobs out of it.
    /// If nothing is written, nothing is left behind.
    pub fn new(path: impl AsRef<Path>, command: &str) -> Result<Self> {
        let workspace = Workspace::open(path.as_ref())?;
        let folder =
            Self { workspace, format: Format::default(), may_overwrite: false, stages: Stages::default() };
        folder.earlier_files(command)?;
        Ok(folder)
    }

    /// The same for the shard of this number, which must not replace another.
    pub fn for_shard(path: impl AsRef<Path>, number: usize) -> Result<Self> {
        let folder = Self::new(path, "shard")?;
        let record = Record::read(folder.path())?;
        match record.as_ref().and_then(|record| record.fact("parameters")["shard"].as_str()) {
            Some(other) if !other.starts_with(&format!("{number}/")) => Err(Error::input(
                folder.path(),
                format!("this folder holds shard {other}"),
                "give each shard its own --out",
            )),
            _ => Ok(folder),
        }
    }

    /// Writes its tables in this format.
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Whether it may replace results that were made from other inputs.
    pub fn with_overwrite(self, may_overwrite: bool) -> Self {
        Self { may_overwrite, ..self }
    }

    /// Refuses, before any computing, a cohort whose results [`write`](Self::write) would refuse.
    pub fn admit(&self, cohort: &Cohort, options: &impl serde::Serialize) -> Result<()> {
        let planned = Analysis::new("", options, &Job::default()).of(cohort);
        self.require_same_inputs(&Record::new(planned.record(0.0)))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.workspace.folder
    }

    /// Writes the analysis in place of earlier results of the same command and inputs, and gives the folder up.
    pub fn write(&self, analysis: &Analysis) -> Result<()> {
        let (started, mut files) = (Instant::now(), Vec::new());
        self.require_same_inputs(&Record::new(analysis.record(0.0)))?;
        for part in &analysis.parts {
            files.extend(self.stages.files_of(part.command).map_or_else(|| self.stage_part(part, None), Ok)?);
        }
        files.extend(self.stage_files(analysis, Path::new(""))?);
        let mut record = Record::new(analysis.record(started.elapsed().as_secs_f64()));
        record.add(&self.workspace.staging(), &files)?;
        report::inherit(&mut record, self.path())?;
        self.workspace.create(RECORD.as_ref(), |out| record.write(out))?;
        if let Some(options) = self.report_options(analysis)? {
            let results = oncograph_report::Results::load(&self.workspace.staging())?;
            files.extend(report::stage(&self.workspace, &results, &mut record, options)?);
        }
        files.push(RECORD.into());

        let inputs: Vec<PathBuf> =
            analysis.inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect();
        let is_input =
            |file: &Path| self.path().join(file).canonicalize().is_ok_and(|path| inputs.contains(&path));
        if let Some(file) = files.iter().find(|file| is_input(file)) {
            let problem = "this input would be replaced by a result";
            return Err(Error::input(&self.path().join(file), problem, "choose another --out"));
        }
        let mut earlier = self.earlier_files(analysis.command)?;
        earlier.retain(|file| !is_input(file));
        self.workspace.exchange(earlier, files)?;
        self.workspace.close(false);
        Ok(())
    }

    /// Gives the folder up, from any thread. Earlier results stay, and so do the stages that a run has finished.
    pub fn abandon(&self) {
        self.workspace.close(true);
    }

    /// The report that an analysis gets here. Patients who were left out do not come back unasked.
    pub(crate) fn report_options(&self, analysis: &Analysis) -> Result<Option<ReportOptions>> {
        let earlier = Record::read(self.path())?.as_ref().and_then(report::options_in);
        let stay_out = earlier.is_some_and(|earlier| earlier.no_patients) && !analysis.restores_patients;
        Ok(analysis.report.map(|asked| ReportOptions { no_patients: asked.no_patients || stay_out }))
    }

    fn require_same_inputs(&self, new: &Record) -> Result<()> {
        let Some(earlier) = Record::read(self.path())?.filter(|_| !self.may_overwrite) else { return Ok(()) };
        let Some(difference) = Inputs::of(&earlier.facts).difference(&Inputs::of(&new.facts)) else {
            return Ok(());
        };
        let problem = format!("this folder holds results of other inputs, made {difference}");
        Err(Error::input(self.path(), problem, "choose another --out, or replace them with --overwrite"))
    }

    /// The files of an earlier run of the same command, `run.json` last.
    fn earlier_files(&self, command: &str) -> Result<Vec<PathBuf>> {
        let Some(record) = Record::read(self.path())? else { return Ok(Vec::new()) };
        let earlier = record.fact("command").as_str().unwrap_or_default();
        if earlier != command {
            let problem = format!("this folder holds the results of `{earlier}`");
            return Err(Error::input(self.path(), problem, "give each command its own --out"));
        }
        record.replaceable(self.path(), |_| true)
    }

    /// Writes the tables and other files of an analysis into a subfolder of the workspace, and lists them.
    fn stage_files(&self, analysis: &Analysis, subfolder: &Path) -> Result<Vec<PathBuf>> {
        // Copying a large file to the system takes one thread, so the others format tables meanwhile.
        let others = analysis.files.par_iter().map(|(name, writer)| {
            self.workspace.create(&subfolder.join(name), |out| writer(out)).map(|()| name.into())
        });
        let tables = analysis.tables.par_iter().map(|(name, table)| {
            let name = PathBuf::from(format!("{name}.{}", self.format.ending()));
            self.workspace.create(&subfolder.join(&name), |out| self.format.write(out, table)).map(|()| name)
        });
        others.chain(tables).collect()
    }
}
