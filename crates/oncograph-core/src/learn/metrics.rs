//! How well scores predict an outcome. A metric is NaN where it has nothing to compare.

use crate::data::{Classes, Outcome, Survival};
use crate::stats::{ascending, mean, t_95, variance};

/// For each contrast of an outcome, one score for each sample: a risk, or a class's probability.
pub type Scores = Vec<Vec<f64>>;

/// The name of [`discrimination`] for this outcome.
pub fn discrimination_name(outcome: &Outcome) -> &'static str {
    if matches!(outcome, Outcome::Survival(_)) { "c_index" } else { "auc" }
}

/// Harrell's C, the AUC, or for three or more classes the mean AUC of each against the rest.
pub fn discrimination(outcome: &Outcome, scores: &Scores) -> f64 {
    match outcome {
        Outcome::Survival(survival) => concordance(survival, &scores[0]),
        Outcome::Classes(classes) => mean_present(
            classes.contrasts().zip(scores).map(|(class, scores)| auc(&classes.members(class), scores)),
        ),
    }
}

/// Whether the outcome has a pair of samples for [`discrimination`] to compare.
pub fn can_be_scored(outcome: &Outcome) -> bool {
    !discrimination(outcome, &vec![vec![0.0; outcome.samples()]; outcome.contrasts()]).is_nan()
}

/// The mean of the values that are not NaN.
pub fn mean_present(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(&values.into_iter().filter(|value| !value.is_nan()).collect::<Vec<_>>())
}

/// The chance that a case outscores a control, a tie counting half.
pub fn auc(is_case: &[bool], scores: &[f64]) -> f64 {
    let (mut cases, mut controls, mut wins) = (0.0, 0.0, 0.0);
    for tied in ascending(scores).chunk_by(|&a, &b| scores[a] == scores[b]) {
        let tied_cases = tied.iter().filter(|&&sample| is_case[sample]).count() as f64;
        let tied_controls = tied.len() as f64 - tied_cases;
        wins += tied_cases * (controls + tied_controls / 2.0);
        (cases, controls) = (cases + tied_cases, controls + tied_controls);
    }
    wins / (cases * controls)
}

/// Matthews' correlation between being a case and having a decision above 0; 0 if all decisions agree.
pub fn mcc(is_case: &[bool], decisions: &[f64]) -> f64 {
    let mut counts = [[0.0_f64; 2]; 2];
    for (&case, &decision) in is_case.iter().zip(decisions) {
        counts[usize::from(case)][usize::from(decision > 0.0)] += 1.0;
    }
    let [[cleared, false_alarms], [missed, found]] = counts;
    let classes = (cleared + false_alarms) * (missed + found);
    let calls = (cleared + missed) * (false_alarms + found);
    (found * cleared - false_alarms * missed) / (classes * calls.max(1.0)).sqrt()
}

/// The ROC curve from (0, 0) to (1, 1), as false and true positive rates. A point is kept once the sum of its rates is
/// `step` above that of the last one. Empty without both cases and controls.
pub fn roc(is_case: &[bool], scores: &[f64], step: f64) -> Vec<[f64; 2]> {
    let tally = |counts: [f64; 2], &sample: &usize| {
        [counts[0] + f64::from(!is_case[sample]), counts[1] + f64::from(is_case[sample])]
    };
    let order = ascending(scores);
    let totals = order.iter().fold([0.0; 2], tally);
    if totals.contains(&0.0) {
        return Vec::new();
    }
    let (mut counts, mut curve) = ([0.0; 2], vec![[0.0; 2]]);
    for tied in order.chunk_by(|&a, &b| scores[a] == scores[b]).rev() {
        counts = tied.iter().fold(counts, tally);
        let (point, last) = ([counts[0] / totals[0], counts[1] / totals[1]], curve[curve.len() - 1]);
        if counts == totals || point[0] + point[1] >= last[0] + last[1] + step {
            curve.push(point);
        }
    }
    curve
}

/// Harrell's C: the chance that, of two patients of one stratum, the one with the earlier event has the higher
/// risk. Someone censored on the day of an event outlived it; two events on one day are not compared.
pub fn concordance(survival: &Survival, risks: &[f64]) -> f64 {
    weighted_concordance(survival, risks, |_| 1.0)
}

/// The same, with each pair weighted by what `weight` gives for the sample with the earlier event.
pub(super) fn weighted_concordance(survival: &Survival, risks: &[f64], weight: impl Fn(usize) -> f64) -> f64 {
    let Survival { days, events, strata } = survival;
    let (mut wins, mut pairs) = (0.0, 0.0);
    for first in (0..days.len()).filter(|&sample| events[sample]) {
        // Branch-free, so that it vectorises: faster than a tree for any cohort that exists.
        let (mut later, mut half_wins) = (0_u32, 0_u32);
        for (((&day, &event), &stratum), &risk) in days.iter().zip(events).zip(strata).zip(risks) {
            let outlived = u32::from(
                ((day > days[first]) | ((day == days[first]) & !event)) & (stratum == strata[first]),
            );
            later += outlived;
            half_wins += outlived * (u32::from(risk < risks[first]) + u32::from(risk <= risks[first]));
        }
        let weight = weight(first);
        (wins, pairs) = (wins + weight * f64::from(half_wins) / 2.0, pairs + weight * f64::from(later));
    }
    wins / pairs
}

/// The most probable class of one sample.
pub fn predicted_class(probabilities: &Scores, sample: usize) -> usize {
    match &probabilities[..] {
        [positive] => usize::from(positive[sample] > 0.5),
        each => {
            (0..each.len()).rev().max_by(|&a, &b| each[a][sample].total_cmp(&each[b][sample])).unwrap_or(0)
        }
    }
}

/// The share of samples whose most probable class is their own.
pub fn accuracy(classes: &Classes, probabilities: &Scores) -> f64 {
    mean_present(
        classes
            .labels
            .iter()
            .enumerate()
            .map(|(sample, &label)| f64::from(predicted_class(probabilities, sample) == label)),
    )
}

/// A mean over test folds, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
    /// The number of folds that had a value.
    pub folds: usize,
}

impl Estimate {
    /// Folds share training patients, so their values are not independent. Nadeau and Bengio's (2003) variance
    /// s²·(1/J + test size/training size) allows for that, and does not shrink to nothing with more repeats.
    pub fn over_folds(values: &[f64], test_to_training: f64) -> Self {
        let values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let (mean, folds) = (mean(&values), values.len());
        let half =
            t_95(folds as f64 - 1.0) * (variance(&values) * (1.0 / folds as f64 + test_to_training)).sqrt();
        Self { mean, low: mean - half, high: mean + half, folds }
    }

    /// The same with its interval kept within what the metric can be.
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { low: self.low.clamp(least, most), high: self.high.clamp(least, most), ..self }
    }
}
