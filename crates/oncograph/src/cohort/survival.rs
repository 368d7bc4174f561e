//! Survival, from a column of events and one or more of times.

use oncograph_core::data::Survival;
use oncograph_core::learn::metrics::concordance;
use oncograph_core::{Result, ensure};

use super::endpoint::names_death_date;
use super::events::Coding;
use super::follow_up::{FollowUp, Observed, Times};
use super::{Cohort, Selection};
use crate::study::TimeUnit;
use oncograph_io::words::{count, list};
use oncograph_results::statements::{Ids, Warning};

const YEAR: f64 = 365.25;
/// Nobody is followed for longer.
const LIFETIME: f64 = 100.0 * YEAR;

impl Cohort {
    /// The survival of the selected samples. Those without an event status or a positive time leave the selection.
    pub(super) fn survival(&self, time: &str, event: &str, selection: &mut Selection) -> Result<Survival> {
        for name in [event].into_iter().chain(self.study.strata.as_deref()) {
            self.require_column(name, selection)?;
        }
        let event = self.clinical_column(event)?;
        let coding = Coding::new(&event, &selection.used, self.study.event_value.as_deref())?;
        let follow_up = FollowUp { times: self.times(time)?, event, coding };
        let FollowUp { times, event, coding } = &follow_up;
        self.check_coding(event, coding, follow_up.is_split(), &selection.used)?;
        let observed = follow_up.observed(&selection.used)?;
        self.check_both_halves(&follow_up, &observed, &selection.used)?;
        let has_visits = |&&sample: &&usize| times.iter().any(|times| times.column.cells(&[sample]).is_err());
        let with_visits = selection.used.iter().filter(has_visits).count();

        let (mut days, mut events, mut observed) = (Vec::new(), Vec::new(), observed.into_iter());
        selection
            .exclude(|_| observed.next()?.map(|(time, seen)| (days.push(time), events.push(seen))).err());
        let mut survival = Survival::new(days, events);
        let seen = survival.observed();
        if seen == 0 {
            let patients = count(selection.used.len(), "patient");
            let problem = format!("`{}` has no event among the {patients} with a survival time", event.name);
            return Err(event.fault(problem, "choose an ⟨event⟩ column in which 1 or `dead` marks the event"));
        }
        if let Some(strata) = &self.study.strata {
            survival.strata =
                self.clinical_levels(strata, &selection.used)?.1.into_iter().flatten().collect();
        }
        if concordance(&survival, &survival.days).is_nan() {
            let (within, remedy) = match self.study.strata {
                Some(_) => (" in its stratum", "choose a ⟨strata⟩ column with larger groups"),
                None => ("", "check ⟨time⟩ and ⟨event⟩"),
            };
            let problem = format!("nobody outlives an event{within}, so there is nothing to compare");
            return Err(event.fault(problem, remedy));
        }
        self.check_unit(&times[0], &survival, &selection.used)?;

        let columns: Vec<_> =
            times.iter().map(|times| format!("`{}` in {}", times.column.name, times.unit.name())).collect();
        let found = if self.outcome_was_found() { " (found by the columns' names)" } else { "" };
        let (columns, seen) = (columns.join(" or else "), count(seen, "event"));
        self.note(format!("outcome: {columns}, with {seen} in `{}`{found}", event.name));
        if let several @ [_, _, ..] = &coding.values(true)[..] {
            self.note(format!("outcome: the event is any of {}", list(several, 10)));
        }
        if with_visits > 0 {
            let patients = count(with_visits, "patient");
            self.note(format!(
                "outcome: for {patients} with several visits, took the event or else the latest"
            ));
        }
        Ok(survival)
    }

    /// Refuses times that are likely not the days that they are taken for. Ranks and hazard ratios do not depend on
    /// the unit, so only what gives a number for a length of time needs this.
    pub fn require_time_unit(&self, survival: &Survival) -> Result<()> {
        let Some(time) = &self.study.time else { return Ok(()) };
        let name = self.times(time)?[0].column.name;
        let longest = longest(survival);
        ensure!(
            longest >= YEAR || self.stated_unit(name).is_some(),
            "`{name}` names no unit, and as days its longest time, {longest}, is under a year; say which it is with \
             ⟨time_unit⟩"
        );
        Ok(())
    }

