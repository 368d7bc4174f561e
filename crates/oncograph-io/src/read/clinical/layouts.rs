//! The portals' clinical tables that are not simply a header and one row for each sample.

use foldhash::HashMap;
use oncograph_core::data::{Barcode, Records, name_key};

use super::{Cells, cell};
use crate::read::quote;
use crate::read::text::dialect::Dialect;
use crate::read::text::head::Head;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

/// Whether samples head the columns, as at Firehose and LinkedOmics.
pub fn is_transposed(head: &Head) -> bool {
    let names = &head.first.cells;
    let barcodes = names.iter().filter(|name| Barcode::parse(name).is_some()).count();
    matches!(&*name_key(&names[head.margin()]), "hybridizationref" | "attribname")
        || (barcodes > 1
            && 2 * barcodes > names.len()
            && head.column(0).all(|id| Barcode::parse(id).is_none()))
}

/// Makes the columns of a table its rows.
pub fn transpose(records: Records, notes: &mut Vec<String>) -> Records {
    let (ids, mut rows): (Vec<_>, Vec<_>) = records.columns.into_iter().unzip();
    let mut column = |row: usize| rows.iter_mut().map(|cells: &mut Cells| cells[row].take()).collect();
    let named =
        records.ids.into_iter().enumerate().filter(|(_, name)| name_key(name) != "compositeelementref");
    notes.push("a clinical table with samples in columns, as Firehose and LinkedOmics write it".into());
    let columns = named.map(|(row, name)| (name, column(row))).collect();
    Records { id_column: records.id_column, ids, columns, ..Records::default() }
}

/// Takes Biotab's second and third header rows out of the data, and gives the line of the last header row. Where
/// the first row repeats a name, the second row's takes its place.
pub fn skip_biotab_rows(head: &mut Head, notes: &mut Vec<String>) -> usize {
    let is_element_ids =
        |cells: &[_]| cells.iter().any(|cell: &std::borrow::Cow<str>| cell.starts_with("CDE_ID:"));
    let Some(last) = head.rest.iter().take(2).position(|record| is_element_ids(&record.cells)) else {
        return head.first.row.line;
    };
    notes.push(format!("a Biotab table with {} header rows; the first names the columns", last + 2));
    let skipped: Vec<_> = head.rest.drain(..=last).collect();
    let mut seen = foldhash::HashSet::default();
    for (name, other) in head.first.cells.iter_mut().zip(&skipped[0].cells) {
        if !seen.insert(name.clone()) && last == 1 {
            *name = other.clone();
        }
    }
    skipped[last].row.line
}

/// GDC's `clinical.tsv` has a row for each treatment of each diagnosis, and its `follow_up.tsv` one for each visit.
/// This leaves one for each case: its latest follow-up, its earliest relapse, and the rest from its primary diagnosis
/// if that is marked. Of other numbers that differ between visits the latest counts, and text is listed in one cell.
pub fn merge_cases(records: &mut Records, notes: &mut Vec<String>) {
    const LATEST: [&str; 3] = ["daystolastfollowup", "daystofollowup", "daystolastknowndiseasestatus"];
    const EARLIEST: [&str; 3] = ["daystorecurrence", "daystoprogression", "daystofirstevent"];
    let find = |ending: &str| records.columns.iter().find(|(name, _)| name_key(name).ends_with(ending));
    let has_rows_within =
        ["treatmenttype", LATEST[0], LATEST[1]].into_iter().any(|ending| find(ending).is_some());
    if !name_key(&records.id_column).ends_with("submitterid") || !has_rows_within {
        return;
    }
    let number = |cell: &Option<String>| cell.as_ref()?.parse::<f64>().ok();
    let visits: Option<Vec<Option<f64>>> =
        find(LATEST[1]).map(|(_, cells)| cells.iter().map(number).collect());
    let primary = find("diagnosisisprimarydisease");
    let is_primary = |&row: &usize| {
        primary
            .and_then(|(_, cells)| cells[row].as_ref())
            .is_some_and(|cell| cell.eq_ignore_ascii_case("true"))
    };
    let mut rows_of: HashMap<&String, Vec<usize>> = HashMap::default();
    records.ids.iter().zip(0..).for_each(|(id, row)| rows_of.entry(id).or_default().push(row));
    let mut cases: Vec<Vec<usize>> = rows_of.into_values().collect();
    cases.sort_unstable();
    if cases.len() == records.ids.len() {
        return;
    }
    let of_primary = |rows: &Vec<usize>| match rows.iter().any(is_primary) {
        true => rows.iter().copied().filter(is_primary).collect(),
        false => rows.clone(),
    };
    let primaries: Vec<Vec<usize>> = cases.iter().map(of_primary).collect();
    notes.push(format!(
        "GDC's clinical table: merged {} rows into {} cases, each with its latest follow-up",
        records.ids.len(),
        cases.len()
    ));
    for (name, cells) in &mut records.columns {
        let key = name_key(name);
        let [is_latest, is_earliest] =
            [LATEST, EARLIEST].map(|keys| keys.iter().any(|end| key.ends_with(end)));
        let is_numeric = cells.iter().all(|cell| cell.is_none() || number(cell).is_some());
        let merge = |(rows, primary): (&Vec<usize>, &Vec<usize>)| {
            let rank = |row: usize| match &visits {
                _ if is_latest => number(&cells[row]),
                _ if is_earliest => number(&cells[row]).map(|days| -days),
                Some(visits) => number(&cells[row]).map(|_| visits[row].unwrap_or(f64::MIN)),
                None => None,
            };
            let ranked = if is_latest { rows } else { primary }
                .iter()
                .filter_map(|&row| Some((rank(row)?, &cells[row])));
            let best = ranked.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
            if let Some((_, cell)) = best.filter(|_| is_numeric) {
                return cell.clone();
            }
            let mut values: Vec<&str> = primary.iter().filter_map(|&row| cells[row].as_deref()).collect();
            values.sort_unstable();
            values.dedup();
            (!values.is_empty()).then(|| values.join("; "))
        };
        *cells = cases.iter().zip(&primaries).map(merge).collect();
    }
    records.ids = cases.iter().map(|rows| records.ids[rows[0]].clone()).collect();
    records.lines = primaries.iter().map(|rows| records.lines[rows[0]]).collect();
}

