//! How well an outside list of genes is recovered, beside what needs no propagation.

use oncograph_core::Result;
use oncograph_core::data::pick;
use oncograph_core::kernel::correlation::UnitRows;
use oncograph_core::kernel::linalg::dot;
use oncograph_core::learn::metrics::auc;
use oncograph_core::patient::propagation::{DegreeBins, GeneTests, Network, TOP_SHARE, top_share};
use oncograph_core::prep::fill_with_medians;
use oncograph_results::Results;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{KnownRecovery, PropagateTables};

use super::inputs::NumberedLayers;
use super::results::as_numbers;
use crate::cohort::{Cohort, Role};
use crate::study::LayerKind;

/// Adds the table `known`, and its finding. Seeds count by their left-out scores.
pub(super) fn add(
    results: &mut Results<PropagateTables>,
    cohort: &Cohort,
    (inputs, network): (&NumberedLayers, &Network),
    tests: &GeneTests,
    known: &[usize],
) -> Result<()> {
    let (marks, degrees, partners) = (network.marks(known), network.degrees(), partners(inputs, network));
    let mut measures = vec![
        ("score", tests.tested.clone()),
        ("rank", tests.ranks.iter().map(|&rank| -(rank as f64)).collect()),
        ("degree", as_numbers(&degrees)),
        ("ppi_degree", as_numbers(&partners)),
    ];
    measures.extend(differential(cohort, inputs, network)?.map(|values| ("differential_expression", values)));
    let [by_degree, by_partners] = [&degrees, &partners].map(|counts| DegreeBins::new(counts));
    let rows = Vec::from_iter(measures.iter().map(|(measure, values)| KnownRecovery {
        measure,
        auc: auc(&marks, values),
        matched_auc: by_degree.matched_auc(&marks, values),
        ppi_matched_auc: by_partners.matched_auc(&marks, values),
        known_in_top: top_share(values, TOP_SHARE).into_iter().filter(|&gene| marks[gene]).count(),
        known: known.len(),
    }));
    let (score, rank, interactions, matched) =
        (rows[0].auc, rows[1].auc, rows[3].auc, rows[0].ppi_matched_auc);
    results.say(Finding::KnownRecovered { known: known.len(), score, rank, interactions, matched });
    results.tables.known = rows.into_iter().collect();
    Ok(())
}

/// Each gene's number of distinct interaction partners among the genes of any layer.
fn partners(inputs: &NumberedLayers, network: &Network) -> Vec<usize> {
    let ends = inputs.omics.interactions.iter().map(|link| link.nodes).filter(|[a, b]| a != b);
    let mut pairs: Vec<[u32; 2]> = ends.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let mut counts = vec![0; inputs.genes.len()];
    pairs.iter().for_each(|pair| counts[pair[0] as usize] += 1);
    network.genes().iter().map(|&gene| counts[gene as usize]).collect()
}

/// Numbers in the order of the genes' |t| between patients and reference, if there is expression of both. That is the
/// order of their |r| with being a patient.
fn differential(cohort: &Cohort, inputs: &NumberedLayers, network: &Network) -> Result<Option<Vec<f64>>> {
    let layer = inputs.layers[0];
    let [patients, normals] = [Role::Patient, Role::Reference].map(|role| cohort.select(role, &[layer]).used);
    if layer.kind != LayerKind::Expression || normals.len() < 2 {
        return Ok(None);
    }
    let genes: Vec<usize> = network.genes().iter().map(|&gene| gene as usize).collect();
    let columns = layer.columns(&[&patients[..], &normals].concat());
    let mut values = layer.values.select(&pick(&layer.rows, &genes), &columns);
    fill_with_medians(&mut values);
    let (rows, _) = UnitRows::new(values.into_parts().2, columns.len())?;
    let is_patient: Vec<f64> = (0..columns.len()).map(|column| f64::from(column < patients.len())).collect();
    Ok(Some((0..genes.len()).map(|gene| dot(rows.row(gene), &is_patient).abs()).collect()))
}
