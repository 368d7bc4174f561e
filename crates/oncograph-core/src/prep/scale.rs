//! Putting a layer on a log scale.
//!
//! Counts become log2(1000 · count / UQ + 1), UQ being the sample's 75th percentile over its non-zero
//! genes. Linear values become log2(x + 1). Either way a zero stays zero.

use rayon::prelude::*;

use crate::data::Matrix;
use crate::stats::quantile;
use crate::{Result, ensure};

/// No log2 abundance comes near this, and a linear matrix almost always passes it.
const LARGEST_LOG_VALUE: f64 = 50.0;

/// The scale that a layer's values came on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Raw read counts.
    Counts,
    /// Normalised abundances such as TPM.
    Linear,
    /// Log values, or others that are used as they are.
    Log,
}

/// What a matrix's values look like.
#[derive(Debug, Clone, Copy, Default)]
pub struct Range {
    largest: f64,
    negative: usize,
    values: usize,
    fractional: bool,
}

impl Range {
    /// Looks at every value.
    pub fn of(matrix: &Matrix) -> Self {
        let of_row = |row: &[f64]| Self {
            largest: row.iter().fold(0.0, |largest, &value| if value > largest { value } else { largest }),
            negative: row.iter().filter(|&&value| value < 0.0).count(),
            values: row.len(),
            fractional: row.iter().any(|&value| value != (value as i64) as f64 && !value.is_nan()),
        };
        let rows = matrix.par_rows();
        rows.map(of_row).reduce(Self::default, |a, b| Self {
            largest: a.largest.max(b.largest),
            negative: a.negative + b.negative,
            values: a.values + b.values,
            fractional: a.fractional || b.fractional,
        })
    }

    /// Whether normalised values are linear or logged. Batch correction leaves a few negative values in
    /// linear data, but only beside very large ones.
    pub fn scale(&self) -> Scale {
        let corrected = self.largest > 1000.0 && self.negative * 10 < self.values;
        if self.largest > LARGEST_LOG_VALUE && (self.negative == 0 || corrected) {
            Scale::Linear
        } else {
            Scale::Log
        }
    }

    /// Whether any value is not a whole number.
    pub fn is_fractional(&self) -> bool {
        self.fractional
    }

    /// Refuses values that cannot be on the scale that the user stated.
    pub fn check(&self, stated: Scale) -> Result<()> {
        if stated == Scale::Counts {
            ensure!(self.negative == 0, "{} values are negative, so these are not raw counts", self.negative);
            ensure!(
                !self.fractional || self.largest > LARGEST_LOG_VALUE,
                "the values are fractions no larger than {}, so they are log values and not raw counts",
                self.largest
            );
        }
        ensure!(
            stated != Scale::Linear || self.negative * 10 < self.values.max(1),
            "{} values are negative, so they are not on a linear scale",
            self.negative
        );
        Ok(())
    }
}

/// Each sample's 75th percentile over the given features where they are above zero; NaN if none is.
pub fn upper_quartiles(counts: &Matrix, features: &[usize]) -> Vec<f64> {
    // Eight samples share a cache line of each row.
    const BLOCK: usize = 8;
    let mut quartiles = vec![0.0; counts.samples().len()];
    let buffers = || [(); BLOCK].map(|()| Vec::with_capacity(features.len()));
    quartiles.par_chunks_mut(BLOCK).enumerate().for_each_init(buffers, |columns, (block, out)| {
        for &feature in features {
            let counts = &counts.row(feature)[block * BLOCK..][..out.len()];
            columns
                .iter_mut()
                .zip(counts)
                .filter(|(_, count)| **count > 0.0)
                .for_each(|(column, &count)| column.push(count));
        }
        for (quartile, column) in out.iter_mut().zip(columns) {
            *quartile = quantile(column, 0.75);
            column.clear();
        }
    });
    quartiles
}

/// Replaces each value by log2(factor · x + 1), with one factor for each sample. Negative values count as 0.
pub fn log_transform(matrix: &mut Matrix, factors: &[f64]) {
    matrix.values_mut().par_chunks_mut(factors.len()).for_each(|row| {
        for (value, factor) in row.iter_mut().zip(factors) {
            *value = if *value <= 0.0 { 0.0 } else { (*value * factor + 1.0).log2() };
        }
    });
}

/// The factors of [`log_transform`] for counts.
pub fn count_factors(upper_quartiles: &[f64]) -> Vec<f64> {
    upper_quartiles.iter().map(|quartile| 1000.0 / quartile).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_sample(values: &[f64]) -> Matrix {
        Matrix::new((0..values.len()).map(|i| i.to_string()).collect(), vec!["s".into()], values.to_vec())
            .unwrap()
    }

    #[test]
    fn counts_are_scaled_by_the_upper_quartile_of_their_non_zero_genes() {
        let mut counts = one_sample(&[0.0, 10.0, 20.0, f64::NAN, 30.0, 50.0, 0.0]);
        let quartiles = upper_quartiles(&counts, &[0, 1, 2, 3, 4, 5, 6]);
        assert_eq!(quartiles, [35.0]);
        log_transform(&mut counts, &count_factors(&quartiles));
        assert_eq!(counts.values()[0], 0.0);
        assert!((counts.values()[1] - (10_000.0_f64 / 35.0 + 1.0).log2()).abs() < 1e-12);
        assert!(counts.values()[3].is_nan());
    }

    #[test]
    fn scales_are_told_apart() {
        let range = |values: &[f64]| Range::of(&one_sample(values));
        assert_eq!(range(&[0.0, 3.5, 18.2]).scale(), Scale::Log);
        assert_eq!(range(&[-60.0, 3.5, 70.0]).scale(), Scale::Log);
        assert_eq!(range(&[0.0, 3.5, 1800.2]).scale(), Scale::Linear);
        assert!(range(&[0.0, 3.5, 18.2]).check(Scale::Counts).is_err());
        assert!(range(&[-1.0, 3.0, 1800.0]).check(Scale::Counts).is_err());
        assert!(range(&[0.0, 3.5, 1800.2]).check(Scale::Counts).is_ok());
    }
}
