//! The permutation distribution of a correlation, far into its tails, by Skovgaard's double saddlepoint (1987).
//!
//! Each sample keeps its value x and draws a score r from those of all samples, given that the scores keep their sum.
//! With two different scores, as of two classes or of carriers, that is exactly a permutation. The cumulants are
//! K(t, s) = Σ log E exp(r·(t·x + s)), and with K's gradient equal to (Σ x·r, 0), the normal deviate of the tail is
//! w + ln(u/w)/w, where w² = 2·(t·Σ x·r − K) and u = t·√(det K″ / n).

use crate::kernel::elementwise::{exp, ln};
use crate::kernel::lanes::{LANES, Lanes, vectorised};

/// Values and scores are rounded into at most so many bins, which makes the cost independent of the samples.
pub(super) const VALUE_BINS: usize = 128;
pub(super) const SCORE_BINS: usize = 16;
const MOST_ROUNDS: usize = 100;

/// A variable with mean 0 and variance 1, as its different values and how many samples have each.
#[derive(Debug, Clone)]
pub(super) struct Histogram {
    /// Ascending.
    values: Vec<f64>,
    sizes: Vec<f64>,
}

impl Histogram {
    /// Of values that vary. Those in a bin are replaced by their mean.
    pub fn new(values: &[f64], bins: usize) -> Self {
        let (least, most) =
            values.iter().fold((f64::MAX, f64::MIN), |(least, most), &x| (least.min(x), most.max(x)));
        let (mut sums, factor) = (vec![[0.0; 2]; bins], bins as f64 / (most - least));
        for &value in values {
            let [sum, size] = &mut sums[(((value - least) * factor) as usize).min(bins - 1)];
            *sum += value;
            *size += 1.0;
        }
        let (values, sizes) =
            sums.iter().filter(|bin| bin[1] > 0.0).map(|&[sum, size]| (sum / size, size)).unzip();
        Self::standardised(values, sizes)
    }

    /// Of 1 in some of `samples`, and else 0.
    pub fn of_members(members: usize, samples: usize) -> Self {
        Self::standardised(vec![0.0, 1.0], vec![(samples - members) as f64, members as f64])
    }

    fn standardised(mut values: Vec<f64>, sizes: Vec<f64>) -> Self {
        let n: f64 = sizes.iter().sum();
        let centre = values.iter().zip(&sizes).map(|(value, size)| value * size).sum::<f64>() / n;
        let variance =
            values.iter().zip(&sizes).map(|(value, size)| (value - centre).powi(2) * size).sum::<f64>() / n;
        values.iter_mut().for_each(|value| *value = (*value - centre) / variance.sqrt());
        Self { values, sizes }
    }

    fn mirrored(&self) -> Self {
        Self {
            values: self.values.iter().rev().map(|value| -value).collect(),
            sizes: self.sizes.iter().rev().copied().collect(),
        }
    }
}

/// The normal deviate whose tail is that of a `correlation` between values and permuted scores. It has the same sign.
pub(super) fn deviate(values: &Histogram, scores: &Histogram, correlation: f64) -> f64 {
    if correlation < 0.0 {
        return -deviate(&values.mirrored(), scores, -correlation);
    }
    let n: f64 = values.sizes.iter().sum();
    let observed = (correlation * n).min(greatest_sum(values, scores));
    // So near the centre the formula is 0/0, and nobody asks.
    if observed.is_nan() || observed < 0.2 * n.sqrt() {
        return observed.max(0.0) / n.sqrt();
    }
    let (mut point, mut at) = ([0.0; 2], Cumulants::at(values, scores, [0.0; 2]));
    let gain = |at: &Cumulants, point: [f64; 2]| point[0] * observed - at.value;
    for _ in 0..MOST_ROUNDS {
        let ([tt, ts, ss], slope) = (at.curvature, [observed - at.slope[0], -at.slope[1]]);
        let step = [ss * slope[0] - ts * slope[1], tt * slope[1] - ts * slope[0]]
            .map(|part| part / at.determinant());
        if step[0] * slope[0] + step[1] * slope[1] < 1e-9 {
            break;
        }
        let shortened = |halvings: i32| {
            let next = [0, 1].map(|k| point[k] + step[k] * 0.5_f64.powi(halvings));
            (next, Cumulants::at(values, scores, next))
        };
        let is_better = |(next, there): &([f64; 2], Cumulants)| {
            there.determinant() > 0.0 && gain(there, *next) > gain(&at, point)
        };
        let Some(better) = (0..40).map(shortened).find(is_better) else { break };
        (point, at) = better;
    }
    let (w, u) = ((2.0 * gain(&at, point)).sqrt(), point[0] * (at.determinant() / n).sqrt());
    (w + (u / w).ln() / w).max(0.0)
}

