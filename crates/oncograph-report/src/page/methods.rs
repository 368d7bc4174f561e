//! The methods paragraph, from what each `run.json` records.

use serde_json::{Value, json};

use super::privacy::Audience;
use crate::{Results, Saved};

const LAYERS: [(&str, &str); 6] = [
    ("counts", "RNA-seq counts"),
    ("expression", "gene expression"),
    ("methylation", "DNA methylation"),
    ("cnv", "copy number"),
    ("mirna", "miRNA"),
    ("layer", "further layers"),
];

/// How the text cites a work, and its entry.
const REFERENCES: [(&str, &str); 9] = [
    (
        "Kim et al. 2018",
        "Integrative pathway-based survival prediction utilizing the interaction between gene expression and DNA \
         methylation in breast cancer. BMC Medical Genomics 11 (Suppl 3): 68.",
    ),
    (
        "Lee et al. 2020",
        "Constructing cancer patient-specific and group-specific gene networks with multi-omics data. BMC Medical \
         Genomics 13 (Suppl 6): 81.",
    ),
    (
        "Love et al. 2014",
        "Moderated estimation of fold change and dispersion for RNA-seq data with DESeq2. Genome Biology 15: 550.",
    ),
    ("Nadeau and Bengio 2003", "Inference for the generalization error. Machine Learning 52: 239–281."),
    (
        "Liu et al. 2016",
        "Personalized characterization of diseases using sample-specific networks. Nucleic Acids Research 44: e164.",
    ),
    ("Kuijjer et al. 2019", "Estimating sample-specific regulatory networks. iScience 14: 226–240."),
    (
        "Chen et al. 2023",
        "SWEET: a single-sample network inference method for deciphering individual features in disease. Briefings in Bioinformatics 24: bbad032.",
    ),
    (
        "Saha et al. 2024",
        "Bayesian inference of sample-specific coexpression networks. Genome Research 34: 1397–1410.",
    ),
    (
        "Benjamini and Hochberg 1995",
        "Controlling the false discovery rate. Journal of the Royal Statistical Society B 57: 289–300.",
    ),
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
    sentences.extend(results.analyses.values().find_map(outcome));
    sentences.extend(ORDER.iter().filter_map(|&command| Some(method(command, results.analysis(command)?))));
    if results
        .analyses
        .values()
        .flat_map(|saved| saved.tables.values())
        .any(|table| table.column("q").is_some())
    {
        sentences.push("False discovery rates follow Benjamini and Hochberg 1995.".into());
    }
    let cited = REFERENCES.iter().filter(|(key, _)| sentences.iter().any(|sentence| sentence.contains(key)));
    let references: Vec<_> = cited.map(|(key, entry)| format!("{key}. {entry}")).collect();
    // Notes name files, which are often named after samples.
    let notes: Vec<_> = results.distinct_lines("notes").filter(|_| audience.with_patients).collect();
    json!({ "sentences": sentences, "references": references, "notes": notes })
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
                let is_text = saved.record["parameters"][name].is_string();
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

fn method(command: &str, saved: &Saved) -> String {
    let value = |name| parameter(saved, name).unwrap_or_default();
    let source = |name, built_in: &str| {
        parameter(saved, name).map_or(built_in.to_owned(), |_| "a file of the study".into())
    };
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
                "cox" => "Cox regression",
                "anova" => "analysis of variance",
                "t" => "the t-test",
                other => other,
            };
            let tests: Vec<_> = distinct("differential", "test").into_iter().map(name).collect();
            format!("Single features were tested by {}.", tests.join(" and "))
        }
        "pathways" => format!(
            "Pathway activities came from a directed random walk (Kim et al. 2018) with restart probability {}, with the graph from {} and the pathways from {}{}.",
            value("restart"),
            source("graph", "WikiPathways"),
            source("pathways", "WikiPathways and MSigDB 7.5.1"),
            outcome(saved).map(|_| with(saved, "permutations", ", and were tested by {} permutations of the outcome")).unwrap_or_default(),
        ),
        "evaluate" => format!(
            "The models {} were evaluated in {}, {}. Intervals use the corrected variance of Nadeau and Bengio 2003.",
            distinct("metrics", "model").join(", "),
            folds(),
            match value("protocol").as_str() {
                "published" => "by the protocol of Kim et al. 2018, which chooses features with the test patients",
                _ => "with every filter, test and choice of features learned from the training patients",
            }
        ),
        "train" => format!("A final model{} was fitted on all patients.", with(saved, "model", " ({})")),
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
            "Each patient's gene network weighed edges by {}, on the background {}{}.",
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
                "string" => format!("of the protein interactions of {}", source("ppi", "STRING 12")),
                "all" => "of all pairs".into(),
                _ => "of a given list of edges".to_owned(),
            },
            with(saved, "min_r", " (|r| above {})"),
        ),
        "propagate" => format!(
            "Seed genes ({}) were propagated over a network of all layers (Lee et al. 2020) with the protein interactions of {}{}.",
            source("seeds", &with(saved, "seed_ratio", "the top fraction {} of the group network's genes")),
            source("ppi", "STRING 12"),
            with(saved, "random_sets", ", and each gene was tested against {} random sets of seeds matched for degree"),
        ),
        "classify" => format!("Tumours were told from normal samples by support vector machines (Lee et al. 2020), in {}.", folds()),
        "subtypes" => format!(
            "Patients were grouped by consensus clustering of their edge weights{}, and the stability was compared with that of simulated cohorts without clusters.",
            with(saved, "max_clusters", ", into at most {} clusters")
        ),
        _ => "The weights of edges, genes and pathways in the patient networks were tested against the outcome.".into(),
    }
}
