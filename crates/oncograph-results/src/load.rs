//! Reading a folder of results back: the tables that its manifest lists, and those of its parts.

use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;

use foldhash::HashMap;
use oncograph_core::data::{Column, Table};
use oncograph_io::write::original_text;
use oncograph_io::{Error, Result, read};
use rayon::prelude::*;

use crate::schema::{Schema, Sheet, Type};
use crate::{Kind, MANIFEST, Manifest, PAGE, Results};

/// About two million edges.
const LARGEST_TABLE_BYTES: u64 = 200 << 20;
const TEXT_PER_PARQUET_BYTE: u64 = 3;
/// The tables that release 0.1.0 had under another name.
const FORMER_NAMES: [(&str, &str); 1] = [("pathway_contributions", "drivers")];
const RERUN: &str = "run the analysis again";

impl Results {
    /// Loads the folder of a whole run or of one analysis, but for tables of over 200 MB.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        Self::load_up_to(folder.as_ref(), LARGEST_TABLE_BYTES)
    }

    /// The same, but for tables of more bytes than `largest`.
    pub fn load_up_to(folder: &Path, largest: u64) -> Result<Self> {
        let manifest = Manifest::require(folder)?;
        let (mut files, subfolders): (Vec<&Path>, Vec<&Path>) =
            manifest.files.iter().map(Path::new).partition(|file| file.components().count() == 1);
        let mut tables = manifest.kind().map_or_else(Box::default, Kind::tables);
        let mut wanted = Vec::new();
        for sheet in tables.sheets_mut() {
            let is_named = |stem: &str| stem == sheet.name || FORMER_NAMES.contains(&(sheet.name, stem));
            let is_table = |file: &&Path| {
                let (stem, ending) = file.to_str().and_then(|name| name.rsplit_once('.')).unwrap_or_default();
                is_named(stem) && matches!(ending, "tsv" | "parquet")
            };
            wanted.extend(files.iter().position(is_table).map(|at| (sheet, folder.join(files.remove(at)))));
        }
        let load = |(Sheet { name, schema, table, .. }, path): (Sheet<&mut Table>, std::path::PathBuf)| {
            Ok(read_table(&path, schema, largest)?.map(|read| *table = read).is_none().then_some(name))
        };
        let too_large =
            wanted.into_par_iter().map(load).filter_map(Result::transpose).collect::<Result<_>>()?;
        // A part has no parts of its own.
        let is_part = |file: &&&Path| manifest.kind().is_none() && file.ends_with(MANIFEST);
        let parts = subfolders.par_iter().filter(is_part).filter_map(|file| file.parent());
        let parts = parts.map(|part| Self::load_up_to(&folder.join(part), largest)).collect::<Result<_>>()?;
        let others = files.iter().filter(|&&file| file != Path::new(PAGE));
        let files = others.map(|file| (file.display().to_string(), folder.join(file).into())).collect();
        Ok(Self { tables, manifest, files, parts, too_large })
    }
}

fn read_table(path: &Path, schema: &Schema, largest: u64) -> Result<Option<Table>> {
    if !path.is_file() {
        return Err(Error::input(path, "this result is missing", RERUN));
    }
    let is_parquet = path.extension().is_some_and(|ending| ending == "parquet");
    let size = fs::metadata(path).map_err(Error::system(path))?.len();
    if size * if is_parquet { TEXT_PER_PARQUET_BYTE } else { 1 } > largest {
        return Ok(None);
    }
    let text: Box<dyn Read> = match is_parquet {
        true => Box::new(Cursor::new(read::text(path)?)),
        false => Box::new(fs::File::open(path).map_err(Error::system(path))?),
    };
    let damaged = |error| Error::input(path, format!("this result is damaged ({error})"), RERUN);
    parse(text, schema).map(Some).map_err(damaged)
}

/// Each column has the type of its field. One that has none stays text.
fn parse(text: impl Read, schema: &Schema) -> std::result::Result<Table, Box<dyn std::error::Error>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').buffer_capacity(1 << 16).from_reader(text);
    let mut names: Vec<String> = reader.headers()?.iter().map(|name| original_text(name).into()).collect();
    let samples =
        names.split_off(schema.per_sample.map_or(usize::MAX, |_| schema.fields.len()).min(names.len()));
    let column = |name: &String| schema.field(name).map_or(Type::Text, |field| field.holds).column();
    let mut columns: Vec<(Column, HashMap<String, u32>)> =
        names.iter().map(|name| (column(name), HashMap::default())).collect();
    let (mut row, mut block) = (csv::StringRecord::new(), Vec::new());
    let number = |cell: &str| match cell {
        "NA" | "" => Ok(f64::NAN),
        _ => fast_float2::parse(cell).map_err(|_| format!("`{cell}` is not a number")),
    };
    while reader.read_record(&mut row)? {
        for ((column, labels), cell) in columns.iter_mut().zip(&row) {
            let text = if cell == "NA" { "" } else { original_text(cell) };
            match column {
                Column::Text(cells) => cells.push(text.into()),
                Column::Labels(_, cells) if text.is_empty() => cells.push(u32::MAX),
                Column::Labels(_, cells) => {
                    let next = labels.len() as u32;
                    cells.push(
                        labels
                            .get(text)
                            .copied()
                            .unwrap_or_else(|| *labels.entry(text.into()).or_insert(next)),
                    );
                }
                Column::Numbers(cells) => cells.push(number(cell)?),
                Column::Integers(cells) => {
                    cells.push(cell.parse::<u32>().map_err(|_| format!("`{cell}` is not a count"))?.into())
                }
                Column::Flags(cells) => cells.push(cell.parse()?),
            }
        }
        for cell in row.iter().skip(names.len()) {
            block.push(number(cell)?);
        }
    }
    let add = |table: Table, (name, (mut column, found)): (&String, (Column, HashMap<String, u32>))| {
        if let Column::Labels(labels, _) = &mut column {
            let mut found = Vec::from_iter(found);
            found.sort_unstable_by_key(|&(_, position)| position);
            *labels = found.into_iter().map(|(label, _)| label).collect();
        }
        table.with(name, column)
    };
    Ok(names.iter().zip(columns).fold(Table::new(), add).with_block(samples, block))
}
