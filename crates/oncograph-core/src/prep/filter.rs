//! Which features an analysis can use, and what stands in for their missing values.

use std::fmt;

use rayon::prelude::*;

use crate::data::Matrix;
use crate::kernel::lanes::vectorised;
use crate::stats::{fill_with_median, median};

/// How much of a feature may be absent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Filter {
    /// The largest share of samples in which it may be absent.
    pub max_absent: f64,
    /// What a zero means.
    pub zero: Zero,
}

/// What a zero means in a layer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zero {
    /// A value like any other, as in copy number.
    Ordinary,
    /// Nothing was detected, as in expression.
    Undetected,
    /// The gene is not mutated, and 1 means that it is.
    Unmutated,
}

/// Why a feature is not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unusable {
    /// It is zero or missing in too many samples.
    Absent,
    /// It has one value throughout.
    Constant,
    /// Too few samples have the mutation, or lack it.
    FewCarriers,
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("zero or missing in too many samples"),
            Self::Constant => f.write_str("constant"),
            Self::FewCarriers => write!(f, "fewer than {} carriers, or non-carriers", Filter::LEAST_CARRIERS),
        }
    }
}

impl Filter {
    /// The share that Kim et al. allow, used for gene tests, pathways and prediction.
    pub const FOR_TESTS: f64 = 0.5;
    /// The share that Lee et al. allow, used for correlations, networks and propagation.
    pub const FOR_CORRELATIONS: f64 = 0.1;
    /// With fewer, no outcome could make a mutation significant among thousands of genes.
    pub const LEAST_CARRIERS: usize = 5;
    /// For values among which zero is nothing special.
    pub const PLAIN: Self = Self { max_absent: Self::FOR_TESTS, zero: Zero::Ordinary };

    /// Judges a feature by its counts among `samples` samples. Where a zero is an ordinary value, missing values are
    /// filled in until they are the majority.
    pub fn judge(&self, samples: usize, missing: usize, zero: usize, varies: bool) -> Option<Unusable> {
        let (absent, allowed) = match self.zero {
            Zero::Undetected => (missing + zero, self.max_absent),
            Zero::Ordinary | Zero::Unmutated => (missing, Self::FOR_TESTS),
        };
        if absent as f64 > allowed * samples as f64 + 1e-9 {
            Some(Unusable::Absent)
        } else if self.zero == Zero::Unmutated && zero.min(samples - missing - zero) < Self::LEAST_CARRIERS {
            Some(Unusable::FewCarriers)
        } else if !varies {
            Some(Unusable::Constant)
        } else {
            None
        }
    }

    /// Judges every feature on the given samples.
    pub fn apply(&self, matrix: &Matrix, samples: &[usize]) -> Vec<Option<Unusable>> {
        // Counting along the whole row vectorises, where jumping to the samples does not.
        let mut uses = vec![0; matrix.samples().len()];
        samples.iter().for_each(|&sample| uses[sample] += 1);
        let judge_row = |row: &[f64]| {
            let (missing, zero) = vectorised(
                #[inline(always)]
                || {
                    row.iter().zip(&uses).fold((0, 0), |(missing, zero), (&value, &uses)| {
                        (
                            missing + if value.is_nan() { uses } else { 0 },
                            zero + if value == 0.0 { uses } else { 0 },
                        )
                    })
                },
            );
            let mut present = samples.iter().map(|&sample| row[sample]).filter(|value| !value.is_nan());
            let first = present.next();
            self.judge(samples.len(), missing, zero, present.any(|value| Some(value) != first))
        };
        matrix.par_rows().map(judge_row).collect()
    }
}

/// Fills each feature's missing values with its median over all samples of the matrix, and counts them.
pub fn fill_with_medians(matrix: &mut Matrix) -> usize {
    let width = matrix.samples().len().max(1);
    matrix.values_mut().par_chunks_mut(width).map(fill_with_median).sum()
}

/// Kim's rule: fills each sample's missing values with its own median over the features.
pub fn fill_with_sample_medians(matrix: &mut Matrix) {
    let (features, width) = (matrix.features().len(), matrix.samples().len());
    let medians: Vec<f64> = (0..width)
        .into_par_iter()
        .map(|sample| median((0..features).map(|feature| matrix.row(feature)[sample])))
        .collect();
    for row in matrix.values_mut().chunks_mut(width.max(1)) {
        row.iter_mut()
            .zip(&medians)
            .filter(|(value, _)| value.is_nan())
            .for_each(|(value, fill)| *value = *fill);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_itself_is_allowed_and_zeros_count_only_for_abundances() {
        let abundance = Filter { max_absent: Filter::FOR_CORRELATIONS, zero: Zero::Undetected };
        assert_eq!(abundance.judge(30, 1, 2, true), None);
        assert_eq!(abundance.judge(30, 2, 2, true), Some(Unusable::Absent));
        assert_eq!(abundance.judge(30, 0, 0, false), Some(Unusable::Constant));
        assert_eq!(Filter { zero: Zero::Ordinary, ..abundance }.judge(30, 4, 25, true), None);
        let mutations = Filter { zero: Zero::Unmutated, ..abundance };
        assert_eq!(
            [4, 5, 25, 26].map(|zero| mutations.judge(30, 0, zero, true).is_none()),
            [false, true, true, false]
        );
    }

    #[test]
    fn gaps_take_a_median() {
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        let matrix = Matrix::new(names(2), names(3), vec![1.0, f64::NAN, 4.0, 7.0, 8.0, 9.0]).unwrap();
        let (mut by_feature, mut by_sample) = (matrix.clone(), matrix);
        assert_eq!(fill_with_medians(&mut by_feature), 1);
        fill_with_sample_medians(&mut by_sample);
        assert_eq!((by_feature.row(0)[1], by_sample.row(0)[1]), (2.5, 8.0));
    }
}
