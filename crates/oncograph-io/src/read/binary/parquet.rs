//! A flat Parquet table. The index that pandas stores last comes first.

use oncograph_core::data::{Column, Table};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use super::guard::contained;
use super::parquet_pages::{CheckedFile, CheckedPages};
use super::{CELLS_PER_PIECE, Fault, Text, arrow_schema, parquet_footer, pieces};
use crate::memory::require_to_read;
use crate::read::quote;

pub fn text(
    path: &std::path::Path,
    bytes: Vec<u8>,
    notes: &mut Vec<String>,
    categorical: &mut Vec<String>,
) -> Result<Text, Fault> {
    if parquet_footer::is_too_deep(&bytes).ok_or("its footer is missing or damaged")? {
        return Err("its columns hold lists or records".into());
    }
    let file = SerializedFileReader::new(CheckedFile(bytes.into()))?;
    let metadata = file.metadata().file_metadata();
    let entry =
        |key: &str| metadata.key_value_metadata()?.iter().find(|entry| entry.key == key)?.value.as_deref();
    let pandas: serde_json::Value =
        entry("pandas").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let columns = ordered_columns(metadata, &pandas)?;
    let fields = entry("ARROW:schema").and_then(arrow_schema::fields).unwrap_or_default();
    let units_in_a_day: Vec<Option<f64>> = fields.iter().map(|field| field.units_in_a_day).collect();
    let factors = columns.iter().filter(|(at, _)| fields.get(*at).is_some_and(|field| field.is_categorical));
    categorical.extend(factors.map(|(_, column)| column.name().to_owned()));
    notes.push("a Parquet file".into());
    for (_, column) in columns.iter().filter(|(at, _)| matches!(units_in_a_day.get(*at), Some(Some(_)))) {
        notes.push(format!("the durations in {} were read as days", quote(column.name())));
    }
    // A piece as numbers and as text.
    require_to_read(
        path,
        (metadata.num_rows() as usize).saturating_mul(columns.len()).min(CELLS_PER_PIECE) * 64,
    )?;
    let range = RangeIndex::of(&pandas["index_columns"][0]);
    let mut rows = Rows { file, columns, range, units_in_a_day, next_group: 0, readers: Vec::new() };
    Ok(pieces(std::iter::from_fn(move || rows.next_piece().transpose())))
}

/// An index of evenly spaced numbers, which pandas describes and does not store.
struct RangeIndex {
    name: String,
    next: i64,
    step: i64,
}

impl RangeIndex {
    /// `None` also for the unnamed 0, 1, 2… of a frame that was given no index.
    fn of(index: &serde_json::Value) -> Option<Self> {
        let name = index["name"].as_str().unwrap_or_default().to_owned();
        let (next, step) = (index["start"].as_i64()?, index["step"].as_i64()?);
        (!name.is_empty() || (next, step) != (0, 1)).then_some(Self { name, next, step })
    }

    fn table(&mut self, rows: usize) -> Table {
        let ids = (0..rows).map(|_| {
            let following = self.next.wrapping_add(self.step);
            std::mem::replace(&mut self.next, following).to_string()
        });
        let ids = Column::Text(ids.collect());
        Table::new().with(&self.name, ids)
    }
}

fn ordered_columns(
    metadata: &FileMetaData,
    pandas: &serde_json::Value,
) -> Result<Vec<(usize, ColumnDescPtr)>, Fault> {
    let is_index =
        |name: &str| pandas["index_columns"].as_array().is_some_and(|names| names.contains(&name.into()));
    let mut columns: Vec<_> = metadata.schema_descr().columns().iter().cloned().enumerate().collect();
    for (_, column) in &columns {
        if column.path().parts().len() > 1 || column.max_rep_level() > 0 {
            return Err(
                format!("the column {} holds lists or records", quote(&column.path().string())).into()
            );
        }
    }
    columns.sort_by_key(|(_, column)| !is_index(column.name()));
    Ok(columns)
}

struct Rows {
    file: SerializedFileReader<CheckedFile>,
    columns: Vec<(usize, ColumnDescPtr)>,
    range: Option<RangeIndex>,
    /// For each column of the file that holds durations.
    units_in_a_day: Vec<Option<f64>>,
    next_group: usize,
    readers: Vec<ColumnReader>,
}

