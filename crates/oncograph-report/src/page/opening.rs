//! The opening summary: who was analysed, what was found, and how far to trust it.

use oncograph_core::data::{Column, Table};
use oncograph_io::words::thousands;
use serde_json::{Value, json};

use super::catalogue::SECTIONS;
use super::patients::leading_model;
use super::privacy::Audience;
use super::rows::{number, ordered, text};
use crate::Results;

const DISCOVERY_RATE: f64 = 0.05;

/// What a reader must know of each command's findings.
const CAUTIONS: [(&str, &str); 6] = [
    (
        "pathways",
        "A pathway that goes with the outcome need not cause it, and pathways that share genes rise together.",
    ),
    (
        "predict",
        "The model does not know who it was trained on: a validation holds only if none of these patients was.",
    ),
    (
        "networks",
        "Gained and lost edges describe, and do not test. A shift in one gene's level, or in the mix of cells, also \
         changes its edges.",
    ),
    (
        "propagate",
        "Propagation finds genes that lie near the seeds, which does not show that they matter in cancer.",
    ),
    (
        "classify",
        "Telling tumour from normal tissue is easy: judge the network classifiers against plain expression.",
    ),
    ("subtypes", "Subtypes come from this cohort alone, and may follow batch or tumour purity."),
];

pub fn summary(results: &Results, audience: &Audience) -> Value {
    let found = SECTIONS.iter().filter_map(|section| {
        let text = section.commands.iter().find_map(|command| finding(results, command))?;
        Some(json!({ "id": section.id, "title": section.title, "text": audience.sentence(&text) }))
    });
    let cautions = CAUTIONS.iter().filter(|(command, _)| results.analysis(command).is_some());
    let trust: Vec<_> = (prediction_trust(results).into_iter())
        .chain(cautions.map(|(_, caution)| (*caution).to_owned()))
        .chain(["These are findings in one cohort. They need confirming in another, and are no basis for treating anyone.".into()])
        .collect();
    json!({
        "who": who(results).iter().map(|line| audience.sentence(line)).collect::<Vec<_>>(),
        "found": found.collect::<Vec<_>>(),
        "trust": trust,
        "warnings": results.distinct_lines("warnings").map(|line| audience.sentence(line)).collect::<Vec<_>>(),
    })
}

fn who(results: &Results) -> Vec<String> {
    let example =
        results.analysis("demo").and_then(|demo| demo.lines("summary").find(|line| line.contains("TCGA")));
    let first = results.analysis("check").or(results.analyses.values().next());
    let is_about_patients = |&(k, line): &(usize, &str)| k == 0 || line.starts_with("Median follow-up");
    let cohort =
        first.into_iter().flat_map(|saved| saved.lines("summary").enumerate().filter(is_about_patients));
    // The sections say who was not used, and why.
    let cohort = cohort.filter_map(|(_, line)| line.split(" Not used: ").next());
    let cohort = cohort.collect::<Vec<_>>().join(" ");
    let layers = super::methods::layers(results).map(|layers| format!("The data: {layers}."));
    example.map(str::to_owned).into_iter().chain([cohort]).chain(sizes(results)).chain(layers).collect()
}

/// The patients of each analysis, if their numbers differ.
pub fn sizes(results: &Results) -> Option<String> {
    let size = |command: &str| {
        let samples = results.table(command, "samples")?;
        let Column::Flags(used) = samples.column("used")? else { return None };
        Some(
            (0..used.len()).filter(|&row| used[row] && text(samples, "role", row) == Some("patient")).count(),
        )
    };
    let sizes: Vec<_> = SECTIONS[1..]
        .iter()
        .filter_map(|section| Some((section.title, size(section.commands[0])?)))
        .collect();
    let each: Vec<_> =
        sizes.iter().map(|&(title, size)| format!("{} {}", title.to_lowercase(), thousands(size))).collect();
    let differ = sizes.iter().any(|&(_, size)| size != sizes[0].1);
    differ.then(|| format!("Each analysis takes the patients who have what it needs: {}.", each.join("; ")))
}

fn finding(results: &Results, command: &str) -> Option<String> {
    let saved = results.analysis(command)?;
    let own_words = |skipped: usize, taken: usize| {
        let lines: Vec<_> = saved.lines("summary").skip(skipped).take(taken).map(str::trim).collect();
        (!lines.is_empty()).then(|| lines.join(" "))
    };
    let is_adjusted = saved.record["parameters"]["covariates"].as_array().is_some_and(|all| !all.is_empty());
    let discoveries = |name: &str, plural: &str, label: &str| {
        let claim = format!(
            "{plural} go with the outcome{}",
            if is_adjusted { " beyond the covariates" } else { "" }
        );
        discoveries(saved.tables.get(name)?, &claim, label)
    };
    match command {
        "differential" => discoveries("differential", "features", "feature"),
        "pathways" => discoveries("pathways", "pathways", "name"),
        "evaluate" | "predict" => accuracy(saved.tables.get("metrics")?),
        "networks" => own_words(0, 2),
        "propagate" | "subtypes" | "correlate" => own_words(1, 1),
        "classify" => separation(saved.tables.get("metrics")?),
        "compare" => own_words(1, usize::MAX),
        _ => None,
    }
}

