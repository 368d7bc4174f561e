//! `run.json`, as far as it says which files of a folder are ours.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Result};

pub(super) const RECORD: &str = "run.json";
const PROGRAM: &str = "oncograph";
/// The version of its layout.
const FORMAT: u32 = 1;
const REMEDY: &str = "move it, or use another folder (--out)";

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    program: String,
    format: u32,
    /// What the analysis says of itself.
    #[serde(flatten)]
    pub facts: Map<String, Value>,
    pub files: Vec<PathBuf>,
    /// Of each file, in the same order.
    fingerprints: Vec<String>,
}

impl Record {
    /// A record that lists no file yet.
    pub fn new(facts: Value) -> Self {
        let facts = if let Value::Object(facts) = facts { facts } else { Map::new() };
        Self { program: PROGRAM.into(), format: FORMAT, facts, files: Vec::new(), fingerprints: Vec::new() }
    }

    /// The folder's record, if it has one. A `run.json` of another program is refused.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::system(&path))?,
        };
        let ours = serde_json::from_slice::<Self>(&bytes).ok().filter(|record| record.program == PROGRAM);
        let mut record = ours.ok_or_else(|| foreign(&path))?;
        record.keep(is_within);
        Ok(Some(record))
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn fact(&self, key: &str) -> &Value {
        self.facts.get(key).unwrap_or(&Value::Null)
    }

    /// Lists more files, which lie in `folder`.
    pub fn add(&mut self, folder: &Path, files: &[PathBuf]) -> Result<()> {
        self.keep(|file| files.iter().all(|other| other != file));
        let found =
            files.par_iter().map(|file| fingerprint(&folder.join(file))).collect::<io::Result<Vec<_>>>();
        self.fingerprints.extend(found.map_err(Error::system(folder))?);
        self.files.extend_from_slice(files);
        Ok(())
    }

    pub fn keep(&mut self, is_wanted: impl Fn(&Path) -> bool) {
        let listed = self.files.drain(..).zip(self.fingerprints.drain(..));
        (self.files, self.fingerprints) = listed.filter(|(file, _)| is_wanted(file)).unzip();
    }

    /// Whether every file is there as it was written.
    pub fn is_whole(&self, folder: &Path) -> bool {
        self.listed().all(|(file, written)| fingerprint(&folder.join(file)).is_ok_and(|now| now == *written))
    }

    /// The chosen files, which may be replaced, and last `run.json`. One that the user has edited is refused.
    pub fn replaceable(&self, folder: &Path, is_chosen: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
        let chosen = || self.listed().filter(|(file, _)| is_chosen(file));
        match chosen()
            .find(|(file, written)| fingerprint(&folder.join(file)).is_ok_and(|now| now != **written))
        {
            Some((file, _)) => {
                let problem = "this was changed after oncograph wrote it, and will not be replaced";
                Err(Error::input(&folder.join(file), problem, REMEDY))
            }
            None => Ok(chosen().map(|(file, _)| file.clone()).chain([RECORD.into()]).collect()),
        }
    }

    fn listed(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.files.iter().zip(&self.fingerprints)
    }
}

/// Tells whether a user has edited a file: its size and, unless it is too large to edit, its checksum.
fn fingerprint(path: &Path) -> io::Result<String> {
    const LARGEST_EDITED: u64 = 8 << 20;
    let size = fs::metadata(path)?.len();
    let checksum = if size <= LARGEST_EDITED { crc32fast::hash(&fs::read(path)?) } else { 0 };
    Ok(format!("{size}-{checksum:08x}"))
}

/// Whether a listed path stays inside its folder.
pub(super) fn is_within(file: &Path) -> bool {
    file.components().all(|part| matches!(part, Component::Normal(_)))
}

pub(super) fn foreign(path: &Path) -> Error {
    Error::input(path, "oncograph did not write this, and will not replace it", REMEDY)
}
