//! Survival, from a column of events and one or more of times.

use oncograph_core::data::Survival;
use oncograph_core::learn::metrics::concordance;

use super::column::{ClinicalColumn, number};
use super::endpoint::{names_death, names_death_date};
use super::events::events;
use super::{Cohort, Selection};
use crate::Result;
use crate::study::TimeUnit;
use crate::words::{count, list};

/// A column of times, with those of the selected samples in days.
struct Times<'a> {
    column: ClinicalColumn<'a>,
    unit: TimeUnit,
    days: Vec<Option<f64>>,
}

impl Cohort {
    /// The survival of the selected samples. Those without an event status or a positive time leave the selection.
    pub(super) fn survival(&self, time: &str, event: &str, selection: &mut Selection) -> Result<Survival> {
        for name in [event].into_iter().chain(self.study.strata.as_deref()) {
            self.require_column(name, selection)?;
        }
        let event = self.clinical_column(event)?;
        let seen = events(&event, &selection.used, self.study.event_value.as_deref())?;
        let names = self.clinical.time_names(time).into_iter();
        let mut times = names.map(|name| self.times(name, &selection.used)).collect::<Result<Vec<_>>>()?;
        times.sort_by_key(|own| !names_death_date(own.column.name));
        self.check_death_dates(&event, &seen, &times, &selection.used)?;
        self.check_both_halves(&times, &selection.used)?;

        let (mut days, mut events, mut positions) = (Vec::new(), Vec::new(), 0..);
        selection.exclude(|_| {
            let position = positions.next()?;
            let Some(seen) = seen[position] else { return Some(format!("no {}", event.name)) };
            let time = time_of(&times, position, seen);
            time.map(|time| (days.push(time), events.push(seen))).err()
        });
        let mut survival = Survival::new(days, events);
        let seen = survival.events.iter().filter(|&&seen| seen).count();
        if seen == 0 {
            let patients = count(selection.used.len(), "patient");
            let problem = format!("`{}` has no event among the {patients} with a survival time", event.name);
            return Err(event.fault(problem, "choose an --event column in which 1 or `dead` marks the event"));
        }
        if let Some(strata) = &self.study.strata {
            survival.strata =
                self.clinical_levels(strata, &selection.used)?.1.into_iter().flatten().collect();
        }
        if concordance(&survival, &survival.days).is_nan() {
            let (within, remedy) = match self.study.strata {
                Some(_) => (" in its stratum", "choose a --strata column with larger groups"),
                None => ("", "check --time and --event"),
            };
            let problem = format!("nobody outlives an event{within}, so there is nothing to compare");
            return Err(event.fault(problem, remedy));
        }
        let columns: Vec<_> =
            times.iter().map(|own| format!("`{}` in {}", own.column.name, own.unit.name())).collect();
        let found = if self.clinical.found_outcome { " (found by the columns' names)" } else { "" };
        let (columns, seen) = (columns.join(" or else "), count(seen, "event"));
        self.note(format!("outcome: {columns}, with {seen} in `{}`{found}", event.name));
        Ok(survival)
    }

    fn times(&self, name: &str, samples: &[usize]) -> Result<Times<'_>> {
        let column = self.clinical_column(name)?;
        let unit = self.study.time_unit.or(TimeUnit::in_name(column.name)).unwrap_or(TimeUnit::Days);
        let days = column.parse(samples, "a number", |cell| Some(number(cell)? * unit.days()))?;
        Ok(Times { column, unit, days })
    }

    /// Refuses a column of deaths that calls a patient with a death date alive. Any other event may be absent in
    /// some who died, but if it is absent in all of them and in nobody else, its coding is reversed.
    fn check_death_dates(
        &self,
        event: &ClinicalColumn,
        seen: &[Option<bool>],
        times: &[Times],
        samples: &[usize],
    ) -> Result<()> {
        let own = Some(times[0].column.name).filter(|name| names_death_date(name));
        let Some(name) = own.or(self.clinical.death_dates()) else { return Ok(()) };
        let dates = self.clinical_column(name)?.cells(samples)?;
        let is_dead = |position: usize| dates[position].and_then(number).is_some();
        let positions = || 0..samples.len();
        let wrong: Vec<usize> =
            positions().filter(|&i| is_dead(i) && seen[i] == Some(false)).map(|i| samples[i]).collect();
        let is_reversed = positions().all(|i| seen[i].is_none_or(|seen| seen != is_dead(i)));
        if wrong.is_empty() || !(own.is_some() || names_death(event.name) || is_reversed) {
            return Ok(());
        }
        let (patients, ids) = (count(wrong.len(), "patient"), list(self.ids(&wrong), 3));
        let problem = format!(
            "`{}` contradicts `{name}`: it shows no event for {patients} with a death date ({ids})",
            event.name
        );
        Err(event.fault_of(
            wrong[0],
            problem,
            "correct those rows, or say with --event-value which value marks the event",
        ))
    }

    /// Refuses one half of a split time, which would leave out the dead or the living.
    fn check_both_halves(&self, times: &[Times], samples: &[usize]) -> Result<()> {
        let [Times { column, days, .. }] = times else { return Ok(()) };
        let Some(other) = self.clinical.other_half(column.name) else { return Ok(()) };
        let others = self.clinical_column(other)?.cells(samples)?;
        let lost = days.iter().zip(others).filter(|(own, other)| own.is_none() && other.is_some()).count();
        if lost == 0 {
            return Ok(());
        }
        let problem =
            format!("`{}` lacks the time of {} that `{other}` has", column.name, count(lost, "patient"));
        Err(column.fault(problem, &format!("give both, as --time {},{other}", column.name)))
    }
}

/// A sample's time in days, or why it has none: the first that is given, but for a death only the death date.
fn time_of(times: &[Times], position: usize, seen: bool) -> std::result::Result<f64, String> {
    let is_split = times.len() > 1 && names_death_date(times[0].column.name);
    let fitting = if is_split && seen { &times[..1] } else { &times[usize::from(is_split)..] };
    match fitting.iter().find_map(|own| Some((own.days[position]?, own.column.name))) {
        Some((days, _)) if days > 0.0 => Ok(days),
        Some((_, name)) => Err(format!("{name} is not above 0")),
        None => Err(format!("no {}", list(fitting.iter().map(|own| own.column.name), 5))),
    }
}
