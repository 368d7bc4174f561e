//! The opening summary: who was analysed, what was found, and how far to trust it.

use oncograph_core::validation::Metric;
use oncograph_io::words::thousands;
use oncograph_results::schema::Rows;
use oncograph_results::statements::{Audience, Finding, Patients, Place, Statement};
use oncograph_results::tables::*;
use oncograph_results::{Kind, Methods, Results};
use serde_json::{Value, json};

use super::methods::{cohort, layers, sizes};
use super::{distinct, worded};
use crate::catalogue::{caution, section, sections};

const DISCOVERY_RATE: f64 = 0.05;

pub fn summary(results: &Results, methods: &Methods, audience: Audience) -> Value {
    let found = sections().filter_map(|kinds| {
        let text = kinds.iter().find_map(|&kind| finding(kind, results.part(kind)?, methods, audience))?;
        Some(json!({ "id": section(kinds[0]).id, "title": section(kinds[0]).title, "text": text }))
    });
    let cautions = results.all().filter_map(|part| caution(part.manifest.kind()?));
    let trust: Vec<_> = (results.of().map(|tables| prediction_trust(tables, methods)).into_iter())
        .chain(cautions.map(str::to_owned))
        .chain(["These are findings in one cohort. They need confirming in another, and are no basis for treating anyone.".into()])
        .collect();
    let warnings =
        results.all().flat_map(|part| &part.manifest.warnings).map(|warning| worded(warning, audience));
    json!({ "who": who(results, methods, audience), "found": found.collect::<Value>(), "trust": trust, "warnings": distinct(warnings) })
}

