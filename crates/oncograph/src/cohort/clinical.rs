//! The clinical tables, joined to the samples by id and never by order.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use oncograph_core::data::{Barcode, Records, composed, name_key};

use oncograph_io::Input;

use super::keys::{loose_key, names_patients, short_key};
use super::{Cohort, Log, Sample};
use crate::study::Study;
use oncograph_core::{Error, Result};
use oncograph_io::words::{count, list};

/// One clinical file.
#[derive(Debug)]
pub(super) struct Sheet {
    pub path: PathBuf,
    pub records: Records,
    /// For each sample of the cohort, its rows.
    pub rows: Vec<Vec<usize>>,
}

/// A column of one file, with its header.
pub(super) type Part<'a> = (&'a Sheet, &'a (String, Vec<Option<String>>));

/// A study's clinical files.
#[derive(Debug, Default)]
pub(super) struct Clinical {
    pub sheets: Vec<Sheet>,
    /// Whether the outcome's columns were found by their names.
    pub found_outcome: bool,
    /// The headers of the columns that say which samples share a patient.
    pub patient_columns: Vec<String>,
}

impl Clinical {
    /// Reads the files, checks that they have the columns that the study names, and completes its outcome.
    pub fn new(study: &mut Study, mut read: impl FnMut(&Input) -> Result<Records>) -> Result<Self> {
        let sheet =
            |input: &Input| Ok(Sheet { path: input.path.clone(), records: read(input)?, rows: Vec::new() });
        let mut clinical =
            Self { sheets: study.clinical.iter().map(sheet).collect::<Result<_>>()?, ..Self::default() };
        let times = study.time.iter().flat_map(|time| clinical.time_names(time));
        let single = [&study.event, &study.class, &study.strata].into_iter().flatten();
        let typed = study.categorical.iter().chain(&study.numeric);
        let others = single
            .chain(&study.covariates)
            .chain(typed)
            .chain(study.reference_where.iter().map(|assignment| &assignment.name));
        for name in times.chain(others.map(String::as_str)) {
            clinical.find(name)?;
        }
        clinical.found_outcome = clinical.complete_outcome(study);
        study.check_outcome()?;
        Ok(clinical)
    }

    /// The columns of every file.
    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.sheets.iter().flat_map(|sheet| sheet.records.columns.iter().map(move |column| (sheet, column)))
    }

    /// The one or more columns of `time`. A comma may also be part of a name.
    pub fn time_names<'n>(&self, time: &'n str) -> Vec<&'n str> {
        if self.find(time).is_ok() { vec![time] } else { time.split(',').map(str::trim).collect() }
    }

    /// The columns that a name means: the closest matches, which within one file must be equal.
    pub fn find(&self, name: &str) -> Result<Vec<Part<'_>>> {
        let by = |key: fn(&str) -> String| {
            let wanted = key(name);
            let found: Vec<Part> = self.parts().filter(|(_, (header, _))| key(header) == wanted).collect();
            (!found.is_empty()).then_some(found)
        };
        let Some(found) = by(composed).or_else(|| by(name_key)).or_else(|| by(short_key)) else {
            let remedy = format!("choose from {}", list(self.parts().map(|(_, (header, _))| header), 40));
            let others = if self.sheets.len() > 1 { " here or in the other clinical files" } else { "" };
            return Err(Error::input(
                &self.sheets[0].path,
                format!("there is no column `{name}`{others}"),
                remedy,
            ));
        };
        match found.windows(2).find(|pair| std::ptr::eq(pair[0].0, pair[1].0) && pair[0].1.1 != pair[1].1.1) {
            Some(pair) => {
                let problem = format!("`{name}` could be `{}` or `{}`", pair[0].1.0, pair[1].1.0);
                Err(Error::input(&pair[0].0.path, problem, "give the exact name, or rename all but one"))
            }
            None => Ok(found),
        }
    }

    /// Gives each sample its rows of each file. Files of patients come last, as others may name a sample's patient.
    pub fn attach(&mut self, samples: &mut [Sample], patient: Option<&str>, log: &mut Log) -> Result<()> {
        let is_ids =
            |name: &str| self.sheets.iter().any(|sheet| name_key(&sheet.records.id_column) == name_key(name));
        let stated = match patient.map(|name| (name, self.find(name))) {
            None => None,
            Some((_, Ok(parts))) => Some(parts[0].1.0.clone()),
            Some((name, Err(_))) if is_ids(name) => Some(name.to_owned()),
            Some((_, Err(error))) => return Err(error),
        };
        let is_stated =
            |header: &str| stated.as_ref().is_some_and(|stated| name_key(stated) == name_key(header));
        let is_of_patients = |header: &str| is_stated(header) || names_patients(header);
        self.sheets.sort_by_key(|sheet| is_of_patients(&sheet.records.id_column));
        for sheet in &mut self.sheets {
            sheet.attach(samples, &is_of_patients, log)?;
            self.patient_columns.extend(sheet.name_patients(samples, stated.as_deref(), log));
        }
        Ok(())
    }

    /// Whether any file has a row for a sample.
    pub fn has(&self, sample: usize) -> bool {
        self.sheets.iter().any(|sheet| !sheet.rows[sample].is_empty())
    }
}

