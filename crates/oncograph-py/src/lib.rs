//! `oncograph._native`: conversions between Python's values and oncograph's, and nothing else.
//!
//! A Python call becomes a command line, so that it shares every flag, default and check with the program.

mod answer;
mod errors;
mod matrix;
mod worker;

use pyo3::prelude::*;

/// As in the program, it reuses freed pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::collections::HashMap;
    use std::ffi::OsString;
    use std::path::PathBuf;
    use std::sync::Arc;

    use oncograph::cli::Request;
    use oncograph::cohort::InMemory;
    use oncograph_core::data::Survival;
    use oncograph_core::learn::metrics;
    use oncograph_io::read;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answer::{Analysis, Figure};
    #[pymodule_export]
    use crate::errors::{InputError, InternalError};
    #[pymodule_export]
    use crate::matrix::Matrix;
    use crate::{answer, errors, worker};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Carries out a command line. Its paths that are keys of `matrices` or `files` stand for those.
    #[pyfunction]
    fn call<'py>(
        arguments: Vec<OsString>,
        matrices: HashMap<PathBuf, Bound<'py, Matrix>>,
        files: HashMap<PathBuf, PathBuf>,
        progress: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = progress.py();
        let request = Request::parse(arguments).map_err(errors::of_usage)?;
        let matrices =
            matrices.into_iter().map(|(name, matrix)| (name, matrix.borrow_mut().take())).collect();
        let memory = InMemory { matrices, files, ..InMemory::default() };
        let folder = request.folder(false).map_err(errors::convert)?.map(Arc::new);
        let own = folder.clone();
        let answer = worker::supervise(py, Some(&progress), move |observer| {
            request.on_threads(|| answer::settle(request.answer(memory, own.as_deref(), observer)?, observer))
        });
        folder.inspect(|folder| folder.abandon());
        answer::to_python(py, answer?)
    }

    /// Runs the program, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| oncograph::cli::main(arguments))
    }

    /// The name, the name of its value, the help, the choices and the default of a flag, and whether it may be
    /// repeated. A switch has no value.
    type Flag = (String, Option<String>, String, Vec<String>, Option<String>, bool);

    /// The flags of each command.
    #[pyfunction]
    fn flags() -> HashMap<String, Vec<Flag>> {
        let describe = |flag: &clap::Arg| {
            let choices =
                flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
            let value = flag.get_value_names().map_or_else(String::new, |names| names.join(" "));
            let (value, choices) =
                if flag.get_action().takes_values() { (Some(value), choices) } else { Default::default() };
            Some((
                flag.get_long().filter(|_| !flag.is_hide_set())?.to_owned(),
                value,
                flag.get_help()?.to_string(),
                choices,
                flag.get_default_values().first().map(|default| default.to_string_lossy().into_owned()),
                matches!(flag.get_action(), clap::ArgAction::Append),
            ))
        };
        let of_command = |own: &clap::Command| {
            (own.get_name().to_owned(), own.get_arguments().filter_map(describe).collect())
        };
        Request::grammar().get_subcommands().map(of_command).collect()
    }

    /// Whether the labels show that the samples are the rows, as they would in a file.
    #[pyfunction]
    fn has_samples_in_rows(columns: Vec<String>, rows: Vec<String>) -> bool {
        let [columns, rows] = [&columns, &rows].map(|ids| ids.iter().map(String::as_str).collect::<Vec<_>>());
        read::evidence_of_rows(&columns, &rows).is_some()
    }

    /// For each column, whether it describes the rows and is no sample.
    #[pyfunction]
    fn annotation_columns(columns: Vec<String>) -> Vec<bool> {
        read::annotation_columns(&columns)
    }

    /// Whether a header shows places on the genome, or several columns for each sample.
    #[pyfunction]
    fn is_more_than_a_matrix(columns: Vec<String>) -> bool {
        read::is_more_than_a_matrix(&columns)
    }

    /// Whether this is what an h5ad file calls its layer of raw counts.
    #[pyfunction]
    fn names_counts(layer: &str) -> bool {
        read::names_counts(layer)
    }

    /// Harrell's C.
    #[pyfunction]
    fn concordance(times: Vec<f64>, events: Vec<bool>, risks: Vec<f64>) -> PyResult<f64> {
        if times.len() != risks.len() || events.len() != risks.len() {
            return Err(InputError::new_err(format!(
                "there are {} samples and {} outcomes",
                risks.len(),
                times.len()
            )));
        }
        Ok(metrics::concordance(&Survival::new(times, events), &risks))
    }
}
