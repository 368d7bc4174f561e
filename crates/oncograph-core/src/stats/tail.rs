//! Permutation p-values that are not floored at 1 / permutations.
//!
//! While ten or more of a test's own null values reach its statistic, p is (k + 1)/(B + 1). Beyond its
//! tenth-largest null value, the excesses of all tests are pooled, each in units of its null's standard
//! deviation. Beyond the pool, the tail is exponential, which is heavier than a normal one.

use rayon::prelude::*;

use super::mean;
use crate::kernel::lanes::sum_of;

const ENOUGH_EXCEEDANCES: usize = 10;
/// The exponential tail is fitted to this part of the pool, or to ten values if that is more.
const FITTED_SHARE: f64 = 0.02;

/// The one-sided p of each observed statistic, given that test's null values. −∞ stands for "nothing found".
pub fn permutation_p(observed: &[f64], mut nulls: Vec<Vec<f64>>) -> Vec<f64> {
    nulls.par_iter_mut().for_each(|null| null.sort_unstable_by(|a, b| b.total_cmp(a)));
    let tails: Vec<Tail> = nulls.par_iter().map(|null| Tail::new(null)).collect();
    let mut pool: Vec<f64> = tails.par_iter().flat_map_iter(Tail::left_out_excesses).collect();
    pool.par_sort_unstable_by(|a, b| b.total_cmp(a));
    let p = |test: usize| {
        let (statistic, null) = (observed[test], &nulls[test]);
        let reached = match tails[test].threshold_and_unit(None) {
            Some((threshold, unit)) if statistic > threshold && !pool.is_empty() => {
                ENOUGH_EXCEEDANCES as f64 * survival(&pool, (statistic - threshold) / unit)
            }
            _ => (1 + null.partition_point(|&value| value >= statistic)) as f64,
        };
        reached / (null.len() + 1) as f64
    };
    (0..observed.len()).into_par_iter().map(p).collect()
}

/// A null's largest values, and of the others their number, mean and squared deviations. There −∞ counts as 0.
struct Tail<'a> {
    largest: &'a [f64],
    others: [f64; 3],
}

impl<'a> Tail<'a> {
    fn new(descending: &'a [f64]) -> Self {
        let (largest, others) = descending.split_at(descending.len().min(ENOUGH_EXCEEDANCES + 1));
        let count = others.len() as f64;
        let mean = sum_of(others, finite) / count.max(1.0);
        Self { largest, others: [count, mean, sum_of(others, |value| (finite(value) - mean).powi(2))] }
    }

    /// Each of the largest null values against the others, as an observed statistic meets them. Inside its own unit
    /// a large value would look smaller, and the pooled tail would be too light.
    fn left_out_excesses(&self) -> impl Iterator<Item = f64> {
        let excess = |(i, &value): (usize, &f64)| {
            let (threshold, unit) = self.threshold_and_unit(Some(i))?;
            (value > threshold).then(|| (value - threshold) / unit)
        };
        self.largest.iter().take(ENOUGH_EXCEEDANCES).enumerate().filter_map(excess)
    }

    fn threshold_and_unit(&self, left_out: Option<usize>) -> Option<(f64, f64)> {
        let kept = || {
            self.largest.iter().enumerate().filter(|entry| Some(entry.0) != left_out).map(|entry| *entry.1)
        };
        let (first, threshold) = (kept().next()?, kept().nth(ENOUGH_EXCEEDANCES - 1)?);
        let [count, _, squares] = kept().map(finite).fold(self.others, |[count, mean, squares], value| {
            let moved = mean + (value - mean) / (count + 1.0);
            [count + 1.0, moved, squares + (value - mean) * (value - moved)]
        });
        (threshold < first && threshold.is_finite()).then(|| (threshold, (squares / (count - 1.0)).sqrt()))
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

/// The share of the descending pool that reaches `excess`.
fn survival(pool: &[f64], excess: f64) -> f64 {
    let fitted = ((pool.len() as f64 * FITTED_SHARE) as usize).max(ENOUGH_EXCEEDANCES).min(pool.len());
    let start = pool.get(fitted).copied().unwrap_or(0.0);
    let reached = if excess <= start {
        (1 + pool.partition_point(|&value| value >= excess)) as f64
    } else {
        (1 + fitted) as f64 * (-(excess - start) / (mean(&pool[..fitted]) - start)).exp()
    };
    reached / (pool.len() + 1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;
    use crate::stats::normal_p;

    #[test]
    fn null_statistics_give_uniform_p_below_the_floor_too() {
        let tests = 40_000;
        let draw = |test: usize| {
            Seed(5)
                .branch("test", test)
                .normals(101)
                .iter()
                .map(|z| z * (1 + test % 7) as f64)
                .collect::<Vec<_>>()
        };
        let mut nulls: Vec<Vec<f64>> = (0..tests).map(draw).collect();
        let observed: Vec<f64> = nulls.iter_mut().map(|null| null.pop().unwrap()).collect();
        let p = permutation_p(&observed, nulls);
        for level in [0.2, 0.05, 0.01, 0.002] {
            let share = p.iter().filter(|&&p| p < level).count() as f64 / tests as f64;
            assert!((0.65 * level..1.3 * level).contains(&share), "{share} below {level}");
        }
    }

    #[test]
    fn a_tail_without_a_value_equals_that_of_the_shorter_list() {
        let mut null = Seed(7).normals(40);
        null.sort_by(|a, b| b.total_cmp(a));
        for left_out in 0..ENOUGH_EXCEEDANCES {
            let rest = [&null[..left_out], &null[left_out + 1..]].concat();
            let (threshold, unit) = Tail::new(&null).threshold_and_unit(Some(left_out)).unwrap();
            assert!(threshold == rest[9] && (unit - crate::stats::variance(&rest).sqrt()).abs() < 1e-12);
        }
    }

    #[test]
    fn far_tails_are_ordered_and_cautious() {
        let nulls = (0..200).map(|test| Seed(6).branch("test", test).normals(500)).collect();
        let mut observed = vec![f64::NEG_INFINITY; 200];
        observed[..2].copy_from_slice(&[6.0, 9.0]);
        let p = permutation_p(&observed, nulls);
        assert!(normal_p(6.0) < p[0] && p[0] < 1e-5 && p[1] < p[0] && p[2] == 1.0, "{:?}", &p[..3]);
    }
}
