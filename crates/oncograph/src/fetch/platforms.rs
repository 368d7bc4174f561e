//! One matrix from those of two sequencers, on which different patients of a cohort were measured.

use foldhash::{HashMap, HashSet};
use oncograph_core::data::{Barcode, Matrix, Tissue};
use oncograph_core::{Result, ensure};

/// The shared features of `newer`, with the samples that only `older` has. Values are log2(x + 1).
///
/// A difference between the platforms would pass for subtypes and for correlations of genes, so each feature of
/// `older` is shifted to the mean that it has in the primary tumours of `newer`. A 0 means that nothing was
/// detected: it stays, and is left out of the means.
pub fn join(newer: &Matrix, older: &Matrix) -> Result<Matrix> {
    let known: HashSet<&String> = newer.samples().iter().collect();
    let added: Vec<usize> =
        (0..older.samples().len()).filter(|&at| !known.contains(&older.samples()[at])).collect();
    let rows: HashMap<&String, usize> = older.features().iter().zip(0..).collect();
    let [newer_tumours, older_tumours] = [newer, older].map(primary_tumours);
    let (mut features, mut values) = (Vec::new(), Vec::new());
    for (row, feature) in newer.features().iter().enumerate() {
        let Some(&older_row) = rows.get(feature) else { continue };
        let (first, second) = (newer.row(row), older.row(older_row));
        let shift = detected_mean(first, &newer_tumours) - detected_mean(second, &older_tumours);
        // Xena's files have four decimals.
        let shifted = |value: f64| match value > 0.0 && shift.is_finite() {
            true => ((value + shift).max(0.0) * 1e4).round() / 1e4,
            false => value,
        };
        features.push(feature.clone());
        values.extend(first.iter().copied().chain(added.iter().map(|&at| shifted(second[at]))));
    }
    ensure!(!features.is_empty(), "the two platforms share no feature; choose one with ⟨datasets⟩");
    let samples = newer.samples().iter().chain(added.iter().map(|&at| &older.samples()[at]));
    Matrix::new(features, samples.cloned().collect(), values)
}

fn primary_tumours(matrix: &Matrix) -> Vec<usize> {
    let is_primary =
        |id: &String| Barcode::parse(id).is_some_and(|barcode| barcode.tissue() == Tissue::Primary);
    (0..matrix.samples().len()).filter(|&at| is_primary(&matrix.samples()[at])).collect()
}

fn detected_mean(row: &[f64], samples: &[usize]) -> f64 {
    let detected = samples.iter().map(|&at| row[at]).filter(|&value| value > 0.0);
    detected.clone().sum::<f64>() / detected.count() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matrix(features: &[&str], samples: &[&str], values: &[f64]) -> Matrix {
        let samples = samples.iter().map(|sample| format!("TCGA-ZZ-000{sample}")).collect();
        Matrix::new(features.iter().map(|&id| id.into()).collect(), samples, values.to_vec()).unwrap()
    }

    #[test]
    fn the_older_platform_takes_the_means_of_the_newer_ones_tumours() {
        let newer =
            matrix(&["A", "B", "C"], &["1-01", "2-01", "1-11"], &[4., 6., 99., 0., 3., 1., 1., 1., 1.]);
        let older = matrix(&["B", "A"], &["3-01", "4-01", "2-01"], &[0., 1., 3., 7., 8., 9.]);
        let samples = ["1-01", "2-01", "1-11", "3-01", "4-01"];
        let expected = matrix(&["A", "B"], &samples, &[4., 6., 99., 4., 5., 0., 3., 1., 0., 2.]);
        assert_eq!(join(&newer, &older).unwrap(), expected);
    }
}
