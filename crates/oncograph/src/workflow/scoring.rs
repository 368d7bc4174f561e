//! How well predictions match an outcome, for `evaluate`'s test folds and `predict`'s external validation.

use oncograph_core::data::{Outcome, Survival, Table, pick};
use oncograph_core::learn::baseline::{Baseline, RISK_GROUPS};
use oncograph_core::learn::metrics::{Scores, accuracy, discrimination, discrimination_name, mean_present};
use oncograph_core::learn::survival_metrics::{Followed, YEAR, calibration_slope};
use oncograph_core::stats::chi_square_p;
use oncograph_core::stats::survival::{KaplanMeier, LogRank, Step, log_rank};

/// The Brier score is integrated over this many equal steps.
const BRIER_STEPS: usize = 40;

/// `3y`, or `500d`.
pub(super) fn horizon_name(days: f64) -> String {
    if (days / YEAR).fract() == 0.0 { format!("{}y", days / YEAR) } else { format!("{days}d") }
}

/// The names of [`metrics`], discrimination first.
pub(super) fn metric_names(outcome: &Outcome, horizons: &[f64]) -> Vec<String> {
    let mut names = vec![discrimination_name(outcome).to_owned()];
    match outcome {
        Outcome::Classes(_) => names.push("accuracy".into()),
        Outcome::Survival(_) => {
            names.extend(["uno_c", "integrated_brier", "calibration_slope"].map(String::from));
            names.extend(horizons.iter().map(|&days| format!("auc_{}", horizon_name(days))));
        }
    }
    names
}

/// Scores predictions for `test`. Censoring is estimated in `training`. Without a baseline there is no Brier score.
pub(super) fn metrics(
    training: &Outcome,
    test: &Outcome,
    scores: &Scores,
    baseline: Option<&Baseline>,
    horizons: &[f64],
) -> Vec<f64> {
    let mut values = vec![discrimination(test, scores)];
    match (training, test) {
        (Outcome::Survival(training), Outcome::Survival(test)) => {
            let (followed, risks, last) =
                (Followed::new(training, test), &scores[0], horizons.last().copied().unwrap_or(0.0));
            let days: Vec<f64> =
                (0..=BRIER_STEPS).map(|step| last * step as f64 / BRIER_STEPS as f64).collect();
            let brier = |baseline: &Baseline| {
                followed.integrated_brier(&days, |sample, day| baseline.survival(risks[sample], day))
            };
            values.extend([
                followed.uno_c(risks, last),
                baseline.map_or(f64::NAN, brier),
                calibration_slope(test, risks),
            ]);
            values.extend(horizons.iter().map(|&days| followed.auc(risks, days)));
        }
        (_, Outcome::Classes(classes)) => values.push(accuracy(classes, scores)),
        _ => {}
    }
    values
}

/// One model's risk groups and chances of survival, for patients that it did not learn from.
pub(super) struct Grouped<'a> {
    pub model: &'a str,
    /// For each sample, a position in [`RISK_GROUPS`].
    pub groups: Vec<usize>,
    /// For each sample, then each horizon; NaN if withheld.
    pub chances: Vec<Vec<f64>>,
}

/// Whether the groups come from folds, each of whose models learned from the patients of the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Folds {
    None,
    Shared,
}

/// The p of a log-rank test of such folds. Two patients of different folds each shape the other's group, so their
/// agreement counts twice and the variance of the statistic up to doubles.
fn across_folds(test: LogRank) -> LogRank {
    LogRank { p: chi_square_p(test.chi_square / 2.0, test.freedom as f64), ..test }
}

/// The tables `kaplan_meier`, `log_rank` and `calibration`, of the first sample of each of `patients`.
pub(super) fn survival_tables(
    survival: &Survival,
    patients: &[Vec<usize>],
    models: &[Grouped],
    horizons: &[f64],
    folds: Folds,
) -> [(&'static str, Table); 3] {
    let mut firsts: Vec<usize> = patients.iter().map(|samples| samples[0]).collect();
    firsts.sort_unstable();
    let mut curves = Vec::new();
    for (own, group) in models.iter().flat_map(|own| (0..RISK_GROUPS.len()).map(move |group| (own, group))) {
        let members: Vec<usize> =
            firsts.iter().copied().filter(|&sample| own.groups[sample] == group).collect();
        let curve = KaplanMeier::new(&survival.subset(&members));
        curves.extend((!members.is_empty()).then_some((own, RISK_GROUPS[group], members, curve)));
    }
    let steps = || {
        curves
            .iter()
            .flat_map(|(own, group, _, curve)| curve.steps.iter().map(move |step| (own.model, group, step)))
    };
    let labels = Table::new().text("model", steps().map(|row| row.0)).text("group", steps().map(|row| row.1));
    let kaplan_meier = with_steps(labels, steps().map(|row| row.2));

    let independent = survival.subset(&firsts);
    let tests = models.iter().map(|grouped| log_rank(&independent, &pick(&grouped.groups, &firsts)));
    let tests: Vec<LogRank> =
        tests.map(|test| if folds == Folds::Shared { across_folds(test) } else { test }).collect();
    let log_rank = with_log_rank(Table::new().text("model", models.iter().map(|own| own.model)), &tests);

    let mut points = Vec::new();
    for (own, group, members, curve) in &curves {
        for (horizon, &days) in horizons.iter().enumerate().filter(|(_, days)| **days <= curve.last_day()) {
            let predicted = mean_present(members.iter().map(|&sample| own.chances[sample][horizon]));
            points.push((own.model, group, days, members.len(), predicted, curve.at(days)));
        }
    }
    let calibration = Table::new()
        .text("model", points.iter().map(|row| row.0))
        .text("group", points.iter().map(|row| row.1))
        .numbers("days", points.iter().map(|row| row.2))
        .counts("patients", points.iter().map(|row| row.3))
        .numbers("predicted", points.iter().map(|row| row.4))
        .numbers("observed", points.iter().map(|row| row.5.survival))
        .numbers("low", points.iter().map(|row| row.5.interval().0))
        .numbers("high", points.iter().map(|row| row.5.interval().1));
    [("kaplan_meier", kaplan_meier), ("log_rank", log_rank), ("calibration", calibration)]
}

/// Adds the columns of Kaplan–Meier curves.
pub(super) fn with_steps<'a>(table: Table, steps: impl Iterator<Item = &'a Step> + Clone) -> Table {
    table
        .numbers("days", steps.clone().map(|step| step.day))
        .counts("at_risk", steps.clone().map(|step| step.at_risk))
        .counts("events", steps.clone().map(|step| step.events))
        .counts("censored", steps.clone().map(|step| step.censored))
        .numbers("survival", steps.clone().map(|step| step.survival))
        .numbers("low", steps.clone().map(|step| step.interval().0))
        .numbers("high", steps.map(|step| step.interval().1))
}

/// Adds the columns of log-rank tests.
pub(super) fn with_log_rank(table: Table, tests: &[LogRank]) -> Table {
    table
        .numbers("chi_square", tests.iter().map(|test| test.chi_square))
        .counts("df", tests.iter().map(|test| test.freedom))
        .numbers("p", tests.iter().map(|test| test.p))
}
