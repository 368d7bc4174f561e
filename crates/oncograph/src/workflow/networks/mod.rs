//! `networks`: each patient's network, and the group network.

mod background;
mod build;
mod results;
mod top;
pub(super) mod trust;

use oncograph_core::data::Matrix;
use oncograph_core::patient::{Method, Reference};
use oncograph_core::prep::{Filter, Unusable};
use oncograph_core::{Observer, ensure};
use serde::Serialize;

pub use self::background::Background;
pub(super) use self::background::measured_pairs;
use self::build::Built;
use self::top::Top;
use super::enrichment::Enrichment;
use super::graph_tables::{DEFAULT_MIN_R, with_edges};
use crate::cohort::{Layer, Role};
use crate::words::count;
use crate::{Analysis, Cohort, Job, Result, Table};

const DEFAULT_TOP_EDGES: usize = 10_000;
const MOST_TOP_EDGES: usize = 10_000_000;

/// What an edge's weight is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NetworkMethod {
    /// The change in |r| when the patient is added to the normals (Lee et al. 2020)
    Delta,
    /// The signed change in r (Liu et al. 2016)
    Ssn,
    /// The patient's share of the cohort's r; needs no normals (Kuijjer et al. 2019)
    Lioness,
    /// The cohort's r, moved by counting the patient twice; needs no normals (Chen et al. 2023)
    Sweet,
    /// A Bayesian estimate of the patient's own r; needs no normals (Saha et al. 2024)
    Bonobo,
}

impl From<NetworkMethod> for Method {
    fn from(method: NetworkMethod) -> Self {
        [Self::Delta, Self::Ssn, Self::Lioness, Self::Sweet, Self::Bonobo][method as usize]
    }
}

/// The settings of [`networks`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Networks", about = None, long_about = None))]
pub struct NetworkOptions {
    /// The gene pairs to score: cancer (correlated in tumours and not in normals), pooled (correlated in both
    /// together and not in normals), string (protein interactions, or those of --ppi), all, or an edge list
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "cancer|pooled|string|all|FILE", default_value = "cancer")
    )]
    pub background: Background,
    /// The |r| above which a pair is correlated, for the cancer and pooled backgrounds [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    pub min_r: Option<f64>,
    /// An edge's weight [default: delta; in `run` without normals, lioness]
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub method: Option<NetworkMethod>,
    /// The number of strongest edges that are listed for --background all [default: 10,000]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top_edges: Option<usize>,
    /// Write the group network as GraphML even if it has more than 50,000 edges
    #[cfg_attr(feature = "cli", arg(long))]
    pub graphml: bool,
    /// The patients and the reference were measured together, although they differ as two batches do
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "cli", arg(long))]
    pub same_batch: bool,
}

/// Builds the patients' networks, stores them, and summarises them by edge, gene, pathway and patient.
pub fn networks(cohort: &Cohort, options: &NetworkOptions, job: &Job) -> Result<Analysis> {
    let enrichment = Enrichment::new(cohort)?;
    summarise(cohort, build(cohort, options, job)?, &enrichment, options, job)
}

/// Like [`networks`] for a cohort that has no further use, whose memory then serves the results.
pub fn into_networks(mut cohort: Cohort, options: &NetworkOptions, job: &Job) -> Result<Analysis> {
    let enrichment = Enrichment::new(&cohort)?;
    let built = build(&cohort, options, job)?;
    cohort.layers.iter_mut().for_each(|layer| layer.values = Matrix::default());
    summarise(&cohort, built, &enrichment, options, job)
}

/// Whether the cohort has expression, and neither enough normals nor a reference that the user named.
pub(super) fn lacks_normals(cohort: &Cohort) -> bool {
    let is_named = cohort.study.reference.is_some() || cohort.study.reference_where.is_some();
    let too_few = |layer| cohort.select(Role::Reference, &[layer]).used.len() < Reference::MIN_SAMPLES;
    !is_named && cohort.expression("networks").is_ok_and(too_few)
}

