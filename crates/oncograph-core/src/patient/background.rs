//! Which gene pairs are edges.
//!
//! Lee et al. take the pairs with |r| above a threshold among tumours, less those above it among normals. The
//! pooled background takes the first correlation over tumours and normals together. It gives the two groups
//! equal weight in place of drawing equal numbers, so that it uses every sample and needs no random draw.

use rayon::prelude::*;

use super::Reference;
use crate::data::Matrix;
use crate::kernel::correlation::{UnitRows, pairs_above};
use crate::prep::fill_with_medians;
use crate::{Observer, Result, ensure};

/// The pairs that correlate among `patients` and not in the reference, whose genes they share. A missing value
/// takes its gene's median among the patients.
pub fn cancer(
    mut patients: Matrix,
    reference: &Reference,
    min_r: f64,
    observer: &dyn Observer,
) -> Result<Vec<[u32; 2]>> {
    ensure!(patients.features() == reference.genes(), "the patients' genes are not those of the reference");
    fill_with_medians(&mut patients);
    let (_, samples, values) = patients.into_parts();
    absent_from_reference(&UnitRows::new(values, samples.len())?.0, reference, min_r, observer)
}

/// Like [`cancer`], with the first correlation taken over the patients and the reference together.
pub fn pooled(
    mut patients: Matrix,
    reference: &Reference,
    min_r: f64,
    observer: &dyn Observer,
) -> Result<Vec<[u32; 2]>> {
    ensure!(patients.features() == reference.genes(), "the patients' genes are not those of the reference");
    fill_with_medians(&mut patients);
    let sizes = [patients.samples().len(), reference.samples().len()];
    let weights = sizes.map(|size| vec![1.0 / size as f64; size]).concat();
    let mut values = vec![0.0; reference.genes().len() * weights.len()];
    values.par_chunks_mut(weights.len()).zip(reference.scales()).enumerate().for_each(
        |(gene, (row, scale))| {
            let (tumours, normals) = row.split_at_mut(sizes[0]);
            tumours.copy_from_slice(patients.row(gene));
            for (value, unit) in normals.iter_mut().zip(reference.rows().row(gene)) {
                *value = scale.mean + scale.length * unit;
            }
        },
    );
    absent_from_reference(&UnitRows::weighted(values, &weights)?.0, reference, min_r, observer)
}

/// Without normals: the pairs that correlate among the patients, who are the `reference`.
pub fn correlated(reference: &Reference, min_r: f64, observer: &dyn Observer) -> Result<Vec<[u32; 2]>> {
    let pairs = pairs_above(reference.rows(), min_r, observer)?;
    Ok(given(pairs.iter().map(|pair| [pair.a, pair.b]).collect(), reference))
}

/// Given pairs of the reference's genes, each once and in order, less loops and genes that do not vary in it.
pub fn given(mut pairs: Vec<[u32; 2]>, reference: &Reference) -> Vec<[u32; 2]> {
    pairs.retain_mut(|pair| {
        *pair = [pair[0].min(pair[1]), pair[0].max(pair[1])];
        pair[0] != pair[1] && pair.iter().all(|&gene| reference.varies(gene as usize))
    });
    pairs.par_sort_unstable_by_key(|&[a, b]| u64::from(a) << 32 | u64::from(b));
    pairs.dedup();
    pairs
}

fn absent_from_reference(
    rows: &UnitRows,
    reference: &Reference,
    min_r: f64,
    observer: &dyn Observer,
) -> Result<Vec<[u32; 2]>> {
    let pairs = pairs_above(rows, min_r, observer)?
        .into_par_iter()
        .filter(|pair| reference.rows().correlation(pair.a as usize, pair.b as usize).abs() <= min_r)
        .map(|pair| [pair.a, pair.b]);
    Ok(given(pairs.collect(), reference))
}
