//! Every method against its definition, and the calibration against its own.

use super::*;
use crate::stats::variance;

const METHODS: [Method; 5] = [Method::Delta, Method::Ssn, Method::Lioness, Method::Sweet, Method::Bonobo];

fn rows(matrix: &Matrix) -> Vec<Vec<f64>> {
    (0..matrix.features().len()).map(|gene| matrix.row(gene).to_vec()).collect()
}

/// The networks of `patients` against `cohort`, or of the cohort's own samples.
fn built(method: Method, cohort: &Matrix, patients: Option<&Matrix>) -> Networks {
    let reference = Reference::fit(cohort.clone()).unwrap();
    let coefficients = patients.map_or_else(
        || method.member_coefficients(&reference),
        |new| method.new_coefficients(&reference, new),
    );
    let pairs = all_pairs(cohort.features().len() as u32);
    networks(cohort, patients.unwrap_or(cohort), pairs).with_method(method, coefficients.unwrap()).unwrap()
}

/// The weight of sample `q` of `all`, as its paper defines it.
fn definition(method: Method, all: &[Vec<f64>], q: usize, [a, b]: [usize; 2]) -> f64 {
    let n = all[0].len();
    let without = |gene: usize| [&all[gene][..q], &all[gene][q + 1..]].concat();
    let (r_all, r_without) = (pearson(&all[a], &all[b]), pearson(&without(a), &without(b)));
    match method {
        Method::Delta => r_all.abs() - r_without.abs(),
        Method::Ssn => r_all - r_without,
        Method::Lioness => n as f64 * (r_all - r_without) + r_without,
        Method::Sweet => {
            let column = |k: usize| all.iter().map(|row| row[k]).collect::<Vec<_>>();
            let likeness = |k| mean((0..n).filter(|&l| l != k).map(|l| pearson(&column(k), &column(l))));
            let s: Vec<f64> = (0..n).map(likeness).collect();
            let (least, most) =
                (s.iter().copied().fold(1.0, f64::min), s.iter().copied().fold(-1.0, f64::max));
            let twice = |gene: usize| [&all[gene][..], &[all[gene][q]]].concat();
            let w = (s[q] - least + 0.01) / (most - least + 0.01);
            r_all + 0.1 * n as f64 * w * (pearson(&twice(a), &twice(b)) - r_all)
        }
        Method::Bonobo => {
            let c: Vec<f64> = (0..all.len()).map(|gene| variance(&without(gene))).collect();
            let spread = variance(&c) * (c.len() - 1) as f64 / c.len() as f64;
            let delta = 1.0 / (3.0 + 2.0 * mean(c.iter().map(|c| c.sqrt())) / spread);
            let u = |gene: usize| all[gene][q] - mean(all[gene].iter().copied());
            let v =
                |i: usize, j: usize, r: f64| delta * u(i) * u(j) + (1.0 - delta) * r * (c[i] * c[j]).sqrt();
            v(a, b, r_without) / (v(a, a, 1.0) * v(b, b, 1.0)).sqrt()
        }
    }
}

#[test]
fn each_method_equals_its_definition_for_members_and_for_new_patients() {
    let (cohort, new) =
        (matrix(factor_rows(Seed(1), 6, 9, 1.0), 9), matrix(factor_rows(Seed(2), 6, 3, 2.0), 3));
    let cases = METHODS.into_iter().flat_map(|method| [(method, true), (method, false)]);
    for (method, are_new) in cases.filter(|(method, are_new)| *are_new || !method.needs_normals()) {
        let networks = built(method, &cohort, are_new.then_some(&new));
        let (test, weights, width) = (networks.test(), networks.weights(), networks.patients().len());
        let mut row = vec![0.0; width];
        for patient in 0..width {
            let (mut all, q) = (rows(&cohort), if are_new { 9 } else { patient });
            all.iter_mut().zip(rows(&new)).for_each(|(row, new)| row.extend(are_new.then(|| new[patient])));
            // The same sample as a new patient of the others gives the class, Z and the exact test.
            let n = all[0].len();
            let (all_of, genes) = (matrix(all.concat(), n), Vec::from_iter(0..6));
            let others = all_of.select(&genes, &(0..n).filter(|&k| k != q).collect::<Vec<_>>());
            let alone = built(Method::Delta, &others, Some(&all_of.select(&genes, &[q])));
            let plain = alone.patient_edges(0, alone.edges(), &alone.test());
            assert_close(networks.z_score(0, patient), alone.z_score(0, 0));

            let scored = networks.patient_edges(patient, networks.edges(), &test);
            for ((edge, fast), plain) in networks.edges().iter().zip(scored).zip(plain) {
                assert_close(fast.weight, definition(method, &all, q, edge.genes.map(|gene| gene as usize)));
                weights.write(edge, &mut row);
                assert_close(row[patient], fast.weight);
                assert_close(fast.z, plain.z);
                assert_close(fast.p_exact, plain.p_exact);
                assert_eq!(fast.class, plain.class);
            }
        }
    }
}

