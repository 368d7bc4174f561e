mod methods;

use rand::Rng;

use super::*;
use crate::data::Matrix;
use crate::kernel::naive::{factor_rows, pearson};
use crate::random::Seed;
use crate::{Choice, Silent};

fn matrix(values: Vec<f64>, width: usize) -> Matrix {
    let names = |prefix: &str, count: usize| (0..count).map(|k| format!("{prefix}{k}")).collect();
    Matrix::new(names("G", values.len() / width), names("S", width), values).unwrap()
}

fn all_pairs(genes: u32) -> Vec<[u32; 2]> {
    (0..genes).flat_map(|a| (a + 1..genes).map(move |b| [a, b])).collect()
}

fn networks(normals: &Matrix, patients: &Matrix, pairs: Vec<[u32; 2]>) -> Networks {
    let reference = Reference::fit(normals.clone()).unwrap();
    let everyone: Vec<usize> = (0..patients.samples().len()).collect();
    let pairs = background::given(pairs, &reference);
    Networks::build(&reference, &pairs, |genes| patients.select(genes, &everyone)).unwrap()
}

fn assert_close(fast: f64, plain: f64) {
    assert!((fast - plain).abs() < 1e-9 || fast.is_nan() && plain.is_nan(), "{fast} is not {plain}");
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let known: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    known.iter().sum::<f64>() / known.len() as f64
}

/// r′, ΔPCC, Z and the class, by adding the patient to the reference and correlating again.
fn brute_force(normals: [&[f64]; 2], patient: [f64; 2]) -> (f64, f64, f64, Option<Class>) {
    let r = pearson(normals[0], normals[1]);
    let added = pearson(&[normals[0], &[patient[0]]].concat(), &[normals[1], &[patient[1]]].concat());
    let z = (added - r) / ((1.0 - r * r) / (normals[0].len() as f64 - 1.0));
    let rules = [z.abs() < 1.0, r * added < 0.0, added.abs() > r.abs(), !z.is_nan()];
    (added, added.abs() - r.abs(), z, rules.iter().position(|&holds| holds).map(|k| Class::ALL[k]))
}

#[test]
fn networks_equal_a_brute_force_recomputation() {
    for (seed, genes, n, count, missing) in [(1, 12, 9, 131, 0), (2, 300, 20, 70, 200), (3, 5, 4, 1, 1)] {
        let normals = matrix(factor_rows(Seed(seed), genes, n, 1.0), n);
        let mut patients = matrix(factor_rows(Seed(seed + 10), genes, count, 3.0), count);
        let mut rng = Seed(seed).rng();
        (0..missing).for_each(|_| patients.values_mut()[rng.random_range(0..genes * count)] = f64::NAN);
        let mut pairs = all_pairs(genes as u32);
        pairs.retain(|[a, b]| b - a == 1 || (a + b) % 17 == 0);
        let networks = networks(&normals, &patients, pairs);
        let (group, test) = (networks.group(&Silent).unwrap(), networks.test());
        let scored: Vec<_> =
            (0..count).map(|patient| networks.patient_edges(patient, networks.edges(), &test)).collect();

        let mut degrees: Vec<f64> = patients.values().iter().map(|value| value * 0.0).collect();
        let mut deltas = vec![Vec::new(); genes];
        for (k, edge) in networks.edges().iter().enumerate() {
            let ends = edge.genes.map(|gene| gene as usize);
            let mut counts = [0; 4];
            for (patient, fast) in scored.iter().map(|edges| edges[k]).enumerate() {
                let values = ends.map(|gene| patients.row(gene)[patient]);
                let (added, delta, z, class) = brute_force(ends.map(|gene| normals.row(gene)), values);
                assert_close(fast.r_perturbed, added);
                assert_close(fast.weight, delta);
                assert_close(fast.z, z);
                assert_eq!((fast.class, fast.p.is_nan()), (class, class.is_none()));
                class.inspect(|&class| counts[class as usize] += 1);
                if class.is_some_and(|class| class != Class::Invariant) {
                    ends.iter().for_each(|gene| degrees[gene * count + patient] += 1.0);
                }
            }
            let mean_delta = mean(scored.iter().map(|edges| edges[k].weight));
            assert_close(group.edges[k].mean_delta, mean_delta);
            assert_eq!(group.edges[k].counts, counts);
            ends.iter().for_each(|&gene| deltas[gene].push(mean_delta));
        }
        group.degrees.values().iter().zip(&degrees).for_each(|(&fast, &plain)| assert_close(fast, plain));
        for ((gene, deltas), degrees) in group.genes.iter().zip(deltas).zip(degrees.chunks(count)) {
            assert_eq!(gene.edges, deltas.len());
            assert_close(gene.mean_delta, mean(deltas.into_iter()));
            assert_close(gene.mean_degree, mean(degrees.iter().copied()));
        }
    }
}

