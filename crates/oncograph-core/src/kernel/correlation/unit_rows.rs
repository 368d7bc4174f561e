use rayon::prelude::*;

use crate::kernel::lanes::vectorised;
use crate::kernel::linalg::dot;
use crate::{Result, ensure};

/// What was taken out of a row to give it mean 0 and length 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    /// Its mean.
    pub mean: f64,
    /// The root of its sum of squared deviations; 0 for a constant row.
    pub length: f64,
}

/// Rows of mean 0 and length 1. A constant row is all zeros, and so correlates with nothing.
#[derive(Debug, Clone, PartialEq)]
pub struct UnitRows {
    values: Vec<f64>,
    width: usize,
}

impl UnitRows {
    /// Standardises rows of `width` values in place. None may be missing.
    pub fn new(values: Vec<f64>, width: usize) -> Result<(Self, Vec<Scale>)> {
        Self::weighted(values, &vec![1.0; width])
    }

    /// Like [`new`](Self::new), for correlations in which each column counts by its positive weight.
    pub fn weighted(mut values: Vec<f64>, weights: &[f64]) -> Result<(Self, Vec<Scale>)> {
        let width = weights.len();
        ensure!(width >= 3, "a correlation needs at least 3 samples, and there are {width}");
        assert!(values.len().is_multiple_of(width));
        let total: f64 = weights.iter().sum();
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let standardise = |row: &mut [f64]| {
            // The mean of equal values can differ from them by rounding, which would look like variation.
            let constant = row.iter().all(|&value| value == row[0]);
            let mean = if constant { row[0] } else { dot(row, weights) / total };
            vectorised(|| {
                row.iter_mut().zip(&roots).for_each(|(value, root)| *value = (*value - mean) * root)
            });
            let length = dot(row, row).sqrt();
            let factor = if length > 0.0 { length.recip() } else { 0.0 };
            vectorised(|| row.iter_mut().for_each(|value| *value *= factor));
            Scale { mean, length }
        };
        let scales: Vec<Scale> = values.par_chunks_mut(width).map(standardise).collect();
        ensure!(
            scales.iter().all(|scale| scale.length.is_finite()),
            "some values are missing or too large to correlate; fill them in, or put them on a log scale"
        );
        Ok((Self { values, width }, scales))
    }

    /// Takes back the [`values`](Self::values) of rows that were standardised earlier.
    pub fn restore(values: Vec<f64>, width: usize) -> Result<Self> {
        let is_unit = |row: &[f64]| (dot(row, row) - 1.0).abs() < 1e-9 || row.iter().all(|&x| x == 0.0);
        ensure!(
            width >= 3 && values.len().is_multiple_of(width) && values.chunks(width).all(is_unit),
            "the rows are not standardised"
        );
        Ok(Self { values, width })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// The correlation of two rows.
    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        dot(self.row(a), self.row(b)).clamp(-1.0, 1.0)
    }
}
