//! Searches for the maximum of a function of x = ln α, which gives its value, slope and curvature.
//!
//! A steep peak is found by Newton's method. On a flat likelihood DESeq2's gradient ascent stops well short of the
//! peak, and its trend and prior are fitted to where it stopped; so there the same stopping rules are kept.

use std::ops::RangeInclusive;

const MOST_ROUNDS: usize = 100;
/// Newton's last step is still taken, which leaves an error of the order of its square.
const LEAST_STEP: f64 = 3e-3;
/// With more curvature than this, every search ends at the same place.
const STEEP: f64 = 10.0;
/// The ascent ends with a step that gains less than this.
const LEAST_GAIN: f64 = 1e-6;
/// The share of the gain that the slope promises which a step must keep (Armijo's rule).
const KEPT_PROMISE: f64 = 1e-4;
const GRID_POINTS: u32 = 20;

/// Where a search ended.
pub(super) struct End {
    pub x: f64,
    /// The function's value at the start and at the end.
    pub values: [f64; 2],
    /// Whether an ascent ended on its first step.
    pub is_immediate: bool,
    /// Whether an ascent ran out of steps.
    pub is_exhausted: bool,
}

/// Newton's method within a bracket. `None` unless it ends on a steep peak.
pub(super) fn steep_peak(
    f: impl Fn(f64) -> [f64; 3],
    start: f64,
    range: &RangeInclusive<f64>,
) -> Option<End> {
    let (mut low, mut high, mut x, mut first) = (f64::NEG_INFINITY, f64::INFINITY, start, None);
    for _ in 0..MOST_ROUNDS {
        let [value, slope, curvature] = f(x);
        *(if slope > 0.0 { &mut low } else { &mut high }) = x;
        let step = if curvature < 0.0 { (-slope / curvature).clamp(-2.0, 2.0) } else { slope.signum() };
        let next = if (low..=high).contains(&(x + step)) { x + step } else { (low + high) / 2.0 };
        let step = next.clamp(*range.start(), *range.end()) - x;
        let values = [*first.get_or_insert(value), value + slope * step / 2.0];
        x += step;
        if step.abs() < LEAST_STEP {
            return (curvature < -STEEP).then_some(End {
                x,
                values,
                is_immediate: false,
                is_exhausted: false,
            });
        }
    }
    None
}

/// Gradient ascent. The rate halves after a failed step and after every fifth good one, and else grows by a tenth.
pub(super) fn ascend(f: impl Fn(f64) -> [f64; 3], start: f64, range: &RangeInclusive<f64>) -> End {
    let [first, mut slope, _] = f(start);
    let (mut x, mut value, mut rate, mut taken, mut rounds) = (start, first, 1.0, 0_usize, 0);
    while rounds < MOST_ROUNDS {
        rounds += 1;
        let next = (x + rate * slope).clamp(-30.0, 10.0);
        if next != x + rate * slope {
            rate = (next - x) / slope;
        }
        let [next_value, next_slope, _] = f(next);
        let gain = next_value - value;
        if gain >= KEPT_PROMISE * rate * slope * slope {
            (x, value, slope, taken) = (next, next_value, next_slope, taken + 1);
            if gain < LEAST_GAIN || x < range.start() - std::f64::consts::LN_10 {
                break;
            }
            rate = (1.1 * rate).min(1.0) / if taken.is_multiple_of(5) { 2.0 } else { 1.0 };
        } else {
            rate /= 2.0;
        }
    }
    End { x, values: [first, value], is_immediate: rounds == 1, is_exhausted: rounds == MOST_ROUNDS }
}

/// The best point of a coarse grid, and then of a fine one between its neighbours.
pub(super) fn on_grid(f: impl Fn(f64) -> [f64; 3], range: &RangeInclusive<f64>) -> f64 {
    let best = |from: f64, length: f64| {
        let points = (0..GRID_POINTS).map(|i| from + length * f64::from(i) / f64::from(GRID_POINTS - 1));
        points.map(|x| (x, f(x)[0])).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(from, |(x, _)| x)
    };
    let length = range.end() - range.start();
    let spacing = length / f64::from(GRID_POINTS - 1);
    best(best(*range.start(), length) - spacing, 2.0 * spacing)
}
