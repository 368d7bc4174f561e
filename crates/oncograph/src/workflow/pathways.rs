//! `pathways`: gene tests, the walk, activities, and each pathway's permutation p.

use oncograph_core::data::{Matrix, Outcome, Table};
use oncograph_core::learn::folds::Split;
use oncograph_core::pathway::{
    self, Activities, Evidence, GeneTests, Omics, PathwayTests, PermutedBatch, SIGNIFICANT, Scorer, Weights,
};
use oncograph_core::risk::DriftLimits;
use oncograph_core::stats::{ascending, benjamini_hochberg};
use oncograph_core::{Observer, ensure};
use oncograph_io::store::activity::{self, ActivityModel};
use serde::{Deserialize, Serialize};

use super::cost;
use super::design::{Design, DesignLayer, WalkOptions};
use super::features::feature_table;
use super::pathway_genes::{pathway_genes, with_scores};
use super::pathway_patients::pathway_patients;
use super::shards::Portion;
use crate::words::{count, list, resampled, thousands};
use crate::{Analysis, Cohort, Job, Result};

/// Activities are cross-fitted over this many folds.
const FOLDS: usize = 5;
/// With fewer the tail cannot be fitted; with more the null values take gigabytes.
const PERMUTATIONS: std::ops::RangeInclusive<usize> = 19..=100_000;

/// The options of [`pathways`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Pathways", about = None, long_about = None))]
pub struct PathwayOptions {
    /// Score each patient by the walk of all patients, themselves included; never test those scores against the outcome
    #[cfg_attr(feature = "cli", arg(long))]
    pub in_sample: bool,
    /// Permutations of the outcome behind each pathway's p; 0 for no p
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().permutations))]
    pub permutations: usize,
    /// How genes are tested and the graph is walked.
    #[serde(flatten)]
    #[cfg_attr(feature = "cli", command(flatten))]
    pub walk: WalkOptions,
}

impl Default for PathwayOptions {
    fn default() -> Self {
        Self { in_sample: false, permutations: 5000, walk: WalkOptions::default() }
    }
}

/// Finds each pathway's activity in each patient and, with an outcome, the pathways that go with it.
///
/// Tables: `pathways`, `activity`, `gene_weights`, `pathway_genes`, `samples`, `features`, and if
/// pathways were tested `pathway_patients`. File: `activity.ogm`, with which `predict` scores new patients.
pub fn pathways(cohort: &Cohort, options: &PathwayOptions, job: &Job) -> Result<Analysis> {
    Plan::new(cohort, options)?.run(&Portion::Whole, job)
}

pub(super) struct Plan<'a> {
    design: Design<'a>,
    options: &'a PathwayOptions,
}

impl<'a> Plan<'a> {
    pub fn new(cohort: &'a Cohort, options: &'a PathwayOptions) -> Result<Self> {
        let (given, least, most) = (options.permutations, PERMUTATIONS.start(), PERMUTATIONS.end());
        ensure!(
            given == 0 || PERMUTATIONS.contains(&given),
            "--permutations must be 0 or from {least} to {most}, not {given}"
        );
        Ok(Self { design: Design::for_tests(cohort, &options.walk)?, options })
    }

    pub fn run(self, portion: &Portion, job: &Job) -> Result<Analysis> {
        let Self { design, options } = &self;
        // The null values are held by permutation, and again by pathway.
        let nulls = 2 * size_of::<f64>() * options.permutations * design.pathways.len();
        job.reserve("pathways", cost::bytes(design.cohort, "pathways") + nulls)?;
        job.begin("Testing genes and walking", 0);
        let (omics, response) = (design.omics(), design.response.as_ref());
        let Some(batches) = self.permute(&omics, portion, job)? else {
            return Ok(portion.stored(design.cohort, job));
        };
        let tests = (!batches.is_empty()).then(|| PathwayTests::new(batches));

        job.begin("Testing genes and walking", 0);
        let everyone: Vec<usize> = (0..omics.samples()).collect();
        let evidence = Evidence::try_fit(&omics, response, &everyone)?;
        let weights = evidence.walk(&omics.all_layers(), &design.settings);
        let scorer = Scorer::fit(&evidence, &weights, response.map(|response| response.outcome.contrasts()))?;
        let limits = |(layer, values)| DriftLimits::fit(&scorer, layer, values);
        let model = ActivityModel {
            layers: design.layers.iter().map(DesignLayer::trained).collect(),
            pathways: design.pathways.iter().map(|set| set.id.clone()).collect(),
            classes: contrast_names(design).to_vec(),
            limits: omics.values().into_iter().enumerate().map(limits).collect(),
            scorer,
        };
        let activities = match response.filter(|_| !options.in_sample) {
            None => model.scorer.apply(&omics.values()),
            Some(response) => {
                let splits = Split::stratified(response, FOLDS, 1, job.seed().branch("cross-fitting", 0));
                job.begin("Cross-fitting activities", splits.len());
                pathway::cross_fitted(&omics, response, &splits, &design.settings, job)?
            }
        };
        let table = pathway_table(design, &omics, &evidence, tests.as_ref());
        let genes = gene_table(design, &evidence, &weights);
        let in_sample = (options.in_sample && design.response.is_some())
            .then(|| "these activities saw each patient's own outcome, so they seem to predict it even when nothing does".to_owned());
        let mut analysis = Analysis::new("pathways", options, job)
            .of(design.cohort)
            .with_summary(summary(design, &omics, &evidence, tests.as_ref(), options.permutations, &genes))
            .with_warnings(in_sample)
            .with_table("pathways", table)
            .with_table("activity", activity_table(&model, design.samples(), activities)?)
            .with_table("gene_weights", genes)
            .with_table("pathway_genes", pathway_genes(design, &evidence, &weights, 0..design.pathways.len()))
            .with_table("samples", design.selection.table(design.cohort))
            .with_table("features", features(design, &evidence))
            .with_file(activity::FILE_NAME, move |out| activity::write(out, &model));
        if let Some(top) = tests.and_then(|tests| ascending(&tests.p).first().copied()) {
            analysis =
                analysis.with_table("pathway_patients", pathway_patients(design, &evidence, &weights, top));
        }
        Ok(analysis)
    }

