use super::screen::{Bound, Screen};
use super::select::collect_above;
use super::*;
use crate::Silent;
use crate::kernel::naive::{factor_rows, pearson};
use crate::random::Seed;

fn plain_pairs(values: &[f64], width: usize) -> Vec<Pair> {
    let rows: Vec<&[f64]> = values.chunks(width).collect();
    let pair = |a: usize, b: usize| Pair { a: a as u32, b: b as u32, r: pearson(rows[a], rows[b]) };
    (0..rows.len()).flat_map(|a| (a + 1..rows.len()).map(move |b| pair(a, b))).collect()
}

fn assert_same(fast: &[Pair], plain: &[Pair]) {
    assert_eq!(fast.len(), plain.len());
    for (x, y) in fast.iter().zip(plain) {
        assert!((x.a, x.b) == (y.a, y.b) && (x.r - y.r).abs() < 1e-12, "{x:?} is not {y:?}");
    }
}

#[test]
fn every_screen_finds_exactly_the_plain_pairs() {
    for (seed, count, width, noise) in [(1, 300, 70, 0.5), (2, 530, 41, 0.0), (3, 40, 9, 3.0)] {
        let values = factor_rows(Seed(seed), count, width, noise);
        let all = plain_pairs(&values, width);
        let rows = UnitRows::new(values, width).unwrap().0;
        let fine = || Bound::projected(&rows, 20);
        let screens = [
            Screen { tiled: Bound::dense(&rows), tighter: None },
            Screen { tiled: fine(), tighter: None },
            Screen { tiled: fine().truncated(2, width), tighter: Some(fine()) },
        ];
        // Thresholds a hair below a pair's own value leave no room for rounding in the screen.
        for min_r in all.iter().take(6).map(|pair| pair.r.abs() - 1e-11).chain([0.0, 0.8]) {
            let plain: Vec<Pair> = all.iter().copied().filter(|pair| pair.r.abs() > min_r).collect();
            for screen in &screens {
                assert_same(&collect_above(screen, &rows, min_r, &Silent).unwrap(), &plain);
            }
        }
    }
}

#[test]
fn a_planned_screen_finds_exactly_the_plain_pairs() {
    let values = factor_rows(Seed(4), 2100, 130, 0.6);
    let mut plain = plain_pairs(&values, 130);
    let rows = UnitRows::new(values, 130).unwrap().0;
    for min_r in [0.3, 0.85] {
        plain.retain(|pair| pair.r.abs() > min_r);
        assert!(!plain.is_empty());
        assert_same(&pairs_above(&rows, min_r, &Silent).unwrap(), &plain);
    }
}

#[test]
fn the_top_fraction_is_the_head_of_a_full_sort_with_ties_by_name() {
    // Each row comes ten times, as neighbouring genes do in copy number.
    let values = factor_rows(Seed(5), 30, 12, 1.0).repeat(10);
    let names: Vec<String> = Seed(6).permutation(300).iter().map(|k| format!("G{k:03}")).collect();
    let mut all = plain_pairs(&values, 12);
    all.sort_by_key(|pair| {
        let (a, b) = (&names[pair.a as usize], &names[pair.b as usize]);
        (-(pair.r.abs() * 1e10).round() as i64, a.min(b), a.max(b))
    });
    let rows = UnitRows::new(values, 12).unwrap().0;
    for fraction in [1e-9, 0.01, 0.0507, 0.6, 1.0] {
        let mut plain = all[..((all.len() as f64 * fraction).round() as usize).max(1)].to_vec();
        plain.sort_by_key(|pair| (pair.a, pair.b));
        assert_same(&top_pairs(&rows, &names, fraction, &Silent).unwrap(), &plain);
    }
}

#[test]
fn a_weight_counts_as_repeats_of_its_column() {
    let rows = UnitRows::weighted(vec![1.0, 2.0, 7.0, 3.0, 1.0, 4.0], &[1.0, 3.0, 1.0]).unwrap().0;
    let repeated = pearson(&[1.0, 2.0, 2.0, 2.0, 7.0], &[3.0, 1.0, 1.0, 1.0, 4.0]);
    assert!((rows.correlation(0, 1) - repeated).abs() < 1e-14);
}

#[test]
fn constant_rows_correlate_with_nothing_and_gaps_are_refused() {
    let rows = UnitRows::new([[0.1; 3], [0.1; 3], [1.0, 2.0, 4.0]].concat(), 3).unwrap().0;
    assert_eq!(pairs_above(&rows, 0.0, &Silent).unwrap(), []);
    assert!(UnitRows::new(vec![1.0, f64::NAN, 2.0], 3).is_err());
}
