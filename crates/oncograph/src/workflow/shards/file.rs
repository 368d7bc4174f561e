//! `shard.ogs`: a header that says what was computed, then one array for each kind of unit.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use oncograph_io::store::{Kind, Reader, Writer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Divisible, Shard};
use crate::cohort::Input;
use crate::{BUILD, Cohort, Error, Job, Result, Study};

pub(super) const FILE_NAME: &str = "shard.ogs";

const KIND: Kind = Kind { tag: *b"shard\0\0\0", version: 1, name: "shard", command: "COMMAND --shard I/N" };

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::workflow) struct Header {
    version: String,
    pub shard: Shard,
    pub analysis: Divisible,
    pub seed: u64,
    pub study: Study,
    /// In the order of reading.
    inputs: Vec<Input>,
    /// The kinds of unit, such as `folds`.
    pub kinds: Vec<String>,
}

impl Header {
    /// Its paths are absolute, so that the shards can be merged from any folder.
    pub fn new(shard: Shard, analysis: &Divisible, cohort: &Cohort, job: &Job) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        let in_memory =
            cohort.memory_hash().map(|sha256| Input { path: "the data in memory".into(), sha256 });
        Self {
            version: BUILD.into(),
            shard,
            analysis: with_paths(analysis, absolute),
            seed: job.seed().0,
            study: cohort.study.clone().with_paths(absolute),
            inputs: cohort.log().inputs.into_iter().chain(in_memory).collect(),
            kinds: Vec::new(),
        }
    }

    /// The first thing that keeps two shards from being of one analysis. Where the files lie is no such thing.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let settings = |own: &Self| {
            let anywhere = |_: &Path| PathBuf::from("a file");
            let general = json!({ "seed": own.seed, "the number of shards": own.shard.of });
            let parts = [
                json!(with_paths(&own.analysis, anywhere)),
                general,
                json!(own.study.clone().with_paths(anywhere)),
            ];
            parts
                .iter()
                .filter_map(Value::as_object)
                .flatten()
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        };
        let [own, others]: [serde_json::Map<String, Value>; 2] = [self, other].map(settings);
        let differs = |key: &String| {
            let [first, second] = [&own, &others].map(|all| all.get(key).unwrap_or(&Value::Null));
            let spell = |value: &Value| if value.is_null() { "none".into() } else { value.to_string() };
            (first != second).then(|| format!("{key} ({} and {})", spell(second), spell(first)))
        };
        let in_settings = own.keys().chain(others.keys()).find_map(differs);
        let changed = self.inputs.iter().zip(&other.inputs).find(|(own, other)| own.sha256 != other.sha256);
        in_settings
            .or_else(|| changed.map(|(_, input)| format!("the content of {}", input.path.display())))
            .or_else(|| (self.inputs.len() != other.inputs.len()).then(|| "their inputs".into()))
    }
}

fn with_paths(analysis: &Divisible, change: impl Fn(&Path) -> PathBuf) -> Divisible {
    let mut analysis = analysis.clone();
    if let Divisible::Evaluate(options) = &mut analysis {
        options.diseases = options.diseases.as_deref().map(change);
    }
    analysis
}

pub(in crate::workflow) struct Stored {
    pub path: PathBuf,
    pub header: Header,
    /// For each of the header's kinds.
    pub units: Vec<Vec<u8>>,
}

impl Stored {
    /// Reads a shard, given its file or its folder.
    pub fn read(path: &Path) -> Result<Self> {
        let file = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        if !file.exists() {
            let remedy = "name the --out folder of each shard, and compute again any that did not end";
            return Err(Error::input(path, "there is no finished shard here", remedy));
        }
        let (mut reader, header): (_, Header) = Reader::open(&file, KIND)?;
        if header.version != BUILD {
            let problem = format!("oncograph {} computed this shard, and this is {BUILD}", header.version);
            return Err(Error::input(path, problem, "compute and merge all shards with one version"));
        }
        if !header.shard.is_valid() {
            return Err(reader.damaged("its number is impossible"));
        }
        let units = header.kinds.iter().map(|_| reader.array()).collect::<Result<_>>()?;
        reader.finish().map(|()| Self { path: path.into(), header, units })
    }

    pub fn write(&self, out: impl Write) -> io::Result<()> {
        self.units
            .iter()
            .try_fold(Writer::new(out, KIND, &self.header)?, |writer, units| writer.array(units))?
            .finish()
    }
}
