//! `subtypes`: clusters of patients with like networks, if there are any.

mod outcome;
mod tables;

use oncograph_core::data::Table;
use oncograph_core::patient::Networks;
use oncograph_core::patient::subtypes::{
    Candidate, LEAST_STABILITY, MAX_P, Marker, PATIENTS_PER_CLUSTER, Subtypes, markers,
};
use oncograph_core::stats::mean;
use oncograph_core::{Observer, ensure};
use serde::Serialize;

use super::stored::Patients;
use crate::words::{count, list, probability};
use crate::{Analysis, Cohort, Job, Result};

const USUAL_MOST_CLUSTERS: usize = 8;
const MOST_CLUSTERS: usize = 20;

/// The options of [`subtypes`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Subtypes", about = None, long_about = None))]
pub struct SubtypeOptions {
    /// The greatest number of subtypes to try [default: 8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "K"))]
    pub max_clusters: Option<usize>,
    /// Split into this many subtypes, stable or not
    #[cfg_attr(feature = "cli", arg(long, value_name = "K"))]
    pub clusters: Option<usize>,
}

/// Clusters the patients by their networks, and sets the subtypes against the cohort's outcome if it has one.
///
/// Tables: `subtypes`, `stability`, `null_stability`, `consensus`, `markers`; and with subtypes and an outcome,
/// `classes`, or `log_rank` and `kaplan_meier`.
pub fn subtypes(
    networks: &Networks,
    cohort: &Cohort,
    options: &SubtypeOptions,
    job: &Job,
) -> Result<Analysis> {
    let (patients, forced) = (networks.patients().len(), options.clusters);
    ensure!(
        [forced, options.max_clusters].iter().flatten().all(|k| (2..=MOST_CLUSTERS).contains(k)),
        "give --clusters and --max-clusters as a number from 2 to {MOST_CLUSTERS}"
    );
    ensure!(
        forced.is_none_or(|k| k * PATIENTS_PER_CLUSTER <= patients),
        "--clusters needs {PATIENTS_PER_CLUSTER} patients for each cluster, and there are {patients}; ask for fewer"
    );
    let most = options.max_clusters.unwrap_or(USUAL_MOST_CLUSTERS).max(forced.unwrap_or(0));
    let known = cohort.study.has_outcome().then(|| Patients::with_outcome(networks, cohort)).transpose()?;

    job.reserve("subtypes", super::cost::of_networks(networks, "subtypes"))?;
    let found = Subtypes::find(networks, most, job.seed().branch("subtypes", 0), job)?;
    let shown = forced.map_or_else(|| found.best(), |k| &found.candidates[k - 2]);
    let chosen = (forced.is_some() || shown.is_stable()).then_some(&shown.consensus);
    let labels = chosen.map_or_else(|| vec![0; patients], |own| own.labels.clone());
    job.begin("Finding markers", 0);
    let marked = chosen.map(|_| markers(networks, &labels)).unwrap_or_default();
    let table = Table::new()
        .text("sample", networks.patients())
        .counts("subtype", labels.iter().map(|label| label + 1))
        .numbers("membership", (0..patients).map(|i| chosen.map_or(f64::NAN, |own| own.membership[i])))
        .numbers("component_1", found.components.iter().map(|point| point[0]))
        .numbers("component_2", found.components.iter().map(|point| point[1]));

    let tried = found.candidates.len() + 1;
    let opening = format!(
        "{}, clustered on {} into up to {tried} groups.",
        count(patients, "patient"),
        count(found.edges, "edge")
    );
    let unstable = format!("the {} subtypes of --clusters are no stable structure", shown.consensus.clusters);
    let analysis =
        Analysis::new("subtypes", &SubtypeOptions { max_clusters: Some(tried), clusters: forced }, job)
            .of(cohort)
            .with_summary([opening, verdict(shown, forced.is_some())])
            .with_summary(marked.iter().enumerate().map(|(k, own)| describe(networks, &labels, k, own)))
            .with_warnings((forced.is_some() && !shown.is_stable()).then_some(unstable))
            .with_table("subtypes", table)
            .with_table("stability", tables::stability(&found, chosen.map(|own| own.clusters)))
            .with_table("null_stability", tables::null_stability(&found))
            .with_table("consensus", tables::consensus(networks, &shown.consensus)?)
            .with_table("markers", tables::markers(networks, &marked));
    Ok(match known {
        Some(known) if marked.len() > 1 => outcome::add_to(analysis, cohort, &known, &labels),
        _ => analysis,
    })
}

fn verdict(shown: &Candidate, is_forced: bool) -> String {
    let k = shown.consensus.clusters;
    let evidence = format!(
        "stability {:.2}, against {:.2} in cohorts without clusters; p = {}",
        shown.consensus.stability,
        mean(&shown.null_stability),
        probability(shown.p)
    );
    match (shown.is_stable(), is_forced) {
        (true, _) => format!("{k} stable subtypes ({evidence})."),
        (false, true) => format!("{k} subtypes, as asked, with no stable structure ({evidence})."),
        (false, false) => format!(
            "There is no stable structure, so everyone is in subtype 1. The closest is {k} groups ({evidence}); stable ones need a stability of {LEAST_STABILITY} and p ≤ {MAX_P}. --clusters splits anyway."
        ),
    }
}

fn describe(networks: &Networks, labels: &[usize], subtype: usize, markers: &[Marker]) -> String {
    let size = count(labels.iter().filter(|&&label| label == subtype).count(), "patient");
    let genes = list(markers.iter().take(5).map(|marker| &networks.genes()[marker.gene]), 5);
    format!("  {}: {size}, marked by the edges of {genes}.", subtype + 1)
}
