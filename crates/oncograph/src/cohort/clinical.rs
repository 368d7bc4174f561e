//! The clinical table, joined to the samples by id and never by order.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oncograph_core::data::{Barcode, Records, name_key};

use super::samples::loose_key;
use super::{Cohort, Log, Sample, Selection};
use crate::error::invalid;
use crate::words::{count, list};
use crate::{Error, Result, Study};

/// Headers of the column that says which samples share a patient.
const PATIENT_COLUMNS: [&str; 12] = [
    "patient",
    "patientid",
    "patientidentifier",
    "caseid",
    "subject",
    "subjectid",
    "donor",
    "donorid",
    "individual",
    "individualid",
    "participant",
    "participantid",
];

#[derive(Debug)]
pub(super) struct Clinical {
    path: PathBuf,
    records: Records,
}

impl Clinical {
    /// Checks that the table has the columns that the study names.
    pub fn new(path: &Path, records: Records, study: &Study) -> Result<Self> {
        let clinical = Self { path: path.into(), records };
        let single = [&study.time, &study.event, &study.class, &study.strata].into_iter().flatten();
        for name in
            single.chain(&study.covariates).chain(study.reference_where.iter().map(|wanted| &wanted.name))
        {
            clinical.find(name)?;
        }
        Ok(clinical)
    }

    fn find(&self, name: &str) -> Result<usize> {
        let headers = || self.records.columns.iter().map(|(header, _)| header);
        let matching = |is_same: &dyn Fn(&str) -> bool| {
            headers().enumerate().filter(|(_, header)| is_same(header)).map(|(i, _)| i).collect::<Vec<_>>()
        };
        let exact = matching(&|header| header == name);
        let found =
            if exact.is_empty() { matching(&|header| name_key(header) == name_key(name)) } else { exact };
        let cells = |column: usize| &self.records.columns[column].1;
        match found[..] {
            [] => {
                let remedy = format!("choose from {}", list(headers(), 40));
                Err(Error::input(&self.path, format!("there is no column `{name}`"), remedy))
            }
            [first, ..] if found.iter().all(|&other| cells(other) == cells(first)) => Ok(first),
            _ => Err(Error::input(
                &self.path,
                format!("several columns could be `{name}`"),
                "rename all but one",
            )),
        }
    }

    /// Gives each sample its rows: those with its own id, else with another spelling of it, else its patient's.
    pub fn attach(&self, samples: &mut [Sample], log: &mut Log) -> Result<()> {
        let ids = &self.records.ids;
        let mut rows_by_key: HashMap<(Match, String), Vec<usize>> = HashMap::new();
        for (row, id) in ids.iter().enumerate() {
            let key = match Barcode::parse(id) {
                Some(barcode) if barcode.sample_type.is_some() => (Match::Sample, barcode.sample()),
                Some(barcode) => (Match::Patient, barcode.patient),
                None => (Match::Sample, loose_key(id)),
            };
            rows_by_key.entry(key).or_default().push(row);
            rows_by_key.entry((Match::Exact, id.clone())).or_default().push(row);
        }
        let sample_ids: std::collections::HashSet<String> =
            samples.iter().map(|sample| sample.id.clone()).collect();
        for sample in samples.iter_mut() {
            let key = sample.barcode.as_ref().map_or_else(|| loose_key(&sample.id), Barcode::sample);
            let keys = [
                (Match::Exact, sample.id.clone()),
                (Match::Sample, key),
                (Match::Patient, sample.patient.clone()),
            ];
            sample.clinical_rows =
                keys.iter().find_map(|key| rows_by_key.get(key)).cloned().unwrap_or_default();
            if sample.barcode.is_none() {
                // `s-1` must not borrow the row of a different sample called `S-1`.
                sample.clinical_rows.retain(|&row| ids[row] == sample.id || !sample_ids.contains(&ids[row]));
            }
        }
        let joined = samples.iter().filter(|sample| !sample.clinical_rows.is_empty()).count();
        if joined == 0 {
            let (own, others) = (list(ids, 2), list(samples.iter().map(|sample| &sample.id), 2));
            let problem = format!(
                "none of its ids in `{}` ({own}) is a sample of the data ({others})",
                self.records.id_column
            );
            return Err(Error::input(
                &self.path,
                problem,
                "put the ids that head the matrix's columns in its first column",
            ));
        }
        log.note(format!(
            "clinical: joined by `{}` to {} of {}",
            self.records.id_column,
            joined,
            count(samples.len(), "sample")
        ));
        self.name_patients(samples, log);
        Ok(())
    }

