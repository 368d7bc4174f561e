//! Tables as Parquet.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use oncograph_core::data::{Column, Table};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

const ROWS_PER_GROUP: usize = 1 << 20;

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
    let (names, block) = table.block();
    for first in (0..table.rows()).step_by(ROWS_PER_GROUP) {
        let rows = first..table.rows().min(first + ROWS_PER_GROUP);
        let mut group = file.next_row_group()?;
        let mut position = 0;
        while let Some(out) = group.next_column()? {
            let rows = rows.clone();
            match table.columns().get(position).map(|(_, column)| column) {
                Some(Column::Integers(cells)) => column::<Int64Type>(out, rows, |row| Some(cells[row])),
                Some(Column::Flags(cells)) => column::<BoolType>(out, rows, |row| Some(cells[row])),
                Some(cells @ Column::Numbers(_)) => column::<DoubleType>(out, rows, |row| cells.number(row)),
                Some(cells) => column::<ByteArrayType>(out, rows, |row| cells.text(row).map(ByteArray::from)),
                None => {
                    let cells = &block[position - table.columns().len()..];
                    column::<DoubleType>(out, rows, |row| {
                        Some(cells[row * names.len()]).filter(|cell| !cell.is_nan())
                    })
                }
            }?;
            position += 1;
        }
        group.close()?;
    }
    file.close().map(drop)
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
    mut out: SerializedColumnWriter,
    rows: Range<usize>,
    cell: impl Fn(usize) -> Option<Stored::T>,
) -> Result<()> {
    let mut levels = Vec::with_capacity(rows.len());
    let present: Vec<_> =
        rows.map(cell).inspect(|cell| levels.push(i16::from(cell.is_some()))).flatten().collect();
    out.typed::<Stored>().write_batch(&present, Some(&levels), None)?;
    out.close()
}
