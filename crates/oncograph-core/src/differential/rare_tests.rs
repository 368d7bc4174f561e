use serde_json::Value;

use super::safeguards::check;
use super::{Remark, of_mutations, of_values};
use crate::data::{Classes, Outcome, Response, Survival};
use crate::random::Seed;
use crate::stats::rare::PermutationTest;

/// The cases of `validation/permutation_tails.py`.
fn cases(name: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("rare_values.json")).unwrap();
    all[name].as_array().unwrap().clone()
}

fn chosen(case: &Value) -> Vec<usize> {
    serde_json::from_value(case["chosen"].clone()).unwrap()
}

fn classes(labels: impl Iterator<Item = usize>) -> Response {
    let labels: Vec<usize> = labels.collect();
    let names = (0..=*labels.iter().max().unwrap()).map(|class| class.to_string()).collect();
    Response::new(Outcome::Classes(Classes { names, labels }))
}

fn survival(events: Vec<bool>) -> Response {
    Response::new(Outcome::Survival(Survival::new(
        (1..=events.len()).map(|day| day as f64).collect(),
        events,
    )))
}

#[track_caller]
fn assert_near(found: f64, case: &Value, factor: f64) {
    let ratio = found / case["p"].as_f64().unwrap();
    assert!((1.0 / factor..factor).contains(&ratio), "{found} for {case}");
}

#[test]
fn carriers_in_two_classes_get_fishers_p() {
    for case in cases("classes") {
        let [samples, members, carriers, both] =
            ["samples", "members", "carriers", "both"].map(|key| case[key].as_u64().unwrap() as usize);
        let test = PermutationTest::new(&classes((0..samples).map(|sample| usize::from(sample < members))));
        let p = test.of_carriers(&Vec::from_iter(members - both..members - both + carriers)).p;
        // Where all carriers are in one class the approximation is at its edge, and errs on the safe side.
        let ratio = p / case["p"].as_f64().unwrap();
        assert!((0.95..if both == carriers { 2.5 } else { 1.5 }).contains(&ratio), "{p} for {case}");
    }
}

#[test]
fn tails_equal_those_of_all_permutations() {
    let test = PermutationTest::new(&survival(cases("events").iter().map(|event| event == true).collect()));
    for case in cases("survival") {
        let (carriers, tail) = (chosen(&case), test.of_carriers(&chosen(&case)));
        assert_near(tail.p, &case, 1.15);
        assert!(
            (test.look_up(&test.tabulate(5), carriers.into_iter()) - tail.statistic).abs() < 0.02,
            "{case}"
        );
    }
    let values: Vec<f64> = cases("values").iter().map(|value| value.as_f64().unwrap()).collect();
    for case in cases("long_tail") {
        let test = PermutationTest::new(&classes(
            (0..60).map(|sample| usize::from(chosen(&case).contains(&sample))),
        ));
        assert_near(test.of_values(&values).p, &case, 1.6);
    }
}

#[test]
fn small_p_are_as_rare_as_they_say() {
    const SAMPLES: usize = 150;
    const GENES: usize = 20_000;
    let mutation = |gene: usize| {
        let places = Seed(1).branch("carriers", gene).permutation(SAMPLES);
        places.iter().map(|&place| f64::from(place < 5 + gene % 4)).collect::<Vec<_>>()
    };
    let long_tailed = |gene: usize| {
        Seed(2).branch("values", gene).normals(SAMPLES).iter().map(|z| z.exp()).collect::<Vec<_>>()
    };
    for mut response in [
        survival((0..SAMPLES).map(|sample| sample.is_multiple_of(5)).collect()),
        classes((0..SAMPLES).map(|sample| usize::from(sample < 8))),
        classes((0..SAMPLES).map(|sample| usize::from(sample < 60) + usize::from(sample < 8))),
    ] {
        response.covariates.columns.push(Seed(3).normals(SAMPLES));
        let mut values = of_values(GENES, long_tailed, &response);
        let small =
            |estimates: &[super::Estimate]| estimates.iter().filter(|estimate| estimate.p < 0.0005).count();
        // Ten are expected.
        assert!(small(&values) > 40, "the plain test gives {}", small(&values));
        check(&mut values, long_tailed, &response, false).unwrap();
        let found = [small(&values), small(&of_mutations(GENES, mutation, &response))];
        assert!(found.iter().all(|&found| found <= 20), "{found:?}");
    }
}

#[test]
fn true_effects_keep_their_p() {
    let response = classes((0..100).map(|sample| usize::from(sample < 20)));
    let shifted = |gene: usize| {
        let mut values = Seed(4).branch("values", gene).normals(100);
        values[..20].iter_mut().for_each(|value| *value += 1.5);
        values
    };
    let mut estimates = of_values(500, shifted, &response);
    check(&mut estimates, shifted, &response, false).unwrap();
    assert!(estimates.iter().filter(|estimate| estimate.remark == Some(Remark::LongTail)).count() < 15);
    assert!(estimates.iter().filter(|estimate| estimate.p < 0.001).count() > 490);
}
