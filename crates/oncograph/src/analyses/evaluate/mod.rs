//! `evaluate`: how well each model predicts patients that it has not seen.

mod agreement;
mod chosen;
mod given_folds;
mod network;
mod overlap;
mod results;

use std::collections::BTreeSet;

use oncograph_core::data::{Outcome, Response};
use oncograph_core::learn::folds::{Split, check_enough};
use oncograph_core::learn::metrics::can_be_scored;
use oncograph_core::learn::survival_metrics::horizons;
use oncograph_core::pathway::{GeneStatistics, Model, Stability};
use oncograph_core::validation::{CrossValidation, DefaultModel, Part, Performance, Search};
use oncograph_core::{Observer, Result, choices, ensure, require};
use oncograph_io::Input;
use oncograph_io::words::count;
use oncograph_results::schema::Tables;
use oncograph_results::tables::{CONTROLS, DEFAULT_MODEL, EvaluateTables, Validation};
use oncograph_results::{Kind, Methods, Results, Work};

use self::given_folds::given_splits;
use super::Walk;
use crate::analyses::shared::graph_tables::attach_graphml;
use crate::analyses::shared::methods::{about, model_knowledge};
use crate::analyses::shared::models::{requested, scope, with_controls};
use crate::analyses::shared::pathway_genes::pathway_genes;
use crate::analyses::shared::pathway_inputs::PathwayInputs;
use crate::analyses::shared::risk::{predictors, risk_layers};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::{choice_settings, settings};
use crate::study::Study;

/// Repeats and permutations past this would run for days.
const MOST_ROUNDS: usize = 10_000;
/// Ten times the paper's largest autoencoder.
const MOST_HIDDEN: usize = 2000;

choices! {
    /// What may be learned from whom.
    pub enum Protocol {
        /// Everything is learned from the training patients of each fold
        Nested = "nested",
        /// As Kim et al. did, which leaks and scores high on shuffled outcomes too
        Published = "published",
    }
}
choice_settings!(Protocol);

settings! {
    /// Cross-validate models that predict the outcome
    pub struct Evaluate: "Evaluation" {
        /// `all`, or some of: default, idrw, idrw-anti, idrw-da, drw-LAYER, drw-concat, genes-LAYER, mean, median; the controls clinical, genes and rewired always run [default: default,idrw]
        models: Vec<String> as "A,B",
        /// Folds in each repeat
        folds: usize = 5,
        /// Repeats, each with new folds
        repeats: usize = 10,
        /// Clinical columns that give the folds, one column for each repeat
        split_by: Vec<String> as "A,B",
        /// Also score this many shuffles of the outcome, for the level of chance and a p
        permutations: usize,
        /// What may be learned from whom
        protocol: Protocol,
        /// Keep the N best-ranked pathways or genes, in place of the greedy search
        top: Option<usize>,
        /// Hidden units in the autoencoder of idrw-da
        hidden: usize = 200,
        /// The model whose top pathways give the gene network, and one to compare its pathways with [default: idrw-da,idrw, as far as they are evaluated]
        describe: Vec<String> as "A,B",
        /// A table with the columns gene, disease and perhaps score, to join to the network's hubs and methylated genes
        [Table] diseases: Option<Input>,
        ..walk: Walk,
    }
}

impl Analysis for Evaluate {
    const KIND: Kind = Kind::Evaluate;
    const IS_DIVISIBLE: bool = true;
    type Tables = EvaluateTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<EvaluateTables>> {
        let plan = Plan::new(cohort, self, job)?;
        Ok(move || plan.run(job))
    }

    fn memory(&self, size: &Size) -> f64 {
        /// Folds that run at once, at most.
        const FOLDS: usize = 50;
        let asked = requested(&self.models, self.protocol == Protocol::Published).unwrap_or_default();
        match scope(&asked).has_every_layer {
            true => 60.0 + 8.0 * size.values + size.of_fit() * FOLDS.min(size.threads) as f64,
            false => size.of_walk(),
        }
    }

