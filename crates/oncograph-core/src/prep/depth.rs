//! Telling raw counts from normalised values where both have fractions, by the depths of the samples.

use rayon::prelude::*;

use super::upper_quartiles;
use crate::data::Matrix;
use crate::stats::quantile;
use crate::{Result, ensure};

/// A panel of fewer genes cannot tell depth from biology.
const FEWEST_FEATURES: usize = 1000;
/// No normalisation leaves a greater spread of both the totals and the upper quartiles.
const MOST_EVEN: f64 = 1.4;
/// TPM, FPKM and CPM add up to about a million, and a library of a whole transcriptome to many times that.
const LEAST_LIBRARY: f64 = 3e6;
/// A gene whose reads all map to it alone has a whole count. Rounding to one decimal makes only a tenth whole.
const LEAST_WHOLE: f64 = 0.2;

fn totals(values: &Matrix) -> Vec<f64> {
    let width = values.samples().len();
    let add = |mut totals: Vec<f64>, row: &[f64]| {
        totals.iter_mut().zip(row).for_each(|(total, value)| *total += value.max(0.0));
        totals
    };
    let blocks = values.values().par_chunks(1024 * width);
    let sums: Vec<_> = blocks.map(|block| block.chunks(width).fold(vec![0.0; width], add)).collect();
    let mut totals = sums.iter().map(Vec::as_slice).fold(vec![0.0; width], add);
    totals.retain(|&total| total > 0.0);
    totals
}

/// The 90th percentile over the 10th.
fn spread(mut depths: Vec<f64>) -> f64 {
    depths.retain(|&depth| depth > 0.0);
    quantile(&mut depths, 0.9) / quantile(&mut depths, 0.1)
}

fn quartile_spread(values: &Matrix) -> f64 {
    spread(upper_quartiles(values, &Vec::from_iter(0..values.features().len())))
}

/// The share of the positive values that pass a test, in about a thousand rows.
fn share(values: &Matrix, test: fn(f64) -> bool) -> f64 {
    let rows = (0..values.features().len()).step_by((values.features().len() / 1000) | 1);
    let positive = rows.flat_map(|row| values.row(row)).filter(|&&value| value > 0.0);
    let (passed, all) =
        positive.fold((0, 0_usize), |(passed, all), &value| (passed + usize::from(test(value)), all + 1));
    passed as f64 / all as f64
}

fn is_whole(value: f64) -> bool {
    value == value.trunc()
}

/// How many times deeper the deep samples are than the shallow ones, if the values look like raw counts.
///
/// Normalised values have equal totals or equal quartiles, so the lesser spread counts. FPKM has neither, so values that
/// are seldom whole must also be as large as libraries are, or differ twofold.
pub fn uneven_depth(values: &Matrix) -> Option<f64> {
    let mut totals = (values.features().len() >= FEWEST_FEATURES).then(|| totals(values))?;
    let of_totals = Some(spread(totals.clone())).filter(|&ratio| ratio > MOST_EVEN)?;
    let ratio = of_totals.min(quartile_spread(values));
    let are_counts = share(values, is_whole) > LEAST_WHOLE || quantile(&mut totals, 0.5) > LEAST_LIBRARY;
    Some(ratio).filter(|&ratio| ratio > 2.0 || (ratio > MOST_EVEN && are_counts))
}

/// Refuses values that were normalised, and so are no counts. Estimated counts may have fractions too.
pub fn check_counts(values: &Matrix) -> Result<()> {
    if share(values, is_whole) > LEAST_WHOLE {
        return Ok(());
    }
    let mut totals = totals(values);
    let (has_several, is_wide) = (totals.len() >= 3, values.features().len() >= FEWEST_FEATURES);
    let are_million = !totals.is_empty() && totals.iter().all(|total| (total / 1e6 - 1.0).abs() < 0.01);
    ensure!(!are_million, "each sample adds up to a million, so these are TPM or CPM and not raw counts");
    let of_totals = spread(totals.clone());
    ensure!(
        !(has_several && (of_totals < 1.001 || (is_wide && quartile_spread(values) < 1.005))),
        "the values have fractions, and all samples the same depth, so they are normalised and not raw counts"
    );
    let is_small = is_wide && quantile(&mut totals, 0.5) < LEAST_LIBRARY;
    let below_one = share(values, |value| value < 1.0);
    ensure!(
        !(is_small && below_one > 0.05),
        "hardly any value is whole, and {:.0}% lie between 0 and 1, so these are TPM or FPKM and not raw counts",
        100.0 * below_one
    );
    Ok(())
}
