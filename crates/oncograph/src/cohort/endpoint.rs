//! What a column's name says of the outcome, and the columns of overall survival, found by the portals' names.

use super::clinical::Clinical;
use super::column::{is_bare, number};
use super::keys::short_key;
use crate::cohort::Cohort;
use crate::study::{Study, TimeUnit};
use oncograph_core::{Error, Result, unsuitable};
use oncograph_io::words::list;
use oncograph_results::statements::Warning;

// In these names `os` is also `overallsurvival`, and `*` stands for a unit of time anywhere in the name.
const DEATH_DATES: &[&str] = &["todeath*", "deathto*", "timetodeath*"];
const FOLLOW_UPS: &[&str] = &[
    "tolastfollowup*",
    "lastfollowup*",
    "lastcontactto*",
    "tolastcontact*",
    "tofollowup*",
    "followupstofollowup*",
];
const TIMES: &[&str] = &["os*", "ostime", "ostime*"];
const EVENTS: &[&str] = &["osstatus", "osevent", "osind"];
const VITAL: &[&str] = &["vitalstatus"];

/// The names of each part of the time, and those of the event. The first endpoint that a table has is taken.
const ENDPOINTS: [(&[&[&str]], &[&str]); 7] = [
    (&[TIMES], EVENTS),
    (&[TIMES], &["os"]),
    (&[&["os"]], EVENTS),
    (&[TIMES], VITAL),
    (&[DEATH_DATES, FOLLOW_UPS], VITAL),
    (&[&["os"]], &["status"]),
    (&[&["timetoevent", "timetoevent*"]], &["event"]),
];

/// The event that a column's name speaks of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Endpoint {
    /// From any cause.
    Death,
    DeathFromCancer,
    Progression,
    /// As in `status` or `event`.
    Unstated,
}

impl Endpoint {
    pub fn of(header: &str) -> Self {
        let key = stem(header);
        let has = |parts: &[&str]| parts.iter().any(|part| key.contains(part));
        let starts = |short: &[&str]| short.iter().any(|short| key.starts_with(short));
        if [EVENTS, VITAL, &["os", "dead", "death", "died", "deceased", "isdead"]].concat().contains(&&*key) {
            Self::Death
        } else if starts(&["dss", "css", "bcss"])
            || has(&["specific"])
            || (has(&["death", "dead", "died"]) && has(&["cancer", "disease", "tumo"]))
        {
            Self::DeathFromCancer
        } else if starts(&["pf", "df", "rf", "efs", "dmfs", "mfs", "ttp"])
            || has(&["free", "progress", "recur", "relaps", "metasta"])
        {
            Self::Progression
        } else {
            Self::Unstated
        }
    }
}

/// What the search for the outcome gave.
#[derive(PartialEq)]
enum Search {
    /// The study names its outcome, or the tables show none.
    Nothing,
    Found,
    /// Several columns could be the time.
    Ambiguous(String),
    /// The tables have a time and no event, or the reverse.
    Half(String),
}

/// A header as the tables above have it.
fn stem(header: &str) -> String {
    let key = short_key(header).replace("overallsurvival", "os");
    let without =
        |spelling: &str| Some(format!("{}{}", key.rsplit_once(spelling)?.0, key.rsplit_once(spelling)?.1));
    match TimeUnit::in_name(header).and_then(|unit| unit.spellings().find_map(without)) {
        Some(rest) => format!("{}*", rest.strip_suffix("in").unwrap_or(&rest)),
        None => key,
    }
}

fn is_one_of(header: &str, keys: &[&str]) -> bool {
    keys.contains(&stem(header).as_str())
}

/// Whether a header is that of the time to death.
pub(super) fn names_death_date(header: &str) -> bool {
    is_one_of(header, DEATH_DATES)
}

/// Whether a header is that of the time to a follow-up.
pub(super) fn names_follow_up(header: &str) -> bool {
    is_one_of(header, FOLLOW_UPS)
}

/// A column with some values, under its stem.
struct Candidate<'a> {
    stem: String,
    header: &'a str,
    cells: &'a [Option<String>],
}

impl Candidate<'_> {
    fn values(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().flatten().map(String::as_str)
    }

    /// `OS` is the time in some tables and the event in others.
    fn has_times(&self) -> bool {
        self.values().filter_map(number).any(|value| ![0.0, 1.0, 2.0].contains(&value))
    }
}

impl Clinical {
    /// Fills in the time and the event, or the partner of the one that the study names. Says whether it did.
    pub(super) fn complete_outcome(&self, study: &mut Study) -> bool {
        self.search(study) == Search::Found
    }

