//! `propagate`: seed genes spread over the network of all layers, and each gene tested against random seeds.

mod inputs;
mod known;
mod lists;
mod patients;
mod results;
mod validation;

use std::path::PathBuf;

use oncograph_core::Error::Invalid;
use oncograph_core::patient::propagation::{Network, TOP_SHARE, top_share};
use oncograph_core::stats::ascending;
use oncograph_core::{Observer, ensure};
use serde::Serialize;

pub(super) use self::inputs::Inputs;
use self::lists::GeneList;
use self::patients::PatientSeeds;
use self::validation::Validation;
use super::enrichment::{Enrichment, JointTest, Ranking};
use super::networks::{Background, NetworkOptions, networks};
use crate::error::invalid;
use crate::{Analysis, Cohort, Error, Job, Result};

/// The share of the group network's genes that Lee et al. take as seeds.
pub(super) const DEFAULT_SEED_RATIO: f64 = 0.05;
const DEFAULT_RANDOM_SETS: usize = 1000;
const DEFAULT_PATIENT_GENES: usize = 100;
/// Fewer leave no tail to fit; the most take 1.6 GB for 20,000 genes.
const RANDOM_SETS: std::ops::RangeInclusive<usize> = 100..=10_000;

/// The settings of a propagation that [`propagate`] and [`run`](super::run) share.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Propagation", about = None, long_about = None))]
pub struct PropagationOptions {
    /// The seed genes: one on each line, or a table with a column named gene or symbol [default: the group
    /// network's genes with the highest mean ΔPCC]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub seeds: Option<PathBuf>,
    /// The share of the group network's genes that are seeds [default: 0.05]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SHARE"))]
    pub seed_ratio: Option<f64>,
    /// The random seed sets behind each gene's p, from 100 to 10,000
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = DEFAULT_RANDOM_SETS))]
    pub random_sets: usize,
    /// Leave each seed out in turn, for seed ratios 0.01 to 0.09, on all layers and on each alone
    #[cfg_attr(feature = "cli", arg(long))]
    pub validate: bool,
    /// Genes known from elsewhere, such as drivers, to measure how well they are recovered
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub known: Option<PathBuf>,
    /// Also propagate each patient's own most changed genes, and list the genes that lie closest to them
    #[cfg_attr(feature = "cli", arg(long))]
    pub per_patient: bool,
    /// The length of each patient's list [default: 100]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub patient_genes: Option<usize>,
    /// Also write the edges of the network of all layers, which may be millions
    #[cfg_attr(feature = "cli", arg(long))]
    pub write_network: bool,
}

impl Default for PropagationOptions {
    fn default() -> Self {
        let random_sets = DEFAULT_RANDOM_SETS;
        Self {
            seeds: None,
            seed_ratio: None,
            random_sets,
            validate: false,
            known: None,
            per_patient: false,
            patient_genes: None,
            write_network: false,
        }
    }
}

/// The settings of [`propagate`].
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Propagation", about = None, long_about = None))]
pub struct PropagateOptions {
    /// The background of the group network that gives the seeds, as in `networks` [default: cancer]
    #[cfg_attr(feature = "cli", arg(long, value_name = "cancer|pooled|string|FILE"))]
    pub background: Option<Background>,
    /// The |r| above which a pair is in that background [default: 0.8]
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    pub min_r: Option<f64>,
    /// The patients and the reference were measured together, although they differ as two batches do
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(feature = "cli", arg(long))]
    pub same_batch: bool,
    /// The propagation itself.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub propagation: PropagationOptions,
}

/// Scores every gene by how close it lies to the seeds, over all of the cohort's layers.
pub fn propagate(cohort: &Cohort, options: &PropagateOptions, job: &Job) -> Result<Analysis> {
    let PropagateOptions { background, min_r, same_batch, propagation } = options;
    ensure!(
        propagation.seeds.is_none() || (background.is_none() && min_r.is_none() && !same_batch),
        "--background, --min-r and --same-batch are for the group network that gives the seeds; leave them out, or leave out --seeds"
    );
    let plan = Plan::new(cohort, propagation, job)?;
    if propagation.seeds.is_some() {
        return plan.run(None, job);
    }
    let chosen = NetworkOptions {
        background: background.clone().unwrap_or_default(),
        min_r: *min_r,
        same_batch: *same_batch,
        ..Default::default()
    };
    let group = networks(cohort, &chosen, job).map_err(|error| match error {
        Error::Core(Invalid(reason)) => {
            invalid(format!("without --seeds, the seeds come from the group network: {reason}"))
        }
        other => other,
    })?;
    Ok(plan.run(Some(&group), job)?.after(group).parameters(&chosen))
}

