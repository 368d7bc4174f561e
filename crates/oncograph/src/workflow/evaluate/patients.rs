//! Tables with a row for each patient, and the survival of out-of-fold risk groups.

use oncograph_core::data::{Outcome, Table};
use oncograph_core::learn::baseline::RISK_GROUPS;
use oncograph_core::learn::metrics::predicted_class;
use oncograph_core::pathway::FoldPrediction;

use super::default::DefaultModel;
use super::results::Results;
use crate::workflow::pathways::contrast_names;
use crate::workflow::risk::{Explanation, driver_table, with_parts};
use crate::workflow::scoring::{Folds, Grouped, survival_tables};

impl Results<'_> {
    /// The table `predictions`.
    pub fn predictions(&self) -> Table {
        let mut rows = Vec::new();
        for model in self.plan.in_order() {
            for (split, fold) in self.plan.splits.iter().zip(&self.observed.predictions) {
                rows.extend((0..split.test.len()).map(|i| (&self.plan.names[model], split, &fold[model], i)));
            }
        }
        let (ids, samples) =
            (self.plan.design.samples(), || rows.iter().map(|&(_, split, _, i)| split.test[i]));
        let scores = |contrast: usize| rows.iter().map(move |&(.., fold, i)| fold.scores[contrast][i]);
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
                .text("risk_group", rows.iter().map(|&(.., fold, i)| RISK_GROUPS[group(fold, i)]))
                .numbers("days", samples().map(|sample| survival.days[sample]))
                .counts("event", samples().map(|sample| usize::from(survival.events[sample]))),
            Outcome::Classes(classes) => table
                .text(
                    "predicted",
                    rows.iter().map(|&(.., fold, i)| &classes.names[predicted_class(&fold.scores, i)]),
                )
                .text("class", samples().map(|sample| &classes.names[classes.labels[sample]])),
        })
    }

    /// For each sample, its fold in the first repeat and its position in that fold.
    fn first_repeat(&self) -> Vec<(usize, usize)> {
        let mut places = vec![(0, 0); self.plan.response.patients.len()];
        for (fold, split) in self.plan.splits.iter().enumerate().filter(|(_, split)| split.repeat == 0) {
            split.test.iter().enumerate().for_each(|(i, &sample)| places[sample] = (fold, i));
        }
        places
    }

    /// Curves, tests and calibration of the first repeat's risk groups, in which each patient counts once.
    pub fn survival_tables(&self) -> Vec<(&'static str, Table)> {
        let Outcome::Survival(survival) = &self.plan.response.outcome else { return Vec::new() };
        let places = self.first_repeat();
        let grouped = |model: usize| {
            let folds = || places.iter().map(move |&(fold, i)| (&self.observed.predictions[fold][model], i));
            let chances = |(fold, i): (&FoldPrediction, usize)| {
                let chance = |&days: &f64| {
                    fold.baseline.as_ref().map_or(f64::NAN, |own| own.survival(fold.scores[0][i], days))
                };
                self.plan.horizons.iter().map(chance).collect()
            };
            Grouped {
                model: &self.plan.names[model],
                groups: folds().map(|(fold, i)| group(fold, i)).collect(),
                chances: folds().map(chances).collect(),
            }
        };
        let tables = survival_tables(
            survival,
            &self.plan.response.by_patient(),
            &self.plan.in_order().map(grouped).collect::<Vec<_>>(),
            &self.plan.horizons,
            Folds::Shared,
        );
        tables.map(|(name, table)| (name, self.plan.marked(table))).into()
    }

    /// The tables `risk_parts` and `drivers`, from the default model's first repeat.
    pub fn explanations(&self, default: &DefaultModel) -> [(&'static str, Table); 2] {
        let of_place = |(fold, i): (usize, usize)| self.observed.insights[fold].explained[i].clone();
        let explained: Vec<Explanation> = self.first_repeat().into_iter().map(of_place).collect();
        let (ids, layers) =
            (self.plan.design.samples(), self.plan.design.every_layer().map(|own| &own.layer.name));
        let parts = with_parts(Table::new().text("sample", &ids), layers, &explained);
        [("risk_parts", parts), ("drivers", driver_table(&ids, &default.pathways, &explained))]
            .map(|(name, table)| (name, self.plan.marked(table)))
    }
}

fn group(fold: &FoldPrediction, position: usize) -> usize {
    fold.baseline.as_ref().map_or(0, |baseline| baseline.group(fold.scores[0][position]))
}
