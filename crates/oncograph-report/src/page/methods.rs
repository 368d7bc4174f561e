//! The methods paragraph, from what each `run.json` records.

use oncograph_core::data::Column;
use oncograph_io::words::count;
use serde_json::{Value, json};

use super::opening::sizes;
use super::privacy::Audience;
use super::references::REFERENCES;
use super::rows::{number, text};
use crate::{Results, Saved};

const LAYERS: [(&str, &str); 7] = [
    ("counts", "RNA-seq counts"),
    ("expression", "gene expression"),
    ("methylation", "DNA methylation"),
    ("cnv", "copy number"),
    ("mirna", "miRNA"),
    ("mutations", "mutations"),
    ("layer", "further layers"),
];

/// The commands in the order of the text.
const ORDER: [&str; 11] = [
    "differential",
    "pathways",
    "evaluate",
    "train",
    "predict",
    "correlate",
    "networks",
    "propagate",
    "classify",
    "subtypes",
    "compare",
];

/// Those whose summary begins with the patients and their outcome, if the study has one.
const WITH_OUTCOME: [&str; 6] = ["check", "differential", "pathways", "evaluate", "train", "compare"];

pub fn describe(results: &Results, audience: &Audience) -> Value {
    let mut sentences: Vec<_> = (results.analyses.values().next().iter())
        .map(|saved| {
            format!(
                "Data were analysed with oncograph {}, with seed {}.",
                plain(&saved.record["version"]),
                saved.record["seed"]
            )
        })
        .collect();
    sentences.extend(layers(results).map(|layers| format!("They comprised {layers}.")));
    sentences.extend(cohort(results).map(|cohort| audience.sentence(&cohort)));
    sentences.extend(sizes(results));
    sentences.extend(
        WITH_OUTCOME
            .iter()
            .chain(&["predict", "subtypes"])
            .find_map(|command| outcome(results.analysis(command)?)),
    );
    // Several analyses may rest on the same walk, which is told once.
    for text in ORDER.iter().filter_map(|&command| Some(method(command, results.analysis(command)?))) {
        for sentence in text.split('\n') {
            if !sentences.iter().any(|earlier| earlier == sentence) {
                sentences.push(sentence.into());
            }
        }
    }
    if results
        .analyses
        .values()
        .flat_map(|saved| saved.tables.values())
        .any(|table| (0..table.rows()).any(|row| number(table, "q", row).is_some()))
    {
        sentences.push("False discovery rates follow Benjamini and Hochberg 1995.".into());
    }
    let cited = REFERENCES.iter().filter(|(key, _)| sentences.iter().any(|sentence| sentence.contains(key)));
    let references: Vec<_> = cited.map(|(key, entry)| format!("{key}. {entry}")).collect();
    // Notes name files, which are often named after samples.
    let notes: Vec<_> = results.distinct_lines("notes").filter(|_| audience.with_patients).collect();
    json!({ "sentences": sentences, "references": references, "notes": notes })
}

/// The size of the cohort.
fn cohort(results: &Results) -> Option<String> {
    let with_outcome = WITH_OUTCOME
        .iter()
        .filter_map(|command| results.analysis(command))
        .find(|saved| outcome(saved).is_some());
    if let Some(line) = with_outcome.and_then(|saved| saved.lines("summary").next()) {
        return Some(format!("The cohort had {}", line.split(" Not used: ").next()?));
    }
    let Some(samples) = results.analyses.values().find_map(|saved| saved.tables.get("samples")) else {
        return results.analyses.values().next()?.lines("summary").next().map(str::to_owned);
    };
    let Column::Flags(used) = samples.column("used")? else { return None };
    let of_role =
        |role| (0..used.len()).filter(|&row| used[row] && text(samples, "role", row) == Some(role)).count();
    let references = Some(of_role("reference")).filter(|&references| references > 0);
    let references = references.map(|references| format!(" and {}", count(references, "reference sample")));
    Some(format!(
        "The cohort had {}{}.",
        count(of_role("patient"), "patient sample"),
        references.unwrap_or_default()
    ))
}

/// The kinds of data, as a list in words.
pub fn layers(results: &Results) -> Option<String> {
    let is_given = |key: &str| results.analyses.values().any(|saved| parameter(saved, key).is_some());
    let names: Vec<_> = LAYERS.iter().filter(|(key, _)| is_given(key)).map(|&(_, name)| name).collect();
    let (last, others) = names.split_last()?;
    Some(if others.is_empty() { (*last).into() } else { format!("{} and {last}", others.join(", ")) })
}

