use std::sync::Arc;

use super::Matrix;

/// One column of a [`Table`].
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    /// Text; an empty string is missing.
    Text(Vec<String>),
    /// Text that repeats, as positions in a list of labels. A position past its end is missing.
    Labels(Arc<[String]>, Vec<u32>),
    /// Numbers; NaN is missing.
    Numbers(Vec<f64>),
    /// Whole numbers.
    Integers(Vec<i64>),
    /// `true` or `false`.
    Flags(Vec<bool>),
}

impl Column {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Text(cells) => cells.len(),
            Self::Labels(_, cells) => cells.len(),
            Self::Numbers(cells) => cells.len(),
            Self::Integers(cells) => cells.len(),
            Self::Flags(cells) => cells.len(),
        }
    }

    /// Makes room for more rows.
    pub fn reserve(&mut self, rows: usize) {
        match self {
            Self::Text(cells) => cells.reserve(rows),
            Self::Labels(_, cells) => cells.reserve(rows),
            Self::Numbers(cells) => cells.reserve(rows),
            Self::Integers(cells) => cells.reserve(rows),
            Self::Flags(cells) => cells.reserve(rows),
        }
    }

    /// A cell of a text or label column.
    pub fn text(&self, row: usize) -> Option<&str> {
        match self {
            Self::Text(cells) => Some(cells[row].as_str()).filter(|text| !text.is_empty()),
            Self::Labels(labels, cells) => labels.get(cells[row] as usize).map(String::as_str),
            _ => None,
        }
    }

    /// A cell of a numeric column.
    pub fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(cells) => Some(cells[row]).filter(|number| !number.is_nan()),
            Self::Integers(cells) => Some(cells[row] as f64),
            _ => None,
        }
    }
}

/// A result, or a table in memory: named columns of one length, and perhaps a block of numbers to their right.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    columns: Vec<(String, Column)>,
    /// Kept row by row, because a genes × patients result is too large to copy into columns.
    block_names: Vec<String>,
    block: Vec<f64>,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// A matrix as a table whose first column, `id_column`, has the features.
    pub fn from_matrix(id_column: &str, matrix: Matrix) -> Self {
        let (features, block_names, block) = matrix.into_parts();
        Self { columns: vec![(id_column.to_owned(), Column::Text(features))], block_names, block }
    }

    /// Adds a column.
    ///
    /// # Panics
    /// If its length differs from that of the earlier ones.
    pub fn with(mut self, name: &str, column: Column) -> Self {
        assert!(self.columns.is_empty() || column.rows() == self.rows(), "column {name} has another length");
        self.columns.push((name.to_owned(), column));
        self
    }

    /// Puts a block of numbers to the right of the columns, one row after another.
    ///
    /// # Panics
    /// If the values do not fill it.
    pub fn with_block(self, names: Vec<String>, values: Vec<f64>) -> Self {
        assert_eq!(values.len(), self.rows() * names.len());
        Self { block_names: names, block: values, ..self }
    }

    /// Adds the rows of a table of the same columns and labels. A table without columns takes any.
    ///
    /// # Panics
    /// If a column is of another kind.
    pub fn followed_by(mut self, more: Self) -> Self {
        if self.columns.is_empty() {
            return more;
        }
        for ((name, cells), (_, more)) in self.columns.iter_mut().zip(more.columns) {
            match (cells, more) {
                (Column::Text(cells), Column::Text(more)) => cells.extend(more),
                (Column::Labels(_, cells), Column::Labels(_, more)) => cells.extend(more),
                (Column::Numbers(cells), Column::Numbers(more)) => cells.extend(more),
                (Column::Integers(cells), Column::Integers(more)) => cells.extend(more),
                (Column::Flags(cells), Column::Flags(more)) => cells.extend(more),
                _ => panic!("column {name} is of another kind"),
            }
        }
        self.block.extend(more.block);
        self
    }

    /// Adds a column of text.
    pub fn text<T: ToString>(self, name: &str, cells: impl IntoIterator<Item = T>) -> Self {
        self.with(name, Column::Text(cells.into_iter().map(|cell| cell.to_string()).collect()))
    }

    /// Adds a column of numbers.
    pub fn numbers(self, name: &str, cells: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Column::Numbers(cells.into_iter().collect()))
    }

    /// Adds a column of counts.
    pub fn counts(self, name: &str, cells: impl IntoIterator<Item = usize>) -> Self {
        self.with(name, Column::Integers(cells.into_iter().map(|cell| cell as i64).collect()))
    }

    /// Adds a column of `true` and `false`.
    pub fn flags(self, name: &str, cells: impl IntoIterator<Item = bool>) -> Self {
        self.with(name, Column::Flags(cells.into_iter().collect()))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| column.rows())
    }

    /// The named columns, left of the block.
    pub fn columns(&self) -> &[(String, Column)] {
        &self.columns
    }

    /// The column with this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|(header, _)| header == name).map(|(_, column)| column)
    }

    /// The headers of the block and its values, row after row. Both are empty unless the table is a matrix.
    pub fn block(&self) -> (&[String], &[f64]) {
        (&self.block_names, &self.block)
    }

    /// The values of the block, without a copy.
    pub fn into_block(self) -> Vec<f64> {
        self.block
    }
}
