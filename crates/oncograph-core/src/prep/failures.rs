//! Samples whose measurement failed. One of them among hundreds can decide every correlation.
//!
//! Each rule sets a sample against the others of its layer, so that none depends on the platform.

use std::fmt;

use rayon::prelude::*;

use super::Zero;
use crate::data::Matrix;
use crate::stats::{median, quantile, variance};

/// With fewer features a real sample can be all zeros, and with fewer samples nothing is typical.
const FEWEST_FEATURES: usize = 20;
const FEWEST_SAMPLES: usize = 4;
/// A feature is common if this share of the samples has it.
const COMMON: f64 = 0.75;
/// The shares of the common features that a sample may lack: as zeros, and as zeros or missing values.
const MOST_UNDETECTED: f64 = 0.2;
const MOST_ABSENT: f64 = 0.5;
/// A library may be this many times shallower than the median one.
const SHALLOWEST: f64 = 30.0;
/// A failed sample is at least this many times worse than the worst of the others.
const GAP: f64 = 2.0;
/// Samples that are far from the rest are a group of their own if they are over this share.
const LARGEST_STRAY_SHARE: f64 = 0.1;

/// Why a sample cannot be used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Failure {
    /// It has no values, or one value throughout.
    Empty,
    /// It lacks this share of the features that most samples have.
    Sparse(f64),
    /// It has this many times fewer reads than the median sample.
    Shallow(f64),
    /// It is this many times as far from the median profile as the median sample is.
    Stray(f64),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("it is empty or constant"),
            Self::Sparse(share) => {
                write!(f, "it lacks {:.0}% of the features that most samples have", 100.0 * share)
            }
            Self::Shallow(times) => write!(f, "it has {times:.0} times fewer reads than the median sample"),
            Self::Stray(times) => {
                write!(f, "it is {times:.0} times as far from the cohort as the median sample")
            }
        }
    }
}

/// Judges each column of some features on a log scale. `depths` are those of raw counts, in any unit.
/// Only in a `profile`, such as expression and unlike copy number, must every sample resemble the others.
pub fn find(values: &Matrix, zero: Zero, is_profile: bool, depths: Option<&[f64]>) -> Vec<Option<Failure>> {
    let (features, samples) = (values.features().len(), values.samples().len());
    let has_many_features = features >= FEWEST_FEATURES;
    let is_empty = |sample: usize| {
        let mut present = (0..features).map(|row| values.row(row)[sample]).filter(|value| !value.is_nan());
        let first = present.next();
        depths.is_some_and(|depths| depths[sample].is_nan())
            || (has_many_features
                && (first.is_none() || is_profile && present.all(|value| Some(value) == first)))
    };
    let mut failures: Vec<_> =
        (0..samples).map(|sample| is_empty(sample).then_some(Failure::Empty)).collect();
    let mut judge = |rule: &dyn Fn(&[usize]) -> Vec<Option<Failure>>| {
        let left: Vec<usize> = (0..samples).filter(|&sample| failures[sample].is_none()).collect();
        if has_many_features && left.len() >= FEWEST_SAMPLES {
            left.iter().zip(rule(&left)).for_each(|(&sample, failure)| failures[sample] = failure);
        }
    };
    depths.inspect(|depths| judge(&|samples| shallow(depths, samples)));
    judge(&|samples| sparse(values, zero, samples));
    if is_profile {
        judge(&|samples| stray(values, samples));
    }
    failures
}

/// A limit, raised to stand clear of the values below it. The end of an unbroken range is biology, and no failure.
fn beyond_gap(values: &[f64], limit: f64) -> f64 {
    limit.max(GAP * values.iter().copied().filter(|&value| value <= limit).fold(0.0, f64::max))
}

fn shallow(depths: &[f64], samples: &[usize]) -> Vec<Option<Failure>> {
    let typical = median(samples.iter().map(|&sample| depths[sample]));
    let times = samples.iter().map(|&sample| typical / depths[sample]);
    times.map(|times| (times > SHALLOWEST).then_some(Failure::Shallow(times))).collect()
}

fn sparse(values: &Matrix, zero: Zero, samples: &[usize]) -> Vec<Option<Failure>> {
    let is_undetected = |value: f64| zero == Zero::Undetected && value == 0.0;
    let is_common = |row: &&[f64]| {
        let present = samples.iter().filter(|&&sample| !row[sample].is_nan() && !is_undetected(row[sample]));
        present.count() as f64 >= COMMON * samples.len() as f64
    };
    let common: Vec<&[f64]> = values.par_rows().filter(is_common).collect();
    if common.len() < FEWEST_FEATURES {
        return vec![None; samples.len()];
    }
    let (mut undetected, mut missing) = (vec![0.0; samples.len()], vec![0.0; samples.len()]);
    let share = 1.0 / common.len() as f64;
    for row in &common {
        for (position, &sample) in samples.iter().enumerate() {
            undetected[position] += share * f64::from(is_undetected(row[sample]));
            missing[position] += share * f64::from(row[sample].is_nan());
        }
    }
    // In shallow data, such as that of miRNAs, every sample lacks some.
    let most_undetected =
        beyond_gap(&undetected, MOST_UNDETECTED.max(3.0 * quantile(&mut undetected.clone(), COMMON)));
    let judge = |(undetected, missing): (&f64, &f64)| {
        let absent = undetected + missing;
        (*undetected > most_undetected || absent > MOST_ABSENT).then_some(Failure::Sparse(absent))
    };
    undetected.iter().zip(&missing).map(judge).collect()
}

