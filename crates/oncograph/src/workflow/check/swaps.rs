//! Patients whose expression matches another's copy number or methylation.

use oncograph_core::data::{Table, pick};
use oncograph_core::prep::Filter;
use oncograph_core::stats::identity::{self, FEWEST_SAMPLES};
use oncograph_io::gene_ids::GeneIndex;

use crate::cohort::{Layer, LayerKind, Role};
use crate::words::{count, list, thousands};
use crate::{Cohort, Result};

/// A row for each likely swap between expression and another layer.
pub(super) fn table(cohort: &Cohort, summary: &mut Vec<String>, warnings: &mut Vec<String>) -> Result<Table> {
    let of_kind =
        |kinds: &'static [LayerKind]| cohort.layers.iter().filter(|layer| kinds.contains(&layer.kind));
    let mut rows = Vec::new();
    for expression in of_kind(&[LayerKind::Expression]) {
        for other in of_kind(&[LayerKind::Methylation, LayerKind::CopyNumber]) {
            let (samples, name) = (cohort.select(Role::Patient, &[expression, other]).used, &other.name);
            let Some(found) = compare(expression, other, &samples)? else {
                summary.push(format!(
                    "Swaps with {name} cannot be judged: that needs {FEWEST_SAMPLES} patients with both layers, and genes whose expression follows it."
                ));
                continue;
            };
            let (recognised, all) = (thousands(found.recognised), count(samples.len(), "patient"));
            let sample = |position: usize| &cohort.samples[samples[position]];
            let start = rows.len();
            let swaps =
                found.swaps.into_iter().map(|swap| (name, sample(swap.sample), sample(swap.matches), swap));
            rows.extend(swaps.filter(|(_, own, other, _)| own.patient != other.patient));
            let swaps = count(rows.len() - start, "likely swap");
            summary
                .push(format!("Expression matches their own {name} best in {recognised} of {all}; {swaps}."));
            if rows.len() > start {
                let pairs =
                    rows[start..].iter().map(|(_, own, other, _)| format!("{} matches {}", own.id, other.id));
                warnings.push(format!(
                    "{swaps} between expression and {name}: {}; see swaps.tsv",
                    list(pairs, 4)
                ));
            }
        }
    }
    Ok(Table::new()
        .text("layer", rows.iter().map(|row| row.0))
        .text("sample", rows.iter().map(|row| &row.1.id))
        .text("matches", rows.iter().map(|row| &row.2.id))
        .numbers("own_similarity", rows.iter().map(|row| row.3.own))
        .numbers("similarity", rows.iter().map(|row| row.3.best))
        .flags("reciprocal", rows.iter().map(|row| row.3.is_reciprocal)))
}

fn compare(expression: &Layer, other: &Layer, samples: &[usize]) -> Result<Option<identity::Identities>> {
    let usable = |layer: &Layer| {
        let rows = layer.usable_rows(samples, Filter::FOR_CORRELATIONS).0;
        (pick(layer.values.features(), &rows), rows)
    };
    let ((genes, rows), (other_genes, other_rows)) = (usable(expression), usable(other));
    let found = GeneIndex::new(&other_genes).find_all(&genes);
    let pair = |(&row, found): (&usize, Option<usize>)| {
        Some([expression.values.row(row), other.values.row(other_rows[found?])])
    };
    let pairs: Vec<_> = rows.iter().zip(found).filter_map(pair).collect();
    Ok(identity::compare(&pairs, [&expression.columns(samples), &other.columns(samples)])?)
}
