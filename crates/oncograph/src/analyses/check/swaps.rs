//! Patients whose expression matches another's copy number or methylation.

use oncograph_core::Result;
use oncograph_core::data::pick;
use oncograph_core::prep::{Filter, sample_swaps};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_results::Results;
use oncograph_results::statements::{Finding, Ids, Warning};
use oncograph_results::tables::{CheckTables, Swap};

use crate::cohort::{Cohort, Layer, Role};
use crate::study::LayerKind;

/// A row for each likely swap between expression and another layer.
pub(super) fn add(results: &mut Results<CheckTables>, cohort: &Cohort) -> Result<()> {
    let others = cohort
        .layers
        .iter()
        .filter(|layer| matches!(layer.kind, LayerKind::Methylation | LayerKind::CopyNumber));
    let mut rows = Vec::new();
    for (expression, other) in others.filter_map(|other| Some((cohort.expression("").ok()?, other))) {
        let (samples, layer) = (cohort.select(Role::Patient, &[expression, other]).used, &other.name);
        let Some(found) = compare(expression, other, &samples)? else {
            results.say(Finding::SwapsUnjudged { layer: layer.clone() });
            continue;
        };
        let start = rows.len();
        for swap in found.swaps {
            let [sample, matches] = [swap.sample, swap.matches].map(|at| &cohort.samples[samples[at]]);
            let (own_similarity, similarity, reciprocal) = (swap.same_id, swap.best, swap.is_reciprocal);
            let row = Swap {
                layer,
                sample: &sample.id,
                matches: &matches.id,
                own_similarity,
                similarity,
                reciprocal,
            };
            rows.extend((sample.patient != matches.patient).then_some(row));
        }
        let (recognised, swaps) = (found.recognised, rows.len() - start);
        results.say(Finding::SwapsJudged {
            layer: layer.clone(),
            recognised,
            patients: samples.len(),
            swaps,
        });
        let pairs =
            Ids::new(rows[start..].iter().map(|row| format!("{} matches {}", row.sample, row.matches)), 4);
        results.warn((swaps > 0).then(|| Warning::Swaps { layer: layer.clone(), pairs }));
    }
    results.tables.swaps = rows.into_iter().collect();
    Ok(())
}

fn compare(expression: &Layer, other: &Layer, samples: &[usize]) -> Result<Option<sample_swaps::Identities>> {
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
    sample_swaps::compare(&pairs, [&expression.columns(samples), &other.columns(samples)])
}
