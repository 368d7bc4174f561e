//! A denoising autoencoder that scores its inputs (Kim et al. 2018).
//!
//! With x̃ the input after a tenth of its values are zeroed and s the sigmoid, y = s(x̃·W + b), z = s(y·Wᵀ + c),
//! and the loss is ‖x − z‖²/2. An input's score is the mean of its row of W.
//!
//! The authors ran 1,500 epochs of plain gradient descent, a sample at a time, on inputs that a sigmoid cannot
//! reproduce. Here inputs are scaled to [0, 1], and Adam runs on mini-batches until the loss stops falling.

mod network;
#[cfg(test)]
mod tests;

use rand::Rng;
use rand::seq::SliceRandom;

use self::network::{Adam, Network};
use crate::data::pick;
use crate::random::Seed;

const BATCH: usize = 32;
/// An input is zeroed when its random draw is below this.
const ZEROED: u16 = u16::MAX / 10;
/// Training ends when the mean loss of this many epochs is not [`LEAST_GAIN`] below that of the ones before.
const WINDOW: usize = 10;
const LEAST_GAIN: f64 = 0.01;
const MOST_EPOCHS: usize = 2000;

/// The shape of an autoencoder, and what it is fed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settings {
    /// The number of hidden units, at least 1.
    pub hidden: usize,
    /// Whether each input is scaled to [0, 1] on the training samples. The authors' were not.
    pub is_scaled: bool,
}

/// What a trained autoencoder says of its inputs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Autoencoder {
    /// Each input's mean weight.
    pub scores: Vec<f64>,
    /// The same before training, which is pure chance.
    pub initial_scores: Vec<f64>,
    /// The mean loss of a sample in each epoch.
    pub losses: Vec<f64>,
    /// Whether the loss stopped falling before the limit on epochs.
    pub has_converged: bool,
}

impl Autoencoder {
    /// Learns from the `training` samples of `inputs`, each of which has a value for every sample.
    pub fn fit(inputs: &[Vec<f64>], training: &[usize], settings: Settings, seed: Seed) -> Self {
        if inputs.is_empty() || training.is_empty() {
            return Self::default();
        }
        let (width, samples) = (inputs.len(), by_sample(inputs, training, settings.is_scaled));
        let mut rng = seed.rng();
        let mut network = Network::new(width, settings.hidden, &mut rng);
        let (initial_scores, mut adam) = (network.mean_weights(), Adam::new(network.parameters.len()));
        let mut order: Vec<&[f32]> = samples.chunks(width).collect();
        let (mut clean, mut noisy, mut draws) = (Vec::new(), Vec::new(), Vec::<u16>::new());
        let mut losses = Vec::new();
        while !has_converged(&losses) && losses.len() < MOST_EPOCHS {
            order.shuffle(&mut rng);
            let mut loss = 0.0;
            // Equal batches, so that no step rests on a few samples that were left over.
            for batch in order.chunks(order.len().div_ceil(order.len().div_ceil(BATCH))) {
                clean.clear();
                batch.iter().for_each(|sample| clean.extend_from_slice(sample));
                draws.resize(clean.len(), 0);
                rng.fill(&mut draws[..]);
                noisy.clear();
                noisy.extend(clean.iter().zip(&draws).map(|(&x, &draw)| if draw < ZEROED { 0.0 } else { x }));
                loss += network.differentiate(&clean, &noisy);
                adam.step(&mut network.parameters, &network.gradient);
            }
            losses.push(loss / training.len() as f64);
        }
        Self { scores: network.mean_weights(), initial_scores, has_converged: has_converged(&losses), losses }
    }
}

fn has_converged(losses: &[f64]) -> bool {
    let mut windows = losses.rchunks_exact(WINDOW).map(|window| window.iter().sum::<f64>());
    losses.len().is_multiple_of(WINDOW)
        && windows
            .next()
            .zip(windows.next())
            .is_some_and(|(last, before)| last >= (1.0 - LEAST_GAIN) * before)
}

/// The training samples, one after another. Scaling makes a constant input 0.
fn by_sample(inputs: &[Vec<f64>], training: &[usize], is_scaled: bool) -> Vec<f32> {
    let mut samples = vec![0.0; inputs.len() * training.len()];
    for (input, values) in inputs.iter().enumerate() {
        let values = pick(values, training);
        let (least, most) = values.iter().fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
        let (shift, range) =
            if is_scaled { (least, (most - least).max(f64::MIN_POSITIVE)) } else { (0.0, 1.0) };
        for (sample, value) in samples.chunks_mut(inputs.len()).zip(values) {
            sample[input] = ((value - shift) / range) as f32;
        }
    }
    samples
}
