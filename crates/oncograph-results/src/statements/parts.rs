//! What statements are made of.

use std::fmt;
use std::path::Path;

use oncograph_core::learn::metrics::Estimate;
use oncograph_io::words::{count, list, resampled, stated, thousands};
use serde::{Deserialize, Serialize};

use super::or_nan;

/// The first items of a list, and how many more there are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Few {
    first: Vec<String>,
    /// The length of the whole list.
    pub all: usize,
}

impl Few {
    /// Keeps at most `most`.
    pub fn new<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> Self {
        let mut items = items.into_iter();
        let first: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
        Self { all: first.len() + items.count(), first }
    }

    /// Those that it keeps, without the number of the rest.
    pub(super) fn first(&self) -> String {
        self.first.join(", ")
    }
}

impl fmt::Display for Few {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.all.saturating_sub(self.first.len()) {
            0 => f.write_str(&self.first()),
            more => write!(f, "{} and {} more", self.first(), thousands(more)),
        }
    }
}

/// Items that name samples or patients.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ids(pub(super) Few);

impl Ids {
    /// Keeps at most `most`.
    pub fn new<T: ToString>(items: impl IntoIterator<Item = T>, most: usize) -> Self {
        Self(Few::new(items, most))
    }

    pub(super) fn count(&self, noun: &str) -> String {
        count(self.0.all, noun)
    }
}

/// A user's file, or something that is built in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// What errors and notes call it.
    pub name: String,
    pub(super) is_file: bool,
}

impl From<&Path> for Source {
    fn from(path: &Path) -> Self {
        Self { name: path.display().to_string(), is_file: true }
    }
}

impl Source {
    /// Something that is no file of the user's.
    pub fn built_in(name: impl ToString) -> Self {
        Self { name: name.to_string(), is_file: false }
    }
}

/// Who an analysis of an outcome used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Patients {
    pub samples: usize,
    pub patients: usize,
    /// If the outcome is survival.
    pub events: Option<usize>,
    /// The size of each class.
    pub classes: Vec<(String, usize)>,
    /// The number of samples that were left out for each reason.
    pub left_out: Vec<(String, usize)>,
}

impl Patients {
    /// One sentence on those who were analysed.
    pub fn analysed(&self) -> String {
        let sizes = self.classes.iter().map(|(name, size)| format!("{} {name}", thousands(*size)));
        let outcome = self
            .events
            .map_or(format!("({})", list(sizes, 10)), |events| format!("with {}", count(events, "event")));
        let samples =
            (self.samples > self.patients).then(|| format!("{} of ", count(self.samples, "sample")));
        format!("{}{} {outcome}.", samples.unwrap_or_default(), count(self.patients, "patient"))
    }

    /// As in `reference: 113; no survival time: 2`.
    pub fn reasons(left_out: &[(String, usize)]) -> String {
        left_out
            .iter()
            .map(|(reason, samples)| format!("{reason}: {}", thousands(*samples)))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

impl fmt::Display for Patients {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.left_out[..] {
            [] => f.write_str(&self.analysed()),
            left_out => write!(f, "{} Not used: {}.", self.analysed(), Self::reasons(left_out)),
        }
    }
}

/// An estimate with its 95% interval. It is shown with the format's precision and sign.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Interval {
    #[serde(deserialize_with = "or_nan")]
    pub mean: f64,
    #[serde(deserialize_with = "or_nan")]
    pub low: f64,
    #[serde(deserialize_with = "or_nan")]
    pub high: f64,
}

impl From<Estimate> for Interval {
    fn from(Estimate { mean, low, high, .. }: Estimate) -> Self {
        Self { mean, low, high }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = [(self.mean, " ("), (self.low, " to "), (self.high, ")")].into_iter();
        parts.try_for_each(|(value, after)| value.fmt(f).and_then(|()| f.write_str(after)))
    }
}

/// A q, and the number of random draws behind it if it has any.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Evidence(#[serde(deserialize_with = "or_nan")] pub f64, pub Option<usize>);

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.1.map_or_else(|| stated("q", self.0), |draws| resampled("q", self.0, draws)))
    }
}

/// What a model learns from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Learner {
    Everything,
    Covariates,
    Genes,
    Pathways,
    RandomGraph,
}

/// Why a run leaves an analysis out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Skip {
    /// The user asked for that.
    Unwanted,
    /// It needs an outcome.
    NoOutcome,
    /// It refused the data, with this message.
    Unsuitable(String),
}

impl Skip {
    /// The reason in words.
    pub fn reason(&self, audience: super::Audience) -> &str {
        match self {
            Self::Unwanted => "⟨skip⟩ names it",
            Self::NoOutcome => "the study has no outcome (time and event, or class)",
            Self::Unsuitable(message) => audience.refusal(message),
        }
    }
}
