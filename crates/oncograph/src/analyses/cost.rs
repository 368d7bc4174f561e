//! The time and memory of a whole run.

use oncograph_results::Kind;
use oncograph_results::tables::Cost;

use super::classify::Classify;
use super::evaluate::Evaluate;
use super::pathways::Pathways;
use super::propagate::Propagate;
use super::train::Train;
use crate::analyses::Networks;
use crate::analysis::{Analysis, Size};
use crate::cohort::Cohort;

/// The megabytes that a run takes beside the cohort: the largest analysis that it `runs`, and the results so far.
pub(crate) fn run_megabytes(size: &Size, runs: impl Fn(Kind) -> bool) -> f64 {
    let largest = [
        (Kind::Networks, Networks::default().memory(size)),
        (Kind::Pathways, Pathways::default().memory(size)),
        (Kind::Evaluate, Evaluate::default().memory(size)),
        (Kind::Train, Train::default().memory(size)),
        (Kind::Propagate, Propagate::default().memory(size)),
        (Kind::Classify, Classify::default().memory(size)),
    ];
    let largest = largest.into_iter().filter(|&(kind, _)| runs(kind)).map(|(_, megabytes)| megabytes);
    largest.fold(0.0, f64::max) + 100.0 + 4.0 * size.usable
}

/// That of a run with its default options. It is for two threads, so that it is the same on any.
pub(super) fn estimate(cohort: &Cohort) -> Cost {
    let (size, has_outcome) = (Size { threads: 2, ..Size::of(cohort) }, cohort.study.has_outcome());
    let seconds = 5.0 + 1.7 * size.values * f64::from(has_outcome) + 2.0 * size.compared + 4.0 * size.links;
    let analyses = run_megabytes(&size, |kind| has_outcome || !matches!(kind, Kind::Evaluate | Kind::Train));
    Cost { processor_seconds: seconds.ceil(), megabytes: (8.0 * size.values + analyses).ceil() }
}
