//! A matrix laid out for testing many features at once.

use rayon::prelude::*;

use super::lanes::{LANES, Lanes};
use crate::data::pick;

/// Features × samples, cut into panels of sixteen features that each fit in the cache.
///
/// Within a panel a sample's values lie together, so a fold or a permutation is only a list of samples and
/// nothing is copied for it. The last panel is padded with zeros.
#[derive(Debug, Clone)]
pub struct BlockedMatrix {
    features: usize,
    samples: usize,
    values: Vec<Lanes>,
    /// Whether each sample was measured at all. One that was not has zeros here, and must not be learned from.
    present: Vec<bool>,
}

impl BlockedMatrix {
    /// Takes `columns` of each of `rows`.
    pub fn new(rows: &[impl AsRef<[f64]> + Sync], columns: &[usize]) -> Self {
        Self::with_absent(rows, &columns.iter().copied().map(Some).collect::<Vec<_>>())
    }

    /// The same, where some samples have no column.
    pub fn with_absent(rows: &[impl AsRef<[f64]> + Sync], columns: &[Option<usize>]) -> Self {
        let samples = columns.len();
        let cell = |index: usize| {
            let (rows, Some(column)) = (&rows[index / samples * LANES..], columns[index % samples]) else {
                return Lanes::ZERO;
            };
            Lanes::from_fn(|lane| rows.get(lane).map_or(0.0, |row| row.as_ref()[column]))
        };
        let values = (0..rows.len().div_ceil(LANES) * samples).into_par_iter().map(cell).collect();
        Self { features: rows.len(), samples, values, present: columns.iter().map(Option::is_some).collect() }
    }

    /// Other features of the same samples.
    pub fn derived(&self, rows: &[impl AsRef<[f64]> + Sync]) -> Self {
        Self::with_absent(
            rows,
            &(0..self.samples).map(|sample| self.has(sample).then_some(sample)).collect::<Vec<_>>(),
        )
    }

    /// Some of the features.
    pub fn of_features(&self, features: &[usize]) -> Self {
        let samples = self.samples;
        let cell = |index: usize| {
            let (features, sample) = (&features[index / samples * LANES..], index % samples);
            let value = |&feature: &usize| self.values[feature / LANES * samples + sample].0[feature % LANES];
            Lanes::from_fn(|lane| features.get(lane).map_or(0.0, value))
        };
        let values = (0..features.len().div_ceil(LANES) * samples).into_par_iter().map(cell).collect();
        Self { features: features.len(), samples, values, present: self.present.clone() }
    }

    /// The same features of some samples.
    pub fn of_samples(&self, samples: &[usize]) -> Self {
        let values = self.iter().flat_map(|panel| samples.iter().map(|&sample| panel[sample])).collect();
        Self {
            features: self.features,
            samples: samples.len(),
            values,
            present: pick(&self.present, samples),
        }
    }

    /// Whether a sample was measured.
    #[inline(always)]
    pub fn has(&self, sample: usize) -> bool {
        self.present[sample]
    }

    /// Those of `samples` that were measured.
    pub fn present(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().copied().filter(|&sample| self.has(sample)).collect()
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// The panels.
    pub fn iter(&self) -> std::slice::Chunks<'_, Lanes> {
        self.values.chunks(self.samples.max(1))
    }

    /// The panels, in parallel.
    pub fn par_iter(&self) -> rayon::slice::Chunks<'_, Lanes> {
        self.values.par_chunks(self.samples.max(1))
    }

    /// One feature's values; NaN in a sample that was not measured.
    pub fn row(&self, feature: usize) -> impl Iterator<Item = f64> + '_ {
        self.values[feature / LANES * self.samples..][..self.samples]
            .iter()
            .zip(&self.present)
            .map(move |(lanes, &present)| if present { lanes.0[feature % LANES] } else { f64::NAN })
    }
}
