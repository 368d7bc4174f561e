//! The statistics against values from R and SciPy, which the scripts in `validation/` make.

mod survival;

use oncograph_core::data::{Classes, Covariates, Outcome, Response, Survival};
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::learn::metrics::{Estimate, auc, concordance};
use oncograph_core::learn::regression::{Regression, Target};
use oncograph_core::pathway::{GeneStatistics, Knowledge, Measures, Omics, OmicsLayer};
use oncograph_core::prep::Filter;
use oncograph_core::stats::cox::RiskSets;
use oncograph_core::stats::likelihood::{Likelihood, NewtonFit};
use oncograph_core::stats::logistic::Logistic;
use oncograph_core::stats::{benjamini_hochberg, f_p, mean, normal_p, quantile, t_95, t_p};
use serde_json::Value;

fn numbers(json: &str, path: &str) -> Vec<f64> {
    let all: Value = serde_json::from_str(json).unwrap();
    serde_json::from_value(all.pointer(&format!("/{path}")).expect(path).clone()).unwrap()
}

fn r(path: &str) -> Vec<f64> {
    numbers(include_str!("../reference/models.json"), path)
}

fn scipy(path: &str) -> Vec<f64> {
    numbers(include_str!("../reference/distributions.json"), path)
}

#[track_caller]
fn assert_relative(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs();
    assert!(found.iter().zip(expected).all(is_close), "{found:?} is not {expected:?}");
}

fn levels(name: &str) -> Vec<usize> {
    r(name).iter().map(|&level| level as usize).collect()
}

fn flags(name: &str) -> Vec<bool> {
    r(name).iter().map(|&flag| flag == 1.0).collect()
}

fn classes(name: &str, count: usize) -> Outcome {
    Outcome::Classes(Classes { names: (0..count).map(|i| i.to_string()).collect(), labels: levels(name) })
}

fn survival() -> Survival {
    Survival::new(r("days"), flags("event"))
}

fn stratified() -> Survival {
    Survival { strata: levels("stratum"), ..survival() }
}

fn predictors() -> [Vec<f64>; 3] {
    [r("age"), r("stage"), r("genes")[..r("age").len()].to_vec()]
}

#[test]
fn gene_tests_equal_r_with_and_without_covariates() {
    let outcomes = [
        ("t", classes("two", 2)),
        ("anova", classes("three", 3)),
        ("score", Outcome::Survival(survival())),
        ("score_strata", Outcome::Survival(stratified())),
    ];
    for (name, outcome) in outcomes {
        let plain = Response::new(outcome);
        let (everyone, genes) = (plain.everyone(), r("genes"));
        let layer = OmicsLayer {
            values: BlockedMatrix::new(&genes.chunks(everyone.len()).collect::<Vec<_>>(), &everyone),
            filter: Filter::PLAIN,
            measures: Measures::Other,
            feature_of_gene: Vec::new(),
        };
        let omics = Omics::new(vec![layer], Knowledge::default());
        // A repeated and a constant covariate must change nothing.
        let columns = vec![r("age"), r("stage"), r("age"), vec![1.0; everyone.len()]];
        let covariates = Covariates { names: vec![String::new(); 4], columns };
        let adjusted = Response { covariates, ..plain.clone() };
        for (name, response) in [(name.to_owned(), plain), (format!("{name}_adjusted"), adjusted)] {
            let tests = GeneStatistics::fit(&omics, Some(&response), &everyone).layers.remove(0).tests;
            assert_relative(&tests.statistics, &r(&format!("{name}/statistic")), 1e-5);
            assert_relative(&tests.p, &r(&format!("{name}/p")), 1e-5);
        }
    }
}

#[test]
fn coefficients_and_standard_errors_equal_r() {
    let (predictors, intercept) = (predictors(), vec![1.0; r("age").len()]);
    let columns = [&intercept[..], &predictors[0], &predictors[1], &predictors[2]];
    let models: [(&str, &dyn Likelihood, &[&[f64]]); 3] = [
        ("cox", &RiskSets::new(&survival()), &columns[1..]),
        ("cox_strata", &RiskSets::new(&stratified()), &columns[1..]),
        ("logistic", &Logistic(flags("two")), &columns),
    ];
    for (name, likelihood, columns) in models {
        let fit = NewtonFit::find(likelihood, columns, 0.0, &[]);
        let errors: Vec<f64> = (0..columns.len()).map(|j| fit.standard_error(j)).collect();
        assert_relative(&fit.coefficients, &r(&format!("{name}/coefficients")), 1e-5);
        assert_relative(&errors, &r(&format!("{name}/errors")), 1e-5);
    }
}

#[test]
fn predictions_equal_r_but_for_the_slight_ridge() {
    let predictors = predictors();
    let (columns, everyone) = (predictors.each_ref().map(Vec::as_slice), Vec::from_iter(0..r("age").len()));
    for (name, outcome) in
        [("logistic_probabilities", classes("two", 2)), ("cox_strata_risks", Outcome::Survival(stratified()))]
    {
        let scores = Regression::fit(&Target::new(&outcome, &everyone), &columns).apply(&columns, &everyone);
        let gaps: Vec<f64> = scores[0].iter().zip(r(name)).map(|(a, b)| (a - b).abs()).collect();
        assert!(mean(&gaps) < 1e-4, "{name}: {}", mean(&gaps));
    }
}

#[test]
fn metrics_equal_r_with_ties_and_strata() {
    assert_relative(&[concordance(&survival(), &r("rough"))], &r("concordance"), 1e-12);
    assert_relative(&[concordance(&stratified(), &r("rough"))], &r("concordance_strata"), 1e-12);
    assert_relative(&[auc(&flags("two"), &r("rough"))], &r("auc"), 1e-12);
}

#[test]
fn q_values_and_quantiles_equal_r() {
    let q = benjamini_hochberg(&[vec![f64::NAN], r("p")].concat());
    assert!(q[0].is_nan());
    assert_relative(&q[1..], &r("q"), 1e-12);
    let quantiles: Vec<f64> = r("probabilities").iter().map(|&p| quantile(&mut predictors()[2], p)).collect();
    assert_relative(&quantiles, &r("quantiles"), 1e-12);
}

#[test]
fn tails_equal_scipy_however_far() {
    let check = |name: &str, arguments: usize, function: fn(&[f64]) -> f64| {
        for case in scipy(name).chunks(arguments + 1) {
            assert_relative(&[function(case)], &case[arguments..], 1e-7);
        }
    };
    check("normal", 1, |case| normal_p(case[0]));
    check("t", 2, |case| t_p(case[0], case[1]));
    check("f", 3, |case| f_p(case[0], case[1], case[2]));
    check("t_95", 1, |case| t_95(case[0]));
}

#[test]
fn the_interval_over_folds_equals_scipy_and_skips_empty_folds() {
    let estimate = Estimate::over_folds(&[scipy("folds"), vec![f64::NAN]].concat(), 0.25);
    assert_relative(&[estimate.low, estimate.high], &scipy("interval"), 1e-9);
    assert_eq!(estimate.folds, 15);
}
