//! Tables as the script takes them.

use oncograph_core::data::{Column, Table};
use serde_json::{Value, json};

/// A cell of text.
pub fn text<'a>(table: &'a Table, column: &str, row: usize) -> Option<&'a str> {
    table.column(column)?.text(row)
}

/// A cell that is a number.
pub fn number(table: &Table, column: &str, row: usize) -> Option<f64> {
    table.column(column)?.number(row)
}

/// The rows by a column: `p` rises, `-times` falls, and missing cells come last. Ties keep the file's order.
pub fn ordered(table: &Table, order: &str) -> Vec<usize> {
    let (name, sign) = order.strip_prefix('-').map_or((order, 1.0), |name| (name, -1.0));
    let mut rows: Vec<usize> = (0..table.rows()).collect();
    if let Some(column) = table.column(name) {
        let key = |row: usize| column.number(row).map_or(f64::INFINITY, |value| sign * value);
        rows.sort_by(|&a, &b| key(a).total_cmp(&key(b)));
    }
    rows
}

/// The names of the columns, and some rows.
pub fn embed(table: &Table, rows: impl IntoIterator<Item = usize>) -> Value {
    let cells = |row| table.columns().iter().map(|(_, column)| cell(column, row)).collect::<Value>();
    let columns: Vec<_> = table.columns().iter().map(|(name, _)| name).collect();
    json!({ "columns": columns, "rows": rows.into_iter().map(cells).collect::<Value>() })
}

fn cell(column: &Column, row: usize) -> Value {
    match column {
        Column::Flags(cells) => cells[row].into(),
        Column::Text(_) | Column::Labels(..) => column.text(row).into(),
        _ => column.number(row).map_or(Value::Null, rounded),
    }
}

/// Seven significant digits, which halves the page.
fn rounded(number: f64) -> Value {
    match number {
        f64::INFINITY => "Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ if number == number as i64 as f64 => (number as i64).into(),
        _ => format!("{number:.6e}").parse().unwrap_or(number).into(),
    }
}
