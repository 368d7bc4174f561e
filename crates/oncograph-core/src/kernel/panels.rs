//! A matrix laid out for testing many features at once.

use rayon::prelude::*;

use super::lanes::{LANES, Lanes};

/// Features × samples, cut into panels of sixteen features that each fit in the cache.
///
/// Within a panel a sample's values lie together, so a fold or a permutation is only a list of samples and
/// nothing is copied for it. The last panel is padded with zeros.
#[derive(Debug, Clone)]
pub struct Panels {
    features: usize,
    samples: usize,
    values: Vec<Lanes>,
}

impl Panels {
    /// Takes `columns` of each of `rows`.
    pub fn new(rows: &[impl AsRef<[f64]> + Sync], columns: &[usize]) -> Self {
        let samples = columns.len();
        let cell = |index: usize| {
            let (rows, column) = (&rows[index / samples * LANES..], columns[index % samples]);
            Lanes::from_fn(|lane| rows.get(lane).map_or(0.0, |row| row.as_ref()[column]))
        };
        let values = (0..rows.len().div_ceil(LANES) * samples).into_par_iter().map(cell).collect();
        Self { features: rows.len(), samples, values }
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

    /// One feature's values.
    pub fn row(&self, feature: usize) -> impl Iterator<Item = f64> + '_ {
        self.values[feature / LANES * self.samples..][..self.samples]
            .iter()
            .map(move |lanes| lanes.0[feature % LANES])
    }
}
