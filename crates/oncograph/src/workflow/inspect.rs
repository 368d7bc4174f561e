//! `inspect` and `convert`: how files are read, and the tidy table that they give.

use std::path::{Path, PathBuf};

use oncograph_core::data::{Column, EdgeList, Matrix, Records, Table};
use oncograph_core::ensure;
use oncograph_core::prep::{Segments, Span};
use oncograph_io::gene_ids::describe;
use oncograph_io::read::{self, Content, Kind, LayerOptions, Layout, Measurements, ProbeOptions};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::Result;
use crate::cohort::{Log, segments};
use crate::study::{Genome, ProbeRule};

/// What to override when a file is read on its own.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct ReadOptions {
    /// The kind of file, if not the one that is recognised; `matrix` includes segments and mutations
    #[cfg_attr(feature = "cli", arg(long, value_parser = crate::cli::choice::<Kind>(&["matrix", "clinical", "edges", "gene-sets", "mirna-targets", "probes", "gtf", "table"])))]
    pub kind: Option<Kind>,
    /// The layout of a matrix, if not the one that is recognised
    #[cfg_attr(feature = "cli", arg(long, value_parser = crate::cli::choice::<Layout>(Layout::NAMES)))]
    pub layout: Option<Layout>,
    /// The column with the values where a sample has several, such as tpm_unstranded or nMajor+nMinor [default: the counts]
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN"))]
    pub value_column: Option<String>,
}

/// What `convert` does besides reading.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct ConvertOptions {
    /// How the files are read.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub read: ReadOptions,
    /// Turn segments on this build into genes
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true, value_parser = crate::cli::choice::<Genome>(&["hg19", "hg38"])))]
    pub genome: Option<Genome>,
    /// Turn segments into the genes of this file
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", conflicts_with = "genome"))]
    pub gtf: Option<PathBuf>,
    /// Turn probes into the genes that this table gives them, by their mean
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub probes: Option<PathBuf>,
    /// With `mean`, turn probes into the genes of the file's own column
    #[cfg_attr(feature = "cli", arg(long, ignore_case = true))]
    pub probe_rule: Option<ProbeRule>,
}

fn load(
    files: &[PathBuf],
    options: &ReadOptions,
    probes: Option<ProbeOptions>,
    log: &mut Log,
) -> Result<Content> {
    ensure!(!files.is_empty(), "no file was named");
    let value_column = options.value_column.as_deref();
    let layer = LayerOptions { layout: options.layout, probes, value_column, ..LayerOptions::default() };
    let loaded = match files {
        [file] => read::any(file, options.kind, layer)?,
        _ => {
            ensure!(
                matches!(options.kind, None | Some(Kind::Matrix)),
                "only matrices and segments are joined; give one file"
            );
            read::layers(files, layer)?.map(Content::Measurements)
        }
    };
    let content = log.file(&files[0], loaded);
    if let Content::Measurements(Measurements::Matrix(matrix) | Measurements::Sightings(matrix)) = &content {
        log.warnings.extend(read::date_damage(matrix.features()));
    }
    Ok(content)
}

