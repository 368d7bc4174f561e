//! Text to rows and cells: the separator, quotes, and lines that are not data.

use std::borrow::Cow;
use std::path::Path;

use super::source::{Block, count_lines};
use crate::read::quote;
use crate::write::original_text;
use crate::{Error, Result};

const MAX_COLUMNS: usize = 2_000_000;

/// A cell without its quotes and the spaces around it.
pub type Cell<'a> = Cow<'a, str>;

/// One record, without its line ending. It spans several lines if a quoted cell does.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub text: &'a str,
    pub line: usize,
    /// Where `text` starts in its block.
    pub offset: usize,
}

/// How one file separates its cells. A space stands for any run of spaces.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub path: &'a Path,
    pub separator: u8,
}

impl<'p> Dialect<'p> {
    /// Tabs if half of the first lines have one; otherwise the separator that gives most of them one width.
    pub fn sniff(path: &'p Path, text: &str) -> Self {
        let all = text.lines().map(|line| line.trim_matches(' ')).filter(|line| !line.is_empty());
        let lines: Vec<&str> = all.filter(|line| !line.starts_with('#')).take(50).collect();
        if 2 * lines.iter().filter(|line| line.contains('\t')).count() >= lines.len() {
            return Self { path, separator: b'\t' };
        }
        let agreement = |&separator: &u8| {
            let counts: Vec<usize> = lines.iter().map(|line| count_separators(line, separator)).collect();
            let Some(usual) = most_common(counts.iter().copied().filter(|&count| count > 0)) else {
                return 0;
            };
            let short_header = counts[0] > 0 && counts[0] + 1 == usual;
            counts.iter().filter(|&&count| count == usual).count() + usize::from(short_header)
        };
        // The last of equals wins.
        Self { path, separator: b" |,;\t".iter().copied().max_by_key(agreement).unwrap_or(b'\t') }
    }

