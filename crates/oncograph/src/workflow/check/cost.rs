//! The time and memory to expect from `run` with its default options. docs/check.md has the calibration.

use oncograph_core::data::Table;
use oncograph_core::patient::Reference;

use crate::Cohort;
use crate::cohort::{LayerKind, Role, Selection};

/// Processor seconds and megabytes: in any case, then for each million values that are read, that are tested
/// against an outcome, and that are compared with a reference.
const RATES: [(f64, f64); 4] = [(2.0, 135.0), (0.03, 8.0), (0.8, 13.0), (0.75, 1.5)];

pub(super) fn table(cohort: &Cohort, patients: &Selection, summary: &mut Vec<String>) -> Table {
    let layers = || cohort.layers.iter();
    let read: usize = layers().map(|layer| layer.values.values().len()).sum();
    let genes: usize =
        layers().filter(|layer| layer.kind != LayerKind::Mirna).map(|layer| layer.rows.len()).sum();
    let tested = if cohort.study.has_outcome() { genes * patients.used.len() } else { 0 };
    let with_reference = layers().find(|&layer| {
        layer.kind == LayerKind::Expression
            && cohort.select(Role::Reference, &[layer]).used.len() >= Reference::MIN_SAMPLES
    });
    let compared = with_reference.map_or(0, |layer| layer.values.values().len());

    let amounts = [1_000_000, read, tested, compared].map(|values| values as f64 / 1e6);
    let total = |rate: fn(&(f64, f64)) -> f64| {
        RATES.iter().zip(amounts).map(|(own, amount)| rate(own) * amount).sum::<f64>().ceil()
    };
    let (seconds, megabytes) = (total(|rates| rates.0), total(|rates| rates.1));
    summary.push(format!(
        "Expect `run` to take roughly {seconds} s of processor time, which its threads share, and {megabytes} MB."
    ));
    Table::new().numbers("processor_seconds", [seconds]).numbers("megabytes", [megabytes])
}
