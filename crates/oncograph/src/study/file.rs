//! `study.toml`: the flags of a study as keys, with paths relative to the file.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{Assignment, Study};
use crate::error::invalid;
use crate::{Error, Result};

/// The version of the layout of `study.toml`. A file without a `format` key has this one.
const FORMAT: i64 = 1;

/// A flag replaces the file's alternative to it, and the keys that only made sense with that.
const REPLACES: [(&str, &[&str]); 10] = [
    ("genome", &["gtf"]),
    ("gtf", &["genome"]),
    ("counts", &["expression", "scale"]),
    ("expression", &["counts", "scale"]),
    ("class", &["time", "event", "event_value", "time_unit", "horizon", "strata", "positive", "no_outcome"]),
    ("no_outcome", &["time", "event", "event_value", "time_unit", "horizon", "strata", "class", "positive"]),
    ("event", &["class", "positive", "event_value", "no_outcome"]),
    ("time", &["class", "positive", "time_unit", "no_outcome"]),
    ("reference", &["reference_where"]),
    ("reference_where", &["reference"]),
];

impl Study {
    /// Reads a study file.
    pub fn from_file(path: &Path) -> Result<Self> {
        let fault =
            |problem: String| Error::input(path, problem, "see docs/study.md for the keys of a study file");
        let text = std::fs::read_to_string(path).map_err(|error| {
            Error::input(path, error.to_string(), "give the path of a study.toml in UTF-8")
        })?;
        let written: Table = text.parse().map_err(|error: toml::de::Error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            fault(error.message().to_owned())
                .at(1 + before.iter().filter(|&&byte| byte == b'\n').count(), None)
        })?;
        let mut keys: Table = written.into_iter().map(|(key, value)| standard_form(&key, value)).collect();
        if let Some(format) = keys.remove("format").filter(|format| format.as_integer() != Some(FORMAT)) {
            let problem =
                format!("it has format {format}, and this version of oncograph reads format {FORMAT}");
            return Err(Error::input(path, problem, "upgrade oncograph"));
        }
        let study: Self =
            keys.try_into().map_err(|error| fault(error.to_string().trim().replace('\n', " ")))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(study.with_paths(|own| folder.join(own)))
    }

    /// The text of a study file.
    pub fn to_toml(&self) -> Result<String> {
        Ok(format!("format = {FORMAT}\n{}", self.to_table()?))
    }

    /// This study with every setting of `flags` put in place of its own.
    pub fn overridden_by(&self, flags: &Self) -> Result<Self> {
        let (mut keys, overrides) = (self.to_table()?, flags.to_table()?);
        for (_, replaced) in REPLACES.iter().filter(|(flag, _)| overrides.contains_key(*flag)) {
            keys.retain(|key, _| !replaced.contains(&key));
        }
        keys.extend(overrides);
        let mut study: Self = keys.try_into().map_err(|error| invalid(error.to_string()))?;
        study.layer = by_layer(&self.layer, &flags.layer);
        study.layout = by_layer(&self.layout, &flags.layout);
        study.value_column = by_layer(&self.value_column, &flags.value_column);
        Ok(study)
    }

    fn to_table(&self) -> Result<Table> {
        Table::try_from(self).map_err(|error| invalid(format!("a study cannot hold this: {error}")))
    }

    /// The same study with each of its paths changed.
    pub(crate) fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        let pathways = self.pathways.as_mut().filter(|path| *path != Path::new(crate::cohort::REACTOME));
        let layers =
            [&mut self.counts, &mut self.expression, &mut self.methylation, &mut self.cnv, &mut self.mirna];
        let others = [
            &mut self.mutations,
            &mut self.reference,
            &mut self.graph,
            &mut self.ppi,
            &mut self.string_info,
            &mut self.mirna_targets,
            &mut self.probes,
            &mut self.gtf,
        ];
        for path in layers.into_iter().chain(others).flatten().chain(pathways).chain(&mut self.clinical) {
            *path = change(path);
        }
        for layer in &mut self.layer {
            layer.value = change(layer.value.as_ref()).display().to_string();
        }
        self
    }
}

/// A flag replaces the file's setting for its layer alone.
fn by_layer(file: &[Assignment], flags: &[Assignment]) -> Vec<Assignment> {
    let kept = file.iter().filter(|setting| flags.iter().all(|flag| flag.name != setting.name));
    kept.chain(flags).cloned().collect()
}

/// Accepts a key as its flag is spelled, and a value as its flag or as TOML would have it.
fn standard_form(key: &str, value: Value) -> (String, Value) {
    let key = key.to_lowercase().replace('-', "_");
    let key = if key == "layers" { "layer".to_owned() } else { key };
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let assignments = |table: &Table| {
        table.iter().map(|(name, value)| format!("{name}={}", plain(value))).collect::<Vec<_>>()
    };
    let value = match (key.as_str(), value) {
        ("sample_types", Value::Array(types)) => types.iter().map(plain).collect::<Vec<_>>().into(),
        ("sample_types", Value::Integer(one)) => vec![one.to_string()].into(),
        ("covariates" | "categorical" | "numeric" | "sample_types", Value::String(list)) => {
            list.split(',').map(str::trim).collect::<Vec<_>>().into()
        }
        ("layer" | "layout" | "value_column" | "clinical", Value::String(one)) => vec![one].into(),
        ("time" | "event_value", Value::Array(names)) => {
            names.iter().map(plain).collect::<Vec<_>>().join(",").into()
        }
        ("layer" | "layout" | "value_column", Value::Table(table)) => assignments(&table).into(),
        ("reference_where", Value::Table(table)) if table.len() == 1 => assignments(&table).concat().into(),
        ("positive" | "horizon" | "event_value", value) => plain(&value).into(),
        ("scale" | "mirna_scale" | "time_unit" | "genome" | "probe_rule", Value::String(word)) => {
            word.to_lowercase().into()
        }
        (_, value) => value,
    };
    (key, value)
}
