//! `evaluate`: how well each model predicts patients that it has not seen.

mod agreement;
mod chosen;
mod default;
mod gains;
mod given_folds;
pub(super) mod models;
mod network;
mod overlap;
mod patients;
mod results;
mod rounds;
mod stored;

use std::collections::BTreeSet;
use std::path::PathBuf;

use oncograph_core::data::{Outcome, Response, Table};
use oncograph_core::learn::folds::{Split, check_enough};
use oncograph_core::learn::metrics::can_be_scored;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::pathway::{Evidence, Model, Omics, Stability};
use oncograph_core::{Observer, ensure};
use serde::{Deserialize, Serialize};

use self::default::{DefaultModel, Part};
use self::given_folds::given_splits;
pub(super) use self::models::DEFAULT;
use self::results::Results;
use self::rounds::{Data, Round};
use super::design::{Design, WalkOptions};
use super::pathway_genes::pathway_genes;
use super::shards::Portion;
use super::{cost, risk};
use crate::{Analysis, Cohort, Job, Result};

/// Repeats and permutations past this would run for days.
const MOST_ROUNDS: usize = 10_000;
/// Ten times the paper's largest autoencoder.
const MOST_HIDDEN: usize = 2000;

/// What may be learned from whom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Protocol {
    /// Everything is learned from the training patients of each fold
    Nested,
    /// As Kim et al. did, which leaks and scores high on shuffled outcomes too
    Published,
}

/// The options of [`evaluate`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Evaluation", about = None, long_about = None))]
pub struct EvaluateOptions {
    /// `all`, or some of: default, idrw, idrw-anti, idrw-da, drw-LAYER, drw-concat, genes-LAYER, mean, median; the controls clinical, genes and rewired always run [default: default,idrw]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub models: Vec<String>,
    /// Folds in each repeat
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().folds))]
    pub folds: usize,
    /// Repeats, each with new folds
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().repeats))]
    pub repeats: usize,
    /// Clinical columns that give the folds, one column for each repeat
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub split_by: Vec<String>,
    /// Also score this many shuffles of the outcome, for the level of chance and a p
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().permutations))]
    pub permutations: usize,
    /// What may be learned from whom
    #[cfg_attr(feature = "cli", arg(long, default_value = "nested", ignore_case = true))]
    pub protocol: Protocol,
    /// Keep the N best-ranked pathways or genes, in place of the greedy search
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    /// Hidden units in the autoencoder of idrw-da
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().hidden))]
    pub hidden: usize,
    /// The model whose top pathways give the gene network, and one to compare its pathways with [default: idrw-da,idrw, as far as they are evaluated]
    #[cfg_attr(feature = "cli", arg(long, value_name = "A,B", value_delimiter = ','))]
    pub describe: Vec<String>,
    /// A table with the columns gene, disease and perhaps score, to join to the network's hubs and methylated genes
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub diseases: Option<PathBuf>,
    /// How genes are tested and the graph is walked.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub walk: WalkOptions,
}

impl Default for EvaluateOptions {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            folds: 5,
            repeats: 10,
            split_by: Vec::new(),
            permutations: 0,
            protocol: Protocol::Nested,
            top: None,
            hidden: 200,
            describe: Vec::new(),
            diseases: None,
            walk: WalkOptions::default(),
        }
    }
}

/// Cross-validates models on the same folds.
///
/// Tables: `metrics`, `fold_metrics`, `gains`, `predictions`, `selected`, `samples`; for survival `kaplan_meier`,
/// `log_rank` and `calibration`. The default model adds `contributions`, `risk_parts` and `drivers`. Models of pathways add
/// `selected_pathways`, `pathway_genes`, `network_*`, `overlap*`, and as they apply `disease_genes` and `autoencoder_*`.
pub fn evaluate(cohort: &Cohort, options: &EvaluateOptions, job: &Job) -> Result<Analysis> {
    Plan::new(cohort, options, job)?.run(&Portion::Whole, job)
}

