use std::collections::BTreeMap;

use oncograph_core::data::Table;

use super::Cohort;
use crate::words::thousands;

/// The samples that an analysis uses, and why it leaves out each of the others.
#[derive(Debug, Clone)]
pub struct Selection {
    /// Positions in [`Cohort::samples`], ascending.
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
            let (own, others) = (self.reasons[sample].as_ref()?, other.reasons[sample].as_ref()?);
            Some(if *own == cohort.samples[sample].role.to_string() { others } else { own }.clone())
        });
        union
    }

    /// How many samples were left out for each reason, as `reference: 113; no survival time: 2`.
    pub fn reasons(&self) -> String {
        let mut counts = BTreeMap::new();
        self.reasons.iter().flatten().for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
        counts.iter().map(|(reason, &n)| format!("{reason}: {}", thousands(n))).collect::<Vec<_>>().join("; ")
    }

    /// The audit table `samples`.
    pub fn table(&self, cohort: &Cohort) -> Table {
        Table::new()
            .text("sample", cohort.samples.iter().map(|sample| &sample.id))
            .text("patient", cohort.samples.iter().map(|sample| &sample.patient))
            .text("role", cohort.samples.iter().map(|sample| sample.role))
            .flags("used", self.reasons.iter().map(Option::is_none))
            .text("reason", self.reasons.iter().map(|reason| reason.as_deref().unwrap_or_default()))
    }
}
