//! Matching gene ids of different kinds.
//!
//! Two ids match if they are equal, or else if HGNC leads both to the same gene. HGNC knows symbols in any
//! letter case, Entrez, Ensembl and UniProt ids, ids that join two of these, and earlier symbols that belonged to
//! one gene only and are no gene's symbol today. Aliases are too ambiguous to use. A list of mouse or rat symbols
//! matches only as it is written, since a shared name does not make two genes orthologues.

mod spelling;

use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};

pub(crate) use self::spelling::{is_cpg, without_design};
use self::spelling::{is_number, resolve};

const FEWEST_RODENT: usize = 5;

/// A list of ids in which genes can be found by any of their names.
///
/// ```
/// let index = oncograph_io::gene_ids::GeneIndex::new(&["EGFR|1956".into(), "TP53|7157".into()]);
/// assert_eq!(index.find("ENSG00000141510.18"), Some(1));
/// ```
#[derive(Debug, Clone)]
pub struct GeneIndex {
    exact: HashMap<String, usize>,
    /// Built at the first id without an exact match.
    by_symbol: OnceLock<HashMap<&'static str, usize>>,
    count: usize,
}

impl GeneIndex {
    /// Indexes `ids`. An id that repeats is found at its first position.
    pub fn new(ids: &[String]) -> Self {
        let exact = ids.iter().cloned().enumerate().rev().map(|(position, id)| (id, position)).collect();
        let by_symbol = if are_rodent(ids) { HashMap::new().into() } else { OnceLock::new() };
        Self { exact, by_symbol, count: ids.len() }
    }

    /// The position of the gene that `id` names.
    ///
    /// If several indexed ids name it and none equals `id`, the current symbol wins, then the Entrez id, the
    /// Ensembl id and an earlier symbol; alphabetical order settles what remains.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.find_exact(id).or_else(|| self.by_symbol().get(symbol(id)?).copied())
    }

    /// The position of this very id, which is all that a gene of another species may match.
    fn find_exact(&self, id: &str) -> Option<usize> {
        self.exact.get(id).copied()
    }

    /// [`find`](Self::find) for each id of a list, which may be of another species.
    pub fn find_each(&self, ids: &[String]) -> Vec<Option<usize>> {
        let find = if are_rodent(ids) { Self::find_exact } else { Self::find };
        ids.iter().map(|id| find(self, id)).collect()
    }

    /// [`find`](Self::find) for each id, but no position is given twice.
    ///
    /// Among ids that lead to one position an exact match wins, and then the order described at `find`.
    pub fn find_all(&self, ids: &[String]) -> Vec<Option<usize>> {
        let (mut winners, are_foreign) = (vec![None; self.count], are_rodent(ids));
        for (asked, id) in ids.iter().enumerate() {
            let claim = match self.exact.get(id) {
                Some(&position) => Some((position, None)),
                None if are_foreign => None,
                None => resolve(id).and_then(|(gene, rank)| Some((*self.by_symbol().get(gene)?, Some(rank)))),
            };
            if let Some((position, rank)) = claim {
                let claim = (rank, id, asked);
                winners[position] = Some(winners[position].map_or(claim, |earlier| claim.min(earlier)));
            }
        }
        let mut positions = vec![None; ids.len()];
        for (position, winner) in winners.into_iter().enumerate() {
            if let Some((_, _, asked)) = winner {
                positions[asked] = Some(position);
            }
        }
        positions
    }

    fn by_symbol(&self) -> &HashMap<&'static str, usize> {
        self.by_symbol.get_or_init(|| {
            let mut best = HashMap::with_capacity(self.exact.len());
            for (id, &position) in &self.exact {
                if let Some((gene, rank)) = resolve(id) {
                    let claim = (rank, id, position);
                    best.entry(gene).and_modify(|best| *best = claim.min(*best)).or_insert(claim);
                }
            }
            best.into_iter().map(|(gene, (_, _, position))| (gene, position)).collect()
        })
    }
}

/// The current HGNC symbol of the gene that `id` names.
pub fn symbol(id: &str) -> Option<&'static str> {
    resolve(id).map(|(symbol, _)| symbol)
}

/// Whether most ids are symbols as mice and rats have them, such as `Trp53`. A few may be a slip of the hand.
pub fn are_rodent(ids: &[String]) -> bool {
    let rodent = ids.iter().filter(|id| is_rodent(id)).count();
    rodent >= FEWEST_RODENT && 2 * rodent > ids.len()
}

fn is_rodent(id: &str) -> bool {
    let symbol = id.split(['-', '|']).next().unwrap_or_default();
    let rest = symbol.strip_prefix(|c: char| c.is_ascii_uppercase()).unwrap_or_default();
    rest.contains(|c: char| c.is_ascii_lowercase())
        && rest.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        && !rest.contains("orf")
}

