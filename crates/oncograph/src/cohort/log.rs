use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oncograph_io::read::Loaded;

use crate::Result;

/// A file that was read.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Input {
    /// As the user named it.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// Of its bytes, and those of the files that were read with it.
    pub sha256: String,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// What happened while a cohort was read.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// The files.
    pub inputs: Vec<Input>,
    /// What was recognised or assumed.
    pub notes: Vec<String>,
    /// What looks wrong.
    pub warnings: Vec<String>,
    /// Of the data that came without a file, if any did.
    pub(crate) memory_checksum: Option<String>,
    /// The files that are read in place of those that the study names.
    pub(super) stand_ins: HashMap<PathBuf, PathBuf>,
}

/// Reads the file at `location`, which the user knows as `path`.
pub(super) fn read_as<T>(path: &Path, location: &Path, reader: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    reader(location).map_err(|error| if location == path { error } else { error.renamed(path) })
}

impl Log {
    /// Where the file that the study calls `path` lies.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.stand_ins.get(path).map_or(path, |other| other).into()
    }

    /// Reads a file and records it.
    pub(crate) fn read<T>(
        &mut self,
        path: &Path,
        reader: impl FnOnce(&Path) -> Result<Loaded<T>>,
    ) -> Result<T> {
        let loaded = read_as(path, &self.locate(path), reader)?;
        Ok(self.file(path, loaded))
    }

    /// Records a file, and hands on its content.
    pub(crate) fn file<T>(&mut self, path: &Path, loaded: Loaded<T>) -> T {
        if self.inputs.iter().all(|input| input.path != path) {
            self.inputs.push(Input { path: path.into(), sha256: loaded.sha256 });
            self.notes.extend(loaded.notes.iter().map(|note| format!("{}: {note}", path.display())));
        }
        loaded.value
    }

    /// Adds what another log has and this one lacks.
    pub(crate) fn absorb(&mut self, inputs: &[Input], notes: &[String], warnings: &[String]) {
        for Input { path, sha256 } in inputs {
            self.file(path, Loaded { value: (), sha256: sha256.clone(), notes: Vec::new() });
        }
        notes.iter().for_each(|note| self.note(note.clone()));
        warnings.iter().for_each(|warning| self.warn(warning.clone()));
    }

    /// Several analyses of one cohort may come upon the same thing, which is noted once.
    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
