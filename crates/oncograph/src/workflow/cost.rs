//! The time and memory to expect, from the size of a cohort. docs/check.md has the calibration.

use oncograph_core::data::Table;
use oncograph_core::patient::{Networks, Reference};
use oncograph_core::prep::Filter;

use crate::Cohort;
use crate::cohort::{Layer, LayerKind, Role};
use crate::words::thousands;

/// Folds that run at once, at most.
const FOLDS: f64 = 50.0;
/// The rows that show which share of a layer passes the filter.
const SAMPLED_ROWS: usize = 256;

/// What memory grows with, each in millions.
struct Size {
    /// Of all layers.
    values: f64,
    /// The values of the first layer's usable features.
    usable: f64,
    /// Those of them that are compared with normal samples: all or none.
    compared: f64,
    /// The edges of the propagation, which are 1% of each layer's pairs.
    links: f64,
    /// Pairs of samples.
    sample_pairs: f64,
    /// One for each sample.
    samples: f64,
}

impl Size {
    fn of(cohort: &Cohort) -> Self {
        let features: Vec<f64> = cohort.layers.iter().map(usable_features).collect();
        let (first, samples) = (&cohort.layers[0], cohort.samples.len() as f64);
        let usable = features[0] * first.values.samples().len() as f64 / 1e6;
        let normals = cohort.select_with_duplicates(Role::Reference, &[first]).used.len();
        Self {
            values: cohort.layers.iter().map(|layer| layer.values.values().len() as f64 / 1e6).sum(),
            usable,
            compared: if first.kind == LayerKind::Expression && normals >= Reference::MIN_SAMPLES {
                usable
            } else {
                0.0
            },
            links: features.iter().map(|features| features * features / 200e6).sum(),
            sample_pairs: samples * samples / 1e6,
            samples: samples / 1e6,
        }
    }

    /// The megabytes that an analysis takes with its default options, beside the cohort itself.
    fn megabytes(&self, analysis: &str, threads: usize) -> f64 {
        let Self { values, usable, compared, links, sample_pairs, samples } = *self;
        // Kernels are factored where samples outnumber features.
        let fold = 20.0 + 12.0 * compared + (16.0 * sample_pairs).min(8.0 * values);
        match analysis {
            "check" => 30.0 + 20e3 * samples,
            "differential" => 20.0 + 8.0 * usable,
            "correlate" => 20.0 + 5.0 * usable,
            "networks" => 40.0 + 12.0 * usable,
            "pathways" => 60.0 + 8.0 * values + 60e3 * samples,
            "train" => 40.0 + 9.0 * values + 35e3 * samples + fold,
            "evaluate" => 60.0 + 8.0 * values + fold * FOLDS.min(threads as f64),
            "predict" => 60.0 + 16.0 * values + 80e3 * samples,
            "propagate" => 60.0 + 14.0 * usable + 90.0 * links,
            "classify" if compared > 0.0 => 60.0 + 16.0 * usable + 70.0 * links + 24.0 * sample_pairs,
            _ => 0.0,
        }
    }
}

fn usable_features(layer: &Layer) -> f64 {
    let rows: Vec<usize> =
        layer.rows.iter().copied().step_by(layer.rows.len().div_ceil(SAMPLED_ROWS)).collect();
    let columns = Vec::from_iter(0..layer.values.samples().len());
    let verdicts =
        layer.filter(Filter::FOR_CORRELATIONS).apply(&layer.values.select(&rows, &columns), &columns);
    (layer.rows.len() * verdicts.iter().filter(|verdict| verdict.is_none()).count()) as f64
        / rows.len() as f64
}

/// What an analysis of this name will take beside the cohort.
pub(super) fn bytes(cohort: &Cohort, analysis: &str) -> usize {
    (1e6 * Size::of(cohort).megabytes(analysis, rayon::current_num_threads())) as usize
}

/// What a run will take beside the cohort: the largest analysis that it `runs`, and the results so far.
pub(super) fn run_bytes(cohort: &Cohort, threads: usize, runs: impl Fn(&str) -> bool) -> usize {
    let (size, largest) =
        (Size::of(cohort), ["networks", "pathways", "evaluate", "train", "propagate", "classify"]);
    let largest = largest.into_iter().filter(|name| runs(name)).map(|name| size.megabytes(name, threads));
    (1e6 * (largest.fold(0.0, f64::max) + 100.0 + 4.0 * size.usable)) as usize
}

/// What summing up or analysing some networks will take beside them.
pub(super) fn of_networks(networks: &Networks, analysis: &str) -> usize {
    let (values, edges) = (networks.deviations().values().len(), networks.edges().len());
    match analysis {
        "compare" => 48 * values + 400 * edges,
        "subtypes" => {
            20_000_000
                + 24 * values.min(4000 * networks.patients().len())
                + 20_000 * networks.patients().len()
        }
        _ => 10 * values + 150 * edges,
    }
}

/// The table `cost` of `check`, for a run with its default options.
pub(super) fn table(cohort: &Cohort, summary: &mut Vec<String>) -> Table {
    let Size { values, compared, links, .. } = Size::of(cohort);
    let has_outcome = cohort.study.has_outcome();
    let seconds = (5.0 + 1.7 * values * f64::from(has_outcome) + 2.0 * compared + 4.0 * links).ceil();
    // On two threads, so that the table is the same on any.
    let on_two = run_bytes(cohort, 2, |name| has_outcome || !["evaluate", "train"].contains(&name));
    let megabytes = (8.0 * values + on_two as f64 / 1e6).ceil();
    summary.push(format!(
        "Expect `run` to take roughly {} s of processor time, which its threads share, and {} MB on two threads.",
        thousands(seconds as usize),
        thousands(megabytes as usize)
    ));
    Table::new().numbers("processor_seconds", [seconds]).numbers("megabytes", [megabytes])
}
