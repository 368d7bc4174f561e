//! The outcome that a study names, from the clinical table.

use std::collections::BTreeMap;

use oncograph_core::data::{Classes, Outcome, Response, Survival};
use oncograph_core::{Result, ensure};

use super::endpoint::Endpoint;
use super::keys::label_key;
use super::{Cohort, Selection};
use crate::study::{Horizon, Study};
use oncograph_io::words::{count, list};
use oncograph_results::statements::Patients;

/// More classes than this are ids or measurements that were named by mistake.
const MOST_CLASSES: usize = 50;

impl Cohort {
    /// The outcome and covariates of the selected samples, for a model that predicts. Those without an outcome leave
    /// the selection. Missing values in the covariates stay, to be filled from training patients.
    pub fn response(&self, selection: &mut Selection) -> Result<Response> {
        let outcome = self.outcome(selection)?;
        let patients = self.patient_numbers(&selection.used);
        Ok(Response { outcome, covariates: self.covariates(&selection.used)?, patients })
    }

    pub(super) fn outcome(&self, selection: &mut Selection) -> Result<Outcome> {
        self.exclude_duplicates(selection);
        let study = &self.study;
        match (&study.class, &study.time, &study.event) {
            (Some(class), ..) => Ok(Outcome::Classes(self.classes(class, selection)?)),
            (_, Some(time), Some(event)) => match (self.survival(time, event, selection)?, study.horizon) {
                (survival, Some(horizon)) => Ok(Outcome::Classes(two_groups(&survival, horizon, selection)?)),
                (survival, None) => Ok(Outcome::Survival(survival)),
            },
            _ => Err(self.lacks_outcome()),
        }
    }

    /// Whether the outcome was found by its columns' names, and not asked for.
    pub(crate) fn outcome_was_found(&self) -> bool {
        self.clinical.found_outcome
    }

    /// Whether the outcome is overall survival, by the names of both its columns.
    pub(crate) fn has_overall_survival(&self) -> bool {
        let Study { time, event, event_value, .. } = &self.study;
        let mut by_time = Study { time: time.clone(), ..Study::default() };
        time.is_some()
            && event_value.is_none()
            && event.as_deref().is_some_and(|event| Endpoint::of(event) == Endpoint::Death)
            && self.clinical.complete_outcome(&mut by_time)
    }

    /// For each of some samples, a number that only those of the same patient share.
    pub(crate) fn patient_numbers(&self, samples: &[usize]) -> Vec<usize> {
        let mut numbers = BTreeMap::new();
        let mut number = |&sample: &usize| {
            let next = numbers.len();
            *numbers.entry(&self.samples[sample].patient).or_insert(next)
        };
        samples.iter().map(&mut number).collect()
    }

    /// Who is analysed.
    pub fn describe(&self, response: &Response, selection: &Selection) -> Patients {
        let (events, classes) = match &response.outcome {
            Outcome::Survival(survival) => (Some(survival.observed()), Vec::new()),
            Outcome::Classes(classes) => (None, classes.names.iter().cloned().zip(classes.sizes()).collect()),
        };
        let (samples, patients) = (selection.used.len(), response.by_patient().len());
        Patients { samples, patients, events, classes, left_out: selection.left_out() }
    }

    fn classes(&self, name: &str, selection: &mut Selection) -> Result<Classes> {
        self.require_column(name, selection)?;
        let column = self.clinical_column(name)?;
        let (names, labels) = column.levels(&selection.used)?;
        let mut classes = Classes { names, labels: labels.into_iter().flatten().collect() };
        let shown = list(&classes.names, 10);
        let fault =
            |problem: &str, remedy| Err(column.fault(format!("`{}` has {problem}", column.name), remedy));
        if classes.names.len() < 2 {
            return fault(
                &format!("fewer than two classes among the patients ({shown})"),
                "choose another ⟨class⟩",
            );
        }
        if let Some(wanted) = &self.study.positive {
            let Some(positive) = classes.names.iter().position(|name| label_key(name) == label_key(wanted))
            else {
                return fault(
                    &format!("no class `{wanted}`, only {shown}"),
                    "choose one of them as ⟨positive⟩",
                );
            };
            let rest = if classes.names.len() == 2 {
                classes.names[1 - positive].clone()
            } else {
                format!("not {wanted}")
            };
            let labels = classes.members(positive).into_iter().map(usize::from).collect();
            classes = Classes { names: vec![rest, classes.names[positive].clone()], labels };
        }
        if classes.names.len() > MOST_CLASSES {
            return fault(
                &format!("over {MOST_CLASSES} classes ({shown})"),
                "choose a column of categories as ⟨class⟩",
            );
        }
        if let Some(class) = classes.sizes().iter().position(|&size| size < 2) {
            let problem = format!("only one patient in the class `{}`", classes.names[class]);
            return fault(
                &problem,
                "merge or remove that class, or set one class against the rest with ⟨positive⟩",
            );
        }
        if let [negative, positive] = &classes.names[..] {
            self.note(format!("outcome: `{}`, with `{positive}` set against `{negative}`", column.name));
        }
        Ok(classes)
    }
}

/// Kim's groups: poor if the event came within the horizon, good if followed beyond it.
fn two_groups(survival: &Survival, horizon: Horizon, selection: &mut Selection) -> Result<Classes> {
    let group =
        |(&days, &seen): (&f64, &bool)| if days > horizon.days() { Some(0) } else { seen.then_some(1) };
    let groups: Vec<Option<usize>> = survival.days.iter().zip(&survival.events).map(group).collect();
    let mut in_order = groups.iter();
    selection.exclude(|_| in_order.next()?.is_none().then(|| format!("followed for less than {horizon}")));
    let classes =
        Classes { names: vec!["good".into(), "poor".into()], labels: groups.into_iter().flatten().collect() };
    let sizes = classes.sizes();
    ensure!(
        sizes.iter().all(|&size| size >= 2),
        "a horizon of {horizon} leaves {} with an event before it and {} followed beyond it; choose another ⟨horizon⟩, or check ⟨time_unit⟩",
        count(sizes[1], "patient"),
        sizes[0]
    );
    Ok(classes)
}
