//! Paired comparisons on the same folds: each model against the controls, and the default against its own parts.

use oncograph_core::data::Table;
use oncograph_core::learn::metrics::{Estimate, mean_present};

use super::default::DefaultModel;
use super::models::{CONTROLS, DEFAULT};
use super::results::Results;

fn with_gains(table: Table, gains: impl Iterator<Item = Estimate> + Clone) -> Table {
    table
        .numbers("gain", gains.clone().map(|gain| gain.mean))
        .numbers("low", gains.clone().map(|gain| gain.low))
        .numbers("high", gains.map(|gain| gain.high))
}

impl Results<'_> {
    fn gain(&self, model: usize, others: impl Iterator<Item = f64>) -> Estimate {
        self.estimate(
            &self.values[model][0].iter().zip(others).map(|(own, other)| own - other).collect::<Vec<_>>(),
        )
    }

    fn gain_over(&self, model: usize, control: usize) -> Estimate {
        self.gain(model, self.values[control][0].iter().copied())
    }

    /// The table `gains`.
    pub fn gains(&self) -> Table {
        let (names, controls) = (&self.plan.names, CONTROLS.map(|name| self.plan.position(name)));
        let pairs = self
            .plan
            .in_order()
            .flat_map(|model| controls.into_iter().flatten().map(move |control| (model, control)));
        let rows: Vec<_> = pairs
            .filter(|(model, control)| model != control)
            .map(|(model, control)| (model, control, self.gain_over(model, control)))
            .collect();
        let table = Table::new()
            .text("model", rows.iter().map(|row| &names[row.0]))
            .text("control", rows.iter().map(|row| &names[row.1]))
            .text("metric", rows.iter().map(|_| &self.metric_names[0]));
        self.plan.marked(with_gains(table, rows.iter().map(|row| row.2)))
    }

    /// The table `contributions`: what the default model loses without each part.
    pub fn contributions(&self, default: &DefaultModel) -> Table {
        let of_part = |(part, (name, _))| {
            let folds = || {
                self.observed.insights.iter().map(move |insight| insight.parts.get(part).copied().flatten())
            };
            let without =
                folds().map(|fold: Option<(f64, f64)>| fold.map_or(f64::NAN, |(_, without)| without));
            let weight = mean_present(folds().flatten().map(|(weight, _)| weight));
            (!weight.is_nan()).then(|| (name, weight, self.gain(self.plan.models.len(), without)))
        };
        let rows: Vec<(&String, f64, Estimate)> =
            default.parts.iter().map(|(name, part)| (name, part)).enumerate().filter_map(of_part).collect();
        let table = Table::new()
            .text("part", rows.iter().map(|row| row.0))
            .numbers("weight", rows.iter().map(|row| row.1));
        self.plan.marked(with_gains(table, rows.iter().map(|row| row.2)))
    }

    /// One sentence on whether the omics add anything, by the first model that uses them.
    pub fn verdict(&self, metric: &str) -> Option<String> {
        let (plan, clinical) = (self.plan, self.plan.position("clinical"));
        let model = plan.in_order().find(|&model| Some(model) != clinical)?;
        let gain = clinical.map_or_else(
            || self.gain(model, std::iter::repeat(0.5)),
            |clinical| self.gain_over(model, clinical),
        );
        let (name, covariates) = (&plan.names[model], plan.design.cohort.study.covariates.join(" and "));
        let finding = match (clinical.is_some(), name == DEFAULT, gain.low > 0.0) {
            _ if gain.low.is_nan() => {
                return Some("Too few folds could be scored to say whether the omics add anything.".into());
            }
            (true, true, true) => format!("The omics add to {covariates}"),
            (true, true, false) => {
                format!("There is no clear evidence that the omics add anything to {covariates}")
            }
            (true, false, true) => format!("The omics alone predict better than {covariates}"),
            (true, false, false) if gain.high < 0.0 => {
                format!("The omics alone predict worse than {covariates}")
            }
            (true, false, false) => {
                format!("The omics alone do not clearly predict better than {covariates}")
            }
            (false, _, true) => {
                "The omics predict better than chance, though no --covariates were given to compare with"
                    .into()
            }
            (false, _, false) => {
                "There is no clear evidence that the omics predict better than chance".into()
            }
        };
        Some(format!(
            "{finding}: `{name}` changes the {metric} by {:+.3} ({:+.3} to {:+.3}).",
            gain.mean, gain.low, gain.high
        ))
    }
}
