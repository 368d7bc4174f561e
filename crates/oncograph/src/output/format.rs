use std::io::{self, Write};

use oncograph_core::choices;
use oncograph_core::data::Table;
use oncograph_io::write;

use crate::settings::choice_settings;

choices! {
    /// The format of tables. Its word is the ending of their files.
    pub enum Format {
        Tsv = "tsv",
        Parquet = "parquet",
    }
}
choice_settings!(Format);

impl Format {
    /// Writes a table in this format.
    pub fn write(self, out: &mut (impl Write + Send), table: &Table) -> io::Result<()> {
        match self {
            Self::Tsv => write::tsv(out, table),
            Self::Parquet => write::parquet(out, table),
        }
    }
}
