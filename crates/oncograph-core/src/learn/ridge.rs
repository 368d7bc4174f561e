//! Ridge regression of any likelihood on very many features, in kernel form, beside unpenalised columns.
//!
//! With K the Gram matrix of the samples and γ the prior variance, η = Xβ + γ·K·α maximises ℓ(η) − γ·αᵀKα/2.
//! Conjugate gradients need one product with K a round, and all folds and variances share that product. Rows of
//! K outside a fold's training samples give their predictions at no cost.

use super::regression::RIDGE;
use crate::data::pick;
use crate::kernel::linalg::{View, dot, par_product_f32};
use crate::stats::add_scaled;
use crate::stats::likelihood::{Likelihood, NewtonFit, Point};

const MOST_ROUNDS: usize = 100;
const USUAL_ROUNDS: usize = 25;
/// A fit ends when the squared gradient, in units of log-likelihood, is below this.
const TOLERANCE: f64 = 1e-6;
/// The likelihood is far from quadratic over a longer step in any sample's η.
const LONGEST_STEP: f64 = 2.0;

/// A likelihood of some samples, with its fit on the unpenalised columns alone.
pub struct Problem<'a> {
    training: &'a [usize],
    likelihood: Box<dyn Likelihood>,
    /// Over all samples.
    fixed: &'a [Vec<f64>],
    fixed_in_training: Vec<Vec<f64>>,
    base: NewtonFit,
}

/// One fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Solution {
    /// The coefficients of the unpenalised columns.
    pub beta: Vec<f64>,
    /// γ·α for every sample; 0 outside the training samples.
    pub dual: Vec<f64>,
    /// η for every sample.
    pub eta: Vec<f64>,
}

impl Solution {
    /// Adds `factor` times another solution.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        add_scaled(&mut self.beta, factor, &other.beta);
        add_scaled(&mut self.dual, factor, &other.dual);
        add_scaled(&mut self.eta, factor, &other.eta);
    }

    /// The same shape, with zeros.
    pub fn zeroed(&self) -> Self {
        Self {
            beta: vec![0.0; self.beta.len()],
            dual: vec![0.0; self.dual.len()],
            eta: vec![0.0; self.eta.len()],
        }
    }
}

impl<'a> Problem<'a> {
    /// `likelihood` is that of the `training` samples.
    pub fn new(training: &'a [usize], likelihood: Box<dyn Likelihood>, fixed: &'a [Vec<f64>]) -> Self {
        let fixed_in_training: Vec<Vec<f64>> = fixed.iter().map(|column| pick(column, training)).collect();
        let columns: Vec<&[f64]> = fixed_in_training.iter().map(Vec::as_slice).collect();
        let base = NewtonFit::find(likelihood.as_ref(), &columns, RIDGE, &[]);
        Self { training, likelihood, fixed, fixed_in_training, base }
    }

    /// The fit without any feature, over `samples` samples.
    pub fn unpenalised(&self, samples: usize) -> Solution {
        self.solution(self.base.coefficients.clone(), vec![0.0; samples], vec![0.0; samples])
    }

    fn solution(&self, beta: Vec<f64>, dual: Vec<f64>, mut eta: Vec<f64>) -> Solution {
        self.fixed.iter().zip(&beta).for_each(|(column, &factor)| add_scaled(&mut eta, factor, column));
        Solution { beta, dual, eta }
    }
}

/// The Gram matrix K of the samples.
pub enum Kernel {
    /// Samples × samples.
    Whole(Vec<f32>),
    /// Z, as features × samples, where K = ZᵀZ. Without any feature, K is 0.
    Factored(Vec<f32>),
}

impl Kernel {
    /// Whether `fits` fits take less work without forming K, as they do with far more samples than features.
    pub fn is_better_factored(samples: usize, features: usize, fits: usize) -> bool {
        let products = USUAL_ROUNDS * fits;
        2 * features * products < samples * (features / 2 + products)
    }

