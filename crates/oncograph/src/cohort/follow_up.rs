//! Each patient's time and event, from one row or from a row for each visit.

use oncograph_core::data::name_key;

use super::column::{ClinicalColumn, Placed, fault_at, number};
use super::endpoint::{Endpoint, names_death_date, names_follow_up};
use super::events::{Coding, says_dead};
use crate::study::TimeUnit;
use oncograph_core::{Error, Result};
use oncograph_io::words::list;

/// The columns by which a table with a row for each endpoint tells them apart, as CDISC's and R's `colon` do.
const ENDPOINT_COLUMNS: [&str; 8] =
    ["param", "paramcd", "parameter", "endpoint", "etype", "eventtype", "outcometype", "survivaltype"];

/// A column of times.
pub(super) struct Times<'a> {
    pub column: ClinicalColumn<'a>,
    pub unit: TimeUnit,
}

/// A time in days, with whether the event had come by then.
struct Visit<'a> {
    days: f64,
    seen: bool,
    place: Placed<'a>,
}

/// A time in days and its event, or why a sample has none.
pub(super) type Observed = std::result::Result<(f64, bool), String>;

pub(super) struct FollowUp<'a> {
    /// The time to death comes first.
    pub times: Vec<Times<'a>>,
    pub event: ClinicalColumn<'a>,
    pub coding: Coding<'a>,
}

impl<'a> FollowUp<'a> {
    /// Whether the dead have their time in one column, and the living in others.
    pub fn is_split(&self) -> bool {
        self.times.len() > 1 && names_death_date(self.times[0].column.name)
    }

    /// Of each sample.
    pub fn observed(&self, samples: &[usize]) -> Result<Vec<Observed>> {
        let visits = samples.iter().map(|&sample| self.visits(sample)).collect::<Result<Vec<_>>>()?;
        let differ = |visits: &[Visit]| visits.iter().any(|visit| visit.days != visits[0].days);
        let changes = |visits: &[Visit]| visits.iter().any(|visit| visit.seen != visits[0].seen);
        // Some tables repeat the last known status at every visit.
        let is_repeated = !visits.iter().any(|(_, visits)| changes(visits))
            && visits.iter().any(|(_, visits)| differ(visits) && !visits[0].seen);
        let any_changes = visits.iter().any(|(_, visits)| changes(visits));
        let observe = |(&sample, (name, visits)): (&usize, &(String, Vec<Visit>))| {
            let Some(seen) = self.coding.ever_seen(&self.event, sample) else {
                return Ok(Err(format!("no {}", self.event.name)));
            };
            let (Some(last), first) = (visits.last(), visits.iter().find(|visit| visit.seen)) else {
                return Ok(Err(format!("no {name}")));
            };
            let is_death = self.is_split()
                || Endpoint::of(self.event.name) == Endpoint::Death
                || self.event.given(sample).any(|(cell, ..)| says_dead(cell) == Some(true));
            let days = match first {
                None if seen => return Ok(Err(format!("no {name} for the event"))),
                None => last.days,
                Some(first) if first.days == last.days => first.days,
                Some(_) if is_death && is_repeated && !self.is_split() => last.days,
                Some(first) if !is_death && any_changes => first.days,
                Some(first) => return Err(self.two_ends(sample, first, last)),
            };
            Ok(if days > 0.0 { Ok((days, seen)) } else { Err(format!("{name} is not above 0")) })
        };
        samples.iter().zip(&visits).map(observe).collect()
    }

    /// A sample's visits in order, and the column or columns in which they were sought. The first column with a
    /// value is taken, but a death has only the death date, and the living have the latest of all follow-ups.
    fn visits(&self, sample: usize) -> Result<(String, Vec<Visit<'a>>)> {
        let seen = self.coding.ever_seen(&self.event, sample);
        let fitting = match self.is_split() {
            true if seen == Some(true)
                || self.times[0].column.given(sample).any(|(cell, ..)| number(cell) > Some(0.0)) =>
            {
                &self.times[..1]
            }
            true => &self.times[1..],
            false => &self.times[..],
        };
        let (mut visits, mut name) = (Vec::new(), None);
        for Times { column, unit } in fitting {
            if name.is_some() && !(self.is_split() && names_follow_up(column.name)) {
                continue;
            }
            self.check_rows(column, sample)?;
            for place in column.given(sample) {
                let days =
                    number(place.0).ok_or_else(|| column.misread(sample, place.0, "a number"))? * unit.days();
                let stated = self.event.cell_beside(place).filter(|_| !self.is_split());
                let seen = stated.map_or(seen, |cell| self.coding.seen(cell?));
                visits.extend(seen.map(|seen| Visit { days, seen, place }));
                name.get_or_insert(column.name);
            }
        }
        visits.sort_by(|a, b| a.days.total_cmp(&b.days).then(a.seen.cmp(&b.seen)));
        let name = name.map_or_else(|| list(fitting.iter().map(|times| times.column.name), 5), str::to_owned);
        Ok((name, visits))
    }

    /// Refuses rows that differ and are not visits: those of several files, of several endpoints, or of one time.
    fn check_rows(&self, times: &ClinicalColumn, sample: usize) -> Result<()> {
        let places: Vec<Placed> = times.given(sample).collect();
        if places.len() < 2 || self.is_split() {
            return Ok(());
        }
        let (first, sheet, row) = places[0];
        let is_one_file = places.iter().all(|place| std::ptr::eq(place.1, sheet));
        if !is_one_file || places.iter().all(|place| number(place.0) == number(first)) {
            times.cells(&[sample])?;
            return self.event.cells(&[sample]).map(drop);
        }
        let kinds =
            sheet.records.columns.iter().filter(|(name, _)| ENDPOINT_COLUMNS.contains(&&*name_key(name)));
        for (name, cells) in kinds {
            if let Some(&other) = places.iter().find(|place| cells[place.2] != cells[row]) {
                let problem =
                    format!("{} has a row for each `{name}`, with different times", times.id(sample));
                return Err(fault_at(other, problem, "keep the rows of one endpoint"));
            }
        }
        Ok(())
    }

    fn two_ends(&self, sample: usize, first: &Visit, last: &Visit) -> Error {
        let problem = format!(
            "{} has the event of `{}` at {}, and {} at {}",
            self.event.id(sample),
            self.event.name,
            first.place.0,
            if last.seen { "again" } else { "is without it" },
            last.place.0
        );
        fault_at(last.place, problem, "keep the row with the time of the event")
    }
}