impl Rows {
    fn next_piece(&mut self) -> Result<Option<Table>, Fault> {
        let rows = 16.max(CELLS_PER_PIECE / self.columns.len().max(1));
        loop {
            let readers = self.readers.par_iter_mut().zip(&self.columns);
            let cells: Vec<Column> = readers
                .map(|(reader, (at, column))| {
                    let units_in_a_day = self.units_in_a_day.get(*at).copied().flatten();
                    contained(|| read(reader, column, rows, units_in_a_day))
                })
                .collect::<Result<_, _>>()?;
            if cells.windows(2).any(|pair| pair[0].rows() != pair[1].rows()) {
                return Err("its columns differ in length".into());
            }
            if cells.first().is_some_and(|first| first.rows() > 0) {
                let index = self.range.as_mut().map_or_else(Table::new, |range| range.table(cells[0].rows()));
                let names = self.columns.iter().map(|(_, column)| column.name());
                let names = names.map(|name| if name == "__index_level_0__" { "" } else { name });
                return Ok(Some(
                    names.zip(cells).fold(index, |table, (name, cells)| table.with(name, cells)),
                ));
            }
            if self.next_group == self.file.num_row_groups() {
                return Ok(None);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let rows = u64::try_from(group.metadata().num_rows())?;
            let reader = |(at, column): &(usize, ColumnDescPtr)| {
                let (pages, has_levels) = (group.get_column_page_reader(*at)?, column.max_def_level() > 0);
                Ok(get_column_reader(column.clone(), Box::new(CheckedPages { pages, rows, has_levels })))
            };
            self.readers = self.columns.iter().map(reader).collect::<Result<_, Fault>>()?;
            self.next_group += 1;
        }
    }
}

fn read(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
    rows: usize,
    units_in_a_day: Option<f64>,
) -> Result<Column, Fault> {
    use parquet::basic::ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE};
    let is_whole = matches!(column.converted_type(), NONE | INT_8 | INT_16 | INT_32 | INT_64);
    let spell = |field: Field| match field {
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into_owned(),
        Field::Float16(number) => number.to_f64().to_string(),
        field => field.to_string(),
    };
    let nan = f64::NAN;
    let text = match reader {
        ColumnReader::DoubleColumnReader(reader) => {
            return Ok(Column::Numbers(cells(reader, rows, nan, Ok)?));
        }
        ColumnReader::FloatColumnReader(reader) => {
            return Ok(Column::Numbers(cells(reader, rows, nan, |number| Ok(number.into()))?));
        }
        ColumnReader::Int32ColumnReader(reader) if is_whole => {
            return Ok(Column::Numbers(cells(reader, rows, nan, |number| Ok(number.into()))?));
        }
        ColumnReader::Int32ColumnReader(reader) => {
            cells(reader, rows, String::new(), |number| Ok(spell(Field::convert_int32(column, number))))
        }
        ColumnReader::Int64ColumnReader(reader) if units_in_a_day.is_some() => {
            let days = |units: i64| Ok(units as f64 / units_in_a_day.unwrap_or(1.0));
            return Ok(Column::Numbers(cells(reader, rows, nan, days)?));
        }
        // As text, since a long id would not survive as a float.
        ColumnReader::Int64ColumnReader(reader) if is_whole => {
            cells(reader, rows, String::new(), |n| Ok(n.to_string()))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            cells(reader, rows, String::new(), |number| Ok(spell(Field::convert_int64(column, number))))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            cells(reader, rows, String::new(), |time| Ok(spell(Field::convert_int96(column, time))))
        }
        ColumnReader::BoolColumnReader(reader) => {
            cells(reader, rows, String::new(), |flag| Ok(flag.to_string()))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            cells(reader, rows, String::new(), |bytes| Ok(spell(Field::convert_byte_array(column, bytes)?)))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => cells(reader, rows, String::new(), |bytes| {
            Ok(spell(Field::convert_byte_array(column, bytes.into())?))
        }),
    };
    Ok(Column::Text(text?))
}

/// The next cells of a column. Parquet stores only those that are present, and a level for each row.
fn cells<Stored: DataType, T: Clone>(
    reader: &mut ColumnReaderImpl<Stored>,
    rows: usize,
    missing: T,
    convert: impl Fn(Stored::T) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let (mut levels, mut present) = (Vec::new(), Vec::new());
    let (rows, ..) = reader.read_records(rows, Some(&mut levels), None, &mut present)?;
    let mut present = present.into_iter();
    let cell = |row| {
        (levels.get(row) != Some(&0))
            .then(|| present.next())
            .flatten()
            .map_or_else(|| Ok(missing.clone()), &convert)
    };
    (0..rows).map(cell).collect()
}