/// A propagation whose options and files have been checked.
pub(super) struct Plan<'a> {
    cohort: &'a Cohort,
    options: PropagationOptions,
    inputs: Inputs<'a>,
    seeds: Option<GeneList>,
    known: Option<GeneList>,
    enrichment: Enrichment,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &PropagationOptions, job: &Job) -> Result<Self> {
        let (ratio, sets) = (options.seed_ratio.unwrap_or(DEFAULT_SEED_RATIO), options.random_sets);
        ensure!(
            ratio > 0.0 && ratio < 1.0,
            "--seed-ratio is {ratio}; give a share above 0 and below 1, such as 0.05"
        );
        ensure!(RANDOM_SETS.contains(&sets), "--random-sets is {sets}; give a number from 100 to 10,000");
        ensure!(
            options.seeds.is_none() || options.seed_ratio.is_none(),
            "--seed-ratio has no effect on the genes of --seeds; leave one of them out"
        );
        ensure!(
            options.seeds.is_none() || !options.per_patient,
            "--per-patient takes each patient's seeds from their own network; leave it out, or leave out --seeds"
        );
        ensure!(
            options.per_patient || options.patient_genes.is_none(),
            "--patient-genes has no effect without --per-patient; add that, or leave it out"
        );
        ensure!(options.patient_genes != Some(0), "--patient-genes is 0; give 1 or more");
        let patient_genes =
            options.per_patient.then(|| options.patient_genes.unwrap_or(DEFAULT_PATIENT_GENES));
        job.reserve("propagate", super::cost::bytes(cohort, "propagate"))?;
        job.begin("Matching genes", 0);
        let (inputs, seed_ratio) = (Inputs::new(cohort)?, options.seeds.is_none().then_some(ratio));
        let scored = inputs.layers[0].features();
        let read = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| GeneList::read(cohort, path, &scored)).transpose()
        };
        let (seeds, known) = (read(&options.seeds)?, read(&options.known)?);
        Ok(Self {
            cohort,
            options: PropagationOptions { seed_ratio, patient_genes, ..options.clone() },
            inputs,
            seeds,
            known,
            enrichment: Enrichment::new(cohort)?,
        })
    }

    /// `group` holds the results of `networks`, which give the seeds unless the user did.
    pub fn run(self, group: Option<&Analysis>, job: &Job) -> Result<Analysis> {
        let Self { cohort, options, inputs, .. } = &self;
        let ratio = options.seed_ratio.unwrap_or(f64::NAN);
        let (list, patients) = (self.seeds_at(ratio, group)?, results::patients(cohort));
        job.begin("Building the network", 0);
        let network = Network::fit(&inputs.omics, &patients.used, job)?;
        let genes = inputs.ids(network.genes());
        let seeds = list.require(&genes)?;
        let known = self.known.as_ref().map(|list| list.require(&genes)).transpose()?;
        let own_seeds = options.per_patient.then(|| PatientSeeds::new(group, &genes, ratio)).transpose()?;

        let members = self.enrichment.members(&genes);
        let groups: Vec<Vec<usize>> = members.iter().map(|(_, genes)| genes.clone()).collect();
        let tests = network.test(&seeds.found, &groups, options.random_sets, job.seed(), job)?;
        let validate = || Validation::new(inputs, &network, &self.validated_seeds(ratio, group)?, job);
        let validation = options.validate.then(validate).transpose()?;
        job.begin("Summarising", 0);
        let (scores, finding) = results::scores(inputs, &network, &seeds.found, &tests);
        let recover =
            |known: &lists::Matched| known::recovery(cohort, inputs, &network, &tests, &known.found);
        let recovery = known.as_ref().map(recover).transpose()?;

        let mut analysis = Analysis::new("propagate", options, job)
            .of(cohort)
            .with_summary([results::describe(cohort, inputs, &network), finding])
            .with_warnings(seeds.warning("seed"))
            .with_warnings(results::saturation(inputs, &network, &seeds.found))
            .with_warnings(known.as_ref().and_then(|known| known.warning("known gene")))
            .with_table("scores", scores)
            .with_table(
                "absent_genes",
                lists::absent_table(&[("seeds", Some(&seeds)), ("known", known.as_ref())]),
            )
            .with_table("samples", patients.table(cohort))
            .with_table("features", results::features(cohort, inputs));
        let ranks = results::as_numbers(&tests.ranks);
        let ranking =
            Ranking { genes: &genes, order: &ascending(&ranks), top: top_share(&ranks, TOP_SHARE).len() };
        let joint =
            JointTest { column: "p_random_seeds", p: tests.group_p, draws: Some(options.random_sets) };
        analysis = self.enrichment.add_to(analysis, &members, ranking, Some(joint));
        if let Some(validation) = validation {
            analysis = validation.add_to(analysis, ratio);
        }
        if let Some((table, sentence)) = recovery {
            analysis = analysis.with_table("known", table).with_summary([sentence]);
        }
        if let Some((own_seeds, top)) = own_seeds.zip(options.patient_genes) {
            analysis = own_seeds.add_to(analysis, (&network, &genes), (options.random_sets, top), job)?;
        }
        if options.write_network {
            analysis = analysis.with_table("network", results::edges(inputs, &network));
        }
        Ok(analysis)
    }

    fn seeds_at(&self, ratio: f64, group: Option<&Analysis>) -> Result<GeneList> {
        match (&self.seeds, group) {
            (Some(list), _) => Ok(list.clone()),
            (None, Some(group)) => GeneList::from_networks(group, ratio),
            (None, None) => Err(invalid(
                "there is no group network of ΔPCC against normals to take seeds from; give --seeds",
            )),
        }
    }

    /// The user's seeds, or those of the paper's nine ratios and of the one in use.
    fn validated_seeds(&self, ratio: f64, group: Option<&Analysis>) -> Result<Vec<(f64, GeneList)>> {
        let published = (1..=9).map(|percent| f64::from(percent) / 100.0).filter(|_| self.seeds.is_none());
        let mut ratios: Vec<f64> = published.filter(|&other| other != ratio).chain([ratio]).collect();
        ratios.sort_by(f64::total_cmp);
        ratios.into_iter().map(|ratio| Ok((ratio, self.seeds_at(ratio, group)?))).collect()
    }
}
