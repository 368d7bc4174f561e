/// A clinical table: text cells, one row for each sample or patient. A missing cell is `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Records {
    /// The header of the column that the ids came from.
    pub id_column: String,
    /// The id of each row, as written.
    pub ids: Vec<String>,
    /// The line of the file that each row came from, for messages.
    pub lines: Vec<usize>,
    /// The other columns, with their headers. Numbers have a decimal point, whatever the file had.
    pub columns: Vec<(String, Vec<Option<String>>)>,
}

/// A column name or label without its letter case, spaces and punctuation: `OS days` and `os_days` agree.
pub fn name_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
