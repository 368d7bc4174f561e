//! The expression that Kim et al.'s rule correlates probes with.

use std::collections::BTreeMap;
use std::path::Path;

use oncograph_core::data::{Barcode, Matrix, Tissue};

use super::keys::loose_key;
use super::layer::{RawLayer, to_log_scale};
use oncograph_core::{Error, Result};

/// The columns of those tumours among `samples` that have expression, and their log expression.
pub(super) fn paired_expression(
    expression: &RawLayer,
    path: &Path,
    samples: &[String],
) -> Result<(Vec<usize>, Matrix)> {
    let measured = tumours(expression.values.samples());
    let pairs = tumours(samples).into_iter().filter_map(|(key, column)| Some((column, *measured.get(&key)?)));
    let (columns, others): (Vec<usize>, Vec<usize>) = pairs.unzip();
    if columns.len() < 3 {
        let problem = format!("{} of its patients have expression, too few for a correlation", columns.len());
        return Err(Error::input(path, problem, "check the sample ids, or use ⟨probe_rule⟩ mean"));
    }
    let mut values = expression.values.select(&expression.rows, &others);
    let rows: Vec<usize> = (0..expression.rows.len()).collect();
    to_log_scale(&mut values, expression.scale, expression.kind, &rows);
    Ok((columns, values))
}

/// The column of each sample that is no normal, metastasis or replicate by its barcode.
fn tumours(ids: &[String]) -> BTreeMap<String, usize> {
    let barcodes: Vec<_> = ids.iter().map(|id| Barcode::parse(id)).collect();
    let mut order: Vec<usize> = (0..ids.len()).collect();
    // Of several with one key, the last stays.
    order.sort_by_key(|&column| (barcodes[column].as_ref().map(Barcode::preference), &ids[column]));
    let keyed = order.into_iter().filter_map(|column| match &barcodes[column] {
        Some(barcode) => (barcode.tissue() == Tissue::Primary).then(|| (barcode.sample(), column)),
        None => Some((loose_key(&ids[column]), column)),
    });
    keyed.collect()
}
