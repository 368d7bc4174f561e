//! Writing an analysis into a folder: whole or not at all, and never over a file that is not ours.
//!
//! Everything is written to a hidden `workspace` first and then moved into place. The manifest, `run.json`, lists
//! the files that are ours, and a folder without it is not finished. A run keeps its `stages` as they end.

mod format;
mod inputs;
mod listing;
mod report;
mod stages;
mod workspace;

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use oncograph_core::{Error, Result};
use oncograph_io::Readable;
use oncograph_results::{MANIFEST, Manifest, Results, Whole};
use rayon::prelude::*;

pub use self::format::Format;
pub use self::report::{Privacy, Report};
use self::stages::Stages;
use self::workspace::Workspace;
use crate::analysis::record;
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::Settings;
use crate::shard_mode::Shard;

/// A folder that one job has taken for the results of one command.
#[derive(Debug)]
pub struct OutputFolder {
    workspace: Workspace,
    command: String,
    is_written: AtomicBool,
    format: Format,
    may_overwrite: bool,
    stages: Stages,
}

impl OutputFolder {
    /// Checks, before any computing, that `path` can take the results of `command`, and keeps other jobs out of it.
    /// If nothing is written, nothing is left behind.
    pub fn new(path: impl AsRef<Path>, command: &str) -> Result<Self> {
        let workspace = Workspace::open(path.as_ref())?;
        let folder = Self {
            workspace,
            command: command.into(),
            is_written: false.into(),
            format: Format::default(),
            may_overwrite: false,
            stages: Stages::default(),
        };
        folder.earlier_files(command)?;
        Ok(folder)
    }

    /// The same for a shard, which must not replace another.
    pub fn for_shard(path: impl AsRef<Path>, shard: Shard) -> Result<Self> {
        let folder = Self::new(path, Whole::Shard.name())?;
        let manifest = Manifest::read(folder.path())?;
        match manifest.as_ref().and_then(|manifest| manifest.parameters.get("shard")?.as_str()) {
            Some(other) if other.parse::<Shard>().is_ok_and(|other| other.number != shard.number) => {
                Err(Error::input(
                    folder.path(),
                    format!("this folder holds shard {other}"),
                    "give each shard its own ⟨out⟩",
                ))
            }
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
    pub(crate) fn admit(&self, cohort: &Cohort, options: &impl Settings) -> Result<()> {
        let mut planned = Manifest::default();
        record(&mut planned, "", options.to_map(), Some(cohort), &Job::default());
        self.require_same_inputs(&planned)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.workspace.folder
    }

    /// Writes the results in place of earlier ones of the same command and inputs, and gives the folder up. Those of a
    /// whole run get a report.
    pub fn write(&self, results: &Results) -> Result<()> {
        let (started, mut files, mut manifest) = (Instant::now(), Vec::new(), results.manifest.clone());
        let (taken, given) = (&self.command, &manifest.command);
        oncograph_core::require!(
            taken == given,
            "the folder was taken for `{taken}`, and these results are of `{given}`"
        );
        oncograph_core::require!(
            !self.is_written.swap(true, Ordering::Relaxed),
            "the folder was given up after writing; take it again"
        );
        self.require_same_inputs(&manifest)?;
        for part in &results.parts {
            files.extend(
                self.stages
                    .files_of(&part.manifest.command)
                    .map_or_else(|| self.stage_part(part, None), Ok)?,
            );
        }
        files.extend(self.stage_files(results, Path::new(""))?);
        manifest.spend("Writing", started.elapsed().as_secs_f64());
        manifest.keep(|_| false);
        listing::add(&mut manifest, &self.workspace.staging(), &files)?;
        // The folder's last report goes with the old results, but patients who were left out do not come back unasked.
        manifest.hides_patients = manifest.hides_patients.or(self.hides_patients()?);
        self.workspace.create_manifest("", &manifest)?;
        if !results.parts.is_empty() {
            files.extend(report::stage(
                &self.workspace,
                &Results::load(self.workspace.staging())?,
                &mut manifest,
            )?);
        }
        files.push(MANIFEST.into());
        let inputs: Vec<PathBuf> =
            manifest.inputs.iter().filter_map(|input| fs::canonicalize(&input.path).ok()).collect();
        let is_input =
            |file: &Path| self.path().join(file).canonicalize().is_ok_and(|path| inputs.contains(&path));
        if let Some(file) = files.iter().find(|file| is_input(file)) {
            let problem = "this input would be replaced by a result";
            return Err(Error::input(&self.path().join(file), problem, "choose another ⟨out⟩"));
        }
        let mut earlier = self.earlier_files(&manifest.command)?;
        earlier.retain(|file| !is_input(file));
        self.workspace.exchange(earlier, files)?;
        self.workspace.close(false);
        Ok(())
    }

    /// Gives the folder up, from any thread. Earlier results stay, and so do the stages that a run has finished.
    pub fn abandon(&self) {
        self.workspace.close(true);
    }

    /// Whether the folder's last report left out the patients, if it had one.
    pub(crate) fn hides_patients(&self) -> Result<Option<bool>> {
        Ok(Manifest::read(self.path())?.and_then(|earlier| earlier.hides_patients))
    }

    fn require_same_inputs(&self, new: &Manifest) -> Result<()> {
        let earlier = Manifest::read(self.path())?.filter(|_| !self.may_overwrite);
        let Some(difference) = earlier.and_then(|earlier| inputs::difference(&earlier, new)) else {
            return Ok(());
        };
        let problem = format!("this folder holds results of other inputs, made {difference}");
        Err(Error::input(self.path(), problem, "choose another ⟨out⟩, or replace them with ⟨overwrite⟩"))
    }

    /// The files of an earlier run of the same command, `run.json` last.
    fn earlier_files(&self, command: &str) -> Result<Vec<PathBuf>> {
        let Some(earlier) = Manifest::read(self.path())? else { return Ok(Vec::new()) };
        if earlier.command != command {
            let problem = format!("this folder holds the results of `{}`", earlier.command);
            return Err(Error::input(self.path(), problem, "give each command its own ⟨out⟩"));
        }
        listing::replaceable(&earlier, self.path(), |_| true)
    }

    /// Writes the tables and other files of some results into a subfolder of the workspace, and lists them.
    fn stage_files(&self, results: &Results, subfolder: &Path) -> Result<Vec<PathBuf>> {
        // Copying a large file to the system takes one thread, so the others format tables meanwhile.
        let others = results.files.par_iter().map(|(name, content)| {
            self.workspace.create(&subfolder.join(name), |out| content.copy_to(out)).map(|()| name.into())
        });
        let tables = results.tables.present().into_par_iter().map(|sheet| {
            let name = PathBuf::from(format!("{}.{}", sheet.name, self.format));
            self.workspace
                .create(&subfolder.join(&name), |out| self.format.write(out, sheet.table))
                .map(|()| name)
        });
        others.chain(tables).collect()
    }
}
