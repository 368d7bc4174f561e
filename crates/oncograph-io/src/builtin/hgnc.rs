//! HGNC's table of human genes. It holds only ids that name exactly one gene.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt};

use super::decode;

/// How an id names its gene, the most trusted way first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    Symbol,
    Entrez,
    Ensembl,
    EarlierSymbol,
    /// By UniProt or HGNC.
    Accession,
}

/// Each line has a symbol, an Entrez id, an Ensembl id and any earlier symbols.
static TEXT: LazyLock<String> = LazyLock::new(|| decode::text(include_bytes!("../../data/genes.tsv.zst")));
static UPPER_CASE: LazyLock<String> = LazyLock::new(|| TEXT.to_ascii_uppercase());

/// For each id, where its line starts and which of its fields it is.
static IDS: LazyLock<HashMap<&'static str, (u32, Naming)>> = LazyLock::new(|| {
    let text = UPPER_CASE.as_str();
    let mut ids = HashMap::with_capacity(text.len() / 10);
    let (mut line, mut start, mut naming) = (0, 0, Naming::Symbol);
    for end in memchr::memchr2_iter(b'\t', b'\n', text.as_bytes()) {
        if end > start {
            ids.insert(&text[start..end], (line, naming));
        }
        start = end + 1;
        (line, naming) = match naming {
            _ if text.as_bytes()[end] == b'\n' => (start as u32, Naming::Symbol),
            Naming::Symbol => (line, Naming::Entrez),
            Naming::Entrez => (line, Naming::Ensembl),
            _ => (line, Naming::EarlierSymbol),
        };
    }
    ids
});

/// The current symbol for a bare id in any letter case.
pub fn look_up(id: &str) -> Option<(&'static str, Naming)> {
    let &(line, naming) = IDS.get(id.to_ascii_uppercase().as_str())?;
    Some((decode::fields(&TEXT[line as usize..]).0, naming))
}

/// Each line has a symbol, HGNC's number and any UniProt accessions. Few files need these.
static ACCESSION_TEXT: LazyLock<String> =
    LazyLock::new(|| decode::text(include_bytes!("../../data/accessions.tsv.zst")));
static ACCESSIONS: LazyLock<HashMap<&'static str, &'static str>> = LazyLock::new(|| {
    let lines = ACCESSION_TEXT.lines().map(decode::fields);
    lines.flat_map(|(symbol, ids)| ids.map(move |id| (id, symbol))).collect()
});

/// The current symbol for a UniProt accession, or for the digits of `HGNC:11998`.
pub fn look_up_accession(id: &str) -> Option<(&'static str, Naming)> {
    Some((ACCESSIONS.get(id)?, Naming::Accession))
}