/// The tables `parameters` and `inputs`. Without patients they name no file.
pub fn tables(results: &Results, audience: &Audience) -> [(String, Value); 2] {
    let (mut parameters, mut inputs, mut paths) = (Vec::new(), Vec::new(), Vec::new());
    for input in results.analyses.values().flat_map(|saved| saved.record["inputs"].as_array()).flatten() {
        let path = plain(&input["path"]);
        let row = json!([audience.with_patients.then_some(&path), input["sha256"]]);
        if !paths.contains(&path) {
            inputs.push(row);
            paths.push(path);
        }
    }
    for (command, saved) in results
        .analyses
        .iter()
        .filter(|(command, _)| results.whole().is_none() || ORDER.contains(&command.as_str()))
    {
        for (name, value) in saved.record["parameters"].as_object().into_iter().flatten() {
            let value = plain(value);
            let names_a_file = value.contains(['/', '\\']) || paths.iter().any(|path| value.contains(path));
            if !value.is_empty() && (audience.with_patients || !names_a_file) {
                let is_text = !saved.record["parameters"][name].is_number();
                parameters.push(json!([
                    command,
                    name,
                    if is_text { audience.sentence(&value) } else { value }
                ]));
            }
        }
    }
    [
        ("parameters".into(), json!({ "columns": ["command", "parameter", "value"], "rows": parameters })),
        ("inputs".into(), json!({ "columns": ["file", "sha256"], "rows": inputs })),
    ]
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

fn parameter(saved: &Saved, name: &str) -> Option<String> {
    Some(plain(&saved.record["parameters"][name])).filter(|text| !text.is_empty())
}

/// `text` with the parameter in place of `{}`, or nothing if there is none.
fn with(saved: &Saved, name: &str, text: &str) -> String {
    parameter(saved, name).map(|value| text.replace("{}", &value)).unwrap_or_default()
}

fn outcome(saved: &Saved) -> Option<String> {
    let what =
        parameter(saved, "class").map(|class| format!("the class in the column {class}")).or_else(|| {
            Some(format!(
                "survival (columns {} and {})",
                parameter(saved, "time")?,
                parameter(saved, "event")?
            ))
        })?;
    let details = [
        ("horizon", ", split into two groups at {}"),
        ("covariates", ", with the covariates {}"),
        ("strata", ", stratified by {}"),
    ];
    Some(format!("The outcome was {what}{}.", details.map(|(name, text)| with(saved, name, text)).concat()))
}

/// Where some knowledge came from.
fn source(saved: &Saved, name: &str) -> &'static str {
    match (name, parameter(saved, name).as_deref()) {
        ("pathways", Some("reactome")) => "Reactome (Milacic et al. 2024)",
        (_, Some(_)) => "a file of the study",
        ("graph", None) => "WikiPathways (Agrawal et al. 2024)",
        ("pathways", None) => {
            "WikiPathways (Agrawal et al. 2024) and its member lists in MSigDB 7.5.1 (Liberzon et al. 2011)"
        }
        ("ppi", None) => "STRING 12 (Szklarczyk et al. 2023)",
        (_, None) => "miRDB 6.0 (Chen and Wang 2020)",
    }
}

/// A sentence on the pathways of a table, if it has any.
fn pathways_in(saved: &Saved, table: &str) -> String {
    let has_any = saved.tables.get(table).is_some_and(|table| table.rows() > 0);
    if has_any {
        format!("\nThe pathways that were tested came from {}.", source(saved, "pathways"))
    } else {
        String::new()
    }
}

fn permutations(saved: &Saved) -> Option<String> {
    let permutations =
        saved.record["parameters"]["permutations"].as_u64().filter(|&permutations| permutations > 0)?;
    outcome(saved).map(|_| format!("{} of the outcome", count(permutations as usize, "permutation")))
}

fn walk(saved: &Saved) -> String {
    let is = |name, value: &str| parameter(saved, name).is_some_and(|given| given == value);
    let departures = [
        (
            "links",
            "anti",
            " Only genes whose methylation and expression go opposite ways were linked across layers.",
        ),
        ("links", "none", " Layers were not linked."),
        ("test", "deseq2", " Counts were weighed by the Wald test of DESeq2 (Love et al. 2014)."),
        ("patient_median", "true", " A missing value was filled with the patient's median."),
    ];
    format!(
        "Pathway activities came from a directed random walk (Kim et al. 2018) {}{}, with the graph from {} and the pathways from {}.{}",
        if is("walk", "literal") {
            "as its text describes it, without a ground node"
        } else {
            "against the arrows, with a ground node"
        },
        with(saved, "restart", ", at restart probability {}"),
        source(saved, "graph"),
        source(saved, "pathways"),
        departures.map(|(name, value, sentence)| if is(name, value) { sentence } else { "" }).concat()
    )
}

/// The knowledge behind models that have these blocks or names.
fn knowledge(saved: &Saved, parts: &[&str]) -> String {
    let walks = parts.iter().any(|part| ["pathways", "rewired"].contains(part));
    let degrees = parts.contains(&"network").then(|| {
        format!("\nPatient networks in the model used the protein interactions of {}.", source(saved, "ppi"))
    });
    walks.then(|| format!("\n{}", walk(saved))).into_iter().chain(degrees).collect()
}

