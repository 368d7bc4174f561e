//! Whether the autoencoder's ranking of pathways means anything: it is trained again with other seeds and sizes.

use rayon::prelude::*;

use super::models::Learned;
use super::{Candidate, GeneStatistics, Model, WalkSettings};
use crate::data::Response;
use crate::learn::autoencoder::{Autoencoder, Settings};
use crate::random::Seed;
use crate::stats::variance;
use crate::{Observer, Result};

const SEEDS: usize = 5;
const UNSCALED_SEEDS: usize = 2;
/// The numbers of hidden units that the paper tries.
const SIZES: [usize; 4] = [50, 100, 150, 200];

/// Autoencoders trained on the same activities, each from its own seed.
#[derive(Debug, Clone)]
pub struct Stability {
    /// The inputs of every autoencoder.
    pub candidates: Vec<Candidate>,
    /// The variance of each one's activity, before scaling.
    pub variances: Vec<f64>,
    /// The autoencoders.
    pub runs: Vec<(Settings, Autoencoder)>,
}

impl Stability {
    /// Trains several with `hidden` units, one with each other size of the paper, and some on unscaled inputs.
    pub fn measure(
        gene_stats: &GeneStatistics,
        response: &Response,
        walk: &WalkSettings,
        hidden: usize,
        seed: Seed,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (candidates, activities) =
            Learned::new(gene_stats, walk).activities(Model::Integrated(walk.links), response);
        let sizes = [hidden; SEEDS].into_iter().chain(SIZES.into_iter().filter(|&size| size != hidden));
        let scaled = sizes.map(|hidden| Settings { hidden, is_scaled: true });
        let all: Vec<Settings> =
            scaled.chain([Settings { hidden, is_scaled: false }; UNSCALED_SEEDS]).collect();
        observer.begin("Comparing autoencoders", all.len());
        let train = |(run, settings)| {
            let fitted =
                Autoencoder::fit(&activities, &response.everyone(), settings, seed.branch("stability", run));
            observer.advance(1).map(|()| (settings, fitted))
        };
        let runs = all.into_par_iter().enumerate().with_max_len(1).map(train).collect::<Result<_>>()?;
        Ok(Self {
            candidates,
            variances: activities.iter().map(|activity| variance(activity)).collect(),
            runs,
        })
    }
}
