//! Tables as the script takes them.

use oncograph_core::data::{Column, Table};
use oncograph_core::stats::ascending_then_missing;
use oncograph_io::words::{SMALLEST_STATED, resolution};
use oncograph_results::schema::{Mark, Sheet, Type};
use serde_json::{Value, json};

/// The rows of a table in the page; the file has the rest.
const MOST_ROWS: usize = 2500;

/// The rows that matter most, and what is known of each column. `draws` are behind its resampled p-values.
pub fn embed(Sheet { schema, table, .. }: Sheet<&Table>, draws: Option<usize>) -> Value {
    let marks = |name: &str| schema.field(name).map_or(&[][..], |field| field.marks);
    let mut rows: Vec<usize> = (0..table.rows()).collect();
    for (name, column) in table.columns() {
        for (_, sign) in
            [(Mark::Least, 1.0), (Mark::Greatest, -1.0)].iter().filter(|(mark, _)| marks(name).contains(mark))
        {
            let keys: Vec<f64> = (0..table.rows())
                .map(|row| column.number(row).map_or(f64::NAN, |value| sign * value))
                .collect();
            rows = ascending_then_missing(&keys);
        }
    }
    let column = |(name, _): &(String, Column)| {
        let is = |mark| marks(name).contains(&mark);
        let least = (is(Mark::P) || is(Mark::Q))
            .then(|| draws.filter(|_| is(Mark::Resampled)).map_or(SMALLEST_STATED, resolution));
        let field = schema.field(name);
        let is_number = field.is_some_and(|field| matches!(field.holds, Type::Number | Type::Count));
        json!({ "name": name, "meaning": field.map(|field| field.meaning), "is_number": is_number, "least": least })
    };
    let cells = |&row: &usize| table.columns().iter().map(|(_, column)| cell(column, row)).collect::<Value>();
    let (columns, shown): (Value, Value) =
        (table.columns().iter().map(column).collect(), rows.iter().take(MOST_ROWS).map(cells).collect());
    json!({ "columns": columns, "rows": shown, "total": table.rows() })
}

/// A table of text that no analysis wrote.
pub fn plain(names: &[&str], rows: impl IntoIterator<Item = Value>) -> Value {
    json!({ "columns": names.iter().map(|name| json!({ "name": name })).collect::<Value>(), "rows": Value::from_iter(rows) })
}

fn cell(column: &Column, row: usize) -> Value {
    match column {
        Column::Flags(cells) => cells[row].into(),
        Column::Text(_) | Column::Labels(..) => column.text(row).into(),
        _ => column.number(row).map_or(Value::Null, rounded),
    }
}

/// Seven significant digits, which halves the page.
pub fn rounded(number: f64) -> Value {
    match number {
        f64::INFINITY => "Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ if number == number as i64 as f64 => (number as i64).into(),
        _ => format!("{number:.6e}").parse().unwrap_or(number).into(),
    }
}
