//! One clinical column, looked up by the cohort's samples.

use std::collections::HashMap;

use super::clinical::{Part, Sheet};
use super::keys::label_key;
use super::{Cohort, Sample, Selection};
use oncograph_core::data::name_key;
use oncograph_core::{Error, Result};

/// A column, which several files may have.
pub(super) struct ClinicalColumn<'a> {
    pub name: &'a str,
    parts: Vec<Part<'a>>,
    samples: &'a [Sample],
}

/// A cell, with its file and row.
pub(super) type Placed<'a> = (&'a str, &'a Sheet, usize);

impl<'a> ClinicalColumn<'a> {
    pub fn file(&self) -> std::path::Display<'a> {
        self.parts[0].0.path.display()
    }

    pub fn of(parts: Vec<Part<'a>>, samples: &'a [Sample]) -> Self {
        Self { name: &parts[0].1.0, parts, samples }
    }

    pub fn id(&self, sample: usize) -> &'a str {
        &self.samples[sample].id
    }

    /// Every value, whether or not its row is a sample's.
    pub fn all_cells(&self) -> impl Iterator<Item = &'a str> {
        self.parts.iter().flat_map(|&(_, (_, cells))| cells.iter().flatten().map(String::as_str))
    }

    /// The cell in the same row as another column's, if that file has this column.
    pub fn cell_beside(&self, (_, sheet, row): Placed) -> Option<Option<&'a str>> {
        let (_, (_, cells)) = self.parts.iter().find(|(other, _)| std::ptr::eq(*other, sheet))?;
        Some(cells[row].as_deref())
    }

    /// A sample's values, from all its rows.
    pub fn given(&self, sample: usize) -> impl Iterator<Item = Placed<'a>> {
        self.parts.iter().flat_map(move |&(sheet, (_, cells))| {
            sheet.rows[sample].iter().filter_map(move |&row| Some((cells[row].as_deref()?, sheet, row)))
        })
    }

    /// The cell of each sample. Where a sample has several rows, they must agree.
    pub fn cells(&self, samples: &[usize]) -> Result<Vec<Option<&'a str>>> {
        let cell = |&sample: &usize| {
            let mut given = self.given(sample);
            let Some((first, sheet, row)) = given.next() else { return Ok(None) };
            let Some(other) = given.find(|(other, ..)| label_key(other) != label_key(first)) else {
                return Ok(Some(first));
            };
            let line = sheet.records.lines.get(row).map(|line| format!(", line {line}")).unwrap_or_default();
            let (name, id, file) = (self.name, &self.samples[sample].id, sheet.path.display());
            let problem = format!("`{name}` of {id} is `{}` here, but `{first}` in {file}{line}", other.0);
            Err(fault_at(other, problem, "keep one value for each sample"))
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
            parse(cell).map(Some).ok_or_else(|| self.misread(sample, cell, expected))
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

    /// The fault of a sample's cell that is not what was `expected`.
    pub fn misread(&self, sample: usize, cell: &str, expected: &str) -> Error {
        let problem = format!("`{cell}` in column `{}` of {} is not {expected}", self.name, self.id(sample));
        let remedy = "correct it, or write NA if it is unknown";
        match self.given(sample).find(|place| place.0 == cell) {
            Some(place) => fault_at(place, problem, remedy),
            None => self.fault(problem, remedy),
        }
    }

    pub fn fault(&self, problem: String, remedy: &str) -> Error {
        Error::input(&self.parts[0].0.path, problem, remedy)
    }

    /// A fault of one sample's cell.
    pub fn fault_of(&self, sample: usize, problem: String, remedy: &str) -> Error {
        match self.given(sample).next() {
            Some(cell) => fault_at(cell, problem, remedy),
            None => self.fault(problem, remedy),
        }
    }
}

pub(super) fn fault_at((_, sheet, row): Placed, problem: String, remedy: &str) -> Error {
    let error = Error::input(&sheet.path, problem, remedy);
    match sheet.records.lines.get(row) {
        Some(&line) => error.at(line, None),
        None => error,
    }
}

/// A cell as a finite number.
pub(super) fn number(cell: &str) -> Option<f64> {
    cell.parse::<f64>().ok().filter(|number| number.is_finite())
}

impl Cohort {
    pub(super) fn clinical_column(&self, name: &str) -> Result<ClinicalColumn<'_>> {
        oncograph_core::ensure!(!self.clinical.sheets.is_empty(), "the column `{name}` needs ⟨clinical⟩");
        Ok(ClinicalColumn::of(self.clinical.find(name)?, &self.samples))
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
        selection.exclude(|sample| match column.given(sample).next() {
            Some(_) => None,
            None if !self.has_clinical(sample) => Some("not in the clinical table".into()),
            None => Some(format!("no {}", column.name)),
        });
        Ok(())
    }
}

pub(super) const YES: &str = "true t yes y";

pub(super) const NO: &str = "false f no n";

pub(super) fn is_in(words: &str, cell: &str) -> bool {
    let key = name_key(cell);
    words.split_whitespace().any(|word| word == key)
}

/// Whether a cell is a number, a yes or a no, whose meaning only the column's name gives.
pub(super) fn is_bare(cell: &str) -> bool {
    number(cell).is_some() || is_in(YES, cell) || is_in(NO, cell)
}
