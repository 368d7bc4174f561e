//! The first visible sheet of a workbook that is not empty.

use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible};

use super::{Fault, Text};
use crate::read::quote;

pub fn text(bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Text, Fault> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..]))?;
    let sheets = book.sheets_metadata().to_vec();
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet)
    {
        let cells = book.worksheet_range(&sheet.name)?;
        let Some((rows_above, _)) = cells.start() else { continue };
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
