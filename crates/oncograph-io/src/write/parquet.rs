//! Tables as Parquet.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use oncograph_core::data::{Column, Table};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer, get_typed_column_writer};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::Type;
use rayon::prelude::*;

const ROWS_PER_GROUP: usize = 1 << 20;
/// Columns with this many cells in all are compressed side by side.
const CELLS_AT_ONCE: usize = 1 << 21;

/// Writes a table with the types of its columns. A missing cell is null.
pub fn parquet(out: &mut (impl Write + Send), table: &Table) -> io::Result<()> {
    write(out, table).map_err(|error| match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |system| *system),
        error => io::Error::other(error),
    })
}

fn write(out: impl Write + Send, table: &Table) -> Result<()> {
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
    let mut file = SerializedFileWriter::new(out, Arc::new(schema(table)?), Arc::new(properties.build()))?;
    let (schema, properties) = (file.schema_descr().columns().to_vec(), file.properties().clone());
    for first in (0..table.rows()).step_by(ROWS_PER_GROUP) {
        let rows = first..table.rows().min(first + ROWS_PER_GROUP);
        let (mut group, at_once) = (file.next_row_group()?, CELLS_AT_ONCE / rows.len());
        for first in (0..schema.len()).step_by(at_once) {
            let encode = |position: usize| {
                let mut buffer = TrackedWrite::new(Vec::new());
                let pages = Box::new(SerializedPageWriter::new(&mut buffer));
                let out = get_column_writer(schema[position].clone(), properties.clone(), pages);
                let closed = table_column(out, table, position, rows.clone())?;
                Ok((Bytes::from(buffer.into_inner()?), closed))
            };
            let positions = first..schema.len().min(first + at_once);
            for (bytes, closed) in positions.into_par_iter().map(encode).collect::<Result<Vec<_>>>()? {
                group.append_column(&bytes, closed)?;
            }
        }
        group.close()?;
    }
    file.close().map(drop)
}

fn table_column(
    out: ColumnWriter,
    table: &Table,
    position: usize,
    rows: Range<usize>,
) -> Result<ColumnCloseResult> {
    match table.columns().get(position).map(|(_, column)| column) {
        Some(Column::Integers(cells)) => column::<Int64Type>(out, rows, |row| Some(cells[row])),
        Some(Column::Flags(cells)) => column::<BoolType>(out, rows, |row| Some(cells[row])),
        Some(cells @ Column::Numbers(_)) => column::<DoubleType>(out, rows, |row| cells.number(row)),
        Some(cells) => column::<ByteArrayType>(out, rows, |row| cells.text(row).map(ByteArray::from)),
        None => {
            let (names, block) = table.block();
            let cells = &block[position - table.columns().len()..];
            column::<DoubleType>(out, rows, |row| {
                Some(cells[row * names.len()]).filter(|cell| !cell.is_nan())
            })
        }
    }
}

fn schema(table: &Table) -> Result<Type> {
    let named = table.columns().iter().map(|(name, column)| match column {
        Column::Text(_) | Column::Labels(..) => (name, Physical::BYTE_ARRAY),
        Column::Numbers(_) => (name, Physical::DOUBLE),
        Column::Integers(_) => (name, Physical::INT64),
        Column::Flags(_) => (name, Physical::BOOLEAN),
    });
    let fields =
        named.chain(table.block().0.iter().map(|name| (name, Physical::DOUBLE))).map(|(name, physical)| {
            let logical = (physical == Physical::BYTE_ARRAY).then_some(LogicalType::String);
            let field = Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
            field.with_logical_type(logical).build().map(Arc::new)
        });
    Type::group_type_builder("table").with_fields(fields.collect::<Result<_>>()?).build()
}

fn column<Stored: DataType>(
    out: ColumnWriter,
    rows: Range<usize>,
    cell: impl Fn(usize) -> Option<Stored::T>,
) -> Result<ColumnCloseResult> {
    let (mut levels, mut present) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
    for cell in rows.map(cell) {
        levels.push(i16::from(cell.is_some()));
        present.extend(cell);
    }
    let mut out = get_typed_column_writer::<Stored>(out);
    out.write_batch(&present, Some(&levels), None)?;
    out.close()
}
