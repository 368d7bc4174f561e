//! Paired comparisons on the same folds: each model against the controls, and the default against its own parts.

use oncograph_core::data::Table;
use oncograph_core::learn::metrics::{Estimate, mean_present};

use super::default::{DefaultModel, Part};
use super::models::{DEFAULT, difference};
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

    /// The table `gains`: each model against the controls from which it differs in one thing.
    pub fn gains(&self, default: Option<&DefaultModel>) -> Table {
        let (plan, mut rows) = (self.plan, Vec::new());
        if let Some(default) = default {
            let (model, clinical) = (plan.models.len(), plan.position("clinical"));
            rows.extend(
                clinical.map(|control| (DEFAULT, "clinical", "omics", self.gain_over(model, control))),
            );
            let derived = default.parts.iter().position(|(_, part)| matches!(part, Part::PathwaysAndNetwork));
            let gain = derived.and_then(|part| self.contribution(part));
            rows.extend(gain.map(|(_, gain)| (DEFAULT, "plain-features", "features", gain)));
        }
        for (model, control) in
            (0..plan.models.len()).flat_map(|a| (0..plan.models.len()).map(move |b| (a, b)))
        {
            let differs_in = difference(
                plan.models[model],
                plan.models[control],
                plan.design.settings.links,
                plan.design.layers.len(),
            );
            let [name, other] = [model, control].map(|position| plan.names[position].as_str());
            rows.extend(
                differs_in.map(|differs_in| (name, other, differs_in, self.gain_over(model, control))),
            );
        }
        let table = Table::new()
            .text("model", rows.iter().map(|row| row.0))
            .text("control", rows.iter().map(|row| row.1))
            .text("metric", rows.iter().map(|_| &self.metric_names[0]));
        plan.marked(with_gains(table, rows.iter().map(|row| row.3)))
            .text("differs_in", rows.iter().map(|row| row.2))
    }

    /// A part's mean weight in the default model and what it adds, if any fold had it.
    fn contribution(&self, part: usize) -> Option<(f64, Estimate)> {
        let folds =
            || self.observed.insights.iter().map(|insight| insight.parts.get(part).copied().flatten());
        let without = folds().map(|fold| fold.map_or(f64::NAN, |(_, without)| without));
        let weight = mean_present(folds().flatten().map(|(weight, _)| weight));
        (!weight.is_nan()).then(|| (weight, self.gain(self.plan.models.len(), without)))
    }

    /// The table `contributions`: what the default model loses without each part.
    pub fn contributions(&self, default: &DefaultModel) -> Table {
        let of_part = |(part, name)| self.contribution(part).map(|(weight, gain)| (name, weight, gain));
        let rows: Vec<(&String, f64, Estimate)> =
            default.parts.iter().map(|(name, _)| name).enumerate().filter_map(of_part).collect();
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
        let (name, covariates) = (&plan.names[model], &plan.covariates);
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
