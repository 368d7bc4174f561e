//! Columns that describe the rows of a matrix, and are no samples.

use oncograph_core::data::name_key;

use crate::gene_ids::is_cpg;
use crate::read::text::head::Head;
use crate::read::text::heading::{names_features, names_total};
use crate::read::text::number::{is_missing, is_number};

/// Columns that describe a feature, besides further ids.
const ANNOTATIONS: &[&str] = &[
    "description",
    "cytoband",
    "locusid",
    "genetype",
    "genebiotype",
    "biotype",
    "length",
    "genelength",
    "strand",
    "gweight",
    "unigene",
    "refseq",
    "genomiccoordinate",
    "numprobes",
    "nummark",
    "mapinfo",
    "ucscrefgenename",
    "ucscrefgenegroup",
    "remark",
    "remarks",
    "note",
    "notes",
    "comment",
    "comments",
];
/// These describe a feature only beside a chromosome: alone, they may be points in time.
const POSITIONS: [&[&str]; 3] = [START, END, &["position", "pos", "width"]];
/// The names of a column that gives the genes of methylation probes. The last is cBioPortal's.
const PROBE_GENES: &[&str] =
    &["genesymbol", "hugosymbol", "ucscrefgenename", "gene", "symbol", "genename", "name"];

/// Whether a name, without letter case and punctuation, heads what is known of each feature.
pub fn is_annotation(key: &str) -> bool {
    ANNOTATIONS.contains(&key) || CHROMOSOME.contains(&key) || is_position(key) || names_features(key)
}

fn is_position(key: &str) -> bool {
    POSITIONS.iter().any(|keys| keys.contains(&key))
}

/// For each column, whether its name, such as `Entrez_Gene_Id` or `chrom`, shows that it describes the rows.
pub fn annotation_columns(names: &[String]) -> Vec<bool> {
    let keys: Vec<String> = names.iter().map(|name| name_key(name)).collect();
    let has_chromosome = keys.iter().take(12).any(|key| CHROMOSOME.contains(&&**key));
    let describes = |(column, key): (usize, &String)| {
        (is_annotation(key) && !key.contains("sample") && (has_chromosome || !is_position(key)))
            || (column + 1 == keys.len() && names_total(key))
    };
    keys.iter().enumerate().map(describes).collect()
}

/// Whether a column has words and no number.
pub fn has_only_words(head: &Head, column: usize) -> bool {
    let mut present = head.column(column).filter(|cell| !is_missing(cell)).peekable();
    present.peek().is_some() && present.all(|cell| !is_number(cell) && cell.contains(char::is_alphabetic))
}

/// The column that gives the genes, if the rows are methylation probes.
pub fn gene_column(head: &Head, names: &[String], id_column: usize) -> Option<usize> {
    head.column(id_column).next().filter(|id| is_cpg(id))?;
    let find = |key: &&str| (0..names.len()).find(|&at| at != id_column && name_key(&names[at]) == *key);
    PROBE_GENES.iter().filter_map(find).find(|&column| !head.column(column).any(is_cpg))
}

pub const CHROMOSOME: &[&str] = &["chromosome", "chrom", "chr", "seqnames", "contig"];

pub const START: &[&str] = &[
    "start",
    "locstart",
    "startposition",
    "startpositionbp",
    "startpos",
    "chromstart",
    "startbp",
    "segstart",
];

pub const END: &[&str] =
    &["end", "locend", "stop", "endposition", "endpositionbp", "endpos", "chromend", "endbp", "segend"];
