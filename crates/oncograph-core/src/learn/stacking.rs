//! Weights for several models' out-of-fold predictions: none negative, and adding up to 1.
//!
//! A mixture can be no more extreme than its members, so a member that found only noise cannot be blown up.

use crate::kernel::linalg::dot;
use crate::stats::add_scaled;
use crate::stats::likelihood::Likelihood;

/// The precision of a normal prior that centres the weights on equal shares. It decides only where the data does not.
const PRIOR: f64 = 4.0;
const ROUNDS: usize = 20;
const TOLERANCE: f64 = 1e-7;

/// The weights of `members`, each a linear predictor for every sample, that maximise the likelihood.
pub fn stack(likelihood: &dyn Likelihood, members: &[Vec<f64>]) -> Vec<f64> {
    let k = members.len();
    let evaluate = |weights: Vec<f64>| {
        let mut eta = vec![0.0; likelihood.samples()];
        members.iter().zip(&weights).for_each(|(member, &weight)| add_scaled(&mut eta, weight, member));
        let point = likelihood.at(&eta);
        // While the weights add up to 1, this differs from their distance to equal shares by a constant.
        (point.value() - PRIOR / 2.0 * dot(&weights, &weights), point, weights)
    };
    let (mut value, mut point, mut weights) = evaluate(vec![1.0 / k as f64; k]);
    for _ in 0..ROUNDS {
        let slopes = (0..k).map(|a| dot(&members[a], point.residuals()) - PRIOR * weights[a]).collect();
        let row = |a: usize| {
            let curved = point.curve(&members[a]);
            (0..k).map(|b| dot(&curved, &members[b]) + PRIOR * f64::from(a == b)).collect()
        };
        let target = best_on_simplex(weights.clone(), slopes, &(0..k).map(row).collect::<Vec<_>>());
        let towards = |halvings: i32| {
            evaluate(
                weights
                    .iter()
                    .zip(&target)
                    .map(|(from, to)| from + (to - from) * 0.5_f64.powi(halvings))
                    .collect(),
            )
        };
        let Some(better) = (0..4).map(towards).find(|(new, ..)| *new > value + TOLERANCE) else { break };
        (value, point, weights) = better;
    }
    weights
}

/// Maximises a quadratic by moving weight from the member with the least slope to that with the greatest.
fn best_on_simplex(mut weights: Vec<f64>, mut slopes: Vec<f64>, curvature: &[Vec<f64>]) -> Vec<f64> {
    for _ in 0..100 * weights.len() {
        let by_slope = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
        let holders = (0..weights.len()).filter(|&member| weights[member] > 0.0);
        let (Some(to), Some(from)) = ((0..weights.len()).max_by(by_slope), holders.min_by(by_slope)) else {
            break;
        };
        let gain = slopes[to] - slopes[from];
        if gain < TOLERANCE || gain.is_nan() {
            break;
        }
        let moved = (gain / (curvature[to][to] + curvature[from][from] - 2.0 * curvature[to][from]))
            .min(weights[from]);
        (weights[to], weights[from]) = (weights[to] + moved, weights[from] - moved);
        add_scaled(&mut slopes, -moved, &curvature[to]);
        add_scaled(&mut slopes, moved, &curvature[from]);
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    use crate::stats::logistic::Logistic;

    #[test]
    fn no_mixture_on_a_grid_is_better() {
        for case in 0..6 {
            let [a, b, noise, error] = [0, 1, 2, 3].map(|i| Seed(case).branch("member", i).normals(150));
            let likelihood =
                Logistic((0..150).map(|i| a[i] + 0.2 * case as f64 * b[i] + error[i] > 0.0).collect());
            let members = [a, b, noise].map(|member| Vec::from_iter(member.iter().map(|value| 2.0 * value)));
            let value = |weights: &[f64]| {
                let eta = Vec::from_iter((0..150).map(|i| (0..3).map(|j| weights[j] * members[j][i]).sum()));
                likelihood.at(&eta).value()
                    - PRIOR / 2.0 * weights.iter().map(|weight| (weight - 1.0 / 3.0).powi(2)).sum::<f64>()
            };
            let found = stack(&likelihood, &members);
            assert!(
                found.iter().all(|&weight| weight >= 0.0) && (found.iter().sum::<f64>() - 1.0).abs() < 1e-12
            );
            assert!(found[0] > found[2]);
            for (i, j) in
                (0..=20).flat_map(|i| (0..=20 - i).map(move |j| (f64::from(i) / 20.0, f64::from(j) / 20.0)))
            {
                assert!(value(&[i, j, 1.0 - i - j]) <= value(&found) + 1e-6);
            }
        }
    }
}
