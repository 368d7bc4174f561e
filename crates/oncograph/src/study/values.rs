//! The values of a study that are more than a path or a name.

use std::fmt;
use std::str::FromStr;

use oncograph_core::prep::Scale;
use serde::{Deserialize, Serialize};

/// The scale of normalised values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum StatedScale {
    /// Used as they are
    Log,
    /// Turned into log2(x + 1)
    Linear,
}

impl From<StatedScale> for Scale {
    fn from(stated: StatedScale) -> Self {
        match stated {
            StatedScale::Log => Self::Log,
            StatedScale::Linear => Self::Linear,
        }
    }
}

/// How the probes of a gene become its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ProbeRule {
    /// Their mean, as in Lee et al. 2020
    Mean,
    /// The one most negatively correlated with the gene's expression, as in Kim et al. 2018
    Anticorrelated,
}

/// A unit of follow-up time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum TimeUnit {
    Days,
    Months,
    Years,
}

impl TimeUnit {
    const ALL: [Self; 3] = [Self::Days, Self::Months, Self::Years];

    /// The unit's name, in the plural.
    pub fn name(self) -> &'static str {
        ["days", "months", "years"][self as usize]
    }

    /// Its length in days.
    pub fn days(self) -> f64 {
        [1.0, 365.25 / 12.0, 365.25][self as usize]
    }

    /// The unit that a column's name mentions, as in `OS_MONTHS` or `time (yrs)`.
    pub(crate) fn in_name(column: &str) -> Option<Self> {
        let name = column.to_lowercase();
        let short =
            |forms: &[&str]| name.split(|c: char| !c.is_alphabetic()).any(|word| forms.contains(&word));
        let spelled = Self::ALL.into_iter().find(|unit| name.contains(unit.name().trim_end_matches('s')));
        spelled
            .or(short(&["mo", "mos", "mths"]).then_some(Self::Months))
            .or(short(&["yr", "yrs"]).then_some(Self::Years))
    }
}

/// A length of follow-up, such as `3y`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Horizon {
    amount: f64,
    unit: TimeUnit,
}

impl Horizon {
    /// Its length in days.
    pub fn days(self) -> f64 {
        self.amount * self.unit.days()
    }

    /// Such as `18m`.
    pub(crate) fn short_name(self) -> String {
        format!("{}{}", self.amount, &self.unit.name()[..1])
    }
}

impl FromStr for Horizon {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (amount, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let amount = amount.trim().parse::<f64>().ok().filter(|amount| *amount > 0.0);
        let unit = TimeUnit::ALL
            .into_iter()
            .find(|known| !unit.is_empty() && known.name().starts_with(unit))
            .or(TimeUnit::in_name(unit));
        let horizon = amount.zip(unit).map(|(amount, unit)| Self { amount, unit });
        horizon.ok_or_else(|| format!("`{text}` is not a positive time with a unit, such as 3y, 18m or 500d"))
    }
}

impl fmt::Display for Horizon {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = self.unit.name();
        write!(f, "{} {}", self.amount, if self.amount == 1.0 { unit.trim_end_matches('s') } else { unit })
    }
}

/// `NAME=VALUE`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Assignment {
    /// What is left of the first `=`.
    pub name: String,
    /// What is right of it.
    pub value: String,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            Some((name, value)) if !name.is_empty() && !value.is_empty() => {
                Ok(Self { name: name.to_owned(), value: value.to_owned() })
            }
            _ => Err(format!("`{text}` is not of the form NAME=VALUE")),
        }
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

/// Lets serde store a type as the text that its flag takes.
macro_rules! stored_as_text {
    ($($name:ty),+) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )+};
}
stored_as_text!(Horizon, Assignment);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn horizons_need_a_unit() {
        for text in ["3y", "3 Years", "36m", "36 mo", "3yrs", "1095.75d"] {
            let horizon: Horizon = text.parse().unwrap();
            assert_eq!(horizon.days(), 1095.75, "{text}");
            assert_eq!(horizon.to_string().parse(), Ok(horizon));
        }
        for text in ["3", "y", "-1y", "0d", "3 weeks"] {
            assert!(text.parse::<Horizon>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_column_may_name_its_unit() {
        assert_eq!(TimeUnit::in_name("OS_MONTHS"), Some(TimeUnit::Months));
        assert_eq!(TimeUnit::in_name("Follow-up (yrs)"), Some(TimeUnit::Years));
        assert_eq!(TimeUnit::in_name("mortality.time"), None);
    }
}
