//! Kaplan–Meier curves and the log-rank test.

use super::{ascending, chi_square_p};
use crate::data::Survival;
use crate::kernel::cholesky::Cholesky;
use crate::kernel::linalg::dot;

const Z_95: f64 = 1.959_963_984_540_054;

/// The first time at which the Kaplan–Meier curve of censoring is at or below a half; NaN if it never is.
pub fn median_follow_up(survival: &Survival) -> f64 {
    let reversed = Survival::new(survival.days.clone(), survival.events.iter().map(|seen| !seen).collect());
    let steps = KaplanMeier::new(&reversed).steps;
    steps.iter().find(|step| step.survival <= 0.5 + 1e-12).map_or(f64::NAN, |step| step.day)
}

/// A Kaplan–Meier curve just after one observed time.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Step {
    pub day: f64,
    /// Those who were followed until this day or longer.
    pub at_risk: usize,
    pub events: usize,
    pub censored: usize,
    pub survival: f64,
    /// Greenwood's variance of the logarithm of `survival`.
    log_variance: f64,
}

impl Step {
    /// The 95% interval of the survival, on the log scale as R gives it.
    pub fn interval(&self) -> (f64, f64) {
        let factor = (Z_95 * self.log_variance.sqrt()).exp();
        if self.survival > 0.0 {
            (self.survival / factor, (self.survival * factor).min(1.0))
        } else {
            (f64::NAN, f64::NAN)
        }
    }
}

/// The share that is free of the event, over time.
#[derive(Debug, Clone, PartialEq)]
pub struct KaplanMeier {
    /// One for day 0, then one for each distinct time.
    pub steps: Vec<Step>,
}

impl KaplanMeier {
    /// The curve of the events. Strata are ignored.
    pub fn new(survival: &Survival) -> Self {
        Self::of(survival, |step| (step.events, step.at_risk))
    }

    /// The curve of remaining uncensored, which weighs patients for those who were lost. Events come first among ties.
    pub fn of_censoring(survival: &Survival) -> Self {
        Self::of(survival, |step| (step.censored, step.at_risk - step.events))
    }

    fn of(survival: &Survival, leaving_of: fn(&Step) -> (usize, usize)) -> Self {
        let Survival { days, events, .. } = survival;
        let mut last =
            Step { day: 0.0, at_risk: days.len(), events: 0, censored: 0, survival: 1.0, log_variance: 0.0 };
        let mut steps = vec![last];
        for tied in ascending(days).chunk_by(|&a, &b| days[a] == days[b]) {
            let seen = tied.iter().filter(|&&sample| events[sample]).count();
            let at_risk = last.at_risk - last.events - last.censored;
            last = Step { day: days[tied[0]], at_risk, events: seen, censored: tied.len() - seen, ..last };
            if let (leaving @ 1.., among) = leaving_of(&last) {
                last.survival *= 1.0 - leaving as f64 / among as f64;
                last.log_variance += leaving as f64 / (among as f64 * (among - leaving) as f64);
            }
            steps.push(last);
        }
        Self { steps }
    }

    /// The step that holds on a day.
    pub fn at(&self, day: f64) -> &Step {
        &self.steps[self.steps.partition_point(|step| step.day <= day).saturating_sub(1)]
    }

    /// The last day on which anyone was followed.
    pub fn last_day(&self) -> f64 {
        self.steps.last().map_or(0.0, |step| step.day)
    }
}

/// Whether survival differs between groups.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct LogRank {
    pub chi_square: f64,
    pub freedom: usize,
    /// NaN unless two groups were at risk at some event.
    pub p: f64,
}

/// Compares groups, numbered from 0, within the strata.
pub fn log_rank(survival: &Survival, groups: &[usize]) -> LogRank {
    let Survival { days, events, strata } = survival;
    let k = groups.iter().max().map_or(0, |last| last + 1);
    let mut order: Vec<usize> = (0..days.len()).collect();
    order.sort_by(|&a, &b| strata[a].cmp(&strata[b]).then(days[b].total_cmp(&days[a])));
    let (mut excess, mut covariance) = (vec![0.0; k], vec![0.0; k * k]);
    for stratum in order.chunk_by(|&a, &b| strata[a] == strata[b]) {
        let (mut at_risk, mut all) = (vec![0.0; k], 0.0);
        for tied in stratum.chunk_by(|&a, &b| days[a] == days[b]) {
            let mut seen = 0.0;
            for &sample in tied {
                let event = f64::from(events[sample]);
                (at_risk[groups[sample]], all, seen) =
                    (at_risk[groups[sample]] + 1.0, all + 1.0, seen + event);
                excess[groups[sample]] += event;
            }
            let spread = if all > 1.0 { seen * (all - seen) / (all - 1.0) } else { 0.0 };
            for a in 0..k {
                excess[a] -= seen * at_risk[a] / all;
                (0..k).for_each(|b| {
                    covariance[a * k + b] +=
                        spread * at_risk[a] / all * (f64::from(a == b) - at_risk[b] / all)
                });
            }
        }
    }
    // The excesses add up to 0, so one group says nothing that the others do not.
    let free: Vec<usize> = (0..k).filter(|&group| covariance[group * k + group] > 0.0).skip(1).collect();
    let reduced: Vec<f64> =
        free.iter().flat_map(|&a| free.iter().map(move |&b| a * k + b)).map(|at| covariance[at]).collect();
    let excess: Vec<f64> = free.iter().map(|&group| excess[group]).collect();
    let chi_square =
        Cholesky::new(&reduced, free.len()).filter(|_| !free.is_empty()).map_or(f64::NAN, |covariance| {
            let mut solved = excess.clone();
            covariance.solve(&mut solved);
            dot(&solved, &excess)
        });
    LogRank { chi_square, freedom: free.len(), p: chi_square_p(chi_square, free.len() as f64) }
}
