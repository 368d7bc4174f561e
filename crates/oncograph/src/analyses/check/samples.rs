//! Who is in which file, who is used, and how long they were followed.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use oncograph_core::data::Outcome;
use oncograph_core::stats::median;
use oncograph_core::stats::survival::median_follow_up;
use oncograph_results::Results;
use oncograph_results::schema::Each;
use oncograph_results::statements::{Finding, Ids, Patients};
use oncograph_results::tables::{CLINICAL_TABLE, CheckTables, LayerOverlap, OutcomeMeasure, SampleUse};

use crate::cohort::{Cohort, Role, Selection};

/// The name of each layer, and of the clinical tables as one, with whether a sample is in it. `None` is a clinical row
/// without data.
fn presence(cohort: &Cohort, sample: Option<usize>) -> Each<'_, bool> {
    let layers =
        cohort.layers.iter().map(|layer| (&*layer.name, sample.is_some_and(|at| layer.column(at).is_some())));
    let clinical = (CLINICAL_TABLE, sample.is_none_or(|at| cohort.has_clinical(at)));
    layers.chain((!cohort.study.clinical.is_empty()).then_some(clinical)).collect()
}

/// Every sample of any layer, and then the clinical rows that have no data.
pub(super) fn add_samples(results: &mut Results<CheckTables>, cohort: &Cohort, patients: &Selection) {
    let with_normals = |layer| patients.union(&cohort.select(Role::Reference, &[layer]), cohort);
    let used = cohort.expression("").map_or_else(|_| patients.clone(), with_normals);
    let samples = used.used.len() - patients.used.len();
    results.say((samples > 0).then_some(Finding::ReferenceSize { samples }));
    let without_data = cohort.samples_without_data();
    let ids = Ids::new(without_data.iter().map(|sample| &sample.id), 3);
    results.say((!without_data.is_empty()).then_some(Finding::WithoutData { ids }));
    let measured =
        cohort.samples.iter().enumerate().map(|(at, sample)| (sample.row(used.reason(at)), Some(at)));
    let others =
        without_data.iter().map(|sample| (sample.row(Some("in the clinical table, but in no layer")), None));
    results.tables.samples =
        measured.chain(others).map(|(row, at)| SampleUse { layers: presence(cohort, at), ..row }).collect();
}

/// How many samples of each role are in exactly each combination of layers.
pub(super) fn add_overlap(results: &mut Results<CheckTables>, cohort: &Cohort) {
    let mut counts = BTreeMap::new();
    for (at, sample) in cohort.samples.iter().enumerate().filter(|(_, sample)| sample.role != Role::Replicate)
    {
        let names = presence(cohort, Some(at)).into_iter().filter_map(|(name, has)| has.then_some(name));
        *counts.entry((sample.role, names.collect::<Vec<_>>().join(" + "))).or_insert(0) += 1;
    }
    let mut rows: Vec<_> = counts
        .iter()
        .map(|((role, layers), &samples)| LayerOverlap { role: *role, layers, samples })
        .collect();
    rows.sort_by_key(|row| (row.role, Reverse(row.samples)));
    let of_patients = rows.iter().filter(|row| row.role == Role::Patient);
    results.say(Finding::LayerOverlap {
        samples: of_patients.map(|row| (row.layers.into(), row.samples)).collect(),
    });
    results.tables.overlap = rows.into_iter().collect();
}

/// The size of each class, or the events and the follow-up.
pub(super) fn add_outcome(results: &mut Results<CheckTables>, patients: Patients, outcome: &Outcome) {
    let mut rows = vec![(Cow::from("samples"), outcome.samples() as f64)];
    rows.extend(patients.classes.iter().map(|(name, size)| (format!("class {name}").into(), *size as f64)));
    results.say(Finding::Cohort { patients });
    if let Outcome::Survival(survival) = outcome {
        let (follow_up, longest) =
            (median_follow_up(survival), survival.days.iter().copied().fold(0.0, f64::max));
        let values = [survival.observed() as f64, median(survival.days.iter().copied()), follow_up, longest];
        let names = ["events", "median_days", "median_follow_up_days", "longest_days"];
        rows.extend(names.map(Cow::from).into_iter().zip(values));
        results.say(Finding::FollowUp { median: follow_up, longest });
    }
    results.tables.outcome =
        rows.into_iter().map(|(measure, value)| OutcomeMeasure { measure, value }).collect();
}
