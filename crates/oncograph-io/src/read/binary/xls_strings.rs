//! How much text the cells of an .xls file take from its shared strings. The decoder copies a string for each cell.

use std::io::{Cursor, Read};

use super::Fault;

// The kinds of record in BIFF8.
const BEGIN: u16 = 0x809;
const END: u16 = 0x0a;
const SHEET: u16 = 0x85;
const SHARED_STRINGS: u16 = 0xfc;
const CONTINUATION: u16 = 0x3c;
const SHARED_CELL: u16 = 0xfd;

pub fn repeated_bytes(bytes: &[u8]) -> Result<usize, Fault> {
    let (mut file, mut stream) = (cfb::CompoundFile::open(Cursor::new(bytes))?, Vec::new());
    let workbook = file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?;
    workbook.take(bytes.len() as u64).read_to_end(&mut stream)?;
    let strings = records(&stream).skip_while(|&(kind, _)| kind != SHARED_STRINGS).enumerate();
    let strings = strings.take_while(|&(place, (kind, _))| place == 0 || kind == CONTINUATION);
    let mut lengths = Vec::new();
    string_lengths(strings.map(|(_, (_, record))| record), &mut lengths);
    let (mut text, mut seen) = (0_usize, 0);
    for (_, sheet) in records(&stream).filter(|&(kind, _)| kind == SHEET) {
        let start = number_at(sheet, 0).and_then(|start| stream.get(start..)).unwrap_or_default();
        for (kind, record) in records(start) {
            seen += record.len() + 4;
            let string = number_at(record, 6).filter(|_| kind == SHARED_CELL).and_then(|at| lengths.get(at));
            text = text.saturating_add(string.copied().unwrap_or(0));
        }
        if seen > stream.len() {
            return Err("its sheets overlap".into());
        }
    }
    Ok(text)
}

fn number_at(record: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*record.get(at..)?.first_chunk()?) as usize)
}

/// The records up to the end of the sheet, or of the part before all sheets. A chart within has its own end.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        let &[a, b, c, d] = stream.split_off(..4)?.first_chunk()?;
        let kind = u16::from_le_bytes([a, b]);
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        (kind != END || depth > 0)
            .then_some((kind, stream.split_off(..usize::from(u16::from_le_bytes([c, d])))?))
    })
}

/// Lists the length of each string, until the records end. A string may go on in the next record, which then says
/// anew whether a character has one byte or two.
fn string_lengths<'a>(mut records: impl Iterator<Item = &'a [u8]>, lengths: &mut Vec<usize>) -> Option<()> {
    let mut rest = records.next()?.get(8..)?;
    loop {
        if rest.is_empty() {
            rest = records.next()?;
        }
        let mut number = |bytes: usize| {
            Some(
                rest.split_off(..bytes)?
                    .iter()
                    .rev()
                    .fold(0, |number, &byte| number << 8 | usize::from(byte)),
            )
        };
        let (mut characters, mut flags) = (number(2)?, number(1)?);
        let runs = if flags & 8 != 0 { number(2)? } else { 0 };
        let mut formats = 4 * runs + if flags & 4 != 0 { number(4)? } else { 0 };
        lengths.push(characters);
        while characters << (flags & 1) > rest.len() {
            characters -= rest.len() >> (flags & 1);
            rest = records.next()?;
            flags = usize::from(*rest.split_off_first()?);
        }
        rest = &rest[characters << (flags & 1)..];
        while formats > rest.len() {
            formats -= rest.len();
            rest = records.next()?;
        }
        rest = &rest[formats..];
    }
}
