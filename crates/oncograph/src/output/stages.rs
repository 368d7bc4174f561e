//! The stages of a run. Each is written as it ends, so that a rerun with the same inputs need not compute it again.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use oncograph_core::{Error, Result};
use oncograph_io::store::Model;
use oncograph_io::{Data, store};
use oncograph_results::{InputFile, Kind, MANIFEST, Manifest, Results};

use super::report::is_of_report;
use crate::output::OutputFolder;

/// The stages that lie in the workspace: their files, and whether this job put them there.
#[derive(Debug, Default)]
pub(super) struct Stages(Mutex<BTreeMap<String, (Vec<PathBuf>, bool)>>);

impl Stages {
    pub fn files_of(&self, name: &str) -> Option<Vec<PathBuf>> {
        Some(self.all().get(name)?.0.clone())
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<String, (Vec<PathBuf>, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OutputFolder {
    /// A stage that an earlier run into this folder ended, with the same `settings` and with inputs that are
    /// still current.
    pub(crate) fn finished_stage(
        &self,
        kind: Kind,
        settings: &str,
        is_current: impl Fn(&InputFile) -> bool,
    ) -> Result<Option<Results>> {
        let name = kind.name();
        let usable = |parent: &Path| {
            let folder = parent.join(name);
            let manifest = Manifest::read(&folder).ok()??;
            let is_same = manifest.settings_hash == Some(self.key(settings))
                && manifest.inputs.iter().all(&is_current)
                && super::listing::is_whole(&manifest, &folder);
            is_same.then(|| in_memory(&folder))?.ok()
        };
        let (results, is_new) = if let Some(results) = usable(&self.workspace.staging()) {
            (results, false)
        } else if let Some(mut results) = usable(self.path()) {
            // A report of this part alone may show what the new run is told to leave out.
            results.manifest.hides_patients = None;
            results.manifest.keep(|file| !is_of_report(file));
            self.workspace.discard(name)?;
            results
                .manifest
                .files
                .iter()
                .try_for_each(|file| self.workspace.carry_over(&Path::new(name).join(file)))?;
            self.workspace.create_manifest(name, &results.manifest)?;
            (results, true)
        } else {
            return Ok(None);
        };
        self.stages.all().insert(name.into(), (within(&results.manifest), is_new));
        Ok(Some(results))
    }

    /// Whether an earlier run into this folder has this stage, whatever it was made from.
    pub(crate) fn has_stage(&self, kind: Kind) -> bool {
        let run = Manifest::read(self.path()).ok().flatten();
        run.is_some_and(|run| run.files.contains(&Path::new(kind.name()).join(MANIFEST)))
    }

    /// Writes a stage that has just ended.
    pub(crate) fn keep_stage(&self, part: &Results, settings: &str) -> Result<()> {
        let files = self.stage_part(part, Some(settings))?;
        self.stages.all().insert(part.manifest.command.clone(), (files, true));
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
    pub(super) fn stage_part(&self, part: &Results, settings: Option<&str>) -> Result<Vec<PathBuf>> {
        let (started, name) = (Instant::now(), &part.manifest.command);
        self.workspace.discard(name)?;
        let files = self.stage_files(part, name.as_ref())?;
        let mut manifest =
            Manifest { settings_hash: settings.map(|settings| self.key(settings)), ..part.manifest.clone() };
        manifest.spend("Writing", started.elapsed().as_secs_f64());
        manifest.keep(|_| false);
        super::listing::add(&mut manifest, &self.workspace.staging().join(name), &files)?;
        self.workspace.create_manifest(name, &manifest).map(|()| within(&manifest))
    }

    fn key(&self, settings: &str) -> String {
        format!("{settings}.{}", self.format)
    }
}

/// Loads all of a stage, whose files are about to move.
fn in_memory(folder: &Path) -> Result<Results> {
    let mut results = Results::load_up_to(folder, u64::MAX)?;
    for (name, file) in &mut results.files {
        *file = match name.as_str() {
            store::networks::FILE_NAME => store::networks::open(file)?.into(),
            store::model::FILE_NAME | store::activity::FILE_NAME => Model::open(file)?.into(),
            _ => Data::Bytes(fs::read(&file.path).map_err(Error::system(file))?).into(),
        };
    }
    Ok(results)
}

/// The files of a part, from the run's folder.
fn within(part: &Manifest) -> Vec<PathBuf> {
    let files = part.files.iter().map(PathBuf::as_path).chain([MANIFEST.as_ref()]);
    files.map(|file| Path::new(&part.command).join(file)).collect()
}
