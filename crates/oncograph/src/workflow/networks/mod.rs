//! `networks`: each patient's network against a reference of normal samples, and the group network.

mod background;
mod results;
mod top;

use oncograph_core::data::pick;
use oncograph_core::patient::{Networks, Reference};
use oncograph_core::prep::{Filter, Unusable};
use oncograph_core::{Observer, ensure};
use serde::Serialize;

pub use self::background::Background;
pub(super) use self::background::measured_pairs;
use self::top::Top;
use super::enrichment::Enrichment;
use super::features::feature_table;
use super::graph_tables::{DEFAULT_MIN_R, with_edges};
use crate::cohort::{Layer, Role};
use crate::words::count;
use crate::{Analysis, Cohort, Job, Result, Table};

/// With fewer reference samples, a correlation near 0 has a standard error above 0.23.
const SMALL_REFERENCE: usize = 20;

/// What an edge's weight is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NetworkMethod {
    /// The change in |r| when the patient is added to the reference (Lee et al. 2020)
    #[default]
    Delta,
}

/// The settings of [`networks`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Networks", about = None, long_about = None))]
pub struct NetworkOptions {
    /// The gene pairs to score: cancer (correlated in tumours and not in normals), pooled (correlated in both
    /// together and not in normals), string (protein interactions, or those of --ppi), or an edge list
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "cancer|pooled|string|FILE", default_value = "cancer")
    )]
    pub background: Background,
    /// The |r| above which a pair is correlated, for the cancer and pooled backgrounds [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    pub min_r: Option<f64>,
    /// An edge's weight
    #[cfg_attr(feature = "cli", arg(long, default_value = "delta", ignore_case = true))]
    pub method: NetworkMethod,
    /// Write the group network as GraphML even if it has more than 50,000 edges
    #[cfg_attr(feature = "cli", arg(long))]
    pub graphml: bool,
}

/// Builds the patients' networks, stores them, and summarises them by edge, gene and patient.
pub fn networks(cohort: &Cohort, options: &NetworkOptions, job: &Job) -> Result<Analysis> {
    let background = &options.background;
    ensure!(
        options.min_r.is_none() || background.is_learned(),
        "--min-r has no effect on the background `{background}`; leave it out, or use cancer or pooled"
    );
    let min_r = options.min_r.unwrap_or(DEFAULT_MIN_R);
    let layer = cohort.expression("networks")?;
    let (patients, normals) = (cohort.patients(&[layer])?, cohort.select(Role::Reference, &[layer]));
    let size = normals.used.len();
    ensure!(
        size >= Reference::MIN_SAMPLES,
        "{} has {}, and networks need at least {}; name the normal samples with --reference FILE or \
         --reference-where COLUMN=VALUE, or keep TCGA's (barcodes with -11) in the matrix",
        layer.path.display(),
        if size == 0 { "no normal samples".into() } else { count(size, "normal sample") },
        Reference::MIN_SAMPLES
    );
    ensure!(
        patients.used.len() >= 3 || !background.is_learned(),
        "the {background} background needs at least 3 patients, and there are {}; use --background string",
        patients.used.len()
    );
    let (rows, dropped) = usable_genes(layer, &patients.used, &normals.used, background.is_learned());
    ensure!(
        rows.len() >= 2,
        "{}: fewer than 2 genes are detected in 90% of the samples and vary among the normals; give genes in rows",
        layer.path.display()
    );

    let enrichment = Enrichment::new(cohort)?;
    let reference = Reference::fit(layer.values.select(&rows, &layer.columns(&normals.used)))?;
    let columns = layer.columns(&patients.used);
    let pairs = background.pairs(cohort, &reference, || layer.values.select(&rows, &columns), min_r, job)?;
    job.begin("Comparing with the reference", 0);
    let networks =
        Networks::build(&reference, &pairs, |genes| layer.values.select(&pick(&rows, genes), &columns))?;
    let group = networks.group(job)?;

    job.begin("Summarising", 0);
    let (edges, (summary, genes, (consistent_edges, consistent_genes))) = rayon::join(
        || results::all_edges(&networks, &group),
        || {
            let summary = results::summary(&networks, &group, background);
            (summary, results::genes(&networks, &group, |_| true), results::subnetwork(&networks, &group))
        },
    );
    let top = Top::new(&networks, &group);
    let small = format!(
        "the reference has only {}, so its correlations, and with them the classes of edges, are uncertain",
        count(size, "sample")
    );
    let recorded = NetworkOptions { min_r: background.is_learned().then_some(min_r), ..options.clone() };
    let analysis = Analysis::new("networks", &recorded, job)
        .of(cohort)
        .with_summary(summary)
        .with_warnings((size < SMALL_REFERENCE).then_some(small))
        .with_table("group_genes", genes.clone())
        .with_table("degree", Table::from_matrix("gene", group.degrees))
        .with_table("samples", patients.union(&normals, cohort).table(cohort))
        .with_table("features", feature_table([(layer, dropped)]))
        .with_networks(networks);
    let analysis = top.add_to(analysis, &enrichment);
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
    let mostly_present = Filter { max_absent: Filter::FOR_TESTS, zero_is_absent: false };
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
