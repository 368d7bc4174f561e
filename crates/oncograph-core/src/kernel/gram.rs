//! The samples' Gram matrix over more features than fit in memory at once.
//!
//! A batch's products are in single precision, and their sum over batches in double.

use rayon::prelude::*;

use super::linalg::{View, product_f32};

/// A good number of features for a batch.
pub const BATCH: usize = 1024;
/// Rows of the matrix in one task.
pub(crate) const BAND: usize = 96;

/// A sum of products that is being built.
#[derive(Debug)]
pub struct Gram {
    samples: usize,
    /// Right on and below the diagonal.
    sums: Vec<f64>,
}

impl Gram {
    /// The matrix of no features.
    pub fn new(samples: usize) -> Self {
        Self { samples, sums: vec![0.0; samples * samples] }
    }

    /// Adds a batch of features × samples.
    pub fn add(&mut self, batch: &[f32]) {
        let samples = self.samples;
        let by_sample = View::new(batch, batch.len() / samples, samples).t();
        // The longest bands go first, so that the threads finish together.
        let bands = self.sums.chunks_mut(BAND * samples).enumerate().rev().par_bridge();
        bands.for_each_init(Vec::new, |products, (band, sums)| {
            let (first, rows) = (band * BAND, sums.len() / samples);
            products.resize(rows * (first + rows), 0.0);
            product_f32(products, by_sample.rows(first, rows), by_sample.rows(0, first + rows).t());
            for (sums, products) in sums.chunks_mut(samples).zip(products.chunks(first + rows)) {
                sums.iter_mut().zip(products).for_each(|(sum, &product)| *sum += f64::from(product));
            }
        });
    }

    /// The symmetric matrix, row after row.
    pub fn finish(self) -> Vec<f64> {
        let Self { samples, mut sums } = self;
        // A few rows at a time, so that each line of the cache is written once.
        for first in (0..samples).step_by(32) {
            for j in 0..samples.min(first + 32) {
                (first.max(j)..samples.min(first + 32))
                    .for_each(|i| sums[j * samples + i] = sums[i * samples + j]);
            }
        }
        sums
    }
}
