//! Which of an analysis's independent units of work, such as folds, one job computes.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use oncograph_core::{Error, Result};
use oncograph_results::InputFile;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::settings::text_setting;

/// One of several equal shares of the work, written `I/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    /// Counted from 1.
    pub(crate) number: usize,
    pub(crate) of: usize,
}
text_setting!(Shard, Text);

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        const MOST: usize = 10_000;
        let parse = |(number, of): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, of: of.trim().parse().ok()? })
        };
        let shard = text.split_once(['/', ',']).and_then(parse);
        let shard = shard.filter(|shard| (1..=shard.of).contains(&shard.number) && shard.of <= MOST);
        shard.ok_or_else(|| format!("give I/N, such as 3/8, with I from 1 to N and N at most {MOST}"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// What one shard has computed.
#[derive(Default)]
pub(crate) struct Units {
    pub path: PathBuf,
    /// What it computed them from, in the order of reading.
    pub inputs: Vec<InputFile>,
    /// Each kind, such as `folds`, and the units as bytes.
    pub kinds: Vec<(String, Vec<u8>)>,
}

pub(crate) enum ShardMode {
    /// All.
    Whole,
    /// Every Nth, which are kept here.
    Share(Shard, Mutex<Units>),
    /// None, since the shards have them, in the order of their numbers.
    Merged(Vec<Units>),
}

impl ShardMode {
    /// The results of `count` units of one `kind`, of which `compute` gives those that it is asked for. A shard gets
    /// none back, and then has no tables. `inputs` gives all that the analysis reads, and `fits` says whether a stored
    /// unit has the shape that its number calls for.
    pub fn units<T: Serialize + DeserializeOwned>(
        &self,
        (kind, count): (&str, usize),
        inputs: impl FnOnce() -> Vec<InputFile>,
        fits: impl Fn(usize, &T) -> bool,
        compute: impl FnOnce(&[usize]) -> Result<Vec<T>>,
    ) -> Result<Option<Vec<T>>> {
        let compute = |units: Vec<usize>| if units.is_empty() { Ok(Vec::new()) } else { compute(&units) };
        match self {
            Self::Whole => compute((0..count).collect()).map(Some),
            Self::Share(shard, kept) => {
                let units = compute((shard.number - 1..count).step_by(shard.of).collect())?;
                let bytes =
                    postcard::to_allocvec(&units).map_err(|error| Error::Numerical(error.to_string()))?;
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                kept.inputs = inputs();
                kept.kinds.push((kind.into(), bytes));
                Ok(None)
            }
            Self::Merged(shards) => {
                if let Some(difference) = input_difference(&inputs(), &shards[0].inputs) {
                    return Err(mismatch(&shards[0], &difference));
                }
                let decode = |(position, shard): (usize, &Units)| {
                    let bytes = shard.kinds.iter().find(|(stored, _)| stored == kind);
                    let units = bytes.and_then(|(_, bytes)| postcard::from_bytes::<Vec<T>>(bytes).ok());
                    let numbers = (position..count).step_by(shards.len());
                    let whole = units.filter(|units| {
                        units.len() == numbers.len()
                            && numbers.zip(units).all(|(number, unit)| fits(number, unit))
                    });
                    whole.map(Vec::into_iter).ok_or_else(|| {
                        Error::input(&shard.path, format!("the shard lacks its {kind}"), "compute it again")
                    })
                };
                let mut parts = shards.iter().enumerate().map(decode).collect::<Result<Vec<_>>>()?;
                Ok(Some((0..count).filter_map(|unit| parts[unit % shards.len()].next()).collect()))
            }
        }
    }
}

/// The first thing in which two lists of inputs differ. Where the files lie is no such thing.
pub(crate) fn input_difference(first: &[InputFile], second: &[InputFile]) -> Option<String> {
    let changed = first.iter().zip(second).find(|(first, second)| first.sha256 != second.sha256);
    changed
        .map(|(_, input)| format!("the content of {}", input.path))
        .or_else(|| (first.len() != second.len()).then(|| "their inputs".into()))
}

/// The refusal of a cohort that is not that of the shards.
pub(crate) fn mismatch(shard: &Units, difference: &str) -> Error {
    let problem = format!("the shards and the cohort differ in {difference}");
    Error::input(&shard.path, problem, "give the study that they came from, or compute them again")
}
