use std::cmp::Reverse;
use std::sync::Mutex;

use rand::Rng;
use rayon::prelude::*;

use super::screen::Screen;
use super::{Pair, UnitRows};
use crate::random::Seed;
use crate::{Observer, Result, ensure};

/// The most pairs that one call returns: 1.6 GB of them.
pub const MAX_PAIRS: usize = 100_000_000;
/// So many fit anywhere, and need no estimate.
const FEW_PAIRS: usize = 1_000_000;
/// While the list grows, and then as a table.
const BYTES_PER_PAIR: usize = 3 * size_of::<Pair>();
/// Pairs drawn to plan the work. They change its speed and never its result.
const SAMPLED_PAIRS: usize = 16_384;
const UNPOISONED: &str = "no thread panics while it holds the pairs";

/// All pairs with |r| > `min_r`, in the order of their rows.
pub fn pairs_above(rows: &UnitRows, min_r: f64, observer: &dyn Observer) -> Result<Vec<Pair>> {
    crate::require!(
        (0.0..1.0).contains(&min_r),
        "⟨min_r⟩ is {min_r}; give a value from 0 to below 1, such as 0.8"
    );
    let (sample, all) = (sample_pairs(rows), pair_count(rows));
    if all > FEW_PAIRS {
        let few = &sample[..SAMPLED_PAIRS / 8];
        let expected = all / few.len() * strengths(rows, few).iter().filter(|&&r| r > min_r).count();
        ensure!(
            expected <= MAX_PAIRS,
            "about {expected} pairs have |r| above {min_r}, and the limit is {MAX_PAIRS}; raise ⟨min_r⟩"
        );
        observer.reserve(&format!("keeping about {expected} pairs"), expected * BYTES_PER_PAIR)?;
    }
    collect_above(&Screen::plan(rows, min_r, &sample), rows, min_r, observer)
}

pub(super) fn collect_above(
    screen: &Screen,
    rows: &UnitRows,
    min_r: f64,
    observer: &dyn Observer,
) -> Result<Vec<Pair>> {
    let found = Mutex::new(Vec::new());
    let keep = |pairs: &[Pair]| found.lock().expect(UNPOISONED).extend_from_slice(pairs);
    screen.scan(rows, &|| min_r.next_up(), &keep, observer)?;
    Ok(in_row_order(found.into_inner().expect(UNPOISONED)))
}

/// The `fraction` of all pairs with the largest |r| (at least one), in the order of their rows.
///
/// Values of |r| that agree to 12 decimals are tied, and ties go to the pair whose `names` sort first, so that
/// the order of rows and columns does not matter.
pub fn top_pairs(
    rows: &UnitRows,
    names: &[String],
    fraction: f64,
    observer: &dyn Observer,
) -> Result<Vec<Pair>> {
    const STEP: f64 = 1e-12;
    crate::require!(
        fraction > 0.0 && fraction <= 1.0,
        "⟨top⟩ is {fraction}; give a fraction above 0 and at most 1, such as 0.01 for the top 1%"
    );
    let wanted = ((fraction * pair_count(rows) as f64).round() as usize).max(1).min(pair_count(rows));
    ensure!(wanted <= MAX_PAIRS, "⟨top⟩ asks for {wanted} pairs, and the limit is {MAX_PAIRS}; lower it");
    observer.reserve(&format!("keeping {wanted} pairs"), wanted * BYTES_PER_PAIR)?;
    if wanted == 0 {
        return Ok(Vec::new());
    }
    let level = |pair: &Pair| Reverse((pair.r.abs() / STEP + 0.5) as u64);
    let sorted_names = |pair: &Pair| {
        let (a, b) = (&names[pair.a as usize], &names[pair.b as usize]);
        (a.min(b), a.max(b), pair.a, pair.b)
    };
    // Cuts the list down to the best, and returns a floor that lets in everything tied with the last of them.
    let cut = |pairs: &mut Vec<Pair>| {
        pairs.select_nth_unstable_by(wanted - 1, |x, y| {
            level(x).cmp(&level(y)).then_with(|| sorted_names(x).cmp(&sorted_names(y)))
        });
        pairs.truncate(wanted);
        pairs[wanted - 1].r.abs() - 2.0 * STEP
    };

    let sample = sample_pairs(rows);
    let mut sampled = strengths(rows, &sample);
    sampled.sort_unstable_by(|a, b| b.total_cmp(a));
    let expected = fraction * sample.len() as f64;
    let mut rank = (expected + 3.0 * expected.sqrt()) as usize + 4;
    loop {
        let guess = sampled.get(rank).map_or(-1.0, |r| r - 4.0 * STEP);
        let state = Mutex::new((Vec::new(), guess));
        let keep = |found: &[Pair]| {
            let (pairs, floor) = &mut *state.lock().expect(UNPOISONED);
            pairs.extend_from_slice(found);
            if pairs.len() > wanted + wanted / 2 {
                *floor = cut(pairs).max(guess);
            }
        };
        let floor = || state.lock().expect(UNPOISONED).1;
        Screen::plan(rows, guess, &sample).scan(rows, &floor, &keep, observer)?;
        let (mut pairs, _) = state.into_inner().expect(UNPOISONED);
        if pairs.len() >= wanted && cut(&mut pairs) >= guess {
            return Ok(in_row_order(pairs));
        }
        rank *= 4;
    }
}

fn pair_count(rows: &UnitRows) -> usize {
    rows.rows() * rows.rows().saturating_sub(1) / 2
}

fn sample_pairs(rows: &UnitRows) -> Vec<(usize, usize)> {
    let (count, mut rng) = (rows.rows(), Seed(0).rng());
    let draw = |_| {
        let a = rng.random_range(0..count);
        (a, (a + rng.random_range(1..count)) % count)
    };
    (0..SAMPLED_PAIRS.min(pair_count(rows))).map(draw).collect()
}

fn strengths(rows: &UnitRows, pairs: &[(usize, usize)]) -> Vec<f64> {
    pairs.par_iter().map(|&(a, b)| rows.correlation(a, b).abs()).collect()
}

fn in_row_order(mut pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.par_sort_unstable_by_key(|pair| (pair.a, pair.b));
    pairs
}
