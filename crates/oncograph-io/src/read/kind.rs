//! What kind of file this is, for commands that take any.

use std::collections::BTreeSet;
use std::path::Path;

use oncograph_core::data::{EdgeList, GeneSet, Records};
use oncograph_core::prep::Span;

use super::genes::{gtf, probe_genes, reactome_mapping};
use super::graph::relation::is_relation;
use super::matrix::long::Long;
use super::matrix::orientation::{names_sample, share};
use super::matrix::preamble::Preamble;
use super::matrix::segment_columns::SegmentColumns;
use super::matrix::wide::Wide;
use super::matrix::{self, LayerOptions, Measurements, one_sample, sample_sheet};
use super::text::bundle::Bundle;
use super::text::dialect::used_width;
use super::text::head::Head;
use super::text::heading::{clinical_id_rank, names_clinical_fact, names_nodes};
use super::text::number::{Decimal, is_missing, is_number};
use super::text::source::{Block, MAX_STREAMED_BYTES, Source};
use super::text::xml::is_xml;
use super::{Loaded, ProbeGenes};
use crate::gene_ids::{is_cpg, names_feature};
use crate::mirna_ids::is_mirna;
use crate::{Error, Result};

oncograph_core::choices! {
    /// A kind of file.
    pub enum Kind {
        /// Also segments and mutations.
        Matrix = "matrix",
        Clinical = "clinical",
        Edges = "edges",
        GeneSets = "gene-sets",
        MirnaTargets = "mirna-targets",
        Probes = "probes",
        Gtf = "gtf",
        /// Any other table of text, such as genes and their diseases.
        Table = "table",
    }
}

/// What a file of each kind holds.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Content {
    Measurements(Measurements),
    Clinical(Records),
    Table(Records),
    Edges(EdgeList),
    GeneSets(Vec<GeneSet>),
    MirnaTargets(EdgeList),
    Probes(ProbeGenes),
    Gtf(Vec<(String, Span)>),
}

/// Reads a file as the stated kind, or else as the kind that its first lines suggest.
pub fn any(path: &Path, stated: Option<Kind>, options: LayerOptions) -> Result<Loaded<Content>> {
    let kind = match stated.or_else(|| of_bundle(path)) {
        Some(kind) => kind,
        None if path.is_dir() || options.layout.is_some() || options.value_column.is_some() => Kind::Matrix,
        None => {
            let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
            let first = source.first_block()?;
            let notes = source.notes.clone();
            let kind = recognise(&mut source, &first);
            source.notes = notes;
            if kind == Kind::Matrix {
                return Ok(
                    matrix::opened(source, first, options)?.map(|(layer, _)| Content::Measurements(layer))
                );
            }
            if !super::file_of(path).is_file() {
                return Err(Error::input(
                    path,
                    "this pipe holds no matrix, and cannot be read twice",
                    "give ⟨kind⟩",
                ));
            }
            kind
        }
    };
    if kind != Kind::Matrix
        && (options.layout.is_some() || options.value_column.is_some() || options.probes.is_some())
    {
        let problem =
            "⟨layout⟩, ⟨value_column⟩, ⟨probes⟩ and ⟨probe_rule⟩ are for measurements, and it holds none";
        return Err(Error::input(path, problem, "leave them out, or give ⟨kind⟩ matrix"));
    }
    let mut loaded = match kind {
        Kind::Matrix => super::layer(path, options)?.map(Content::Measurements),
        Kind::Clinical => super::clinical(path)?.map(Content::Clinical),
        Kind::Table => super::clinical(path)?.map(Content::Table),
        Kind::Edges => super::graph(path, super::GraphOptions { as_written: true, ..Default::default() })?
            .map(Content::Edges),
        Kind::GeneSets => super::gene_sets(path)?.map(Content::GeneSets),
        Kind::MirnaTargets => super::mirna_targets(path)?.map(Content::MirnaTargets),
        Kind::Probes => super::probe_genes(path)?.map(Content::Probes),
        Kind::Gtf => super::gtf(path)?.map(Content::Gtf),
    };
    if stated.is_none() && matches!(kind, Kind::Clinical | Kind::Table) {
        loaded.notes.push("read as a table of text, not as a matrix; ⟨kind⟩ overrides this".into());
    }
    Ok(loaded)
}

/// The kind of a folder of drawn pathways, or of a zip archive of prior knowledge.
fn of_bundle(path: &Path) -> Option<Kind> {
    let bundle = Bundle::open(path).ok()?;
    let packed = bundle.members.iter().filter(|file| file.path != path);
    let is_drawing = |first: &Block| is_xml(first) && first.text.contains("athway ");
    packed.take(8).find_map(|file| {
        let mut source = file.open(MAX_STREAMED_BYTES).ok()?;
        let first = source.first_block().ok()?;
        let is_alone = bundle.only().is_some() && !path.is_dir();
        let kind = (is_alone || is_drawing(&first)).then(|| recognise(&mut source, &first));
        kind.filter(|kind| matches!(kind, Kind::Edges | Kind::GeneSets))
    })
}

