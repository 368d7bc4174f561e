//! The gene that one id names, however tools have joined, prefixed or suffixed it.

use super::is_numbered;
use crate::builtin::hgnc::{self, Naming};

type Gene = (&'static str, Naming);

/// What tools put between two ids. R makes a point of each.
const JOINS: [char; 8] = ['|', '_', '.', ' ', '(', ')', ':', '/'];

/// The symbol, and a rank that is lowest for the most trusted way to name the gene.
pub fn resolve(id: &str) -> Option<(&'static str, (Naming, bool))> {
    let id = id.trim();
    let (symbol, naming) = plain(id).or_else(|| joined(id))?;
    Some((symbol, (naming, id != symbol)))
}

fn plain(id: &str) -> Option<Gene> {
    hgnc::look_up(id).or_else(|| match id.split_at_checked(5) {
        Some(("HGNC:", number)) if is_number(number) => hgnc::look_up_accession(number),
        // As in RefSeq's and Ensembl's GFF files.
        Some(("gene-" | "gene:", rest)) => hgnc::look_up(rest),
        _ => {
            let protein =
                id.split_once('-').filter(|(_, isoform)| is_number(isoform)).map_or(id, |parts| parts.0);
            hgnc::look_up_accession(Some(protein).filter(|protein| is_uniprot(protein))?)
        }
    })
}

fn joined(id: &str) -> Option<Gene> {
    if !id.contains(JOINS) {
        return None;
    }
    if let Some(at) = id
        .as_bytes()
        .windows(5)
        .position(|it| it[..4].eq_ignore_ascii_case(b"ENSG") && it[4].is_ascii_digit())
    {
        return with_ensembl(&id[..at], &id[at..]);
    }
    if let Some(protein) = id.strip_prefix("sp|").or(id.strip_prefix("tr|")) {
        return plain(protein.split('|').next()?);
    }
    match id.split_once('|') {
        // The number goes first: symbols have passed from one gene to another since such files were made.
        Some((name, entrez)) if is_number(entrez) => return plain(entrez).or_else(|| plain(name)),
        // StringTie's own number for a locus.
        Some((locus, name)) if locus.starts_with("MSTRG.") || locus.starts_with("STRG.") => {
            return plain(name);
        }
        _ => {}
    }
    // Anything else could be a variant, an isoform or a second row, so both halves must name the gene.
    let agreeing = |(at, _): (usize, &str)| {
        let [left, right] = [&id[..at], &id[at..]].map(|half| plain(half.trim_matches(JOINS)));
        left.zip(right).filter(|(left, right)| left.0 == right.0).map(|(left, right)| left.min(right))
    };
    let by_halves = id.match_indices(JOINS).take(8).find_map(agreeing);
    by_halves
        .or_else(|| hgnc::look_up(id.strip_suffix(".0").filter(|entrez| is_number(entrez))?))
        .or_else(|| hgnc::look_up(&id.replace('.', "-")))
}

/// `from_ensembl` starts with an Ensembl id. A version, a symbol or a mark of the build may stand beside it, but no
/// second gene, transcript or exon. The copy on Y of a pseudoautosomal gene is empty in GENCODE's counts.
fn with_ensembl(before: &str, from_ensembl: &str) -> Option<Gene> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let (ensembl, after) = from_ensembl.split_at(4 + digits(&from_ensembl[4..]));
    let after =
        after.strip_prefix('.').filter(|rest| digits(rest) > 0).map_or(after, |rest| &rest[digits(rest)..]);
    let beside = if before.is_empty() { after } else { before };
    let label = beside.trim_matches(JOINS).trim_matches('-');
    let symbol = plain(label).filter(|_| !is_number(label));
    let is_label =
        beside.is_empty() || symbol.is_some() || label == "gene" || beside.contains(['|', '_', ' ']);
    let is_other = |text: &str| text.contains("PAR_Y") || text.contains("ENST0") || text.contains("ENSG0");
    (is_label && !is_other(before) && !is_other(after)).then(|| hgnc::look_up(ensembl).or(symbol))?
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether an id has the shape of a UniProt accession, such as `P04637` or `A0A024R161`.
pub fn is_uniprot(id: &str) -> bool {
    matches!(id.len(), 6 | 10)
        && matches!(id.as_bytes(), [b'A'..=b'Z', b'0'..=b'9', _, _, _, b'0'..=b'9', ..])
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether an id is that of a methylation probe.
pub fn is_cpg(id: &str) -> bool {
    is_numbered(without_design(id), "cg")
}

/// A probe without the strand, type and replicate that EPIC v2 adds to its CpG, as in `cg00000029_TC21`.
pub fn without_design(probe: &str) -> &str {
    let is_design =
        |design: &str| matches!(design.as_bytes(), [b'T' | b'B', b'C' | b'O', b'1' | b'2', b'0'..=b'9', ..]);
    probe.rsplit_once('_').filter(|(_, design)| is_design(design)).map_or(probe, |(cpg, _)| cpg)
}
