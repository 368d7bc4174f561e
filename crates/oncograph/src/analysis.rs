use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use oncograph_core::data::{Column, Table};
use oncograph_core::patient::Networks;
use oncograph_io::store;
use oncograph_report::figures::{self, Figure};
use oncograph_report::{Results, Saved};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cohort::{Cohort, Input};
use crate::{Error, Job, ReportOptions, Result};

const WHOLE_COLUMNS: &str = "whole_columns";

/// Writes a result that is not a table, such as a GraphML file or the stored networks.
pub(crate) type FileWriter = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync>;

/// The results of one workflow, with what is needed to repeat it.
#[derive(Default)]
pub struct Analysis {
    /// The command that made it, such as `pathways`.
    pub command: &'static str,
    /// The tables, by the name of their file without its ending.
    pub tables: Vec<(String, Table)>,
    /// The findings, in plain sentences.
    pub summary: Vec<String>,
    /// What the user should know before trusting them.
    pub warnings: Vec<String>,
    /// The analyses of a whole run, each of which has a folder named after its command.
    pub parts: Vec<Analysis>,
    /// What `networks` built, for `compare` and `subtypes` to start from.
    pub networks: Option<Arc<Networks>>,
    /// Whether it was taken from an earlier `run` into the same folder, and not computed again.
    pub is_reused: bool,
    /// Set if its folder gets a report.
    pub report: Option<ReportOptions>,
    /// Whether that may show single patients although the folder's earlier report did not.
    pub(crate) restores_patients: bool,
    pub(crate) files: Vec<(String, FileWriter)>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) notes: Vec<String>,
    memory_checksum: Option<String>,
    parameters: Map<String, Value>,
    /// The scale that each layer came on.
    scales: Map<String, Value>,
    seed: u64,
    stages: Vec<(String, f64)>,
}

impl Analysis {
    /// An empty analysis that records its options. Call it when the computing is done, since it also takes
    /// the job's timings.
    pub(crate) fn new(command: &'static str, options: &impl Serialize, job: &Job) -> Self {
        Self { command, seed: job.seed().0, stages: job.take_stages(), ..Self::default() }.parameters(options)
    }

    /// A part of an earlier run, as its folder has it.
    pub(crate) fn restore(command: &'static str, folder: &Path) -> Result<Self> {
        let saved = Saved::load_whole(folder)?;
        let lines = |key| saved.lines(key).map(str::to_owned).collect();
        let mut analysis = Self {
            command,
            is_reused: true,
            summary: lines("summary"),
            warnings: lines("warnings"),
            notes: lines("notes"),
            inputs: Vec::deserialize(&saved.record["inputs"]).unwrap_or_default(),
            scales: saved.record["scales"].as_object().cloned().unwrap_or_default(),
            memory_checksum: saved.record["memory_checksum"].as_str().map(str::to_owned),
            seed: saved.record["seed"].as_u64().unwrap_or_default(),
            ..Self::default().parameters(&saved.record["parameters"])
        };
        for name in saved.other_files() {
            let path = folder.join(name);
            analysis = if name == store::networks::FILE_NAME {
                let (networks, origin) = store::networks::read_with_origin(&path)?;
                analysis.with_networks(networks, origin)
            } else {
                let bytes = fs::read(&path).map_err(Error::system(&path))?;
                analysis.with_file(name, move |out| out.write_all(&bytes))
            };
        }
        let typed = |(name, table): (String, Table)| {
            let whole = Vec::<String>::deserialize(&saved.record[WHOLE_COLUMNS][&name]).unwrap_or_default();
            (name, table.with_whole_numbers(&whole))
        };
        Ok(Self { tables: saved.tables.into_iter().map(typed).collect(), ..analysis })
    }

    /// The entry of a stage's record that says what its files cannot: which columns are counts.
    pub(crate) fn whole_columns(&self) -> (String, Value) {
        let of_table = |(name, table): &(String, Table)| {
            let whole = table.columns().iter().filter(|(_, column)| matches!(column, Column::Integers(_)));
            (name.clone(), whole.map(|(name, _)| name.as_str()).collect())
        };
        (WHOLE_COLUMNS.into(), Value::Object(self.tables.iter().map(of_table).collect()))
    }

