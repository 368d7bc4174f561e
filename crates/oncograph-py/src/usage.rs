//! The commands as Python's functions, their types and their help are made from them.

use oncograph::request::Usage;
use oncograph::{Kind, spell};
use oncograph_core::Choice;
use pyo3::prelude::*;
use serde_json::{Value, json};

/// An option as a message or a docstring names it.
pub fn keyword(name: &str) -> String {
    format!("`{name}{}`", if name == "class" { "_" } else { "" })
}

/// Each command with its options, and each analysis with its tables, as JSON.
#[pyfunction]
pub fn usage() -> String {
    let describe = |usage: Usage| {
        let mut described = json!(usage);
        for (field, described) in
            usage.fields.iter().zip(described["fields"].as_array_mut().into_iter().flatten())
        {
            described["help"] = spell(field.help, keyword).into();
        }
        let tables = Kind::named(usage.name).map(Kind::tables);
        described["tables"] = json!(tables.map(|tables| {
            tables.sheets().iter().map(|sheet| json!([sheet.name, sheet.title])).collect::<Value>()
        }));
        described
    };
    Usage::all().into_iter().map(describe).collect::<Value>().to_string()
}
