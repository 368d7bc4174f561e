//! A table of features × samples.

use std::path::Path;

use oncograph_core::data::Matrix;
use rayon::prelude::*;

use super::dialect::{Dialect, Row};
use super::head::Head;
use super::heading::{names_features, totals_note};
use super::number::{Decimal, ambiguity, doubtful_point, is_missing, is_number};
use super::numeric_row::NumericRow;
use super::source::{Block, MAX_STREAMED_BYTES, Source};
use super::{Loaded, quote};
use crate::{Error, Result};

const MAX_FEATURES: usize = 20_000_000;
const MAX_VALUES: usize = 4_000_000_000;

/// Reads a matrix with a header of sample ids and one row for each feature.
///
/// Ids are kept as written, repeats included. Every value equals that of [`str::parse`]; a missing or infinite
/// one is NaN. The text is parsed in parallel as it arrives, and never held whole.
pub fn matrix(path: &Path) -> Result<Loaded<Matrix>> {
    let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let head = Head::find(&mut source, &first)?;
    let layout = Layout::recognise(head, &mut source.notes)?;
    let (mut features, mut values) = (Vec::new(), Vec::new());
    source.stream(first, |block| layout.append(block, &mut features, &mut values))?;
    if let Some(note) = features.last().and_then(|id| totals_note(id)) {
        source.notes.push(note);
        features.pop();
        values.truncate(features.len() * layout.samples.len());
    }
    if features.is_empty() {
        return Err(Error::input(
            path,
            "the file has a header but no rows",
            "export it again; it may be truncated",
        ));
    }
    values.shrink_to_fit();
    Ok(source.finish(Matrix::new(features, layout.samples, values)?))
}

struct Layout<'p> {
    dialect: Dialect<'p>,
    decimal: Decimal,
    header_line: usize,
    /// The values start in the column after this one.
    id_column: usize,
    samples: Vec<String>,
}

impl<'p> Layout<'p> {
    fn recognise(mut head: Head<'_, 'p>, notes: &mut Vec<String>) -> Result<Self> {
        let dialect = head.dialect;
        if starts_with_data(&head) && !head.use_commented_header(notes) {
            let problem =
                format!("there is no header: the first row, {}, holds values", quote(head.first.row.text));
            let remedy =
                "add a row of sample ids; if these numbers are the ids, name the first column `gene`";
            return Err(dialect.fault(head.first.row, None, problem, remedy));
        }
        let header = head.first.row;
        if head.header_is_one_short() && names_features(&head.first.cells[0]) {
            let problem = "the header has one column fewer than the rows";
            return Err(dialect.fault(header, None, problem, "give every sample an id"));
        }
        let mut names = head.names(notes);
        if names.len() < 2 {
            let problem = format!("{} is a single column, with no samples", quote(header.text));
            return Err(dialect.fault(header, None, problem, "separate the columns with tabs or commas"));
        }
        let ids_come_second =
            names_features(&names[1]) || head.column(1).all(|id| !is_number(id) && !is_missing(id));
        let has_index = names.len() > 2 && head.may_have_index(&names[0]) && ids_come_second;
        let id_column = head.margin().max(usize::from(has_index)).min(names.len() - 2);
        if has_index {
            notes.push("skipped the first column, which numbers the rows".into());
        }
        let samples = names.split_off(id_column + 1);
        if let Some(unnamed) = samples.iter().position(String::is_empty) {
            let remedy = "name the column, or remove it";
            return Err(dialect.fault(header, Some(id_column + 1 + unnamed), "the sample has no id", remedy));
        }
        let heads_ids = |name: &String| names_features(name) && !name.to_lowercase().contains("sample");
        if let Some(other) = samples.iter().position(heads_ids) {
            let problem = format!("{} is a column of ids, not a sample", quote(&samples[other]));
            let remedy = "keep one column of ids, and put it first";
            return Err(dialect.fault(header, Some(id_column + 1 + other), problem, remedy));
        }
        let cells =
            head.rest.iter().flat_map(|record| record.cells.iter().skip(id_column + 1)).map(|cell| &**cell);
        let decimal = Decimal::of(cells.clone());
        if let Some(cell) = doubtful_point(dialect.separator, cells) {
            let (problem, remedy) = ambiguity(cell);
            let record = head.rest.iter().find(|record| record.cells.iter().any(|other| other == cell));
            return Err(dialect.fault(record.map_or(header, |record| record.row), None, problem, remedy));
        }
        if decimal == Decimal::Comma {
            notes.push("numbers have decimal commas".into());
        }
        Ok(Self { dialect, decimal, header_line: header.line, id_column, samples })
    }

