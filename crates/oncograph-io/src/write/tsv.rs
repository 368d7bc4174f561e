//! Tables as tab-separated text.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::LazyLock;

use oncograph_core::data::{Column, Table};
use rayon::prelude::*;

use super::formula::needs_apostrophe;

/// One thread formats this many cells at a time.
const CELLS_PER_CHUNK: usize = 32_768;
const CHUNKS_PER_BATCH: usize = 16;

/// The whole numbers that are looked up, not formatted.
const SMALL: Range<i32> = -999..10_000;
/// Each with its tab, and its length in the last byte.
static SMALL_TEXTS: LazyLock<Vec<[u8; 8]>> = LazyLock::new(|| {
    let spell = |number| {
        let mut text = [b'\t'; 8];
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number).as_bytes();
        text[..digits.len()].copy_from_slice(digits);
        text[7] = digits.len() as u8 + 1;
        text
    };
    SMALL.map(spell).collect()
});

/// Writes a table with its header.
///
/// A number has the shortest form that reads back as the same value, and no `.0`. A missing cell is `NA`.
/// Text is quoted only if it holds a tab, a quote or a line break. Text that begins like a formula gets an
/// apostrophe in front.
pub fn tsv(out: &mut impl Write, table: &Table) -> io::Result<()> {
    let mut header = Chunk::default();
    table.columns().iter().map(|(name, _)| name).chain(table.block().0).for_each(|name| header.text(name));
    header.end_row();
    out.write_all(&header.0)?;
    tsv_rows(out, table)
}

/// Writes a table without its header, to continue one that [`tsv`] began.
pub fn tsv_rows(out: &mut impl Write, table: &Table) -> io::Result<()> {
    let width = table.columns().len() + table.block().0.len();
    let chunk_rows = (CELLS_PER_CHUNK / width.max(1)).max(1);
    let [mut ready, mut next] = [(); 2].map(|()| vec![Chunk::default(); CHUNKS_PER_BATCH]);
    let mut write = |batch: &[Chunk]| batch.iter().try_for_each(|chunk| out.write_all(&chunk.0));
    for first in (0..table.rows()).step_by(chunk_rows * CHUNKS_PER_BATCH) {
        // This thread writes one batch while the pool formats the next.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                next.par_iter_mut().enumerate().with_max_len(1).for_each(|(index, chunk)| {
                    let start = first + index * chunk_rows;
                    // Neighbouring chunks share a cache line, so each is filled on its thread's stack.
                    *chunk =
                        std::mem::take(chunk).refill(table, start..(start + chunk_rows).min(table.rows()));
                });
            });
            write(&ready)
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    write(&ready)
}

/// Formatted rows. Every cell is followed by a tab, and the last one becomes the line break.
#[derive(Clone, Default)]
struct Chunk(Vec<u8>);

impl Chunk {
    fn refill(mut self, table: &Table, rows: Range<usize>) -> Self {
        self.0.clear();
        let (names, block) = table.block();
        let small = SMALL_TEXTS.as_slice();
        for row in rows {
            for (_, column) in table.columns() {
                match column {
                    Column::Text(_) | Column::Labels(..) => self.text(column.text(row).unwrap_or("NA")),
                    Column::Numbers(cells) => self.number(cells[row], small),
                    Column::Integers(cells) if cells[row].unsigned_abs() < 1 << 53 => {
                        self.number(cells[row] as f64, small)
                    }
                    Column::Integers(cells) => self.cell(itoa::Buffer::new().format(cells[row])),
                    Column::Flags(cells) => self.cell(if cells[row] { "true" } else { "false" }),
                }
            }
            for &number in &block[row * names.len()..][..names.len()] {
                self.number(number, small);
            }
            self.end_row();
        }
        self
    }

    #[inline(always)]
    fn number(&mut self, number: f64, small: &[[u8; 8]]) {
        let whole = number as i32;
        match small.get(whole.wrapping_sub(SMALL.start) as usize) {
            Some(text) if f64::from(whole) == number => {
                let end = self.0.len() + usize::from(text[7]);
                self.0.extend_from_slice(text);
                self.0.truncate(end);
            }
            _ => self.other_number(number),
        }
    }

    fn other_number(&mut self, number: f64) {
        let mut buffer = zmij::Buffer::new();
        let text = match number {
            f64::INFINITY => "Inf",
            f64::NEG_INFINITY => "-Inf",
            _ if number.is_nan() => "NA",
            _ => buffer.format_finite(number),
        };
        self.cell(text.strip_suffix(".0").unwrap_or(text));
    }

    fn text(&mut self, text: &str) {
        if needs_apostrophe(text) { self.quoted(&format!("'{text}")) } else { self.quoted(text) }
    }

    fn quoted(&mut self, text: &str) {
        if text.bytes().any(|byte| matches!(byte, b'\t' | b'"' | b'\n' | b'\r')) {
            self.cell(&format!("\"{}\"", text.replace('"', "\"\"")));
        } else {
            self.cell(text);
        }
    }

    #[inline]
    fn cell(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(b'\t');
    }

    fn end_row(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}
