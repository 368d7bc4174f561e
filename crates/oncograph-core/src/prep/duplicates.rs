//! Columns that are one specimen measured, or saved, twice.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use crate::data::{Matrix, pick};
use crate::kernel::lanes::vectorised;
use crate::kernel::linalg::{View, product_f32};
use crate::random::Seed;
use crate::stats::{descending, mean, variance};

/// Samples are compared on this many features, those that vary most. With few, two patients may agree by chance.
const COMPARED_FEATURES: usize = 256;
const FEWEST_FEATURES: usize = 100;
/// A sample's usual distance is that to its neighbour of this rank, so that a few copies do not hide each other.
const NEIGHBOUR: usize = 6;
/// Two samples are one if their squared distance is below this share of the usual one of both.
const NEAR: f32 = 0.15;
/// A small experiment may consist of close replicates, so there only rounding may tell copies apart.
const FEWEST_SAMPLES: usize = 20;
const ROUNDING: f32 = 1e-4;
/// Samples whose distances one task holds at a time.
const BAND: usize = 64;

/// Each of `columns` that equals an earlier one in all `rows`, with the first such one. A column must have
/// `least_detail` values that are not zero, and unless they are all 1, several different ones: flat profiles agree by chance.
pub fn identical(matrix: &Matrix, rows: &[usize], columns: &[usize], least_detail: usize) -> Vec<[usize; 2]> {
    let mut sums = vec![0.0; matrix.samples().len()];
    for (&row, weight) in rows.iter().zip(Seed(0).normals(rows.len())) {
        vectorised(
            #[inline(always)]
            || {
                for (sum, &value) in sums.iter_mut().zip(matrix.row(row)) {
                    *sum += weight * if value.is_nan() { 0.0 } else { value };
                }
            },
        );
    }
    let has_detail = |column: usize| {
        let values = rows.iter().map(|&row| matrix.row(row)[column]).filter(|value| value.abs() > 0.0);
        let distinct: HashSet<u64> = values.clone().map(f64::to_bits).collect();
        let is_of_mutations = distinct.len() == 1 && distinct.contains(&1.0_f64.to_bits());
        values.count() >= least_detail && (distinct.len() >= 3 || is_of_mutations)
    };
    let mut firsts = HashMap::new();
    let pair = |&column: &usize| {
        let first = *firsts.entry(sums[column].to_bits()).or_insert(column);
        (first != column && sums[column] != 0.0 && has_detail(column)).then_some([first, column])
    };
    columns.iter().filter_map(pair).collect()
}

/// The pairs of `columns` that are far nearer to each other than either is to the rest, the earlier one first.
pub fn near(matrix: &Matrix, columns: &[usize]) -> Vec<[usize; 2]> {
    let samples = columns.len();
    let (points, width) = points(matrix, columns);
    if width < FEWEST_FEATURES || samples < 3 {
        return Vec::new();
    }
    let (view, rank) = (View::new(&points, samples, width), NEIGHBOUR.min(samples - 1));
    let lengths: Vec<f32> = points.chunks(width).map(|point| point.iter().map(|x| x * x).sum()).collect();
    let of_band = |products: &mut Vec<f32>, first: usize| {
        let height = BAND.min(samples - first);
        products.resize(height * samples, 0.0);
        product_f32(products, view.rows(first, height), view.t());
        let of_sample = |(products, sample): (&[f32], usize)| nearest(sample, products, &lengths, rank);
        products.chunks(samples).zip(first..).map(of_sample).collect::<Vec<_>>()
    };
    let bands = (0..samples).into_par_iter().step_by(BAND).map_init(Vec::new, of_band);
    let neighbours: Vec<Vec<(f32, usize)>> = bands.flatten_iter().collect();
    let share = if samples >= FEWEST_SAMPLES { NEAR } else { ROUNDING };
    let limit = |sample: usize| share * neighbours[sample][rank - 1].0;
    let mut pairs = Vec::new();
    for (sample, nearest) in neighbours.iter().enumerate() {
        let is_copy = |&&(distance, other): &&(f32, usize)| {
            sample < other && distance < limit(sample).min(limit(other))
        };
        pairs.extend(nearest.iter().filter(is_copy).map(|&(_, other)| [columns[sample], columns[other]]));
    }
    pairs
}