    fn search(&self, study: &mut Study) -> Search {
        if study.class.is_some() || study.no_outcome || (study.time.is_some() && study.event.is_some()) {
            return Search::Nothing;
        }
        let headers = |given: &str| -> Vec<&str> {
            self.time_names(given)
                .iter()
                .filter_map(|name| Some(self.find(name).ok()?[0].1.0.as_str()))
                .collect()
        };
        let [given_time, given_event] =
            [&study.time, &study.event].map(|given| given.as_deref().map(headers));
        let is_wanted = |given: &Option<Vec<&str>>, column: &Candidate| {
            given.as_ref().is_none_or(|given| given.contains(&column.header))
        };
        let all = self.candidates();
        for (times, events) in ENDPOINTS {
            let of_times = || all.iter().filter(|column| is_wanted(&given_time, column));
            let times: Vec<_> = times.iter().map(|keys| times_named(of_times(), keys)).collect();
            let events = all.iter().filter(|column| {
                events.contains(&&*column.stem)
                    && is_wanted(&given_event, column)
                    && !(column.stem == "os" && column.has_times())
            });
            // Words cannot be read in reverse. The other columns of deaths are checked against this one.
            let event = events.min_by_key(|column| (column.values().any(is_bare), column.header));
            let Some(event) = event.filter(|_| times.iter().all(|headers| !headers.is_empty())) else {
                continue;
            };
            if times[0].len() > 1 {
                return Search::Ambiguous(format!(
                    "the time of overall survival could be {}",
                    either(&times[0])
                ));
            }
            study.time.get_or_insert(times.concat().join(","));
            study.event.get_or_insert(event.header.to_owned());
            return Search::Found;
        }
        let named = |keys: &[&[&str]]| all.iter().find(|column| keys.concat().contains(&&*column.stem));
        match (named(&[TIMES, DEATH_DATES]), named(&[EVENTS, VITAL])) {
            (Some(time), Some(_)) => {
                Search::Half(format!("`{}` has no partner with the follow-up of the living", time.header))
            }
            (Some(time), None) => {
                Search::Half(format!("no column is plainly the event of `{}`", time.header))
            }
            (None, Some(event)) => {
                Search::Half(format!("no column is plainly the time of `{}`", event.header))
            }
            (None, None) => Search::Nothing,
        }
    }

    /// If a column is the time to death or to the last follow-up, the other of the two.
    pub(super) fn other_half(&self, header: &str) -> Option<&str> {
        let halves = [(DEATH_DATES, FOLLOW_UPS), (FOLLOW_UPS, DEATH_DATES)];
        let keys = halves.iter().find(|(half, _)| is_one_of(header, half))?.1;
        times_named(self.candidates().iter(), keys).first().copied()
    }

    fn candidates(&self) -> Vec<Candidate<'_>> {
        let filled = self.parts().filter(|(_, (_, cells))| cells.iter().any(Option::is_some));
        filled.map(|(_, (header, cells))| Candidate { stem: stem(header), header, cells }).collect()
    }
}

impl Cohort {
    /// Whether there is an outcome, for a command that can do without. One that is in doubt is not passed over.
    pub fn has_outcome(&self) -> Result<bool> {
        match self.clinical.search(&mut self.study.clone()) {
            Search::Ambiguous(doubt) => {
                return Err(unsuitable!("{doubt}; choose with ⟨time⟩, or give ⟨no_outcome⟩"));
            }
            Search::Half(doubt) => self.warn(Warning::HalfAnOutcome { doubt }),
            Search::Nothing | Search::Found => {}
        }
        Ok(self.study.has_outcome())
    }

    /// The refusal of a command that needs an outcome, and has none.
    pub(super) fn lacks_outcome(&self) -> Error {
        Error::Unsuitable(match self.clinical.search(&mut self.study.clone()) {
            Search::Ambiguous(doubt) | Search::Half(doubt) => {
                format!("this needs an outcome, and {doubt}; give ⟨time⟩ and ⟨event⟩, or ⟨class⟩")
            }
            _ => "this needs an outcome; give ⟨clinical⟩ with ⟨time⟩ and ⟨event⟩, or with ⟨class⟩".into(),
        })
    }
}

/// The columns with one of these names. Numbers go before text, and the finest unit stands for the others.
fn times_named<'a: 'b, 'b>(columns: impl Iterator<Item = &'b Candidate<'a>>, keys: &[&str]) -> Vec<&'a str> {
    let is_time =
        |column: &&Candidate| keys.contains(&&*column.stem) && (column.stem != "os" || column.has_times());
    let mut found: Vec<&Candidate> = columns.filter(is_time).collect();
    let rank = |column: &Candidate| {
        let unit = TimeUnit::in_name(column.header).map_or(u64::MAX, |unit| unit.days().to_bits());
        (column.values().all(|cell| number(cell).is_none()), unit)
    };
    let best = found.iter().map(|column| rank(column)).min();
    found.retain(|column| Some(rank(column)) == best);
    found.sort_by_key(|column| column.header);
    found.dedup_by(|a, b| a.header == b.header || a.cells == b.cells);
    found.iter().map(|column| column.header).collect()
}

fn either(headers: &[&str]) -> String {
    list(headers.iter().map(|header| format!("`{header}`")), 5)
}