pub(super) struct Plan<'a> {
    design: Design<'a>,
    options: &'a EvaluateOptions,
    response: Response,
    /// What the clinical model learns from, in words.
    covariates: String,
    /// Those of `models`, then the default model's if it runs.
    names: Vec<String>,
    models: Vec<Model>,
    /// The days at which survival predictions are judged.
    horizons: Vec<f64>,
    splits: Vec<Split>,
    /// Positions in `models`: that of the gene network, then the one that it is compared with.
    described: Vec<usize>,
    diseases: Option<network::Diseases>,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &'a EvaluateOptions, job: &Job) -> Result<Self> {
        ensure!((1..=MOST_ROUNDS).contains(&options.repeats), "--repeats must be from 1 to {MOST_ROUNDS}");
        ensure!(options.permutations <= MOST_ROUNDS, "--permutations must be at most {MOST_ROUNDS}");
        ensure!(options.top.is_none_or(|top| (1..=200).contains(&top)), "--top must be from 1 to 200");
        ensure!(
            options.top.is_none() || options.protocol == Protocol::Nested,
            "--protocol published has its own search; leave out --top"
        );
        ensure!((1..=MOST_HIDDEN).contains(&options.hidden), "--hidden must be from 1 to {MOST_HIDDEN}");
        let requested = models::requested(&options.models, options.protocol == Protocol::Published)?;
        let scope = models::scope(&requested);
        let design = Design::new(cohort, &options.walk, scope, &options.split_by)?;
        let response = design.require_response("evaluate")?.clone();
        let (mut names, models): (Vec<_>, Vec<_>) =
            models::with_controls(&requested, &design, options.hidden)?.into_iter().unzip();
        let described = models::described(&options.describe, &names, &models)?;
        ensure!(
            options.diseases.is_none() || !described.is_empty(),
            "--diseases needs a model of pathways; add one, such as idrw, to --models"
        );
        let diseases =
            options.diseases.as_ref().map(|path| network::read_diseases(&design, path)).transpose()?;
        let splits = if options.split_by.is_empty() {
            check_enough(&response, options.folds)?;
            let splits = Split::stratified(&response, options.folds, options.repeats, job.seed());
            ensure!(
                splits.iter().any(|split| can_be_scored(&response.outcome.subset(&split.test))),
                "none of {} folds has patients with different outcomes to compare; lower --folds",
                options.folds
            );
            splits
        } else {
            given_splits(&design, &response, &options.split_by)?
        };
        names.extend(scope.has_every_layer.then(|| DEFAULT.to_owned()));
        let horizons =
            if let Outcome::Survival(survival) = &response.outcome { horizons(survival) } else { Vec::new() };
        let covariates = risk::predictors(&design)?.join(" and ");
        Ok(Self {
            design,
            options,
            response,
            covariates,
            names,
            models,
            horizons,
            splits,
            described,
            diseases,
        })
    }

    pub fn run(self, portion: &Portion, job: &Job) -> Result<Analysis> {
        let (cohort, is_published) = (self.design.cohort, self.options.protocol == Protocol::Published);
        job.reserve(
            "evaluate",
            cost::bytes(cohort, if self.position(DEFAULT).is_some() { "evaluate" } else { "pathways" }),
        )?;
        job.begin("Preparing the folds", 0);
        let (omics, others) = (self.design.omics(), self.design.other_layers());
        let layers =
            self.position(DEFAULT).map(|_| risk::layers(&self.design, &omics, &others)).transpose()?;
        let default = layers.map(|layers| DefaultModel {
            layers,
            pathways: risk::pathways(&self.design, &omics),
            parts: Part::all(&self.design),
        });
        let default = default.as_ref();
        let data = Data { plan: &self, omics: &omics, default };
        let folds = portion.units(
            ("folds", self.splits.len()),
            (cohort, job),
            |split, fold| data.is_fold(split, fold),
            |own| data.folds(own, job),
        )?;
        let shuffles = portion.units(
            ("shuffles", self.shuffles()),
            (cohort, job),
            |_, own| data.is_shuffle(own),
            |own| data.shuffles(own, job),
        )?;
        let Some((folds, shuffles)) = folds.zip(shuffles) else { return Ok(portion.stored(cohort, job)) };
        let results = Results::new(&self, Round::new(self.response.clone(), &self.splits, folds), shuffles);
        let unadjusted = self.response.unadjusted();
        let on_everyone = (!self.described.is_empty()).then(|| {
            job.begin("Describing the chosen pathways", 0);
            Evidence::fit(&omics, Some(&unadjusted), &omics.complete(&unadjusted.everyone()))
        });
        let stability = on_everyone
            .as_ref()
            .filter(|_| self.models.iter().any(|model| matches!(model, Model::Autoencoded(..))))
            .map(|evidence| {
                Stability::measure(
                    evidence,
                    &unadjusted,
                    &self.design.settings,
                    self.options.hidden,
                    job.seed(),
                    job,
                )
            })
            .transpose()?;
        let leak = "the published protocol lets the test patients choose the genes and pathways, so its scores do not hold for new patients; compare each with its score on shuffled outcomes";
        let mut analysis = Analysis::new("evaluate", self.options, job)
            .of(self.design.cohort)
            .with_summary(results.summary())
            .with_warnings(is_published.then(|| leak.to_owned()))
            .with_table("metrics", results.metrics())
            .with_table("fold_metrics", results.fold_metrics())
            .with_table("gains", results.gains(default))
            .with_table("predictions", results.predictions())
            .with_table("selected", results.selected())
            .with_table("samples", self.marked(self.design.selection.table(self.design.cohort)));
        let mut tables = results.survival_tables();
        if let Some(default) = default {
            tables.push(("contributions", results.contributions(default)));
            tables.extend(results.explanations(default));
        }
        analysis =
            tables.into_iter().fold(analysis, |analysis, (name, table)| analysis.with_table(name, table));
        if let Some(stability) = &stability {
            analysis = agreement::with_agreement(analysis, &self, stability);
        }
        if let Some(evidence) = &on_everyone {
            analysis = self.with_description(analysis, &omics, evidence, &results.observed);
        }
        Ok(analysis)
    }

    /// Adds the tables on what the models of pathways chose. They describe all patients, and feed no prediction.
    fn with_description(
        &self,
        analysis: Analysis,
        omics: &Omics,
        evidence: &Evidence,
        round: &Round,
    ) -> Analysis {
        let chosen = chosen::chosen_pathways(self, &round.predictions, evidence);
        let pathways: BTreeSet<usize> = chosen.iter().flatten().map(|own| own.pathway).collect();
        let weights = evidence.walk(&omics.all_layers(), &self.design.settings);
        let analysis = analysis
            .with_table("selected_pathways", self.marked(chosen::chosen_table(self, &chosen)))
            .with_table(
                "pathway_genes",
                self.marked(pathway_genes(&self.design, evidence, &weights, pathways)),
            );
        let (first, last) = (self.described[0], self.described[self.described.len() - 1]);
        let analysis = overlap::with_overlap(analysis, self, &chosen, [first, last]);
        network::with_network(analysis, self, omics, &self.names[first], &chosen[first])
    }

    /// The position of a model in `names`.
    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| own == name)
    }

    /// The positions of all models, the default first.
    fn in_order(&self) -> impl Iterator<Item = usize> + use<> {
        (self.models.len()..self.names.len()).chain(0..self.models.len())
    }

    /// Every table says which protocol it came from, since a table travels without its folder.
    fn marked(&self, table: Table) -> Table {
        let name = if self.options.protocol == Protocol::Published { "published" } else { "nested" };
        let rows = table.rows();
        table.text("protocol", std::iter::repeat_n(name, rows))
    }
}
