//! The classifiers' results as tables and sentences.

use oncograph_core::data::{Table, pick};
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::metrics::{Estimate, auc, mcc};

use super::fold::Prediction;
use super::{Classifier, Plan};
use crate::words::count;

/// A metric's name, its least value, and its function of the truth and the decisions.
type Metric = (&'static str, f64, fn(&[bool], &[f64]) -> f64);
const METRICS: [Metric; 2] = [("mcc", -1.0, mcc), ("auc", 0.0, auc)];

pub(super) struct Results<'a> {
    pub plan: &'a Plan<'a>,
    /// Each model's predictions, in the order of the splits.
    pub models: Vec<(Classifier, Vec<Prediction>)>,
}

impl Results<'_> {
    pub fn metrics(&self) -> Table {
        let rows: Vec<_> = (self.models.iter())
            .flat_map(|(model, folds)| {
                METRICS.map(|metric| (model.name(), metric.0, self.estimate(metric, folds)))
            })
            .collect();
        Table::new()
            .text("model", rows.iter().map(|row| row.0))
            .text("metric", rows.iter().map(|row| row.1))
            .numbers("mean", rows.iter().map(|row| row.2.mean))
            .numbers("low", rows.iter().map(|row| row.2.low))
            .numbers("high", rows.iter().map(|row| row.2.high))
            .counts("folds", rows.iter().map(|row| row.2.folds))
    }

    pub fn fold_metrics(&self) -> Table {
        let table = keys(self.folds().map(|(model, split, _)| (model, split)));
        let with_metric = |table: Table, metric: Metric| {
            table.numbers(metric.0, self.folds().map(|(_, split, fold)| self.score(metric, split, fold)))
        };
        (METRICS.into_iter().fold(table, with_metric))
            .counts("features", self.folds().map(|(.., fold)| fold.features))
            .numbers("cost", self.folds().map(|(.., fold)| fold.svm.cost))
            .numbers("gamma", self.folds().map(|(.., fold)| fold.svm.gamma))
    }

    pub fn predictions(&self) -> Table {
        let Plan { cohort, selection, is_tumour, .. } = self.plan;
        let samples = || self.folds().flat_map(|(_, split, _)| &split.test);
        let decisions = || self.folds().flat_map(|(.., fold)| fold.decisions.iter().copied());
        let class = |is_tumour: bool| if is_tumour { "tumour" } else { "normal" };
        keys(self.folds().flat_map(|(model, split, _)| split.test.iter().map(move |_| (model, split))))
            .text("sample", samples().map(|&sample| &cohort.samples[selection.used[sample]].id))
            .text("class", samples().map(|&sample| class(is_tumour[sample])))
            .text("predicted", decisions().map(|decision| class(decision > 0.0)))
            .numbers("decision", decisions())
    }

    pub fn summary(&self) -> Vec<String> {
        let Plan { is_tumour, options, .. } = self.plan;
        let tumours = is_tumour.iter().filter(|&&tumour| tumour).count();
        let design = format!(
            "{} against {}, in {} of {} folds by patient (95% intervals):",
            count(tumours, "tumour"),
            count(is_tumour.len() - tumours, "normal sample"),
            count(options.repeats, "repeat"),
            options.folds
        );
        let line = |(model, folds): &(Classifier, Vec<Prediction>)| {
            let [mcc, auc] = METRICS.map(|metric| {
                let Estimate { mean, low, high, .. } = self.estimate(metric, folds);
                format!("{mean:.3} ({low:.3} to {high:.3})")
            });
            format!("{}: MCC {mcc}, AUC {auc}.", model.name())
        };
        [design].into_iter().chain(self.models.iter().map(line)).collect()
    }

    fn folds(&self) -> impl Iterator<Item = (Classifier, &Split, &Prediction)> + Clone {
        self.models.iter().flat_map(|(model, folds)| {
            self.plan.splits.iter().zip(folds).map(|(split, fold)| (*model, split, fold))
        })
    }

    fn score(&self, metric: Metric, split: &Split, fold: &Prediction) -> f64 {
        metric.2(&pick(&self.plan.is_tumour, &split.test), &fold.decisions)
    }

    fn estimate(&self, metric: Metric, folds: &[Prediction]) -> Estimate {
        let scores = self.plan.splits.iter().zip(folds).map(|(split, fold)| self.score(metric, split, fold));
        let test_to_training = 1.0 / (self.plan.options.folds - 1) as f64;
        Estimate::over_folds(&scores.collect::<Vec<_>>(), test_to_training).within(metric.1, 1.0)
    }
}

/// The columns `model`, `repeat` and `fold`.
fn keys<'a>(rows: impl Iterator<Item = (Classifier, &'a Split)> + Clone) -> Table {
    Table::new()
        .text("model", rows.clone().map(|(model, _)| model.name()))
        .counts("repeat", rows.clone().map(|(_, split)| split.repeat + 1))
        .counts("fold", rows.map(|(_, split)| split.fold + 1))
}
