//! Random numbers that do not depend on which thread draws them.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A point in a tree of independent random streams: each fold or permutation takes its own branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The stream of the `index`-th user of a `purpose`.
    pub fn branch(self, purpose: &str, index: usize) -> Seed {
        let named = purpose.bytes().fold(mix(self.0), |state, byte| mix(state ^ u64::from(byte)));
        Seed(mix(named ^ index as u64))
    }

    /// The generator of this stream.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.0)
    }

    /// The numbers `0..n` in random order.
    pub fn permutation(self, n: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..n).collect();
        order.shuffle(&mut self.rng());
        order
    }

    /// `n` draws from `0..n`, with replacement.
    pub fn draws(self, n: usize) -> Vec<usize> {
        let mut rng = self.rng();
        (0..n).map(|_| rng.random_range(0..n)).collect()
    }

    /// `n` standard normal numbers, by Box and Muller's transform.
    pub fn normals(self, n: usize) -> Vec<f64> {
        let mut rng = self.rng();
        let mut uniform = || 1.0 - rng.random::<f64>();
        (0..n).map(|_| (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()).collect()
    }
}

/// SplitMix64's step. The standard hashers may change between releases of Rust, and seeds must not.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
