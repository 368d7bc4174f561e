//! What a command gives, as Python's values.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArrayMethods};
use oncograph::cohort::Log;
use oncograph::request::{Answer, on_threads};
use oncograph::schema::Mark;
use oncograph::statements::Statement;
use oncograph::{Column, Error, Format, Observer, OutputFolder, Result, Table, spell};
use oncograph_io::Readable;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::input::Input;
use crate::usage::keyword;
use crate::{errors, worker};

/// Computes the edges that the program would stream.
pub fn settle(answer: Answer, observer: &dyn Observer) -> Result<Answer> {
    let Answer::Edges(query) = answer else { return Ok(answer) };
    let mut log = Log::default();
    log.warnings = query.gene_warnings().to_vec();
    Ok(Answer::Table(query.whole(observer)?, log))
}

pub fn to_python(py: Python, answer: Answer) -> PyResult<Bound<PyAny>> {
    match answer {
        Answer::Results(whole) => Results { whole: Arc::new(whole), part: None }.into_bound_py_any(py),
        Answer::Table(table, log) => {
            (columns(py, Cow::Owned(table))?, spelled(&log.notes), lines(&log.warnings)).into_bound_py_any(py)
        }
        Answer::Facts(facts) => facts.to_string().into_bound_py_any(py),
        Answer::Report(folder, _) => folder.join(oncograph_results::PAGE).into_bound_py_any(py),
        Answer::Edges(_) => unreachable!("edges are settled into a table"),
    }
}

fn lines(statements: &[impl Statement]) -> Vec<String> {
    statements.iter().map(|statement| statement.line(keyword)).collect()
}

fn spelled(notes: &[String]) -> Vec<String> {
    notes.iter().map(|note| spell(note, keyword)).collect()
}

/// A table's named columns, then the names and the values of its block. Text is a list, or labels and positions.
type Columns<'py> = (Vec<(String, Bound<'py, PyAny>)>, Vec<String>, Bound<'py, PyAny>);

fn columns<'py>(py: Python<'py>, table: Cow<Table>) -> PyResult<Columns<'py>> {
    let convert = |(name, column): &(String, Column)| {
        let cells = match column {
            Column::Text(cells) => {
                Vec::from_iter((0..cells.len()).map(|row| column.text(row))).into_bound_py_any(py)
            }
            Column::Labels(labels, cells) => {
                (&labels[..], PyArray1::from_slice(py, cells)).into_bound_py_any(py)
            }
            Column::Numbers(cells) => PyArray1::from_slice(py, cells).into_bound_py_any(py),
            Column::Integers(cells) => PyArray1::from_slice(py, cells).into_bound_py_any(py),
            Column::Flags(cells) => PyArray1::from_slice(py, cells).into_bound_py_any(py),
        };
        Ok((name.clone(), cells?))
    };
    let (named, names) =
        (table.columns().iter().map(convert).collect::<PyResult<_>>()?, table.block().0.to_vec());
    let shape = [table.rows(), names.len()];
    let block = match table {
        Cow::Borrowed(table) => PyArray1::from_slice(py, table.block().1),
        Cow::Owned(table) => PyArray1::from_vec(py, table.into_block()),
    };
    Ok((named, names, block.reshape(shape)?.into_any()))
}

/// Those of an analysis, or of one part of a run.
#[pyclass(frozen, module = "oncograph._native")]
pub struct Results {
    whole: Arc<oncograph::Results>,
    part: Option<usize>,
}

impl Results {
    fn get(&self) -> &oncograph::Results {
        self.part.map_or(&self.whole, |part| &self.whole.parts[part])
    }
}

#[pymethods]
impl Results {
    /// The text of `run.json`, but for the list of files.
    fn record(&self) -> String {
        self.get().manifest.to_json().to_string()
    }

    /// The summary, the notes and the warnings.
    fn sentences(&self) -> [Vec<String>; 3] {
        let manifest = &self.get().manifest;
        [lines(&manifest.findings), spelled(&manifest.notes), lines(&manifest.warnings)]
    }

    fn parts(&self) -> Vec<Self> {
        (0..self.get().parts.len()).map(|part| Self { whole: self.whole.clone(), part: Some(part) }).collect()
    }

    fn table_names(&self) -> Vec<&str> {
        self.get().tables.present().iter().map(|sheet| sheet.name).collect()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Columns<'py>>> {
        self.get().table(name).map(|table| columns(py, Cow::Borrowed(table))).transpose()
    }

    /// Each named column of a table, with its meaning and whether it is personal.
    fn meanings(&self, name: &str) -> Vec<(&str, &str, bool)> {
        let sheets = self.get().tables.present().into_iter().filter(|sheet| sheet.name == name);
        let fields = sheets.flat_map(|sheet| {
            sheet
                .table
                .columns()
                .iter()
                .filter_map(move |(name, _)| Some((&**name, sheet.schema.field(name)?)))
        });
        fields.map(|(name, field)| (name, field.meaning, field.marks.contains(&Mark::Personal))).collect()
    }

    fn file_names(&self) -> Vec<&str> {
        self.get().files.iter().map(|(name, _)| name.as_str()).collect()
    }

    /// One of its files or those of a part, as the input of another command.
    fn input(&self, name: &str) -> Option<Input> {
        self.get().file(name).cloned().map(Input)
    }

    fn content<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        worker::briefly(py, 0, || {
            self.get().file(name).map_or(Ok(()), |file| file.copy_to(&mut bytes).map_err(Error::system(file)))
        })?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn figures(&self, py: Python) -> PyResult<Vec<Figure>> {
        worker::briefly(py, 0, || Ok(oncograph::figures(self.get())?.into_iter().map(Figure).collect()))
    }

    fn save(&self, py: Python, path: PathBuf, is_parquet: bool, overwrite: bool) -> PyResult<()> {
        let format = if is_parquet { Format::Parquet } else { Format::Tsv };
        let folder = OutputFolder::new(path, &self.get().manifest.command).map_err(errors::convert)?;
        let folder = Arc::new(folder.with_format(format).with_overwrite(overwrite));
        let (target, results) = (folder.clone(), Self { whole: self.whole.clone(), ..*self });
        let written = worker::supervise(py, None, move |_| on_threads(None, || target.write(results.get())));
        folder.abandon();
        written
    }
}

/// A figure of the report.
#[pyclass(frozen, module = "oncograph._native")]
pub struct Figure(oncograph::Figure);

#[pymethods]
impl Figure {
    /// Its name, title, caption and SVG.
    fn texts(&self) -> [&str; 4] {
        [&self.0.name, &self.0.title, &self.0.caption, &self.0.svg].map(String::as_str)
    }

    fn source<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        columns(py, Cow::Borrowed(&self.0.source))
    }

    fn render<'py>(&self, py: Python<'py>, as_pdf: bool) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = worker::briefly(py, 1, || if as_pdf { self.0.pdf() } else { self.0.png() })?;
        Ok(PyBytes::new(py, &bytes))
    }
}