    fn name_patients(&self, samples: &mut [Sample], log: &mut Log) {
        let is_patient = |header: &str| PATIENT_COLUMNS.contains(&name_key(header).as_str());
        let Some((header, cells)) = self.records.columns.iter().find(|(header, _)| is_patient(header)) else {
            return;
        };
        for sample in samples.iter_mut().filter(|sample| sample.barcode.is_none()) {
            if let Some(patient) = sample.clinical_rows.iter().find_map(|&row| cells[row].as_ref()) {
                sample.patient = patient.clone();
                log.note(format!(
                    "clinical: samples with the same `{header}` are one patient's, and stay in one fold"
                ));
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Match {
    Exact,
    Sample,
    Patient,
}

/// A label without its letter case and spacing, and a number without its trailing zeros. Signs stay: `ER+` is not `ER-`.
pub(super) fn label_key(label: &str) -> String {
    match label.trim().parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) => label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
    }
}

/// One clinical column, looked up by the cohort's samples.
pub(super) struct ClinicalColumn<'a> {
    pub name: &'a str,
    cells: &'a [Option<String>],
    clinical: &'a Clinical,
    samples: &'a [Sample],
}

impl<'a> ClinicalColumn<'a> {
    pub fn file(&self) -> std::path::Display<'a> {
        self.clinical.path.display()
    }

    /// The cell of each sample. Where a sample has several rows, they must agree.
    pub fn cells(&self, samples: &[usize]) -> Result<Vec<Option<&'a str>>> {
        let cell = |&sample: &usize| {
            let rows = self.samples[sample].clinical_rows.iter();
            let mut given = rows.filter_map(|&row| Some((row, self.cells[row].as_deref()?)));
            let Some((row, first)) = given.next() else { return Ok(None) };
            match given.find(|(_, other)| label_key(other) != label_key(first)) {
                None => Ok(Some(first)),
                Some((other_row, other)) => {
                    let (id, line) = (&self.samples[sample].id, self.clinical.records.lines[row]);
                    let problem =
                        format!("`{}` of {id} is `{other}` here, but `{first}` on line {line}", self.name);
                    Err(self.fault_at(other_row, problem, "keep one row for each sample"))
                }
            }
        };
        samples.iter().map(cell).collect()
    }

    /// Each sample's cell as `parse` reads it; a cell that it cannot read is not `expected`.
    pub fn parse<T>(
        &self,
        samples: &[usize],
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let read = |(&sample, cell): (&usize, Option<&str>)| {
            let Some(cell) = cell else { return Ok(None) };
            parse(cell).map(Some).ok_or_else(|| {
                let problem = format!("`{cell}` in column `{}` is not {expected}", self.name);
                self.fault_at(
                    self.samples[sample].clinical_rows[0],
                    problem,
                    "correct it, or write NA if it is unknown",
                )
            })
        };
        samples.iter().zip(self.cells(samples)?).map(read).collect()
    }

    /// The distinct labels in order, numbers by value, and each sample's position among them.
    pub fn levels(&self, samples: &[usize]) -> Result<(Vec<String>, Vec<Option<usize>>)> {
        let cells = self.cells(samples)?;
        let mut levels: Vec<(String, &str)> =
            cells.iter().flatten().map(|&cell| (label_key(cell), cell)).collect();
        let number = |key: &str| key.parse::<f64>().unwrap_or(f64::INFINITY);
        levels.sort_by(|a, b| number(&a.0).total_cmp(&number(&b.0)).then_with(|| a.cmp(b)));
        levels.dedup_by(|a, b| a.0 == b.0);
        let positions: HashMap<&str, usize> = levels.iter().map(|(key, _)| key.as_str()).zip(0..).collect();
        let labels = cells.iter().map(|cell| cell.map(|cell| positions[label_key(cell).as_str()])).collect();
        Ok((levels.iter().map(|(_, spelling)| (*spelling).to_owned()).collect(), labels))
    }

    pub fn fault(&self, problem: String, remedy: &str) -> Error {
        Error::input(&self.clinical.path, problem, remedy)
    }

    fn fault_at(&self, row: usize, problem: String, remedy: &str) -> Error {
        self.fault(problem, remedy).at(self.clinical.records.lines[row], None)
    }
}

impl Cohort {
    pub(super) fn clinical_column(&self, name: &str) -> Result<ClinicalColumn<'_>> {
        let clinical =
            self.clinical.as_ref().ok_or_else(|| invalid(format!("the column `{name}` needs --clinical")))?;
        let (name, cells) = &clinical.records.columns[clinical.find(name)?];
        Ok(ClinicalColumn { name, cells, clinical, samples: &self.samples })
    }

    /// The distinct labels of a clinical column, and each sample's position among them.
    pub fn clinical_levels(
        &self,
        name: &str,
        samples: &[usize],
    ) -> Result<(Vec<String>, Vec<Option<usize>>)> {
        self.clinical_column(name)?.levels(samples)
    }

    /// Leaves out the samples that have nothing in a clinical column.
    pub fn require_column(&self, name: &str, selection: &mut Selection) -> Result<()> {
        let column = self.clinical_column(name)?;
        let mut cells = column.cells(&selection.used)?.into_iter();
        selection.exclude(|sample| match cells.next().flatten() {
            Some(_) => None,
            None if self.samples[sample].clinical_rows.is_empty() => Some("not in the clinical table".into()),
            None => Some(format!("no {}", column.name)),
        });
        Ok(())
    }
}