/// What some results say in one place, as a paragraph.
fn paragraph(results: &Results, place: Place, audience: Audience) -> Option<String> {
    let is_wanted = |finding: &&Finding| {
        finding.places().contains(&place)
            && (audience == Audience::Private || !matches!(finding, Finding::Stored { .. }))
    };
    let sentence = |finding: &Finding| {
        let mut finding = finding.clone();
        // The sections say who was not used, and why.
        if let Finding::Cohort { patients: Patients { left_out, .. } }
        | Finding::LayerCohort { patients: Patients { left_out, .. }, .. } = &mut finding
        {
            left_out.clear();
        }
        worded(&finding, audience)
    };
    let sentences: Vec<_> = results.manifest.findings.iter().filter(is_wanted).map(sentence).collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn who(results: &Results, methods: &Methods, audience: Audience) -> Vec<String> {
    let whole = paragraph(results, Place::Who, audience).filter(|_| !results.parts.is_empty());
    let patients = results
        .all()
        .next()
        .and_then(|first| paragraph(first, Place::Who, audience))
        .or_else(|| cohort(results));
    let layers = layers(methods).map(|layers| format!("The data: {layers}."));
    [whole, patients, sizes(results), layers].into_iter().flatten().collect()
}

/// The main finding: from the tables where they say it better, and else what the analysis marked as its lead.
fn finding(kind: Kind, part: &Results, methods: &Methods, audience: Audience) -> Option<String> {
    match kind {
        Kind::Differential => discoveries(
            "features",
            methods,
            part.rows::<FeatureTest>()?.iter().map(|row| (row.feature, row.p, row.q)),
        ),
        Kind::Pathways => {
            let tests = part.rows::<PathwayTest>()?.iter();
            discoveries(
                "pathways",
                methods,
                tests.map(|row| (pathway_title(row.pathway, row.name), row.p, row.q)),
            )
        }
        Kind::Evaluate | Kind::Predict => accuracy(part.rows()?),
        Kind::Classify => Some(separation(part.rows()?)),
        _ => paragraph(part, Place::Lead, audience),
    }
}

/// How many tests, each a name with its p and q, pass the false discovery rate, and the first three.
fn discoveries<'a>(
    plural: &str,
    methods: &Methods,
    tests: impl Iterator<Item = (&'a str, f64, f64)>,
) -> Option<String> {
    let tested: Vec<_> = tests.filter(|(_, _, q)| !q.is_nan()).collect();
    let mut passing: Vec<_> = tested.iter().filter(|&&(_, _, q)| q <= DISCOVERY_RATE).collect();
    passing.sort_by(|(_, a, _), (_, b, _)| a.total_cmp(b));
    let names: Vec<_> = passing.iter().take(3).map(|&&(name, ..)| name).collect();
    let led = if names.is_empty() { String::new() } else { format!(", led by: {}", names.join("; ")) };
    let count = if passing.is_empty() { "None".into() } else { thousands(passing.len()) };
    let (all, beyond) =
        (thousands(tested.len()), if methods.is_adjusted { " beyond the covariates" } else { "" });
    (!tested.is_empty()).then(|| format!("{count} of {all} {plural} are associated with the outcome{beyond} at a false discovery rate of 5%{led}."))
}

fn accuracy(scores: &Rows<Score<'static>>) -> Option<String> {
    let model = leading_model(scores.iter().map(|row| row.model))?;
    let score = |model: &str, metric: Metric| {
        scores.iter().find(|row| row.model == model && row.metric == metric.to_string() && !row.mean.is_nan())
    };
    let kinds = [
        (Metric::CIndex, "C-index", "which of two patients has the event first"),
        (Metric::Auc, "AUC", "two patients of different classes apart"),
    ];
    let (Score { mean, low, high, protocol, .. }, (metric, name, task)) =
        kinds.into_iter().find_map(|kind| Some((score(model, kind.0)?, kind)))?;
    let setting = match protocol {
        Some(Validation::Nested) => "In patients that it had not seen",
        Some(Validation::Published) => "In patients that helped to choose its features",
        Some(Validation::Training) => "In the patients that it was trained on",
        Some(Validation::External) | None => "In these patients",
    };
    let doubt = match () {
        _ if low > 0.5 => "",
        _ if high < 0.5 => " That is worse than chance.",
        _ if (low + high).is_nan() => " Without an interval, that may be chance.",
        _ => " Chance lies within that interval, so the model is not shown to predict at all.",
    };
    let clinical = score(CLINICAL_MODEL, metric).filter(|_| model != CLINICAL_MODEL);
    let baseline =
        clinical.map(|row| format!(" The clinical covariates alone reach {:.0}%.", 100.0 * row.mean));
    Some(format!(
        "{setting}, the {model} model tells {task} {:.0}% of the time, where chance is 50% ({name} {mean:.3}{}).{doubt}{}",
        100.0 * mean,
        interval(low, high),
        baseline.unwrap_or_default()
    ))
}

fn separation(scores: &Rows<Score<'static>>) -> String {
    let correlations =
        scores.iter().filter(|row| row.metric == Metric::Mcc.to_string() && !row.mean.is_nan());
    let scores: Vec<_> = correlations.map(|row| format!("{} {:.2}", row.model, row.mean)).collect();
    format!(
        "How well tumours are told from normal samples, from 0 (chance) to 1 (perfect): {}.",
        scores.join(", ")
    )
}

fn interval(low: f64, high: f64) -> String {
    if (low + high).is_nan() { String::new() } else { format!("; 95% interval {low:.3} to {high:.3}") }
}

/// Whether the evaluation leaks, and whether the omics add to the covariates.
fn prediction_trust(tables: &EvaluateTables, methods: &Methods) -> String {
    if tables.leaks() {
        return "The published protocol lets test patients into the model, so its scores are too high."
            .into();
    }
    let model = leading_model(tables.gains.iter().map(|row| row.model));
    let gain = match tables
        .gains
        .iter()
        .find(|row| Some(row.model) == model && row.control == CLINICAL_MODEL && !row.gain.is_nan())
    {
        Some(Gain { model, gain, low, high, .. }) => {
            let verdict = match () {
                _ if low > 0.0 => "predicts better than",
                _ if high < 0.0 => "predicts worse than",
                _ => "is not shown to predict better than",
            };
            format!(
                "The {model} model {verdict} the clinical covariates alone (gain {gain:+.3}{}).",
                interval(low, high)
            )
        }
        None if methods.is_adjusted => {
            "No model had both the omics and the covariates, so the omics may add nothing to them.".into()
        }
        None => "No clinical baseline was compared, so the omics may add nothing to age and stage.".into(),
    };
    format!("{gain} Every model was learned from training patients and scored on others.")
}
