//! Clinical columns as numbers that a model can adjust for.

use oncograph_core::data::{Covariates, Encoding, name_key};
use oncograph_core::stats::Basis;
use oncograph_core::{ensure, prep};

use super::Cohort;
use super::clinical::label_key;
use super::column::{ClinicalColumn, number};
use super::events::is_unknown;
use crate::Result;
use crate::words::{count, list};

/// A category with more levels than this is an id, or a column of numbers with a slip in it.
const MOST_LEVELS: usize = 100;

impl Cohort {
    /// The study's covariates for these samples. Gaps stay, to be filled from training patients.
    pub(crate) fn covariates(&self, samples: &[usize]) -> Result<Covariates> {
        let mut covariates = Covariates::default();
        let mut basis = Basis::new(samples.len());
        let times = self.study.time.iter().flat_map(|time| self.clinical.time_names(time));
        let outcome = times.chain(self.study.event.as_deref()).chain(self.study.class.as_deref());
        let outcome = outcome.map(|name| Ok(self.clinical_column(name)?.name)).collect::<Result<Vec<_>>>()?;
        for name in &self.study.covariates {
            let column = self.clinical_column(name)?;
            ensure!(
                !outcome.contains(&column.name),
                "`{}` is the outcome; remove it from --covariates",
                column.name
            );
            let encoding = encoding(&column, samples)?;
            let encoded = encode(&column, &encoding, samples)?;
            let gaps =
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
                return Err(column.fault(problem, "remove it from --covariates"));
            }
            for (name, values) in encoded {
                let mut filled = values.clone();
                prep::fill_with_median(&mut filled);
                if basis.add(&filled).is_none() {
                    let problem =
                        format!("the covariate `{name}` is collinear with {}", list(&covariates.names, 10));
                    return Err(column.fault(problem, "remove one of them from --covariates"));
                }
                covariates.names.push(name);
                covariates.columns.push(values);
            }
            let filled = if gaps > 0 {
                format!("; the median stands in for {}", count(gaps, "missing value"))
            } else {
                String::new()
            };
            let kind = match &encoding {
                Encoding::Numeric => "numeric".into(),
                Encoding::Stage => "stage, as a number from 0 to 4".into(),
                Encoding::Categories(levels) => format!("categories {}", list(levels, 6)),
            };
            self.log_mut().note(format!("covariate `{}`: {kind}{filled}", column.name));
        }
        Ok(covariates)
    }

    /// How each of the study's covariates is read for these samples.
    pub(crate) fn encodings(&self, samples: &[usize]) -> Result<Vec<(String, Encoding)>> {
        let of_name = |name: &String| Ok((name.clone(), encoding(&self.clinical_column(name)?, samples)?));
        self.study.covariates.iter().map(of_name).collect()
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

fn is_called_stage(column: &ClinicalColumn) -> bool {
    name_key(column.name).contains("stage") || name_key(column.name).contains("figo")
}

/// How a column should be read.
fn encoding(column: &ClinicalColumn, samples: &[usize]) -> Result<Encoding> {
    let (levels, _) = column.levels(samples)?;
    let words = levels.iter().filter(|level| number(level).is_none()).count();
    // Many different numbers and a few words are measurements with slips, which must not become categories.
    if words == 0 || (levels.len() > 10 && words * 5 <= levels.len()) {
        return Ok(Encoding::Numeric);
    }
    if levels.iter().all(|level| stage(level, is_called_stage(column)).is_some()) {
        return Ok(Encoding::Stage);
    }
    if levels.len() > MOST_LEVELS.min(samples.len() / 2).max(2) {
        let problem =
            format!("the covariate `{}` has {} categories ({})", column.name, levels.len(), list(&levels, 3));
        return Err(column.fault(problem, "merge them, or remove it from --covariates"));
    }
    Ok(Encoding::Categories(levels))
}

/// A column's one or more named columns of numbers.
fn encode(
    column: &ClinicalColumn,
    encoding: &Encoding,
    samples: &[usize],
) -> Result<Vec<(String, Vec<f64>)>> {
    let values = match encoding {
        // A model that was trained on stages as numbers may meet them as words.
        Encoding::Numeric => column.parse(samples, "a number, as the others are", |cell| {
            number(cell).or_else(|| stage(cell, true).filter(|_| is_called_stage(column)))
        })?,
        Encoding::Stage => column.parse(samples, "a stage", |cell| stage(cell, true))?,
        Encoding::Categories(levels) => {
            let position = |cell: &str| levels.iter().position(|level| label_key(level) == label_key(cell));
            let labels = column.parse(samples, &format!("one of {}", list(levels, 10)), position)?;
            let indicator = |level: usize| {
                let values =
                    labels.iter().map(|label| label.map_or(f64::NAN, |label| f64::from(label == level)));
                (format!("{}={}", column.name, levels[level]), values.collect())
            };
            return Ok((1..levels.len()).map(indicator).collect());
        }
    };
    Ok(vec![(column.name.to_owned(), values.iter().map(|value| value.unwrap_or(f64::NAN)).collect())])
}

/// `Stage IIB` is 2. `Stage X` means that it could not be assessed, and is NaN, as is melanoma's `I/II NOS`.
fn stage(label: &str, is_called_stage: bool) -> Option<f64> {
    let key = name_key(label);
    let code = key.strip_prefix("stage").or(is_called_stage.then_some(&key));
    if is_unknown(code.unwrap_or(&key)) || key.ends_with("iiinos") && label.contains('/') {
        return Some(f64::NAN);
    }
    let code = code?.trim_end_matches("nos");
    if code == "x" {
        return Some(f64::NAN);
    }
    let numerals = [
        ("iv", 4),
        ("iii", 3),
        ("ii", 2),
        ("i", 1),
        ("tis", 0),
        ("0", 0),
        ("1", 1),
        ("2", 2),
        ("3", 3),
        ("4", 4),
    ];
    let (rest, number) =
        numerals.iter().find_map(|(numeral, number)| Some((code.strip_prefix(numeral)?, number)))?;
    let is_substage = rest.is_empty()
        || ["a", "b", "c", "d", "e", "s", "is"].contains(&rest.trim_end_matches(['1', '2', '3']));
    is_substage.then_some(f64::from(*number))
}

#[cfg(test)]
mod tests {
    use super::stage;

    #[test]
    fn stages_are_numbers() {
        for (label, number) in
            [("Stage IIB", 2.0), ("STAGE IV", 4.0), ("stage ia1", 1.0), ("Stage 0", 0.0), ("Stage IIIC", 3.0)]
        {
            assert_eq!(stage(label, false), Some(number), "{label}");
        }
        for label in ["Stage X", "Unknown", "Stage Unknown", "I/II NOS", "Not Reported"] {
            assert!(stage(label, false).unwrap().is_nan(), "{label}");
        }
        assert_eq!(
            (stage("IIb", true), stage("IIb", false), stage("invasive", true)),
            (Some(2.0), None, None)
        );
    }
}
