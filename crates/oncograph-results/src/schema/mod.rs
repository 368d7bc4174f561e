//! What a table's type says of it, and how typed rows lie in columns.

mod cell;
mod declare;

use std::any::Any;
use std::marker::PhantomData;

use oncograph_core::data::{Column, Matrix, Table};

pub(crate) use self::cell::word_cells;
pub use self::cell::{Cell, Each, Label, each};
pub(crate) use self::declare::{rows, tables};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Type {
    Text,
    Label,
    Number,
    Count,
    Flag,
}

impl Type {
    pub(crate) fn column(self) -> Column {
        match self {
            Self::Text => Column::Text(Vec::new()),
            Self::Label => Column::Labels([].into(), Vec::new()),
            Self::Number => Column::Numbers(Vec::new()),
            Self::Count => Column::Integers(Vec::new()),
            Self::Flag => Column::Flags(Vec::new()),
        }
    }
}

/// How many columns a field has: one, at most one, or [one for each](Each) of some names.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Form {
    Always,
    Sometimes,
    Each,
}

/// What else is known of a column.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// It names a single sample or patient, or tells of one.
    Personal,
    /// It is a p-value.
    P,
    /// It is a false discovery rate.
    Q,
    /// As either, it may come from random draws, below whose resolution only a bound is shown.
    Resampled,
    /// The rows that matter most have its least values.
    Least,
    /// They have its greatest.
    Greatest,
}

/// One field of a row.
#[derive(Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Field {
    /// The name of its column, or the start of the names of [several](Form::Each).
    pub name: &'static str,
    pub meaning: &'static str,
    pub holds: Type,
    pub form: Form,
    pub marks: &'static [Mark],
}

/// What the tables of one row type have in common.
#[derive(Debug, PartialEq)]
pub struct Schema {
    /// In the order of the columns.
    pub fields: &'static [Field],
    /// The meaning of the numbers, if a column for each sample follows the fields.
    pub per_sample: Option<&'static str>,
}

oncograph_core::choices! {
    /// Whom a model was scored on.
    pub enum Validation {
        /// Test patients that it had not seen
        Nested = "nested",
        /// Test patients that helped to choose its features
        Published = "published",
        /// Another cohort
        External = "external",
        /// The patients that it was trained on
        Training = "training",
    }
}

/// Every table of `evaluate` has this column, since a table travels without its folder.
const PROTOCOL: Field = Field {
    name: "protocol",
    meaning: "Whom the models could learn from",
    holds: Type::Label,
    form: Form::Sometimes,
    marks: &[],
};

impl Schema {
    /// The field that a column belongs to.
    pub fn field(&self, column: &str) -> Option<&'static Field> {
        let fields = || self.fields.iter().chain([&PROTOCOL]);
        let is_start = |field: &&Field| field.form == Form::Each && column.starts_with(field.name);
        fields().find(|field| field.name == column).or_else(|| fields().find(is_start))
    }

    /// Stops the compiler at a column of ids that a report without patients would show.
    pub(crate) const fn require_marked_ids(&self) {
        let mut fields = self.fields;
        while let [field, rest @ ..] = fields {
            let is_id = matches!(field.name.as_bytes(), b"sample" | b"patient");
            assert!(!is_id || matches!(field.marks, [Mark::Personal, ..]), "mark each id as #[Personal]");
            fields = rest;
        }
    }

    /// Whether its tables tell anything of a single sample or patient.
    pub fn is_personal(&self) -> bool {
        self.per_sample.is_some() || self.fields.iter().any(|field| field.marks.contains(&Mark::Personal))
    }
}

/// The columns of one field.
type Columns<'a> = Vec<(&'a str, &'a Column)>;

/// A row of a table. It borrows its text from the table.
pub trait Row: Sized {
    /// The same type, borrowing for another lifetime.
    type At<'a>: Row;
    /// Its columns.
    const SCHEMA: &'static Schema;

    #[doc(hidden)]
    fn columns(&self) -> Vec<Vec<(String, Column)>>;
    #[doc(hidden)]
    fn push(self, columns: &mut [Vec<(String, Column)>]);
    #[doc(hidden)]
    fn read<'a>(columns: &[Columns<'a>], row: usize) -> Self::At<'a>;

    /// A row with nothing in it, and without the columns that a table may lack.
    fn blank<'a>() -> Self::At<'a> {
        Self::read(&[], 0)
    }
}

/// A table of typed rows, kept by column. Make one with `collect`. The default is one that the results lack.
#[derive(Debug)]
pub struct Rows<R>(pub(crate) Table, PhantomData<R>);

