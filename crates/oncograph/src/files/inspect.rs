//! `inspect`: how a file is read.

use std::path::PathBuf;

use oncograph_core::data::{EdgeList, Matrix};
use oncograph_core::{Result, require, spell};
use oncograph_io::gene_ids::describe;
use oncograph_io::genome::Genome;
use oncograph_io::read::{self, Content, LayerOptions, Layout, Measurements, ProbeOptions};
use oncograph_io::words::flag;
use oncograph_results::statements::Statement;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::cohort::Log;
use crate::settings::{choice_settings, settings};

settings! {
    /// What to override when a file is read on its own.
    pub struct Reading: "Options" {
        /// The kind of file, if not the one that is recognised; `matrix` includes segments and mutations
        kind: Option<read::Kind>,
        /// The layout of a matrix, if not the one that is recognised
        layout: Option<Layout>,
        /// The column with the values where a sample has several, such as tpm_unstranded or nMajor+nMinor [default: the counts]
        value_column: Option<String> as "COLUMN",
    }
}

settings! {
    /// Show how a file is read
    pub struct Inspect: "Options" {
        /// A file, or a folder with a file for each sample
        [Subject] file: PathBuf,
        /// Print JSON
        [Printing] json: bool,
        ..read: Reading,
    }
}
choice_settings!(read::Kind, Layout);

pub(super) fn load(
    files: &[PathBuf],
    options: &Reading,
    probes: Option<ProbeOptions>,
    log: &mut Log,
) -> Result<Content> {
    require!(!files.is_empty(), "no file was named");
    let value_column = options.value_column.as_deref();
    let layer = LayerOptions { layout: options.layout, probes, value_column, ..LayerOptions::default() };
    let loaded = match files {
        [file] => read::any(file, options.kind, layer)?,
        _ => {
            require!(
                matches!(options.kind, None | Some(read::Kind::Matrix)),
                "only matrices and segments are joined; give one file"
            );
            read::layers(files, layer)?.map(Content::Measurements)
        }
    };
    let content = log.file(&files[0], loaded);
    if let Content::Measurements(Measurements::Matrix(matrix) | Measurements::SparseCalls(matrix)) = &content
    {
        log.check_ids(&files[0], matrix.features());
    }
    Ok(content)
}

impl Inspect {
    /// What a file holds, as a JSON object. `samples` and `features` count them before any filtering or merging.
    pub fn facts(&self) -> Result<Value> {
        let (file, options) = (&self.file, &self.read);
        let mut log = Log::default();
        let graph = |graph: &EdgeList| json!({ "edges": graph.edges.len(), "feature_ids": describe(&graph.nodes), "scored": graph.scores.is_some() });
        let (kind, samples, features, details) = match &load(&[file.into()], options, None, &mut log)? {
            Content::Measurements(Measurements::Matrix(matrix) | Measurements::SparseCalls(matrix)) => {
                ("matrix", matrix.samples().len(), matrix.features().len(), matrix_details(matrix))
            }
            Content::Measurements(Measurements::Segments(segments)) => {
                let count = segments.of_sample.iter().map(Vec::len).sum();
                let details = json!({ "first_samples": first(&segments.samples), "genome": Genome::proved_by(segments) });
                ("segments", segments.samples.len(), count, details)
            }
            Content::Clinical(records) => {
                let columns: Vec<&String> = records.columns.iter().map(|(name, _)| name).collect();
                let details = json!({ "first_samples": first(&records.ids), "id_column": records.id_column, "columns": columns });
                ("clinical", records.ids.len(), columns.len(), details)
            }
            Content::Table(records) => {
                ("table", 0, records.ids.len(), json!({ "id_column": records.id_column }))
            }
            Content::Edges(edges) => ("edges", 0, edges.nodes.len(), graph(edges)),
            Content::MirnaTargets(edges) => ("mirna-targets", 0, edges.nodes.len(), graph(edges)),
            Content::GeneSets(sets) => {
                let genes: foldhash::HashSet<_> = sets.iter().flat_map(|set| &set.members).collect();
                ("gene-sets", 0, genes.len(), json!({ "sets": sets.len() }))
            }
            Content::Probes(probes) => ("probes", 0, probes.len(), json!({})),
            Content::Gtf(genes) => ("gtf", 0, genes.len(), json!({})),
        };
        let mut facts = json!({ "file": file.display().to_string(), "kind": kind, "samples": samples, "features": features });
        let notes: Vec<String> = log.notes.iter().map(|note| spell(note, flag)).collect();
        let warnings: Vec<String> = log.warnings.iter().map(|warning| warning.line(flag)).collect();
        let record = json!({ "sha256": log.inputs[0].sha256, "notes": notes, "warnings": warnings });
        for (name, fact) in [details, record].iter().filter_map(Value::as_object).flatten() {
            facts[name] = fact.clone();
        }
        Ok(facts)
    }
}

fn first(ids: &[String]) -> &[String] {
    &ids[..ids.len().min(3)]
}

fn matrix_details(matrix: &Matrix) -> Value {
    let of_row = |row: &[f64]| {
        row.iter().fold((0, f64::NAN, f64::NAN), |(missing, low, high), &value| {
            (missing + usize::from(value.is_nan()), value.min(low), value.max(high))
        })
    };
    let (missing, smallest, largest) =
        matrix.par_rows().map(of_row).reduce(|| of_row(&[]), |a, b| (a.0 + b.0, a.1.min(b.1), a.2.max(b.2)));
    json!({
        "first_samples": first(matrix.samples()),
        "first_features": first(matrix.features()),
        "feature_ids": describe(&matrix.features().iter().step_by(1 + matrix.features().len() / 500).cloned().collect::<Vec<_>>()),
        "missing": missing,
        "smallest": smallest,
        "largest": largest,
    })
}
