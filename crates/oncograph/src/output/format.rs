use std::io::{self, Write};

use oncograph_io::write;

use crate::Table;

/// The format of tables.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum Format {
    #[default]
    Tsv,
    Parquet,
}

impl Format {
    /// The ending of such a file's name.
    pub fn ending(self) -> &'static str {
        ["tsv", "parquet"][self as usize]
    }

    /// Writes a table in this format.
    pub fn write(self, out: &mut (impl Write + Send), table: &Table) -> io::Result<()> {
        match self {
            Self::Tsv => write::tsv(out, table),
            Self::Parquet => write::parquet(out, table),
        }
    }
}
