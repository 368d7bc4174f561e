//! Distances between samples over more features than fit in memory.
//!
//! Features are made, standardised and multiplied a batch at a time, so that only the samples' Gram matrix is
//! held.

use rayon::prelude::*;

use crate::kernel::gram::{BATCH, Gram};
use crate::kernel::lanes::{LANES, Lanes};
use crate::prep::{Filter, standardise_panel};
use crate::{Observer, Result, ensure};

/// For each two samples, the mean squared difference of their standardised features.
#[derive(Debug, Clone, PartialEq)]
pub struct Distances {
    samples: usize,
    features: usize,
    values: Vec<f64>,
}

impl Distances {
    /// `write` fills in one of the `features` for all `samples`. Its median (for missing values), mean and standard
    /// deviation come from `training`; it is left out if it is constant or mostly missing there.
    pub fn new(
        features: usize,
        samples: usize,
        training: &[usize],
        write: impl Fn(usize, &mut [f64]) + Sync,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (mut gram, mut used) = (Gram::new(samples), 0);
        let mut batch = vec![0.0_f32; BATCH.min(features) * samples];
        for first in (0..features).step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(features - first) * samples];
            let panels = batch.par_chunks_mut(LANES * samples).enumerate();
            used += panels
                .map_init(Scratch::default, |scratch, (panel, out)| {
                    scratch.standardise(
                        |lane, row| write(first + panel * LANES + lane, row),
                        samples,
                        training,
                        out,
                    )
                })
                .sum::<usize>();
            gram.add(batch);
            observer.advance(0)?;
        }
        ensure!(used > 0, "no feature varies among the training samples");

        let mut gram = gram.finish();
        let lengths: Vec<f64> = (0..samples).map(|i| gram[i * samples + i]).collect();
        for i in 0..samples {
            for j in 0..=i {
                let distance = (lengths[i] + lengths[j] - 2.0 * gram[i * samples + j]).max(0.0) / used as f64;
                (gram[i * samples + j], gram[j * samples + i]) = (distance, distance);
            }
        }
        Ok(Self { samples, features: used, values: gram })
    }

    /// The number of features that were not left out.
    pub fn features(&self) -> usize {
        self.features
    }

    /// One sample's distances to all.
    pub fn row(&self, sample: usize) -> &[f64] {
        &self.values[sample * self.samples..][..self.samples]
    }
}

#[derive(Default)]
struct Scratch {
    row: Vec<f64>,
    panel: Vec<Lanes>,
    z: Vec<Lanes>,
}

impl Scratch {
    /// Fills the rows of `out` with z-scores, and counts the features that could be used.
    fn standardise(
        &mut self,
        write: impl Fn(usize, &mut [f64]),
        samples: usize,
        training: &[usize],
        out: &mut [f32],
    ) -> usize {
        let features = out.len() / samples;
        self.row.resize(samples, 0.0);
        self.panel.resize(samples, Lanes::ZERO);
        for lane in 0..features {
            write(lane, &mut self.row);
            self.panel.iter_mut().zip(&self.row).for_each(|(cell, &value)| cell.0[lane] = value);
        }
        let filter = Filter::PLAIN;
        let scalings = standardise_panel(&self.panel, training, filter, &mut self.z);
        for (lane, row) in (0..LANES).zip(out.chunks_mut(samples)) {
            row.iter_mut().zip(&self.z).for_each(|(value, cell)| *value = cell.0[lane] as f32);
        }
        scalings[..features].iter().flatten().count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Silent;
    use crate::kernel::gram::BAND;
    use crate::kernel::naive::factor_rows;
    use crate::random::Seed;
    use crate::stats::Scaling;

    #[test]
    fn distances_equal_plain_sums_over_several_batches_and_bands() {
        let (features, samples) = (BATCH + 21, BAND + 7);
        let mut values = factor_rows(Seed(1), features, samples, 1.0);
        (values[3], values[2 * samples - 1]) = (f64::NAN, f64::NAN);
        values[5 * samples..][..80].fill(2.0);
        let training: Vec<usize> = (0..80).collect();
        let write = |feature, out: &mut [f64]| out.copy_from_slice(&values[feature * samples..][..samples]);
        let distances = Distances::new(features, samples, &training, write, &Silent).unwrap();
        assert_eq!(distances.features(), features - 1);

        let scalings: Vec<_> = values.chunks(samples).map(|row| Scaling::fit(row[..80].to_vec())).collect();
        for (i, j) in (0..samples).flat_map(|i| (0..samples).map(move |j| (i, j))) {
            let square = |(row, z): (&[f64], &Scaling)| (z.apply(row[i]) - z.apply(row[j])).powi(2);
            let plain =
                values.chunks(samples).zip(&scalings).map(square).sum::<f64>() / (features - 1) as f64;
            assert!((distances.row(i)[j] - plain).abs() < 2e-5, "{i}, {j}");
        }
    }
}