    /// Rows of `samples` values, each times K.
    fn times(&self, rows: &[f32], samples: usize) -> Vec<f32> {
        let (count, rows) = (rows.len() / samples, View::new(rows, rows.len() / samples, samples));
        // Transposed, so that the threads divide the long side.
        let columns = match self {
            Self::Whole(gram) => par_product_f32(View::new(gram, samples, samples), rows.t()),
            Self::Factored(z) => {
                let (features, z) = (z.len() / samples, View::new(z, z.len() / samples, samples));
                par_product_f32(z.t(), View::new(&par_product_f32(z, rows.t()), features, count))
            }
        };
        (0..count).flat_map(|row| columns.iter().skip(row).step_by(count).copied()).collect()
    }
}

/// Fits each problem at each prior variance, one problem's fits after another's.
pub fn solve(kernel: &Kernel, samples: usize, problems: &[Problem], variances: &[f64]) -> Vec<Solution> {
    let begin = |problem| variances.iter().map(move |&variance| Search::new(problem, variance, samples));
    let mut searches: Vec<Search> = problems.iter().flat_map(begin).collect();
    for _ in 0..MOST_ROUNDS {
        let mut active: Vec<&mut Search> = searches.iter_mut().filter(|search| !search.is_done).collect();
        if active.is_empty() {
            break;
        }
        let gradients: Vec<Gradient> = active.iter().map(|search| search.gradient()).collect();
        let rows: Vec<f32> =
            gradients.iter().flat_map(|gradient| &gradient.dual).map(|&value| value as f32).collect();
        let products = kernel.times(&rows, samples);
        for ((search, gradient), product) in active.iter_mut().zip(gradients).zip(products.chunks(samples)) {
            search.step(gradient, product);
        }
    }
    searches.into_iter().map(|search| search.current).collect()
}