impl<R> Default for Rows<R> {
    fn default() -> Self {
        Self(Table::new(), PhantomData)
    }
}

impl<R: Row, S: Row<At<'static> = R>> FromIterator<S> for Rows<R> {
    fn from_iter<I: IntoIterator<Item = S>>(rows: I) -> Self {
        let mut rows = rows.into_iter().peekable();
        Self::filled(rows.peek().map_or_else(|| R::blank().columns(), S::columns), rows)
    }
}

impl<R: Row> Rows<R> {
    /// Rows that have the columns of `like` even if there are none of them.
    pub fn headed<S: Row<At<'static> = R>>(like: S, rows: impl IntoIterator<Item = S>) -> Self {
        let mut rows = rows.into_iter().peekable();
        Self::filled(rows.peek().unwrap_or(&like).columns(), rows)
    }

    fn filled(mut columns: Vec<Vec<(String, Column)>>, rows: impl Iterator<Item = impl Row>) -> Self {
        columns.iter_mut().flatten().for_each(|(_, column)| column.reserve(rows.size_hint().0));
        rows.for_each(|row| row.push(&mut columns));
        let add = |table: Table, (name, column): (String, Column)| table.with(&name, column);
        Self(columns.into_iter().flatten().fold(Table::new(), add), PhantomData)
    }

    /// A matrix of features × samples, as a table that has [a column for each sample](Schema::per_sample).
    pub fn from_matrix(matrix: Matrix) -> Self {
        Self(Table::from_matrix(R::SCHEMA.fields[0].name, matrix), PhantomData)
    }

    /// The rows.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = R::At<'_>> + Clone {
        let of_field = |field: &Field| {
            let columns = self.0.columns().iter();
            let belonging = columns
                .filter(|(name, _)| R::SCHEMA.field(name).is_some_and(|found| found.name == field.name));
            belonging.map(|(name, column)| (&name[field.name.len()..], column)).collect()
        };
        let columns: Vec<Columns> = R::SCHEMA.fields.iter().map(of_field).collect();
        (0..self.0.rows()).map(move |row| R::read(&columns, row))
    }

    /// The samples of a table that has a column for each, and their values in one row.
    pub fn per_sample(&self, row: usize) -> (&[String], &[f64]) {
        let (samples, values) = self.0.block();
        (samples, &values[row * samples.len()..][..samples.len()])
    }

    /// The same by column.
    pub fn table(&self) -> &Table {
        &self.0
    }

    /// Gives up the types.
    pub fn into_table(self) -> Table {
        self.0
    }

    /// Some of its rows, as a table with its protocol.
    pub fn excerpt<S: Row<At<'static> = R>>(&self, rows: impl IntoIterator<Item = S>) -> Table {
        let table = rows.into_iter().collect::<Self>().0;
        match self.0.column(PROTOCOL.name).filter(|_| self.0.rows() > 0).and_then(|column| column.text(0)) {
            Some(protocol) => marked(table, protocol),
            None => table,
        }
    }
}

fn marked(table: Table, protocol: &str) -> Table {
    let column = Column::Labels([protocol.to_owned()].into(), vec![0; table.rows()]);
    if table.columns().is_empty() || table.column(PROTOCOL.name).is_some() {
        table
    } else {
        table.with(PROTOCOL.name, column)
    }
}

/// A table of an analysis, whatever its rows.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct Sheet<T> {
    /// That of its file, without the ending.
    pub name: &'static str,
    pub title: &'static str,
    /// Whether the report lists it.
    pub is_listed: bool,
    pub schema: &'static Schema,
    /// Without columns if the results lack it.
    pub table: T,
}

/// The tables of one command.
pub trait Tables: Any + std::fmt::Debug + Send + Sync {
    /// Each that it may have.
    fn sheets(&self) -> Vec<Sheet<&Table>>;
    #[doc(hidden)]
    fn find(&self, rows: std::any::TypeId) -> Option<&dyn Any>;
    #[doc(hidden)]
    fn sheets_mut(&mut self) -> Vec<Sheet<&mut Table>>;

    /// Each that it has.
    fn present(&self) -> Vec<Sheet<&Table>> {
        self.sheets().into_iter().filter(|sheet| !sheet.table.columns().is_empty()).collect()
    }

    /// Ends each table in the column `protocol`, unless it has one.
    fn mark(&mut self, protocol: Validation) {
        for Sheet { table, .. } in self.sheets_mut() {
            *table = marked(std::mem::take(table), protocol.name());
        }
    }
}
