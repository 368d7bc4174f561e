use std::path::Path;

use oncograph_core::Result;
use oncograph_io::Input;
use oncograph_io::read::{Loaded, date_damage};
use oncograph_results::InputFile;
use oncograph_results::statements::{Few, Warning};

/// What happened while some files were read. Each thing is noted once.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// The files.
    pub inputs: Vec<InputFile>,
    /// What was recognised or assumed.
    pub notes: Vec<String>,
    /// What looks wrong.
    pub warnings: Vec<Warning>,
    /// Of the matrices and records that came without a file, if any did.
    pub(crate) memory_checksum: Option<String>,
}

impl Log {
    /// Reads an input and records it.
    pub(crate) fn read<T>(
        &mut self,
        input: &Input,
        reader: impl FnOnce(&Input) -> Result<Loaded<T>>,
    ) -> Result<T> {
        Ok(self.file(input, reader(input)?))
    }

    /// Records a file, and hands on its content.
    pub(crate) fn file<T>(&mut self, path: &Path, loaded: Loaded<T>) -> T {
        let path = path.display().to_string();
        if self.inputs.iter().all(|input| input.path != path) {
            self.notes.extend(loaded.notes.iter().map(|note| format!("{path}: {note}")));
            self.inputs.push(InputFile { path, sha256: loaded.sha256 });
        }
        loaded.value
    }

    /// Adds the files that another analysis has read.
    pub(crate) fn absorb(&mut self, inputs: &[InputFile]) {
        for InputFile { path, sha256 } in inputs {
            self.file(path.as_ref(), Loaded { value: (), sha256: sha256.clone(), notes: Vec::new() });
        }
    }

    /// Warns of genes that a spreadsheet has turned into dates.
    pub(crate) fn check_ids(&mut self, file: &Path, ids: &[String]) {
        let dates = Few::new(date_damage(ids), 5);
        if dates.all > 0 {
            self.warn(Warning::DatesForGenes { file: file.into(), dates });
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}
