//! Whether a folder's results were made from the same inputs as those that are to replace them.
//!
//! Files count by their content, so they may move. Options do not count.

use std::path::Path;

use oncograph_io::store;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::cohort::Input;

/// What a record says of the inputs of an analysis, which need not have read them all yet.
pub(super) struct Inputs<'a> {
    read: Vec<Input>,
    /// The parameters that are text, among which are the paths of files that it has not read.
    named: Vec<&'a Path>,
    memory_checksum: Option<&'a str>,
}

impl<'a> Inputs<'a> {
    pub fn of(facts: &'a Map<String, Value>) -> Self {
        let fact = |key| facts.get(key).unwrap_or(&Value::Null);
        let parameters = fact("parameters").as_object().into_iter().flat_map(Map::values);
        Self {
            read: Vec::deserialize(fact("inputs")).unwrap_or_default(),
            named: parameters.filter_map(Value::as_str).map(Path::new).collect(),
            memory_checksum: fact("memory_checksum").as_str(),
        }
    }

    /// The first way in which `new` differs from these, as the end of a sentence.
    pub fn difference(&self, new: &Self) -> Option<String> {
        let has_moved = |input: &Input| {
            // Hashing a pipe would use it up.
            let mut files = new.unread().filter(|path| path.is_file());
            files.any(|path| store::digest(path).is_ok_and(|file| file.sha256 == input.sha256))
        };
        if let Some(Input { path, .. }) = self.read.iter().find(|input| !new.has(input) && !has_moved(input))
        {
            let has_changed = new.read.iter().any(|input| input.path == *path);
            return Some(format!(
                "from {}{}",
                path.display(),
                if has_changed { " before it changed" } else { "" }
            ));
        }
        if let Some(input) = new.read.iter().find(|input| !self.has(input)) {
            return Some(format!("without {}", input.path.display()));
        }
        let (earlier, now) = self.memory_checksum.zip(new.memory_checksum)?;
        (earlier != now).then(|| "from other data in memory".into())
    }

    fn has(&self, input: &Input) -> bool {
        self.read.iter().any(|read| read.sha256 == input.sha256)
            || self.unread().any(|path| path == input.path)
    }

    fn unread(&self) -> impl Iterator<Item = &Path> {
        self.named.iter().copied().filter(|&path| self.read.iter().all(|input| input.path != path))
    }
}
