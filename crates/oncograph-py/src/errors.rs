//! The one map from errors to exceptions.

use oncograph::{Error, spell};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, create_exception};

use crate::usage::keyword;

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
    let text = spell(&error.message(), keyword);
    match &error {
        // Python picks the subclass, such as PermissionError, by the number.
        Error::System { path, source } if source.raw_os_error().is_some() => {
            PyOSError::new_err((source.raw_os_error(), source.to_string(), path.clone().into_os_string()))
        }
        Error::System { .. } => PyOSError::new_err(text),
        Error::Memory(_) => PyMemoryError::new_err(text),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ if error.is_refusal() => InputError::new_err(text),
        _ => InternalError::new_err(text),
    }
}

pub fn of_panic(payload: Box<dyn std::any::Any + Send>) -> PyErr {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    InternalError::new_err(format!(
        "oncograph failed through a fault of its own: {}",
        text.unwrap_or("unknown")
    ))
}
