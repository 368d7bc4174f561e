//! Which samples share a patient, by a clinical column.

use std::collections::HashMap;

use oncograph_core::data::name_key;

use super::clinical::Sheet;
use super::keys::names_patients;
use super::{Log, Sample};

impl Sheet {
    /// Gives samples the patient of the `stated` column or, unless they have a barcode, of one that is named so.
    /// Returns that column's header.
    pub(super) fn name_patients(
        &self,
        samples: &mut [Sample],
        stated: Option<&str>,
        log: &mut Log,
    ) -> Option<String> {
        let is_answer =
            |cell: &String| ["0", "1", "yes", "no", "y", "n", "true", "false"].contains(&&*name_key(cell));
        let (header, cells) = self.records.columns.iter().find(|(header, cells)| match stated {
            Some(stated) => name_key(header) == name_key(stated),
            None => names_patients(header) && !cells.iter().flatten().all(is_answer),
        })?;
        let mut spellings = HashMap::new();
        let named = samples
            .iter_mut()
            .zip(&self.rows)
            .filter(|(sample, _)| stated.is_some() || sample.barcode.is_none());
        for (sample, rows) in named {
            if let Some(patient) = rows.iter().find_map(|&row| cells[row].as_ref()) {
                sample.patient = String::clone(spellings.entry(patient.to_lowercase()).or_insert(patient));
            }
        }
        if !spellings.is_empty() {
            log.note(format!(
                "clinical: samples with the same `{header}` are one patient's, and stay in one fold"
            ));
        }
        Some(header.clone())
    }
}