    fn methods(&self, tables: &EvaluateTables, study: &Study, methods: &mut Methods) {
        let mut models: Vec<&str> = tables.metrics.iter().map(|row| row.model).collect();
        models.dedup();
        let folds = match &self.split_by[..] {
            [] => format!("{} × {}-fold cross-validation by patient", self.repeats, self.folds),
            columns => format!("the given folds ({})", columns.join(", ")),
        };
        let protocol = match self.protocol {
            Protocol::Published => format!(
                "by the protocol of {}, which chooses features with the test patients",
                methods.cite(Work::Kim2018)
            ),
            Protocol::Nested => {
                "with every filter, test and choice of features learned from the training patients".into()
            }
        };
        let (names, intervals) = (models.join(", "), methods.cite(Work::Nadeau2003));
        let top =
            about(self.top, |top| format!(" The {top} best-ranked features were kept, without a search."));
        let shuffles = Some(self.permutations).filter(|&shuffles| shuffles > 0);
        let chance = about(shuffles, |n| {
            format!(" The level of chance came from {} of the outcome.", count(n, "permutation"))
        });
        methods.say(format!("The models {names} were evaluated in {folds}, {protocol}. Intervals use the corrected variance of {intervals}.{top}{chance}"));
        let has = |part| tables.contributions.iter().any(|row| row.part == results::part_name(part, &[]));
        let walks = has(Part::Pathways)
            || tables.selected_pathways.table().rows() > 0
            || models.contains(&CONTROLS[2]);
        model_knowledge(&self.walk, [walks, has(Part::Network)], study, methods);
    }
}

