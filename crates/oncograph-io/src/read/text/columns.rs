//! A table whose columns are found by name, read row by row.

use oncograph_core::data::name_key;

use super::dialect::{Cell, Dialect, Row, used_width};
use super::head::Head;
use super::number::Decimal;
use super::source::{Block, Source};
use crate::Result;

/// The header of such a table.
pub struct Columns<'p> {
    pub dialect: Dialect<'p>,
    pub names: Vec<String>,
    /// The names without letter case and punctuation.
    keys: Vec<String>,
    /// The rows start on this line.
    first_line: usize,
}

impl<'p> Columns<'p> {
    /// Takes the first row as the header.
    pub fn named(head: &Head<'_, 'p>, notes: &mut Vec<String>) -> Self {
        let names = head.names(notes);
        let keys = names.iter().map(|name| name_key(name)).collect();
        Self { dialect: head.dialect, names, keys, first_line: head.first.row.line + 1 }
    }

    /// Takes the first row as data.
    pub fn unnamed(head: &Head<'_, 'p>) -> Self {
        let names = vec![String::new(); used_width(&head.first.cells)];
        Self { dialect: head.dialect, names, keys: Vec::new(), first_line: head.first.row.line }
    }

    /// The column of the first of `keys` that names one, whatever its letter case and punctuation.
    pub fn find(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|key| self.keys.iter().position(|known| known == key))
    }

    /// What a note calls a column: its name, or else its number.
    pub fn name(&self, column: usize) -> String {
        match &*self.names[column] {
            "" => (column + 1).to_string(),
            name => crate::read::quote(name),
        }
    }

    /// A cell that must not be empty.
    pub fn id<'c>(&self, row: Row, cells: &'c [Cell], column: usize) -> Result<&'c str> {
        let fault =
            || self.dialect.fault(row, Some(column), "the row has no id", "fill it in, or remove the row");
        Some(&*cells[column]).filter(|id| !id.is_empty()).ok_or_else(fault)
    }

    /// A cell that must be a number, or missing.
    #[inline]
    pub fn number(&self, row: Row, cells: &[Cell], column: usize, decimal: Decimal) -> Result<f64> {
        decimal.parse(&cells[column]).ok_or_else(|| {
            let (problem, remedy) = decimal.refusal(&cells[column]);
            self.dialect.fault(row, Some(column), problem, remedy)
        })
    }

    /// Passes each row, which has a cell for every column, to `visit`.
    pub fn each_row(
        &self,
        source: &mut Source,
        first: Block,
        mut visit: impl FnMut(Row, &[Cell]) -> Result<()> + Send,
    ) -> Result<()> {
        source.stream(first, |block| {
            let mut cells = Vec::new();
            self.dialect.data_rows(block).filter(|row| row.line >= self.first_line).try_for_each(|row| {
                self.dialect.split(row, &mut cells)?;
                self.dialect.check_width(row, &cells, self.names.len())?;
                visit(row, &cells)
            })
        })
    }
}
