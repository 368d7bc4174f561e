//! The columns of overall survival, found by the names that the portals give them.

use super::clinical::{Clinical, Part, short_key};
use super::column::number;
use crate::Study;
use crate::study::TimeUnit;

const DEATH_DATES: &[&str] = &["daystodeath", "deathdaysto", "monthstodeath", "yearstodeath"];
const FOLLOW_UPS: &[&str] = &[
    "daystolastfollowup",
    "dayslastfollowup",
    "lastcontactdaysto",
    "daystolastcontact",
    "monthstolastfollowup",
    "yearstolastfollowup",
];
/// In these names, `overallsurvival` is shortened to `os`.
const TIMES: &[&str] =
    &["osdays", "osmonths", "osyears", "ostime", "ostimedays", "ostimemonths", "ostimeyears"];
const EVENTS: &[&str] = &["osstatus", "osevent", "osind"];
const VITAL: &[&str] = &["vitalstatus"];

/// The names of each column of the time, and those of the event. The first endpoint that a table has is taken.
const ENDPOINTS: [(&[&[&str]], &[&str]); 7] = [
    (&[TIMES], EVENTS),
    (&[TIMES], &["os"]),
    (&[&["os"]], EVENTS),
    (&[TIMES], VITAL),
    (&[DEATH_DATES, FOLLOW_UPS], VITAL),
    (&[&["os"]], &["status"]),
    (&[&["timetoevent"]], &["event"]),
];

fn is_one_of(header: &str, keys: &[&str]) -> bool {
    keys.contains(&short_key(header).replace("overallsurvival", "os").as_str())
}

/// Whether a header is that of the time to death.
pub(super) fn names_death_date(header: &str) -> bool {
    is_one_of(header, DEATH_DATES)
}

/// Whether a header is that of death from any cause.
pub(super) fn names_death(header: &str) -> bool {
    [EVENTS, VITAL, &["os", "dead", "death", "died", "deceased"]].iter().any(|keys| is_one_of(header, keys))
}

impl Clinical {
    /// Fills in the time and the event, or the partner of the one that the study names. Says whether it did.
    pub(super) fn complete_outcome(&self, study: &mut Study) -> bool {
        if study.class.is_some() || study.no_outcome || (study.time.is_some() && study.event.is_some()) {
            return false;
        }
        let headers = |names: Vec<&str>| {
            let mut headers: Vec<_> =
                names.iter().filter_map(|name| Some(&self.find(name).ok()?[0].1.0)).collect();
            headers.sort_unstable();
            headers
        };
        let agrees = |given: &Option<String>, found: &str| {
            given
                .as_ref()
                .is_none_or(|given| headers(self.time_names(given)) == headers(self.time_names(found)))
        };
        for (times, events) in ENDPOINTS {
            let times: Vec<_> = times.iter().map(|keys| self.times_named(keys)).collect();
            let events = self.named(events, |_| true);
            if events.is_empty() || times.iter().any(Vec::is_empty) {
                continue;
            }
            if events.len() > 1 || times.iter().any(|own| own.len() > 1) {
                return false;
            }
            let (time, event) = (times.concat().join(","), events[0]);
            if agrees(&study.time, &time) && agrees(&study.event, event) {
                study.time.get_or_insert(time);
                study.event.get_or_insert(event.to_owned());
                return true;
            }
        }
        false
    }

    /// The column of the time to death, if there is just one.
    pub(super) fn death_dates(&self) -> Option<&str> {
        only(self.times_named(DEATH_DATES))
    }

    /// If a column is the time to death or to the last follow-up, the other of the two.
    pub(super) fn other_half(&self, header: &str) -> Option<&str> {
        let halves = [(DEATH_DATES, FOLLOW_UPS), (FOLLOW_UPS, DEATH_DATES)];
        only(self.times_named(halves.iter().find(|(own, _)| is_one_of(header, own))?.1))
    }

    /// The numeric columns with one of these names. One in days stands for the same time in other units.
    fn times_named(&self, keys: &[&str]) -> Vec<&str> {
        let mut found =
            self.named(keys, |(_, (_, cells))| cells.iter().flatten().any(|cell| number(cell).is_some()));
        let is_days = |header: &&str| TimeUnit::in_name(header) == Some(TimeUnit::Days);
        if found.iter().any(is_days) {
            found.retain(is_days);
        }
        found
    }

    fn named(&self, keys: &[&str], fits: impl Fn(&Part) -> bool) -> Vec<&str> {
        let parts = self
            .parts()
            .filter(|(_, (header, cells))| is_one_of(header, keys) && cells.iter().any(Option::is_some));
        let mut headers: Vec<&str> = parts.filter(fits).map(|(_, (header, _))| header.as_str()).collect();
        headers.sort_unstable();
        headers.dedup();
        headers
    }
}

fn only(headers: Vec<&str>) -> Option<&str> {
    (headers.len() == 1).then(|| headers[0])
}
