use super::embedding::{principal_components, rotate};
use super::*;
use crate::Silent;
use crate::data::Matrix;
use crate::kernel::lanes::Lanes;
use crate::kernel::linalg::dot;
use crate::patient::Reference;
use crate::stats::variance;

const GENES: usize = 60;

fn matrix(values: Vec<f64>) -> Matrix {
    let names = |count: usize| (0..count).map(|k| k.to_string()).collect();
    Matrix::new(names(GENES), names(values.len() / GENES), values).unwrap()
}

/// Six modules of ten genes, each following a factor that `shape(patient, module, normal)` makes.
fn networks(n: usize, seed: Seed, shape: impl Fn(usize, usize, f64) -> f64) -> Networks {
    let (factors, noise) = (seed.branch("factors", 0).normals(6 * n), seed.normals(GENES * n));
    let value = |cell: usize| {
        let (module, patient) = (cell / n / 10, cell % n);
        shape(patient, module, factors[module * n + patient]) + 0.5 * noise[cell]
    };
    let reference = Reference::fit(matrix(seed.branch("normals", 0).normals(GENES * 30))).unwrap();
    let pairs: Vec<[u32; 2]> =
        (0..GENES as u32).flat_map(|b| (b / 10 * 10..b).map(move |a| [a, b])).collect();
    Networks::build(&reference, &pairs, |_| matrix((0..GENES * n).map(value).collect())).unwrap()
}

#[test]
fn planted_subtypes_are_counted_recovered_and_marked() {
    for (k, n) in [(2, 40), (2, 120), (3, 120), (5, 150)] {
        let networks =
            networks(n, Seed(k as u64), |patient, module, z| z + 6.0 * f64::from(patient % k == module % k));
        let found = Subtypes::find(&networks, 6, Seed(1), &Silent).unwrap();
        let (best, truth) = (found.best(), (0..n).map(|patient| patient % k).collect::<Vec<_>>());
        assert!(
            best.is_stable() && best.consensus.clusters == k,
            "{k}: {} {}",
            best.consensus.clusters,
            best.p
        );
        assert!(adjusted_rand(&best.consensus.labels, &truth) > 0.95);
        let first = markers(&networks, &best.consensus.labels)[best.consensus.labels[0]][0];
        assert!(k == 2 || (first.gene / 10).is_multiple_of(k) && first.auc > 0.99 && first.level_auc > 0.99);
    }
}

#[test]
fn one_cloud_has_no_stable_structure() {
    let shapes: [fn(usize, usize, f64) -> f64; 3] = [
        |_, _, z| 2.0 * z,
        |_, module, z| if module == 0 { 3.0 + 8.0 * z } else { z },
        |_, _, z| (0.5 * z).exp() * 3.0,
    ];
    for (shape, seed) in shapes.into_iter().flat_map(|shape| (0..3).map(move |seed| (shape, seed))) {
        let found = Subtypes::find(&networks(100, Seed(seed), shape), 4, Seed(1), &Silent).unwrap();
        assert!(!found.best().is_stable(), "{}", found.best().consensus.clusters);
    }
}

fn cloud(n: usize) -> Points {
    Points::new(Seed(2).normals(n * 16).chunks(16).map(|point| Lanes::from_fn(|axis| point[axis])).collect())
}

#[test]
fn kmeans_ends_with_every_point_at_the_nearest_mean_of_the_members() {
    let (points, members) = (cloud(70), Vec::from_iter(5..60));
    let found = Points::new(crate::data::pick(points.rows(), &members)).kmeans(4, &mut Seed(3).rng());
    let labels = points.nearest(&found.centres);
    let distance = |i: usize, cluster: u8| {
        let in_cluster = || members.iter().filter(|&&j| labels[j] == cluster);
        let centre = in_cluster().fold(Lanes::ZERO, |sum, &j| sum + points.rows()[j])
            * (in_cluster().count() as f64).recip();
        (points.rows()[i] - centre).0.iter().map(|x| x * x).sum::<f64>()
    };
    assert!((0..70).all(|i| (0..4).all(|other| distance(i, labels[i]) <= distance(i, other))));
    assert!((members.iter().map(|&i| distance(i, labels[i])).sum::<f64>() - found.within).abs() < 1e-9);
}

#[test]
fn stability_is_kappa_of_the_consensus_matrix() {
    let consensus = Consensus::new(&cloud(40), 3, Seed(4));
    let shares: Vec<f64> =
        (0..40).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| consensus.together(a, b)).collect();
    let disagreement = mean(&shares.iter().map(|c| c * (1.0 - c) * 50.0 / 49.0).collect::<Vec<_>>());
    assert!(
        (consensus.stability - (1.0 - disagreement / (mean(&shares) * (1.0 - mean(&shares))))).abs() < 1e-12
    );
    // 2 pairs in both, 6 and 3 in each, 15 in all.
    assert!((adjusted_rand(&[0, 0, 0, 1, 1, 1], &[0, 0, 1, 1, 2, 2]) - 0.8 / 3.3).abs() < 1e-12);
}

#[test]
fn a_rotation_keeps_means_and_covariances_and_removes_modes() {
    let before = networks(400, Seed(5), |patient, _, z| z + 10.0 * (patient % 2) as f64).deviations().clone();
    let after = rotate(before.clone(), Seed(6));
    let centred = |row: &[f64]| row.iter().map(|x| x - mean(row)).collect::<Vec<_>>();
    for gene in 1..GENES {
        let covariance = |matrix: &Matrix| dot(&centred(matrix.row(0)), &centred(matrix.row(gene)));
        assert!((mean(before.row(gene)) - mean(after.row(gene))).abs() < 1e-12);
        assert!((covariance(&after) / covariance(&before) - 1.0).abs() < 0.01);
    }
    let kurtosis = |row: &[f64]| {
        mean(&centred(row).iter().map(|x| x.powi(4)).collect::<Vec<_>>()) / variance(row).powi(2)
    };
    assert!(kurtosis(before.row(0)) < 1.3 && (kurtosis(after.row(0)) - 3.0).abs() < 0.7);
}

#[test]
fn components_of_few_features_keep_all_distances() {
    let centred = |row: &[f64]| row.iter().map(|x| (x - mean(row)) as f32).collect::<Vec<_>>();
    let features: Vec<f32> = Seed(7).normals(5 * 30).chunks(30).flat_map(centred).collect();
    let points = principal_components(&features, 30, Seed(8)).unwrap();
    for (a, point) in points.iter().enumerate() {
        let plain: f32 = features.chunks(30).map(|row| (row[a] - row[0]).powi(2) / 5.0).sum();
        assert!(((*point - points[0]).0.iter().map(|x| x * x).sum::<f64>() - f64::from(plain)).abs() < 1e-4);
    }
}
