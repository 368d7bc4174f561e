//! `study.toml`: the flags of a study as keys, with paths relative to the file.

use std::path::Path;

use oncograph_core::{Error, Result};
use oncograph_io::words::list;
use serde_json::{Map, Value, json};

use super::{Assignment, Study};
use crate::settings::Settings;

/// The value of `pathways` that means the built-in Reactome sets.
pub(crate) const REACTOME: &str = "reactome";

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
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let fault =
            |problem: String| Error::input(path, problem, "see docs/study.md for the keys of a study file");
        let text = std::fs::read_to_string(path).map_err(|error| {
            Error::input(path, error.to_string(), "give the path of a study.toml in UTF-8")
        })?;
        let written: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            fault(error.message().to_owned())
                .at(1 + before.iter().filter(|&&byte| byte == b'\n').count(), None)
        })?;
        let standard = |key: String| {
            Some(key.to_lowercase().replace('-', "_")).filter(|key| key != "layers").unwrap_or("layer".into())
        };
        let mut keys: Map<String, Value> =
            written.into_iter().map(|(key, value)| (standard(key), json!(value))).collect();
        if let Some(format) = keys.remove("format").filter(|format| *format != FORMAT) {
            let problem =
                format!("it has format {format}, and this version of oncograph reads format {FORMAT}");
            return Err(Error::input(path, problem, "upgrade oncograph"));
        }
        let known: Vec<&str> = Self::fields().iter().map(|field| field.name).collect();
        if let Some(key) = keys.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(fault(format!("there is no key `{key}`, only {}", list(known, 100))));
        }
        let mut study = Self::from_map(&keys).map_err(|error| fault(error.to_string()))?;
        study.move_files(|file| path.parent().unwrap_or(Path::new("")).join(file));
        Ok(study)
    }

    /// The text of a study file.
    pub fn to_toml(&self) -> Result<String> {
        let keys = toml::to_string(&self.given()).map_err(|error| Error::Options(error.to_string()))?;
        Ok(format!("format = {FORMAT}\n{keys}"))
    }

    /// This study with every setting of `flags` put in place of its own.
    pub fn overridden_by(self, flags: Self) -> Result<Self> {
        let (mut keys, overrides) = (self.given(), flags.given());
        for (_, replaced) in REPLACES.iter().filter(|(flag, _)| overrides.contains_key(*flag)) {
            keys.retain(|key, _| !replaced.contains(&key.as_str()));
        }
        keys.extend(overrides);
        let mut study = Self::from_map(&keys)?;
        study.bind(&[flags.inputs(), self.inputs()].concat());
        study.layer = by_layer(self.layer, flags.layer);
        study.layout = by_layer(self.layout, flags.layout);
        study.value_column = by_layer(self.value_column, flags.value_column);
        Ok(study)
    }

    /// The settings that it has.
    pub(crate) fn given(&self) -> Map<String, Value> {
        self.to_map().into_iter().filter(|(_, value)| *value != false && *value != json!([])).collect()
    }

    /// Changes the path of each of its files.
    pub(crate) fn move_files(&mut self, change: impl Fn(&Path) -> std::path::PathBuf) {
        self.visit(&mut |option, input| {
            if option != "pathways" || **input != *Path::new(REACTOME) {
                input.path = change(input);
            }
        });
    }
}

/// A flag replaces the file's setting for its layer alone.
fn by_layer<T>(mut file: Vec<Assignment<T>>, flags: Vec<Assignment<T>>) -> Vec<Assignment<T>> {
    file.retain(|setting| flags.iter().all(|flag| flag.name != setting.name));
    file.into_iter().chain(flags).collect()
}
