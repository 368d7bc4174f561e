//! The metrics of an evaluation, what its models chose, and its summary.

use std::collections::BTreeMap;

use oncograph_core::data::Table;
use oncograph_core::learn::metrics::{Estimate, mean_present};
use oncograph_core::pathway::{Candidate, Model};

use super::rounds::{FoldValues, Round, Shuffle};
use super::{Plan, Protocol};
use crate::words::{count, probability};
use crate::workflow::pathways::contrast_names;
use crate::workflow::risk::RESEARCH_ONLY;
use crate::workflow::scoring::metric_names;

pub(super) struct Results<'a> {
    pub plan: &'a Plan<'a>,
    pub observed: Round<'a>,
    /// Discrimination first.
    pub metric_names: Vec<String>,
    pub values: FoldValues,
    shuffles: Vec<FoldValues>,
    /// For each shuffle of the omics alone, the default model's discrimination in each fold.
    shuffled_omics: Vec<Vec<f64>>,
}

impl<'a> Results<'a> {
    pub fn new(plan: &'a Plan<'a>, observed: Round<'a>, shuffles: Vec<Shuffle>) -> Self {
        let (values, metric_names) =
            (observed.values(plan), metric_names(&plan.response.outcome, &plan.horizons));
        let shuffled_omics = shuffles.iter().filter_map(|shuffle| shuffle.of_omics.clone()).collect();
        let shuffles = shuffles.into_iter().map(|shuffle| shuffle.values).collect();
        Self { plan, observed, metric_names, values, shuffles, shuffled_omics }
    }

    pub fn estimate(&self, values: &[f64]) -> Estimate {
        let ratio = mean_present(
            self.plan.splits.iter().map(|split| split.test.len() as f64 / split.training.len() as f64),
        );
        Estimate::over_folds(values, ratio)
    }

    /// An estimate of a metric, within what that metric can be.
    fn bounded(&self, values: &[f64], metric: usize) -> Estimate {
        if self.metric_names[metric] == "calibration_slope" {
            self.estimate(values)
        } else {
            self.estimate(values).within(0.0, 1.0)
        }
    }

    fn observed(&self, model: usize, metric: usize) -> Estimate {
        self.bounded(&self.values[model][metric], metric)
    }

    fn by_chance(&self, model: usize, metric: usize) -> Option<Estimate> {
        let values: Vec<f64> =
            self.shuffles.iter().flat_map(|shuffle| &shuffle[model][metric]).copied().collect();
        (!values.is_empty()).then(|| self.bounded(&values, metric))
    }

    /// The default model's shuffles of the omics alone; none for another model, or without covariates.
    fn shuffled_omics(&self, model: usize) -> &[Vec<f64>] {
        if model < self.plan.models.len() { &[] } else { &self.shuffled_omics }
    }

    fn permutation_p(&self, model: usize) -> Option<f64> {
        let nulls: Vec<&Vec<f64>> = match self.shuffled_omics(model) {
            [] => self.shuffles.iter().map(|shuffle| &shuffle[model][0]).collect(),
            shuffles => shuffles.iter().collect(),
        };
        let observed = self.observed(model, 0).mean;
        let reached = nulls.iter().filter(|folds| mean_present(folds.iter().copied()) >= observed).count();
        (self.plan.options.permutations > 0 && !observed.is_nan())
            .then(|| (reached + 1) as f64 / (nulls.len() + 1) as f64)
    }

    pub fn metrics(&self) -> Table {
        let mut rows = Vec::new();
        for (model, name) in self.plan.in_order().map(|model| (model, &self.plan.names[model])) {
            for (metric, metric_name) in self.metric_names.iter().enumerate() {
                rows.push((name, metric_name.clone(), self.observed(model, metric)));
                rows.extend(
                    self.by_chance(model, metric)
                        .map(|estimate| (name, format!("{metric_name}_shuffled"), estimate)),
                );
            }
            let of_omics = self.shuffled_omics(model).concat();
            rows.extend((!of_omics.is_empty()).then(|| {
                (name, format!("{}_shuffled_omics", self.metric_names[0]), self.bounded(&of_omics, 0))
            }));
            let alone =
                |p| Estimate { mean: p, low: f64::NAN, high: f64::NAN, folds: self.observed(model, 0).folds };
            rows.extend(self.permutation_p(model).map(|p| (name, "permutation_p".to_owned(), alone(p))));
        }
        let table = Table::new()
            .text("model", rows.iter().map(|row| row.0))
            .text("metric", rows.iter().map(|row| &row.1))
            .numbers("mean", rows.iter().map(|row| row.2.mean))
            .numbers("low", rows.iter().map(|row| row.2.low))
            .numbers("high", rows.iter().map(|row| row.2.high));
        self.plan.marked(table).counts("folds", rows.iter().map(|row| row.2.folds))
    }

