//! Normals and metastases that a clinical column marks, or the ends of the ids, as in `P7_N` and `P7_T`.

use std::collections::{BTreeSet, HashSet};

use oncograph_core::data::{Tissue, name_key};

use super::keys::short_key;
use super::{Cohort, Role};
use oncograph_io::words::count;

/// In a column with such a name, `normal` is a tissue. Elsewhere it may be a subtype, a karyotype or a weight.
const TISSUE_COLUMNS: &str = "tissue tissuetype tissuesource tissuestatus sampletype samplesource specimen specimentype \
    sourcename tumornormal tumournormal";
/// Here too, unless its other labels are those of a subtype or a level.
const DIAGNOSIS_COLUMNS: &str =
    "group samplegroup condition type diagnosis disease diseasestate histology pathology";
const NO_DIAGNOSES: &str =
    "luma lumb luminal basal her2 claudin high low elevated obese abnormal mutant mutated";
/// In a column with such a word in its name, `control` beside `cancer vaccine` is no tissue.
const OTHER_COLUMNS: &str = "arm treat therap drug history family margin response";
const NORMAL: &str =
    "normal healthy adjacent nontumo noncancer nonmalignant nonneoplastic paratumo paracancer peritumo";
const TUMOUR: &str =
    "tumor tumour cancer carcinoma primary malignant neoplas glioma blastoma melanoma sarcoma lymphoma";
/// Beside these, `normal` describes a tumour.
const OF_TUMOURS: &str = "like with karyotyp cytogenetic";

/// The tissue that a label names. `control`, `N` and `T` count only beside other labels, so they are for the caller to judge.
fn tissue(label: &str) -> Option<Tissue> {
    let key = name_key(label);
    let has = |stems: &str| stems.split_whitespace().any(|stem| key.contains(stem));
    if has("abnormal") {
        None
    } else if (has(NORMAL) && !has(OF_TUMOURS)) || ["n", "nt", "nat", "control"].contains(&&*key) {
        Some(if has("blood germline buccal") { Tissue::Germline } else { Tissue::Normal })
    } else if has("metasta") && !has("nonmetasta primary") {
        Some(Tissue::Metastasis)
    } else if has("recurr relaps") && !has("nonrecurr primary") {
        Some(Tissue::Recurrence)
    } else {
        (has(TUMOUR) || ["t", "tp"].contains(&&*key)).then_some(Tissue::Primary)
    }
}

/// The tissue of each cell, if the column is one of tissues and has several.
fn tissues(header: &str, cells: &[Option<&str>]) -> Option<Vec<Option<Tissue>>> {
    let name = short_key(header);
    let labels: BTreeSet<String> = cells.iter().flatten().map(|cell| name_key(cell)).collect();
    let is_among = |words: &str| labels.iter().all(|label| words.split(' ').any(|word| word == label));
    let is_of_other =
        OTHER_COLUMNS.split(' ').any(|word| name.starts_with(word) || (word != "arm" && name.contains(word)));
    if labels.len() < 2 || is_of_other {
        return None;
    }
    if is_among("0 1 yes no true false y n") {
        let yes_is_normal = match name.trim_start_matches("is") {
            "normal" => true,
            "tumor" | "tumour" => false,
            _ => return None,
        };
        let is_normal = |cell: &str| ["1", "yes", "true", "y"].contains(&&*name_key(cell)) == yes_is_normal;
        let of_cell = |cell: &str| if is_normal(cell) { Tissue::Normal } else { Tissue::Primary };
        return Some(cells.iter().map(|cell| cell.map(of_cell)).collect());
    }
    let is_of_tissues = TISSUE_COLUMNS.split_whitespace().any(|known| known == name.trim_end_matches("ch1"));
    let has_letters = labels.iter().any(|label| label == "n" || label == "t");
    // Other columns name a patient's fate or therapy in the same words, so there only normals beside tumours count.
    let has = |wanted: Tissue| labels.iter().any(|label| tissue(label) == Some(wanted));
    let has_both = has(Tissue::Normal) && has(Tissue::Primary) && (!has_letters || is_among("n t"));
    let is_of_diagnoses = DIAGNOSIS_COLUMNS.split(' ').any(|known| known == name.trim_end_matches("ch1"))
        && labels.iter().any(|label| label.contains("normal") && tissue(label) == Some(Tissue::Normal))
        && !labels.iter().any(|label| NO_DIAGNOSES.split(' ').any(|word| label.starts_with(word)));
    let is_marked = |tissue: &Tissue| is_of_tissues || matches!(tissue, Tissue::Normal | Tissue::Primary);
    let of_cell = |cell: &Option<&str>| cell.and_then(tissue).filter(is_marked);
    (is_of_tissues || is_of_diagnoses || has_both).then(|| cells.iter().map(of_cell).collect())
}

