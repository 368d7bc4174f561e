//! Who is in which file, who is used, and how long they were followed.

use std::collections::BTreeMap;

use oncograph_core::data::{Outcome, Response, Survival, Table};
use oncograph_core::stats::{ascending, median};

use crate::Cohort;
use crate::cohort::{LayerKind, Role, Selection};
use crate::words::{count, list, thousands};

/// The name of each layer, and of the clinical tables as one, with whether each sample is in it.
fn presence(cohort: &Cohort) -> Vec<(String, Vec<bool>)> {
    let samples = || 0..cohort.samples.len();
    let layers = cohort.layers.iter();
    let layers =
        layers.map(|layer| (layer.name.clone(), samples().map(|own| layer.column(own).is_some()).collect()));
    let clinical = || ("clinical".to_owned(), samples().map(|own| cohort.has_clinical(own)).collect());
    layers.chain((!cohort.study.clinical.is_empty()).then(clinical)).collect()
}

/// Every sample of any layer, and then the clinical rows that have no data.
pub(super) fn table(cohort: &Cohort, patients: &Selection, summary: &mut Vec<String>) -> Table {
    let expression: Vec<_> =
        cohort.layers.iter().filter(|layer| layer.kind == LayerKind::Expression).collect();
    let used = match &expression[..] {
        [] => patients.clone(),
        layers => patients.union(&cohort.select(Role::Reference, layers), cohort),
    };
    let references = used.used.len() - patients.used.len();
    if references > 0 {
        summary.push(format!("The networks use {}.", count(references, "reference sample")));
    }
    let without_data = cohort.samples_without_data();
    if !without_data.is_empty() {
        let ids = list(without_data.iter().map(|sample| &sample.id), 3);
        summary.push(format!("No layer has data for {} ({ids}).", count(without_data.len(), "clinical id")));
    }
    let samples = || cohort.samples.iter().chain(&without_data);
    let reasons = || {
        let own = (0..cohort.samples.len()).map(|sample| used.reason(sample));
        own.chain(without_data.iter().map(|_| Some("in the clinical table, but in no layer")))
    };
    let table = Table::new()
        .text("sample", samples().map(|sample| &sample.id))
        .text("patient", samples().map(|sample| &sample.patient))
        .text("role", samples().map(|sample| sample.role))
        .flags("used", reasons().map(|reason| reason.is_none()))
        .text("reason", reasons().map(Option::unwrap_or_default));
    presence(cohort).into_iter().enumerate().fold(table, |table, (position, (name, present))| {
        let is_clinical = position == cohort.layers.len();
        table
            .flags(&format!("in_{name}"), present.into_iter().chain(without_data.iter().map(|_| is_clinical)))
    })
}

/// How many samples of each role are in exactly each combination of layers.
pub(super) fn overlap(cohort: &Cohort, summary: &mut Vec<String>) -> Table {
    let (presence, mut counts) = (presence(cohort), BTreeMap::new());
    for (position, sample) in cohort.samples.iter().enumerate().filter(|(_, own)| own.role != Role::Replicate)
    {
        let names = presence.iter().filter(|(_, present)| present[position]).map(|(name, _)| name.as_str());
        *counts.entry((sample.role, names.collect::<Vec<_>>().join(" + "))).or_insert(0) += 1;
    }
    let mut rows: Vec<((Role, String), usize)> = counts.into_iter().collect();
    rows.sort_by_key(|&((role, _), samples)| (role, std::cmp::Reverse(samples)));
    let of_patients = rows.iter().filter(|((role, _), _)| *role == Role::Patient);
    let of_patients =
        of_patients.map(|((_, layers), samples)| format!("{} in {layers}", thousands(*samples)));
    summary.push(format!("Patients' samples: {}.", list(of_patients, 4)));
    Table::new()
        .text("role", rows.iter().map(|((role, _), _)| role))
        .text("layers", rows.iter().map(|((_, layers), _)| layers))
        .counts("samples", rows.iter().map(|(_, samples)| *samples))
}

/// The size of each class, or the events and the follow-up.
pub(super) fn outcome(response: &Response, summary: &mut Vec<String>) -> Table {
    let mut rows = vec![("samples".to_owned(), response.outcome.samples() as f64)];
    match &response.outcome {
        Outcome::Classes(classes) => {
            let sizes = classes.names.iter().zip(classes.sizes());
            rows.extend(sizes.map(|(name, size)| (format!("class {name}"), size as f64)));
        }
        Outcome::Survival(survival) => {
            let events = survival.events.iter().filter(|&&seen| seen).count();
            let (time, follow_up) = (median(survival.days.iter().copied()), median_follow_up(survival));
            let longest = survival.days.iter().copied().fold(0.0, f64::max);
            let measures = [
                ("events", events as f64),
                ("median_days", time),
                ("median_follow_up_days", follow_up),
                ("longest_days", longest),
            ];
            rows.extend(measures.map(|(name, value)| (name.to_owned(), value)));
            let follow_up =
                if follow_up.is_nan() { "not reached".into() } else { format!("{follow_up:.0} days") };
            summary.push(format!(
                "Median follow-up, by reverse Kaplan–Meier: {follow_up}; longest: {longest:.0} days."
            ));
        }
    }
    Table::new().text("measure", rows.iter().map(|row| &row.0)).numbers("value", rows.iter().map(|row| row.1))
}

/// The first time at which the Kaplan–Meier curve of censoring is at or below a half; NaN if it never is.
fn median_follow_up(survival: &Survival) -> f64 {
    let Survival { days, events, .. } = survival;
    let (mut at_risk, mut still_followed) = (days.len(), 1.0);
    for tied in ascending(days).chunk_by(|&a, &b| days[a] == days[b]) {
        still_followed *=
            1.0 - tied.iter().filter(|&&sample| !events[sample]).count() as f64 / at_risk as f64;
        at_risk -= tied.len();
        if still_followed <= 0.5 + 1e-12 {
            return days[tied[0]];
        }
    }
    f64::NAN
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deaths_do_not_shorten_the_follow_up() {
        let days = vec![1.0, 2.0, 3.0, 10.0, 20.0, 30.0];
        // The curve falls to 2/3 on day 10, and to 1/3 on day 20.
        let events = vec![true, true, true, false, false, false];
        assert_eq!(median_follow_up(&Survival::new(days.clone(), events)), 20.0);
        assert!(median_follow_up(&Survival::new(days, vec![true; 6])).is_nan());
    }
}