/// Half a step below the greatest Σ x·r that any permutation gives, where the saddlepoint is still finite.
fn greatest_sum(values: &Histogram, scores: &Histogram) -> f64 {
    let (mut i, mut j, mut sum, mut step) = (0, 0, 0.0, f64::INFINITY);
    let (mut values_left, mut scores_left) = (values.sizes[0], scores.sizes[0]);
    loop {
        let matched = values_left.min(scores_left);
        sum += matched * values.values[i] * scores.values[j];
        values_left -= matched;
        scores_left -= matched;
        if scores_left == 0.0 {
            j += 1;
            let Some(&size) = scores.sizes.get(j) else { return sum - step / 2.0 };
            scores_left = size;
            // The least that is lost by exchanging the scores of two samples across this border.
            let gap = |low: usize| {
                values.values.get(low + 1).map_or(f64::INFINITY, |high| high - values.values[low])
            };
            let below = if values_left > 0.0 && i > 0 { gap(i - 1) } else { f64::INFINITY };
            step = step.min(gap(i).min(below) * (scores.values[j] - scores.values[j - 1]));
        }
        if values_left == 0.0 {
            i += 1;
            values_left = values.sizes[i];
        }
    }
}

struct Cumulants {
    value: f64,
    /// In t and s.
    slope: [f64; 2],
    /// In t twice, in both, and in s twice.
    curvature: [f64; 3],
}

impl Cumulants {
    fn at(values: &Histogram, scores: &Histogram, [t, s]: [f64; 2]) -> Self {
        let (n, extremes) =
            (scores.sizes.iter().sum::<f64>(), [scores.values[0], scores.values[scores.values.len() - 1]]);
        let sums = vectorised(
            #[inline(always)]
            || {
                let mut sums = [Lanes::<LANES>::ZERO; 6];
                for (x, sizes) in values.values.chunks(LANES).zip(values.sizes.chunks(LANES)) {
                    let [x, sizes] = [x, sizes]
                        .map(|part| Lanes::<LANES>::from_fn(|lane| part.get(lane).copied().unwrap_or(0.0)));
                    let tilt = x * t + s;
                    let largest = (tilt * extremes[0]).zip(tilt * extremes[1], f64::max);
                    let mut moments = [Lanes::<LANES>::ZERO; 3];
                    for (&score, &size) in scores.values.iter().zip(&scores.sizes) {
                        let weight = (tilt * score - largest).map(exp) * (size / n);
                        moments[0] += weight;
                        moments[1] += weight * score;
                        moments[2] += weight * (score * score);
                    }
                    let inverse = moments[0].map(f64::recip);
                    let mean = moments[1] * inverse;
                    let variance = (moments[2] * inverse - mean * mean) * sizes;
                    sums[0] += (moments[0].map(ln) + largest) * sizes;
                    sums[1] += mean * sizes * x;
                    sums[2] += mean * sizes;
                    sums[3] += variance * x * x;
                    sums[4] += variance * x;
                    sums[5] += variance;
                }
                sums
            },
        );
        let [value, t, s, tt, ts, ss] = sums.map(|lanes| lanes.0.iter().sum());
        Self { value, slope: [t, s], curvature: [tt, ts, ss] }
    }

    fn determinant(&self) -> f64 {
        self.curvature[0] * self.curvature[2] - self.curvature[1].powi(2)
    }
}
