//! From a relative risk to a risk group and to survival
//! probabilities: S(t) = exp(−H(t)·exp(risk)), H being Breslow's
//! cumulative hazard, over all strata together.

use crate::data::Survival;
use crate::stats::{ascending, quantile};

/// H is kept on a regular grid of at most this many steps, so that it holds no patient's time.
const MOST_STEPS: f64 = 256.0;

/// The thirds of the training patients' risks.
pub const RISK_GROUPS: [&str; 3] = ["low", "medium", "high"];

/// What the training patients' risks meant.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Baseline {
    step_days: f64,
    /// H at 0, 1, 2, … steps, up to the end of follow-up.
    hazards: Vec<f64>,
    cuts: [f64; 2],
}

fn relative_hazard(risk: f64) -> f64 {
    risk.clamp(-50.0, 50.0).exp()
}

impl Baseline {
    /// Learns from the training patients' survival and risks.
    pub fn fit(survival: &Survival, risks: &[f64]) -> Self {
        let Survival { days, events, .. } = survival;
        let last_day = days.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let step_days = (last_day / MOST_STEPS).log2().ceil().exp2();
        let mut hazards = vec![0.0; (last_day / step_days).ceil() as usize + 1];
        let mut at_risk = 0.0;
        for tied in ascending(days).chunk_by(|&a, &b| days[a] == days[b]).rev() {
            at_risk += tied.iter().map(|&sample| relative_hazard(risks[sample])).sum::<f64>();
            let seen = tied.iter().filter(|&&sample| events[sample]).count();
            hazards[(days[tied[0]] / step_days).ceil() as usize] += seen as f64 / at_risk;
        }
        (1..hazards.len()).for_each(|step| hazards[step] += hazards[step - 1]);
        Self {
            step_days,
            hazards,
            cuts: [1.0, 2.0].map(|thirds| quantile(&mut risks.to_vec(), thirds / 3.0)),
        }
    }

    /// The chance of being free of the event on a day; NaN beyond the training patients' follow-up.
    pub fn survival(&self, risk: f64, day: f64) -> f64 {
        let position = day / self.step_days;
        let hazard = |step: f64| self.hazards.get(step as usize).copied().unwrap_or(f64::NAN);
        let (before, after) = (hazard(position.floor()), hazard(position.ceil()));
        (-(before + position.fract() * (after - before)) * relative_hazard(risk)).exp()
    }

    /// A position in [`RISK_GROUPS`].
    pub fn group(&self, risk: f64) -> usize {
        usize::from(risk >= self.cuts[0]) + usize::from(risk > self.cuts[1])
    }
}
