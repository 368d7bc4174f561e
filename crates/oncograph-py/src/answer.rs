//! What a command gives, as Python's values.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyArray1, PyArrayMethods};
use oncograph::cli::Answer;
use oncograph::cohort::Log;
use oncograph::{Column, Error, Format, Observer, OutputFolder, Result, Table};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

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
        Answer::Analysis(whole) => Analysis { whole: Arc::new(whole), part: None }.into_bound_py_any(py),
        Answer::Table(table, log) => {
            (columns(py, Cow::Owned(table))?, log.notes, log.warnings).into_bound_py_any(py)
        }
        Answer::Text(text) => String::from_utf8_lossy(&text).into_bound_py_any(py),
        Answer::Report(folder, _) => folder.join(oncograph_report::PAGE).into_bound_py_any(py),
        Answer::Edges(_) => unreachable!("edges are settled into a table"),
    }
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

/// An analysis, or one part of a run.
#[pyclass(frozen, module = "oncograph._native")]
pub struct Analysis {
    whole: Arc<oncograph::Analysis>,
    part: Option<usize>,
}

impl Analysis {
    fn own(&self) -> &oncograph::Analysis {
        self.part.map_or(&self.whole, |part| &self.whole.parts[part])
    }
}

#[pymethods]
impl Analysis {
    /// The text of `run.json`, but for the list of files.
    fn record(&self) -> String {
        self.own().record(0.0).to_string()
    }

    fn parts(&self) -> Vec<Self> {
        (0..self.own().parts.len()).map(|part| Self { whole: self.whole.clone(), part: Some(part) }).collect()
    }

    fn table_names(&self) -> Vec<&str> {
        self.own().tables.iter().map(|(name, _)| name.as_str()).collect()
    }

    fn table<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Columns<'py>>> {
        self.own().table(name).map(|table| columns(py, Cow::Borrowed(table))).transpose()
    }

    fn file_names(&self) -> Vec<&str> {
        self.own().file_names().collect()
    }

    fn write_file(&self, py: Python, name: &str, path: PathBuf) -> PyResult<()> {
        worker::briefly(py, 0, || {
            let mut out = BufWriter::new(File::create(&path).map_err(Error::system(&path))?);
            self.own().write_file(name, &mut out).and_then(|()| out.flush()).map_err(Error::system(&path))
        })
    }

    fn figures(&self, py: Python) -> PyResult<Vec<Figure>> {
        worker::briefly(py, 0, || Ok(self.own().figures().into_iter().map(Figure).collect()))
    }

    fn save(&self, py: Python, path: PathBuf, is_parquet: bool, overwrite: bool) -> PyResult<()> {
        let format = if is_parquet { Format::Parquet } else { Format::Tsv };
        let folder = Arc::new(
            OutputFolder::new(path, self.own().command)
                .map_err(errors::convert)?
                .with_format(format)
                .with_overwrite(overwrite),
        );
        let (own, analysis) = (folder.clone(), Self { whole: self.whole.clone(), ..*self });
        let written = worker::supervise(py, None, move |_| worker::on_pool(0, || own.write(analysis.own())));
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
        let bytes = worker::briefly(py, 1, || Ok(if as_pdf { self.0.pdf() } else { self.0.png() }?))?;
        Ok(PyBytes::new(py, &bytes))
    }
}
