pub use oncograph_io::{Error, Result};

/// An error for data or options that do not allow what was asked. The text names the cause and the remedy.
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    oncograph_core::Error::Invalid(message.into()).into()
}
