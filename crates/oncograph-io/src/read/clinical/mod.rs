//! A table with one row for each sample or patient.

pub(super) mod layouts;

use std::cmp::Reverse;
use std::path::Path;

use oncograph_core::data::{Records, composed, name_key};

use crate::read::text::head::Head;
use crate::read::text::heading::{clinical_id_rank, names_clinical_fact, totals_note};
use crate::read::text::number::{Decimal, ambiguity, doubtful_point, is_missing, is_number};
use crate::read::text::source::{Block, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

pub type Cells = Vec<Option<String>>;

/// Bounds the memory of a table of very short cells.
const MAX_CELLS: usize = 50_000_000;

/// Reads a clinical table, in any of the portals' layouts.
///
/// The ids come from the column named as a sample id, or else as a patient id, or else from the first.
/// Cells are trimmed, markers of missing values become `None`, and numbers get a decimal point.
pub fn clinical(input: &(impl Readable + ?Sized)) -> Result<Loaded<Records>> {
    let path = input.path();
    let (mut source, block) = Source::whole(input)?;
    let (mut records, separator) = if layouts::is_series_matrix(&block) {
        (layouts::series_samples(&mut source, &block, MAX_CELLS)?, b',')
    } else {
        table(&mut source, &block)?
    };
    if records.ids.is_empty() {
        return Err(Error::input(
            path,
            "the file has a header but no rows",
            "export it again; it may be truncated",
        ));
    }
    records.columns.iter_mut().for_each(|(name, _)| *name = composed(name));
    respell_numbers(path, separator, &mut records, &mut source.notes)?;
    Ok(source.finish(records))
}

/// A trimmed cell as it is kept.
pub fn cell(text: &str) -> Option<String> {
    Some(composed(&text.replace('\u{a0}', " "))).filter(|cell| !is_missing(cell))
}

/// The records of a file with a header, and its separator.
fn table(source: &mut Source, block: &Block) -> Result<(Records, u8)> {
    let mut head = Head::find(source, block)?;
    let (dialect, is_transposed) = (head.dialect, layouts::is_transposed(&head));
    if !is_transposed && starts_with_data(&head) && !head.use_commented_header(&mut source.notes) {
        let problem =
            format!("there is no header: the first row, {}, holds values", quote(head.first.row.text));
        return Err(dialect.fault(
            head.first.row,
            None,
            problem,
            "add a row of column names, starting with `sample`",
        ));
    }
    let last_header_line = layouts::skip_biotab_rows(&mut head, &mut source.notes);
    let mut columns: Vec<(String, Cells)> =
        head.names(&mut source.notes).into_iter().map(|name| (name, vec![])).collect();
    let has_index = columns.len() > 1 && head.may_be_index(0, &columns[0].0) && is_index(&head, &columns);
    let id_column = named_id_column(&head, &columns)
        .filter(|_| !is_transposed)
        .unwrap_or(head.margin().max(usize::from(has_index)));

    let id_column = if is_transposed { id_column } else { unless_measured(&head, &columns, id_column)? };

    let (mut ids, mut lines, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    for row in dialect.data_rows(block).filter(|row| row.line > last_header_line) {
        dialect.split(row, &mut cells)?;
        dialect.check_width(row, &cells, columns.len())?;
        if cells[id_column].is_empty() {
            return Err(dialect.fault(
                row,
                Some(id_column),
                "the row has no id",
                "fill in the id, or remove the row",
            ));
        }
        if (ids.len() + 1) * columns.len() > MAX_CELLS {
            let problem = format!("the table has more cells than the limit of {MAX_CELLS}");
            return Err(dialect.fault(row, None, problem, "keep only the columns that you need"));
        }
        ids.push(cells[id_column].to_string());
        lines.push(row.line);
        columns.iter_mut().zip(&cells).for_each(|((_, column), text)| column.push(cell(text)));
    }
    if let Some(note) = ids.last().and_then(|id| totals_note(id)) {
        source.notes.push(note);
        ids.pop();
        lines.pop();
        columns.iter_mut().for_each(|(_, cells)| cells.truncate(ids.len()));
    }

    let (id_name, _) = columns.remove(id_column);
    if id_column > 0 {
        source.notes.push(format!("took the ids from column {}, {}", id_column + 1, quote(&id_name)));
        if has_index {
            columns.remove(0);
        }
    }
    columns.retain(|(name, cells)| !name.is_empty() || cells.iter().any(Option::is_some));
    let mut records =
        Records { id_column: id_name, ids, lines, columns, categorical: source.categorical.clone() };
    if is_transposed {
        records = layouts::transpose(records, &mut source.notes);
    } else {
        layouts::merge_cases(&mut records, &mut source.notes);
    }
    Ok((records, dialect.separator))
}

/// Whether the first row has numbers where the rows below have them, and no name of an id column.
fn starts_with_data(head: &Head) -> bool {
    let cells = &head.first.cells;
    let mut numeric = (1..cells.len()).filter(|&column| head.is_numeric(column)).map(|column| &cells[column]);
    !cells[0].is_empty()
        && !head.header_is_one_short()
        && cells.iter().all(|cell| clinical_id_rank(cell).is_none())
        && numeric.clone().any(|cell| is_number(cell))
        && numeric.all(|cell| is_number(cell) || is_missing(cell))
}

/// Of the columns named as ids, the one that repeats least: a column `sample` may hold only the kind of sample.
/// The portals' UUIDs come last, since their matrices go by barcodes.
fn named_id_column(head: &Head, columns: &[(String, Cells)]) -> Option<usize> {
    let named = columns.iter().enumerate().filter_map(|(column, (name, _))| {
        let rank = match &*name_key(name) {
            "submitteridsamples" | "samplessubmitterid" => 0,
            "casessubmitterid" | "submitterid" => 1,
            _ => clinical_id_rank(name)?,
        };
        let count = distinct(head, column);
        let is_uuid = head.column(column).all(|id| id.split('-').map(str::len).eq([8, 4, 4, 4, 12]));
        (3 * count > distinct(head, 0)).then_some((
            is_uuid,
            rank == 2 && column > 0,
            Reverse(count),
            rank,
            column,
        ))
    });
    named.min().map(|(.., column)| column)
}

/// A measurement is never an id, for ages or times would join samples that are numbered. Distinct text may stand in.
fn unless_measured(head: &Head, columns: &[(String, Cells)], column: usize) -> Result<usize> {
    let name = &columns[column].0;
    let is_fraction = |cell: &str| cell.parse::<f64>().is_ok_and(|number| number.fract() != 0.0);
    let is_named = name.is_empty() || name_key(name).ends_with("id") || clinical_id_rank(name).is_some();
    if is_named
        || !head.is_numeric(column)
        || !(names_clinical_fact(name) || head.column(column).any(is_fraction))
    {
        return Ok(column);
    }
    let has_ids = |&other: &usize| {
        distinct(head, other) == head.rest.len()
            && head.column(other).all(|id| !is_number(id) && !is_missing(id))
    };
    (0..columns.len()).find(has_ids).ok_or_else(|| {
        let problem = format!("it has no ids: its first column, {}, is a measurement", quote(name));
        head.dialect.fault(head.first.row, None, problem, "add a column `sample` with the ids of the matrix")
    })
}

fn distinct(head: &Head, column: usize) -> usize {
    head.column(column).collect::<foldhash::HashSet<_>>().len()
}

/// Unnamed whole numbers are the ids themselves, unless another column is named so or they count the rows.
fn is_index(head: &Head, columns: &[(String, Cells)]) -> bool {
    let counts_from =
        |first: usize| head.column(0).zip(first..).all(|(cell, number)| cell == number.to_string());
    let distinct_second = distinct(head, 1) == head.rest.len();
    columns.iter().any(|(name, _)| clinical_id_rank(name).is_some())
        || counts_from(0)
        || (counts_from(1) && distinct_second && !head.is_numeric(1))
}

/// Gives the numbers of mostly numeric columns a decimal point. A column that does not settle its own decimal
/// mark takes that of the others; failing that, a cell such as `1,234` stays text. So does `52,17` where decimal
/// points prevail, since it is then a list.
fn respell_numbers(path: &Path, separator: u8, records: &mut Records, notes: &mut Vec<String>) -> Result<()> {
    fn present(cells: &Cells) -> impl Iterator<Item = &str> + Clone {
        cells.iter().flatten().map(String::as_str)
    }
    let is_numeric =
        |cells: &Cells| 2 * present(cells).filter(|cell| is_number(cell)).count() > present(cells).count();
    let numeric: Vec<_> = records.columns.iter_mut().filter(|(_, cells)| is_numeric(cells)).collect();
    let marks: Vec<Decimal> = numeric.iter().map(|(_, cells)| Decimal::of(present(cells))).collect();
    let [points, commas] =
        [Decimal::Point, Decimal::Comma].map(|mark| marks.iter().filter(|&&other| other == mark).count());
    let usual = match (points, commas) {
        (0, 0) => Decimal::Unsettled,
        _ if commas > points || (commas == points && separator == b';') => Decimal::Comma,
        _ => Decimal::Point,
    };
    for ((name, cells), mark) in numeric.into_iter().zip(marks) {
        let mark = match mark {
            Decimal::Comma if usual == Decimal::Point => continue,
            Decimal::Unsettled if points == 0 || commas == 0 => usual,
            mark => mark,
        };
        if let Some(cell) = doubtful_point(separator, present(cells)).filter(|_| mark == Decimal::Unsettled) {
            let (problem, remedy) = ambiguity(cell);
            let row = cells.iter().position(|other| other.as_deref() == Some(cell)).unwrap_or(0);
            let error = Error::input(path, format!("in {}, {problem}", quote(name)), remedy);
            return Err(records.lines.get(row).into_iter().fold(error, |error, &line| error.at(line, None)));
        }
        let mut example = None;
        for cell in cells.iter_mut().flatten() {
            if let Some(plain) = mark.respell(cell).filter(|plain| plain != cell) {
                example.get_or_insert_with(|| format!("in {}, read {} as {plain}", quote(name), quote(cell)));
                *cell = plain;
            }
        }
        notes.extend(example);
    }
    Ok(())
}
