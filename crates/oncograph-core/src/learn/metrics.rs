//! How well scores predict an outcome. A metric is NaN where it has nothing to compare.

use crate::data::{Classes, Outcome, Survival};
use crate::stats::{ascending, mean, t_95, variance};

/// For each contrast of an outcome, one score for each sample: a risk, or a class's probability.
pub type Scores = Vec<Vec<f64>>;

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
    let [[true_negatives, false_positives], [false_negatives, true_positives]] = counts;
    let classes = (true_negatives + false_positives) * (false_negatives + true_positives);
    let calls = (true_negatives + false_negatives) * (false_positives + true_positives);
    (true_positives * true_negatives - false_positives * false_negatives) / (classes * calls.max(1.0)).sqrt()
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
    if risks.iter().any(|risk| risk.is_nan()) {
        return f64::NAN;
    }
    // Equal risks share a rank.
    let mut ranks = vec![0; risks.len()];
    for (rank, tied) in ascending(risks).chunk_by(|&a, &b| risks[a] == risks[b]).enumerate() {
        tied.iter().for_each(|&sample| ranks[sample] = rank);
    }
    let mut order: Vec<usize> = (0..days.len()).collect();
    order.sort_by(|&a, &b| {
        strata[a].cmp(&strata[b]).then(days[b].total_cmp(&days[a])).then(events[a].cmp(&events[b]))
    });
    let (mut wins, mut pairs, mut later) = (0.0, 0.0, RankCounts(vec![0; risks.len() + 1]));
    for stratum in order.chunk_by(|&a, &b| strata[a] == strata[b]) {
        for tied in stratum.chunk_by(|&a, &b| days[a] == days[b] && events[a] == events[b]) {
            for &first in tied.iter().filter(|&&sample| events[sample]) {
                wins += weight(first) * f64::from(later.below(ranks[first]) + later.below(ranks[first] + 1))
                    / 2.0;
                pairs += weight(first) * f64::from(later.below(risks.len()));
            }
            tied.iter().for_each(|&sample| later.add(ranks[sample], 1));
        }
        stratum.iter().for_each(|&sample| later.add(ranks[sample], -1));
    }
    wins / pairs
}

/// Fenwick's tree of how many samples have each rank.
struct RankCounts(Vec<i32>);

impl RankCounts {
    fn add(&mut self, rank: usize, change: i32) {
        let mut node = rank + 1;
        while let Some(count) = self.0.get_mut(node) {
            *count += change;
            node += node & node.wrapping_neg();
        }
    }

    fn below(&self, rank: usize) -> i32 {
        std::iter::successors(Some(rank), |&node| (node > 0).then(|| node & (node - 1)))
            .map(|node| self.0[node])
            .sum()
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn concordance_equals_a_count_of_all_pairs() {
        for n in [8, 33, 100] {
            let draws = |stream: u64, levels: usize| {
                Vec::from_iter(Seed(stream).draws(n).iter().map(|draw| draw % levels))
            };
            let [days, risks] =
                [1, 2].map(|stream| Vec::from_iter(draws(stream, 7).iter().map(|&draw| draw as f64)));
            let (events, strata): (Vec<bool>, _) =
                (draws(3, 3).iter().map(|&draw| draw > 0).collect(), draws(4, 2));
            let outlived = |(a, b): &(usize, usize)| {
                events[*a]
                    && strata[*a] == strata[*b]
                    && (days[*b] > days[*a] || days[*b] == days[*a] && !events[*b])
            };
            let pairs = (0..n * n).map(|at| (at / n, at % n)).filter(outlived);
            let wins: Vec<f64> = pairs
                .map(|(a, b)| f64::from(risks[a] > risks[b]) + 0.5 * f64::from(risks[a] == risks[b]))
                .collect();
            assert!((concordance(&Survival { days, events, strata }, &risks) - mean(&wins)).abs() < 1e-12);
        }
    }
}