#[test]
fn both_kernels_add_up_to_the_single_edges() {
    // The first case spans two blocks of genes, and the second two tiles of patients.
    for (method, (genes, count, are_new)) in METHODS.into_iter().flat_map(|method| {
        [(523, 7, method.needs_normals()), (21, 70, true), (21, 70, method.needs_normals())]
            .map(|case| (method, case))
    }) {
        let cohort = matrix(factor_rows(Seed(3), genes, count, 1.0), count);
        let mut new = matrix(factor_rows(Seed(4), genes, count, 2.0), count);
        new.values_mut()[count + 2] = f64::NAN;
        let listed = built(method, &cohort, are_new.then_some(&new));
        let (group, test) = (listed.group(&Silent).unwrap(), listed.test());

        let (mut degrees, mut sums) = (vec![0.0; genes * count], vec![(0.0, [0; 4]); listed.size()]);
        let mut inside = vec![Vec::new(); count];
        for patient in 0..count {
            let scored = listed.patient_edges(patient, listed.edges(), &test);
            for ((edge, in_patient), (sum, counts)) in listed.edges().iter().zip(scored).zip(&mut sums) {
                let Some(class) = in_patient.class else { continue };
                let size = if method == Method::Delta {
                    f64::from(class != Class::Invariant)
                } else {
                    in_patient.weight.abs()
                };
                edge.genes.iter().for_each(|&gene| degrees[gene as usize * count + patient] += size);
                inside[patient].extend((edge.genes[1] < 9).then_some(size));
                (*sum, counts[class as usize]) = (*sum + in_patient.weight, counts[class as usize] + 1);
            }
        }
        degrees[count + 2] += if are_new { f64::NAN } else { 0.0 };
        group.degrees.values().iter().zip(&degrees).for_each(|(&fast, &plain)| assert_close(fast, plain));
        for (edge, (sum, counts)) in group.edges.iter().zip(sums) {
            assert_eq!(edge.counts, counts);
            assert_close(edge.mean_delta, sum / f64::from(edge.patients()));
        }

        let (all, dense) = listed.clone().into_all_pairs(20, &Silent).unwrap();
        // Rounding may move one edge across the limit of its class.
        let slack = |plain: f64| if method == Method::Delta { 1.0 } else { 1e-4 * plain };
        for (&fast, &plain) in dense.degrees.values().iter().zip(&degrees) {
            assert!(
                (fast - plain).abs() <= slack(plain) || fast.is_nan() && plain.is_nan(),
                "{method:?}: {fast}, {plain}"
            );
        }
        for (fast, plain) in dense.genes.iter().zip(&group.genes) {
            assert!((fast.mean_delta - plain.mean_delta).abs() < 1e-5 && fast.edges == plain.edges);
        }
        let mut sizes: Vec<f64> = group.edges.iter().map(|edge| edge.mean_delta.abs()).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        assert!(
            dense.edges.len() == 20
                && dense.edges.iter().all(|edge| edge.mean_delta.abs() > sizes[19] - 1e-5)
        );
        for networks in [&listed, &all] {
            let (edges, scores) = networks.set_scores(&[(0..9).collect()]).unwrap().remove(0);
            let agrees = |(fast, plain): (&f64, &Vec<f64>)| (fast - mean(plain.iter().copied())).abs() < 1e-4;
            assert!(edges == 36 && scores.iter().zip(&inside).all(agrees));
        }
        assert_eq!(all.sample_edges(usize::MAX), listed.edges());
    }
}

#[test]
fn the_thread_count_changes_no_bit_of_all_pairs() {
    let cohort = matrix(factor_rows(Seed(1), 1100, 12, 1.0), 12);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| built(Method::Lioness, &cohort, None).into_all_pairs(50, &Silent).unwrap())
    };
    assert!(on(1) == on(3));
}

#[test]
fn a_gene_that_is_constant_without_a_patient_has_no_edge_in_them() {
    let cohort =
        matrix([[0.0, 0.0, 0.0, 0.0, 3.0], [1.0, 2.0, 4.0, 3.0, 5.0], [2.0, 1.0, 0.0, 7.0, 1.0]].concat(), 5);
    for method in [Method::Lioness, Method::Sweet, Method::Bonobo] {
        let networks = built(method, &cohort, None);
        let weights = networks.patient_edges(4, networks.edges(), &networks.test());
        assert_eq!(weights.iter().map(|edge| edge.weight.is_nan()).collect::<Vec<_>>(), [true, true, false]);
        assert_eq!(networks.group(&Silent).unwrap().edges[0].patients(), 4);
    }
}

#[test]
fn the_calibrated_p_holds_for_gaussian_and_for_heavy_tails() {
    for is_heavy in [false, true] {
        // A factor that both genes of a pair share in each sample makes the tails heavy.
        let draw = |seed, width: usize| {
            let (mut values, factors) =
                (Seed(seed).normals(4000 * width), Seed(seed + 10).normals(2000 * width));
            for (k, value) in values.iter_mut().enumerate().filter(|_| is_heavy) {
                *value *= (0.5 * factors[k / (2 * width) * width + k % width]).exp();
            }
            matrix(values, width)
        };
        let networks = networks(&draw(1, 60), &draw(2, 50), (0..2000).map(|k| [2 * k, 2 * k + 1]).collect());
        let test = networks.test();
        let scored: Vec<_> =
            (0..50).flat_map(|patient| networks.patient_edges(patient, networks.edges(), &test)).collect();
        let share = |p: fn(&PatientEdge) -> f64| mean(scored.iter().map(|edge| f64::from(p(edge) <= 0.01)));
        let measured = networks.calibration(Seed(3)).unwrap().unwrap();
        for flagged in [share(|edge| edge.p), mean(measured.flagged.iter().map(|split| split[1][0]))] {
            assert!((0.008..0.0112).contains(&flagged), "{flagged}");
        }
        assert_eq!(share(|edge| edge.p_exact) > 0.0115, is_heavy, "{}", share(|edge| edge.p_exact));
        // A shared factor f widens the error of r by √(E f⁴)/E f², which is √e for this one.
        let expected = if is_heavy { 0.5f64.exp() } else { 1.0 } / 60f64.sqrt();
        assert!((measured.r_error / expected - 1.0).abs() < 0.2, "{}", measured.r_error);
    }
}
