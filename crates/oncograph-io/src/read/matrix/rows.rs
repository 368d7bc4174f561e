//! The rows of a table of features × samples, parsed in parallel as they arrive and never held whole as text.

use std::path::Path;

use oncograph_core::data::Matrix;
use rayon::prelude::*;

use super::collapse::Collapse;
use super::preamble::Preamble;
use super::wide::Wide;
use crate::memory::require_to_read;
use crate::read::quote;
use crate::read::text::dialect::Row;
use crate::read::text::heading::totals_note;
use crate::read::text::number::is_missing;
use crate::read::text::numeric_row::NumericRow;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

const MAX_FEATURES: usize = 20_000_000;
const MAX_VALUES: usize = 4_000_000_000;

/// What doubling the list of ids takes for each, besides its text.
const BYTES_PER_ID: usize = 128;

/// A row's id, and its cell in the column of genes.
type Label = (String, String);

impl Wide<'_> {
    /// Reads every row.
    pub fn read(self, source: &mut Source, first: Block, preamble: Preamble) -> Result<Matrix> {
        let (mut features, mut values) = (Vec::new(), Vec::new());
        // The values are reserved at once, and would count as growth.
        source.stream_unwatched(first, |block| {
            let labels = self.append(block, &mut values, block.whole_to_read)?;
            if features.len() + labels.len() > features.capacity() {
                let id_bytes = labels.iter().map(|(id, _)| id.len()).sum::<usize>() / labels.len();
                require_to_read(
                    self.dialect.path,
                    (features.len() + labels.len()) * (BYTES_PER_ID + id_bytes),
                )?;
            }
            features.extend(labels.into_iter().map(|(id, _)| id));
            check_size(self.dialect.path, features.len(), self.samples.len())
        })?;
        preamble.check(source, features.len())?;
        if let Some(note) = features.last().and_then(|id| totals_note(id)) {
            source.notes.push(note);
            features.pop();
            values.truncate(features.len() * self.samples.len());
        }
        if features.is_empty() {
            let remedy = "export it again; it may be truncated";
            return Err(Error::input(source.path, "the file has a header but no rows", remedy));
        }
        values.shrink_to_fit();
        if self.are_shares {
            values.iter_mut().for_each(|value| *value *= 1e6);
        }
        Matrix::new(features, self.samples, values)
    }

    /// Hands every row to `genes`, holding one block of them at a time.
    pub fn collapse(
        &self,
        source: &mut Source,
        first: Block,
        preamble: Preamble,
        genes: &mut Collapse,
    ) -> Result<()> {
        let (mut values, mut rows) = (Vec::new(), 0);
        source.stream(first, |block| {
            values.clear();
            let labels = self.append(block, &mut values, None)?;
            rows += labels.len();
            for ((probe, probe_genes), values) in labels.iter().zip(values.chunks(self.samples.len())) {
                genes.add(probe, probe_genes, values);
            }
            Ok(())
        })?;
        preamble.check(source, rows)
    }

    fn append(&self, block: &Block, values: &mut Vec<f64>, whole_to_read: Option<f64>) -> Result<Vec<Label>> {
        let width = self.samples.len();
        let mut rows: Vec<Row> =
            self.dialect.data_rows(block).filter(|row| row.line > self.header_line).collect();
        // A row too short for its separators is an error; the rows after it need no memory.
        if let Some(short) = rows.iter().position(|row| row.text.len() < width) {
            rows.truncate(short + 1);
        }
        let (start, end) = (values.len(), values.len() + rows.len() * width);
        make_room(self.dialect.path, values, end, whole_to_read)?;
        values.resize(end, 0.0);
        let parse = |(values, &row)| self.parse(block, row, values).map_err(Box::new);
        let labels: Vec<_> = values[start..]
            .par_chunks_mut(width)
            .zip(&rows)
            .with_max_len(1 + 16_384 / width)
            .map(parse)
            .collect();
        labels.into_iter().map(|label| label.map_err(|error| *error)).collect()
    }

    /// Fills `values`.
    fn parse(&self, block: &Block, row: Row, values: &mut [f64]) -> Result<Label> {
        if let Some(id) = self.parse_plain(block, row, values) {
            return Ok((id, String::new()));
        }
        let cells = self.dialect.cells(row)?;
        self.dialect.check_width(row, &cells, self.width)?;
        let id = match (&*cells[self.id_column], self.second_id.map(|column| &*cells[column])) {
            ("?", Some(entrez)) => format!("?|{entrez}"),
            (id, Some(entrez)) if is_missing(id) && !is_missing(entrez) => entrez.to_owned(),
            ("", _) => {
                let remedy = "name the row, or remove it";
                return Err(self.dialect.fault(row, Some(self.id_column), "the row has no id", remedy));
            }
            (id, _) => id.to_owned(),
        };
        for ((value, sample), &column) in values.iter_mut().zip(&self.samples).zip(&self.columns) {
            *value = self.decimal.parse(&cells[column]).ok_or_else(|| {
                let (problem, remedy) = self.decimal.refusal(&cells[column]);
                let problem = format!("{problem} (row {}, sample {})", quote(&id), quote(sample));
                self.dialect.fault(row, Some(column), problem, remedy)
            })?;
        }
        Ok((id, self.gene_column.map(|column| cells[column].to_string()).unwrap_or_default()))
    }

    /// The same for a faultless row that ends in its values, without quotes or padding.
    fn parse_plain(&self, block: &Block, row: Row, values: &mut [f64]) -> Option<String> {
        if self.columns[0] + values.len() != self.width || self.gene_column.is_some() {
            return None;
        }
        let (mut id, mut rest) = self.dialect.first_cell(row.text)?;
        for column in 1..self.columns[0] {
            let cell;
            (cell, rest) = self.dialect.first_cell(rest?)?;
            id = if column == self.id_column { cell } else { id };
        }
        let end = row.offset + row.text.len();
        let (start, separator) = (end - rest?.len(), self.dialect.separator);
        let parsed =
            NumericRow { text: &block.text, start, end, separator, decimal: self.decimal, values }.parse();
        (parsed && id != "?" && !is_missing(&id)).then(|| id.into_owned())
    }
}

