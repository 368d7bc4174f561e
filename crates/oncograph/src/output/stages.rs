//! The stages of a run. Each is written as it ends, so that a rerun with the same inputs need not compute it again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::Deserialize;

use super::record::{RECORD, Record};
use super::{OutputFolder, report};
use crate::cohort::Input;
use crate::{Analysis, Result};

/// The entry of a stage's `run.json` that stands for all of its settings.
const KEY: &str = "settings_hash";

/// The stages that lie in the workspace: their files, and whether this job put them there.
#[derive(Debug, Default)]
pub(super) struct Stages(Mutex<BTreeMap<&'static str, (Vec<PathBuf>, bool)>>);

impl Stages {
    pub fn files_of(&self, name: &str) -> Option<Vec<PathBuf>> {
        Some(self.all().get(name)?.0.clone())
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<&'static str, (Vec<PathBuf>, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OutputFolder {
    /// A stage that an earlier run into this folder ended, with the same `settings` and with inputs that are
    /// still current.
    pub(crate) fn finished_stage(
        &self,
        name: &'static str,
        settings: &str,
        is_current: impl Fn(&Input) -> bool,
    ) -> Result<Option<Analysis>> {
        let usable = |parent: &Path| {
            let folder = parent.join(name);
            let record = Record::read(&folder).ok()??;
            let is_same = *record.fact(KEY) == *self.key(settings)
                && Vec::<Input>::deserialize(record.fact("inputs"))
                    .is_ok_and(|all| all.iter().all(&is_current))
                && record.is_whole(&folder);
            Some((is_same.then(|| Analysis::restore(name, &folder))?.ok()?, record))
        };
        let (analysis, record, is_new) = if let Some((analysis, record)) = usable(&self.workspace.staging()) {
            (analysis, record, false)
        } else if let Some((analysis, mut record)) = usable(self.path()) {
            // A report of this part alone may show what the new run is told to leave out.
            report::forget(&mut record);
            self.workspace.discard(name)?;
            record
                .files
                .iter()
                .try_for_each(|file| self.workspace.carry_over(&Path::new(name).join(file)))?;
            self.workspace.create(&Path::new(name).join(RECORD), |out| record.write(out))?;
            (analysis, record, true)
        } else {
            return Ok(None);
        };
        self.stages.all().insert(name, (within(name, &record), is_new));
        Ok(Some(analysis))
    }

    /// Whether an earlier run into this folder has this stage, whatever it was made from.
    pub(crate) fn has_stage(&self, name: &str) -> bool {
        let run = Record::read(self.path()).ok().flatten();
        run.is_some_and(|run| run.files.contains(&Path::new(name).join(RECORD)))
    }

    /// Writes a stage that has just ended.
    pub(crate) fn keep_stage(&self, part: &Analysis, settings: &str) -> Result<()> {
        let files = self.stage_part(part, Some(settings))?;
        self.stages.all().insert(part.command, (files, true));
        Ok(())
    }

    /// Removes the stages that this job added.
    pub(crate) fn discard_new_stages(&self) -> Result<()> {
        let stages = std::mem::take(&mut *self.stages.all());
        stages
            .iter()
            .filter(|(_, (_, is_new))| *is_new)
            .try_for_each(|(name, _)| self.workspace.discard(name))
    }

    /// Writes a part of a run into its subfolder, and lists its files from the run's folder.
    pub(super) fn stage_part(&self, part: &Analysis, settings: Option<&str>) -> Result<Vec<PathBuf>> {
        let (started, subfolder) = (Instant::now(), Path::new(part.command));
        self.workspace.discard(part.command)?;
        let files = self.stage_files(part, subfolder)?;
        let mut record = Record::new(part.record(started.elapsed().as_secs_f64()));
        if let Some(settings) = settings {
            record.facts.extend([(KEY.into(), self.key(settings).into()), part.whole_columns()]);
        }
        record.add(&self.workspace.staging().join(subfolder), &files)?;
        self.workspace.create(&subfolder.join(RECORD), |out| record.write(out))?;
        Ok(within(part.command, &record))
    }

    fn key(&self, settings: &str) -> String {
        format!("{settings}.{}", self.format.ending())
    }
}

fn within(name: &str, record: &Record) -> Vec<PathBuf> {
    record
        .files
        .iter()
        .map(PathBuf::as_path)
        .chain([RECORD.as_ref()])
        .map(|file| Path::new(name).join(file))
        .collect()
}
