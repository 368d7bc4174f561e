//! Clinical columns as numbers that a model can adjust for.

use oncograph_core::data::{Covariates, Encoding};
use oncograph_core::stats::Basis;
use oncograph_core::{Result, ensure};

use super::column::ClinicalColumn;
use super::encoding::{Stated, encode, encoding};
use super::{Cohort, Selection};
use oncograph_io::words::{count, list};

impl Cohort {
    /// The study's covariates for these samples. Missing values stay, to be filled from training patients.
    pub(crate) fn covariates(&self, samples: &[usize]) -> Result<Covariates> {
        let mut covariates = Covariates::default();
        let mut basis = Basis::new(samples.len());
        let times = self.study.time.iter().flat_map(|time| self.clinical.time_names(time));
        let outcome = times.chain(self.study.event.as_deref()).chain(self.study.class.as_deref());
        let outcome = outcome.map(|name| Ok(self.clinical_column(name)?.name)).collect::<Result<Vec<_>>>()?;
        for (name, encoding) in self.encodings(samples)? {
            let column = self.clinical_column(&name)?;
            ensure!(
                !outcome.contains(&column.name),
                "`{}` is the outcome; remove it from ⟨covariates⟩",
                column.name
            );
            let encoded = encode(&column, &encoding, samples)?;
            let unknown =
                encoded.first().map_or(0, |(_, values)| values.iter().filter(|value| value.is_nan()).count());
            let varies = |values: &[f64]| {
                let mut present = values.iter().filter(|value| !value.is_nan());
                present.next().is_some_and(|first| present.any(|value| value != first))
            };
            if !encoded.iter().any(|(_, values)| varies(values)) {
                let problem = format!(
                    "the covariate `{}` is empty or the same for all {}",
                    column.name,
                    count(samples.len(), "patient")
                );
                let has_repeats = !self.clinical.patient_columns.is_empty();
                let cause = if has_repeats {
                    ", or note that a test takes only one sample of a patient in each class"
                } else {
                    ""
                };
                return Err(column.fault(problem, &format!("remove it from ⟨covariates⟩{cause}")));
            }
            for (name, values) in encoded {
                let mut filled = values.clone();
                oncograph_core::stats::fill_with_median(&mut filled);
                if basis.add(&filled).is_none() {
                    let problem =
                        format!("the covariate `{name}` is collinear with {}", list(&covariates.names, 10));
                    return Err(column.fault(problem, "remove one of them from ⟨covariates⟩"));
                }
                covariates.names.push(name);
                covariates.columns.push(values);
            }
            let kind = match &encoding {
                Encoding::Numeric => "numeric".into(),
                Encoding::Stage => "stage, as a number from 0 to 4".into(),
                Encoding::Categories(levels) if levels.iter().all(|level| level.parse::<f64>().is_ok()) => {
                    format!("categories {}; ⟨numeric⟩ would make it a slope", list(levels, 6))
                }
                Encoding::Categories(levels) => format!("categories {}", list(levels, 6)),
            };
            self.note(format!("covariate `{}`: {kind}", column.name));
            if unknown > 0 {
                let unknown = count(unknown, "missing value");
                self.note(format!(
                    "covariate `{}`: in predictions, the training median stands in for {unknown}",
                    column.name
                ));
            }
        }
        Ok(covariates)
    }

    /// Leaves out the samples that lack a covariate. One that nobody has is refused later, by name.
    pub(super) fn require_covariates(&self, selection: &mut Selection) -> Result<()> {
        for (name, encoding) in self.encodings(&selection.used)? {
            let column = self.clinical_column(&name)?;
            let encoded = encode(&column, &encoding, &selection.used)?;
            let Some((_, values)) =
                encoded.first().filter(|(_, values)| values.iter().any(|value| !value.is_nan()))
            else {
                continue;
            };
            let mut values = values.iter();
            selection.exclude(|sample| {
                let reason = if self.has_clinical(sample) {
                    format!("no {}", column.name)
                } else {
                    "not in the clinical table".into()
                };
                values.next()?.is_nan().then_some(reason)
            });
        }
        Ok(())
    }

    /// How each of the study's covariates is read for these samples. The patient is none of them: a test pairs
    /// samples by itself, and a model can learn nothing from an id about a new patient.
    pub(crate) fn encodings(&self, samples: &[usize]) -> Result<Vec<(String, Encoding)>> {
        let mut encodings = Vec::new();
        for name in &self.study.covariates {
            let column = self.clinical_column(name)?;
            if self.is_of_patients(&column) {
                self.note(format!(
                    "`{}` names the patient, so it pairs samples in tests, and is no term of a model",
                    column.name
                ));
            } else {
                encodings.push((name.clone(), encoding(&column, self.stated_kind(&column)?, samples)?));
            }
        }
        Ok(encodings)
    }

    /// Whether the study lists the patient among its covariates.
    pub(super) fn adjusts_for_patient(&self) -> bool {
        let mut columns = self.study.covariates.iter().filter_map(|name| self.clinical_column(name).ok());
        columns.any(|column| self.is_of_patients(&column))
    }

    fn is_of_patients(&self, column: &ClinicalColumn) -> bool {
        self.clinical.patient_columns.iter().any(|header| header == column.name)
    }

    fn stated_kind(&self, column: &ClinicalColumn) -> Result<Option<Stated>> {
        let is_among = |names: &[String]| {
            names.iter().any(|name| self.clinical_column(name).is_ok_and(|named| named.name == column.name))
        };
        let (is_categorical, is_numeric) = (is_among(&self.study.categorical), is_among(&self.study.numeric));
        ensure!(
            !(is_categorical && is_numeric),
            "`{}` is in both ⟨categorical⟩ and ⟨numeric⟩; choose one",
            column.name
        );
        let is_factor = self
            .clinical
            .sheets
            .iter()
            .any(|sheet| sheet.records.categorical.iter().any(|name| name == column.name));
        Ok(is_numeric
            .then_some(Stated::Numeric)
            .or((is_categorical || is_factor).then_some(Stated::Categorical)))
    }

    /// A model's covariates for new samples. One that no clinical table has is missing throughout.
    pub(crate) fn encoded_covariates(
        &self,
        encodings: &[(String, Encoding)],
        samples: &[usize],
    ) -> Result<Vec<Vec<f64>>> {
        let mut columns = Vec::new();
        for (name, encoding) in encodings {
            match self.clinical_column(name) {
                Ok(column) => {
                    columns.extend(encode(&column, encoding, samples)?.into_iter().map(|(_, values)| values))
                }
                Err(_) => columns.extend(vec![vec![f64::NAN; samples.len()]; encoding.columns()]),
            }
        }
        Ok(columns)
    }
}
