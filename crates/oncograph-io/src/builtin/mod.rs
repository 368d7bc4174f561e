//! The knowledge and the example that the program carries, in current HGNC symbols.
//!
//! Each call unpacks its own file. `data/NOTICE.md` has the sources and licences.

mod decode;
pub(crate) mod hgnc;
#[cfg(test)]
mod tests;

use oncograph_core::data::{EdgeList, GeneSet, Matrix, Table};
use oncograph_core::prep::Span;

use crate::genome::{Genome, chromosome};

/// The directed gene graph of WikiPathways, from upstream to downstream, without loops or repeats.
pub fn graph() -> EdgeList {
    edge_list(include_bytes!("../../data/graph.tsv.zst"))
}

/// STRING's links with a score of at least 0.8, each in one direction only and without its score.
pub fn string() -> EdgeList {
    edge_list(include_bytes!("../../data/string.tsv.zst"))
}

/// The targets that miRDB predicts with a score above 80, from mature miRNAs to genes.
pub fn mirna_targets() -> EdgeList {
    edge_list(include_bytes!("../../data/mirna_targets.tsv.zst"))
}

/// miRBase's accession of each mature human miRNA, such as `MIMAT0000076`, with its name.
pub(crate) fn mirna_names() -> foldhash::HashMap<String, String> {
    let text = decode::text(include_bytes!("../../data/mirna_names.tsv.zst"));
    let pairs = text.lines().filter_map(|line| line.split_once('\t'));
    pairs.map(|(accession, name)| (accession.to_owned(), name.to_owned())).collect()
}

/// Where Ensembl places each gene.
pub fn positions(genome: Genome) -> Vec<(String, Span)> {
    let text = decode::text(match genome {
        Genome::Hg19 => include_bytes!("../../data/positions_hg19.tsv.zst"),
        Genome::Hg38 => include_bytes!("../../data/positions_hg38.tsv.zst"),
    });
    let genes = text.lines().map(decode::fields).filter_map(|(gene, mut rest)| {
        let chromosome = chromosome(rest.next()?)?;
        let (start, end) = (rest.next()?.parse().ok()?, rest.next()?.parse().ok()?);
        Some((gene.to_owned(), Span { chromosome, start, end }))
    });
    genes.collect()
}

/// The human pathways of WikiPathways, with ids such as `WP179`.
pub fn pathways() -> Vec<GeneSet> {
    gene_sets(include_bytes!("../../data/pathways.tsv.zst"))
}

/// The human pathways of Reactome at all levels, with ids such as `R-HSA-69278`.
pub fn reactome() -> Vec<GeneSet> {
    gene_sets(include_bytes!("../../data/reactome.tsv.zst"))
}

/// TCGA's lung adenocarcinomas. Samples are aliquot barcodes of primary tumours and normal tissue.
#[derive(Debug, Clone)]
pub struct Example {
    /// log2(RSEM + 1) of 6,000 genes.
    pub expression: Matrix,
    /// log2(reads per million + 1) of precursor miRNAs.
    pub mirna: Matrix,
    /// Protein levels on a log scale, by gene; some are missing.
    pub protein: Matrix,
    /// `patient`, `os_days`, `os_event` (1 is death), `age`, `sex` and `stage` (1 to 4).
    pub clinical: Table,
}

/// The example cohort, TCGA-LUAD.
pub fn example() -> Example {
    Example {
        expression: decode::matrix(include_bytes!("../../data/luad_expression.bin.zst")),
        mirna: decode::matrix(include_bytes!("../../data/luad_mirna.bin.zst")),
        protein: decode::matrix(include_bytes!("../../data/luad_protein.bin.zst")),
        clinical: clinical(include_bytes!("../../data/luad_clinical.tsv.zst")),
    }
}

/// Each line has a source and its targets.
fn edge_list(file: &[u8]) -> EdgeList {
    let text = decode::text(file);
    let lines = text.lines().map(decode::fields);
    EdgeList::from_pairs(lines.flat_map(|(source, targets)| targets.map(move |target| (source, target))))
}

/// Each line has an id, a name and the members.
fn gene_sets(file: &[u8]) -> Vec<GeneSet> {
    let text = decode::text(file);
    let sets = text.lines().map(decode::fields).map(|(id, mut rest)| GeneSet {
        id: id.to_owned(),
        name: rest.next().unwrap_or_default().to_owned(),
        members: rest.map(str::to_owned).collect(),
    });
    sets.collect()
}

fn clinical(file: &[u8]) -> Table {
    let text = decode::text(file);
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
    let cells = |column: usize| rows.iter().map(move |row| row[column]);
    let numbers = |column| cells(column).map(|cell| cell.parse().unwrap_or(f64::NAN));
    Table::new()
        .text("patient", cells(0))
        .numbers("os_days", numbers(1))
        .numbers("os_event", numbers(2))
        .numbers("age", numbers(3))
        .text("sex", cells(4))
        .numbers("stage", numbers(5))
}
