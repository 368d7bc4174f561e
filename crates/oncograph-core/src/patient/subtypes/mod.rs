//! Subtypes of patients, by consensus clustering of their networks (after Monti et al. 2003).
//!
//! Resampled k-means is stable on data with no clusters too, if that is correlated, and weights bend even
//! Gaussian expression into odd shapes. So everything is repeated on null cohorts: the patients' expression,
//! rotated at random among the patients, which keeps each gene's mean and all covariances and leaves one Gaussian
//! cloud. Those go through the same weights and the same clustering.

mod consensus;
mod embedding;
mod kmeans;
mod markers;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use self::consensus::{Consensus, adjusted_rand};
use self::embedding::Sketch;
use self::kmeans::Points;
pub use self::markers::{Marker, markers};
use super::Networks;
use crate::random::Seed;
use crate::stats::{add_scaled, mean, standardise};
use crate::{Observer, Result, ensure};

/// A cohort is split into at most one cluster for this many patients.
pub const PATIENTS_PER_CLUSTER: usize = 10;
/// With the cohort itself they make 40, so that a p-value can reach 0.025.
pub const NULL_COHORTS: usize = 39;
/// The customary κ of almost perfect agreement.
pub const LEAST_STABILITY: f64 = 0.8;
/// The greatest p of stable clusters.
pub const MAX_P: f64 = 0.05;
/// A share that is nearer to 1 than this is as good as 1, and the logarithm of the rest would be noise.
const SHORTFALL_FLOOR: f64 = 0.01;

/// One number of clusters, beside the null cohorts.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// The cohort's own clustering.
    pub consensus: Consensus,
    /// Each null cohort's [`Consensus::stability`].
    pub null_stability: Vec<f64>,
    /// Each null cohort's [`Consensus::explained`].
    pub null_explained: Vec<f64>,
    /// The logarithm of how many times less unstable the cohort is than the null cohorts.
    pub gain: f64,
    /// The chance of such stability and tightness without clusters, at any of the numbers that were tried.
    pub p: f64,
}

impl Candidate {
    /// Whether the clusters are stable, more so than without clusters, and tighter than in any null cohort.
    pub fn is_stable(&self) -> bool {
        let is_tighter = self.null_explained.iter().all(|&null| self.consensus.explained > null);
        self.consensus.stability >= LEAST_STABILITY && self.gain > 0.0 && is_tighter && self.p <= MAX_P
    }
}

/// The clusterings of a cohort.
#[derive(Debug, Clone)]
pub struct Subtypes {
    /// For 2 clusters and upwards.
    pub candidates: Vec<Candidate>,
    /// The patients on the first two principal components of the weights.
    pub components: Vec<[f64; 2]>,
    /// The number of edges that were used.
    pub edges: usize,
}

impl Subtypes {
    /// Tries from 2 to `most` clusters, or as many as the patients allow.
    pub fn find(networks: &Networks, most: usize, seed: Seed, observer: &dyn Observer) -> Result<Self> {
        let patients = networks.patients().len();
        let (most, fewest) = (most.min(patients / PATIENTS_PER_CLUSTER), 2 * PATIENTS_PER_CLUSTER);
        ensure!(most >= 2, "subtypes need at least {fewest} patients, and there are {patients}");
        observer.begin("Clustering the cohort and its null cohorts", NULL_COHORTS + 1);
        let sketch = Sketch::new(networks, seed.branch("edges", 0))?;
        let cluster = |points: &Points, cohort: usize| {
            let seed = seed.branch("resamples", cohort);
            let all: Vec<_> = (2..=most).into_par_iter().map(|k| Consensus::new(points, k, seed)).collect();
            observer.advance(1).map(|()| all)
        };
        let points = sketch.embed(seed.branch("axes", 0))?;
        let observed = cluster(&points, 0)?;
        let null = |cohort: usize| {
            let points = sketch.rotated(seed.branch("null", cohort))?.embed(seed.branch("axes", cohort))?;
            Ok(cluster(&points, cohort)?.iter().map(|fit| (fit.stability, fit.explained)).collect())
        };
        let nulls: Vec<Vec<(f64, f64)>> = (1..=NULL_COHORTS).map(null).collect::<Result<_>>()?;
        let candidate = |(k, consensus)| {
            let (null_stability, null_explained) = nulls.iter().map(|null: &Vec<_>| null[k]).unzip();
            Candidate { consensus, null_stability, null_explained, gain: 0.0, p: 1.0 }
        };
        let mut candidates: Vec<Candidate> = observed.into_iter().enumerate().map(candidate).collect();
        test(&mut candidates);
        let components = points.rows().iter().map(|point| [point.0[0], point.0[1]]).collect();
        Ok(Self { candidates, components, edges: sketch.edges() })
    }

    /// The stable candidate of the greatest gain, or if none is stable, the candidate of the greatest gain.
    pub fn best(&self) -> &Candidate {
        let by_merit = |a: &&Candidate, b: &&Candidate| {
            a.is_stable().cmp(&b.is_stable()).then(a.gain.total_cmp(&b.gain))
        };
        self.candidates.iter().rev().max_by(by_merit).expect("two clusters are always tried")
    }
}

/// Sets each candidate's gain and p. Stability alone cannot tell two clusters from one long cloud, whose halves are
/// nearly as stable, so a cohort's score adds how tight its clusters are. All cohorts are standardised alike, and a
/// null cohort counts with its best number of clusters, so that trying several numbers is paid for.
fn test(candidates: &mut [Candidate]) {
    let logs = |value: f64, nulls: &[f64]| -> Vec<f64> {
        [value].iter().chain(nulls).map(|share| -(1.0 - share + SHORTFALL_FLOOR).ln()).collect()
    };
    let (mut observed_scores, mut best) = (Vec::new(), [f64::NEG_INFINITY; NULL_COHORTS]);
    for candidate in candidates.iter_mut() {
        let mut scores = logs(candidate.consensus.stability, &candidate.null_stability);
        let mut tightness = logs(candidate.consensus.explained, &candidate.null_explained);
        candidate.gain = scores[0] - mean(&scores[1..]);
        standardise(&mut scores);
        standardise(&mut tightness);
        add_scaled(&mut scores, 1.0, &tightness);
        observed_scores.push(scores[0]);
        best.iter_mut().zip(&scores[1..]).for_each(|(best, &score)| *best = best.max(score));
    }
    for (candidate, observed) in candidates.iter_mut().zip(observed_scores) {
        let reached = best.iter().filter(|&&null| null >= observed).count();
        candidate.p = (1 + reached) as f64 / (NULL_COHORTS + 1) as f64;
    }
}
