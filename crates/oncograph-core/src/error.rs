/// Why a computation gave no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The data or a parameter does not allow it. The text names the cause and the remedy.
    #[error("{0}")]
    Invalid(String),
    /// A computation broke down on data that allows it. Unlike [`Invalid`](Self::Invalid), nothing may skip it.
    #[error("{0}")]
    Numerical(String),
    /// It would not fit in memory. The text has the estimate.
    #[error("{0}")]
    Memory(String),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("interrupted")]
    Cancelled,
}

/// The result of a computation.
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)).into());
        }
    };
}
