//! The tables and the summary of an evaluation.

use std::collections::BTreeMap;

use oncograph_core::data::{Outcome, Table};
use oncograph_core::learn::metrics::{
    Estimate, accuracy, discrimination, discrimination_name, mean_present, predicted_class,
};
use oncograph_core::pathway::{Candidate, Model};

use super::{Plan, Protocol, Round};
use crate::words::{count, probability};
use crate::workflow::pathways::contrast_names;

/// For each model, then each metric, the value in each fold.
type FoldValues = Vec<Vec<Vec<f64>>>;

pub(super) struct Results<'a> {
    plan: &'a Plan<'a>,
    pub observed: Round<'a>,
    /// Discrimination first.
    metric_names: Vec<&'static str>,
    values: FoldValues,
    shuffles: Vec<FoldValues>,
}

impl Round<'_> {
    fn values(&self, models: usize) -> FoldValues {
        let truths: Vec<Outcome> =
            self.splits.iter().map(|split| self.response.outcome.subset(&split.test)).collect();
        let of_model = |model: usize| {
            let folds = || truths.iter().zip(self.predictions.iter().map(|fold| &fold[model].scores));
            let accuracies = folds().map(|(truth, scores)| {
                if let Outcome::Classes(classes) = truth { Some(accuracy(classes, scores)) } else { None }
            });
            [
                Some(folds().map(|(truth, scores)| discrimination(truth, scores)).collect()),
                accuracies.collect(),
            ]
            .into_iter()
            .flatten()
            .collect()
        };
        (0..models).map(of_model).collect()
    }
}

impl<'a> Results<'a> {
    pub fn new(plan: &'a Plan<'a>, observed: Round<'a>) -> Self {
        let values = observed.values(plan.models.len());
        let metric_names =
            [discrimination_name(&plan.response.outcome), "accuracy"][..values[0].len()].to_vec();
        Self { plan, observed, metric_names, values, shuffles: Vec::new() }
    }

    pub fn add_shuffled(&mut self, round: &Round) {
        self.shuffles.push(round.values(self.plan.models.len()));
    }

    fn estimate(&self, values: &[f64]) -> Estimate {
        let ratio = mean_present(
            self.plan.splits.iter().map(|split| split.test.len() as f64 / split.training.len() as f64),
        );
        Estimate::over_folds(values, ratio)
    }

    fn observed(&self, model: usize, metric: usize) -> Estimate {
        self.estimate(&self.values[model][metric]).within(0.0, 1.0)
    }

    fn by_chance(&self, model: usize, metric: usize) -> Option<Estimate> {
        let values: Vec<f64> =
            self.shuffles.iter().flat_map(|shuffle| &shuffle[model][metric]).copied().collect();
        (!values.is_empty()).then(|| self.estimate(&values).within(0.0, 1.0))
    }

    fn permutation_p(&self, model: usize) -> Option<f64> {
        let observed = self.observed(model, 0).mean;
        let reached = self
            .shuffles
            .iter()
            .filter(|shuffle| mean_present(shuffle[model][0].iter().copied()) >= observed)
            .count();
        (self.plan.options.permutations > 0 && !observed.is_nan())
            .then(|| (reached + 1) as f64 / (self.shuffles.len() + 1) as f64)
    }

    pub fn metrics(&self) -> Table {
        let mut rows = Vec::new();
        for (model, name) in self.plan.names.iter().enumerate() {
            for (metric, metric_name) in self.metric_names.iter().enumerate() {
                rows.push((name, (*metric_name).to_owned(), self.observed(model, metric)));
                rows.extend(
                    self.by_chance(model, metric)
                        .map(|estimate| (name, format!("{metric_name}_shuffled"), estimate)),
                );
            }
            let alone =
                |p| Estimate { mean: p, low: f64::NAN, high: f64::NAN, folds: self.plan.splits.len() };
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

    pub fn predictions(&self) -> Table {
        let mut rows = Vec::new();
        for (model, name) in self.plan.names.iter().enumerate() {
            for (split, fold) in self.plan.splits.iter().zip(&self.observed.predictions) {
                rows.extend((0..split.test.len()).map(|i| (name, split, &fold[model].scores, i)));
            }
        }
        let (ids, samples) =
            (self.plan.design.samples(), || rows.iter().map(|&(_, split, _, i)| split.test[i]));
        let scores = |contrast: usize| rows.iter().map(move |&(.., scores, i)| scores[contrast][i]);
        let table = Table::new()
            .text("model", rows.iter().map(|row| row.0))
            .counts("repeat", rows.iter().map(|row| row.1.repeat + 1))
            .counts("fold", rows.iter().map(|row| row.1.fold + 1))
            .text("sample", samples().map(|sample| &ids[sample]));
        let table = match contrast_names(&self.plan.design) {
            [] => table.numbers("risk", scores(0)),
            classes => classes
                .iter()
                .enumerate()
                .fold(table, |table, (i, class)| table.numbers(&format!("probability_{class}"), scores(i))),
        };
        self.plan.marked(match &self.plan.response.outcome {
            Outcome::Survival(survival) => table
                .numbers("days", samples().map(|sample| survival.days[sample]))
                .counts("event", samples().map(|sample| usize::from(survival.events[sample]))),
            Outcome::Classes(classes) => table
                .text(
                    "predicted",
                    rows.iter().map(|&(.., scores, i)| &classes.names[predicted_class(scores, i)]),
                )
                .text("class", samples().map(|sample| &classes.names[classes.labels[sample]])),
        })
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
        let mut lines = vec![
            design.cohort.describe(response, &design.selection),
            format!(
                "{metric} {who} (0.5 is chance, 1 is perfect), over {}, with its 95% interval:",
                count(splits.len(), "fold")
            ),
        ];
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        for (model, name) in names.iter().enumerate() {
            let Estimate { mean, low, high, folds } = self.observed(model, 0);
            let chance = self
                .by_chance(model, 0)
                .map(|chance| format!("; {:.3} on shuffled outcomes", chance.mean))
                .unwrap_or_default();
            let p =
                self.permutation_p(model).map(|p| format!(", p = {}", probability(p))).unwrap_or_default();
            let meaning = match models[model] {
                Model::Clinical => design.cohort.study.covariates.join(" and "),
                Model::Genes(_) => "single genes".into(),
                _ => "pathways".into(),
            };
            let score = match folds {
                0 => "no fold has patients to compare".into(),
                1 => format!("{mean:.3} (no interval: only one fold has patients to compare)"),
                _ => format!("{mean:.3} ({low:.3} to {high:.3})"),
            };
            lines.push(format!("  {name:width$}  {score}  from {meaning}{chance}{p}"));
        }
        if design.cohort.study.covariates.is_empty() {
            lines.push("There is no clinical baseline to compare with; name one with --covariates, such as age and stage.".into());
        }
        lines
    }
}
