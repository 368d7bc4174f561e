use unicode_normalization::UnicodeNormalization;

use super::{Column, Table};

/// A clinical table: text cells, one row for each sample or patient. A missing cell is `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Records {
    /// The header of the column that the ids came from.
    pub id_column: String,
    /// The id of each row, as written.
    pub ids: Vec<String>,
    /// The line of the file that each row came from, for messages. Empty if the file has samples in columns.
    pub lines: Vec<usize>,
    /// The other columns, with their headers. Numbers have a decimal point, whatever the file had.
    pub columns: Vec<(String, Vec<Option<String>>)>,
    /// The headers of those that were stored as categories, as R's factors are in Parquet.
    pub categorical: Vec<String>,
}

impl From<&Table> for Records {
    /// The table's first column has the ids.
    fn from(table: &Table) -> Self {
        let cells = |column: &Column| -> Vec<Option<String>> {
            let cell = |row| match column {
                Column::Flags(flags) => Some(bool::to_string(&flags[row])),
                _ => column
                    .text(row)
                    .map(str::to_owned)
                    .or(column.number(row).map(|number| number.to_string())),
            };
            (0..table.rows()).map(cell).collect()
        };
        let mut columns = table.columns().iter().map(|(name, column)| (name.clone(), cells(column)));
        let (id_column, ids) = columns.next().unwrap_or_default();
        let ids = ids.into_iter().map(Option::unwrap_or_default).collect();
        Self {
            id_column,
            ids,
            lines: (2..table.rows() + 2).collect(),
            columns: columns.collect(),
            categorical: Vec::new(),
        }
    }
}

/// A column name or label without its letter case, accents, spaces and punctuation: `OS days` and `os_days` agree.
pub fn name_key(name: &str) -> String {
    name.nfd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Text in Unicode's composed form (NFC), in which an accented letter has one spelling.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}