    pub fn fold_metrics(&self) -> Table {
        let mut rows = Vec::new();
        for (name, by_metric) in self.plan.names.iter().zip(&self.values) {
            for (metric, values) in self.metric_names.iter().zip(by_metric) {
                rows.extend(
                    self.plan.splits.iter().zip(values).map(|(split, &value)| (name, metric, split, value)),
                );
            }
        }
        self.plan.marked(
            Table::new()
                .text("model", rows.iter().map(|row| row.0))
                .text("metric", rows.iter().map(|row| row.1))
                .counts("repeat", rows.iter().map(|row| row.2.repeat + 1))
                .counts("fold", rows.iter().map(|row| row.2.fold + 1))
                .numbers("value", rows.iter().map(|row| row.3)),
        )
    }

    /// What a model chose and in how many folds, the most often first.
    fn chosen(&self, model: usize) -> Vec<(Candidate, usize)> {
        let mut times = BTreeMap::new();
        self.observed
            .predictions
            .iter()
            .flat_map(|fold| &fold[model].chosen)
            .for_each(|&one| *times.entry(one).or_insert(0) += 1);
        let mut chosen: Vec<(Candidate, usize)> = times.into_iter().collect();
        chosen.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
        chosen
    }

    pub fn selected(&self) -> Table {
        let design = &self.plan.design;
        let layer_name = |layer: usize| design.layers[layer].layer.name.as_str();
        let describe = |candidate: Candidate| match candidate {
            Candidate::Gene(feature) => [
                "gene",
                &design.layers[feature.layer].features[feature.row],
                "",
                layer_name(feature.layer),
                "",
            ],
            Candidate::Pathway { pathway, layer, contrast } => {
                let (set, class) = (&design.pathways[pathway], contrast_names(design).get(contrast));
                [
                    "pathway",
                    &set.id,
                    &set.name,
                    layer.map_or("all", layer_name),
                    class.map_or("", String::as_str),
                ]
            }
        };
        let of_model = |(model, name)| {
            self.chosen(model).into_iter().map(move |(candidate, times)| (name, describe(candidate), times))
        };
        let rows: Vec<(&String, [&str; 5], usize)> =
            self.plan.names.iter().enumerate().flat_map(of_model).collect();
        let table = Table::new().text("model", rows.iter().map(|row| row.0));
        let headers = ["kind", "feature", "name", "layer", "class"].into_iter().enumerate();
        let table =
            headers.fold(table, |table, (i, header)| table.text(header, rows.iter().map(|row| row.1[i])));
        self.plan.marked(
            table
                .counts("times", rows.iter().map(|row| row.2))
                .counts("folds", rows.iter().map(|_| self.plan.splits.len())),
        )
    }

    pub fn summary(&self) -> Vec<String> {
        let Plan { design, response, names, models, splits, options, .. } = self.plan;
        let metric = if self.metric_names[0] == "auc" { "AUC" } else { "C-index" };
        let who = if options.protocol == Protocol::Published {
            "under the PUBLISHED, LEAKING protocol"
        } else {
            "in patients that the model has not seen"
        };
        let over = match self.observed(0, 0).folds {
            scored if scored == splits.len() => count(scored, "fold"),
            scored => {
                format!("the {scored} of {} that have patients to compare", count(splits.len(), "fold"))
            }
        };
        let mut lines = vec![
            design.cohort.describe(response, &design.selection),
            format!("{metric} {who} (0.5 is chance, 1 is perfect), over {over}, with its 95% interval:"),
        ];
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        for (model, name) in self.plan.in_order().map(|model| (model, &names[model])) {
            let Estimate { mean, low, high, folds } = self.observed(model, 0);
            let chance = self
                .by_chance(model, 0)
                .map(|chance| format!("; {:.3} on shuffled outcomes", chance.mean))
                .unwrap_or_default();
            let p =
                self.permutation_p(model).map(|p| format!(", p = {}", probability(p))).unwrap_or_default();
            let covariates = self.plan.covariates.clone();
            let meaning = match models.get(model) {
                None if covariates.is_empty() => "every layer".into(),
                None => format!("every layer with {covariates}"),
                Some(Model::Clinical) => covariates,
                Some(Model::Genes(_)) => "single genes".into(),
                Some(Model::Rewired(_)) => "pathways on a random graph".into(),
                Some(_) => "pathways".into(),
            };
            let score = match folds {
                0 => "no fold has patients to compare".into(),
                1 => format!("{mean:.3} (no interval: only one fold has patients to compare)"),
                _ => format!("{mean:.3} ({low:.3} to {high:.3})"),
            };
            lines.push(format!("  {name:width$}  {score}  from {meaning}{chance}{p}"));
        }
        lines.extend(self.verdict(metric).filter(|_| options.protocol == Protocol::Nested));
        lines.push(RESEARCH_ONLY.into());
        lines
    }
}
