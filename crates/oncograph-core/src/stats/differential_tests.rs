use serde_json::Value;

use super::deseq::wald_tests;
use super::differential::{Estimate, Remark, check, of_values};
use crate::data::{Classes, Matrix, Outcome, Response, Survival};
use crate::prep::{log_transform, whole_counts};

/// A case of `validation/differential.R`: features, outcome, and R's effects, statistics and p.
fn case(name: &str) -> (Vec<Vec<f64>>, Response, [Vec<f64>; 3]) {
    let all: Value = serde_json::from_str(include_str!("differential_values.json")).unwrap();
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
