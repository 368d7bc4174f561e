//! Ids, headers and labels in the forms in which they are compared.

use oncograph_core::data::{composed, name_key};

/// What GDC and Xena add to a column's name, as in `demographic.vital_status` and `vital_status.diagnoses`.
const SECTIONS: [&str; 7] =
    ["cases", "demographic", "diagnoses", "exposures", "patient", "samples", "treatments"];

const PERSONS: [&str; 9] =
    ["patient", "subject", "donor", "individual", "participant", "person", "pt", "animal", "mouse"];

const LABELS: [&str; 11] =
    ["id", "identifier", "barcode", "submitterid", "uuid", "number", "num", "no", "nr", "code", "name"];

/// An id without what R and spreadsheets change: letter case, the kind of punctuation, and R's `X` before a digit.
pub(super) fn loose_key(id: &str) -> String {
    let id = id.trim();
    let id = id.strip_prefix('X').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(id);
    composed(id).to_lowercase().replace(['.', '_', ' '], "-")
}

/// A header as a key, without the section that GDC adds.
pub(super) fn short_key(header: &str) -> String {
    header.split('.').map(name_key).filter(|part| !SECTIONS.contains(&part.as_str())).collect()
}

/// A label without its letter case and spacing, and a number without its trailing zeros. Signs stay: `ER+` is not `ER-`.
pub(super) fn label_key(label: &str) -> String {
    match label.trim().parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) => composed(&label.split_whitespace().collect::<Vec<_>>().join(" ")).to_lowercase(),
    }
}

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
