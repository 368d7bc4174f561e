//! The metrics of a prediction, and their bootstrap intervals.

use std::fmt;

use rayon::prelude::*;

use crate::data::Outcome;
use crate::learn::baseline::Baseline;
use crate::learn::metrics::{Scores, accuracy, discrimination};
use crate::learn::survival_metrics::{Followed, YEAR, calibration_slope};
use crate::random::Seed;
use crate::stats::quantile;

/// The Brier score is integrated over this many equal steps.
const BRIER_STEPS: usize = 40;
const RESAMPLES: usize = 200;

/// A measure of how well predictions match an outcome. It is shown by its name in tables.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Metric {
    CIndex,
    Auc,
    Accuracy,
    Mcc,
    UnoC,
    IntegratedBrier,
    CalibrationSlope,
    /// The AUC of having the event within so many days.
    AucAt(f64),
}

impl Metric {
    /// Those that [`measure`] gives, discrimination first.
    pub fn all(outcome: &Outcome, horizons: &[f64]) -> Vec<Self> {
        let of_survival = [Self::CIndex, Self::UnoC, Self::IntegratedBrier, Self::CalibrationSlope];
        match outcome {
            Outcome::Classes(_) => vec![Self::Auc, Self::Accuracy],
            Outcome::Survival(_) => {
                of_survival.into_iter().chain(horizons.iter().copied().map(Self::AucAt)).collect()
            }
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CIndex => "c_index",
            Self::Auc => "auc",
            Self::Accuracy => "accuracy",
            Self::Mcc => "mcc",
            Self::UnoC => "uno_c",
            Self::IntegratedBrier => "integrated_brier",
            Self::CalibrationSlope => "calibration_slope",
            Self::AucAt(days) => return write!(f, "auc_{}", horizon_name(*days)),
        })
    }
}

/// `3y`, or `500d`.
pub fn horizon_name(days: f64) -> String {
    if (days / YEAR).fract() == 0.0 { format!("{}y", days / YEAR) } else { format!("{days}d") }
}

/// Scores predictions for `test`. Censoring is estimated in `training`. Without a baseline there is no Brier score.
pub fn measure(
    training: &Outcome,
    test: &Outcome,
    scores: &Scores,
    baseline: Option<&Baseline>,
    horizons: &[f64],
) -> Vec<f64> {
    let mut values = vec![discrimination(test, scores)];
    match (training, test) {
        (Outcome::Survival(training), Outcome::Survival(test)) => {
            let (followed, risks) = (Followed::new(training, test), &scores[0]);
            let last = horizons.last().copied().unwrap_or(0.0);
            let days: Vec<f64> =
                (0..=BRIER_STEPS).map(|step| last * step as f64 / BRIER_STEPS as f64).collect();
            let brier = |baseline: &Baseline| {
                followed.integrated_brier(&days, |sample, day| baseline.survival(risks[sample], day))
            };
            let brier = baseline.map_or(f64::NAN, brier);
            values.extend([followed.uno_c(risks, last), brier, calibration_slope(test, risks)]);
            values.extend(horizons.iter().map(|&days| followed.auc(risks, days)));
        }
        (_, Outcome::Classes(classes)) => values.push(accuracy(classes, scores)),
        _ => {}
    }
    values
}

/// The 95% interval of each value that `measure` gives for some samples. Whole `patients` are drawn.
pub fn bootstrap(
    patients: &[Vec<usize>],
    seed: Seed,
    measure: impl Fn(&[usize]) -> Vec<f64> + Sync,
) -> Vec<[f64; 2]> {
    let resample = |round: usize| {
        let drawn = seed.branch("bootstrap", round).draws(patients.len());
        measure(&drawn.into_iter().flat_map(|patient| patients[patient].clone()).collect::<Vec<_>>())
    };
    let rounds: Vec<Vec<f64>> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    let interval = |metric: usize| {
        let mut values: Vec<f64> =
            rounds.iter().map(|round| round[metric]).filter(|value| !value.is_nan()).collect();
        [0.025, 0.975].map(|share| quantile(&mut values, share))
    };
    (0..rounds[0].len()).map(interval).collect()
}