/// What a file holds, as a JSON object. `samples` and `features` count them before any filtering or merging.
pub fn inspect(file: &Path, options: &ReadOptions) -> Result<Value> {
    let mut log = Log::default();
    let graph = |graph: &EdgeList| json!({ "edges": graph.edges.len(), "feature_ids": describe(&graph.nodes), "scored": graph.scores.is_some() });
    let (kind, samples, features, details) = match &load(&[file.into()], options, None, &mut log)? {
        Content::Measurements(Measurements::Matrix(matrix) | Measurements::Sightings(matrix)) => {
            ("matrix", matrix.samples().len(), matrix.features().len(), matrix_details(matrix))
        }
        Content::Measurements(Measurements::Segments(segments)) => {
            let count = segments.of_sample.iter().map(Vec::len).sum();
            let details =
                json!({ "first_samples": first(&segments.samples), "genome": Genome::proved_by(segments) });
            ("segments", segments.samples.len(), count, details)
        }
        Content::Clinical(records) => {
            let columns: Vec<&String> = records.columns.iter().map(|(name, _)| name).collect();
            let details = json!({ "first_samples": first(&records.ids), "id_column": records.id_column, "columns": columns });
            ("clinical", records.ids.len(), columns.len(), details)
        }
        Content::Table(records) => ("table", 0, records.ids.len(), json!({ "id_column": records.id_column })),
        Content::Edges(edges) => ("edges", 0, edges.nodes.len(), graph(edges)),
        Content::MirnaTargets(edges) => ("mirna-targets", 0, edges.nodes.len(), graph(edges)),
        Content::GeneSets(sets) => {
            let genes: foldhash::HashSet<_> = sets.iter().flat_map(|set| &set.members).collect();
            ("gene-sets", 0, genes.len(), json!({ "sets": sets.len() }))
        }
        Content::Probes(probes) => ("probes", 0, probes.len(), json!({})),
        Content::Gtf(genes) => ("gtf", 0, genes.len(), json!({})),
    };
    let mut facts =
        json!({ "file": file.display().to_string(), "kind": kind, "samples": samples, "features": features });
    let record = json!({ "sha256": log.inputs[0].sha256, "notes": log.notes, "warnings": log.warnings });
    for (name, fact) in [details, record].iter().filter_map(Value::as_object).flatten() {
        facts[name] = fact.clone();
    }
    Ok(facts)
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

/// The tidy table of one file, or of several matrices side by side, and what was recognised on the way.
pub fn convert(files: &[PathBuf], options: &ConvertOptions) -> Result<(Table, Log)> {
    ensure!(
        options.probe_rule != Some(ProbeRule::Anticorrelated),
        "--probe-rule anticorrelated needs expression, which convert does not take; give it to an analysis"
    );
    let mut log = Log::default();
    let genes =
        options.probes.as_ref().map(|path| read::probe_genes(path).map(|genes| log.file(path, genes)));
    let genes = genes.transpose()?;
    let probes = (genes.is_some() || options.probe_rule.is_some())
        .then_some(ProbeOptions { genes: genes.as_ref(), expression: None });
    let content = load(files, &options.read, probes, &mut log)?;
    let has_segments = matches!(content, Content::Measurements(Measurements::Segments(_)));
    ensure!(
        !has_segments || probes.is_none(),
        "segments have no probes; leave out --probes and --probe-rule"
    );
    if !has_segments && (options.genome.is_some() || options.gtf.is_some()) {
        log.warn(format!("{} has no segments, so --genome and --gtf change nothing", files[0].display()));
    }
    let table = match content {
        Content::Measurements(Measurements::Matrix(matrix) | Measurements::Sightings(matrix)) => {
            Table::from_matrix("feature", matrix)
        }
        Content::Measurements(Measurements::Segments(own))
            if options.genome.is_some() || options.gtf.is_some() =>
        {
            let samples: Vec<usize> = (0..own.samples.len()).collect();
            let genes = segments::to_genes(
                &files[0],
                &own,
                &samples,
                options.genome,
                options.gtf.as_deref(),
                &mut log,
            )?;
            Table::from_matrix("gene", genes)
        }
        Content::Measurements(Measurements::Segments(own)) => segment_table(&own),
        Content::Clinical(records) | Content::Table(records) => clinical_table(records),
        Content::Edges(edges) => edge_table(edges, ["source", "target"]),
        Content::MirnaTargets(edges) => edge_table(edges, ["mirna", "gene"]),
        Content::GeneSets(sets) => {
            let rows = || sets.iter().flat_map(|set| set.members.iter().map(move |gene| (set, gene)));
            let table = Table::new().text("set", rows().map(|(set, _)| &set.id));
            table.text("name", rows().map(|(set, _)| &set.name)).text("gene", rows().map(|(_, gene)| gene))
        }
        Content::Probes(probes) => {
            let probes = std::collections::BTreeMap::from_iter(probes);
            Table::new().text("probe", probes.keys()).text("gene", probes.values())
        }
        Content::Gtf(genes) => with_spans(
            Table::new().text("gene", genes.iter().map(|gene| &gene.0)),
            genes.iter().map(|gene| gene.1),
        ),
    };
    Ok((table, log))
}

fn with_spans(table: Table, spans: impl Iterator<Item = Span> + Clone) -> Table {
    table
        .counts("chromosome", spans.clone().map(|span| span.chromosome.into()))
        .counts("start", spans.clone().map(|span| span.start as usize))
        .counts("end", spans.map(|span| span.end as usize))
}

fn segment_table(segments: &Segments) -> Table {
    let samples =
        segments.samples.iter().zip(&segments.of_sample).flat_map(|(id, own)| own.iter().map(move |_| id));
    let all = || segments.of_sample.iter().flatten();
    with_spans(Table::new().text("sample", samples), all().map(|segment| segment.0))
        .numbers("value", all().map(|segment| segment.1))
}

/// A column becomes numeric only if that changes no cell's spelling, so `007` stays text.
fn clinical_table(records: Records) -> Table {
    let ids = Table::new()
        .text(if records.id_column.is_empty() { "sample" } else { &records.id_column }, records.ids);
    records.columns.into_iter().fold(ids, |table, (name, cells)| {
        let number = |cell: &String| cell.parse::<f64>().ok().filter(|number| number.to_string() == *cell);
        let numbers: Option<Vec<f64>> =
            cells.iter().map(|cell| cell.as_ref().map_or(Some(f64::NAN), number)).collect();
        let text = || Column::Text(cells.into_iter().map(Option::unwrap_or_default).collect());
        table.with(&name, numbers.map_or_else(text, Column::Numbers))
    })
}

fn edge_table(graph: EdgeList, names: [&str; 2]) -> Table {
    let nodes: std::sync::Arc<[String]> = graph.nodes.into();
    let (sources, targets) = graph.edges.into_iter().unzip();
    let table = Table::new()
        .with(names[0], Column::Labels(nodes.clone(), sources))
        .with(names[1], Column::Labels(nodes, targets));
    graph.scores.into_iter().fold(table, |table, scores| table.numbers("score", scores))
}
