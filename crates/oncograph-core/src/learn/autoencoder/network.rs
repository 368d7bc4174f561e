//! The autoencoder's gradient, and the steps down it, in single precision.

use rand::Rng;

use crate::kernel::lanes::vectorised;
use crate::kernel::linalg::{View, product_f32};

/// The parameters, with room for the passes over one batch.
pub(super) struct Network {
    inputs: usize,
    hidden: usize,
    /// The weights, a row for each input, then the hidden and the output biases.
    pub parameters: Vec<f32>,
    /// Of the last batch's loss, in the same order.
    pub gradient: Vec<f32>,
    /// The noisy inputs above the output errors, and the hidden errors above the hidden values, so that one
    /// product gives both parts of the tied weights' gradient.
    outer: Vec<f32>,
    inner: Vec<f32>,
}

impl Network {
    /// Weights are uniform in ±4·√(6/(inputs + hidden)), and biases 0.
    pub fn new(inputs: usize, hidden: usize, rng: &mut impl Rng) -> Self {
        let bound = 4.0 * (6.0 / (inputs + hidden) as f32).sqrt();
        let mut parameters: Vec<f32> =
            (0..inputs * hidden).map(|_| rng.random_range(-bound..bound)).collect();
        parameters.resize(inputs * hidden + hidden + inputs, 0.0);
        let gradient = vec![0.0; parameters.len()];
        Self { inputs, hidden, parameters, gradient, outer: Vec::new(), inner: Vec::new() }
    }

    pub fn mean_weights(&self) -> Vec<f64> {
        let mean = |row: &[f32]| row.iter().copied().map(f64::from).sum::<f64>() / self.hidden as f64;
        self.parameters.chunks(self.hidden).take(self.inputs).map(mean).collect()
    }

    /// Returns the summed loss of a batch, given sample after sample, and sets its gradient.
    pub fn differentiate(&mut self, clean: &[f32], noisy: &[f32]) -> f64 {
        let (inputs, hidden, rows) = (self.inputs, self.hidden, clean.len() / self.inputs);
        self.outer.resize(2 * rows * inputs, 0.0);
        self.inner.resize(2 * rows * hidden, 0.0);
        let (weights, biases) = self.parameters.split_at(inputs * hidden);
        let (weights, (hidden_bias, output_bias)) =
            (View::new(weights, inputs, hidden), biases.split_at(hidden));
        let (of_weights, of_biases) = self.gradient.split_at_mut(inputs * hidden);
        of_biases.fill(0.0);
        let (of_hidden_bias, of_output_bias) = of_biases.split_at_mut(hidden);
        let (fed, outputs) = self.outer.split_at_mut(rows * inputs);
        let (hidden_errors, codes) = self.inner.split_at_mut(rows * hidden);

        fed.copy_from_slice(noisy);
        product_f32(codes, View::new(fed, rows, inputs), weights);
        activate(codes, hidden_bias);
        product_f32(outputs, View::new(codes, rows, hidden), weights.t());
        activate(outputs, output_bias);
        let loss = turn_into_errors(outputs, clean, of_output_bias);
        product_f32(hidden_errors, View::new(outputs, rows, inputs), weights);
        pass_back(hidden_errors, codes, of_hidden_bias);
        product_f32(
            of_weights,
            View::new(&self.outer, 2 * rows, inputs).t(),
            View::new(&self.inner, 2 * rows, hidden),
        );
        loss
    }
}

fn activate(sums: &mut [f32], biases: &[f32]) {
    vectorised(
        #[inline(always)]
        || {
            for row in sums.chunks_exact_mut(biases.len()) {
                for (sum, bias) in row.iter_mut().zip(biases) {
                    *sum = sigmoid(*sum + bias);
                }
            }
        },
    );
}

/// Replaces the outputs by the loss's derivatives before their sigmoid, sums those by unit, and returns the loss.
fn turn_into_errors(outputs: &mut [f32], clean: &[f32], sums: &mut [f32]) -> f64 {
    let mut squares = vec![0.0_f32; sums.len()];
    vectorised(
        #[inline(always)]
        || {
            for (row, clean) in outputs.chunks_exact_mut(sums.len()).zip(clean.chunks_exact(sums.len())) {
                for (((z, x), sum), square) in row.iter_mut().zip(clean).zip(&mut *sums).zip(&mut squares) {
                    let miss = *z - x;
                    *z = miss * *z * (1.0 - *z);
                    *sum += *z;
                    *square += miss * miss;
                }
            }
        },
    );
    squares.into_iter().map(f64::from).sum::<f64>() / 2.0
}

/// Takes the errors back through the sigmoid that gave `codes`, and sums them by unit.
fn pass_back(errors: &mut [f32], codes: &[f32], sums: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for (row, codes) in errors.chunks_exact_mut(sums.len()).zip(codes.chunks_exact(sums.len())) {
                for ((error, y), sum) in row.iter_mut().zip(codes).zip(&mut *sums) {
                    *error *= y * (1.0 - y);
                    *sum += *error;
                }
            }
        },
    );
}

/// 1/(1 + e⁻ˣ) to 2e-6, without a call into the maths library, so that loops over it become vector code.
#[inline(always)]
pub(super) fn sigmoid(x: f32) -> f32 {
    // Adding this rounds to a whole number, which lands in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    // Beyond ±16 the result is 0 or 1 in single precision, and gradients would sink into slow subnormal numbers.
    let power = -x.clamp(-16.0, 16.0) * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0)))));
    1.0 / (1.0 + f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23)))
}

/// Kingma and Ba's Adam, with their decay rates.
pub(super) struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Adam {
    const RATE: f32 = 0.01;
    const DECAYS: (f32, f32) = (0.9, 0.999);

    pub fn new(parameters: usize) -> Self {
        Self { means: vec![0.0; parameters], squares: vec![0.0; parameters], steps: 0 }
    }

    pub fn step(&mut self, parameters: &mut [f32], gradient: &[f32]) {
        self.steps += 1;
        let (first, second) = Self::DECAYS;
        let rate = Self::RATE * (1.0 - second.powi(self.steps)).sqrt() / (1.0 - first.powi(self.steps));
        let (means, squares) = (&mut self.means[..], &mut self.squares[..]);
        vectorised(
            #[inline(always)]
            move || {
                for (((parameter, slope), mean), square) in
                    parameters.iter_mut().zip(gradient).zip(means).zip(squares)
                {
                    *mean = first * *mean + (1.0 - first) * slope;
                    *square = second * *square + (1.0 - second) * (slope * slope + 1e-16);
                    *parameter -= rate * *mean / square.sqrt();
                }
            },
        );
    }
}
