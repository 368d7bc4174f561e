use rayon::prelude::*;

use crate::{Result, ensure};

/// Features × samples, stored one feature after another. A missing value is NaN.
///
/// Ids are the user's own and may repeat; a cohort resolves repeats when it is assembled.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Matrix {
    features: Vec<String>,
    samples: Vec<String>,
    values: Vec<f64>,
}

impl Matrix {
    /// Labels `values`, which hold one row for each feature.
    pub fn new(features: Vec<String>, samples: Vec<String>, values: Vec<f64>) -> Result<Self> {
        ensure!(!samples.is_empty(), "a matrix needs at least one sample");
        ensure!(
            features.len().checked_mul(samples.len()) == Some(values.len()),
            "{} values do not fill {} features × {} samples",
            values.len(),
            features.len(),
            samples.len()
        );
        Ok(Self { features, samples, values })
    }

    /// The row ids.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The column ids.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All values, row after row, to change in place.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// One feature's values.
    pub fn row(&self, feature: usize) -> &[f64] {
        let width = self.samples.len();
        &self.values[feature * width..][..width]
    }

    /// The rows, in parallel.
    pub fn par_rows(&self) -> rayon::slice::Chunks<'_, f64> {
        self.values.par_chunks(self.samples.len().max(1))
    }

    /// A copy of the given rows and columns, in the given order.
    pub fn select(&self, features: &[usize], samples: &[usize]) -> Matrix {
        let mut values = vec![0.0; features.len() * samples.len()];
        values.par_chunks_mut(samples.len().max(1)).zip(features).for_each(|(out, &feature)| {
            let row = self.row(feature);
            out.iter_mut().zip(samples).for_each(|(value, &sample)| *value = row[sample]);
        });
        Matrix { features: pick(&self.features, features), samples: pick(&self.samples, samples), values }
    }

    /// Like [`select`](Self::select) for ascending `features` and distinct `samples`, but in this matrix's memory.
    pub fn into_selected(mut self, features: &[usize], samples: &[usize]) -> Matrix {
        assert!(features.is_sorted_by(|a, b| a < b));
        let (width, kept) = (self.samples.len(), samples.len());
        self.values.par_chunks_mut(width.max(1)).for_each_init(Vec::new, |picked, row| {
            picked.clear();
            picked.extend(samples.iter().map(|&sample| row[sample]));
            row[..kept].copy_from_slice(picked);
        });
        for (to, &from) in features.iter().enumerate().filter(|&(to, &from)| to * kept != from * width) {
            self.values.copy_within(from * width..from * width + kept, to * kept);
        }
        self.values.truncate(features.len() * kept);
        Matrix { features: pick(&self.features, features), samples: pick(&self.samples, samples), ..self }
    }

    /// The features, the samples and the values.
    pub fn into_parts(self) -> (Vec<String>, Vec<String>, Vec<f64>) {
        (self.features, self.samples, self.values)
    }
}

/// The items at the given positions, in that order.
pub fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position].clone()).collect()
}