/// For each id, the position of the most trusted id in the list that names the same gene.
pub fn best_spellings(ids: &[String]) -> Vec<usize> {
    if are_rodent(ids) {
        return (0..ids.len()).collect();
    }
    let index = GeneIndex::new(ids);
    let best = |(position, id): (usize, &String)| {
        symbol(id).and_then(|gene| index.by_symbol().get(gene).copied()).unwrap_or(position)
    };
    ids.iter().enumerate().map(best).collect()
}

/// Whether `id` is `prefix`, in any letter case, and then digits.
pub(crate) fn is_numbered(id: &str, prefix: &str) -> bool {
    id.split_at_checked(prefix.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(prefix) && is_number(rest))
}

/// What most of `ids` are, for a message about poor overlap: "Ensembl gene ids such as ENSG00000141510".
pub fn describe(ids: &[String]) -> String {
    let mut kinds: HashMap<&str, (usize, &String)> = HashMap::new();
    for id in ids {
        let (count, example) = kinds.entry(kind(id.trim())).or_insert((0, id));
        *count += 1;
        *example = id.min(example);
    }
    match kinds.into_iter().max_by_key(|&(kind, (count, _))| (count, kind)) {
        Some(("gene symbols", (_, example))) if are_rodent(ids) => {
            let example =
                ids.iter().filter(|id| is_rodent(id) && symbol(id).is_some()).min().unwrap_or(example);
            format!("mouse or rat symbols such as {}", example.escape_debug())
        }
        Some((kind, (_, example))) => format!("{kind} such as {}", example.escape_debug()),
        None => "no ids".to_owned(),
    }
}

/// Whether an id is recognisably that of a gene, transcript, miRNA or probe. A bare number is not.
pub(crate) fn names_feature(id: &str) -> bool {
    !matches!(kind(id), "Entrez gene ids or other numbers" | "TCGA barcodes" | "unrecognised ids")
}

