use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use oncograph_core::data::Table;
use serde_json::Value;

/// The saved results of a whole run, or of one analysis.
#[derive(Debug, Clone, Default)]
pub struct Results {
    /// The analyses by command, such as `pathways`. A whole run also has its own, `run` or `demo`.
    pub analyses: BTreeMap<String, Saved>,
}

/// What one command wrote.
#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// Its `run.json`.
    pub record: Value,
    /// Its tables, by the name of their file without its ending. A matrix, such as `activity`, has its
    /// numbers in [`Table::block`]; elsewhere every numeric column is `Numbers`.
    pub tables: BTreeMap<String, Table>,
    /// The tables that were too large to load.
    pub too_large: Vec<String>,
    /// Its folder.
    pub folder: PathBuf,
}

impl Results {
    /// The results of this command, if it ran.
    pub fn analysis(&self, command: &str) -> Option<&Saved> {
        self.analyses.get(command)
    }

    /// The record of the whole run, unless these are the results of one analysis.
    pub fn whole(&self) -> Option<&Saved> {
        self.analysis("run").or(self.analysis("demo"))
    }

    /// The `notes` or `warnings` of all analyses, each once.
    pub fn distinct_lines(&self, key: &str) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        self.analyses.values().flat_map(move |saved| saved.lines(key)).filter(move |line| seen.insert(*line))
    }

    /// A table of this command, if it ran and wrote one of that name.
    pub fn table(&self, command: &str, name: &str) -> Option<&Table> {
        self.analysis(command)?.tables.get(name)
    }
}

impl Saved {
    /// The draws of a null that are behind the `p` and `q` of one of its tables, if they come from any.
    pub fn draws(&self, table: &str) -> Option<usize> {
        let parameter = match (self.record["command"].as_str()?, table) {
            ("pathways", "pathways") => "permutations",
            ("propagate", "scores" | "enrichment") => "random_sets",
            _ => return None,
        };
        usize::try_from(self.record["parameters"][parameter].as_u64()?).ok().filter(|&draws| draws > 0)
    }

    /// The sentences of `summary`, `notes` or `warnings`.
    pub fn lines(&self, key: &str) -> impl Iterator<Item = &str> {
        self.record[key].as_array().into_iter().flatten().filter_map(Value::as_str)
    }
}
