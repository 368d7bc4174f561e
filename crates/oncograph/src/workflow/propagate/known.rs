//! How well an outside list of genes is recovered, beside what needs no propagation.

use oncograph_core::data::pick;
use oncograph_core::kernel::correlation::UnitRows;
use oncograph_core::kernel::linalg::dot;
use oncograph_core::learn::metrics::auc;
use oncograph_core::patient::propagation::{DegreeBins, GeneTests, Network, TOP_SHARE, top_share};
use oncograph_core::prep::fill_with_medians;

use super::inputs::Inputs;
use super::results::as_numbers;
use crate::cohort::{LayerKind, Role};
use crate::words::count;
use crate::{Cohort, Result, Table};

/// The table `known`, and a sentence on it. Seeds count by their left-out scores.
pub(super) fn recovery(
    cohort: &Cohort,
    inputs: &Inputs,
    network: &Network,
    tests: &GeneTests,
    known: &[usize],
) -> Result<(Table, String)> {
    let (marks, degrees, partners) = (network.marks(known), network.degrees(), partners(inputs, network));
    let mut measures = vec![
        ("score", tests.tested.clone()),
        ("rank", tests.ranks.iter().map(|&rank| -(rank as f64)).collect()),
        ("degree", as_numbers(&degrees)),
        ("ppi_degree", as_numbers(&partners)),
    ];
    measures.extend(differential(cohort, inputs, network)?.map(|values| ("differential_expression", values)));
    let each = || measures.iter().map(|(_, values)| values);
    let matched = |degrees: &[usize]| {
        let bins = DegreeBins::new(degrees);
        each().map(|values| bins.matched_auc(&marks, values)).collect::<Vec<_>>()
    };
    let aucs: Vec<f64> = each().map(|values| auc(&marks, values)).collect();
    let ppi_matched = matched(&partners);
    let sentence = format!(
        "The score finds the {} with AUC {:.3} and the rank with {:.3}; the number of protein interactions alone \
         gives {:.3}. Among genes with as many interactions, the score has {:.3}.",
        count(known.len(), "known gene"),
        aucs[0],
        aucs[1],
        aucs[3],
        ppi_matched[0]
    );
    let in_top =
        |values: &Vec<f64>| top_share(values, TOP_SHARE).into_iter().filter(|&gene| marks[gene]).count();
    let table = Table::new()
        .text("measure", measures.iter().map(|(name, _)| name))
        .numbers("auc", aucs)
        .numbers("matched_auc", matched(&degrees))
        .numbers("ppi_matched_auc", ppi_matched)
        .counts("known_in_top", each().map(in_top))
        .counts("known", each().map(|_| known.len()));
    Ok((table, sentence))
}

/// Each gene's number of distinct interaction partners among the genes of any layer.
fn partners(inputs: &Inputs, network: &Network) -> Vec<usize> {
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
fn differential(cohort: &Cohort, inputs: &Inputs, network: &Network) -> Result<Option<Vec<f64>>> {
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
