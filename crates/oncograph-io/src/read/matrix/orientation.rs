//! Whether a table's samples are its columns or its rows.

use foldhash::HashSet;
use oncograph_core::data::Barcode;

use crate::gene_ids::{is_numbered, names_feature};

const ACCESSIONS: &[&str] = &["GSM", "SRR", "ERR", "DRR", "SAMN", "ACH-", "MB-"];

/// Whether an id is a TCGA or GTEx barcode, or an archive's accession of a sample.
pub fn names_sample(id: &str) -> bool {
    Barcode::parse(id).is_some()
        || id.starts_with("GTEX-")
        || ACCESSIONS.iter().any(|prefix| is_numbered(id, prefix))
}

/// The share of some ids, taken evenly from the list, that pass a test.
pub fn share(ids: &[&str], test: impl Fn(&str) -> bool) -> f64 {
    let taken = ids.iter().step_by(1 + ids.len() / 200);
    taken.clone().filter(|id| test(id)).count() as f64 / taken.count().max(1) as f64
}

/// Why the samples must be the rows, if the ids show it.
pub fn evidence_of_rows(header: &[&str], rows: &[&str]) -> Option<&'static str> {
    if share(header, names_sample) > 0.0 {
        return None;
    }
    if share(rows, names_sample) > 0.5 {
        return Some("the rows have the ids of samples");
    }
    // Samples are often numbered within a few groups, and C1, C2, C3 or WT1 are genes too.
    let stems: HashSet<&str> = header.iter().map(|id| id.trim_end_matches(char::is_numeric)).collect();
    let is_varied = stems.len() > 2 || stems.iter().any(|stem| stem.starts_with("ENS") || *stem == "cg");
    let is_gene = |id: &str| names_feature(id) && id.trim_end_matches(char::is_numeric).len() > 1;
    (is_varied && share(header, is_gene) > 0.6 && share(rows, is_gene) < 0.1)
        .then_some("the header has the ids of genes")
}
