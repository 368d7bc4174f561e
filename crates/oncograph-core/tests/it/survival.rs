//! Survival curves against R, and the metrics of survival predictions against scikit-survival.

use oncograph_core::data::Survival;
use oncograph_core::learn::baseline::Baseline;
use oncograph_core::learn::survival_metrics::{Followed, calibration_slope};
use oncograph_core::stats::survival::{KaplanMeier, Step, log_rank};

use super::{assert_relative, levels, numbers, r, stratified, survival};

#[test]
fn deaths_do_not_shorten_the_follow_up() {
    use oncograph_core::stats::survival::median_follow_up;
    let days = vec![1.0, 2.0, 3.0, 10.0, 20.0, 30.0];
    // The curve falls to 2/3 on day 10, and to 1/3 on day 20.
    let events = vec![true, true, true, false, false, false];
    assert_eq!(median_follow_up(&Survival::new(days.clone(), events)), 20.0);
    assert!(median_follow_up(&Survival::new(days, vec![true; 6])).is_nan());
}

#[test]
fn curves_and_log_rank_tests_equal_r() {
    let curve = KaplanMeier::new(&survival());
    let column = |field: fn(&Step) -> f64| Vec::from_iter(curve.steps[1..].iter().map(field));
    assert_eq!(
        (column(|step| step.day), column(|step| step.at_risk as f64)),
        (r("curve/days"), r("curve/at_risk"))
    );
    assert_relative(&column(|step| step.survival), &r("curve/survival"), 1e-12);
    let but_last = r("curve/low").len();
    assert_relative(&column(|step| step.interval().0)[..but_last], &r("curve/low"), 1e-12);
    assert_relative(&column(|step| step.interval().1)[..but_last], &r("curve/high"), 1e-12);
    for (name, outcome) in [("log_rank", survival()), ("log_rank_strata", stratified())] {
        let test = log_rank(&outcome, &levels("three"));
        assert_relative(&[test.chi_square, test.p], &r(name), 1e-9);
    }
    assert!(log_rank(&survival(), &vec![1; r("days").len()]).p.is_nan());
}

#[test]
fn the_baseline_and_the_calibration_slope_equal_r() {
    let baseline = Baseline::fit(&survival(), &r("breslow/risks"));
    let hazards = Vec::from_iter(r("curve/days").iter().map(|&day| -baseline.survival(0.0, day).ln()));
    assert_relative(&hazards, &r("breslow/hazards"), 1e-9);
    assert!(baseline.survival(0.0, 1e4).is_nan());
    assert_relative(&[calibration_slope(&survival(), &r("rough"))], &r("slope"), 1e-5);
}

#[test]
fn weighted_metrics_equal_scikit_survival() {
    let get = |name| numbers(include_str!("../reference/survival_metrics.json"), name);
    let part = |part: std::ops::Range<usize>| {
        Survival::new(
            get("days")[part.clone()].to_vec(),
            get("events")[part].iter().map(|&seen| seen == 1.0).collect(),
        )
    };
    let (test, risks, times) = (part(120..200), &get("risks")[120..], get("times"));
    let followed = Followed::new(&part(0..120), &test);
    assert_relative(&Vec::from_iter(times.iter().map(|&day| followed.uno_c(risks, day))), &get("uno"), 1e-12);
    assert_relative(&Vec::from_iter(times.iter().map(|&day| followed.auc(risks, day))), &get("auc"), 1e-12);
    let brier = followed.integrated_brier(&times, |sample, day| (-risks[sample].exp() * day / 15.0).exp());
    assert_relative(&[brier], &get("brier"), 1e-12);
}