struct Gradient<'a> {
    point: Box<dyn Point + 'a>,
    /// Residuals less α.
    dual: Vec<f64>,
    fixed: Vec<f64>,
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    variance: f64,
    current: Solution,
    /// The last direction, its part γ·K·α of η, and the gradient and squared length that it came from.
    last: Option<(Solution, Vec<f64>, Gradient<'a>, f64)>,
    is_done: bool,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem<'a>, variance: f64, samples: usize) -> Self {
        Self { problem, variance, current: problem.unpenalised(samples), last: None, is_done: false }
    }

    fn gradient(&self) -> Gradient<'a> {
        let Problem { training, likelihood, fixed_in_training, .. } = self.problem;
        let point = likelihood.at(&pick(&self.current.eta, training));
        let mut dual = vec![0.0; self.current.dual.len()];
        for (&sample, residual) in training.iter().zip(point.residuals()) {
            dual[sample] = residual - self.current.dual[sample] / self.variance;
        }
        let slope = |(column, beta): (&Vec<f64>, &f64)| dot(column, point.residuals()) - RIDGE * beta;
        Gradient { fixed: fixed_in_training.iter().zip(&self.current.beta).map(slope).collect(), dual, point }
    }

    /// One step of Polak and Ribière's method. `product` is K times the gradient.
    fn step(&mut self, gradient: Gradient<'a>, product: &[f32]) {
        let (problem, variance) = (self.problem, self.variance);
        let mut smooth: Vec<f64> = product.iter().map(|&value| variance * f64::from(value)).collect();
        let mut beta = gradient.fixed.clone();
        match &problem.base.information {
            Some(information) => information.solve(&mut beta),
            None => beta.fill(0.0),
        }
        let along = |gradient: &Gradient, smooth: &[f64], beta: &[f64]| {
            dot(&gradient.dual, smooth) + dot(&gradient.fixed, beta)
        };
        let length = along(&gradient, &smooth, &beta);
        if length < TOLERANCE || !length.is_finite() {
            self.is_done = true;
            return;
        }
        let kept = self.last.as_ref().map_or(0.0, |(.., old, old_length)| {
            ((length - along(old, &smooth, &beta)) / old_length).max(0.0)
        });
        let mut direction = problem.solution(
            beta,
            gradient.dual.iter().map(|value| variance * value).collect(),
            smooth.clone(),
        );
        if let Some((old, old_smooth, ..)) = &self.last {
            direction.add_scaled(kept, old);
            add_scaled(&mut smooth, kept, old_smooth);
        }
        let moved = pick(&direction.eta, problem.training);
        let penalty =
            dot(&direction.dual, &smooth) / variance + RIDGE * dot(&direction.beta, &direction.beta);
        let newton = along(&gradient, &smooth, &direction.beta)
            / (dot(&gradient.point.curve(&moved), &moved) + penalty);
        let longest =
            LONGEST_STEP / moved.iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        self.is_done = !newton.is_finite();
        if !self.is_done {
            self.current.add_scaled(newton.clamp(-longest, longest), &direction);
            self.last = Some((direction, smooth, gradient, length));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Survival;
    use crate::random::Seed;
    use crate::stats::cox::RiskSets;
    use crate::stats::logistic::Logistic;

    /// Newton's method on the features themselves. Scaling a column by √(RIDGE·γ) gives it the penalty 1/γ.
    #[test]
    fn equals_newton_on_the_features() {
        let (n, training) = (60, Vec::from_iter((0..60).filter(|sample| sample % 4 != 1)));
        let features: Vec<Vec<f64>> =
            (0..90).map(|j| Seed(j).normals(n).iter().map(|z| z / 90_f64.sqrt()).collect()).collect();
        let gram: Vec<f32> = (0..n * n)
            .map(|at| features.iter().map(|row| row[at / n] * row[at % n]).sum::<f64>() as f32)
            .collect();
        let (fixed, noise) = (vec![Seed(100).normals(n)], Seed(101).normals(n));
        let risk = |&sample: &usize| fixed[0][sample] + 9.0 * features[0][sample] + noise[sample];
        let days = training.iter().map(|sample| (9.0 * (-risk(sample)).exp()).ceil()).collect();
        let survival = Survival::new(days, training.iter().map(|sample| sample % 3 > 0).collect());
        let likelihoods: [Box<dyn Likelihood>; 2] = [
            Box::new(RiskSets::new(&survival)),
            Box::new(Logistic(training.iter().map(|sample| risk(sample) > 0.0).collect())),
        ];
        let (problems, variances) =
            (likelihoods.map(|likelihood| Problem::new(&training, likelihood, &fixed)), [0.1, 3.0, 30.0]);
        let kernels =
            [Kernel::Whole(gram), Kernel::Factored(features.iter().flatten().map(|&z| z as f32).collect())];
        let solved = kernels.map(|kernel| solve(&kernel, n, &problems, &variances));
        for (i, found) in solved.iter().flat_map(|all| all.iter().enumerate()) {
            let scaled = features
                .iter()
                .map(|row| row.iter().map(|value| value * (RIDGE * variances[i % 3]).sqrt()).collect());
            let columns: Vec<Vec<f64>> = fixed.iter().cloned().chain(scaled).collect();
            let in_training: Vec<Vec<f64>> = columns.iter().map(|column| pick(column, &training)).collect();
            let slices: Vec<&[f64]> = in_training.iter().map(Vec::as_slice).collect();
            let exact =
                NewtonFit::find(problems[i / 3].likelihood.as_ref(), &slices, RIDGE, &[]).coefficients;
            for sample in 0..n {
                let eta: f64 =
                    columns.iter().zip(&exact).map(|(column, factor)| column[sample] * factor).sum();
                assert!(
                    (found.eta[sample] - eta).abs() < 5e-3,
                    "fit {i}: {} is not {eta}",
                    found.eta[sample]
                );
            }
        }
    }
}
