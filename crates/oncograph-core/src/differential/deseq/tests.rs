use super::*;
use crate::data::{Classes, Outcome};
use crate::random::Seed;

fn two_groups(labels: Vec<usize>) -> Response {
    Response::new(Outcome::Classes(Classes { names: vec!["a".into(), "b".into()], labels }))
}

fn simulated(genes: usize, n: usize) -> Vec<Vec<f64>> {
    let gene = |i: usize| {
        let noise = Seed(1).branch("gene", i).normals(n);
        noise.iter().map(|z| (1.0 + (i % 7) as f64 + 0.5 * z).exp().floor()).collect()
    };
    (0..genes).map(gene).collect()
}

#[test]
fn the_likelihood_and_its_derivatives_equal_the_naive_ones() {
    let n = 21;
    let factors = (0..n).map(|i| 0.6 + i as f64 / 20.0).collect();
    let design = Design::new(&two_groups((0..n).map(|i| i % 2).collect()), factors).unwrap();
    for (counts, alpha) in simulated(28, n).iter().zip([0.003_f64, 0.1, 1.0, 9.0].into_iter().cycle()) {
        let coefficients = Alone::fit(&design, counts).unwrap().coefficients;
        let means = design.means(&coefficients);
        let naive = |shift: f64| {
            let (r, mut value, mut weights) = ((-shift).exp() / alpha, 0.0, [0.0; 2]);
            for (i, (y, mean)) in counts.iter().zip(&means).enumerate() {
                value += libm::lgamma(y + r) - libm::lgamma(r) - y * (mean + r).ln() - r * (mean / r).ln_1p();
                weights[i % 2] += 1.0 / (1.0 / mean + 1.0 / r);
            }
            value - 0.5 * (weights[0] / 11.0 * weights[1] / 10.0).ln()
        };
        let h = 1e-3;
        let expected = [
            naive(0.0),
            (naive(h) - naive(-h)) / (2.0 * h),
            (naive(h) - 2.0 * naive(0.0) + naive(-h)) / (h * h),
        ];
        for (found, expected) in
            Dispersion::new(&design, counts, &coefficients).at(alpha).into_iter().zip(expected)
        {
            assert!((found - expected).abs() < 1e-4 + 1e-6 * expected.abs(), "{found} {expected}");
        }
    }
}

#[test]
fn shuffled_groups_give_chance() {
    let response = two_groups(Seed(2).permutation(80).iter().map(|i| i % 2).collect());
    let found = wald_tests(&simulated(2000, 80), &response).unwrap();
    let share = found.iter().filter(|estimate| estimate.p < 0.05).count() as f64 / 2000.0;
    assert!((0.03..0.08).contains(&share), "{share}");
}

#[test]
fn swapping_the_groups_negates_the_effects() {
    let test = |first: usize| {
        wald_tests(&simulated(50, 16), &two_groups((first..first + 16).map(|i| i % 2).collect())).unwrap()
    };
    assert!(test(0).iter().zip(test(1)).all(|(a, b)| (a.statistic + b.statistic).abs() < 1e-6));
}

#[test]
fn degenerate_counts_get_a_result_or_a_reason() {
    let response = two_groups(vec![0, 0, 0, 1, 1, 1]);
    let counts =
        [vec![0.0; 6], vec![5.0; 6], vec![0.0, 0.0, 0.0, 9e8, 8e8, 7e8], vec![1.0, 0.0, 0.0, 0.0, 0.0, 0.0]];
    let found = wald_tests(&counts, &response).unwrap();
    assert_eq!(found[0].remark, Some(Remark::NoCounts));
    assert!(found[1].p > 0.99 && found[2].effect > 25.0 && found[3].p > 0.05, "{found:?}");
    let error = wald_tests(&[vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0]], &response).unwrap_err();
    assert!(error.to_string().contains("no counts"));
}
