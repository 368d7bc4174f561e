//! The tables and findings on how well the models predict.

use oncograph_core::data::{Classes, GeneSet, Outcome, Survival};
use oncograph_core::learn::baseline::RISK_GROUPS;
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::metrics::{Estimate, predicted_class};
use oncograph_core::pathway::{Candidate, FoldPrediction, Model};
use oncograph_core::validation::{Metric, Part, Performance};
use oncograph_results::Results;
use oncograph_results::schema::{Row, Rows, each};
use oncograph_results::statements::{Finding, Learner, Warning};
use oncograph_results::tables::{
    ALL_LAYERS, CLINICAL_MODEL, DEFAULT_MODEL, Difference, EvaluateTables, FoldScore, Gain, PartGain,
    RiskParts, Score, Selected, TestPrediction, Validation,
};

use super::Plan;
use super::chosen::tally;
use crate::analyses::shared::models::difference;
use crate::analyses::shared::risk::{contributions, risk_parts, survival_tables, trained_pathways};

pub(super) fn of(plan: &Plan, performance: &Performance) -> Results<EvaluateTables> {
    let inputs = &plan.inputs;
    let layers: Vec<&String> = inputs.layer_names().collect();
    let parts = performance.contributions();
    let mut tables = EvaluateTables {
        gains: gains(plan, performance, &parts),
        metrics: metrics(plan, performance),
        fold_metrics: fold_metrics(plan, performance),
        predictions: predictions(plan, performance),
        selected: selected(plan, performance),
        samples: inputs.selection.table(inputs.cohort),
        ..EvaluateTables::default()
    };
    let groups = plan.in_order().map(|(model, name)| Some((name, performance.risk_groups(model)?)));
    if let Some(groups) = groups.collect::<Option<Vec<_>>>() {
        (tables.kaplan_meier, tables.log_rank, tables.calibration) = survival_tables(&groups);
    }
    if let Some(explained) = performance.explanations() {
        let row = |&(part, weight, Estimate { mean: gain, low, high, .. })| PartGain {
            part: part_name(part, &layers),
            weight,
            gain,
            low,
            high,
        };
        tables.contributions = parts.iter().map(row).collect();
        let samples = inputs.samples();
        let rows = samples.iter().zip(&explained);
        tables.risk_parts = rows
            .map(|(sample, explained)| RiskParts {
                sample,
                parts: risk_parts(inputs.layer_names(), explained),
            })
            .collect();
        tables.pathway_contributions =
            contributions(&samples, &trained_pathways(inputs, performance.plan.omics), &explained);
    }
    let mut results = Results { tables, ..Results::default() };
    summarise(&mut results, plan, performance);
    results
}

pub(super) fn part_name<'a>(part: Part, layers: &[&'a String]) -> &'a str {
    match part {
        Part::Layer(layer) => layers[layer],
        Part::Pathways => "pathways",
        Part::Network => "network",
        Part::PathwaysAndNetwork => "pathways and network",
    }
}

fn permutation_p(plan: &Plan, performance: &Performance, model: usize) -> Option<f64> {
    performance.permutation_p(model).filter(|_| plan.options.permutations > 0)
}

fn metrics(plan: &Plan, performance: &Performance) -> Rows<Score<'static>> {
    let mut rows = Vec::new();
    for (model, name) in plan.in_order() {
        let mut add = |metric, estimate: Option<Estimate>| {
            rows.extend(estimate.map(|estimate| Score::new(name, metric, estimate, Some(plan.validation()))))
        };
        for (at, metric) in performance.metrics.iter().enumerate() {
            add(metric.to_string(), Some(performance.observed(model, at)));
            add(Score::shuffled(metric), performance.by_chance(model, at));
        }
        add(Score::shuffled(performance.metrics[0]) + "_omics", performance.without_omics(model));
        let alone = |mean| Estimate { mean, low: f64::NAN, high: f64::NAN, ..performance.observed(model, 0) };
        add("permutation_p".into(), permutation_p(plan, performance, model).map(alone));
    }
    rows.into_iter().collect()
}

fn fold_metrics(plan: &Plan, performance: &Performance) -> Rows<FoldScore<'static>> {
    let mut rows = Vec::new();
    for (model, by_metric) in plan.names.iter().zip(&performance.values) {
        for (metric, values) in performance.metrics.iter().zip(by_metric) {
            rows.extend(plan.splits.iter().zip(values).map(|(split, &value)| FoldScore {
                model,
                metric: metric.to_string().into(),
                repeat: split.repeat + 1,
                fold: split.fold + 1,
                value,
            }));
        }
    }
    rows.into_iter().collect()
}

/// Each model against the controls from which it differs in one thing.
fn gains(plan: &Plan, performance: &Performance, parts: &[(Part, f64, Estimate)]) -> Rows<Gain<'static>> {
    let (mut rows, metric, protocol) = (Vec::new(), performance.metrics[0].to_string(), plan.validation());
    let mut add = |model, control, difference, Estimate { mean: gain, low, high, .. }| {
        rows.push(Gain {
            model,
            control,
            metric: metric.as_str().into(),
            gain,
            low,
            high,
            protocol,
            differs_in: Some(difference),
        });
    };
    if let Some((default, clinical)) = plan.position(DEFAULT_MODEL).zip(plan.position(CLINICAL_MODEL)) {
        add(DEFAULT_MODEL, CLINICAL_MODEL, Difference::Omics, performance.gain_over(default, Some(clinical)));
    }
    if let Some(&(.., gain)) = parts.iter().find(|(part, ..)| *part == Part::PathwaysAndNetwork) {
        add(DEFAULT_MODEL, "plain-features", Difference::Features, gain);
    }
    let Plan { models, names, inputs, .. } = plan;
    for (model, control) in (0..models.len()).flat_map(|a| (0..models.len()).map(move |b| (a, b))) {
        if let Some(differs_in) =
            difference(models[model], models[control], inputs.settings.links, inputs.layers.len())
        {
            add(&names[model], &names[control], differs_in, performance.gain_over(model, Some(control)));
        }
    }
    Rows::headed(Gain { differs_in: Some(Difference::Omics), ..Gain::blank() }, rows)
}

