//! How far the networks' reference and p-values can be trusted.

use oncograph_core::data::{Matrix, Table, pick};
use oncograph_core::ensure;
use oncograph_core::kernel::correlation::Scale;
use oncograph_core::patient::{BatchSign, Calibration, Mismatch, Networks, Reference};
use oncograph_core::stats::mean;

use super::usable_genes;
use crate::cohort::Layer;
use crate::error::invalid;
use crate::words::count;
use crate::{Analysis, Cohort, Result};

/// With fewer reference samples, a correlation near 0 has a standard error above 0.23.
const SMALL_REFERENCE: usize = 20;
/// Medians over this many genes are steady enough.
const COMPARED_GENES: usize = 1000;

/// Refuses a reference from a file of its own that is on another scale, and any that looks like another batch unless
/// the user says that it `is_same_batch`. `patients` gives the values of genes by their positions in `scales`.
pub(super) fn compare(
    cohort: &Cohort,
    scales: &[Scale],
    size: usize,
    patients: impl Fn(&[usize]) -> Matrix,
    is_same_batch: bool,
) -> Result<()> {
    let genes: Vec<usize> = (0..scales.len()).step_by(scales.len().div_ceil(COMPARED_GENES).max(1)).collect();
    let Some(mismatch) = Mismatch::of(&patients(&genes), &pick(scales, &genes), size) else {
        return Ok(());
    };
    let Mismatch { shift, separation, stretch, .. } = mismatch;
    let apart = if separation.is_nan() {
        String::new()
    } else {
        format!(" and lies {separation:.2} standard deviations away")
    };
    let measured = format!(
        "in the patients the median gene differs by {shift:+.2}{apart}, and values spread {stretch:.2} times as widely"
    );
    let file = cohort.study.reference.as_ref().map_or(String::new(), |path| format!(" {}", path.display()));
    ensure!(
        cohort.study.reference.is_none() || !mismatch.is_other_scale(),
        "the reference{file} is on another scale than the patients, such as log10 or z-scores against log2: {measured}; \
         give both on one scale"
    );
    if let Some(sign) = mismatch.batch_sign().filter(|_| !is_same_batch) {
        let sign = match sign {
            BatchSign::Level => {
                "Most genes have moved the same way, where disease moves some up and others down"
            }
            BatchSign::Uniform => "The patients do not vary along this shift, as tumours would",
        };
        return Err(invalid(format!(
            "the reference{file} looks like another batch or platform: {measured}. {sign}, so edges would change for \
             that alone; give normal samples that were measured with the patients, compare the patients with each \
             other by `networks --method lioness`, or if both were measured together add --same-batch"
        )));
    }
    cohort.note(format!("against the reference: {measured}"));
    Ok(())
}

/// [`compare`] for samples of one layer.
pub(in crate::workflow) fn compare_samples(
    cohort: &Cohort,
    layer: &Layer,
    patients: &[usize],
    normals: &[usize],
    is_same_batch: bool,
) -> Result<()> {
    let (rows, _) = usable_genes(layer, patients, normals, true);
    let reference = Reference::fit(layer.values.select(&rows, &layer.columns(normals)))?;
    let values = |genes: &[usize]| layer.values.select(&pick(&rows, genes), &layer.columns(patients));
    compare(cohort, reference.scales(), normals.len(), values, is_same_batch)
}

/// Adds the table `calibration`, its sentence, and the warning for a small reference.
pub(super) fn add_calibration(
    analysis: Analysis,
    networks: &Networks,
    measured: Option<&Calibration>,
) -> Analysis {
    let size = networks.reference().samples().len();
    let splits = measured.map_or(&[][..], |measured| &measured.flagged);
    let over_splits = |test: usize, reduce: fn(&[f64]) -> f64| {
        [0, 1, 2].map(|level| {
            reduce(
                &splits
                    .iter()
                    .map(|split| split[level][test])
                    .filter(|share| !share.is_nan())
                    .collect::<Vec<_>>(),
            )
        })
    };
    let flagged = over_splits(0, mean);
    let low = over_splits(0, |shares| shares.iter().copied().fold(f64::NAN, f64::min));
    let high = over_splits(0, |shares| shares.iter().copied().fold(f64::NAN, f64::max));
    let table = Table::new()
        .numbers("nominal", Calibration::LEVELS)
        .numbers("flagged", flagged)
        .numbers("low", low)
        .numbers("high", high)
        .numbers("flagged_exact", over_splits(1, mean))
        .counts("splits", [splits.len(); 3]);

    let [share, least, most] = [flagged, low, high].map(|shares| 100.0 * shares[1]);
    let rate =
        format!("p ≤ 0.01 flags {share:.2}% of edges ({least:.2}–{most:.2}% over {} splits)", splits.len());
    let (sentence, effect) = match measured {
        Some(Calibration { r_error, .. }) => (
            format!("In reference samples that took no part in the calibration, {rate}."),
            format!(
                "an edge's correlation has a standard error of {r_error:.2}, which makes its class uncertain, and in left-out samples {rate}"
            ),
        ),
        None => (
            format!(
                "The p-values could not be checked: that takes {} reference samples.",
                Calibration::MIN_SAMPLES
            ),
            "its correlations say next to nothing, and it cannot be split to measure that".into(),
        ),
    };
    let small = (size < SMALL_REFERENCE)
        .then(|| format!("the reference has only {}: {effect}", count(size, "sample")));
    analysis.with_table("calibration", table).with_summary([sentence]).with_warnings(small)
}