impl Cohort {
    /// Takes the marked normals out of the patients, and a metastasis or recurrence where the patient has a primary
    /// tumour too. They stay if the study sets them against the others, as a class or with `reference_where`.
    pub(super) fn assign_marked_tissues(&mut self) {
        let has_type = |sample: usize| {
            self.samples[sample].barcode.as_ref().is_some_and(|barcode| barcode.sample_type.is_some())
        };
        let samples: Vec<usize> = (0..self.samples.len())
            .filter(|&sample| self.samples[sample].role == Role::Patient && !has_type(sample))
            .collect();
        let Some((source, tissues)) = self.marked_tissues(&samples) else { return };
        let marked = || samples.iter().copied().zip(&tissues);
        let with_primary: HashSet<&String> = marked()
            .filter(|(_, tissue)| **tissue == Some(Tissue::Primary))
            .map(|(sample, _)| &self.samples[sample].patient)
            .collect();
        let has_other_reference = self.study.reference.is_some() || self.study.reference_where.is_some();
        let role = |(sample, tissue): (usize, &Option<Tissue>)| match *tissue {
            None | Some(Tissue::Primary) => Role::Patient,
            Some(Tissue::Metastasis | Tissue::Recurrence)
                if !with_primary.contains(&self.samples[sample].patient) =>
            {
                Role::Patient
            }
            Some(tissue) => super::samples::role_of_other(tissue, has_other_reference),
        };
        let mut roles: Vec<Role> = marked().map(role).collect();
        if let Some(classes) = self.class_labels(&samples) {
            let of_patients: HashSet<_> = classes
                .iter()
                .zip(&roles)
                .filter(|(_, role)| **role == Role::Patient)
                .map(|(class, _)| *class)
                .collect();
            let compared = roles
                .iter_mut()
                .zip(&classes)
                .filter(|(_, class)| class.is_some() && !of_patients.contains(class));
            compared.for_each(|(role, _)| *role = Role::Patient);
        }
        let others = roles.iter().filter(|&&role| role != Role::Patient).count();
        if others == 0 || others == samples.len() {
            return;
        }
        let references = roles.iter().filter(|&&role| role == Role::Reference).count();
        let used = if references > 0 {
            format!(", and {references} normals among them are the reference")
        } else {
            String::new()
        };
        self.note(format!(
            "by {source}, {} are no patient's primary tumour{used}; ⟨reference_where⟩ or ⟨class⟩ chooses otherwise",
            count(others, "sample")
        ));
        samples.into_iter().zip(roles).for_each(|(sample, role)| self.loading().samples[sample].role = role);
    }

    /// Where `class` would find one class among the tumours, it sets them against the normals that barcodes mark.
    pub(super) fn admit_normals_as_a_class(&mut self) {
        let everyone = Vec::from_iter(0..self.samples.len());
        let has_reference = self.study.reference.is_some() || self.study.reference_where.is_some();
        let Some(classes) = self.class_labels(&everyone).filter(|_| !has_reference) else { return };
        let of_patients =
            self.samples.iter().zip(&classes).filter(|(sample, _)| sample.role == Role::Patient);
        let of_patients: HashSet<usize> = of_patients.filter_map(|(_, class)| *class).collect();
        for (sample, class) in
            self.loading().samples.iter_mut().zip(classes).filter(|_| of_patients.len() == 1)
        {
            if sample.role == Role::Reference && class.is_some_and(|class| !of_patients.contains(&class)) {
                sample.role = Role::Patient;
            }
        }
    }