/// Refuses a matrix past the limits.
pub fn check_size(path: &Path, features: usize, samples: usize) -> Result<()> {
    let fits =
        features <= MAX_FEATURES && features.checked_mul(samples).is_some_and(|size| size <= MAX_VALUES);
    if fits { Ok(()) } else { Err(too_large(path)) }
}

fn too_large(path: &Path) -> Error {
    let problem =
        format!("the matrix exceeds the memory, or the limit of {MAX_FEATURES} rows or {MAX_VALUES} values");
    Error::input(path, problem, "keep only the rows and columns that you need")
}

/// Reserves for the whole file at once where its size is known. Pages that stay untouched cost nothing.
fn make_room(path: &Path, values: &mut Vec<f64>, needed: usize, whole_to_read: Option<f64>) -> Result<()> {
    let expected = ((needed as f64 * whole_to_read.unwrap_or(2.0).max(1.0)) as usize).min(MAX_VALUES);
    if needed.leading_zeros() < values.len().leading_zeros() {
        let require = |total: usize| require_to_read(path, total.saturating_sub(values.len()) * 8);
        // The start of a compressed file may be unlike the rest, so it is not trusted far.
        require(expected.min(32 * needed)).or_else(|_| require(expected))?;
    }
    if needed <= values.capacity() {
        return Ok(());
    }
    let mut reserve = |total: usize| values.try_reserve_exact(total.max(needed) - values.len()).is_ok();
    if reserve(expected + expected / 4) || reserve(needed) { Ok(()) } else { Err(too_large(path)) }
}
