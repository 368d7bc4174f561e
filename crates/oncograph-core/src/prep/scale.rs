//! Putting a layer on a log scale.
//!
//! Counts become log2(1000 · count / UQ + 1), UQ being the sample's 75th percentile over its non-zero
//! genes. Linear values become log2(x + 1). Either way a zero stays zero.

use std::f64::consts::LOG2_E;

use rayon::prelude::*;

use crate::data::Matrix;
use crate::kernel::elementwise::{exp, ln, map_rows};
use crate::kernel::lanes::vectorised;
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
    large: usize,
    values: usize,
    fractional: bool,
}

impl Scale {
    /// What messages call values on this scale.
    pub fn name(self) -> &'static str {
        ["raw counts", "linear values", "log values"][self as usize]
    }
}

impl Range {
    /// Looks at every value.
    pub fn of(matrix: &Matrix) -> Self {
        let of_row = |row: &[f64]| {
            vectorised(
                #[inline(always)]
                || {
                    // Positive numbers have the order of their bits, and a maximum of integers vectorises.
                    let (mut largest, mut negative, mut large, mut fractional) = (0, 0, 0, false);
                    for &value in row {
                        largest = largest.max(if value > 0.0 { value.to_bits() } else { 0 });
                        negative += usize::from(value < 0.0);
                        large += usize::from(value > LARGEST_LOG_VALUE);
                        fractional |= value > value.floor();
                    }
                    Self { largest: f64::from_bits(largest), negative, large, values: row.len(), fractional }
                },
            )
        };
        let rows = matrix.par_rows();
        rows.map(of_row).reduce(Self::default, |a, b| Self {
            largest: a.largest.max(b.largest),
            negative: a.negative + b.negative,
            large: a.large + b.large,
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

    /// Refuses to call a matrix linear on the strength of a few values, which may be slips or codes such as 999.
    pub fn check_detected(&self) -> Result<()> {
        ensure!(
            self.scale() == Scale::Log || self.large * 1000 >= self.values,
            "only {} of its values are above {LARGEST_LOG_VALUE} (up to {}), so they may be linear, or logs with stray values",
            self.large,
            self.largest
        );
        Ok(())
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
    // One task takes a few cache lines of each row.
    const BLOCK: usize = 16;
    let height = features.len().max(1);
    let mut quartiles = vec![0.0; counts.samples().len()];
    quartiles.par_chunks_mut(BLOCK).enumerate().for_each(|(block, out)| {
        let mut columns = vec![0.0; out.len() * height];
        let mut ends: Vec<usize> = (0..out.len()).map(|column| column * height).collect();
        let mut rows = [[0.0; BLOCK]; 64];
        for features in features.chunks(rows.len()) {
            // A bare copy lets the processor wait for many distant rows at once.
            for (row, &feature) in rows.iter_mut().zip(features) {
                let part = &counts.row(feature)[block * BLOCK..];
                match part.first_chunk() {
                    Some(whole) => *row = *whole,
                    None => row[..part.len()].copy_from_slice(part),
                }
            }
            for (column, stored_end) in ends.iter_mut().enumerate() {
                let mut end = *stored_end;
                for row in &rows[..features.len()] {
                    columns[end] = row[column];
                    end += usize::from(row[column] > 0.0);
                }
                *stored_end = end;
            }
        }
        for (column, (quartile, end)) in out.iter_mut().zip(ends).enumerate() {
            *quartile = quantile(&mut columns[column * height..end], 0.75);
        }
    });
    quartiles
}

/// Replaces each value by log2(factor · x + 1), with one factor for each sample. Negative values count as 0.
pub fn log_transform(matrix: &mut Matrix, factors: &[f64]) {
    matrix.values_mut().par_chunks_mut(factors.len()).for_each(|row| {
        vectorised(
            #[inline(always)]
            || {
                for (value, factor) in row.iter_mut().zip(factors) {
                    *value = if *value <= 0.0 { 0.0 } else { log2(*value * factor + 1.0) };
                }
            },
        )
    });
}

/// The logarithm of a value of at least 1, which may be missing or infinite.
#[inline(always)]
fn log2(x: f64) -> f64 {
    if x < f64::INFINITY { ln(x) * LOG2_E } else { x }
}

/// Undoes [`log_transform`] for one feature.
pub fn raw_counts(values: &[f64], factors: &[f64]) -> Vec<f64> {
    let [counts] = map_rows(
        [values, factors],
        #[inline(always)]
        |[value, factor]| {
            let count = (exp(value * std::f64::consts::LN_2) - 1.0) / factor;
            // Rounding to 20 binary places makes an exact whole or half of what the logarithm blurred.
            [if value > 0.0 { (count * 1_048_576.0).round_ties_even() / 1_048_576.0 } else { 0.0 }]
        },
    );
    counts
}

/// The same as whole counts, rounded as R does: halves go to the even number.
pub fn whole_counts(values: &[f64], factors: &[f64]) -> Vec<f64> {
    let mut counts = raw_counts(values, factors);
    vectorised(
        #[inline(always)]
        || counts.iter_mut().for_each(|count| *count = count.round_ties_even()),
    );
    counts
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
    fn the_logarithm_equals_the_librarys() {
        for x in (0..20_000).map(|k| 1.0 + 1e-12 * 1.003_f64.powi(k)).chain([1.0, 2.0, f64::MAX]) {
            assert!((log2(x) - x.log2()).abs() <= 1e-15 * x.log2(), "{x}");
        }
        assert!(log2(f64::NAN).is_nan() && log2(f64::INFINITY) == f64::INFINITY);
    }

    #[test]
    fn each_of_many_samples_gets_its_own_quartile() {
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        let values = (0..150 * 37).map(|k: u32| f64::from((k * k % 1009).saturating_sub(200))).collect();
        let counts = Matrix::new(names(150), names(37), values).unwrap();
        let features: Vec<usize> = (5..150).collect();
        for (sample, quartile) in upper_quartiles(&counts, &features).into_iter().enumerate() {
            let column = features.iter().map(|&feature| counts.row(feature)[sample]);
            assert_eq!(
                quartile,
                quantile(&mut column.filter(|&count| count > 0.0).collect::<Vec<_>>(), 0.75)
            );
        }
    }

    #[test]
    fn scales_are_told_apart() {
        let range = |values: &[f64]| Range::of(&one_sample(values));
        assert_eq!(range(&[0.0, 3.5, 18.2]).scale(), Scale::Log);
        assert_eq!(range(&[-60.0, 3.5, 70.0]).scale(), Scale::Log);
        assert_eq!(range(&[0.0, 3.5, 1800.2]).scale(), Scale::Linear);
        assert!(range(&[[8.5; 1500].as_slice(), &[999.0]].concat()).check_detected().is_err());
        assert!(range(&[0.0, 3.5, 18.2]).check(Scale::Counts).is_err());
        assert!(range(&[-1.0, 3.0, 1800.0]).check(Scale::Counts).is_err());
        assert!(range(&[0.0, 3.5, 1800.2]).check(Scale::Counts).is_ok());
    }
}
