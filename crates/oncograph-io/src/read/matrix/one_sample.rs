//! The files that quantifiers write for one sample: STAR, HTSeq, RSEM, Salmon, kallisto and GDC's miRNA tables.

use foldhash::HashMap;
use oncograph_core::data::{Matrix, name_key};

use super::wide::{Wide, starts_with_data};
use super::{LayerOptions, Layout};
use crate::Result;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::number::Decimal;
use crate::read::{quote, sample_of_file};

/// A tool, its column of counts and its column of normalised values.
const TOOLS: [(&str, &str, &str); 7] = [
    ("GDC's STAR counts", "unstranded", "tpmunstranded"),
    ("RSEM", "expectedcount", "tpm"),
    ("TCGA's RSEM", "rawcount", "scaledestimate"),
    ("TCGA's RSEM", "normalizedcount", "normalizedcount"),
    ("GDC's miRNA counts", "readcount", "readspermillionmirnamapped"),
    ("Salmon", "numreads", "tpm"),
    ("kallisto", "estcounts", "tpm"),
];

/// The layout of a file of one sample, and whether its rows are isoforms that add up to a miRNA.
pub fn recognise<'p>(
    head: &Head<'_, 'p>,
    options: LayerOptions,
    notes: &mut Vec<String>,
) -> Result<Option<(Wide<'p>, bool)>> {
    let is_stated = options.layout == Some(Layout::OneSample);
    if options.layout.is_some() && !is_stated {
        return Ok(None);
    }
    let has_header = !starts_with_data(head);
    let columns = if has_header { Columns::named(head, &mut Vec::new()) } else { Columns::unnamed(head) };
    let width = columns.names.len();
    let id_column = columns.find(&["geneid", "mirnaid", "targetid", "name"]).unwrap_or(head.margin());
    let tool = TOOLS.iter().find_map(|&(tool, counts, normalised)| {
        let found = [columns.find(&[counts])?, columns.find(&[normalised])?];
        Some((tool, found[usize::from(options.wants_normalised)]))
    });
    let bare = match (width.saturating_sub(id_column), has_header) {
        (2, false) if !head.has_commented_header() => Some("two columns without a header, as from HTSeq"),
        (4, false) if head.first.cells[id_column] == "N_unmapped" => Some("STAR's unstranded counts"),
        (2.., _) if is_stated => Some("as stated"),
        _ => None,
    };
    let Some((tool, usual)) = tool.or(bare.map(|tool| (tool, id_column + 1))) else { return Ok(None) };
    let column = match options.value_column {
        None => usual,
        Some(name) => {
            let numbered = name.parse::<usize>().ok().filter(|number| (2..=width).contains(number));
            columns
                .find(&[&name_key(name)])
                .or(numbered.map(|number| number - 1))
                .filter(|&at| at != id_column)
                .ok_or_else(|| {
                    let problem = format!("it has no column of values called {}", quote(name));
                    head.dialect.fault(head.first.row, None, problem, "give a column's name, or its number")
                })?
        }
    };
    let name = if has_header { quote(&columns.names[column]) } else { (column + 1).to_string() };
    notes.push(format!("one sample a file ({tool}); the values are column {name}"));
    let layout = Wide {
        dialect: head.dialect,
        decimal: Decimal::Unsettled,
        header_line: head.first.row.line - usize::from(!has_header),
        width,
        id_column,
        second_id: None,
        gene_column: None,
        columns: vec![column],
        samples: vec![sample_of_file(head.dialect.path)],
        samples_in_rows: false,
    };
    Ok(Some((layout, columns.find(&["isoformcoords"]).is_some())))
}

/// Adds up the rows of each id, in a matrix of one sample.
pub fn summed(isoforms: Matrix, notes: &mut Vec<String>) -> Result<Matrix> {
    let (ids, samples, values) = isoforms.into_parts();
    let mut by_id = HashMap::<String, Vec<f64>>::default();
    ids.into_iter().zip(values).for_each(|(id, value)| by_id.entry(id).or_default().push(value));
    let mut rows: Vec<_> = by_id.into_iter().collect();
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    rows.iter_mut().for_each(|(_, values)| values.sort_by(f64::total_cmp));
    let (ids, sums) = rows.into_iter().map(|(id, values)| (id, values.iter().sum::<f64>())).unzip();
    notes.push("the isoforms of each precursor were added up".into());
    Ok(Matrix::new(ids, samples, sums)?)
}
