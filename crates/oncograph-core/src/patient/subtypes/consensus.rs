//! How often two patients share a cluster, over k-means fits to random subsets of the patients.
//!
//! Unlike Monti et al., each fit also places the patients that it did not see, so every pair has every fit. All
//! sums over pairs then follow from the fits' contingency tables, and the patients × patients matrix is not needed.

use rayon::prelude::*;

use super::kmeans::Points;
use crate::data::pick;
use crate::random::Seed;
use crate::stats::descending;

const RESAMPLES: usize = 50;
const RESAMPLED_SHARE: f64 = 0.8;
/// More patients hardly move a centre, and would only take more rounds.
const MOST_RESAMPLED: usize = 1500;
/// Each fit is the best of this many, so that bad seeds do not pass for instability.
const STARTS: usize = 3;

/// The consensus on one number of clusters.
#[derive(Debug, Clone)]
pub struct Consensus {
    /// The number of clusters that was asked for.
    pub clusters: usize,
    /// Each patient's cluster, the largest first: that with whose members the patient is most often put.
    pub labels: Vec<usize>,
    /// How often each patient is put with those members, on average.
    pub membership: Vec<f64>,
    /// Fleiss' κ of the fits on whether two patients belong together: 1 if they always agree, 0 by chance.
    pub stability: f64,
    /// The share of the points' variance that lies between the clusters.
    pub explained: f64,
    fits: Vec<Vec<u8>>,
}

impl Consensus {
    pub(super) fn new(points: &Points, k: usize, seed: Seed) -> Self {
        let n = points.rows().len();
        let fit = |resample: usize| {
            let mut members = seed.branch("members", resample).permutation(n);
            members.truncate(MOST_RESAMPLED.min((n as f64 * RESAMPLED_SHARE) as usize));
            members.sort_unstable();
            let (members, mut rng) =
                (Points::new(pick(points.rows(), &members)), seed.branch("starts", resample).rng());
            let starts = (0..STARTS).map(|_| members.kmeans(k, &mut rng));
            points.nearest(
                &starts.min_by(|a, b| a.within.total_cmp(&b.within)).expect("there is a start").centres,
            )
        };
        let fits: Vec<Vec<u8>> = (0..RESAMPLES).into_par_iter().map(fit).collect();
        let (mut alone, mut shared) = (vec![0.0; RESAMPLES], vec![0.0; RESAMPLES]);
        for (a, first) in fits.iter().enumerate() {
            alone[a] = pairs(&contingency(first, first, k));
            for (b, second) in fits[..a].iter().enumerate() {
                let both = pairs(&contingency(first, second, k));
                (shared[a], shared[b]) = (shared[a] + both, shared[b] + both);
            }
        }
        let (all, others) = (RESAMPLES as f64 * pairs(&[n]), (RESAMPLES - 1) as f64);
        let (once, twice) = (alone.iter().sum::<f64>() / all, shared.iter().sum::<f64>() / others / all);
        let stability = if once < 1.0 { (twice - once * once) / (once * (1.0 - once)) } else { 0.0 };

        // The fit that disagrees least with the others names the clusters.
        let agreement: Vec<f64> =
            shared.iter().zip(&alone).map(|(both, single)| 2.0 * both - others * single).collect();
        let (labels, membership) = most_often_with(&fits[descending(&agreement)[0]], &fits, k);
        let sizes: Vec<f64> =
            (0..k).map(|cluster| labels.iter().filter(|&&label| label == cluster).count() as f64).collect();
        let mut numbers = vec![0; k];
        descending(&sizes).into_iter().enumerate().for_each(|(number, cluster)| numbers[cluster] = number);
        let labels: Vec<usize> = labels.iter().map(|&label| numbers[label]).collect();
        Self { clusters: k, explained: points.explained(&labels, k), labels, membership, stability, fits }
    }

    /// The share of the fits that put two patients together.
    pub fn together(&self, a: usize, b: usize) -> f64 {
        self.fits.iter().filter(|fit| fit[a] == fit[b]).count() as f64 / RESAMPLES as f64
    }
}

/// For each patient, the cluster of `typical` with the greatest mean consensus, and that consensus.
fn most_often_with(typical: &[u8], fits: &[Vec<u8>], k: usize) -> (Vec<usize>, Vec<f64>) {
    let (sizes, mut counts) = (contingency(typical, typical, k), vec![0; typical.len() * k]);
    for fit in fits {
        let table = contingency(fit, typical, k);
        for (counts, &label) in counts.chunks_mut(k).zip(fit) {
            counts.iter_mut().zip(&table[usize::from(label) * k..]).for_each(|(count, more)| *count += more);
        }
    }
    let best = |counts: &[usize]| {
        let share = |cluster: usize| {
            (cluster, counts[cluster] as f64 / (sizes[cluster * k + cluster].max(1) * fits.len()) as f64)
        };
        (0..k).map(share).fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    };
    counts.chunks(k).map(best).unzip()
}

fn contingency<T: Copy + Into<usize>>(first: &[T], second: &[T], k: usize) -> Vec<usize> {
    let mut table = vec![0; k * k];
    first.iter().zip(second).for_each(|(&a, &b)| table[a.into() * k + b.into()] += 1);
    table
}

/// The pairs within groups of these sizes.
fn pairs(sizes: &[usize]) -> f64 {
    sizes.iter().map(|&size| size * size.saturating_sub(1) / 2).sum::<usize>() as f64
}

/// Hubert and Arabie's adjusted Rand index of two partitions: 1 if they are the same, 0 by chance.
pub fn adjusted_rand(first: &[usize], second: &[usize]) -> f64 {
    let k = first.iter().chain(second).max().map_or(0, |last| last + 1);
    let [both, a, b] =
        [(first, second), (first, first), (second, second)].map(|(a, b)| pairs(&contingency(a, b, k)));
    let chance = a * b / pairs(&[first.len()]);
    (both - chance) / ((a + b) / 2.0 - chance)
}
