//! The one error type, and how its messages name options.
//!
//! A message writes an option as `⟨min_r⟩`. Whoever shows it gives a [`Spelling`], so that each user reads the name
//! that they would type.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why there is no result. Each text names the cause and the remedy.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// An input is missing, damaged or ambiguous.
    Input {
        /// The file, as the user named it, or the name of the data in memory.
        file: PathBuf,
        /// The line, counted from 1.
        line: Option<usize>,
        /// The column, counted from 1.
        column: Option<usize>,
        /// What is wrong, quoting the value.
        problem: String,
        /// What the user can do about it.
        remedy: String,
    },
    /// An option is out of range, or contradicts another, whatever the data.
    Options(String),
    /// The data does not allow the analysis, which a whole run may then skip.
    Unsuitable(String),
    /// A computation broke down on data that allows it.
    Numerical(String),
    /// The work would not fit in memory. The text has the estimate.
    Memory(String),
    /// The system refused, through no fault of the input.
    System {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
    /// The [`Observer`](crate::Observer) asked to stop.
    Cancelled,
}

/// A result, or why there is none.
pub type Result<T> = std::result::Result<T, Error>;

/// Turns the name of an option into what a user types.
pub type Spelling = fn(&str) -> String;

/// A message with each of its options spelled.
pub fn spell(message: &str, spelling: Spelling) -> String {
    let mut pieces = message.split('⟨');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| match piece.split_once('⟩') {
        Some((name, rest)) if name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_')) => {
            text + &spelling(name) + rest
        }
        _ => text + "⟨" + piece,
    })
}

impl Error {
    /// A fault of a whole input. [`at`](Self::at) adds the place.
    pub fn input(file: &Path, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (problem, remedy) = (problem.into(), remedy.into());
        Self::Input { file: file.into(), line: None, column: None, problem, remedy }
    }

    /// Places an input fault at a line, and perhaps a column.
    pub fn at(mut self, at_line: usize, at_column: Option<usize>) -> Self {
        if let Self::Input { line, column, .. } = &mut self {
            (*line, *column) = (Some(at_line), at_column);
        }
        self
    }

    /// The same fault, in a file that the user knows by another name.
    pub fn renamed(mut self, name: &Path) -> Self {
        if let Self::Input { file, .. } = &mut self {
            *file = name.into();
        }
        self
    }

    /// Whether the user's input or options are at fault, and not the system.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Input { .. } | Self::Options(_) | Self::Unsuitable(_))
    }

    /// For `map_err`: names the path that a system call failed on.
    pub fn system(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::System { path: path.into(), source }
    }

    /// Its text, with the options yet to be [spelled](spell).
    pub fn message(&self) -> String {
        let place =
            |word, number: &Option<usize>| number.map(|n| format!(", {word} {n}")).unwrap_or_default();
        match self {
            Self::Input { file, line, column, problem, remedy } => {
                format!(
                    "{}{}{}: {problem}; {remedy}",
                    file.display(),
                    place("line", line),
                    place("column", column)
                )
            }
            Self::Options(text) | Self::Unsuitable(text) | Self::Numerical(text) | Self::Memory(text) => {
                text.clone()
            }
            Self::System { path, source } => format!("{}: {source}", path.display()),
            Self::Cancelled => "interrupted".into(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&spell(&self.message(), |name| format!("`{name}`")))
    }
}

impl std::error::Error for Error {}

/// [`Error::Unsuitable`], with a formatted message.
#[macro_export]
macro_rules! unsuitable {
    ($($message:tt)+) => { $crate::Error::Unsuitable(format!($($message)+)) };
}

/// Returns [`Error::Unsuitable`] unless the data meets a condition.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::unsuitable!($($message)+));
        }
    };
}

/// Returns [`Error::Options`] unless the options meet a condition.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Options(format!($($message)+)));
        }
    };
}
