//! How far the networks' reference and p-values can be trusted.

use oncograph_core::data::{Matrix, pick};
use oncograph_core::kernel::correlation::Scale;
use oncograph_core::patient::{BatchSign, Calibration, Mismatch, Reference};
use oncograph_core::stats::mean;
use oncograph_core::{Result, ensure, unsuitable};
use oncograph_results::Results;
use oncograph_results::statements::{Finding, FlaggedEdges, Interval, Warning};
use oncograph_results::tables::{FlaggedShare, NetworkTables};

use super::usable_genes;
use crate::cohort::{Cohort, Layer};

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
        return Err(unsuitable!(
            "the reference{file} looks like another batch or platform: {measured}. {sign}, so edges would change for \
             that alone; give normal samples that were measured with the patients, compare the patients with each \
             other by `networks ⟨method⟩ lioness`, or if both were measured together add ⟨same_batch⟩"
        ));
    }
    cohort.note(format!("against the reference: {measured}"));
    Ok(())
}

/// [`compare`] for samples of one layer.
pub(crate) fn compare_samples(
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

/// Adds the table `calibration`, its finding, and the warning for a reference of few `samples`.
pub(super) fn add_calibration(
    results: &mut Results<NetworkTables>,
    samples: usize,
    measured: Option<&Calibration>,
) {
    let splits = measured.map_or(&[][..], |measured| &measured.flagged);
    let row = |(level, nominal): (usize, f64)| {
        let [shares, exact] = [0, 1].map(|test| {
            Vec::from_iter(splits.iter().map(|split| split[level][test]).filter(|share| !share.is_nan()))
        });
        let [low, high] = [f64::min, f64::max].map(|extreme| shares.iter().copied().fold(f64::NAN, extreme));
        FlaggedShare {
            nominal,
            flagged: mean(&shares),
            low,
            high,
            flagged_exact: mean(&exact),
            splits: splits.len(),
        }
    };
    results.tables.calibration = Calibration::LEVELS.into_iter().enumerate().map(row).collect();
    let FlaggedShare { flagged, low, high, .. } = row((1, Calibration::LEVELS[1]));
    let measured = measured.map(|measured| {
        (measured.r_error, FlaggedEdges(Interval { mean: flagged, low, high }, splits.len()))
    });
    results.say(Finding::EdgeTestChecked { rate: measured.map(|(_, rate)| rate) });
    results.warn((samples < SMALL_REFERENCE).then_some(Warning::SmallReference { samples, measured }));
}