/// Whether a file is a GEO series matrix.
pub fn is_series_matrix(block: &Block) -> bool {
    let start = block.text.trim_start().trim_start_matches('"');
    start.starts_with("!Series_") || start.starts_with("!Sample_")
}

/// The titles, sources and characteristics of the samples of a GEO series matrix. A characteristic goes by the
/// name before its colon, not by its row, since GEO moves them up where a sample lacks one.
pub fn series_samples(source: &mut Source, block: &Block, most_cells: usize) -> Result<Records> {
    let is_sample_line = |text: &str| text.trim_start_matches('"').starts_with("!Sample_");
    let accessions = block.text.lines().find(|line| is_sample_line(line) && line.contains("_geo_accession"));
    let accessions = accessions.ok_or_else(|| {
        Error::input(
            source.path,
            "this series matrix lacks the line !Sample_geo_accession",
            "download it again",
        )
    })?;
    let dialect = Dialect::sniff(source.path, accessions);
    let rows = dialect.rows(block).take_while(|row| !row.text.contains("!series_matrix_table_begin"));
    let rows = rows.filter(|row| is_sample_line(row.text)).map(|row| Ok((row, dialect.cells(row)?)));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let id_rows = rows.iter().filter(|(_, cells)| cells[0] == "!Sample_geo_accession").take(1);
    let ids = id_rows.flat_map(|(_, cells)| &cells[1..]).take_while(|id| !id.is_empty());
    let ids: Vec<String> = ids.map(|id| id.to_string()).collect();

    let (mut columns, mut positions) = (Vec::<(String, Cells)>::new(), HashMap::default());
    for (row, cells) in &rows {
        let field = cells[0].trim_start_matches("!Sample_");
        let is_characteristic = field.starts_with("characteristics");
        if !(is_characteristic || field == "title" || field.starts_with("source_name")) {
            continue;
        }
        dialect.check_width(*row, cells, ids.len() + 1)?;
        for (sample, text) in cells[1..=ids.len()].iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            let (name, value) = text.split_once(':').filter(|_| is_characteristic).unwrap_or((field, text));
            let channel =
                if is_characteristic && name != field && field.ends_with("ch2") { "_ch2" } else { "" };
            let name = format!("{}{channel}", name.trim());
            let position = *positions.entry(name.to_lowercase()).or_insert(columns.len());
            if position == columns.len() {
                if (position + 1) * ids.len() > most_cells {
                    let problem =
                        format!("{} takes the table past the limit of {most_cells} cells", quote(&name));
                    return Err(dialect.fault(*row, None, problem, "keep only the lines that you need"));
                }
                columns.push((name, vec![None; ids.len()]));
            }
            let slot = &mut columns[position].1[sample];
            *slot = slot
                .take()
                .into_iter()
                .chain(cell(value.trim()))
                .reduce(|first, next| format!("{first}; {next}"));
        }
    }
    source.notes.push("the sample characteristics of a GEO series matrix".into());
    Ok(Records { id_column: "geo_accession".into(), ids, columns, ..Records::default() })
}