    /// The batches of the permutation test: none without an outcome.
    fn permute(&self, omics: &Omics, portion: &Portion, job: &Job) -> Result<Option<Vec<PermutedBatch>>> {
        let (design, permutations) = (&self.design, self.options.permutations);
        let response = design.response.as_ref().filter(|_| permutations > 0);
        let batches = response.map_or(0, |_| PathwayTests::batches(permutations));
        let fits = |_, batch: &PermutedBatch| {
            !batch.is_empty() && batch.iter().all(|round| round.len() == omics.members().len())
        };
        portion.units(("permutations", batches), (design.cohort, job), fits, |own| {
            job.begin("Permuting the outcome", own.len());
            let response = design.require_response("pathways")?;
            Ok(pathway::permuted_statistics(
                omics,
                response,
                &design.settings,
                (permutations, own),
                job.seed(),
                job,
            )?)
        })
    }
}

/// The classes that each have their own scores and activities: none unless there are three or more.
pub(super) fn contrast_names<'a>(design: &'a Design) -> &'a [String] {
    match design.response.as_ref().map(|response| &response.outcome) {
        Some(Outcome::Classes(classes)) if classes.names.len() > 2 => &classes.names,
        _ => &[],
    }
}

/// The table `activity`, of the pathways that have one.
pub(super) fn activity_table(
    model: &ActivityModel,
    samples: Vec<String>,
    activities: Activities,
) -> Result<Table> {
    let (mut ids, mut values) = (Vec::new(), Vec::new());
    for (id, by_contrast) in model.pathways.iter().zip(activities) {
        for (contrast, activity) in
            by_contrast.into_iter().enumerate().filter_map(|(i, activity)| Some((i, activity?)))
        {
            ids.push(model.classes.get(contrast).map_or_else(|| id.clone(), |class| format!("{id}|{class}")));
            values.extend(activity);
        }
    }
    Ok(Table::from_matrix("pathway", Matrix::new(ids, samples, values)?))
}

/// How many of a pathway's nodes are significant, and how many of those have a positive score.
fn active_nodes(omics: &Omics, evidence: &Evidence, pathway: usize) -> (usize, usize) {
    let nodes = omics.members()[pathway]
        .iter()
        .map(|member| (&evidence.layers[member.feature.layer].tests, member.feature.row));
    let active = nodes.filter(|&(tests, row)| tests.p[row] < SIGNIFICANT);
    let is_raised =
        |&(tests, row): &(&GeneTests, usize)| tests.scores.last().is_some_and(|scores| scores[row] > 0.0);
    (active.clone().count(), active.filter(is_raised).count())
}

fn pathway_table(design: &Design, omics: &Omics, evidence: &Evidence, tests: Option<&PathwayTests>) -> Table {
    let untested = vec![f64::NAN; design.pathways.len()];
    let (p, statistics) = tests.map_or((&untested, &untested), |tests| (&tests.p, &tests.statistics));
    let q = benjamini_hochberg(p);
    let order = if tests.is_some() { ascending(p) } else { (0..p.len()).collect() };
    Table::new()
        .text("pathway", order.iter().map(|&i| &design.pathways[i].id))
        .text("name", order.iter().map(|&i| &design.pathways[i].name))
        .numbers("p", order.iter().map(|&i| p[i]))
        .numbers("q", order.iter().map(|&i| q[i]))
        .numbers(
            "statistic",
            order.iter().map(|&i| if statistics[i].is_finite() { statistics[i] } else { f64::NAN }),
        )
        .counts("measured_nodes", order.iter().map(|&i| omics.members()[i].len()))
        .counts("active_nodes", order.iter().map(|&i| active_nodes(omics, evidence, i).0))
        .counts("raised_nodes", order.iter().map(|&i| active_nodes(omics, evidence, i).1))
}

