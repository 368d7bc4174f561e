//! The macros that declare row types and sets of tables.

/// Declares row types. A field is `#[MARK] name: Type = "meaning"`, and `name as "column"` if its column differs.
macro_rules! rows {
    ($($(#[$meta:meta])* $row:ident $(<$life:lifetime>)? $(with $per_sample:literal)? {
        $($(#[$mark:ident])* $field:ident $(as $column:literal)?: $type:ty = $meaning:literal,)+
    })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone)]
        pub struct $row $(<$life>)? {
            $(#[doc = $meaning] pub $field: $type,)+
        }

        const _: () = <$row>::SCHEMA.require_marked_ids();

        impl $(<$life>)? Row for $row $(<$life>)? {
            type At<'b> = rows!(@at $row 'b $($life)?);
            const SCHEMA: &'static Schema = &Schema {
                fields: &[$(Field {
                    name: [$($column,)? stringify!($field)][0],
                    meaning: $meaning,
                    holds: <$type as Cell>::TYPE,
                    form: <$type as Cell>::FORM,
                    marks: &[$(Mark::$mark),*],
                }),+],
                per_sample: [$(Some($per_sample),)? None][0],
            };

            fn columns(&self) -> Vec<Vec<(String, Column)>> {
                vec![$(self.$field.columns([$($column,)? stringify!($field)][0])),+]
            }

            #[inline]
            fn push(self, columns: &mut [Vec<(String, Column)>]) {
                let mut columns = columns.iter_mut();
                $(Cell::push(self.$field, columns.next().map_or(&mut [], |columns| columns));)+
            }

            fn read<'b>(columns: &[Vec<(&'b str, &'b Column)>], row: usize) -> Self::At<'b> {
                let mut columns = columns.iter();
                $row { $($field: Cell::read(columns.next().map_or(&[], |columns| columns), row),)+ }
            }
        }
    )+};
    (@at $row:ident $new:lifetime) => { $row };
    (@at $row:ident $new:lifetime $old:lifetime) => { $row<$new> };
}

/// Declares the tables of commands. A table is `name: Row = "title"`, after `#[listed]` if the report lists it.
macro_rules! tables {
    ($($(#[$meta:meta])* $tables:ident { $($(#[$listed:ident])? $name:ident: $row:ty = $title:literal,)* })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Default)]
        pub struct $tables {
            $(#[doc = $title] pub $name: Rows<$row>,)*
        }

        impl Tables for $tables {
            fn sheets(&self) -> Vec<Sheet<&Table>> {
                vec![$(tables!(@sheet $name $row, $title $($listed)?, &self.$name.0)),*]
            }

            fn find(&self, rows: std::any::TypeId) -> Option<&dyn std::any::Any> {
                let all: &[&dyn std::any::Any] = &[$(&self.$name),*];
                all.iter().copied().find(|table| (*table).type_id() == rows)
            }

            fn sheets_mut(&mut self) -> Vec<Sheet<&mut Table>> {
                vec![$(tables!(@sheet $name $row, $title $($listed)?, &mut self.$name.0)),*]
            }
        }
    )+};
    (@sheet $name:ident $row:ty, $title:literal $($listed:ident)?, $table:expr) => {
        Sheet { name: stringify!($name), title: $title, is_listed: !stringify!($($listed)?).is_empty(), schema: <$row>::SCHEMA, table: $table }
    };
}

pub(crate) use {rows, tables};
