//! The values of a study that are more than a path or a name.

use std::fmt;
use std::str::FromStr;

use oncograph_core::prep::Scale;
use oncograph_core::{Choice, choices};
use oncograph_io::Input;
use oncograph_io::genome::Genome;

use crate::settings::{choice_settings, text_setting};

choices! {
    /// The scale of normalised values.
    pub enum StatedScale {
        /// Used as they are
        Log = "log",
        /// Turned into log2(x + 1)
        Linear = "linear",
    }

    /// How the probes of a gene become its value.
    pub enum ProbeRule {
        /// Their mean, as in Lee et al. 2020
        Mean = "mean",
        /// The one most negatively correlated with the gene's expression, as in Kim et al. 2018
        Anticorrelated = "anticorrelated",
    }

    /// A unit of follow-up time.
    pub enum TimeUnit {
        Days = "days",
        Months = "months",
        Years = "years",
        Weeks = "weeks",
        Hours = "hours",
        Minutes = "minutes",
        Seconds = "seconds",
    }
}
choice_settings!(StatedScale, ProbeRule, TimeUnit, Genome);
text_setting!(Horizon, Text);
text_setting!(Assignment, Pair);
text_setting!(Assignment<Input>, Pair, |layer| [&mut layer.value]);

impl From<StatedScale> for Scale {
    fn from(stated: StatedScale) -> Self {
        match stated {
            StatedScale::Log => Self::Log,
            StatedScale::Linear => Self::Linear,
        }
    }
}

impl TimeUnit {
    /// Its length in days.
    pub fn days(self) -> f64 {
        [1.0, 365.25 / 12.0, 365.25, 7.0, 1.0 / 24.0, 1.0 / 1440.0, 1.0 / 86400.0][self as usize]
    }

    /// How a column's name may write it, longest first. `second`, `min` and `s` mostly mean something else.
    pub(crate) fn spellings(self) -> impl Iterator<Item = &'static str> {
        let spellings = [
            "days day dys d",
            "months month mnths mnth mths mons mth mos mon mo m",
            "years year yrs yr y",
            "weeks week wks wk w",
            "hours hour hrs h",
            "minutes minute mins",
            "seconds secs sec",
        ];
        spellings[self as usize].split(' ')
    }

    /// The unit that a column's name mentions, as in `OS_MONTHS`, `time (yrs)`, `daystodeath` or `os_m`.
    pub(crate) fn in_name(column: &str) -> Option<Self> {
        let words = words(column);
        let of_word = |at: usize| {
            let (word, is_last) = (&*words[at], at + 1 == words.len());
            let fits = |spelling: &str| match spelling.len() {
                1 => word == spelling && is_last && at > 0,
                _ if spelling == word => true,
                // Some names are written without any gaps.
                _ => {
                    let is_spelled =
                        Self::ALL[..5].iter().any(|unit| unit.name().trim_end_matches('s') == spelling);
                    is_spelled
                        && word.contains(spelling)
                        && !word.ends_with("ly")
                        && !NO_UNITS.contains(&word)
                }
            };
            Self::ALL.iter().copied().find(|unit| unit.spellings().any(fits))
        };
        // In `os_5_year`, the year is that of a limit. `os2_months` and `os_60_months` have nothing else to go by.
        let follows_number = |at: &usize| *at > 0 && words[at - 1].starts_with(|c: char| c.is_ascii_digit());
        let (limits, others): (Vec<_>, Vec<_>) = (0..words.len()).rev().partition(follows_number);
        let mut plurals = limits.into_iter().filter(|&at| words[at].ends_with('s'));
        others.into_iter().find_map(of_word).or_else(|| plurals.find_map(of_word))
    }
}

const NO_UNITS: [&str; 2] = ["birthday", "today"];

/// The runs of letters and of digits in a name, in lower case. A capital after a small letter starts one too.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let is_joined = |a: &char, b: &char| {
        (a.is_ascii_digit() && b.is_ascii_digit())
            || (a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()))
    };
    let runs = letters.chunk_by(is_joined).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

/// A length of follow-up, such as `3y`.
#[derive(Debug, Clone, Copy, PartialEq)]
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
        let letters = if self.unit == TimeUnit::Minutes { 3 } else { 1 };
        format!("{}{}", self.amount, &self.unit.name()[..letters])
    }
}

impl FromStr for Horizon {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let (amount, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let amount = amount.trim().parse::<f64>().ok().filter(|amount| *amount > 0.0);
        let unit = TimeUnit::ALL
            .iter()
            .copied()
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
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment<T = String> {
    /// What is left of the first `=`.
    pub name: String,
    /// What is right of it.
    pub value: T,
}

impl<T: for<'a> From<&'a str>> FromStr for Assignment<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
            Some((name, value)) if !name.is_empty() && !value.is_empty() => {
                Ok(Self { name: name.to_owned(), value: value.into() })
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

impl fmt::Display for Assignment<Input> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value.display())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn horizons_need_a_unit() {
        for text in ["3y", "3 Years", "36m", "36 mo", "3yrs", "1095.75d", "26298h"] {
            let horizon: Horizon = text.parse().unwrap();
            assert_eq!(horizon.days(), 1095.75, "{text}");
            assert_eq!(horizon.to_string().parse(), Ok(horizon));
        }
        for text in ["3", "y", "-1y", "0d", "3 moons"] {
            assert!(text.parse::<Horizon>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_column_may_name_its_unit() {
        let names = [
            (Some(TimeUnit::Days), "daystodeath os_d timeDays os_5yr_days 5_years_os_days OS2.days"),
            (Some(TimeUnit::Months), "OS_MONTHS os_m OSmonths time(mo) FU.mths monthsOS timeMo os_3y_m"),
            (Some(TimeUnit::Years), "Follow-up(yrs) os_y survivalyears"),
            (Some(TimeUnit::Weeks), "os_weeks PFS.wk time[w]"),
            (Some(TimeUnit::Hours), "hours_to_event time_hrs time_h"),
            (Some(TimeUnit::Seconds), "time_seconds"),
            (
                None,
                "mortality.time y m_time os_5y os_5_year time_to_second_relapse time_min monthly_fu time_today",
            ),
        ];
        for (unit, names) in names {
            names.split(' ').for_each(|name| assert_eq!(TimeUnit::in_name(name), unit, "{name}"));
        }
    }
}
