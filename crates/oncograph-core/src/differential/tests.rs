use serde_json::Value;

use super::deseq::wald_tests;
use super::{Estimate, PooledTest, Remark, check, of_values};
use crate::data::{Classes, Matrix, Outcome, Response, Survival};
use crate::prep::{log_transform, whole_counts};

/// A case of `validation/differential.R`: features, outcome, and R's effects, statistics and p.
fn case(name: &str) -> (Vec<Vec<f64>>, Response, [Vec<f64>; 3]) {
    let all: Value = serde_json::from_str(include_str!("values.json")).unwrap();
    let numbers = |list: &Value| -> Vec<f64> {
        list.as_array().unwrap().iter().map(|x| x.as_f64().unwrap_or(f64::NAN)).collect()
    };
    let list = |key: &str| numbers(&all[name][key]);
    let whole = |key: &str| list(key).iter().map(|&x| x as usize).collect::<Vec<_>>();
    let rows = |key: &str| all[name][key].as_array().unwrap().iter().map(numbers).collect();
    let mut response = Response::new(if name == "cox" {
        let events = whole("events").iter().map(|&event| event == 1).collect();
        Outcome::Survival(Survival { days: list("days"), events, strata: whole("strata") })
    } else {
        let labels = whole("labels");
        Outcome::Classes(Classes {
            names: (0..=*labels.iter().max().unwrap()).map(|i| i.to_string()).collect(),
            labels,
        })
    });
    response.covariates.columns = rows("covariates");
    if all[name].get("patients").is_some() {
        response.patients = whole("patients");
    }
    (rows("values"), response, ["effect", "statistic", "p"].map(list))
}

fn test(values: &[Vec<f64>], response: &Response) -> Vec<Estimate> {
    of_values(values.len(), |row| values[row].clone(), response)
}

#[test]
fn deseq_equals_r() {
    // With two degrees of freedom R simulates the prior's variance, and 200 genes determine it poorly.
    for (name, tolerance) in
        [("replaced", 0.005), ("flagged", 0.005), ("adjusted", 0.005), ("zeros", 0.005), ("few", 0.1)]
    {
        let (counts, response, [effects, statistics, p]) = case(name);
        let found = wald_tests(&counts, &response).unwrap();
        let agrees = |&i: &usize| {
            (found[i].effect - effects[i]).abs() < tolerance / 5.0
                && (found[i].statistic / statistics[i] - 1.0).abs() < tolerance
        };
        let agreeing = (0..counts.len()).filter(agrees).count();
        assert!(agreeing >= 197, "{name}: {agreeing}");
        assert!(found.iter().zip(&p).all(|(found, p)| found.p.is_nan() == p.is_nan()), "{name}");
        let has = |remark| found.iter().any(|estimate| estimate.remark == Some(remark));
        assert!((name != "replaced" || has(Remark::Replaced)) && (name != "flagged" || has(Remark::Outlier)));
    }
}

#[test]
fn limma_equals_r() {
    let voom = ["small", "adjusted", "paired", "three", "three_paired", "few_genes"]
        .map(|name| format!("voom_{name}"));
    for name in voom.iter().map(String::as_str).chain(["trend", "trend_three", "trend_few_genes"]) {
        let (mut values, response, [effects, statistics, p]) = case(name);
        let test = if name.starts_with("voom") {
            values.iter_mut().flatten().for_each(|count| *count = (0.3 * *count + 1.0).log2());
            PooledTest::Voom(vec![0.3; values[0].len()])
        } else {
            PooledTest::Trend
        };
        for (i, found) in
            test.run(values.len(), |row| values[row].clone(), &response).unwrap().iter().enumerate()
        {
            assert_eq!(found.remark, p[i].is_nan().then_some(Remark::FewCounts), "{name}: gene {i}");
            let gaps = [
                found.effect - effects[i],
                (found.statistic - statistics[i]) / (1.0 + statistics[i].abs()),
                (found.p / p[i]).ln() / 10.0,
            ];
            assert!(p[i].is_nan() || gaps.iter().all(|gap| gap.abs() < 1e-4), "{name}: gene {i}: {gaps:?}");
        }
    }
}

/// Pairs are fitted by taking out each patient's mean; the naive way has a column for each.
#[test]
fn pairs_equal_a_column_for_each_patient() {
    let (counts, paired, _) = case("voom_paired");
    let Outcome::Classes(classes) = &paired.outcome else { unreachable!() };
    let plain = Response { patients: paired.everyone(), ..paired.clone() };
    let [fast, naive] =
        [&paired, &plain].map(|response| super::limma::voom(&mut counts.clone(), classes, response));
    let tested: Vec<_> = fast.iter().zip(&naive).filter(|(fast, _)| fast.remark.is_none()).collect();
    assert!(
        tested.len() > 100
            && tested.iter().all(|(fast, naive)| (fast.statistic - naive.statistic).abs() < 1e-8)
    );
}

#[test]
fn cox_t_and_anova_equal_r() {
    for name in ["cox", "t", "anova"] {
        let (values, response, [effects, statistics, p]) = case(name);
        for (i, found) in test(&values, &response).iter().enumerate() {
            let gaps = [found.effect - effects[i], found.statistic - statistics[i], found.p - p[i]];
            assert!(gaps.iter().all(|gap| gap.abs() < 1e-5), "{name}: {gaps:?}");
        }
    }
}

#[test]
fn separation_and_collinearity_are_named() {
    let (_, response, _) = case("cox");
    let Outcome::Survival(survival) = &response.outcome else { unreachable!() };
    let features = [
        survival.events.iter().map(|&seen| f64::from(seen)).collect(),
        response.covariates.columns[0].clone(),
    ];
    let remarks: Vec<_> = test(&features, &response).iter().map(|estimate| estimate.remark).collect();
    assert_eq!(remarks, [Some(Remark::Separation), Some(Remark::Collinear)]);

    let days: Vec<f64> = (1..=60).map(f64::from).collect();
    let ordered = Response::new(Outcome::Survival(Survival::new(days.clone(), vec![true; 60])));
    assert_eq!(test(&[days], &ordered)[0].remark, Some(Remark::Separation));

    let (_, mut response, _) = case("t");
    response.covariates.columns.push((0..40).map(|i| f64::from(i % 2)).collect());
    assert!(check(&response).unwrap_err().to_string().contains("collinear"));
}

#[test]
fn counts_come_back_from_their_logs_rounded_to_even() {
    let counts: Vec<f64> = (0..4000).map(|i| f64::from(i * i / 3) / 2.0).collect();
    let factors: Vec<f64> = (0..4000).map(|i| 0.01 * f64::from(1 + i % 700)).collect();
    let mut matrix =
        Matrix::new(vec!["g".into()], (0..4000).map(|i| i.to_string()).collect(), counts.clone()).unwrap();
    log_transform(&mut matrix, &factors);
    assert_eq!(
        whole_counts(matrix.row(0), &factors),
        counts.iter().map(|count| count.round_ties_even()).collect::<Vec<_>>()
    );
}