    /// What marks the tissues, and that of each sample.
    fn marked_tissues(&self, samples: &[usize]) -> Option<(String, Vec<Option<Tissue>>)> {
        let chosen =
            self.study.reference_where.as_ref().and_then(|wanted| self.clinical_column(&wanted.name).ok());
        let is_other = |tissue: &Option<Tissue>| tissue.is_some_and(|tissue| tissue != Tissue::Primary);
        let of_column = |header: &String| {
            let tissues = tissues(header, &self.clinical_column(header).ok()?.cells(samples).ok()?)?;
            tissues.iter().any(is_other).then(|| (format!("the column `{header}`"), tissues))
        };
        let may_mark = |cells: &[Option<String>]| {
            cells.iter().flatten().take(1000).any(|cell| cell.len() < 2 || cell.parse::<f64>().is_err())
        };
        let headers =
            self.clinical.parts().filter(|(_, (_, cells))| may_mark(cells)).map(|(_, (header, _))| header);
        // Classes that are adjusted for the tissue are meant to have every kind.
        let is_adjusted = |header: &&String| {
            let mut covariates =
                self.study.covariates.iter().filter_map(|name| self.clinical_column(name).ok());
            self.study.class.is_some() && covariates.any(|column| column.name == *header)
        };
        let mut headers: Vec<&String> = headers.filter(|header| !is_adjusted(header)).collect();
        headers.sort_by_key(|header| chosen.as_ref().is_none_or(|chosen| chosen.name != *header));
        headers
            .into_iter()
            .find_map(of_column)
            .or_else(|| Some(("the ends of the ids".into(), self.tissues_of_ids(samples)?)))
    }

    /// Ids such as `P7_N` count only if most that end so have a twin such as `P7_T`.
    fn tissues_of_ids(&self, samples: &[usize]) -> Option<Vec<Option<Tissue>>> {
        let endings = [
            ("normal", Tissue::Normal),
            ("tumor", Tissue::Primary),
            ("tumour", Tissue::Primary),
            ("n", Tissue::Normal),
            ("t", Tissue::Primary),
        ];
        let split = |&sample: &usize| {
            let id = self.samples[sample].id.to_lowercase();
            let (stem, tissue) =
                endings.iter().find_map(|&(ending, tissue)| Some((id.strip_suffix(ending)?, tissue)))?;
            (!stem.ends_with(char::is_alphabetic)).then(|| (stem.to_owned(), tissue))
        };
        let parts: Vec<Option<(String, Tissue)>> = samples.iter().map(split).collect();
        let stems = |wanted: Tissue| -> HashSet<&String> {
            parts.iter().flatten().filter(|(_, tissue)| *tissue == wanted).map(|(stem, _)| stem).collect()
        };
        let (normals, tumours) = (stems(Tissue::Normal), stems(Tissue::Primary));
        let is_paired = 2 * normals.intersection(&tumours).count() > normals.len();
        let is_the_rule = 2 * (normals.len() + tumours.len()) > samples.len();
        (is_paired && is_the_rule).then(|| parts.iter().map(|part| Some(part.as_ref()?.1)).collect())
    }

    /// The `class` of some samples as numbers, if the study has one that can be read.
    pub(super) fn class_labels(&self, samples: &[usize]) -> Option<Vec<Option<usize>>> {
        Some(self.clinical_levels(self.study.class.as_ref()?, samples).ok()?.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normals(header: &str, labels: &[&str]) -> Vec<usize> {
        let cells: Vec<Option<&str>> = labels.iter().copied().map(Some).collect();
        let found = tissues(header, &cells).unwrap_or_default();
        (0..found.len()).filter(|&cell| found[cell] == Some(Tissue::Normal)).collect()
    }

    #[test]
    fn normal_tissue_is_told_from_other_normal_things() {
        for (header, labels) in [
            ("sample_type", ["Primary Tumor", "Solid Tissue Normal"]),
            ("tissue:ch1", ["HCC", "adjacent non-tumour liver"]),
            ("group", ["lung adenocarcinoma", "healthy"]),
            ("group", ["IDC", "Normal"]),
            ("TN", ["T", "N"]),
            ("status", ["tumor", "control"]),
            ("is_tumor", ["TRUE", "FALSE"]),
        ] {
            assert_eq!(normals(header, &labels), [1], "{header}");
        }
        for (header, labels) in [
            ("PAM50", ["Basal", "Normal"]),
            ("subtype", ["basal carcinoma", "Normal-like carcinoma"]),
            ("karyotype", ["abnormal", "normal"]),
            ("smoker", ["Y", "N"]),
            ("arm", ["cancer vaccine", "control"]),
            ("type", ["Basal", "Normal"]),
            ("tissue", ["normal", "Normal"]),
        ] {
            assert!(normals(header, &labels).is_empty(), "{header}");
        }
    }
}
