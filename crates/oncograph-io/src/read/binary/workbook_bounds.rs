//! What a workbook would unfold to, checked before the decoder allocates it.

use std::io::{BufReader, Cursor, Read};
use std::path::Path;

use calamine::{Data, Sheets, Xls, XlsOptions};
use quick_xml::events::Event;

use super::Fault;
use crate::memory::require_to_read;

/// A range is allocated whole, so a stray cell far from the table may add only so many empty ones.
const MAX_EMPTY_CELLS: u64 = 1 << 22;
const MAX_EMPTY_PER_FILLED: u64 = 100;
/// Cells share their strings, and parts are compressed. Any workbook may unfold to so many bytes, and a larger one
/// to so many times its size. Real ones stay below a tenth of that.
const FREE_BYTES: usize = 64 << 20;
const MAX_UNFOLDING: usize = 300;
pub const TOO_MUCH_TEXT: &str = "it unfolds to far more than a workbook of its size holds";

pub type Book<'a> = Sheets<Cursor<&'a [u8]>>;

/// The workbook, and the most text that its cells may hold.
pub fn open<'a>(path: &Path, bytes: &'a [u8]) -> Result<(Book<'a>, usize), Fault> {
    let most = FREE_BYTES.max(bytes.len().saturating_mul(MAX_UNFOLDING));
    let allow = |unfolded: usize| -> Result<(), Fault> {
        if unfolded > most { Err(TOO_MUCH_TEXT.into()) } else { Ok(require_to_read(path, 2 * unfolded)?) }
    };
    if !bytes.starts_with(b"PK") {
        // All sheets of this format are read when it is opened.
        let mut options = XlsOptions::default();
        options.max_cells = bytes.len().max(MAX_EMPTY_CELLS as usize);
        allow(super::xls_strings::repeated_bytes(bytes)?.saturating_add(bytes.len() * 8))?;
        return Ok((Sheets::Xls(Xls::new_with_options(Cursor::new(bytes), options)?), most));
    }
    // The archive refuses a part that is larger than it says.
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let unpacked = archive.decompressed_size().map_or(most, |size| size.min(usize::MAX as u128) as usize);
    if unpacked > most {
        return Err(TOO_MUCH_TEXT.into());
    }
    allow(unpacked / 2)?;
    if let Ok(content) = archive.by_name("content.xml") {
        allow(ods_text(path, content)?)?;
    }
    Ok((calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?, most))
}

/// Refuses a range that is nearly all empty, or does not fit.
pub fn check_spread(path: &Path, rows: u64, columns: u64, filled: u64) -> Result<(), Fault> {
    let cells = rows.saturating_mul(columns);
    if cells > MAX_EMPTY_CELLS.max(MAX_EMPTY_PER_FILLED.saturating_mul(filled)) {
        return Err(format!("only {filled} cells are spread over {rows} rows and {columns} columns").into());
    }
    Ok(require_to_read(path, (cells as usize).saturating_mul(size_of::<Data>() + 16))?)
}

/// The bytes that the cells of an OpenDocument file take, in which a row, a cell or a space may be repeated.
fn ods_text(path: &Path, content: impl Read) -> Result<usize, Fault> {
    let (mut reader, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(content)), Vec::new());
    let (mut rows, mut row_times, mut columns, mut cell_times) = (0_u64, 1, 0_u64, 1);
    let (mut height, mut width, mut filled, mut bytes) = (0, 0, 0_u64, 0_u64);
    loop {
        buffer.clear();
        let length = match reader.read_event_into(&mut buffer)? {
            Event::Eof => break,
            Event::Start(tag) | Event::Empty(tag) => {
                let attribute = |name: &str| tag.try_get_attribute(name).ok().flatten();
                let times =
                    |name| attribute(name).and_then(|it| it.value.parse::<u32>().ok()).map_or(1, u64::from);
                match tag.name().0 {
                    "table:table-row" => {
                        row_times = times("table:number-rows-repeated");
                        (rows, columns) = (rows.saturating_add(row_times), 0);
                        0
                    }
                    "table:table" => {
                        // Sheets count as one below the other.
                        rows = height;
                        0
                    }
                    "table:table-cell" | "table:covered-table-cell" => {
                        cell_times = times("table:number-columns-repeated");
                        columns = columns.saturating_add(cell_times);
                        let is_filled = tag.attributes().flatten().any(|it| it.key.0.starts_with("office:"));
                        if is_filled {
                            (height, width, filled) = (rows, width.max(columns), filled + 1);
                        }
                        if is_filled { tag.len() as u64 } else { 0 }
                    }
                    "text:s" => times("text:c"),
                    _ => 0,
                }
            }
            Event::Text(text) => text.trim().len() as u64,
            _ => 0,
        };
        bytes = bytes.saturating_add(length.saturating_mul(row_times).saturating_mul(cell_times));
    }
    check_spread(path, height, width, filled)?;
    Ok(bytes as usize)
}
