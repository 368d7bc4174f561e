use std::path::{Path, PathBuf};

use oncograph_io::read::Loaded;

/// A file that was read.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Input {
    /// As the user named it.
    #[serde(serialize_with = "lossy")]
    pub path: PathBuf,
    /// Of its bytes.
    pub sha256: String,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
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
}

impl Log {
    /// Records a file, and hands on its content.
    pub(crate) fn file<T>(&mut self, path: &Path, loaded: Loaded<T>) -> T {
        if self.inputs.iter().all(|input| input.path != path) {
            self.inputs.push(Input { path: path.into(), sha256: loaded.sha256 });
            self.notes.extend(loaded.notes.iter().map(|note| format!("{}: {note}", path.display())));
        }
        loaded.value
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