fn build(cohort: &Cohort, options: &NetworkOptions, job: &Job) -> Result<Built> {
    let background = &options.background;
    ensure!(
        options.min_r.is_none() || background.is_learned(),
        "--min-r has no effect on the background `{background}`; leave it out, or use cancer or pooled"
    );
    if let Some(top) = options.top_edges {
        let stored = cohort.stored_reference.as_ref();
        ensure!(
            stored.map_or(*background == Background::All, |(networks, _)| networks.has_all_pairs()),
            "--top-edges has no effect without --background all; leave it out"
        );
        ensure!(
            (1..=MOST_TOP_EDGES).contains(&top),
            "--top-edges is {top}; give a number from 1 to {MOST_TOP_EDGES}"
        );
    }
    job.reserve("networks", super::cost::bytes(cohort, "networks"))?;
    match &cohort.stored_reference {
        Some(stored) => build::against_stored(cohort, stored, options),
        None => build::fresh(cohort, options, job),
    }
}

fn summarise(
    cohort: &Cohort,
    built: Built,
    enrichment: &Enrichment,
    options: &NetworkOptions,
    job: &Job,
) -> Result<Analysis> {
    let Built { networks, origin, samples, features } = built;
    job.reserve(
        &format!("scoring {}", count(networks.size(), "edge")),
        super::cost::of_networks(&networks, "networks"),
    )?;
    let top_edges = networks.has_all_pairs().then(|| options.top_edges.unwrap_or(DEFAULT_TOP_EDGES));
    let (networks, group) = match top_edges {
        Some(keep) => networks.into_all_pairs(keep, job)?,
        None => networks.group(job).map(|group| (networks, group))?,
    };

    job.begin("Summarising", 0);
    let for_edges = || {
        let summary = results::summary(&networks, &group, &origin.background);
        (results::all_edges(&networks, &group), summary, results::subnetwork(&networks, &group))
    };
    let for_genes = || {
        let members = enrichment.members(networks.genes());
        let checks = (results::pathways(&networks, &members), networks.calibration(job.seed()));
        let top = Top::new(&networks, &group, &members);
        (results::genes(&networks, &group, |_| true), top, members, checks)
    };
    let (
        (edges, summary, (consistent_edges, consistent_genes)),
        (genes, top, members, (pathways, calibration)),
    ) = rayon::join(for_edges, for_genes);
    let is_learned = options.background.is_learned() && cohort.stored_reference.is_none();
    let min_r = is_learned.then(|| options.min_r.unwrap_or(DEFAULT_MIN_R));
    let analysis = Analysis::new("networks", &NetworkOptions { min_r, top_edges, ..options.clone() }, job)
        .parameters(&serde_json::json!({ "method": networks.method(), "background": origin.background }))
        .of(cohort)
        .with_summary(summary)
        .with_table("group_genes", genes.clone())
        .with_table("degree", Table::from_matrix("gene", group.degrees))
        .with_table("pathway_scores", pathways?)
        .with_table("samples", samples.table(cohort))
        .with_table("features", features);
    let analysis = trust::add_calibration(analysis, &networks, calibration?.as_ref());
    let analysis =
        top.add_to(analysis, networks.genes(), enrichment, &members).with_networks(networks, origin);
    let analysis = with_edges(analysis, "group_edges", edges, Some(genes), options.graphml);
    Ok(with_edges(analysis, "subnetwork", consistent_edges, Some(consistent_genes), options.graphml))
}

/// The rows that pass the filter in all samples and have a correlation in the reference, and the others with
/// their reason. A background that is learned from the patients also needs most of their values.
pub(super) fn usable_genes(
    layer: &Layer,
    patients: &[usize],
    normals: &[usize],
    learned: bool,
) -> (Vec<usize>, Vec<(usize, String)>) {
    let (mut rows, dropped) = layer.usable_rows(&[patients, normals].concat(), Filter::FOR_CORRELATIONS);
    let mut dropped: Vec<_> = dropped.into_iter().map(|(row, reason)| (row, reason.to_string())).collect();
    let mostly_present = Filter::PLAIN;
    let judge = |samples| mostly_present.apply(&layer.values, &layer.columns(samples));
    // A tenth of all samples can be half of the patients only if those are few.
    let (in_normals, in_patients) =
        (judge(normals), (learned && patients.len() < normals.len()).then(|| judge(patients)));
    rows.retain(|&row| {
        let reason = match (in_normals[row], in_patients.as_ref().and_then(|verdicts| verdicts[row])) {
            (Some(Unusable::Constant), _) => "constant in the reference",
            (Some(Unusable::Absent), _) => "missing in most of the reference",
            (_, Some(Unusable::Absent)) => "missing in most patients",
            _ => return true,
        };
        dropped.push((row, reason.into()));
        false
    });
    (rows, dropped)
}