    /// Records the cohort's study, files, notes and warnings.
    pub(crate) fn of(mut self, cohort: &Cohort) -> Self {
        let log = cohort.log();
        self.memory_checksum = log.memory_checksum;
        self.inputs.extend(log.inputs);
        self.notes.extend(log.notes);
        self.warnings.extend(log.warnings);
        self.scales = cohort.layers.iter().map(|layer| (layer.name.clone(), json!(layer.scale))).collect();
        self.parameters(&cohort.study)
    }

    /// Records the fields of `options` as parameters.
    pub(crate) fn parameters(mut self, options: &impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(options) {
            self.parameters.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self
    }

    /// Takes over the timings and warnings of an analysis that this one built on.
    pub(crate) fn after(mut self, mut earlier: Analysis) -> Self {
        self.stages.splice(0..0, earlier.stages);
        earlier.warnings.retain(|warning| !self.warnings.contains(warning));
        self.with_warnings(earlier.warnings)
    }

    pub(crate) fn with_table(mut self, name: &str, table: Table) -> Self {
        self.tables.push((name.to_owned(), table));
        self
    }

    pub(crate) fn with_file(
        mut self,
        name: &str,
        writer: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.files.push((name.to_owned(), Box::new(writer)));
        self
    }

    /// Keeps the networks, and stores them with the results.
    pub(crate) fn with_networks(self, networks: Networks, origin: store::networks::Origin) -> Self {
        let networks = Arc::new(networks);
        Self { networks: Some(networks.clone()), ..self }
            .with_file(store::networks::FILE_NAME, move |out| store::networks::write(out, &networks, &origin))
    }

    pub(crate) fn with_parts(self, parts: Vec<Analysis>) -> Self {
        Self { parts, ..self }
    }

    pub(crate) fn with_summary(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.summary.extend(lines);
        self
    }

    pub(crate) fn with_warnings(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(lines);
        self
    }

    /// The table with this name.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|(own, _)| own == name).map(|(_, table)| table)
    }

    /// The names of the results that are not tables, such as `model.ogm`.
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    /// Writes one of [those](Self::file_names).
    pub fn write_file(&self, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let (_, write) = self.files.iter().find(|(own, _)| own == name).ok_or(io::ErrorKind::NotFound)?;
        write(out)
    }

    /// The figures that its report would have, with those of its parts.
    pub fn figures(&self) -> Vec<Figure> {
        let saved = |part: &Self| {
            let tables = part.tables.iter().cloned().collect();
            (part.command.to_owned(), Saved { record: part.record(0.0), tables, ..Saved::default() })
        };
        let results = Results { analyses: self.parts.iter().chain([self]).map(saved).collect() };
        figures::draw(&results, !self.report.is_some_and(|report| report.no_patients))
    }

    /// How the inputs were read: the layouts, scales and columns that were assumed.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The content of `run.json`, but for the list of files.
    pub fn record(&self, seconds_writing: f64) -> Value {
        let mut seconds = Map::new();
        for (stage, spent) in self.stages.iter().chain([&("Writing".to_owned(), seconds_writing)]) {
            let before = seconds.get(stage).and_then(Value::as_f64).unwrap_or(0.0);
            seconds.insert(stage.clone(), json!(((before + spent) * 1e3).round() / 1e3));
        }
        let reused: Vec<_> =
            self.parts.iter().filter(|part| part.is_reused).map(|part| part.command).collect();
        let mut record = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "build": crate::BUILD,
            "command": self.command,
            "parameters": self.parameters,
            "seed": self.seed,
            "inputs": self.inputs,
            "scales": self.scales,
            "notes": self.notes,
            "warnings": self.warnings,
            "summary": self.summary,
            "seconds": seconds,
        });
        if let Some(checksum) = &self.memory_checksum {
            record["memory_checksum"] = json!(checksum);
        }
        if !self.parts.is_empty() {
            record["reused"] = json!(reused);
        }
        record
    }
}