    fn times(&self, time: &str) -> Result<Vec<Times<'_>>> {
        let of_column = |name| {
            let column = self.clinical_column(name)?;
            Ok(Times { unit: self.stated_unit(column.name).unwrap_or(TimeUnit::Days), column })
        };
        let mut times =
            self.clinical.time_names(time).into_iter().map(of_column).collect::<Result<Vec<_>>>()?;
        times.sort_by_key(|times| !names_death_date(times.column.name));
        Ok(times)
    }

    fn stated_unit(&self, header: &str) -> Option<TimeUnit> {
        // R and pandas add x and y to the names that two merged tables share.
        let is_merged =
            |stem: &&str| self.clinical.parts().any(|(_, (other, _))| *other == format!("{stem}x"));
        self.study
            .time_unit
            .or(TimeUnit::in_name(header.strip_suffix('y').filter(is_merged).unwrap_or(header)))
    }

    fn check_unit(
        &self,
        Times { column, unit }: &Times,
        survival: &Survival,
        samples: &[usize],
    ) -> Result<()> {
        let (name, unit) = (column.name, unit.name());
        let beyond: Vec<usize> = samples
            .iter()
            .zip(&survival.days)
            .filter(|(_, days)| **days > LIFETIME)
            .map(|(&sample, _)| sample)
            .collect();
        if !beyond.is_empty() {
            let (patients, ids) = (count(beyond.len(), "patient"), list(self.ids(&beyond), 3));
            let problem = format!("in {unit}, `{name}` gives {patients} over 100 years of follow-up ({ids})");
            if 10 * beyond.len() > samples.len() {
                let remedy =
                    "give the unit with ⟨time_unit⟩; dates must first become the time since diagnosis";
                return Err(column.fault_of(beyond[0], problem, remedy));
            }
            let patients = Ids::new(self.ids(&beyond), 3);
            self.warn(Warning::BeyondALifetime { unit: unit.into(), column: name.into(), patients });
        }
        if self.study.horizon.is_some() {
            self.require_time_unit(survival)?;
        }
        if longest(survival) < YEAR && self.study.time_unit.is_none() {
            self.warn(Warning::UnitInDoubt { unit: unit.into(), column: name.into() });
        }
        Ok(())
    }

    /// Refuses one half of a split time, which would leave out the dead or the living.
    fn check_both_halves(
        &self,
        follow_up: &FollowUp,
        observed: &[Observed],
        samples: &[usize],
    ) -> Result<()> {
        let [Times { column, .. }] = &follow_up.times[..] else { return Ok(()) };
        let lacking = || samples.iter().copied().filter(|&sample| column.given(sample).next().is_none());
        if let Some(other) = self.clinical.other_half(column.name) {
            let others = self.clinical_column(other)?;
            let lost = lacking().filter(|&sample| others.given(sample).next().is_some()).count();
            if lost > 0 {
                let problem = format!(
                    "`{}` lacks the time of {} that `{other}` has",
                    column.name,
                    count(lost, "patient")
                );
                return Err(column.fault(problem, &format!("give both, as ⟨time⟩ {},{other}", column.name)));
            }
        }
        let is_censored =
            |&sample: &usize| follow_up.coding.ever_seen(&follow_up.event, sample) == Some(false);
        let lost = lacking().filter(is_censored).count();
        if lost > 2 && observed.iter().flatten().all(|&(_, seen)| seen) {
            let problem =
                format!("`{}` has no time for any of the {lost} patients without the event", column.name);
            let remedy = format!("add the column of their last follow-up, as ⟨time⟩ {},COLUMN", column.name);
            return Err(column.fault(problem, &remedy));
        }
        Ok(())
    }
}

fn longest(survival: &Survival) -> f64 {
    survival.days.iter().copied().fold(0.0, f64::max)
}
