//! The first visible sheet of a workbook that is not empty.

use std::io::Cursor;

use calamine::{Cell, Data, DataRef, Range, Reader, SheetType, SheetVisible, Sheets};

use super::{Fault, Text};
use crate::read::quote;

/// Excel's own limit.
const MAX_ROWS: u32 = 1 << 20;
/// A range is allocated whole, so a stray cell far from the table may add only so many empty ones.
const MAX_EMPTY_CELLS: u64 = 1 << 22;
const MAX_EMPTY_PER_FILLED: u64 = 100;

pub fn text(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..]))?;
    let sheets = book.sheets_metadata().to_vec();
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let cells = range(&mut book, &sheet.name)?;
        let Some((rows_above, _)) = cells.start() else { continue };
        if rows_above >= MAX_ROWS {
            return Err(format!("its first row is number {}", u64::from(rows_above) + 1).into());
        }
        let others = if sheets.len() > 1 { "; the others were not read" } else { "" };
        notes.push(format!("the sheet {} of a workbook{others}", quote(&sheet.name)));
        // Messages then give the sheet's own row numbers.
        let text = vec![b'\n'; rows_above as usize];
        let mut writer = csv::WriterBuilder::new().delimiter(b'\t').from_writer(text);
        cells.rows().try_for_each(|row| writer.write_record(row.iter().map(spell)))?;
        return Ok(Box::new(Cursor::new(writer.into_inner().map_err(|error| error.into_error())?)));
    }
    Err("every sheet is empty".into())
}

fn range(book: &mut Sheets<Cursor<&[u8]>>, sheet: &str) -> Result<Range<Data>, Fault> {
    let Sheets::Xlsx(book) = book else { return Ok(book.worksheet_range(sheet)?) };
    let (mut reader, mut cells) = (book.worksheet_cells_reader(sheet)?, Vec::new());
    while let Some(cell) = reader.next_cell()? {
        if *cell.get_value() != DataRef::Empty {
            cells.push(Cell::new(cell.get_position(), Data::from(cell.get_value().clone())));
        }
    }
    let extent = |side: fn((u32, u32)) -> u32| {
        let places = || cells.iter().map(|cell| u64::from(side(cell.get_position())));
        places().max().zip(places().min()).map_or(0, |(last, first)| last - first + 1)
    };
    let (rows, columns, filled) = (extent(|(row, _)| row), extent(|(_, column)| column), cells.len() as u64);
    if rows.saturating_mul(columns) > MAX_EMPTY_CELLS.max(MAX_EMPTY_PER_FILLED * filled) {
        return Err(format!("only {filled} cells are spread over {rows} rows and {columns} columns").into());
    }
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
