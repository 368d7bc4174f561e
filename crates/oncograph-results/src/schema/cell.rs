//! The types that a field of a row may have, and the columns that each becomes.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use oncograph_core::data::Column;

use super::{Form, Type};

/// A field of a row. It is read as missing, 0 or false from a table that lacks its column.
pub trait Cell<'a>: Sized {
    /// What its columns hold.
    const TYPE: Type;
    /// How many it has.
    const FORM: Form = Form::Always;

    /// The empty columns for rows like this one.
    fn columns(&self, name: &str) -> Vec<(String, Column)> {
        vec![(name.into(), Self::TYPE.column())]
    }

    /// Adds itself to those.
    fn push(self, columns: &mut [(String, Column)]);

    /// Reads itself back. Each column comes with what its name has after that of the field.
    fn read(columns: &[(&'a str, &'a Column)], row: usize) -> Self;
}

macro_rules! cells {
    ($($type:ty as $kind:ident in $variant:ident: |$value:ident| $stored:expr, |$column:ident, $row:ident| $read:expr, $missing:expr;)+) => {$(
        impl<'a> Cell<'a> for $type {
            const TYPE: Type = Type::$kind;

            #[inline]
            fn push(self, columns: &mut [(String, Column)]) {
                if let ($value, [(_, Column::$variant(cells))]) = (self, columns) {
                    cells.push($stored);
                }
            }

            #[inline]
            fn read(columns: &[(&'a str, &'a Column)], $row: usize) -> Self {
                columns.first().and_then(|&(_, $column)| $read).unwrap_or($missing)
            }
        }
    )+};
}

cells! {
    &'a str as Text in Text: |text| text.into(), |column, row| column.text(row), "";
    Cow<'a, str> as Text in Text: |text| text.into_owned(), |column, row| column.text(row).map(Cow::from), Cow::from("");
    f64 as Number in Numbers: |number| number, |column, row| column.number(row), f64::NAN;
    usize as Count in Integers: |count| count as i64, |column, row| column.number(row).map(|count| count as usize), 0;
    bool as Flag in Flags: |flag| flag, |column, row| Some(matches!(column, Column::Flags(flags) if flags[row])), false;
}

/// Text that many rows share, and that a large table therefore holds once.
#[derive(Clone, Copy)]
pub struct Label<'a>(Option<&'a Arc<[String]>>, u32);

impl<'a> Label<'a> {
    /// The one of `labels` at a position. All rows of a table must take theirs from the same list.
    pub fn new(labels: &'a Arc<[String]>, position: u32) -> Self {
        Self(Some(labels), position)
    }

    /// Its text.
    pub fn as_str(self) -> &'a str {
        self.0.and_then(|labels| labels.get(self.1 as usize)).map_or("", String::as_str)
    }
}

impl Deref for Label<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl std::fmt::Debug for Label<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(f)
    }
}

impl<'a> Cell<'a> for Label<'a> {
    const TYPE: Type = Type::Label;

    fn columns(&self, name: &str) -> Vec<(String, Column)> {
        vec![(name.into(), Column::Labels(self.0.cloned().unwrap_or_default(), Vec::new()))]
    }

    #[inline]
    fn push(self, columns: &mut [(String, Column)]) {
        if let [(_, Column::Labels(_, cells))] = columns {
            cells.push(self.1);
        }
    }

    #[inline]
    fn read(columns: &[(&'a str, &'a Column)], row: usize) -> Self {
        match columns {
            [(_, Column::Labels(labels, cells)), ..] => Self::new(labels, cells[row]),
            _ => Self(None, 0),
        }
    }
}

/// A column that only some results have. All rows of a table must agree on it.
impl<'a, T: Cell<'a>> Cell<'a> for Option<T> {
    const TYPE: Type = T::TYPE;
    const FORM: Form = Form::Sometimes;

    fn columns(&self, name: &str) -> Vec<(String, Column)> {
        self.iter().flat_map(|cell| cell.columns(name)).collect()
    }

    fn push(self, columns: &mut [(String, Column)]) {
        self.into_iter().for_each(|cell| cell.push(columns));
    }

    fn read(columns: &[(&'a str, &'a Column)], row: usize) -> Self {
        (!columns.is_empty()).then(|| T::read(columns, row))
    }
}

/// A column for each layer, class or the like, whose name ends in that one's.
pub type Each<'a, T> = Vec<(&'a str, T)>;

/// The value that `of` gives for the position of each name.
pub fn each<'a, T>(names: impl IntoIterator<Item = &'a String>, of: impl Fn(usize) -> T) -> Each<'a, T> {
    names.into_iter().enumerate().map(|(position, name)| (name.as_str(), of(position))).collect()
}

impl<'a, T: Cell<'a>> Cell<'a> for Each<'a, T> {
    const TYPE: Type = T::TYPE;
    const FORM: Form = Form::Each;

    fn columns(&self, start: &str) -> Vec<(String, Column)> {
        self.iter().flat_map(|(end, cell)| cell.columns(&format!("{start}{end}"))).collect()
    }

    fn push(self, columns: &mut [(String, Column)]) {
        self.into_iter().zip(columns.chunks_mut(1)).for_each(|((_, cell), column)| cell.push(column));
    }

    fn read(columns: &[(&'a str, &'a Column)], row: usize) -> Self {
        columns.chunks(1).map(|column| (column[0].0, T::read(column, row))).collect()
    }
}

/// Lets the words of some enums be cells. `$wrap` and `$unwrap` lead from and to an `Option` of the enum.
macro_rules! word_cells {
    ($($type:ty, of $choice:ty: $wrap:expr, $unwrap:expr;)+) => {$(
        impl<'a> $crate::schema::Cell<'a> for $type {
            const TYPE: $crate::schema::Type = $crate::schema::Type::Label;

            fn columns(&self, name: &str) -> Vec<(String, Column)> {
                vec![(name.into(), Column::Labels(<$choice>::NAMES.iter().map(|&word| word.into()).collect(), Vec::new()))]
            }

            #[inline]
            fn push(self, columns: &mut [(String, Column)]) {
                if let [(_, Column::Labels(_, cells))] = columns {
                    cells.push($unwrap(self).map_or(u32::MAX, |word: $choice| word as u32));
                }
            }

            fn read(columns: &[(&'a str, &'a Column)], row: usize) -> Self {
                $wrap(columns.first().and_then(|(_, column)| <$choice>::named(column.text(row)?)))
            }
        }
    )+};
    ($($choice:ty),+) => { word_cells! { $($choice, of $choice: Option::unwrap_or_default, Some;)+ } };
}
pub(crate) use word_cells;
