use super::*;
use crate::Silent;
use crate::data::{Classes, Covariates, Matrix, Survival};
use crate::patient::Reference;
use crate::random::Seed;
use crate::stats::{mean, normal_p};

const EDGES: usize = 300;

/// Networks whose edges join rows 0 and 1, rows 2 and 3, and so on.
fn paired(rows: Vec<Vec<f64>>) -> Networks {
    let matrix = |values: Vec<f64>| {
        let names = |count: usize| (0..count).map(|k| k.to_string()).collect();
        Matrix::new(names(rows.len()), names(values.len() / rows.len()), values).unwrap()
    };
    let reference = Reference::fit(matrix(Seed(1).normals(rows.len() * 30))).unwrap();
    let pairs: Vec<[u32; 2]> = (0..rows.len() as u32 / 2).map(|k| [2 * k, 2 * k + 1]).collect();
    Networks::build(&reference, &pairs, |_| matrix(rows.concat())).unwrap()
}

/// Pairs of genes with the correlation `r(patient)`, each value then changed by `change(patient, row, value)`.
fn genes(n: usize, r: impl Fn(usize) -> f64, change: impl Fn(usize, usize, f64) -> f64) -> Vec<Vec<f64>> {
    let row = |row: usize| {
        let (shared, private) =
            (Seed(2).branch("gene", row / 2 * 2).normals(n), Seed(2).branch("gene", row).normals(n));
        let value = |i: usize| {
            if row.is_multiple_of(2) {
                private[i]
            } else {
                r(i) * shared[i] + (1.0 - r(i).powi(2)).sqrt() * private[i]
            }
        };
        (0..n).map(|i| change(i, row, value(i))).collect()
    };
    (0..2 * EDGES).map(row).collect()
}

fn classes(n: usize, positive: usize) -> Response {
    let labels = (0..n).map(|i| usize::from(i < positive)).collect();
    Response::new(Outcome::Classes(Classes { names: vec!["no".into(), "yes".into()], labels }))
}

/// Exponential times with these log hazards, censored after the first `events`.
fn survival(risks: &[f64], events: usize, seed: Seed) -> Response {
    let times: Vec<f64> = seed
        .normals(risks.len())
        .iter()
        .zip(risks)
        .map(|(&z, risk)| -normal_p(z).ln() / risk.exp())
        .collect();
    let end = times[crate::stats::ascending(&times)[events - 1]];
    let (days, events) = times.iter().map(|&time| (time.min(end), time <= end)).unzip();
    Response::new(Outcome::Survival(Survival::new(days, events)))
}

fn findings(rows: Vec<Vec<f64>>, response: &Response) -> Vec<Finding> {
    Comparison::new(&paired(rows), &response.everyone(), response).unwrap().edges(&Silent).unwrap()
}

/// The shares of weights and of rewirings with p below 0.05.
fn flagged(findings: &[Finding]) -> (f64, f64) {
    let share = |p: fn(&Finding) -> f64| {
        assert!(findings.iter().all(|finding| !p(finding).is_nan()));
        mean(&findings.iter().map(|finding| f64::from(p(finding) < 0.05)).collect::<Vec<_>>())
    };
    (share(|finding| finding.weight.p), share(|finding| finding.rewiring.p))
}

#[test]
fn ranks_equal_a_count_of_smaller_values() {
    let mut values: Vec<f64> = Seed(3).normals(64).iter().map(|z| (z * 3.0).round() / 7.0).collect();
    values[5] = f64::NAN;
    let mut ranks = values.clone();
    crate::stats::rank(&mut ranks);
    for (value, rank) in values.iter().zip(ranks) {
        let count =
            |holds: fn(&f64, &f64) -> bool| values.iter().filter(|other| holds(other, value)).count() as f64;
        assert!(rank == count(f64::lt) + (count(f64::eq) + 1.0) / 2.0 || value.is_nan() && rank.is_nan());
    }
}

#[test]
fn a_shift_of_a_class_changes_no_rewiring_test_and_a_stretch_is_not_flagged() {
    let response = classes(120, 30);
    let plain = findings(genes(120, |_| 0.8, |_, _, x| x), &response);
    for (first, second, stretch) in [(1.5, 0.0, 1.0), (2.0, 2.0, 1.0), (20.0, -8.0, 1.0), (3.0, 3.0, 4.0)] {
        let change = |i, row: usize, x| if i < 30 { [stretch * x + first, x + second][row % 2] } else { x };
        let shifted = findings(genes(120, |_| 0.8, change), &response);
        assert!(flagged(&shifted).0 > 0.4, "the weights do differ");
        let is_same = plain.iter().zip(&shifted).all(|(a, b)| (a.rewiring.p - b.rewiring.p).abs() < 1e-8);
        assert!(flagged(&shifted).1 < 0.09 && (is_same || stretch != 1.0));
    }
}

#[test]
fn rewiring_is_found_with_its_direction() {
    let rows = || genes(300, |i| if i < 100 { 0.0 } else { 0.8 }, |_, _, x| x);
    let found = findings(rows(), &classes(300, 100));
    assert!(found.iter().all(|finding| finding.rewiring.p < 1e-3 && finding.rewiring.statistic < 0.0));
    assert!(
        found.iter().all(|finding| finding.correlations[0] > 0.65 && finding.correlations[1].abs() < 0.4)
    );
    let risks: Vec<f64> = (0..300).map(|i| if i < 100 { 2.0 } else { 0.0 }).collect();
    assert!(flagged(&findings(rows(), &survival(&risks, 200, Seed(4)))).1 > 0.7);
}

