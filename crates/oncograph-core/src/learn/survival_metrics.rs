//! Metrics of survival predictions that weigh each patient by the inverse chance of having been followed so long.

use super::metrics::weighted_concordance;
use crate::data::Survival;
use crate::stats::cox::RiskSets;
use crate::stats::likelihood::NewtonFit;
use crate::stats::survival::KaplanMeier;

/// Days in a year.
pub const YEAR: f64 = 365.25;

/// The days at which predictions are judged: those of 1, 3, 5 and 10 years that have five events before them and a
/// tenth of the patients beyond them, or else the median day of the events.
pub fn horizons(survival: &Survival) -> Vec<f64> {
    let Survival { days, events, .. } = survival;
    let event_days = || days.iter().zip(events).filter(|(_, seen)| **seen).map(|(&day, _)| day);
    let is_judged = |&horizon: &f64| {
        event_days().filter(|&day| day <= horizon).count() >= 5
            && 10 * days.iter().filter(|&&day| day > horizon).count() >= days.len()
    };
    let years: Vec<f64> =
        [1.0, 3.0, 5.0, 10.0].map(|years| years * YEAR).into_iter().filter(is_judged).collect();
    if years.is_empty() { vec![crate::stats::median(event_days()).ceil()] } else { years }
}

/// Test patients, with the censoring that the training patients showed.
#[derive(Debug, Clone)]
pub struct Followed<'a> {
    test: &'a Survival,
    censoring: KaplanMeier,
}

impl<'a> Followed<'a> {
    /// For an external validation, `training` is the test cohort itself.
    pub fn new(training: &Survival, test: &'a Survival) -> Self {
        Self { test, censoring: KaplanMeier::of_censoring(training) }
    }

    fn weight(&self, day: f64) -> f64 {
        Some(self.censoring.at(day).survival).filter(|&followed| followed > 0.0).map_or(0.0, f64::recip)
    }

    /// Uno's C over the events before `horizon`, which unlike Harrell's does not depend on the length of follow-up.
    pub fn uno_c(&self, risks: &[f64], horizon: f64) -> f64 {
        let days = &self.test.days;
        weighted_concordance(self.test, risks, |first| {
            if days[first] < horizon { self.weight(days[first]).powi(2) } else { 0.0 }
        })
    }

    /// The chance that a patient with the event by `horizon` has a higher risk than one who is free of it then.
    pub fn auc(&self, risks: &[f64], horizon: f64) -> f64 {
        let Survival { days, events, .. } = self.test;
        // Cases tie with each other, so only their pairs with controls count; those lost before are in no pair.
        let placed = |(&day, &seen): (&f64, &bool)| if day > horizon { 2.0 } else { f64::from(seen) };
        let cases = days.iter().zip(events).map(|(&day, &seen)| seen && day <= horizon).collect();
        let two_times = Survival::new(days.iter().zip(events).map(placed).collect(), cases);
        weighted_concordance(&two_times, risks, |case| self.weight(days[case]))
    }

    /// The mean squared error of the survival probabilities, averaged over `days` by the trapezium rule.
    pub fn integrated_brier(&self, days: &[f64], survival: impl Fn(usize, f64) -> f64) -> f64 {
        let weights: Vec<f64> = self.test.days.iter().map(|&day| self.weight(day)).collect();
        let brier = |horizon: f64| {
            let at_horizon = self.weight(horizon);
            let error = |(sample, (&day, &seen)): (usize, (&f64, &bool))| match (day > horizon, seen) {
                (true, _) => (1.0 - survival(sample, horizon)).powi(2) * at_horizon,
                (false, true) => survival(sample, horizon).powi(2) * weights[sample],
                (false, false) => 0.0,
            };
            self.test.days.iter().zip(&self.test.events).enumerate().map(error).sum::<f64>()
                / self.test.days.len() as f64
        };
        let scores: Vec<f64> = days.iter().map(|&day| brier(day)).collect();
        let area: f64 = days
            .windows(2)
            .zip(scores.windows(2))
            .map(|(day, score)| (day[1] - day[0]) * (score[0] + score[1]) / 2.0)
            .sum();
        area / (days[days.len() - 1] - days[0])
    }
}

/// The Cox coefficient of the risks: 1 if they are calibrated, less if they are too extreme.
pub fn calibration_slope(survival: &Survival, risks: &[f64]) -> f64 {
    let fit = NewtonFit::find(&RiskSets::new(survival), &[risks], 0.0, &[]);
    // Where the risks order the events perfectly, the estimate runs away with a far larger error.
    if fit.standard_error(0) < 100.0 { fit.coefficients[0] } else { f64::NAN }
}
