//! Whether the shift from a reference to the patients is a batch's or a disease's.
//!
//! Its size does not tell: a tumour's typical gene has moved by more than a standard deviation of normal tissue.
//! But tumours differ in purity and in how far each process has gone, so they vary along the very directions in which
//! they left the normals. A batch adds one offset to a gene in every sample, in a direction in which nothing varies.

use crate::data::Matrix;
use crate::kernel::correlation::Scale;
use crate::kernel::linalg::dot;
use crate::stats::{add_scaled, mean, median, variance};

/// Fewer patients do not show how much they vary along one direction, or along several.
const FEWEST_PATIENTS: [usize; 2] = [5, 10];
/// The median gene's |t| is 0.67 by chance.
const LEAST_T: f64 = 1.3;
/// A smaller median shift, in units of √(the two variances' sum), flags about one edge in a thousand at most.
const LEAST_SEPARATION: f64 = 0.25;
/// Tumours' typical gene varies at least this many times as widely as normal tissue's.
const DISEASED_SPREAD: f64 = 1.2;
/// The most that the shift may be, in the patients' standard deviations along it: without that spread, and with it.
const MOST_DISTANCE: [f64; 2] = [5.0, 10.0];
/// With n patients the limit is 1 + this/(n − 1) times as far, since their standard deviation is uncertain.
const DISTANCE_MARGIN: f64 = 12.0;
const DIRECTIONS: usize = 5;
/// The least share of the shift that those directions hold with many patients, and the number who show half of it.
const LEAST_EXPLAINED: f64 = 0.75;
const PATIENTS_FOR_HALF: f64 = 100.0;

/// A gene that varies, in units of √(the two variances' sum).
struct Gene {
    shift: f64,
    /// The patients about their mean; 0 where one is missing.
    deviations: Vec<f64>,
    t: f64,
    spread: f64,
}

/// Whether most genes have moved, in a way in which the patients do not differ among themselves. The rows of `patients`
/// have their `scales` in a reference of `size` samples.
pub(super) fn is_uniform(patients: &Matrix, scales: &[Scale], size: usize) -> bool {
    let gene = |(row, scale): (usize, &Scale)| {
        let known: Vec<f64> = patients.row(row).iter().copied().filter(|x| !x.is_nan()).collect();
        let (centre, within, normal) =
            (mean(&known), variance(&known), scale.length.powi(2) / (size as f64 - 1.0));
        let (shift, unit) = (centre - scale.mean, (within + normal).sqrt());
        let deviation = |x: &f64| if x.is_nan() { 0.0 } else { (x - centre) / unit };
        (known.len() >= FEWEST_PATIENTS[0] && unit > 0.0).then(|| Gene {
            shift: shift / unit,
            deviations: patients.row(row).iter().map(deviation).collect(),
            t: shift / (within / known.len() as f64 + normal / size as f64).sqrt(),
            spread: (within / normal).sqrt(),
        })
    };
    let genes: Vec<Gene> = scales.iter().enumerate().filter_map(gene).collect();
    let typical = |field: fn(&Gene) -> f64| median(genes.iter().map(|gene| field(gene).abs()));
    if !(typical(|gene| gene.t) > LEAST_T && typical(|gene| gene.shift) > LEAST_SEPARATION) {
        return false;
    }
    let shift: Vec<f64> = genes.iter().map(|gene| gene.shift).collect();
    let (n, is_diseased) = (patients.samples().len(), typical(|gene| gene.spread) >= DISEASED_SPREAD);
    let distance = dot(&shift, &shift) / variance(&positions(&genes, &shift)).sqrt();
    distance > MOST_DISTANCE[usize::from(is_diseased)] * (1.0 + DISTANCE_MARGIN / (n as f64 - 1.0))
        || n >= FEWEST_PATIENTS[1]
            && explained(&genes, &shift) < LEAST_EXPLAINED * n as f64 / (n as f64 + PATIENTS_FOR_HALF)
}

/// Each patient's product with a direction.
fn positions(genes: &[Gene], direction: &[f64]) -> Vec<f64> {
    let mut positions = vec![0.0; genes[0].deviations.len()];
    genes
        .iter()
        .zip(direction)
        .for_each(|(gene, &weight)| add_scaled(&mut positions, weight, &gene.deviations));
    positions
}

/// The share of the shift's squared length in the directions that the patients' covariance turns it into.
fn explained(genes: &[Gene], shift: &[f64]) -> f64 {
    let mut directions: Vec<Vec<f64>> = Vec::new();
    for _ in 0..DIRECTIONS {
        let along = positions(genes, directions.last().map_or(shift, Vec::as_slice));
        let mut next: Vec<f64> = genes.iter().map(|gene| dot(&gene.deviations, &along)).collect();
        for earlier in &directions {
            let shared = dot(&next, earlier);
            add_scaled(&mut next, -shared, earlier);
        }
        let length = dot(&next, &next).sqrt().max(f64::MIN_POSITIVE);
        directions.push(next.iter().map(|value| value / length).collect());
    }
    directions.iter().map(|direction| dot(direction, shift).powi(2)).sum::<f64>() / dot(shift, shift)
}
