//! Saved tables, row by row. A cell that is absent or of another type reads as missing, so no table is an error.

use std::borrow::Cow;

use oncograph_core::data::{Column, Table, pick};

use crate::Results;

/// One row of a table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    at: usize,
}

impl<'a> Row<'a> {
    /// Empty if missing. Ids may have been read as numbers.
    pub fn text(self, name: &str) -> Cow<'a, str> {
        let Some(column) = self.table.column(name) else { return "".into() };
        let number = || self.has(name).then(|| self.number(name).to_string().into());
        column.text(self.at).map(Cow::from).or_else(number).unwrap_or_default()
    }

    /// NaN if missing or infinite.
    pub fn number(self, name: &str) -> f64 {
        let number = self.table.column(name).and_then(|column| column.number(self.at));
        number.filter(|number| number.is_finite()).unwrap_or(f64::NAN)
    }

    pub fn has(self, name: &str) -> bool {
        !self.number(name).is_nan()
    }

    pub fn flag(self, name: &str) -> bool {
        matches!(self.table.column(name), Some(Column::Flags(cells)) if cells[self.at])
    }

    /// A pathway's name, or else its id.
    pub fn pathway(self) -> Cow<'a, str> {
        Some(self.text("name")).filter(|name| !name.is_empty()).unwrap_or_else(|| self.text("pathway"))
    }

    /// The headers and values of a matrix's row.
    pub fn cells(self) -> Vec<(&'a str, f64)> {
        let (names, block) = self.table.block();
        let columns = self.table.columns().iter().skip(1);
        columns
            .map(|(name, column)| (name.as_str(), column.number(self.at).unwrap_or(f64::NAN)))
            .chain(names.iter().map(String::as_str).zip(block[self.at * names.len()..].iter().copied()))
            .collect()
    }
}

/// The rows of a saved table that pass a test; `None` if there are none.
pub fn rows_where<'a>(
    results: &'a Results,
    command: &str,
    name: &str,
    keep: impl Fn(Row) -> bool,
) -> Option<Vec<Row<'a>>> {
    let table = results.table(command, name)?;
    let rows: Vec<Row> = (0..table.rows()).map(|at| Row { table, at }).filter(|&row| keep(row)).collect();
    (!rows.is_empty()).then_some(rows)
}

/// The rows of a saved table; `None` if there are none.
pub fn rows<'a>(results: &'a Results, command: &str, name: &str) -> Option<Vec<Row<'a>>> {
    rows_where(results, command, name, |_| true)
}

/// Rows by their text in one column, in the order in which each text first appears.
pub fn grouped<'a>(rows: &[Row<'a>], name: &str) -> Vec<(Cow<'a, str>, Vec<Row<'a>>)> {
    let mut groups: Vec<(Cow<str>, Vec<Row>)> = Vec::new();
    let mut positions = std::collections::HashMap::new();
    for &row in rows {
        let position = *positions.entry(row.text(name)).or_insert(groups.len());
        if position == groups.len() {
            groups.push((row.text(name), Vec::new()));
        }
        groups[position].1.push(row);
    }
    groups
}

/// Rows of one table as a table of their own.
pub fn table_of(rows: &[Row]) -> Table {
    let at: Vec<usize> = rows.iter().map(|row| row.at).collect();
    let columns = rows.first().map_or(&[][..], |row| row.table.columns());
    columns.iter().fold(Table::new(), |table, (name, column)| {
        let column = match column {
            Column::Text(cells) => Column::Text(pick(cells, &at)),
            Column::Labels(labels, cells) => Column::Labels(labels.clone(), pick(cells, &at)),
            Column::Numbers(cells) => Column::Numbers(pick(cells, &at)),
            Column::Integers(cells) => Column::Integers(pick(cells, &at)),
            Column::Flags(cells) => Column::Flags(pick(cells, &at)),
        };
        table.with(name, column)
    })
}
