//! Writing an analysis into a folder: whole or not at all, and never over a file that is not ours.
//!
//! Everything is written to a hidden `workspace` first and then moved into place. The `record`, `run.json`, lists
//! the files that are ours, and a folder without it is not finished. A run keeps its `stages` as they end.

mod format;
mod record;
mod report;
mod stages;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;

pub use self::format::Format;
use self::record::{RECORD, Record};
pub use self::report::{ReportOptions, report};
use self::stages::Stages;
use self::workspace::Workspace;
use crate::{Analysis, Error, Result};

/// A folder that one job has taken for the results of one command.
#[derive(Debug)]
pub struct OutputFolder {
    workspace: Workspace,
    format: Format,
    stages: Stages,
}

impl OutputFolder {
    /// Checks, before any computing, that `path` can take the results of `command`, and keeps other jobs out of it.
    /// If nothing is written, nothing is left behind.
    pub fn new(path: impl AsRef<Path>, command: &str) -> Result<Self> {
        let workspace = Workspace::open(path.as_ref())?;
        let folder = Self { workspace, format: Format::default(), stages: Stages::default() };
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

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.workspace.folder
    }

    /// Writes the analysis in place of earlier results of the same command, and gives the folder up.
    pub fn write(&self, analysis: &Analysis) -> Result<()> {
        let (started, mut files) = (Instant::now(), Vec::new());
        for part in &analysis.parts {
            files.extend(self.stages.files_of(part.command).map_or_else(|| self.stage_part(part, None), Ok)?);
        }
        files.extend(self.stage_files(analysis, Path::new(""))?);
        let mut record = Record::new(analysis.record(started.elapsed().as_secs_f64()));
        record.add(&self.workspace.staging(), &files)?;
        self.workspace.create(RECORD.as_ref(), |out| record.write(out))?;
        if let Some(options) = analysis.report {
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
