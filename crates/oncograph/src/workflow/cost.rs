//! The time and memory to expect. docs/check.md has the calibration.

use crate::Cohort;

pub(super) fn bytes(_cohort: &Cohort, _analysis: &str) -> usize {
    20_000_000
}
pub(super) fn run_bytes(_cohort: &Cohort, _runs: impl Fn(&str) -> bool) -> usize {
    20_000_000
}

use oncograph_core::data::Table;
use oncograph_core::patient::Reference;

use crate::cohort::{Layer, LayerKind, Role};

/// Processor seconds and megabytes: in any case, then for each million values that are read, that are tested
/// against an outcome, and that are compared with a reference.
const RATES: [(f64, f64); 4] = [(5.0, 230.0), (0.03, 8.0), (2.2, 6.5), (1.9, 47.0)];

pub(super) fn table(cohort: &Cohort, summary: &mut Vec<String>) -> Table {
    let layers = || cohort.layers.iter();
    let read: usize = layers().map(|layer| layer.values.values().len()).sum();
    let is_tested = |layer: &&Layer| cohort.study.has_outcome() && layer.kind != LayerKind::Mirna;
    let tested: usize = layers().filter(is_tested).map(|layer| layer.values.values().len()).sum();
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
