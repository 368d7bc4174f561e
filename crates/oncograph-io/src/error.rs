use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's file is missing, damaged or ambiguous.
    #[error("{}{}: {problem}; {remedy}", file.display(), place(*line, *column))]
    Input {
        /// The file, as the user named it.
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
    /// The system refused, through no fault of the input.
    #[error("{}: {source}", path.display())]
    System {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        source: io::Error,
    },
    /// The data was refused, or the work interrupted.
    #[error(transparent)]
    Core(#[from] oncograph_core::Error),
}

/// The result of reading or writing.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A fault of a whole input file. [`at`](Self::at) adds the place.
    pub fn input(file: &Path, problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Input {
            file: file.into(),
            line: None,
            column: None,
            problem: problem.into(),
            remedy: remedy.into(),
        }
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
        matches!(self, Self::Input { .. } | Self::Core(oncograph_core::Error::Invalid(_)))
    }

    /// For `map_err`: names the path that a system call failed on.
    pub fn system(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::System { path: path.into(), source }
    }
}

fn place(line: Option<usize>, column: Option<usize>) -> String {
    let part = |word, number: Option<usize>| number.map(|n| format!(", {word} {n}")).unwrap_or_default();
    part("line", line) + &part("column", column)
}