#[test]
fn heavy_tails_with_gaps_give_chance_in_a_small_class_and_with_few_events() {
    let change = |i: usize, row: usize, x: f64| if (i + row).is_multiple_of(41) { f64::NAN } else { x.exp() };
    for response in
        [classes(300, 15), survival(&[0.0; 300], 15, Seed(5)), survival(&[0.0; 300], 150, Seed(5))]
    {
        let (weights, rewired) = flagged(&findings(genes(300, |_| 0.8, change), &response));
        assert!((0.01..0.09).contains(&weights) && rewired < 0.09, "{weights} {rewired}");
    }
}

#[test]
fn a_hazard_that_follows_the_levels_is_not_rewiring() {
    let rows = genes(300, |_| 0.7, |_, _, x| x);
    let hazards: [fn(f64, f64) -> f64; 4] =
        [|x, _| 1.5 * x, |x, y| x + y, |x, y| 2.0 * (x - y), |x, _| x.abs()];
    for hazard in hazards {
        let test = |(k, pair): (usize, &[Vec<f64>])| {
            let risks: Vec<f64> = pair[0].iter().zip(&pair[1]).map(|(&x, &y)| hazard(x, y)).collect();
            findings(pair.to_vec(), &survival(&risks, 150, Seed(6).branch("times", k))).remove(0)
        };
        let rewired = flagged(&rows.chunks(2).enumerate().map(test).collect::<Vec<_>>()).1;
        assert!(rewired < 0.09, "{rewired}");
    }
}

#[test]
fn a_batch_that_goes_with_the_class_is_adjusted_for() {
    let is_late = |i: usize| if i < 100 { !i.is_multiple_of(10) } else { i.is_multiple_of(2) };
    let rows = || genes(200, |_| 0.0, |i, _, x| x + 4.0 * f64::from(is_late(i)));
    let mut response = classes(200, 100);
    let (weights, rewired) = flagged(&findings(rows(), &response));
    assert!(weights > 0.5 && rewired > 0.2, "{weights} {rewired}");
    let batch = (0..200).map(|i| f64::from(is_late(i))).collect();
    response.covariates = Covariates { names: vec!["batch".into()], columns: vec![batch] };
    let (weights, rewired) = flagged(&findings(rows(), &response));
    assert!(weights < 0.09 && rewired < 0.09, "{weights} {rewired}");
}

#[test]
fn a_group_has_the_mean_weight_and_simes_p_of_its_edges() {
    let (networks, response) = (paired(genes(60, |_| 0.5, |_, _, x| x)), classes(60, 20));
    let everyone = response.everyone();
    let comparison = Comparison::new(&networks, &everyone, &response).unwrap();
    let edges = comparison.edges(&Silent).unwrap();
    let groups = comparison.groups(&[vec![7], vec![1, 2]], &edges);
    assert_eq!((groups[0].weight.p, groups[0].rewiring.p), (edges[7].weight.p, edges[7].rewiring.p));
    let (a, b) = (edges[1].rewiring.p, edges[2].rewiring.p);
    assert_eq!(groups[1].rewiring.p, (2.0 * a.min(b)).min(a.max(b)));
    assert!((groups[1].means[1] - (edges[1].means[1] + edges[2].means[1]) / 2.0).abs() < 1e-12);
}

#[test]
fn levels_and_rewiring_equal_rs() {
    // From `validation/compare.R`.
    let file: serde_json::Value = serde_json::from_str(include_str!("values.json")).unwrap();
    let list =
        |case: &str, name: &str| -> Vec<f64> { serde_json::from_value(file[case][name].clone()).unwrap() };
    let (n, age) = (list("data", "age").len(), || vec![list("data", "age")]);
    let grouped = |name: &str, count: usize| {
        let labels = list("data", name).into_iter().map(|label| label as usize).collect();
        Outcome::Classes(Classes { names: (0..count).map(|class| class.to_string()).collect(), labels })
    };
    let donors = (1..n / 2).map(|donor| (0..n).map(|i| f64::from(i / 2 == donor)).collect()).collect();
    let events = list("data", "event").into_iter().map(|event| event == 1.0).collect();
    let networks = paired(list("data", "genes").chunks(n).map(<[f64]>::to_vec).collect());
    for (case, outcome, columns) in [
        ("two", grouped("two", 2), Vec::new()),
        ("three", grouped("three", 3), Vec::new()),
        ("adjusted", grouped("three", 3), age()),
        ("paired", grouped("two", 2), donors),
        ("survival", Outcome::Survival(Survival::new(list("data", "days"), events)), age()),
    ] {
        let covariates = Covariates { names: vec![String::new(); columns.len()], columns };
        let response = Response { covariates, ..Response::new(outcome) };
        let everyone = response.everyone();
        let comparison = Comparison::new(&networks, &everyone, &response).unwrap();
        let rewiring = comparison.edges(&Silent).unwrap().into_iter().map(|edge| edge.rewiring);
        let found: Vec<f64> = comparison.levels().into_iter().chain(rewiring).map(|test| test.p).collect();
        let expected = [list(case, "level_p"), list(case, "rewiring_p")].concat();
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(expected).all(|(p, r)| (p / r - 1.0).abs() < 1e-4), "{case}: {found:?}");
    }
}