/// The squared distances to a sample's `rank` nearest others, and who they are, from the nearest on.
fn nearest(sample: usize, products: &[f32], lengths: &[f32], rank: usize) -> Vec<(f32, usize)> {
    let (mut nearest, mut farthest) = (vec![(f32::INFINITY, sample); rank], f32::INFINITY);
    for (other, (product, length)) in products.iter().zip(lengths).enumerate() {
        let distance = lengths[sample] + length - 2.0 * product;
        if distance < farthest && other != sample {
            nearest.pop();
            nearest.insert(nearest.partition_point(|found| found.0 <= distance), (distance, other));
            farthest = nearest[rank - 1].0;
        }
    }
    nearest
}

/// Samples × the features that vary most, centred both ways so that another normalisation hides no copy.
fn points(matrix: &Matrix, columns: &[usize]) -> (Vec<f32>, usize) {
    let centred = |row: &[f64]| {
        let mut values = pick(row, columns);
        crate::stats::fill_with_median(&mut values);
        let centre = mean(&values);
        values.iter_mut().for_each(|value| *value -= centre);
        values
    };
    let spreads: Vec<f64> = matrix.par_rows().map(|row| variance(&centred(row))).collect();
    let widest = descending(&spreads).into_iter().filter(|&row| spreads[row] > 0.0).take(COMPARED_FEATURES);
    let rows: Vec<Vec<f64>> = widest.map(|row| centred(matrix.row(row))).collect();
    let point = |sample: usize| {
        let level = rows.iter().map(|row| row[sample]).sum::<f64>() / rows.len() as f64;
        rows.iter().map(move |row| (row[sample] - level) as f32)
    };
    ((0..columns.len()).into_par_iter().flat_map_iter(point).collect(), rows.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noise in which each of `copies` is a column, its original, and the noise between the two.
    fn cohort(samples: usize, copies: &[(usize, usize, f64)]) -> Matrix {
        let features = 300;
        let mut values = Seed(samples as u64).normals(features * samples);
        for row in values.chunks_mut(samples) {
            copies.iter().for_each(|&(copy, original, noise)| row[copy] = row[original] + noise * row[copy]);
        }
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        Matrix::new(names(features), names(samples), values).unwrap()
    }

    #[test]
    fn copies_are_found_and_relatives_are_not() {
        let matrix =
            cohort(150, &[(70, 3, 0.0), (140, 3, 0.0), (99, 10, 0.3), (100, 10, 0.1), (20, 21, 1.0)]);
        let (rows, mut columns) = (Vec::from_iter(0..300), Vec::from_iter(0..150));
        assert_eq!(identical(&matrix, &rows, &columns, 10), [[3, 70], [3, 140]]);
        columns.retain(|column| ![70, 140].contains(column));
        assert_eq!(near(&matrix, &columns), [[10, 100], [10, 99], [99, 100]]);
    }

    #[test]
    fn a_small_experiment_keeps_its_replicates() {
        let matrix = cohort(8, &[(1, 0, 0.1), (2, 0, 0.1), (7, 6, 0.001)]);
        assert_eq!(near(&matrix, &Vec::from_iter(0..8)), [[6, 7]]);
    }

    #[test]
    fn neighbours_equal_those_of_plain_distances() {
        let (matrix, columns) = (cohort(70, &[]), Vec::from_iter(0..70));
        let (points, width) = points(&matrix, &columns);
        let points: Vec<&[f32]> = points.chunks(width).collect();
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let lengths: Vec<f32> = points.iter().map(|point| dot(point, point)).collect();
        for (sample, point) in points.iter().enumerate() {
            let distance =
                |other: &&[f32]| point.iter().zip(*other).map(|(a, b)| f64::from(a - b).powi(2)).sum();
            let order = crate::stats::ascending(&points.iter().map(distance).collect::<Vec<f64>>());
            let products: Vec<f32> = points.iter().map(|other| dot(point, other)).collect();
            let found = nearest(sample, &products, &lengths, NEIGHBOUR);
            assert_eq!(found.iter().map(|found| found.1).collect::<Vec<_>>(), order[1..=NEIGHBOUR]);
        }
    }
}