    /// Every row of a block, empty ones and comments included.
    pub fn rows<'a>(self, block: &'a Block) -> impl Iterator<Item = Row<'a>> + use<'a, 'p> {
        let text = block.text.as_str();
        let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let has_quotes = memchr::memchr(b'"', text.as_bytes()).is_some();
        let (mut offset, mut line) = (0, block.line);
        std::iter::from_fn(move || {
            let mut end = ends.next()?;
            let more_lines =
                if has_quotes { self.quoted_line_breaks(&text[offset..], end - offset) } else { 0 };
            if more_lines > 0 {
                end = ends.nth(more_lines - 1)?;
            }
            let row = Row { text: &text[offset..end], line, offset };
            (offset, line) = (end + 1, line + 1 + more_lines);
            Some(row)
        })
    }

    /// The rows of a block that are neither empty nor comments.
    pub fn data_rows<'a>(self, block: &'a Block) -> impl Iterator<Item = Row<'a>> + use<'a, 'p> {
        self.rows(block).filter(move |row| !self.is_blank(row.text) && !self.is_comment(row.text))
    }

    /// Whether a row has nothing in any cell. Every other row has a [`used_width`] of at least 1.
    pub fn is_blank(self, text: &str) -> bool {
        text.chars().all(|c| c == self.separator as char || is_padding(c) || matches!(c, '"' | '\x1a'))
    }

    /// Among data, `#12` or `#N/A` with values beside it is an id, and must not vanish.
    fn is_comment(self, text: &str) -> bool {
        text.strip_prefix('#').is_some_and(|rest| {
            rest.starts_with([' ', '#'])
                || rest.split_once(self.separator as char).is_none_or(|(_, r)| self.is_blank(r))
        })
    }

    /// The cells of a row.
    pub fn cells<'a>(self, row: Row<'a>) -> Result<Vec<Cell<'a>>> {
        let mut cells = Vec::new();
        self.split(row, &mut cells)?;
        Ok(cells)
    }

    /// Replaces `cells` with those of a row.
    pub fn split<'a>(self, row: Row<'a>, cells: &mut Vec<Cell<'a>>) -> Result<()> {
        cells.clear();
        let mut rest = Some(if self.separator == b' ' { row.text.trim_end() } else { row.text });
        while let Some(text) = rest {
            if cells.len() == MAX_COLUMNS {
                let problem = format!("the row has more columns than the limit of {MAX_COLUMNS}");
                return Err(self.fault(row, None, problem, "check the line endings, or split the table"));
            }
            let (cell, after) = self.first_cell(text).ok_or_else(|| {
                let problem =
                    format!("the quote that opens {} does not close at the end of the cell", quote(text));
                self.fault(row, Some(cells.len()), problem, "close or remove it; the file may be truncated")
            })?;
            cells.push(cell);
            rest = after;
        }
        Ok(())
    }

    /// The first cell, and the text after its separator if it has one. `None` for a faulty quote.
    #[inline(always)]
    pub fn first_cell(self, text: &str) -> Option<(Cell<'_>, Option<&str>)> {
        let text = &text[text.bytes().take_while(|&byte| byte == b' ').count()..];
        let find_end = |text: &str| length_before(self.separator, text.as_bytes());
        let Some(inside) = text.strip_prefix('"') else {
            let end = find_end(text);
            return Some((original_text(trim(&text[..end])).into(), text.get(end + 1..)));
        };
        let close = closing_quote(inside)?;
        let (content, after) = (original_text(trim(&inside[..close])), &inside[close + 1..]);
        let end = find_end(after);
        let cell = if content.contains('"') { content.replace("\"\"", "\"").into() } else { content.into() };
        trim(&after[..end]).is_empty().then(|| (cell, after.get(end + 1..)))
    }

    /// Refuses a row without exactly `width` cells, not counting empty ones after them.
    pub fn check_width(self, row: Row, cells: &[Cell], width: usize) -> Result<()> {
        if cells.len() < width {
            let problem = format!("the row {} has {} columns, not {width}", quote(&cells[0]), cells.len());
            let remedy =
                "fill the row, with NA for missing values; if it is the last, the file may be truncated";
            return Err(self.fault(row, Some(cells.len()), problem, remedy));
        }
        let Some(extra) = (width..cells.len()).find(|&column| !cells[column].is_empty()) else {
            return Ok(());
        };
        let (id, count, value) = (quote(&cells[0]), used_width(cells), quote(&cells[extra]));
        let problem = format!("the row {id} has {count} columns, not {width}: {value} has no header");
        Err(self.fault(
            row,
            Some(extra),
            problem,
            "name the column, or put quotes around cells that hold the separator",
        ))
    }

    /// A fault in a row, and perhaps in its cell at position `column`.
    pub fn fault(self, row: Row, column: Option<usize>, problem: impl Into<String>, remedy: &str) -> Error {
        Error::input(self.path, problem, remedy).at(row.line, column.map(|column| column + 1))
    }

    /// How many line breaks lie inside the quoted cells of the row that starts `text`.
    fn quoted_line_breaks(self, text: &str, first_line_end: usize) -> usize {
        let bytes = text.as_bytes();
        let (mut position, mut end) = (0, first_line_end);
        while !text.starts_with('#')
            && let Some(found) = memchr::memchr(b'"', &bytes[position..end])
        {
            let before =
                bytes[..position + found].iter().rfind(|&&byte| byte != b' ' || self.separator == b' ');
            position += found + 1;
            if before.is_none_or(|&byte| byte == self.separator) {
                let Some(close) = closing_quote(&text[position..]) else { break };
                position += close + 1;
                if position > end {
                    end = position + memchr::memchr(b'\n', &bytes[position..]).unwrap_or(0);
                }
            }
        }
        count_lines(&bytes[first_line_end..end])
    }
}

/// The number of cells up to the last that is not empty.
pub fn used_width(cells: &[Cell]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The most frequent value; the largest of equals.
pub fn most_common(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// The number of bytes before the first `separator`. Cells are too short to repay a call to `memchr`.
#[inline(always)]
fn length_before(separator: u8, bytes: &[u8]) -> usize {
    const BYTES: u64 = u64::from_le_bytes([1; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ (BYTES * u64::from(separator));
        let found = differences.wrapping_sub(BYTES) & !differences & (BYTES << 7);
        if found != 0 {
            return 8 * index + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().take_while(|&&byte| byte != separator).count()
}

#[inline(always)]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(is_padding),
    }
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

/// The position of the first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
    loop {
        let position = quotes.next()?;
        if text.as_bytes().get(position + 1) != Some(&b'"') {
            return Some(position);
        }
        quotes.next();
    }
}

fn count_separators(line: &str, separator: u8) -> usize {
    let (mut count, mut quoted, mut previous) = (0, false, 0);
    for byte in line.bytes() {
        quoted ^= byte == b'"';
        let is_padding = byte == b' ' && matches!(previous, b' ' | b',' | b';' | b'|');
        count += usize::from(byte == separator && !quoted && !is_padding);
        previous = byte;
    }
    count
}
