use std::collections::BTreeMap;

use oncograph_results::schema::Rows;
use oncograph_results::statements::Patients;
use oncograph_results::tables::SampleUse;

use super::{Cohort, Sample};

/// The samples that an analysis uses, and why it leaves out each of the others.
#[derive(Debug, Clone)]
pub struct Selection {
    /// Positions in the samples of the [`Cohort`], ascending.
    pub used: Vec<usize>,
    reasons: Vec<Option<String>>,
}

impl Selection {
    /// All of a cohort's samples.
    pub fn new(samples: usize) -> Self {
        Self { used: (0..samples).collect(), reasons: vec![None; samples] }
    }

    /// Leaves out each sample for which `reason` gives one.
    pub fn exclude(&mut self, mut reason: impl FnMut(usize) -> Option<String>) {
        self.used.retain(|&sample| {
            self.reasons[sample] = reason(sample);
            self.reasons[sample].is_none()
        });
    }

    /// Why a sample is left out, if it is.
    pub fn reason(&self, sample: usize) -> Option<&str> {
        self.reasons[sample].as_deref()
    }

    /// The samples that either selection uses. For the rest, the reason that is more than their role.
    pub fn union(&self, other: &Self, cohort: &Cohort) -> Self {
        let mut union = Self::new(self.reasons.len());
        union.exclude(|sample| {
            let (first, others) = (self.reasons[sample].as_ref()?, other.reasons[sample].as_ref()?);
            Some(if *first == cohort.samples[sample].role.to_string() { others } else { first }.clone())
        });
        union
    }

    /// How many samples were left out for each reason.
    pub fn left_out(&self) -> Vec<(String, usize)> {
        let mut counts = BTreeMap::new();
        self.reasons.iter().flatten().for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
        counts.into_iter().map(|(reason, samples)| (reason.clone(), samples)).collect()
    }

    /// The same in words.
    pub fn reasons(&self) -> String {
        Patients::reasons(&self.left_out())
    }

    /// The audit table `samples`.
    pub fn table(&self, cohort: &Cohort) -> Rows<SampleUse<'static>> {
        cohort.samples.iter().enumerate().map(|(at, sample)| sample.row(self.reason(at))).collect()
    }
}

impl Sample {
    /// Its row of the audit, where it is left out for this reason or else used.
    pub(crate) fn row<'a>(&'a self, reason: Option<&'a str>) -> SampleUse<'a> {
        let Self { id: sample, patient, role, .. } = self;
        SampleUse {
            sample,
            patient,
            role: *role,
            used: reason.is_none(),
            reason: reason.unwrap_or_default(),
            layers: Vec::new(),
        }
    }
}
