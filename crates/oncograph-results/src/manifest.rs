//! `run.json`: how a folder's results were made, what was said of them, and which of its files are ours.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use oncograph_core::{Choice, choices, spell};
use oncograph_io::words::flag;
use oncograph_io::{Error, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Kind;
use crate::statements::{Finding, Statement, Warning, migrated};

/// Its name in a folder of results.
pub const MANIFEST: &str = "run.json";
const PROGRAM: &str = "oncograph";
/// The version of its layout. A key that a reader may pass over needs no new one.
const FORMAT: u32 = 1;

choices! {
    /// The commands whose results are not those of one analysis.
    pub enum Whole {
        Run = "run",
        Demo = "demo",
        Shard = "shard",
    }
}

/// A file that was read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InputFile {
    /// As the user named it.
    pub path: String,
    /// Of its bytes, and those of the files that were read with it.
    pub sha256: String,
}

/// The record of one command.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    /// The release that wrote it.
    pub version: String,
    /// The same, with a hash of the code that computes.
    pub build: String,
    /// Such as `pathways`, `run` or `fetch string`.
    pub command: String,
    /// The study and every option.
    pub parameters: Map<String, Value>,
    /// That of all random choices.
    pub seed: u64,
    /// The files that the results depend on.
    pub inputs: Vec<InputFile>,
    /// The scale that each layer came on.
    pub scales: Map<String, Value>,
    /// How the inputs were read. These name files and samples.
    pub notes: Vec<String>,
    /// What the user should know before trusting the results.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
    /// What was found.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The time of each stage.
    pub seconds: Map<String, Value>,
    /// Of the data that came without a file, if any did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_checksum: Option<String>,
    /// The parts of a run that it took over from an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused: Option<Vec<Kind>>,
    /// Stands for all settings of a part of a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings_hash: Option<String>,
    /// Whether the folder's last report left out the patients, if it had one.
    #[serde(skip)]
    pub hides_patients: Option<bool>,
    /// The files that a rerun may replace.
    pub files: Vec<PathBuf>,
    /// The size and checksum of each.
    pub fingerprints: Vec<String>,
}

impl Manifest {
    /// The folder's manifest, if it has one. A `run.json` of another program is refused.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            other => other.map_err(Error::system(&path))?,
        };
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if json["program"] != PROGRAM {
            return Err(Self::foreign(&path));
        }
        if json["format"] != FORMAT {
            let problem = format!("this has format {}, and only {FORMAT} is known", json["format"]);
            return Err(Error::input(&path, problem, "update oncograph"));
        }
        let damaged = |error| {
            Error::input(&path, format!("this is damaged ({error})"), "remove it, and run the analysis again")
        };
        let mut manifest = Self::deserialize(&json).map_err(damaged)?;
        manifest.findings = statements(&json["summary"], &json["summary_data"], |at, line| {
            migrated(manifest.kind(), at, line)
        });
        manifest.warnings = statements(&json["warnings"], &json["warnings_data"], |_, line| {
            Warning::Stored { text: line.into(), places: Vec::new() }
        });
        manifest.hides_patients = json["report"]["no_patients"].as_bool();
        manifest.keep(is_within);
        Ok(Some(manifest))
    }

    /// The same for a folder that must have one.
    pub fn require(folder: &Path) -> Result<Self> {
        let problem = format!("there is no {MANIFEST} here, so no finished results");
        Self::read(folder)?.ok_or_else(|| {
            Error::input(folder, problem, "name the folder that an analysis wrote, which is its ⟨out⟩")
        })
    }

    /// The content of its file.
    pub fn to_json(&self) -> Value {
        let mut json = json!({ "program": PROGRAM, "format": FORMAT });
        for (key, value) in json!(self).as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        json["notes"] = self.notes.iter().map(|note| spell(note, flag)).collect();
        json["warnings"] = self.warnings.iter().map(|warning| warning.line(flag)).collect();
        json["summary"] = self.findings.iter().map(|finding| finding.line(flag)).collect();
        (json["warnings_data"], json["summary_data"]) = (json!(self.warnings), json!(self.findings));
        if let Some(no_patients) = self.hides_patients {
            json["report"] = json!({ "no_patients": no_patients });
        }
        json
    }

    /// The refusal to replace a file of someone else's.
    pub fn foreign(path: &Path) -> Error {
        Error::input(
            path,
            "oncograph did not write this, and will not replace it",
            "move it, or use another folder (⟨out⟩)",
        )
    }

    /// Its analysis, if it is that of one.
    pub fn kind(&self) -> Option<Kind> {
        Kind::named(&self.command)
    }

    /// Takes files off its list.
    pub fn keep(&mut self, is_wanted: impl Fn(&Path) -> bool) {
        let listed = self.files.drain(..).zip(self.fingerprints.drain(..));
        (self.files, self.fingerprints) = listed.filter(|(file, _)| is_wanted(file)).unzip();
    }

    /// Adds to the time of a stage.
    pub fn spend(&mut self, stage: &str, seconds: f64) {
        let before = self.seconds.get(stage).and_then(Value::as_f64).unwrap_or(0.0);
        self.seconds.insert(stage.into(), json!(((before + seconds) * 1e3).round() / 1e3));
    }
}

/// Statements from their data, or else from their sentences.
fn statements<T: DeserializeOwned>(
    sentences: &Value,
    data: &Value,
    migrate: impl Fn(usize, &str) -> T,
) -> Vec<T> {
    let sentences = sentences.as_array().into_iter().flatten().filter_map(Value::as_str).enumerate();
    sentences.map(|(at, text)| T::deserialize(&data[at]).unwrap_or_else(|_| migrate(at, text))).collect()
}

/// Whether a listed path stays inside its folder.
pub fn is_within(file: &Path) -> bool {
    file.components().all(|part| matches!(part, Component::Normal(_)))
}
