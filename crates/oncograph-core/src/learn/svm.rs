//! C-support vector classification with the kernel exp(−γ·d), d being a precomputed [`Distances`].
//!
//! libsvm-rs solves each problem. As d is a mean over features, γ = 1 is LIBSVM's default of 1/features.

use libsvm_rs::train::svm_train;
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem};
use rayon::prelude::*;

use super::folds::Split;
use super::metrics::mcc;
use crate::data::pick;
use crate::learn::distances::Distances;

/// The grid's values of C.
pub const COSTS: [f64; 4] = [0.1, 1.0, 10.0, 100.0];
/// The grid's values of γ.
pub const GAMMAS: [f64; 4] = [0.0625, 0.25, 1.0, 4.0];

/// A fitted classifier.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Svm {
    /// The cost C of a sample on the wrong side of the margin.
    pub cost: f64,
    /// The kernel's γ.
    pub gamma: f64,
    /// The support vectors' samples and signed weights.
    support: Vec<(usize, f64)>,
    intercept: f64,
}

impl Svm {
    /// One classifier for each of `costs`, from the `training` samples. With one class it always predicts that.
    pub fn fit(
        distances: &Distances,
        is_case: &[bool],
        training: &[usize],
        gamma: f64,
        costs: &[f64],
    ) -> Vec<Self> {
        let labels: Vec<f64> =
            training.iter().map(|&sample| if is_case[sample] { 1.0 } else { -1.0 }).collect();
        if labels.iter().all(|&label| label == labels[0]) {
            let intercept = labels.first().copied().unwrap_or(0.0);
            return costs.iter().map(|&cost| Self { cost, gamma, support: Vec::new(), intercept }).collect();
        }
        // LIBSVM's precomputed row is its own number, from 1, and then its kernel values.
        let instance = |(position, &sample): (usize, &usize)| {
            let row = distances.row(sample);
            let kernel = training.iter().map(|&other| (-gamma * row[other]).exp());
            let values = [position as f64 + 1.0].into_iter().chain(kernel);
            values.enumerate().map(|(index, value)| SvmNode { index: index as i32, value }).collect()
        };
        let problem =
            SvmProblem { labels, instances: training.par_iter().enumerate().map(instance).collect() };
        libsvm_rs::set_quiet(true);
        let solve = |&cost: &f64| {
            let settings =
                SvmParameter { kernel_type: KernelType::Precomputed, c: cost, gamma, ..Default::default() };
            let model = svm_train(&problem, &settings);
            // Its decision is positive for the label that it lists first.
            let sign = f64::from(model.label[0]);
            let weights = model.sv_indices.iter().zip(&model.sv_coef[0]);
            let support = weights.map(|(&number, weight)| (training[number - 1], sign * weight)).collect();
            Self { cost, gamma, support, intercept: -sign * model.rho[0] }
        };
        costs.iter().map(solve).collect()
    }

    /// Fits with the point of the grid whose predictions, pooled over the `inner` folds of `training`, have the
    /// greatest MCC. Ties go to the smoothest: the least γ, and then the least C.
    pub fn search(distances: &Distances, is_case: &[bool], training: &[usize], inner: &[Split]) -> Self {
        let truth: Vec<bool> = inner.iter().flat_map(|split| pick(is_case, &split.test)).collect();
        let along_costs = |&gamma: &f64| {
            let predict = |split: &Split| {
                let models = Self::fit(distances, is_case, &split.training, gamma, &COSTS);
                models.iter().map(|model| model.apply(distances, &split.test)).collect()
            };
            let folds: Vec<Vec<Vec<f64>>> = inner.par_iter().map(predict).collect();
            std::array::from_fn::<_, { COSTS.len() }, _>(|k| {
                let decisions: Vec<f64> = folds.iter().flat_map(|fold| &fold[k]).copied().collect();
                (mcc(&truth, &decisions), gamma, COSTS[k])
            })
        };
        let grid: Vec<_> = GAMMAS.par_iter().flat_map_iter(along_costs).collect();
        let (_, gamma, cost) =
            grid.iter().fold(grid[0], |best, &point| if point.0 > best.0 { point } else { best });
        Self::fit(distances, is_case, training, gamma, &[cost]).remove(0)
    }

    /// The decision value of each of `samples`: above 0 for a case.
    pub fn apply(&self, distances: &Distances, samples: &[usize]) -> Vec<f64> {
        let decide = |&sample: &usize| {
            let row = distances.row(sample);
            let terms = self.support.iter().map(|&(other, weight)| weight * (-self.gamma * row[other]).exp());
            self.intercept + terms.sum::<f64>()
        };
        samples.iter().map(decide).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Silent;

    /// From `validation/classifier.py`.
    #[derive(serde::Deserialize)]
    struct Expected {
        features: Vec<Vec<f64>>,
        is_case: Vec<bool>,
        training: usize,
        fits: Vec<(f64, f64, Vec<f64>, f64)>,
        best: (f64, f64),
    }

    #[test]
    fn decisions_mcc_and_the_search_equal_scikit_learns() {
        let Expected { features, is_case, training, fits, best } =
            serde_json::from_str(include_str!("../../tests/reference/classifier.json")).unwrap();
        let (training, test): (Vec<usize>, Vec<usize>) = (0..is_case.len()).partition(|&i| i < training);
        let write = |feature: usize, out: &mut [f64]| out.copy_from_slice(&features[feature]);
        let distances = Distances::new(features.len(), is_case.len(), &training, write, &Silent).unwrap();
        let is_control: Vec<bool> = is_case.iter().map(|case| !case).collect();
        for (gamma, cost, expected, expected_mcc) in fits {
            for (labels, sign) in [(&is_case, 1.0), (&is_control, -1.0)] {
                let ours =
                    Svm::fit(&distances, labels, &training, gamma, &[cost])[0].apply(&distances, &test);
                let close =
                    ours.iter().zip(&expected).all(|(ours, theirs)| (sign * ours - theirs).abs() < 0.01);
                assert!(close, "γ {gamma}, C {cost}: {ours:?}");
            }
            assert!((mcc(&pick(&is_case, &test), &expected) - expected_mcc).abs() < 1e-12);
        }
        let inner = Split::from_assignment(0, &training.iter().map(|i| i % 3).collect::<Vec<_>>());
        let chosen = Svm::search(&distances, &is_case, &training, &inner);
        assert_eq!((chosen.gamma, chosen.cost), best);

        let one_class = Svm::fit(&distances, &vec![false; is_case.len()], &training, 1.0, &[1.0]);
        assert_eq!(one_class[0].apply(&distances, &test[..2]), [-1.0; 2]);
    }
}
