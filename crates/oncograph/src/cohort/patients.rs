//! Which samples share a patient, by a clinical column.

use std::collections::HashMap;

use oncograph_core::data::name_key;

use super::clinical::{Sheet, short_key};
use super::{Log, Sample};

const PERSONS: [&str; 9] =
    ["patient", "subject", "donor", "individual", "participant", "person", "pt", "animal", "mouse"];
const LABELS: [&str; 11] =
    ["id", "identifier", "barcode", "submitterid", "uuid", "number", "num", "no", "nr", "code", "name"];

/// Whether a header is that of a column of patients, such as `patient`, `Donor ID` or `bcr_patient_barcode`.
pub(super) fn names_patients(header: &str) -> bool {
    let is_such = |key: &str| {
        let key = key.trim_start_matches("bcr").trim_end_matches("ch1");
        let is_labelled = |stem: &str| key.strip_prefix(stem).is_some_and(|label| LABELS.contains(&label));
        // Alone, `pT` is a stage and `case` the opposite of a control.
        key == "mrn"
            || is_labelled("case")
            || PERSONS.iter().any(|&person| (key == person && key != "pt") || is_labelled(person))
    };
    is_such(&name_key(header)) || is_such(&short_key(header))
}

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

#[cfg(test)]
mod tests {
    use super::names_patients;

    #[test]
    fn columns_of_patients_are_known_by_name() {
        for header in [
            "Patient ID",
            "patient_barcode",
            "bcr_patient_barcode",
            "case_submitter_id",
            "Donor",
            "MRN",
            "pt_no",
        ] {
            assert!(names_patients(header), "{header}");
        }
        for header in ["pT", "case", "patient_age", "sample", "donor_sex", "patient.age", "id"] {
            assert!(!names_patients(header), "{header}");
        }
    }
}