fn kind(id: &str) -> &'static str {
    const PREFIXES: [(&str, &str); 12] = [
        ("ENSG", "Ensembl gene ids"),
        ("ENST", "Ensembl transcript ids"),
        ("ENSP", "Ensembl protein ids"),
        ("ENSMUSG", "Ensembl mouse gene ids"),
        ("FBgn", "FlyBase gene ids"),
        ("NM_", "RefSeq transcript ids"),
        ("NR_", "RefSeq transcript ids"),
        ("ILMN_", "Illumina probe ids"),
        ("cg", "methylation probe ids"),
        ("MIMAT", "miRBase accessions"),
        ("HGNC:", "HGNC numbers"),
        ("", "Entrez gene ids or other numbers"),
    ];
    let bare = without_design(id.strip_prefix("9606.").unwrap_or(id));
    let bare = bare.split_once('.').map_or(bare, |(bare, _)| bare);
    if let Some((_, kind)) = PREFIXES.iter().find(|(prefix, _)| is_numbered(bare, prefix)) {
        return kind;
    }
    match id {
        _ if id.ends_with("_at") || id.ends_with("_st") => "Affymetrix-like probe ids",
        _ if id.starts_with("A_") && id.contains("_P") => "Agilent probe ids",
        _ if id.starts_with("hsa-") => "miRNA names",
        _ if id.starts_with("TCGA-") || id.starts_with("TCGA.") => "TCGA barcodes",
        _ if id.split_once('|').is_some_and(|(_, entrez)| is_number(entrez)) => "symbol|Entrez ids",
        _ if spelling::is_uniprot(id) && symbol(id).is_some_and(|gene| gene != id) => "UniProt accessions",
        _ if symbol(id).is_some() => "gene symbols",
        _ => "unrecognised ids",
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ids(text: &str) -> Vec<String> {
        text.split_whitespace().map(str::to_owned).collect()
    }

    #[test]
    fn every_kind_of_id_leads_to_the_current_symbol() {
        for id in ids("KMT2A kmt2a 4297 ENSG00000118058 ensg00000118058.24 MLL Mll MLL|4297 ?|4297 MLL|0") {
            assert_eq!(symbol(&id), Some("KMT2A"), "{id}");
        }
        let joined = "ENSG00000141510|TP53 ENSG00000141510.18_TP53 TP53_ENSG00000141510 ENSG00000141510.TP53 \
            ENSG00000141510.11_4 ENSG00000141510_at ENSG99999999999|TP53 7157|TP53 TP53_7157 TP53.7157 TP53..7157. \
            MSTRG.12|TP53 gene-TP53|TP53 gene-TP53 7157.0 P04637 P04637-2 sp|P04637|P53_HUMAN HGNC:11998";
        for id in ids(joined).into_iter().chain(["TP53 (7157)".into(), "TP53 (ENSG00000141510)".into()]) {
            assert_eq!(symbol(&id), Some("TP53"), "{id}");
        }
        assert_eq!(symbol("HLA.A"), Some("HLA-A"));
        assert_eq!(symbol("C9ORF72"), Some("C9orf72"));
        assert_eq!(symbol("EGFR|7157"), Some("TP53"));
    }

    #[test]
    fn doubtful_ids_are_not_guessed() {
        for id in
            ["", "?", "|", "?|0", "1-Mar", "TP53.1", "ENSG00000182378.14_PAR_Y", "p53", "ENSé", "TP53|EGFR"]
        {
            assert_eq!(symbol(id), None, "{id}");
        }
        let parts = "ENSG00000141510:E001 ENSG00000141510+ENSG00000146648 ENST00000269305|ENSG00000141510 TP53|R175H TP53_1 1053_at";
        for id in ids(parts) {
            assert_eq!(symbol(&id), None, "{id}");
        }
        // Both IRF4 and PWWP3A were once MUM1. TCF7L2 was once TCF4, which is another gene today.
        assert_eq!((symbol("MUM1"), symbol("TCF4")), (None, Some("TCF4")));
    }

    #[test]
    fn exact_matches_win_and_need_no_table() {
        let index = GeneIndex::new(&ids("MLL KMT2A FBgn0000008 MLL"));
        assert_eq!(index.find_all(&ids("FBgn0000008 MLL")), [Some(2), Some(0)]);
        assert!(index.by_symbol.get().is_none());
        assert_eq!([index.find("MLL"), index.find("4297"), index.find("TP53")], [Some(0), Some(1), None]);
    }

    #[test]
    fn mouse_symbols_match_only_themselves() {
        let (mouse, human) = (ids("Trp53 Egfr Kras Myc Pten"), ids("TP53 EGFR KRAS MYC PTEN"));
        assert_eq!(GeneIndex::new(&mouse).find_all(&human), [None; 5]);
        assert_eq!(GeneIndex::new(&human).find_all(&mouse), [None; 5]);
        assert_eq!(GeneIndex::new(&mouse).find("Kras"), Some(2));
        assert_eq!(describe(&mouse), "mouse or rat symbols such as Egfr");
        assert_eq!(GeneIndex::new(&human).find_all(&ids("Egfr KRAS")), [Some(1), Some(2)]);
    }

    #[test]
    fn no_position_is_given_twice() {
        let index = GeneIndex::new(&ids("MLL 7157"));
        let found = index.find_all(&ids("KMT2A MLL tp53 TP53 MLL"));
        assert_eq!(found, [None, Some(0), None, Some(1), None]);
    }

    #[test]
    fn descriptions_name_the_commonest_kind() {
        for (list, expected) in [
            ("TP53 ENSG00000146648.5 ENSG00000141510", "Ensembl gene ids such as ENSG00000141510"),
            ("201746_at 1007_s_at", "Affymetrix-like probe ids such as 1007_s_at"),
            ("9606.ENSP00000269305", "Ensembl protein ids such as 9606.ENSP00000269305"),
            ("7157 1956", "Entrez gene ids or other numbers such as 1956"),
            ("TP53 EGFR x", "gene symbols such as EGFR"),
            ("row_b row_a", "unrecognised ids such as row_a"),
            ("", "no ids"),
        ] {
            assert_eq!(describe(&ids(list)), expected);
        }
    }

    fn shuffled_twice() -> impl Strategy<Value = (Vec<String>, Vec<String>)> {
        let pool = ids("KMT2A kmt2a MLL 4297 ?|4297 TP53 7157 ENSG00000141510 ENSG00000141510.2 x y");
        subsequence(pool, 0..=11).prop_flat_map(|ids| (Just(ids.clone()), Just(ids).prop_shuffle()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn order_does_not_change_the_pairs(indexed in shuffled_twice(), asked in shuffled_twice()) {
            let pairs = |indexed: &[String], asked: &[String]| {
                let index = GeneIndex::new(indexed);
                let mut pairs = std::collections::BTreeMap::new();
                for (id, position) in asked.iter().zip(index.find_all(asked)) {
                    if let Some(position) = position {
                        assert_eq!(index.find(id), Some(position));
                        assert!(pairs.insert(indexed[position].clone(), id.clone()).is_none());
                    }
                }
                pairs
            };
            prop_assert_eq!(pairs(&indexed.0, &asked.0), pairs(&indexed.1, &asked.1));
        }
    }
}