struct Plan<'a> {
    inputs: PathwayInputs<'a>,
    options: &'a Evaluate,
    response: Response,
    /// What the clinical model learns from.
    covariates: Vec<String>,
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
    pub fn new(cohort: &'a Cohort, options: &'a Evaluate, job: &Job) -> Result<Self> {
        require!((1..=MOST_ROUNDS).contains(&options.repeats), "⟨repeats⟩ must be from 1 to {MOST_ROUNDS}");
        require!(options.permutations <= MOST_ROUNDS, "⟨permutations⟩ must be at most {MOST_ROUNDS}");
        require!(options.top.is_none_or(|top| (1..=200).contains(&top)), "⟨top⟩ must be from 1 to 200");
        require!(
            options.top.is_none() || options.protocol == Protocol::Nested,
            "⟨protocol⟩ published has its own search; leave out ⟨top⟩"
        );
        require!((1..=MOST_HIDDEN).contains(&options.hidden), "⟨hidden⟩ must be from 1 to {MOST_HIDDEN}");
        let asked = requested(&options.models, options.protocol == Protocol::Published)?;
        let reach = scope(&asked);
        let inputs = PathwayInputs::new(cohort, &options.walk, reach, &options.split_by)?;
        let response = inputs.require_response("evaluate")?.clone();
        let (mut names, models): (Vec<_>, Vec<_>) =
            with_controls(&asked, &inputs, options.hidden)?.into_iter().unzip();
        let described = crate::analyses::shared::models::described(&options.describe, &names, &models)?;
        ensure!(
            options.diseases.is_none() || !described.is_empty(),
            "⟨diseases⟩ needs a model of pathways; add one, such as idrw, to ⟨models⟩"
        );
        let diseases =
            options.diseases.as_ref().map(|path| network::read_diseases(&inputs, path)).transpose()?;
        let splits = if options.split_by.is_empty() {
            check_enough(&response, options.folds)?;
            let splits = Split::stratified(&response, options.folds, options.repeats, job.seed());
            ensure!(
                splits.iter().any(|split| can_be_scored(&response.outcome.subset(&split.test))),
                "none of {} folds has patients with different outcomes to compare; lower ⟨folds⟩",
                options.folds
            );
            splits
        } else {
            given_splits(&inputs, &response, &options.split_by)?
        };
        names.extend(reach.has_every_layer.then(|| DEFAULT_MODEL.to_owned()));
        let horizons =
            if let Outcome::Survival(survival) = &response.outcome { horizons(survival) } else { Vec::new() };
        let covariates = predictors(&inputs)?;
        Ok(Self {
            inputs,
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

    fn run(&self, job: &Job) -> Result<Results<EvaluateTables>> {
        let Self { inputs, options, response, models, splits, horizons, .. } = self;
        job.begin("Preparing the folds", 0);
        let (omics, others) = (&inputs.omics(), inputs.other_layers());
        let layers = self.position(DEFAULT_MODEL).map(|_| risk_layers(inputs, omics, &others)).transpose()?;
        let default = layers.map(|layers| DefaultModel { layers, members: omics.member_rows() });
        let leaks = options.protocol == Protocol::Published;
        let search = if leaks { Search::Published } else { options.top.map_or(Search::Nested, Search::Top) };
        let (settings, seed) = (inputs.settings, job.seed());
        let plan =
            CrossValidation { omics, models, default, settings, search, response, splits, horizons, seed };

        // The published protocol is always shown beside a shuffle of each repeat.
        let shuffles = ("shuffles", options.permutations.max(if leaks { plan.repeats().len() } else { 0 }));
        let sources = || inputs.cohort.sources();
        let folds = job.mode.units(
            ("folds", splits.len()),
            sources,
            |at, fold| plan.is_fold(at, fold),
            |some| plan.folds(some, job),
        )?;
        let shuffles = job.mode.units(
            shuffles,
            sources,
            |_, shuffle| plan.is_shuffle(shuffle),
            |some| plan.shuffles(some, job),
        )?;
        let Some((folds, shuffles)) = folds.zip(shuffles) else { return Ok(Results::default()) };
        let performance = Performance::new(plan, folds, shuffles);
        let mut results = results::of(self, &performance);
        if !self.described.is_empty() {
            self.describe(&mut results, &performance, job)?;
        }
        results.tables.mark(self.validation());
        if !self.described.is_empty() {
            let nodes = Some(results.tables.network_genes.table().clone());
            attach_graphml(&mut results, "network_edges", |tables| tables.network_edges.table(), nodes, true);
        }
        Ok(results)
    }

    /// Adds the tables on what the models of pathways chose. They describe all patients, and feed no prediction.
    fn describe(
        &self,
        results: &mut Results<EvaluateTables>,
        performance: &Performance,
        job: &Job,
    ) -> Result<()> {
        job.begin("Describing the chosen pathways", 0);
        let (omics, unadjusted, settings) =
            (performance.plan.omics, self.response.unadjusted(), &self.inputs.settings);
        let gene_stats =
            &GeneStatistics::fit(omics, Some(&unadjusted), &omics.complete(&unadjusted.everyone()));
        if self.models.iter().any(|model| matches!(model, Model::Autoencoded(..))) {
            let stability =
                Stability::measure(gene_stats, &unadjusted, settings, self.options.hidden, job.seed(), job)?;
            agreement::add(results, &self.inputs, &stability);
        }
        let chosen = chosen::chosen_pathways(self, &performance.folds, gene_stats);
        let pathways: BTreeSet<usize> = chosen.iter().flatten().map(|chosen| chosen.pathway).collect();
        let weights = gene_stats.walk(&omics.all_layers(), settings);
        results.tables.selected_pathways = chosen::table(self, &chosen);
        results.tables.pathway_genes = pathway_genes(&self.inputs, gene_stats, &weights, pathways);
        let (first, last) = (self.described[0], self.described[self.described.len() - 1]);
        overlap::add(&mut results.tables, self, &chosen, [first, last]);
        network::add(results, self, omics, &self.names[first], &chosen[first]);
        Ok(())
    }

    /// The position of a model in `names`.
    fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// The position and name of each model, the default first.
    fn in_order(&self) -> impl Iterator<Item = (usize, &str)> {
        (self.models.len()..self.names.len())
            .chain(0..self.models.len())
            .map(|model| (model, &*self.names[model]))
    }

    fn validation(&self) -> Validation {
        if self.options.protocol == Protocol::Published { Validation::Published } else { Validation::Nested }
    }
}
