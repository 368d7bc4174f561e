//! Workbooks, Parquet and h5ad files as tab-separated text, so that every reader of tables takes them.
//!
//! Numbers are written in the shortest form that reads back as the same value, so nothing is lost on the way.

mod arrow_schema;
mod foreign;
mod guard;
mod h5ad;
mod parquet;
mod parquet_footer;
mod parquet_pages;
mod workbook;
mod workbook_bounds;
mod xls_strings;

use std::io::{self, Cursor, Read};
use std::path::Path;

use oncograph_core::data::Table;

pub use self::foreign::foreign_format;
use self::guard::contained;
pub use self::h5ad::names_counts;
use crate::read::{file_of, quote};
use crate::words::list;
use crate::{Error, Result, write};

/// These formats keep their index at the end, so a file is held whole.
const MAX_BYTES: u64 = 8 << 30;
/// About this many cells are turned into text at a time.
const CELLS_PER_PIECE: usize = 1 << 20;

type Fault = Box<dyn std::error::Error + Send + Sync>;
type Text = Box<dyn Read + Send>;

/// Which table of a file that may hold several.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    /// A sheet or a layer.
    pub name: Option<&'a str>,
    pub needs_counts: bool,
}

impl Wanted<'_> {
    /// The one of `names` that was asked for, if any was.
    fn find<'n>(self, path: &Path, noun: &str, names: &'n [String]) -> Result<Option<&'n String>> {
        let Some(asked) = self.name else { return Ok(None) };
        let loosely = || names.iter().find(|name| name.trim().eq_ignore_ascii_case(asked.trim()));
        let found = names.iter().find(|name| *name == asked).or_else(loosely);
        found.map(Some).ok_or_else(|| choice(path, format!("it has no {noun} {}", quote(asked)), names))
    }
}

/// Asks the user to choose among the sheets or layers of a file.
fn choice(path: &Path, problem: String, names: &[String]) -> Error {
    let example = format!("{}#{}", file_of(path).display(), names.last().map_or("NAME", |name| name));
    let names = list(names.iter().map(|name| quote(name)), 20);
    Error::input(path, problem, format!("name one of {names} after the file, as in '{example}'"))
}

#[derive(Clone, Copy)]
pub enum Binary {
    Workbook,
    Parquet,
    H5ad,
}

impl Binary {
    /// The format that a file's first eight bytes announce.
    pub fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::Workbook),
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            [0x89, b'H', b'D', b'F', ..] => Some(Self::H5ad),
            _ => None,
        }
    }

    /// The file's table as text. The names of the columns that it holds as categories go to `categorical`.
    pub fn text(
        self,
        path: &Path,
        file: impl Read,
        wanted: Wanted,
        notes: &mut Vec<String>,
        categorical: &mut Vec<String>,
    ) -> Result<Text> {
        let mut bytes = Vec::new();
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Error::system(path))?;
        if bytes.len() as u64 > MAX_BYTES {
            let problem = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
            return Err(Error::input(path, problem, "export it as TSV, which is streamed"));
        }
        let name = match self {
            Self::Workbook => "an Excel workbook; a zip archive must be unpacked first",
            Self::Parquet => "a Parquet file",
            Self::H5ad => "an h5ad file",
        };
        let decode = || match self {
            Self::Workbook => workbook::text(path, bytes, wanted, notes),
            Self::Parquet => parquet::text(path, bytes, notes, categorical),
            Self::H5ad => h5ad::text(path, bytes, wanted, notes),
        };
        contained(decode).map_err(|fault| {
            let fault = match fault.downcast::<Error>() {
                Ok(error) if !matches!(*error, Error::Unsuitable(_)) => Ok(*error),
                Ok(error) => Err(error as Fault),
                Err(fault) => Err(fault),
            };
            fault.unwrap_or_else(|fault| {
                let problem = format!("it cannot be read as {name} ({fault})");
                Error::input(path, problem, "copy it again, or export it as TSV")
            })
        })
    }
}

/// Successive parts of one table, formatted as they are asked for.
struct Pieces<Tables> {
    tables: Tables,
    text: Cursor<Vec<u8>>,
    has_header: bool,
}

fn pieces(tables: impl Iterator<Item = std::result::Result<Table, Fault>> + Send + 'static) -> Text {
    Box::new(Pieces { tables, text: Cursor::default(), has_header: false })
}

impl<Tables: Iterator<Item = std::result::Result<Table, Fault>>> Read for Pieces<Tables> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 {
            let table = contained(|| self.tables.next().transpose()).map_err(io::Error::other)?;
            let Some(table) = table else { break };
            self.text.set_position(0);
            let text = self.text.get_mut();
            text.clear();
            if self.has_header { write::tsv_rows(text, &table) } else { write::tsv(text, &table) }?;
            self.has_header = true;
        }
        self.text.read(buffer)
    }
}