fn predictions(plan: &Plan, performance: &Performance) -> Rows<TestPrediction<'static>> {
    let (ids, classes) = (&plan.inputs.samples(), plan.inputs.contrast_names());
    let row = |model, split: &Split, fitted: &FoldPrediction, at: usize| {
        let sample = split.test[at];
        let row = TestPrediction {
            model,
            repeat: split.repeat + 1,
            fold: split.fold + 1,
            sample: &ids[sample],
            risk: classes.is_empty().then(|| fitted.scores[0][at]),
            probabilities: each(classes, |class| fitted.scores[class][at]),
            ..TestPrediction::blank()
        };
        match &plan.response.outcome {
            Outcome::Survival(Survival { days, events, .. }) => {
                let risk_group = Some(RISK_GROUPS[fitted.risk_group(at)]);
                TestPrediction {
                    risk_group,
                    days: Some(days[sample]),
                    event: Some(events[sample].into()),
                    ..row
                }
            }
            Outcome::Classes(Classes { names, labels }) => {
                let predicted = Some(&*names[predicted_class(&fitted.scores, at)]);
                TestPrediction { predicted, class: Some(&names[labels[sample]]), ..row }
            }
        }
    };
    let folds = plan
        .in_order()
        .flat_map(|model| plan.splits.iter().zip(&performance.folds).map(move |fold| (model, fold)));
    folds
        .flat_map(|((model, name), (split, fold))| {
            (0..split.test.len()).map(move |at| row(name, split, &fold.predictions[model], at))
        })
        .collect()
}

/// What each model chose, the most often first.
fn selected(plan: &Plan, performance: &Performance) -> Rows<Selected<'static>> {
    let (inputs, folds) = (&plan.inputs, plan.splits.len());
    let rows = plan.names.iter().enumerate().flat_map(|(position, model)| {
        let chosen = performance.folds.iter().flat_map(|fold| &fold.predictions[position].chosen);
        tally(chosen.copied()).into_iter().map(move |(candidate, times)| match candidate {
            Candidate::Gene(feature) => {
                let (layer, feature) = inputs.names(feature);
                Selected { model, kind: "gene", feature, name: "", layer, class: "", times, folds }
            }
            Candidate::Pathway { pathway, layer, contrast } => {
                let GeneSet { id: feature, name, .. } = &inputs.pathways[pathway];
                let layer = layer.map_or(ALL_LAYERS, |layer| &inputs.layers[layer].layer.name);
                let class = inputs.contrast_names().get(contrast).map_or("", String::as_str);
                Selected { model, kind: "pathway", feature, name, layer, class, times, folds }
            }
        })
    });
    rows.collect()
}

fn summarise(results: &mut Results<EvaluateTables>, plan: &Plan, performance: &Performance) {
    let Plan { inputs, names, covariates, .. } = plan;
    let (is_survival, leaks) =
        (performance.metrics[0] == Metric::CIndex, plan.validation() == Validation::Published);
    results.say(Finding::Cohort { patients: inputs.cohort.describe(&plan.response, &inputs.selection) });
    results.say(Finding::Evaluated {
        is_survival,
        leaks,
        scored: performance.observed(0, 0).folds,
        folds: plan.splits.len(),
    });
    for (model, name) in plan.in_order() {
        results.say(Finding::ModelScore {
            model: name.into(),
            width: names.iter().map(|name| name.chars().count()).max().unwrap_or(0),
            score: performance.observed(model, 0).into(),
            folds: performance.observed(model, 0).folds,
            from: match plan.models.get(model) {
                None => Learner::Everything,
                Some(Model::Clinical) => Learner::Covariates,
                Some(Model::Genes(_)) => Learner::Genes,
                Some(Model::Rewired(_)) => Learner::RandomGraph,
                Some(_) => Learner::Pathways,
            },
            covariates: covariates.clone(),
            shuffled: performance.by_chance(model, 0).map(|chance| chance.mean),
            p: permutation_p(plan, performance, model),
        });
    }
    // Whether the omics add anything is judged by the first model that uses them.
    let clinical = plan.position(CLINICAL_MODEL);
    if let Some((model, name)) = plan.in_order().find(|&(model, _)| Some(model) != clinical && !leaks) {
        let (gain, covariates) =
            (performance.gain_over(model, clinical), clinical.map(|_| covariates.clone()));
        let verdict = Finding::Verdict { model: name.into(), is_survival, covariates, gain: gain.into() };
        results.say(if gain.low.is_nan() { Finding::TooFewFolds } else { verdict });
    }
    results.say(Finding::ResearchOnly);
    results.warn(leaks.then_some(Warning::Leaks));
}