/// A sample strays if a flat line would be nearer to the median profile than it is, and it is over three times as far
/// as usual. Values that were centred have no profile, so there it must be five times.
fn stray(values: &Matrix, samples: &[usize]) -> Vec<Option<Failure>> {
    let profile: Vec<f64> =
        values.par_rows().map(|row| median(samples.iter().map(|&sample| row[sample]))).collect();
    let (mut squares, mut terms) = (vec![0.0; samples.len()], vec![0.0; samples.len()]);
    for (feature, centre) in profile.iter().enumerate() {
        let row = values.row(feature);
        for (position, &sample) in samples.iter().enumerate() {
            let square = (row[sample] - centre).powi(2);
            squares[position] += square.max(0.0);
            terms[position] += f64::from(!square.is_nan());
        }
    }
    let distances: Vec<f64> = squares.iter().zip(terms).map(|(sum, terms)| sum / terms).collect();
    let typical = median(distances.iter().copied());
    let flat = variance(&profile.into_iter().filter(|centre| !centre.is_nan()).collect::<Vec<_>>());
    let farthest =
        beyond_gap(&distances, if flat > typical { flat.max(9.0 * typical) } else { 25.0 * typical });
    let strays = distances.iter().filter(|&&distance| distance > farthest).count();
    let is_rare = typical > 0.0 && strays as f64 <= (LARGEST_STRAY_SHARE * samples.len() as f64).max(1.0);
    let judge = |distance: &f64| {
        (is_rare && *distance > farthest).then(|| Failure::Stray((distance / typical).sqrt()))
    };
    distances.iter().map(judge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    const FEATURES: usize = 200;
    const SAMPLES: usize = 40;

    /// Log expression with levels from 4 to 12, after `change` has seen each feature, sample and value.
    fn failures(change: impl Fn(usize, usize, f64) -> f64, depths: Option<&[f64]>) -> Vec<(usize, Failure)> {
        let noise = Seed(1).normals(FEATURES * SAMPLES);
        let value = |(cell, noise): (usize, &f64)| {
            change(cell / SAMPLES, cell % SAMPLES, 4.0 + (cell / SAMPLES % 9) as f64 + 0.7 * noise)
        };
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        let matrix =
            Matrix::new(names(FEATURES), names(SAMPLES), noise.iter().enumerate().map(value).collect());
        let found = find(&matrix.unwrap(), Zero::Undetected, true, depths);
        found.into_iter().enumerate().filter_map(|(sample, failure)| Some((sample, failure?))).collect()
    }

    #[test]
    fn each_kind_of_failure_is_found_beside_the_others() {
        let mut depths = [1000.0; SAMPLES];
        depths[5] = 10.0;
        let change = |feature: usize, sample: usize, value: f64| match sample {
            0 => 0.0,
            1 => f64::NAN,
            2 if feature.is_multiple_of(2) => 0.0,
            3 => value + 7.0,
            4 => 16.0 - value,
            _ => value,
        };
        let found = failures(change, Some(&depths));
        assert_eq!(found.iter().map(|found| found.0).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
        assert_eq!(
            [found[0].1, found[1].1, found[5].1],
            [Failure::Empty, Failure::Empty, Failure::Shallow(100.0)]
        );
        assert!(matches!(found[2].1, Failure::Sparse(share) if (share - 0.5).abs() < 1e-9));
        assert!(matches!([found[3].1, found[4].1], [Failure::Stray(_), Failure::Stray(_)]));
    }

    #[test]
    fn the_end_of_a_range_is_no_failure() {
        // The last three are beyond the limit of a stray sample, and those before them just within it.
        let shift = |sample: usize| if sample < 6 { 1.9 + 0.22 * sample as f64 } else { 0.0 };
        assert_eq!(failures(|_, sample, value| value + shift(sample), None), []);
        assert_eq!(
            failures(|_, sample, value| if sample == 5 { value + shift(5) } else { value }, None).len(),
            1
        );
    }

    #[test]
    fn another_tissue_and_some_gaps_are_no_failure() {
        let other_tissue = |feature: usize, sample: usize, value: f64| match (sample, feature % 10) {
            (0..=2, 0) => 0.0,
            (0..=2, 1 | 2) => value + 3.0,
            (3, 0..=2) => f64::NAN,
            (30.., _) => 16.0 - value,
            _ => value,
        };
        assert_eq!(failures(other_tissue, None), []);
    }
}
