//! What the other columns say of who died, which an event column must not contradict.

use oncograph_core::data::name_key;

use super::Cohort;
use super::column::{ClinicalColumn, is_bare, number};
use super::endpoint::{Endpoint, names_death_date};
use super::events::{Coding, is_unknown, may_mark_censoring, says_dead};
use super::keys::short_key;
use oncograph_core::Result;
use oncograph_io::words::list;
use oncograph_results::statements::{Audience, Ids, Statement, Warning};

const DATES: [&str; 8] =
    ["dateofdeath", "deathdate", "datedeath", "datedied", "yearofdeath", "deathyear", "ageatdeath", "dthdt"];
const CAUSES: [&str; 5] = ["causeofdeath", "deathcause", "causedeath", "deathreason", "reasonofdeath"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A date or cause of death. The living have none, and nor do some of the dead.
    Record,
    /// Words, in a column that is named for the patient's death.
    Status,
    /// Words in any other column, which may be of an earlier visit or of a relative.
    Mention,
    /// Numbers, which may be the reversed ones themselves.
    Code,
}

struct Witness<'a> {
    name: &'a str,
    kind: Kind,
    /// For each selected sample.
    is_dead: Vec<Option<bool>>,
}

impl Cohort {
    /// Refuses a coding that another column contradicts, or that only the column's name supports if that is unclear.
    pub(super) fn check_coding(
        &self,
        event: &ClinicalColumn,
        coding: &Coding,
        is_split: bool,
        samples: &[usize],
    ) -> Result<()> {
        let is_stated = self.study.event_value.is_some();
        let endpoint = match Endpoint::of(event.name) {
            Endpoint::Unstated if is_split || self.outcome_was_found() => Endpoint::Death,
            named => named,
        };
        // A death that the column itself states, and that `event_value` leaves out, is censored on purpose.
        let picks_deaths =
            is_stated && coding.values(true).iter().any(|value| says_dead(value) == Some(true));
        let seen = |&sample: &usize| match event.given(sample).any(|(cell, ..)| says_dead(cell) == Some(true))
        {
            true if picks_deaths => Some(true),
            _ => coding.ever_seen(event, sample),
        };
        let seen: Vec<Option<bool>> = samples.iter().map(seen).collect();
        let trusts_codes = self.outcome_was_found() && !is_stated && coding.is_bare();
        let mut is_confirmed = false;
        for Witness { name, kind, is_dead } in self.witnesses(event.name, samples) {
            if kind == Kind::Code && !trusts_codes {
                continue;
            }
            let those = |dead: bool, has_event: bool| -> Vec<usize> {
                let is_dead = |at: usize| is_dead[at].or((kind == Kind::Record).then_some(false));
                (0..samples.len())
                    .filter(|&at| is_dead(at) == Some(dead) && seen[at] == Some(has_event))
                    .map(|at| samples[at])
                    .collect()
            };
            let (missed, mut invented) = (those(true, false), those(false, true));
            let (deaths, survivors) = (those(true, true).len(), those(false, false).len());
            // Many of the living may have progressed, but hardly all.
            let odds = if matches!(endpoint, Endpoint::Death | Endpoint::DeathFromCancer) { 1 } else { 9 };
            let is_reversed = missed.len() > deaths && invented.len() > odds * survivors;
            if kind == Kind::Record {
                invented.clear();
            }
            is_confirmed |=
                kind != Kind::Code && missed.is_empty() && deaths > 0 && invented.len() <= survivors;
            let must_agree = endpoint == Endpoint::Death && kind != Kind::Mention;
            let Some(&first) = missed.first().or(invented.first()).filter(|_| is_reversed || must_agree)
            else {
                continue;
            };
            let (are_dead, column) = (!missed.is_empty(), name.to_string());
            let those = if are_dead { &missed } else { &invented };
            let warning = Warning::EventContradicted {
                event: event.name.into(),
                column,
                are_dead,
                patients: Ids::new(self.ids(those), 3),
            };
            let problem = warning.sentence(Audience::Private);
            let flag = format!("⟨event_value⟩ {}", quoted(&coding.values(!is_reversed)));
            let remedy = match (is_reversed, coding.values(true).is_empty()) {
                (true, _) => format!("its coding seems reversed; if so, give {flag}"),
                (false, true) => "correct those rows, or choose another ⟨event⟩".into(),
                (false, false) if is_stated => {
                    self.warn(warning);
                    continue;
                }
                (false, false) => {
                    format!("correct those rows, or give {flag} to go by `{}` all the same", event.name)
                }
            };
            return Err(event.fault_of(first, problem, &remedy));
        }
        if !is_stated && !is_confirmed && coding.is_bare() && may_mark_censoring(event.name) {
            let shown = list([coding.values(false), coding.values(true)].concat(), 5);
            let problem = format!(
                "the name `{}` leaves it open which of its values ({shown}) marks the event",
                event.name
            );
            return Err(event.fault(problem, "say which with ⟨event_value⟩"));
        }
        Ok(())
    }

