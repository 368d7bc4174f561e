//! The tables that describe a clustering.

use oncograph_core::Result;
use oncograph_core::data::{Matrix, Outcome, pick};
use oncograph_core::patient::Networks;
use oncograph_core::patient::subtypes::{self as clustering, adjusted_rand};
use oncograph_core::stats::mean;
use oncograph_core::stats::survival::{KaplanMeier, log_rank};
use oncograph_results::Results;
use oncograph_results::schema::Rows;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{
    CurveStep, LogRankTest, Marker, Membership, NullStability, Stability, SubtypeClass, SubtypeTables,
};
use rayon::prelude::*;

/// The consensus matrix is for drawing, and no picture shows more rows than this.
const MOST_IN_CONSENSUS: usize = 1200;

/// `shown` is the best or the forced number of clusters, which the patients have only if it `is_chosen`.
pub(super) fn of(
    networks: &Networks,
    found: &clustering::Subtypes,
    (shown, is_chosen): (&clustering::Consensus, bool),
    labels: &[usize],
    markers: &[Vec<clustering::Marker>],
) -> Result<SubtypeTables> {
    let subtypes = networks.patients().iter().enumerate().map(|(at, sample)| {
        let membership = if is_chosen { shown.membership[at] } else { f64::NAN };
        let (component_1, component_2) = (found.components[at][0], found.components[at][1]);
        Membership { sample, subtype: labels[at] + 1, membership, component_1, component_2 }
    });
    let stability = found.candidates.iter().map(|tried| Stability {
        clusters: tried.consensus.clusters,
        stability: tried.consensus.stability,
        null_stability: mean(&tried.null_stability),
        explained: tried.consensus.explained,
        null_explained: mean(&tried.null_explained),
        gain: tried.gain,
        p: tried.p,
        stable: tried.is_stable(),
        chosen: is_chosen && tried.consensus.clusters == shown.clusters,
    });
    let nulls = found.candidates.iter().flat_map(|tried| {
        let cohorts = tried.null_stability.iter().zip(&tried.null_explained).zip(1..);
        cohorts.map(|((&stability, &explained), cohort)| NullStability {
            clusters: tried.consensus.clusters,
            cohort,
            stability,
            explained,
        })
    });
    let markers = markers.iter().zip(1..).flat_map(|(markers, subtype)| {
        markers.iter().map(move |&clustering::Marker { gene, auc, mean_weight, level_auc }| Marker {
            subtype,
            gene: &networks.genes()[gene],
            auc,
            mean_weight,
            level_auc,
        })
    });
    Ok(SubtypeTables {
        subtypes: subtypes.collect(),
        stability: stability.collect(),
        null_stability: nulls.collect(),
        consensus: Rows::from_matrix(consensus(networks, shown)?),
        markers: markers.collect(),
        ..SubtypeTables::default()
    })
}

/// Patients × patients, by cluster and from the most typical member.
fn consensus(networks: &Networks, consensus: &clustering::Consensus) -> Result<Matrix> {
    let clustering::Consensus { labels, membership, .. } = consensus;
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by(|&a, &b| labels[a].cmp(&labels[b]).then(membership[b].total_cmp(&membership[a])));
    let count = order.len().min(MOST_IN_CONSENSUS);
    let shown: Vec<usize> = (0..count).map(|k| order[k * order.len() / count]).collect();
    let cells = shown.par_iter().flat_map_iter(|&a| shown.iter().map(move |&b| consensus.together(a, b)));
    let samples = pick(networks.patients(), &shown);
    Matrix::new(samples.clone(), samples, cells.collect())
}

/// Sets so many `subtypes` against an outcome. The clustering never saw it, so these tests are not circular.
pub(super) fn add_outcome(
    results: &mut Results<SubtypeTables>,
    outcome: &Outcome,
    labels: &[usize],
    subtypes: usize,
) {
    let members = (0..subtypes)
        .map(|at| (at + 1, Vec::from_iter((0..labels.len()).filter(|&patient| labels[patient] == at))));
    match outcome {
        Outcome::Classes(classes) => {
            let cells = members.flat_map(|(subtype, members)| {
                classes.names.iter().enumerate().map(move |(label, class)| SubtypeClass {
                    subtype,
                    class,
                    patients: members.iter().filter(|&&at| classes.labels[at] == label).count(),
                })
            });
            results.tables.classes = cells.collect();
            results.say(Finding::ClassAgreement { index: adjusted_rand(labels, &classes.labels) });
        }
        Outcome::Survival(survival) => {
            let steps = members.filter(|(_, members)| !members.is_empty()).flat_map(|(subtype, members)| {
                let steps = KaplanMeier::new(&survival.subset(&members)).steps.into_iter();
                steps.map(move |step| CurveStep { subtype: Some(subtype), ..(&step).into() })
            });
            let test = log_rank(survival, labels);
            (results.tables.kaplan_meier, results.tables.log_rank) =
                (steps.collect(), [LogRankTest::from(&test)].into_iter().collect());
            results.say(Finding::SubtypeSurvival { p: test.p });
        }
    }
}