fn gene_table(design: &Design, evidence: &Evidence, weights: &Weights) -> Table {
    let mut rows = Vec::new();
    for (layer, own) in design.layers.iter().enumerate() {
        let mut nodes = vec![None; own.features.len()];
        for (gene, feature) in
            own.feature_of_gene.iter().enumerate().filter_map(|(gene, feature)| Some((gene, (*feature)?)))
        {
            nodes[feature] = weights.of(layer, gene);
        }
        let used = (0..nodes.len()).filter(|&row| evidence.layers[layer].scalings[row].is_ok());
        rows.extend(used.map(|row| (own, &evidence.layers[layer].tests, row, nodes[row])));
    }
    let score = |contrast: usize| {
        rows.iter()
            .map(move |&(_, tests, row, _)| tests.scores.get(contrast).map_or(f64::NAN, |scores| scores[row]))
            .collect()
    };
    let has_outcome = design.response.is_some();
    let table = Table::new()
        .text("layer", rows.iter().map(|(own, ..)| &own.layer.name))
        .text("feature", rows.iter().map(|&(own, _, row, _)| &own.features[row]))
        .numbers(
            "p",
            rows.iter().map(|&(_, tests, row, _)| if has_outcome { tests.p[row] } else { f64::NAN }),
        );
    with_scores(table, design, score)
        .numbers("start_weight", rows.iter().map(|(.., node)| node.map_or(0.0, |(start, _)| start)))
        .numbers("walk_weight", rows.iter().map(|(.., node)| node.map_or(0.0, |(_, walked)| walked)))
        .flags("in_graph", rows.iter().map(|(.., node)| node.is_some()))
}

fn features(design: &Design, evidence: &Evidence) -> Table {
    feature_table(design.layers.iter().zip(&evidence.layers).map(|(own, learned)| {
        let rows = own.layer.rows.iter().zip(&learned.scalings);
        (own.layer, rows.filter_map(|(&row, scaling)| Some((row, scaling.err()?))).collect())
    }))
}

fn summary(
    design: &Design,
    omics: &Omics,
    evidence: &Evidence,
    tests: Option<&PathwayTests>,
    permutations: usize,
    genes: &Table,
) -> Vec<String> {
    let Some(response) = &design.response else {
        let (pathways, patients) =
            (count(design.pathways.len(), "pathway"), count(design.selection.used.len(), "patient"));
        return vec![format!(
            "{pathways} were scored in {patients}. There is no outcome, so none was tested."
        )];
    };
    let mut lines = vec![design.cohort.describe(response, &design.selection)];
    if let Some(PathwayTests { p, .. }) = tests {
        let q = benjamini_hochberg(p);
        let adjusted = if design.cohort.study.covariates.is_empty() {
            String::new()
        } else {
            format!(" beyond {}", design.cohort.study.covariates.join(" and "))
        };
        let (found, all) = (q.iter().filter(|&&q| q < 0.05).count(), count(p.len(), "pathway"));
        lines.push(match found {
            0 => format!("None of {all} goes with the outcome{adjusted} at a false discovery rate of 5%. The nearest, which may be chance:"),
            _ => format!("{} of {all} go with the outcome{adjusted} at a false discovery rate of 5%. The strongest:", thousands(found)),
        });
        let line = |&i: &usize| {
            let ((active, raised), all) = (active_nodes(omics, evidence, i), omics.members()[i].len());
            let direction = match &response.outcome {
                Outcome::Survival(_) => format!(", {raised} of them higher with an earlier event"),
                Outcome::Classes(classes) if classes.names.len() == 2 => {
                    format!(", {raised} of them higher in `{}`", classes.names[1])
                }
                Outcome::Classes(_) => String::new(),
            };
            let unit = if design.layers.len() > 1 { "measurements" } else { "genes" };
            let q = resampled("q", q[i], permutations);
            format!("  {}: {q}; {active} of {all} {unit}{direction}", design.title(i))
        };
        lines.extend(ascending(p).iter().take(5).map(line));
    }
    let number =
        |name: &str, row: usize| genes.column(name).and_then(|column| column.number(row)).unwrap_or(f64::NAN);
    let text =
        |name: &str, row: usize| genes.column(name).and_then(|column| column.text(row)).unwrap_or_default();
    let lightness: Vec<f64> = (0..genes.rows())
        .map(|row| {
            if number("p", row) < SIGNIFICANT && number("walk_weight", row) > 0.0 {
                -number("walk_weight", row)
            } else {
                f64::NAN
            }
        })
        .collect();
    let name = |&row: &usize| {
        if design.layers.len() > 1 {
            format!("{} ({})", text("feature", row), text("layer", row))
        } else {
            text("feature", row).to_owned()
        }
    };
    let heaviest = list(ascending(&lightness).iter().take(8).map(name), 8);
    lines.extend((!heaviest.is_empty()).then(|| {
        format!(
            "Genes that weigh most, by their own test and those of the genes that they regulate: {heaviest}."
        )
    }));
    lines
}
