use super::network::sigmoid;
use super::*;
use crate::stats::variance;

const SETTINGS: Settings = Settings { hidden: 8, is_scaled: true };

fn plain_sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// The definition, in double precision.
fn plain_loss(parameters: &[f64], inputs: usize, hidden: usize, clean: &[f32], noisy: &[f32]) -> f64 {
    let (weight, biases) = (|i: usize, j: usize| parameters[i * hidden + j], &parameters[inputs * hidden..]);
    let of_sample = |(clean, noisy): (&[f32], &[f32])| {
        let code = |j| {
            plain_sigmoid((0..inputs).map(|i| f64::from(noisy[i]) * weight(i, j)).sum::<f64>() + biases[j])
        };
        let output =
            |i| plain_sigmoid((0..hidden).map(|j| code(j) * weight(i, j)).sum::<f64>() + biases[hidden + i]);
        (0..inputs).map(|i| (f64::from(clean[i]) - output(i)).powi(2) / 2.0).sum::<f64>()
    };
    clean.chunks(inputs).zip(noisy.chunks(inputs)).map(of_sample).sum()
}

/// Thirty inputs that follow two factors, in 80 samples.
fn two_factors() -> Vec<Vec<f64>> {
    let input = |i: usize| {
        let (factor, noise) = (Seed(i as u64 % 2).normals(80), Seed(9).branch("noise", i).normals(80));
        factor.iter().zip(noise).map(|(factor, noise)| 5.0 * factor + noise).collect()
    };
    (0..30).map(input).collect()
}

#[test]
fn the_sigmoid_equals_its_definition() {
    for x in (-4000..4000).map(|i| i as f32 / 97.0).chain([f32::MAX, f32::MIN]) {
        assert!((f64::from(sigmoid(x)) - plain_sigmoid(x.into())).abs() < 2e-6, "{x}");
    }
}

#[test]
fn the_gradient_equals_finite_differences() {
    for (inputs, hidden, rows) in [(1, 1, 1), (7, 4, 5), (19, 21, 3)] {
        let mut rng = Seed(inputs as u64).rng();
        let mut network = Network::new(inputs, hidden, &mut rng);
        network.parameters.iter_mut().for_each(|parameter| *parameter = rng.random_range(-1.0..1.0));
        let clean: Vec<f32> = (0..rows * inputs).map(|_| rng.random()).collect();
        let noisy: Vec<f32> = clean.iter().map(|&x| if rng.random_bool(0.2) { 0.0 } else { x }).collect();
        // An earlier batch of another size must leave nothing behind.
        network.differentiate(&clean.repeat(2), &clean.repeat(2));
        let loss = network.differentiate(&clean, &noisy);
        let moved = |at: usize, by: f64| {
            let mut parameters: Vec<f64> = network.parameters.iter().copied().map(f64::from).collect();
            parameters[at] += by;
            plain_loss(&parameters, inputs, hidden, &clean, &noisy)
        };
        assert!((loss - moved(0, 0.0)).abs() < 1e-4);
        for (at, &slope) in network.gradient.iter().enumerate() {
            let difference = (moved(at, 1e-5) - moved(at, -1e-5)) / 2e-5;
            assert!((f64::from(slope) - difference).abs() < 1e-5, "{at}: {slope} against {difference}");
        }
    }
}

#[test]
fn training_converges_well_below_the_loss_of_the_mean() {
    let (inputs, everyone) = (two_factors(), (0..80).collect::<Vec<_>>());
    let fitted = Autoencoder::fit(&inputs, &everyone, SETTINGS, Seed(1));
    let scaled = by_sample(&inputs, &everyone, true);
    assert!(scaled.iter().all(|x| (0.0..=1.0).contains(x)));
    let spread = |i| variance(&scaled.chunks(30).map(|sample| f64::from(sample[i])).collect::<Vec<_>>());
    let of_the_mean = (0..30).map(spread).sum::<f64>() / 2.0;
    assert!(fitted.has_converged && fitted.losses[fitted.losses.len() - 1] < 0.3 * of_the_mean);
}

#[test]
fn only_the_seed_and_the_training_samples_matter() {
    let (mut inputs, training) = (two_factors(), (0..60).collect::<Vec<_>>());
    inputs[3].fill(2.0);
    let fitted = Autoencoder::fit(&inputs, &training, SETTINGS, Seed(1));
    assert!(fitted.scores.iter().all(|score| score.is_finite()));
    inputs.iter_mut().for_each(|input| input[60..].fill(1e6));
    assert_eq!(fitted, Autoencoder::fit(&inputs, &training, SETTINGS, Seed(1)));
    assert_ne!(fitted.scores, Autoencoder::fit(&inputs, &training, SETTINGS, Seed(2)).scores);
    assert!(Autoencoder::fit(&[], &training, SETTINGS, Seed(1)).scores.is_empty());
}
