//! The start of a table: its separator, the comments and titles above it, and its first rows.

use super::dialect::{Cell, Dialect, Row, most_common, used_width};
use super::number::{is_missing, is_number};
use super::source::{Block, Source};
use crate::read::quote;
use crate::{Error, Result};

/// How many rows decide a layout.
const SAMPLED_ROWS: usize = 100;

/// A row with its cells.
pub struct Record<'a> {
    pub row: Row<'a>,
    pub cells: Vec<Cell<'a>>,
}

/// The first rows of a table.
pub struct Head<'a, 'p> {
    pub dialect: Dialect<'p>,
    /// The first row that is no comment or title: the header, if the table has one.
    pub first: Record<'a>,
    /// Some of the rows after it.
    pub rest: Vec<Record<'a>>,
    /// A comment as wide as the table and just above it, without its `#`.
    commented: Option<Record<'a>>,
}

impl<'a, 'p> Head<'a, 'p> {
    pub fn find(source: &mut Source<'p>, block: &'a Block) -> Result<Self> {
        let dialect = Dialect::sniff(source.path, &block.text);
        let is_comment = |row: &Row| row.text.trim_start_matches([' ', '"']).starts_with('#');
        let mut rows = dialect.rows(block).filter(|row| !dialect.is_blank(row.text)).peekable();
        let comments: Vec<Row> = std::iter::from_fn(|| rows.next_if(is_comment)).collect();
        let (mut records, mut cells_seen) = (Vec::new(), 0);
        for row in rows.filter(|row| !row.text.starts_with("# ")).take(SAMPLED_ROWS) {
            match dialect.cells(row) {
                Ok(cells) => {
                    cells_seen += cells.len();
                    records.push(Record { row, cells });
                }
                Err(error) if records.len() < 2 => return Err(error),
                // Reported in its turn, when the rows are read.
                Err(_) => break,
            }
            if cells_seen > 30_000 && records.len() >= 16 {
                break;
            }
        }
        let Some(width) = most_common(records.iter().map(|record| used_width(&record.cells))) else {
            return Err(Error::input(
                source.path,
                "the file has only comments and empty rows",
                "export it again",
            ));
        };
        let titles = (0..records.len()).take_while(|&index| is_title(&records[index..], width)).count();
        for title in records.drain(..titles) {
            source.notes.push(format!(
                "skipped line {} as a title: {}",
                title.row.line,
                quote(title.row.text)
            ));
        }
        let first = records.remove(0);
        let commented = comments.last().and_then(|&row| {
            let cells = dialect.cells(Row { text: row.text.trim_start_matches(['#', ' ']), ..row }).ok()?;
            (used_width(&cells) == width).then_some(Record { row, cells })
        });
        if !comments.is_empty() {
            source.notes.push(format!("comment lines above the table: {}", comments.len()));
        }
        Ok(Self { dialect, first, rest: records, commented })
    }

    /// Whether the comment above the first row could be a header.
    pub fn has_commented_header(&self) -> bool {
        self.commented.as_ref().is_some_and(|header| super::heading::names_features(&header.cells[0]))
    }

    /// For a table whose first row is data: makes the comment above it the header, if it can be one.
    pub fn use_commented_header(&mut self, notes: &mut Vec<String>) -> bool {
        let Some(header) = self.commented.take() else { return false };
        notes.push(format!("took the comment on line {} as the header", header.row.line));
        self.rest.insert(0, std::mem::replace(&mut self.first, header));
        true
    }

    /// Whether the header has no field for the first column, as R writes it.
    pub fn header_is_one_short(&self) -> bool {
        let (fields, named) = (self.first.cells.len(), used_width(&self.first.cells));
        let longer = self.rest.iter().filter(|record| used_width(&record.cells) == named + 1).count();
        let usual_fields = most_common(self.rest.iter().map(|record| record.cells.len()));
        !self.first.cells[0].is_empty()
            && (2 * longer > self.rest.len() || (longer > 0 && usual_fields == Some(fields + 1)))
    }

    /// One name for each column, without empty ones at the end. The first is empty if the header is one short.
    pub fn names(&self, notes: &mut Vec<String>) -> Vec<String> {
        let named = &self.first.cells[..used_width(&self.first.cells)];
        let mut names: Vec<String> = named.iter().map(|cell| cell.to_string()).collect();
        if self.header_is_one_short() {
            notes.push("the header has no field for the first column, as R writes it".into());
            names.insert(0, String::new());
        }
        names
    }

    /// The sampled cells of one column, below the first row.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rest.iter().filter_map(move |record| record.cells.get(column)).map(|cell| &**cell)
    }

    /// Whether a column is empty in the first row and below it, as a spreadsheet's margin is.
    pub fn is_blank(&self, column: usize) -> bool {
        self.first.cells.get(column).is_some_and(|cell| cell.is_empty())
            && self.column(column).all(str::is_empty)
    }

    /// The number of blank columns left of the table.
    pub fn margin(&self) -> usize {
        (0..used_width(&self.first.cells))
            .take_while(|&column| !self.rest.is_empty() && self.is_blank(column))
            .count()
    }

    /// Whether a column holds numbers below the first row, and no words.
    pub fn is_numeric(&self, column: usize) -> bool {
        let mut present = self.column(column).filter(|cell| !is_missing(cell)).peekable();
        present.peek().is_some() && present.all(is_number)
    }

    /// Whether a column, headed `name`, may be the row numbers that pandas and R add each time that they save a table.
    pub fn may_be_index(&self, column: usize, name: &str) -> bool {
        matches!(
            name,
            "" | "Unnamed: 0" | "Unnamed: 0.1" | "X" | "X.1" | "...1" | "index" | "Index" | "level_0"
        ) && self.column(column).all(|n| n.parse::<u64>().is_ok())
    }
}

/// Whether the first of `records` is a title above a table of `width` columns.
fn is_title(records: &[Record], width: usize) -> bool {
    let [first, second, later @ ..] = records else { return false };
    let used = used_width(&first.cells);
    let has_number = |record: &Record| record.cells[1..].iter().any(|cell| is_number(cell));
    let is_header = |record: &Record| {
        used_width(&record.cells) == width
            && record.cells[1..width].iter().all(|c| !is_number(c) && !is_missing(c))
    };
    if used == width || width < 2 {
        return false;
    }
    // Below a header that has lost columns comes data, which must not become the header in its place.
    let header_follows = [second].into_iter().chain(later).take(5).any(is_header);
    (used == 1 && (width > 2 || header_follows))
        || (2 * used <= width && header_follows)
        || (is_header(second) && used < width && !later.is_empty() && later.iter().all(has_number))
}