    /// The columns besides the event's that say who died, the plainest first.
    fn witnesses(&self, event: &str, samples: &[usize]) -> Vec<Witness<'_>> {
        let others = self.clinical.parts().filter(|(_, (header, _))| header != event);
        let mut found: Vec<Witness> = others
            .filter_map(|part| self.witness(&ClinicalColumn::of(vec![part], &self.samples), samples))
            .collect();
        found.sort_by_key(|witness| (witness.kind as u8, witness.name));
        found
    }

    fn witness<'a>(&self, column: &ClinicalColumn<'a>, samples: &[usize]) -> Option<Witness<'a>> {
        let (name, key) = (column.name, short_key(column.name));
        let read = |meaning: &dyn Fn(&str) -> Option<bool>| -> Vec<Option<bool>> {
            samples
                .iter()
                .map(|&sample| column.given(sample).filter_map(|(cell, ..)| meaning(cell)).max())
                .collect()
        };
        let is_status = Endpoint::of(name) == Endpoint::Death;
        let (kind, is_dead) = if names_death_date(name) || DATES.iter().any(|date| key.starts_with(date)) {
            let is_date = |cell: &str| {
                number(cell).map_or(cell.contains(|c: char| matches!(c, '1'..='9')), |time| time > 0.0)
            };
            (Kind::Record, read(&|cell| is_date(cell).then_some(true)))
        } else if CAUSES.iter().any(|cause| key.ends_with(cause)) {
            let is_cause = |cell: &str| {
                let is_none = ["", "none", "nil", "censored", "losttofollowup"].contains(&&*name_key(cell));
                !(is_none || is_bare(cell) || is_unknown(cell))
            };
            (Kind::Record, read(&|cell| says_dead(cell).or(is_cause(cell).then_some(true))))
        } else if column.all_cells().take(5).any(|cell| says_dead(cell).is_some()) {
            (
                if is_status || key.starts_with("death") { Kind::Status } else { Kind::Mention },
                read(&says_dead),
            )
        } else if is_status && !may_mark_censoring(name) {
            let coding = Coding::new(column, samples, None).ok()?;
            (Kind::Code, read(&|cell| coding.seen(cell)))
        } else {
            return None;
        };
        // A time to death that everybody has is the censored time too.
        let is_for_all =
            is_dead.iter().all(|&is_dead| is_dead == Some(true)) && self.clinical.other_half(name).is_none();
        (kind != Kind::Record || !is_for_all).then_some(Witness { name, kind, is_dead })
    }
}

/// Values as one word of a command.
fn quoted(values: &[&str]) -> String {
    let joined = values.join(",");
    let is_plain = joined.chars().all(|c| c.is_alphanumeric() || ",.:_-".contains(c));
    if is_plain { joined } else { format!("'{}'", joined.replace('\'', r"'\''")) }
}
