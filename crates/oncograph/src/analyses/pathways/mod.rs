//! `pathways`: gene tests, the walk, activities, and each pathway's permutation p.

mod patients;
mod tables;

use std::sync::Arc;

use oncograph_core::learn::folds::Split;
use oncograph_core::pathway::{
    GeneStatistics, Omics, PathwayTests, PermutedBatch, ScoreModel, Scorer, WalkScore, cross_fitted,
    permuted_statistics,
};
use oncograph_core::risk::DriftLimits;
use oncograph_core::stats::ascending;
use oncograph_core::{Observer, Result, require};
use oncograph_io::store;
use oncograph_io::store::Model;
use oncograph_io::store::activity::ActivityModel;
use oncograph_io::words::count;
use oncograph_results::statements::Warning;
use oncograph_results::tables::PathwayTables;
use oncograph_results::{Kind, Methods, Results};

use crate::analyses::shared::pathway_genes::{activity_table, pathway_genes};
use crate::analyses::shared::pathway_inputs::{InputLayer, PathwayInputs, Walk};
use crate::analysis::{Analysis, Computation, Size};
use crate::cohort::Cohort;
use crate::job::Job;
use crate::settings::settings;
use crate::study::Study;

/// Activities are cross-fitted over this many folds.
const FOLDS: usize = 5;
/// With fewer the tail cannot be fitted; with more the null values take gigabytes.
const PERMUTATIONS: std::ops::RangeInclusive<usize> = 19..=100_000;

settings! {
    /// Score pathways in each patient by a directed random walk, and test them against the outcome
    pub struct Pathways: "Pathways" {
        /// Score each patient by the walk of all patients, themselves included; never test those scores against the outcome
        in_sample: bool,
        /// Permutations of the outcome behind each pathway's p; 0 for no p
        permutations: usize = 5000,
        ..walk: Walk,
    }
}

impl Analysis for Pathways {
    const KIND: Kind = Kind::Pathways;
    const IS_DIVISIBLE: bool = true;
    type Tables = PathwayTables;

    fn plan<'a>(&'a self, cohort: &'a Cohort, job: &'a Job) -> Result<impl Computation<PathwayTables>> {
        let (given, least, most) = (self.permutations, PERMUTATIONS.start(), PERMUTATIONS.end());
        require!(
            given == 0 || PERMUTATIONS.contains(&given),
            "⟨permutations⟩ must be 0 or from {least} to {most}, not {given}"
        );
        let inputs = PathwayInputs::for_tests(cohort, &self.walk)?;
        Ok(move || self.compute(&inputs, job))
    }

    fn memory(&self, size: &Size) -> f64 {
        size.of_walk()
    }

    fn methods(&self, _: &PathwayTables, study: &Study, methods: &mut Methods) {
        self.walk.methods(study, methods);
        methods.draws.push((Kind::Pathways, self.permutations));
        if study.has_outcome() {
            methods.say(match self.in_sample {
                true => "Each patient's activities were computed in sample, from a walk that saw their own outcome.",
                false => "Each patient's activities were cross-fitted, from a walk that did not see their outcome.",
            });
        }
        let permutations = count(self.permutations, "permutation");
        methods.say(match study.has_outcome() && self.permutations > 0 {
            true => format!("The pathways were tested by {permutations} of the outcome, with a fitted tail beyond the smallest p that those can show."),
            false => "The pathways were not tested.".into(),
        });
    }
}

impl Pathways {
    fn compute(&self, inputs: &PathwayInputs, job: &Job) -> Result<Results<PathwayTables>> {
        // The null values are held by permutation, and again by pathway.
        let nulls = 2 * size_of::<f64>() * self.permutations * inputs.pathways.len();
        job.reserve("pathways", 1e6 as usize * Size::of(inputs.cohort).of_walk() as usize + nulls)?;
        job.begin("Testing genes and walking", 0);
        let (omics, response, settings) = (&inputs.omics(), inputs.response.as_ref(), inputs.settings);
        let Some(batches) = self.permute(inputs, omics, job)? else { return Ok(Results::default()) };
        let tests = (!batches.is_empty()).then(|| PathwayTests::new(batches));

        job.begin("Testing genes and walking", 0);
        let gene_stats = GeneStatistics::try_fit(omics, response, &Vec::from_iter(0..omics.samples()))?;
        let weights = gene_stats.walk(&omics.all_layers(), &settings);
        let scorer =
            Scorer::fit(&gene_stats, &weights, response.map(|response| response.outcome.contrasts()))?;
        let activities = match response.filter(|_| !self.in_sample) {
            None => scorer.apply(&omics.values()),
            Some(response) => {
                let splits = Split::stratified(response, FOLDS, 1, job.seed().branch("cross-fitting", 0));
                job.begin("Cross-fitting activities", splits.len());
                cross_fitted(&WalkScore { omics, response, settings }, &omics.values(), &splits, job)?
            }
        };
        let limits = |(layer, values)| DriftLimits::fit(&scorer, layer, values);
        let model = ActivityModel {
            layers: inputs.layers.iter().map(InputLayer::trained).collect(),
            pathways: inputs.pathways.iter().map(|set| set.id.clone()).collect(),
            classes: inputs.contrast_names().to_vec(),
            limits: omics.values().into_iter().enumerate().map(limits).collect(),
            scorer,
        };
        let order = tests
            .as_ref()
            .map_or_else(|| Vec::from_iter(0..inputs.pathways.len()), |tests| ascending(&tests.p));
        let top = order.first().filter(|_| tests.is_some());
        let tables = PathwayTables {
            pathways: tables::pathways(inputs, &gene_stats, omics, tests.as_ref(), &order),
            activity: activity_table(&model, inputs.samples(), activities)?,
            gene_weights: tables::genes(inputs, &gene_stats, &weights),
            pathway_genes: pathway_genes(inputs, &gene_stats, &weights, 0..inputs.pathways.len()),
            samples: inputs.selection.table(inputs.cohort),
            features: tables::features(inputs, &gene_stats),
            pathway_patients: top
                .map(|&top| patients::table(inputs, &gene_stats, &weights, top))
                .unwrap_or_default(),
        };
        let mut results = Results { tables, ..Results::default() };
        results.manifest.findings =
            tables::findings(inputs, &results.tables, &order, tests.map(|_| self.permutations));
        results.warn((self.in_sample && response.is_some()).then_some(Warning::InSample));
        results.attach(store::activity::FILE_NAME, Arc::new(Model::Activity(model)));
        Ok(results)
    }

    /// The batches of the permutation test: none without an outcome.
    fn permute(
        &self,
        inputs: &PathwayInputs,
        omics: &Omics,
        job: &Job,
    ) -> Result<Option<Vec<PermutedBatch>>> {
        let is_tested = inputs.response.is_some() && self.permutations > 0;
        let batches = if is_tested { PathwayTests::batches(self.permutations) } else { 0 };
        let fits = |_, batch: &PermutedBatch| {
            !batch.is_empty() && batch.iter().all(|round| round.len() == omics.members().len())
        };
        job.mode.units(
            ("permutations", batches),
            || inputs.cohort.sources(),
            fits,
            |batches| {
                job.begin("Permuting the outcome", batches.len());
                let response = inputs.require_response("pathways")?;
                permuted_statistics(
                    omics,
                    response,
                    &inputs.settings,
                    (self.permutations, batches),
                    job.seed(),
                    job,
                )
            },
        )
    }
}