/// Most lines have a well-known relation as their second word.
fn is_sif(lines: &[&str]) -> bool {
    let relations =
        lines.iter().filter_map(|line| line.split(if line.contains('\t') { '\t' } else { ' ' }).nth(1));
    2 * relations.filter(|word| word.len() > 1 && !word.contains(' ') && is_relation(word)).count()
        > lines.len()
}

fn recognise(source: &mut Source, first: &Block) -> Kind {
    let text = &first.text;
    let lines = || text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty()).take(50);
    if Preamble::opens(text) || sample_sheet::is_sheet(text) {
        return Kind::Matrix;
    } else if text.trim_start().starts_with('<') || is_sif(&lines().collect::<Vec<_>>()) {
        return Kind::Edges;
    } else if lines().next().and_then(gtf::record).is_some() {
        return Kind::Gtf;
    } else if probe_genes::is_manifest(text) {
        return Kind::Probes;
    } else if reactome_mapping::is_mapping(text) || are_gene_sets(&lines().collect::<Vec<_>>()) {
        return Kind::GeneSets;
    }
    Head::find(source, first).map_or(Kind::Matrix, |mut head| of_table(&mut head))
}

/// Lines of many lengths, or lines that each look like a set.
fn are_gene_sets(lines: &[&str]) -> bool {
    let widths: BTreeSet<usize> = lines.iter().map(|line| line.split('\t').count()).collect();
    let is_ragged = widths.len() > 4.max(lines.len() / 4);
    widths.last() > Some(&4) && (is_ragged || lines.iter().all(|line| is_gene_set(line)))
}

/// An id, a description, and mostly genes.
fn is_gene_set(line: &str) -> bool {
    let cells: Vec<&str> = line.trim_end().split('\t').collect();
    let is_described = cells.get(1).is_some_and(|cell| {
        !is_number(cell) && (is_missing(cell) || !names_feature(cell) || cells.len() == 2)
    });
    let is_linked = cells.get(1).is_some_and(|cell| cell.starts_with("http"));
    is_linked || (is_described && (cells.len() == 2 || share(&cells[2..], names_feature) >= 0.3))
}

fn of_table(head: &mut Head) -> Kind {
    let unused = &mut Vec::new();
    let options = LayerOptions::default();
    // A table that is refused as one of these layouts is one, and reading it says why.
    if !matches!(SegmentColumns::recognise(head, options), Ok(None))
        || !matches!(Long::recognise(head, options), Ok(None))
        || matches!(one_sample::recognise(head, options, unused), Ok(Some(_)) if head.first.cells.len() > 2 || !is_number(&head.first.cells[0]))
    {
        return Kind::Matrix;
    }
    let names: Vec<String> = head.first.cells.iter().map(|cell| cell.to_string()).collect();
    let (width, margin) = (used_width(&head.first.cells), head.margin());
    let has_samples = names.iter().any(|name| clinical_id_rank(name).is_some_and(|rank| rank < 2))
        || head.column(margin).any(names_sample);
    let mostly =
        |column, test: &dyn Fn(&str) -> bool| share(&head.column(column).collect::<Vec<_>>(), test) > 0.5;
    let is_text = |cell: &str| !is_number(cell) && Decimal::Point.parse(cell).is_none();
    let are_ends = names
        .iter()
        .filter(|name| names_nodes(name) && name.ends_with(['1', '2', 'a', 'b', 'A', 'B']))
        .count()
        == 2
        || names.iter().any(|name| ["source", "from"].contains(&&*name.to_lowercase()));
    let text_columns = (0..width).filter(|&column| mostly(column, &is_text)).count();
    if !has_samples && width < 20 && text_columns >= 2 {
        if (0..width).any(|column| head.column(column).any(is_mirna))
            && (width == 2 || names.iter().any(|name| name.to_lowercase().contains("target")))
        {
            return Kind::MirnaTargets;
        } else if (0..width).any(|column| mostly(column, &is_cpg)) && (width == 2 || text_columns > 2) {
            return Kind::Probes;
        } else if are_ends || (text_columns == width && mostly(margin, &names_feature)) {
            return Kind::Edges;
        }
    }
    // Only when needed, since it loads the table of genes.
    let ids: Vec<String> = head.column(margin).map(String::from).collect();
    let has_features = || share(&ids.iter().map(String::as_str).collect::<Vec<_>>(), names_feature) > 0.5;
    if has_samples && width < 500 && names.iter().any(|name| names_clinical_fact(name)) && !has_features() {
        return Kind::Clinical;
    }
    let Ok(wide) = Wide::recognise(head, Preamble::None, options, unused) else {
        return if has_features() && text_columns >= 2 {
            Kind::Edges
        } else if has_features() || text_columns < 2 {
            Kind::Matrix
        } else {
            Kind::Clinical
        };
    };
    let words = |&column: &usize| head.column(column).filter(|cell| is_text(cell)).count();
    let has_words = wide.columns.iter().any(|column| 2 * words(column) > head.rest.len())
        || 10 * wide.columns.iter().map(words).sum::<usize>() > head.rest.len() * wide.columns.len();
    match (has_words, has_features() && !has_samples) {
        (true, true) if width <= 3 && text_columns >= 2 => Kind::Edges,
        (true, true) if text_columns > 2 && 3 * text_columns > width => Kind::Table,
        (true, false) => Kind::Clinical,
        _ => Kind::Matrix,
    }
}