#[test]
fn the_thread_count_changes_no_bit() {
    let normals = matrix(factor_rows(Seed(1), 90, 15, 1.0), 15);
    let networks = networks(&normals, &matrix(factor_rows(Seed(2), 90, 400, 2.0), 400), all_pairs(90));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| networks.group(&Silent).unwrap())
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn backgrounds_follow_their_definitions() {
    let normals = matrix(factor_rows(Seed(1), 60, 10, 0.3), 10);
    let patients = matrix(factor_rows(Seed(2), 60, 30, 0.3), 30);
    let reference = Reference::fit(normals.clone()).unwrap();
    let plain = |values: &dyn Fn(usize) -> Vec<f64>| {
        let mut pairs = all_pairs(60);
        pairs.retain(|pair| {
            let [a, b] = pair.map(|gene| gene as usize);
            pearson(&values(a), &values(b)).abs() > 0.6
                && pearson(normals.row(a), normals.row(b)).abs() <= 0.6
        });
        assert!(!pairs.is_empty());
        pairs
    };
    let tumours = |gene| patients.row(gene).to_vec();
    assert_eq!(background::cancer(patients.clone(), &reference, 0.6, &Silent).unwrap(), plain(&tumours));
    let equal_numbers = |gene| [tumours(gene), normals.row(gene).repeat(3)].concat();
    assert_eq!(
        background::pooled(patients.clone(), &reference, 0.6, &Silent).unwrap(),
        plain(&equal_numbers)
    );
}

#[test]
fn a_gap_in_the_reference_takes_its_median() {
    let fit = |value| Reference::fit(matrix(vec![1.0, value, 2.0, 9.0], 4)).unwrap();
    assert_eq!(fit(f64::NAN), fit(2.0));
}

#[test]
fn constant_genes_have_no_edge_and_perfect_correlations_stay_finite() {
    let line = [1.0, 2.0, 4.0, 7.0, 8.0];
    let normals = matrix([[0.1; 5], line, line.map(|x| 3.0 - 2.0 * x)].concat(), 5);
    // The first patient lies on the line of the last two genes, and the second does not.
    let networks = networks(&normals, &matrix(vec![0.5, 0.2, 10.0, 10.0, -17.0, 0.0], 2), all_pairs(3));
    assert_eq!(networks.genes(), ["G1", "G2"]);
    let [on, off] =
        [0, 1].map(|patient| networks.patient_edges(patient, networks.edges(), &networks.test())[0]);
    assert_eq!((on.class, on.p), (Some(Class::Invariant), 1.0));
    assert!(off.class == Some(Class::Lost) && off.z.is_finite() && off.p_exact > 0.0 && off.p < 1.0);
    assert_eq!(networks.group(&Silent).unwrap().edges[0].counts, [1, 0, 0, 1]);
}

#[test]
fn the_table_of_p_values_equals_scipy() {
    let cases: Vec<(usize, f64, f64)> =
        serde_json::from_str(include_str!("../exact_test_values.json")).unwrap();
    for (n, q, p) in cases {
        let fast = ExactTest::new(n).p(-q);
        assert!((fast / p - 1.0).abs() < 1e-7, "n = {n}, Q = {q}: {fast} is not {p}");
    }
}

#[test]
fn a_small_case_gives_its_known_values() {
    let normals = [1, 2, 3, 4, 5, 6, 7, 8, 2, 1, 4, 3, 7, 5, 8, 9].map(f64::from);
    let networks = networks(&matrix(normals.to_vec(), 8), &matrix(vec![2.0, 8.0], 1), all_pairs(2));
    let edge = networks.patient_edges(0, networks.edges(), &networks.test())[0];
    assert!((edge.r_perturbed - 0.68023003).abs() < 1e-8 && (edge.z + 10.096147).abs() < 1e-6);
    assert!((edge.p_exact - 0.00277290).abs() < 1e-8);
    assert_close(networks.reference().z_score(networks.deviations().row(0)[0]), -2.5 / 6f64.sqrt());
}

#[test]
fn gaussian_null_edges_are_flagged_at_the_nominal_rate() {
    let (edges, mut rng) = (20_000, Seed(7).rng());
    let mut gaussian = || {
        (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * rng.random::<f64>()).cos()
    };
    let mut draw = |width: usize| {
        let mut values: Vec<f64> = (0..2 * edges * width).map(|_| gaussian()).collect();
        values.chunks_mut(2 * width).for_each(|pair| (0..width).for_each(|k| pair[k] += pair[width + k]));
        matrix(values, width)
    };
    let networks = networks(&draw(10), &draw(1), (0..edges as u32).map(|k| [2 * k, 2 * k + 1]).collect());
    let scored = networks.patient_edges(0, networks.edges(), &networks.test());
    for level in [0.5, 0.05, 0.01] {
        let share = scored.iter().filter(|edge| edge.p_exact < level).count() as f64 / edges as f64;
        assert!((share - level).abs() < 4.0 * (level * (1.0 - level) / edges as f64).sqrt(), "{share}");
    }
}
