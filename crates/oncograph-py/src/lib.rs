//! `oncograph._native`: conversions between Python's values and oncograph's, and nothing else.
//!
//! A Python call becomes the request that the program builds from its flags, with data in place of some paths.

mod answer;
mod errors;
mod input;
mod matrix;
mod usage;
mod worker;

use pyo3::prelude::*;

/// As in the program, it reuses freed pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::sync::Arc;

    use oncograph::request::{Request, Usage, on_threads};
    use oncograph_core::data::Survival;
    use oncograph_core::learn::metrics;
    use oncograph_io::read;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answer::{Figure, Results};
    #[pymodule_export]
    use crate::errors::{InputError, InternalError};
    #[pymodule_export]
    use crate::input::Input;
    #[pymodule_export]
    use crate::matrix::Matrix;
    #[pymodule_export]
    use crate::usage::usage;
    use crate::{answer, errors, worker};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Carries out a command. Where its settings, in JSON, have the name of one of `inputs`, that is used up.
    #[pyfunction]
    fn call<'py>(
        command: &str,
        settings: &str,
        inputs: Vec<Bound<'py, Input>>,
        progress: Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = progress.py();
        let usage = Usage::of(command)
            .ok_or_else(|| InputError::new_err(format!("there is no command `{command}`")))?;
        let settings = serde_json::from_str(settings)
            .map_err(|error| InputError::new_err(format!("an argument is not valid text ({error})")))?;
        let inputs = inputs.iter().map(|input| std::mem::take(&mut input.borrow_mut().0)).collect();
        let request = Request::new(&usage, &settings, inputs).map_err(errors::convert)?;
        let folder = request.folder(false).map_err(errors::convert)?.map(Arc::new);
        let written = folder.clone();
        let answer = worker::supervise(py, Some(&progress), move |observer| {
            on_threads(request.running.threads, || {
                answer::settle(request.answer(written.as_deref(), observer)?, observer)
            })
        });
        folder.inspect(|folder| folder.abandon());
        answer::to_python(py, answer?)
    }

    /// Runs the program, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| oncograph::cli::main(arguments))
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
