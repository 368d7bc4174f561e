//! The files that quantifiers write for one sample, whose columns are quantities and not samples.

use foldhash::HashMap;
use oncograph_core::data::Matrix;

use super::annotations::gene_column;
use super::quantity::{self, is_auxiliary, is_quantity};
use super::sample_names::sample_of_file;
use super::wide::{Wide, starts_with_data};
use super::{LayerOptions, Layout};
use crate::Result;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::heading::{clinical_id_rank, names_features};

const IDS: &[&str] = &["geneid", "mirnaid", "targetid", "peptidetarget", "name"];

/// The layout of a file of one sample, and whether its rows are isoforms that add up to a miRNA.
pub fn recognise<'p>(
    head: &Head<'_, 'p>,
    options: LayerOptions,
    notes: &mut Vec<String>,
) -> Result<Option<(Wide<'p>, bool)>> {
    let is_stated = options.layout == Some(Layout::OneSample);
    if !is_stated && (options.layout.is_some() || head.first.cells.len() > 64) {
        return Ok(None);
    }
    let has_header = !starts_with_data(head);
    let columns = if has_header { Columns::named(head, &mut Vec::new()) } else { Columns::unnamed(head) };
    let names = &columns.names;
    let first =
        head.margin().max(usize::from(names.len() > 2 && has_header && head.may_be_index(0, &names[0])));
    let id_column = columns.find(IDS).unwrap_or(first);
    let mut candidates = quantity::candidates(head, names, &Vec::from_iter((0..first).chain([id_column])));
    let is_star = !has_header && names.len() == id_column + 4 && head.first.cells[id_column] == "N_unmapped";
    if is_star {
        let strands = ["unstranded", "stranded_first", "stranded_second"];
        candidates = (id_column + 1..).zip(strands).collect();
    }
    let quantities = candidates.iter().filter(|(_, name)| is_quantity(name)).count();
    let has_features = names.get(id_column).is_some_and(|name| {
        (names_features(name) && clinical_id_rank(name).is_none()) || columns.find(IDS).is_some()
    });
    let is_one_sample = match has_header {
        _ if is_stated || is_star => true,
        true if quantities == 1 => {
            has_features && candidates.iter().all(|(_, name)| is_quantity(name) || is_auxiliary(name))
        }
        // A matrix may repeat `Detection Pval` after each sample.
        true => {
            let known = quantity::preferred(options).any(|key| quantity::named(&candidates, key).is_some());
            known && 4 * quantities >= candidates.len()
        }
        false => names.len() == id_column + 2 && !head.has_commented_header(),
    };
    if !is_one_sample {
        return Ok(None);
    }
    let column = quantity::choose(head, &candidates, quantity::preferred(options), options.value_column)?;
    notes.push(format!("one sample a file; the values are column {}", columns.name(column)));
    let mut layout = Wide::new(head, names.len(), id_column);
    layout.header_line -= usize::from(!has_header);
    layout.gene_column = gene_column(head, names, id_column);
    layout.take(vec![column], vec![sample_of_file(head.dialect.path)], &names[column], options, notes);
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
    Matrix::new(ids, samples, sums)
}
