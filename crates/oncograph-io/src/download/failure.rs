//! Why an attempt at a download failed.

use std::io;
use std::time::Duration;

use crate::Error;

/// Why one attempt failed.
pub enum Failure {
    /// Another attempt may succeed, after the wait that the server asked for.
    Passing(String, Option<Duration>),
    Lasting(String, io::ErrorKind),
    /// The fault is on this machine, or the user has stopped the work.
    Local(Error),
}

impl Failure {
    pub fn passing(cause: impl ToString) -> Self {
        Self::Passing(cause.to_string(), None)
    }

    pub fn lasting(cause: impl ToString) -> Self {
        Self::Lasting(cause.to_string(), io::ErrorKind::Other)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Local(Error::system("the download cache".as_ref())(error))
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        match error {
            Timeout(_) => Self::passing("the server sent nothing within ⟨timeout⟩"),
            Io(error) => Self::passing(format!("the connection failed ({error})")),
            ConnectionFailed | HostNotFound | Protocol(_) => Self::passing(error),
            _ => Self::lasting(error),
        }
    }
}