/// A line break sets off a part that another analysis may repeat.
fn method(command: &str, saved: &Saved) -> String {
    let value = |name| parameter(saved, name).unwrap_or_default();
    let source = |name| source(saved, name);
    let distinct = |table: &str, column: &str| {
        let mut seen = Vec::new();
        let cells = saved.tables.get(table).and_then(|table| table.column(column));
        for cell in cells.iter().flat_map(|cells| (0..cells.rows()).filter_map(|row| cells.text(row))) {
            if !seen.contains(&cell) {
                seen.push(cell);
            }
        }
        seen
    };
    let folds = || match parameter(saved, "split_by") {
        Some(columns) => format!("the given folds ({columns})"),
        None => format!("{} × {}-fold cross-validation by patient", value("repeats"), value("folds")),
    };
    match command {
        "differential" => {
            let name = |test| match test {
                "deseq2" => "the Wald test of DESeq2 (Love et al. 2014)",
                "limma" => "limma's moderated tests, with voom's weights for counts (Law et al. 2014; Ritchie et al. 2015)",
                "permutation" => "a permutation test of the carriers of each mutation",
                "cox" => "Cox regression",
                "anova" => "analysis of variance",
                "t" => "the t-test",
                other => other,
            };
            let tests: Vec<_> = distinct("differential", "test").into_iter().map(name).collect();
            format!("Single features were tested by {}.", tests.join(" and "))
        }
        "pathways" => format!(
            "{}\n{}{}",
            walk(saved),
            match (outcome(saved), value("in_sample").as_str()) {
                (None, _) => "",
                (_, "true") => "Each patient's activities were computed in sample, from a walk that saw their own outcome. ",
                _ => "Each patient's activities were cross-fitted, from a walk that did not see their outcome. ",
            },
            permutations(saved).map_or("The pathways were not tested.".into(), |permutations| {
                format!("The pathways were tested by {permutations}, with a fitted tail beyond the smallest p that those can show.")
            }),
        ),
        "evaluate" => format!(
            "The models {} were evaluated in {}, {}. Intervals use the corrected variance of Nadeau and Bengio 2003.{}{}{}",
            distinct("metrics", "model").join(", "),
            folds(),
            match value("protocol").as_str() {
                "published" => "by the protocol of Kim et al. 2018, which chooses features with the test patients",
                _ => "with every filter, test and choice of features learned from the training patients",
            },
            with(saved, "top", " The {} best-ranked features were kept, without a search."),
            permutations(saved).map(|permutations| format!(" The level of chance came from {permutations}.")).unwrap_or_default(),
            knowledge(saved, &[distinct("contributions", "part"), distinct("metrics", "model")].concat())
        ),
        "train" => format!(
            "A final model{} was fitted on all patients with the outcome.{}",
            with(saved, "model", " ({})"),
            knowledge(saved, &distinct("blocks", "block"))
        ),
        "predict" => format!(
            "Patients were scored with a stored model{}.",
            if value("standardise") == "true" { ", after standardising each feature in the new cohort" } else { "" }
        ),
        "correlate" => format!(
            "Pearson correlations were computed for all pairs of features{}{}.",
            with(saved, "min_r", ", keeping those with |r| above {}"),
            with(saved, "top", ", keeping the strongest fraction {}")
        ),
        "networks" => format!(
            "Each patient's gene network weighed edges by {}, on the background {}{}.{}",
            match value("method").as_str() {
                "ssn" => "the change in correlation on adding the patient to the reference samples (Liu et al. 2016)",
                "lioness" => "LIONESS (Kuijjer et al. 2019)",
                "sweet" => "SWEET (Chen et al. 2023)",
                "bonobo" => "BONOBO (Saha et al. 2024)",
                _ => "the change in absolute correlation on adding the patient to the reference samples (ΔPCC; Lee et al. 2020)",
            },
            match value("background").as_str() {
                "cancer" => "of pairs that are correlated in the patients and not in any normal samples given".into(),
                "pooled" => "of pairs that are correlated in patients and normals together and not in the normals".into(),
                "string" => format!("of the protein interactions of {}", source("ppi")),
                "all" => "of all pairs".into(),
                _ => "of a given list of edges".to_owned(),
            },
            with(saved, "min_r", " (|r| above {})"),
            pathways_in(saved, "enrichment"),
        ),
        "propagate" => format!(
            "Seed genes ({}) were propagated over a network of all layers (Lee et al. 2020) with the protein interactions of {}{}{}.{}",
            parameter(saved, "seeds").map_or_else(|| with(saved, "seed_ratio", "the top fraction {} of the group network's genes"), |_| "a given list".into()),
            source("ppi"),
            parameter(saved, "mirna").map(|_| format!(" and the miRNA targets of {}", source("mirna_targets"))).unwrap_or_default(),
            saved.draws("scores").map(|sets| format!(", and each gene was tested against {} of seeds matched for degree", count(sets, "random set"))).unwrap_or_default(),
            pathways_in(saved, "enrichment"),
        ),
        "classify" => format!("Tumours were told from normal samples by support vector machines (Lee et al. 2020), in {}.", folds()),
        "subtypes" => format!(
            "Patients were grouped by consensus clustering of their edge weights{}, and the stability was compared with that of simulated cohorts without clusters.",
            with(saved, "max_clusters", ", into at most {} clusters")
        ),
        _ => format!("The weights of edges and genes in the patient networks were tested against the outcome.{}", pathways_in(saved, "pathways")),
    }
}