impl Sheet {
    fn attach(
        &mut self,
        samples: &[Sample],
        is_of_patients: &dyn Fn(&str) -> bool,
        log: &mut Log,
    ) -> Result<()> {
        let Records { id_column, ids, columns, .. } = &self.records;
        let joined = |rows: &[Vec<usize>]| rows.iter().filter(|rows| !rows.is_empty()).count();
        let by = |header: &'_ String, ids: Vec<&str>| {
            (header.clone(), rows_of(samples, &ids, is_of_patients(header)))
        };
        let mut best = by(id_column, ids.iter().map(String::as_str).collect());
        if joined(&best.1) == 0 {
            // The data may go by other ids, such as GEO's titles. Numbers could match by chance.
            let texts = columns
                .iter()
                .filter(|(_, cells)| cells.iter().flatten().all(|id| id.parse::<f64>().is_err()));
            let mut others = texts.map(|(header, cells)| {
                by(header, cells.iter().map(|id| id.as_deref().unwrap_or_default()).collect())
            });
            best = others.find(|(_, rows)| 2 * joined(rows) > samples.len()).ok_or_else(|| {
                let (listed, others) = (list(ids, 2), list(samples.iter().map(|sample| &sample.id), 2));
                let problem =
                    format!("none of its ids in `{id_column}` ({listed}) is a sample of the data ({others})");
                Error::input(
                    &self.path,
                    problem,
                    "put the ids that head the matrix's columns in its first column",
                )
            })?;
        }
        let (header, rows) = best;
        let all = count(samples.len(), "sample");
        log.note(format!("{}: joined by `{header}` to {} of {all}", self.path.display(), joined(&rows)));
        self.rows = rows;
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Match {
    Exact,
    Sample,
    Patient,
}

/// Each sample's positions in `ids`: those with its own id, else with another spelling of it, else its patient's.
fn rows_of(samples: &[Sample], ids: &[&str], are_patients: bool) -> Vec<Vec<usize>> {
    let mut rows_by_key: HashMap<(Match, String), Vec<usize>> = HashMap::new();
    for (row, &id) in ids.iter().enumerate() {
        let key = match Barcode::parse(id) {
            Some(barcode) if barcode.sample_type.is_some() => (Match::Sample, barcode.sample()),
            Some(barcode) => (Match::Patient, barcode.patient),
            None => (Match::Sample, loose_key(id)),
        };
        rows_by_key.entry(key).or_default().push(row);
        rows_by_key.entry((Match::Exact, id.to_owned())).or_default().push(row);
    }
    let sample_ids: HashSet<&str> = samples.iter().map(|sample| sample.id.as_str()).collect();
    let rows = |sample: &Sample| {
        let id = if are_patients && sample.barcode.is_none() { &sample.patient } else { &sample.id };
        let key = sample.barcode.as_ref().map_or_else(|| loose_key(id), Barcode::sample);
        let keys =
            [(Match::Exact, id.clone()), (Match::Sample, key), (Match::Patient, sample.patient.clone())];
        // A patient whom a sample sheet names has no barcode in this table.
        let by_case = || {
            sample
                .barcode
                .as_ref()
                .and_then(|_| rows_by_key.get(&(Match::Sample, loose_key(&sample.patient))))
        };
        let mut rows =
            keys.iter().find_map(|key| rows_by_key.get(key)).or_else(by_case).cloned().unwrap_or_default();
        if sample.barcode.is_none() {
            // `s-1` must not borrow the row of a different sample called `S-1`.
            rows.retain(|&row| ids[row] == id || !sample_ids.contains(ids[row]));
        }
        rows
    };
    samples.iter().map(rows).collect()
}

impl Cohort {
    /// Whether a sample has a row in any clinical table.
    pub fn has_clinical(&self, sample: usize) -> bool {
        self.clinical.has(sample)
    }

    /// The rows of the clinical tables that belong to no sample of any layer, in the order of their ids.
    pub fn samples_without_data(&self) -> Vec<Sample> {
        let mut ids = BTreeSet::new();
        for sheet in &self.clinical.sheets {
            let joined: HashSet<usize> = sheet.rows.iter().flatten().copied().collect();
            ids.extend(
                sheet
                    .records
                    .ids
                    .iter()
                    .zip(0..)
                    .filter(|(_, row)| !joined.contains(row))
                    .map(|entry| entry.0),
            );
        }
        ids.into_iter().map(|id| Sample::without_data(id)).collect()
    }
}
