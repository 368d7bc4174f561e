//! Reading a folder of results back: the tables that its `run.json` lists, and those of its parts.

use std::fs;
use std::io::{Cursor, Read};
use std::path::{Component, Path};

use oncograph_core::data::{Column, Matrix, Table};
use oncograph_io::write::original_text;
use oncograph_io::{Error, Result, read};
use rayon::prelude::*;
use serde_json::Value;

use crate::{PAGE, Results, Saved};

const RECORD: &str = "run.json";
const RECORD_FORMAT: u64 = 1;
/// About two million edges.
const LARGEST_TABLE_BYTES: u64 = 200 << 20;
const TEXT_PER_PARQUET_BYTE: u64 = 3;
/// Tables of features × samples.
const MATRICES: [&str; 4] = ["activity", "consensus", "degree", "pathway_scores"];
/// Columns of users' ids and labels, which stay text even where they look like numbers.
const NAMES: &str = "sample patient gene gene_a gene_b feature feature_a feature_b pathway pathway_a \
                     pathway_b name layer layers model term covariate disease matches row_pathway column_pathway";
const RERUN: &str = "run the analysis again";

impl Results {
    /// Loads the folder of a whole run or of one analysis.
    pub fn load(folder: &Path) -> Result<Self> {
        let record = read_record(folder)?;
        let parts: Vec<_> = (files(&record).filter(|file| file.ends_with(RECORD)))
            .filter_map(|file| Some(folder.join(file.parent()?)))
            .collect();
        let mut all: Vec<_> = parts
            .par_iter()
            .map(|part| read_analysis(part, read_record(part)?, LARGEST_TABLE_BYTES))
            .collect::<Result<_>>()?;
        // The tables beside the parts of a run are its inputs.
        all.push(match all.is_empty() {
            true => read_analysis(folder, record, LARGEST_TABLE_BYTES)?,
            false => Saved { record, folder: folder.into(), ..Saved::default() },
        });
        let command = |saved: &Saved| saved.record["command"].as_str().unwrap_or_default().to_owned();
        Ok(Self { analyses: all.into_iter().map(|saved| (command(&saved), saved)).collect() })
    }
}

impl Saved {
    /// Loads the folder of one analysis, however large its tables are.
    pub fn load_whole(folder: &Path) -> Result<Self> {
        read_analysis(folder, read_record(folder)?, u64::MAX)
    }

    /// The names of its results that are not tables or a report.
    pub fn other_files(&self) -> impl Iterator<Item = &str> {
        own_files(&self.record)
            .filter(|file| !is_table(file))
            .filter_map(Path::to_str)
            .filter(|&name| name != PAGE)
    }
}

fn read_record(folder: &Path) -> Result<Value> {
    let path = folder.join(RECORD);
    let remedy = "name the folder that an analysis wrote, which is its --out";
    if !path.is_file() {
        return Err(Error::input(
            folder,
            format!("there is no {RECORD} here, so no finished results"),
            remedy,
        ));
    }
    let record: Value = serde_json::from_slice(&fs::read(&path).map_err(Error::system(&path))?)
        .map_err(|error| Error::input(&path, format!("this is not JSON ({error})"), RERUN))?;
    if record["program"] != "oncograph" {
        return Err(Error::input(&path, "oncograph did not write this", remedy));
    }
    if record["format"] != RECORD_FORMAT {
        let problem = format!("this has format {}, and only {RECORD_FORMAT} is known", record["format"]);
        return Err(Error::input(&path, problem, "update oncograph"));
    }
    Ok(record)
}

/// The listed files that lie within the folder.
fn files(record: &Value) -> impl Iterator<Item = &Path> {
    let listed = record["files"].as_array().into_iter().flatten().filter_map(Value::as_str).map(Path::new);
    listed.filter(|file| file.components().all(|part| matches!(part, Component::Normal(_))))
}

/// Those that are not in a subfolder.
fn own_files(record: &Value) -> impl Iterator<Item = &Path> {
    files(record).filter(|file| file.components().count() == 1)
}

fn is_table(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "tsv" || ending == "parquet")
}

fn read_analysis(folder: &Path, record: Value, largest: u64) -> Result<Saved> {
    let listed: Vec<_> = (own_files(&record).filter(|file| is_table(file)))
        .filter_map(|file| Some((file.file_stem()?.to_str()?.to_owned(), folder.join(file))))
        .collect();
    let tables: Vec<_> =
        listed.par_iter().map(|(name, path)| read_table(name, path, largest)).collect::<Result<_>>()?;
    let mut saved = Saved { record, folder: folder.into(), ..Saved::default() };
    for ((name, _), table) in listed.into_iter().zip(tables) {
        match table {
            Some(table) => drop(saved.tables.insert(name, table)),
            None => saved.too_large.push(name),
        }
    }
    Ok(saved)
}

fn read_table(name: &str, path: &Path, largest: u64) -> Result<Option<Table>> {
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
    let table = if MATRICES.contains(&name) { matrix(text) } else { columns(text) };
    table.map(Some).map_err(|error| Error::input(path, format!("this result is damaged ({error})"), RERUN))
}

type Parsed = std::result::Result<Table, Box<dyn std::error::Error>>;

fn reader<R: Read>(text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new().delimiter(b'\t').buffer_capacity(1 << 16).from_reader(text)
}

fn number(cell: &str) -> Option<f64> {
    match cell {
        "NA" | "" => Some(f64::NAN),
        _ => fast_float2::parse(cell).ok(),
    }
}

fn matrix(text: impl Read) -> Parsed {
    let mut reader = reader(text);
    let header = reader.headers()?.clone();
    let (mut ids, mut values, mut row) = (Vec::new(), Vec::new(), csv::StringRecord::new());
    while reader.read_record(&mut row)? {
        ids.push(original_text(&row[0]).to_owned());
        for cell in row.iter().skip(1) {
            values.push(number(cell).ok_or_else(|| format!("`{cell}` is not a number"))?);
        }
    }
    if ids.is_empty() {
        return Ok(Table::new());
    }
    let samples = header.iter().skip(1).map(|id| original_text(id).to_owned()).collect();
    Ok(Table::from_matrix(header.get(0).unwrap_or_default(), Matrix::new(ids, samples, values)?))
}

fn columns(text: impl Read) -> Parsed {
    let mut reader = reader(text);
    let header = reader.headers()?.clone();
    let (mut columns, mut row) = (vec![csv::StringRecord::new(); header.len()], csv::StringRecord::new());
    while reader.read_record(&mut row)? {
        columns.iter_mut().zip(&row).for_each(|(cells, cell)| cells.push_field(original_text(cell)));
    }
    Ok(header
        .iter()
        .zip(&columns)
        .fold(Table::new(), |table, (name, cells)| table.with(original_text(name), typed(name, cells))))
}

fn typed(name: &str, cells: &csv::StringRecord) -> Column {
    let is_padded = |cell: &str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let numbers =
        || cells.iter().map(|cell| number(cell).filter(|_| !is_padded(cell))).collect::<Option<_>>();
    let flags = || cells.iter().map(|cell| cell.parse().ok()).collect::<Option<_>>();
    let is_name = NAMES.split(' ').any(|known| known == name);
    let inferred = (!is_name).then(|| numbers().map(Column::Numbers).or_else(|| flags().map(Column::Flags)));
    inferred.flatten().unwrap_or_else(|| {
        Column::Text(cells.iter().map(|cell| if cell == "NA" { "" } else { cell }.to_owned()).collect())
    })
}
