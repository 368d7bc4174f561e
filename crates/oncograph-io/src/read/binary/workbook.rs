//! The sheet of a workbook that holds its table.

use std::io::Cursor;
use std::path::Path;

use calamine::{Cell, Data, DataRef, Range, Reader, SheetType, SheetVisible, Sheets};
use oncograph_core::data::name_key;

use super::workbook_bounds::{self as bounds, Book};
use super::{Fault, Text, Wanted, choice};
use crate::memory::require_to_read;
use crate::read::quote;
use crate::words::list;

/// Excel's own limit.
const MAX_ROWS: u32 = 1 << 20;
/// What sheets about the data are called.
const NOTES: &str = "readme notes note legend legends about cover contents toc description descriptions \
    dictionary datadictionary codebook instructions abbreviations";

pub fn text(path: &Path, bytes: Vec<u8>, wanted: Wanted, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let (mut book, most_text) = bounds::open(path, &bytes)?;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = sheets.clone().map(|sheet| sheet.name.clone()).collect();
    let visible =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| sheet.name.clone());
    let mut tried: Vec<String> = match wanted.find(path, "sheet", &names)? {
        Some(name) => vec![name.clone()],
        None => visible.collect(),
    };
    let is_notes = |name: &String| NOTES.split_whitespace().any(|known| known == name_key(name));
    tried.sort_by_key(is_notes);
    let (mut table, mut prose) = (None, None);
    for name in &tried {
        if table.is_some() && is_notes(name) {
            break;
        }
        let cells = range(path, &mut book, name, most_text)?;
        if cells.is_empty() {
            continue;
        } else if is_prose(&cells) {
            prose = prose.or(Some((name, cells)));
        } else if table.replace((name, cells)).is_some() {
            tried.sort_by_key(|name| !is_notes(name));
            return Err(choice(path, "several of its sheets hold a table".into(), &tried).into());
        }
    }
    let (name, cells) = table.or(prose).ok_or(if wanted.name.is_some() {
        "the sheet is empty"
    } else {
        "every sheet is empty"
    })?;
    let (rows_above, _) = cells.start().unwrap_or_default();
    if rows_above >= MAX_ROWS {
        return Err(format!("its first row is number {}", u64::from(rows_above) + 1).into());
    }
    let others = list(names.iter().filter(|other| *other != name).map(|other| quote(other)), 10);
    let others = if others.is_empty() { others } else { format!(", not {others}; FILE#SHEET chooses one") };
    notes.push(format!("the sheet {} of a workbook{others}", quote(name)));
    // Messages then give the sheet's own row numbers.
    let text = vec![b'\n'; rows_above as usize];
    let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(text);
    cells.rows().try_for_each(|row| writer.write_record(row.iter().map(spell)))?;
    Ok(Box::new(Cursor::new(writer.into_inner().map_err(|error| error.into_error())?)))
}

/// One column, mostly of sentences. A list of genes has single words.
fn is_prose(cells: &Range<Data>) -> bool {
    let is_sentence = |cell: &Data| matches!(cell, Data::String(text) if text.trim().contains(' '));
    cells.width() == 1
        && 2 * cells.used_cells().filter(|(.., cell)| is_sentence(cell)).count() >= cells.used_cells().count()
}

/// A sheet's cells. Where the format allows it, they are counted before a range is allocated.
fn range(path: &Path, book: &mut Book, sheet: &str, most_text: usize) -> Result<Range<Data>, Fault> {
    let (mut cells, mut text) = (Vec::new(), 0);
    let mut keep = |cell: Cell<DataRef>| -> Result<(), Fault> {
        let value = Data::from(cell.get_value().clone());
        if let Data::String(string) = &value {
            text += string.len();
        }
        if text > most_text {
            return Err(bounds::TOO_MUCH_TEXT.into());
        }
        if cells.len() == cells.capacity() {
            require_to_read(path, cells.len() * 2 * size_of::<Cell<Data>>() + 2 * text)?;
        }
        cells.extend((value != Data::Empty).then(|| Cell::new(cell.get_position(), value)));
        Ok(())
    };
    match book {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(sheet)?;
            while let Some(cell) = reader.next_cell()? {
                keep(cell)?;
            }
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(sheet)?;
            while let Some(cell) = reader.next_cell()? {
                keep(cell)?;
            }
        }
        _ => return Ok(book.worksheet_range(sheet)?),
    }
    let extent = |side: fn((u32, u32)) -> u32| {
        let places = || cells.iter().map(|cell| u64::from(side(cell.get_position())));
        places().max().zip(places().min()).map_or(0, |(last, first)| last - first + 1)
    };
    bounds::check_spread(path, extent(|(row, _)| row), extent(|(_, column)| column), cells.len() as u64)?;
    Ok(Range::from_sparse(cells)?)
}

fn spell(cell: &Data) -> String {
    match cell {
        Data::DateTime(date) if date.is_datetime() => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        Data::Error(_) => "#N/A".into(),
        cell => cell.to_string(),
    }
}