    fn append(&self, block: &Block, features: &mut Vec<String>, values: &mut Vec<f64>) -> Result<()> {
        let width = self.samples.len();
        let mut rows: Vec<Row> =
            self.dialect.data_rows(block).filter(|row| row.line > self.header_line).collect();
        // A row too short for its separators is an error; the rows after it need no memory.
        if let Some(short) = rows.iter().position(|row| row.text.len() < width) {
            rows.truncate(short + 1);
        }
        let (start, end) = (values.len(), values.len() + rows.len() * width);
        if features.len() + rows.len() > MAX_FEATURES
            || end > MAX_VALUES
            || !make_room(values, end, block.whole_to_read)
        {
            let problem = format!(
                "the matrix exceeds the memory, or the limit of {MAX_FEATURES} rows or {MAX_VALUES} values"
            );
            return Err(Error::input(
                self.dialect.path,
                problem,
                "keep only the rows and columns that you need",
            ));
        }
        values.resize(end, 0.0);
        let parse = |(values, &row)| self.parse(block, row, values).map_err(Box::new);
        let ids: Vec<_> = values[start..]
            .par_chunks_mut(width)
            .zip(&rows)
            .with_max_len(1 + 16_384 / width)
            .map(parse)
            .collect();
        for id in ids {
            features.push(id.map_err(|error| *error)?);
        }
        Ok(())
    }

    /// Fills `values` and returns the feature's id.
    fn parse(&self, block: &Block, row: Row, values: &mut [f64]) -> Result<String> {
        if let Some(id) = self.parse_plain(block, row, values) {
            return Ok(id);
        }
        let cells = self.dialect.cells(row)?;
        self.dialect.check_width(row, &cells, self.id_column + 1 + values.len())?;
        let id = &cells[self.id_column];
        if id.is_empty() {
            return Err(self.dialect.fault(
                row,
                Some(self.id_column),
                "the row has no id",
                "name the row, or remove it",
            ));
        }
        for ((value, sample), column) in values.iter_mut().zip(&self.samples).zip(self.id_column + 1..) {
            *value = self.decimal.parse(&cells[column]).ok_or_else(|| {
                let (problem, remedy) = self.decimal.refusal(&cells[column]);
                let problem = format!("{problem} (row {}, sample {})", quote(id), quote(sample));
                self.dialect.fault(row, Some(column), problem, remedy)
            })?;
        }
        Ok(id.to_string())
    }

    /// The same for a faultless row whose values have no quotes or padding.
    fn parse_plain(&self, block: &Block, row: Row, values: &mut [f64]) -> Option<String> {
        let (mut id, mut rest) = self.dialect.first_cell(row.text)?;
        for _ in 0..self.id_column {
            (id, rest) = self.dialect.first_cell(rest?)?;
        }
        let end = row.offset + row.text.len();
        let (start, separator) = (end - rest?.len(), self.dialect.separator);
        let parsed =
            NumericRow { text: &block.text, start, end, separator, decimal: self.decimal, values }.parse();
        (parsed && !id.is_empty()).then(|| id.into_owned())
    }
}

/// Sample ids may be numbers too, but then the header shows itself by its first cell or by leading zeros.
fn starts_with_data(head: &Head) -> bool {
    let Some((corner, cells)) = head.first.cells[head.margin()..].split_first() else { return false };
    let is_padded = |cell: &str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    cells.iter().any(|cell| !cell.is_empty())
        && cells.iter().all(|cell| {
            (is_number(cell) && !is_padded(cell)) || Decimal::Point.parse(cell).is_some_and(f64::is_nan)
        })
        && !(corner.is_empty() || names_features(corner) || head.header_is_one_short())
}

/// Reserves for the whole file at once where its size is known. Pages that stay untouched cost nothing.
fn make_room(values: &mut Vec<f64>, needed: usize, whole_to_read: Option<f64>) -> bool {
    if needed <= values.capacity() {
        return true;
    }
    let expected = (needed as f64 * 1.25 * whole_to_read.unwrap_or(2.0).max(1.0)) as usize;
    let mut reserve = |total: usize| values.try_reserve_exact(total - values.len()).is_ok();
    reserve(expected.min(MAX_VALUES)) || reserve(needed)
}
