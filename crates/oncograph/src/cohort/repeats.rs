//! The samples of a test of association, which must be independent or in pairs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use oncograph_core::data::{Classes, Outcome, Response};
use oncograph_core::{Result, differential, ensure};

use super::{Cohort, Selection};
use oncograph_io::words::count;

const REPEATED: &str = "another sample of the patient is used";

impl Cohort {
    /// The outcome and covariates for a test of association. As in R, it uses those who have every covariate. Each
    /// patient counts once, unless most patients are in several classes: those are then compared with themselves, by
    /// one sample in each class and a term for each patient.
    pub(crate) fn independent_response(&self, selection: &mut Selection) -> Result<Response> {
        self.require_covariates(selection)?;
        let is_paired = match self.outcome(selection)? {
            Outcome::Classes(classes) => self.settle_classes(&classes, selection)?,
            Outcome::Survival(_) => {
                self.keep_one_for_each_patient(selection);
                false
            }
        };
        let mut response = self.response(selection)?;
        if is_paired {
            for (number, samples) in response.by_patient().iter().enumerate().skip(1) {
                let indicator = (0..selection.used.len()).map(|sample| f64::from(samples.contains(&sample)));
                response.covariates.columns.push(indicator.collect());
                response.covariates.names.push(format!("patient {}", number + 1));
            }
        }
        differential::check(&response)?;
        Ok(response)
    }

    /// Keeps each patient's first sample.
    pub(crate) fn keep_one_for_each_patient(&self, selection: &mut Selection) {
        let mut seen = HashSet::new();
        selection.exclude(|sample| (!seen.insert(&self.samples[sample].patient)).then(|| REPEATED.into()));
    }

    /// Leaves one sample of each patient, or in a paired design one of each patient and class. Says if it is paired.
    fn settle_classes(&self, classes: &Classes, selection: &mut Selection) -> Result<bool> {
        let mut patients: BTreeMap<&String, Vec<(usize, usize)>> = BTreeMap::new();
        for (&sample, &class) in selection.used.iter().zip(&classes.labels) {
            patients.entry(&self.samples[sample].patient).or_default().push((sample, class));
        }
        let classes_of =
            |samples: &[(usize, usize)]| samples.iter().map(|&(_, class)| class).collect::<BTreeSet<_>>();
        let crossing: Vec<_> = patients
            .values()
            .map(|samples| classes_of(samples))
            .filter(|classes| classes.len() > 1)
            .collect();
        let is_asked = self.adjusts_for_patient();
        let has_every_class = crossing.iter().flatten().collect::<BTreeSet<_>>().len() == classes.names.len();
        let is_paired =
            crossing.len() >= 2 && has_every_class && (is_asked || 2 * crossing.len() >= patients.len());
        ensure!(
            is_paired || !is_asked || crossing.is_empty(),
            "the patient is a covariate, but too few patients ({}) are in several classes to compare within patients; remove it from ⟨covariates⟩",
            crossing.len()
        );
        let sizes = classes.sizes();
        let mut kept = BTreeMap::new();
        for samples in patients.values() {
            let mut wanted = classes_of(samples);
            if !is_paired {
                // The class of most of their samples, and else the one that has fewer to spare.
                let claim = |&class: &usize| {
                    (samples.iter().filter(|sample| sample.1 == class).count(), Reverse(sizes[class]))
                };
                wanted = wanted.into_iter().max_by_key(claim).into_iter().collect();
            } else if wanted.len() < 2 {
                kept.extend(
                    samples.iter().map(|&(sample, _)| (sample, Some("the patient is in one class only"))),
                );
                continue;
            }
            kept.extend(
                samples.iter().map(|(sample, class)| (*sample, (!wanted.remove(class)).then_some(REPEATED))),
            );
        }
        selection.exclude(|sample| kept[&sample].map(str::to_owned));
        if is_paired {
            self.note(format!(
                "the design is paired: classes are compared within each of {}, which adjusts for all that a patient's samples share",
                count(crossing.len(), "patient")
            ));
        }
        Ok(is_paired)
    }
}
