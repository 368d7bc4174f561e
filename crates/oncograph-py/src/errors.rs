//! The one map from errors to exceptions.

use oncograph::Error;
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(
    oncograph,
    InputError,
    PyValueError,
    "The data or an argument was refused. The text names the cause."
);
create_exception!(
    oncograph,
    InternalError,
    PyRuntimeError,
    "A fault of oncograph itself. Python can carry on."
);

pub fn convert(error: Error) -> PyErr {
    match &error {
        // Python picks the subclass, such as PermissionError, by the number.
        Error::System { path, source } if source.raw_os_error().is_some() => {
            PyOSError::new_err((source.raw_os_error(), source.to_string(), path.clone().into_os_string()))
        }
        Error::System { .. } => PyOSError::new_err(error.to_string()),
        Error::Core(oncograph_core::Error::Memory(text)) => PyMemoryError::new_err(text.clone()),
        Error::Core(oncograph_core::Error::Numerical(text)) => InternalError::new_err(text.clone()),
        Error::Core(oncograph_core::Error::Cancelled) => PyKeyboardInterrupt::new_err(()),
        Error::Input { .. } | Error::Core(oncograph_core::Error::Invalid(_)) => {
            InputError::new_err(error.to_string())
        }
    }
}

/// The first paragraph of a message on wrong usage; the rest is for a shell.
pub fn of_usage(error: clap::Error) -> PyErr {
    let text = error.to_string();
    let first = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    InputError::new_err(first.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn of_panic(payload: Box<dyn std::any::Any + Send>) -> PyErr {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    InternalError::new_err(format!(
        "oncograph failed through a fault of its own: {}",
        text.unwrap_or("unknown")
    ))
}