/// How many rows pass the false discovery rate, and the first three by `label`.
fn discoveries(table: &Table, claim: &str, label: &str) -> Option<String> {
    let tested: Vec<_> =
        ordered(table, "p").into_iter().filter_map(|row| Some((row, number(table, "q", row)?))).collect();
    let passing: Vec<_> = tested.iter().filter(|&&(_, q)| q <= DISCOVERY_RATE).collect();
    let names: Vec<_> = passing.iter().take(3).filter_map(|&&(row, _)| text(table, label, row)).collect();
    let led = if names.is_empty() { String::new() } else { format!(", led by: {}", names.join("; ")) };
    let count = if passing.is_empty() { "None".into() } else { thousands(passing.len()) };
    let all = thousands(tested.len());
    (!tested.is_empty()).then(|| format!("{count} of {all} {claim} at a false discovery rate of 5%{led}."))
}

fn accuracy(metrics: &Table) -> Option<String> {
    let model = leading_model(metrics);
    let row_of = |model: Option<&str>, metric: &str| {
        (0..metrics.rows())
            .find(|&row| text(metrics, "model", row) == model && text(metrics, "metric", row) == Some(metric))
    };
    let kinds = [
        ("c_index", "C-index", "which of two patients has the event first"),
        ("auc", "AUC", "two patients of different classes apart"),
    ];
    let (row, (metric, name, task)) =
        kinds.into_iter().find_map(|kind| Some((row_of(model, kind.0)?, kind)))?;
    let mean = number(metrics, "mean", row)?;
    let setting = match text(metrics, "protocol", row) {
        Some("nested") => "In patients that it had not seen",
        Some("published") => "In patients that helped to choose its features",
        Some("training") => "In the patients that it was trained on",
        _ => "In these patients",
    };
    let doubt = match (number(metrics, "low", row), number(metrics, "high", row)) {
        (Some(low), _) if low > 0.5 => "",
        (_, Some(high)) if high < 0.5 => " That is worse than chance.",
        (Some(_), Some(_)) => {
            " Chance lies within that interval, so the model is not shown to predict at all."
        }
        _ => " Without an interval, that may be chance.",
    };
    let clinical = row_of(Some("clinical"), metric).filter(|&other| other != row);
    let baseline = (clinical.and_then(|row| number(metrics, "mean", row)))
        .map(|mean| format!(" The clinical covariates alone reach {:.0}%.", 100.0 * mean));
    Some(format!(
        "{setting}, the {}model tells {task} {:.0}% of the time, where chance is 50% ({name} {mean:.3}{}).{doubt}{}",
        model.map(|model| format!("{model} ")).unwrap_or_default(),
        100.0 * mean,
        interval(metrics, row),
        baseline.unwrap_or_default()
    ))
}

fn separation(metrics: &Table) -> Option<String> {
    let rows = (0..metrics.rows()).filter(|&row| text(metrics, "metric", row) == Some("mcc"));
    let score = |row| Some(format!("{} {:.2}", text(metrics, "model", row)?, number(metrics, "mean", row)?));
    let scores = rows.map(score).collect::<Option<Vec<_>>>()?.join(", ");
    Some(format!("How well tumours are told from normal samples, from 0 (chance) to 1 (perfect): {scores}."))
}

fn interval(table: &Table, row: usize) -> String {
    let ends = number(table, "low", row).zip(number(table, "high", row));
    ends.map(|(low, high)| format!("; 95% interval {low:.3} to {high:.3}")).unwrap_or_default()
}

/// Whether the evaluation leaks, and whether the omics add to the covariates.
fn prediction_trust(results: &Results) -> Option<String> {
    if results.analysis("evaluate")?.record["parameters"]["protocol"] == "published" {
        return Some(
            "The published protocol lets test patients into the model, so its scores are too high.".into(),
        );
    }
    let gain = results.table("evaluate", "gains").and_then(|gains| {
        let model = leading_model(gains);
        let is_wanted = |&row: &usize| {
            text(gains, "model", row) == model && text(gains, "control", row) == Some("clinical")
        };
        let row = (0..gains.rows()).find(is_wanted)?;
        let verdict = match (number(gains, "low", row), number(gains, "high", row)) {
            (Some(low), _) if low > 0.0 => "predicts better than",
            (_, Some(high)) if high < 0.0 => "predicts worse than",
            _ => "is not shown to predict better than",
        };
        let gain = number(gains, "gain", row)?;
        Some(format!(
            "The {} model {verdict} the clinical covariates alone (gain {gain:+.3}{}).",
            model?,
            interval(gains, row)
        ))
    });
    let covariates = &results.analysis("evaluate")?.record["parameters"]["covariates"];
    let gain = gain.unwrap_or_else(|| match covariates.is_array() {
        true => {
            "No model had both the omics and the covariates, so the omics may add nothing to them.".into()
        }
        false => "No clinical baseline was compared, so the omics may add nothing to age and stage.".into(),
    });
    Some(format!("{gain} Every model was learned from training patients and scored on others."))
}
