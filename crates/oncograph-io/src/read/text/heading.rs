//! What the name of a column says about it.

use oncograph_core::data::name_key;

const ID_WORDS: &[&str] = &[
    "accession",
    "approved",
    "composite",
    "cpg",
    "element",
    "ensembl",
    "entrez",
    "external",
    "feature",
    "gene",
    "hgnc",
    "hugo",
    "hybridization",
    "identifier",
    "id",
    "index",
    "mirna",
    "name",
    "ncbi",
    "official",
    "preferred",
    "probe",
    "protein",
    "ref",
    "row",
    "sample",
    "set",
    "stable",
    "string",
    "symbol",
    "transcript",
    "uniprot",
];
const SOURCE_WORDS: &[&str] =
    &["source", "from", "src", "regulator", "tf", "parent", "ligand", "bait", "tail"];
const TARGET_WORDS: &[&str] = &["target", "to", "dst", "destination", "child", "receptor", "prey", "head"];
const NODE_WORDS: &[&str] =
    &["node", "vertex", "interactor", "participant", "partner", "entity", "item", "var"];

/// Whether a name, such as `Hugo_Symbol` or `gene id`, heads a column of feature ids.
pub fn names_features(name: &str) -> bool {
    is_made_of(&name_key(name), &[ID_WORDS])
}

/// Whether a name, such as `source` or `protein2`, heads one end of the edges.
pub fn names_nodes(name: &str) -> bool {
    let key = name_key(name);
    let words = [ID_WORDS, SOURCE_WORDS, TARGET_WORDS, NODE_WORDS];
    is_made_of(&key, &words) || is_made_of(&key.replacen(['1', '2'], "", 1), &words) || {
        key.strip_suffix(['a', 'b', 'x', 'y']).is_some_and(|stem| is_made_of(stem, &words))
    }
}

/// Whether two names head the target and the source, in that order.
pub fn are_reversed(first: &str, second: &str) -> bool {
    let starts = |name, words: &[&str]| words.iter().any(|word| name_key(name).starts_with(word));
    names_nodes(first) && names_nodes(second) && starts(first, TARGET_WORDS) && !starts(second, TARGET_WORDS)
}

/// Whether a name heads the confidence of edges.
pub fn names_score(name: &str) -> bool {
    matches!(&*name_key(name), "score" | "weight" | "combinedscore" | "confidence" | "confidencescore")
}

/// How well a name fits the id column of a clinical table: 0 for samples, 1 for patients, 2 for a bare `id`.
pub fn clinical_id_rank(name: &str) -> Option<usize> {
    let key = name_key(name);
    let key = key.trim_start_matches("bcr").trim_start_matches("tcga");
    let suffixes = ["submitterid", "identifier", "barcode", "name", "id"];
    let stem = suffixes.iter().find_map(|suffix| key.strip_suffix(suffix));
    match stem.unwrap_or(key) {
        "sample" | "xenasample" => Some(0),
        "patient" | "case" | "subject" | "participant" | "donor" if stem.is_some() || key == "patient" => {
            Some(1)
        }
        "case" | "subject" | "participant" | "donor" => Some(2),
        "" if stem.is_some() && key != "name" => Some(2),
        _ => None,
    }
}

/// Whether a name, such as `age` or `OS_MONTHS`, heads something that is recorded of patients.
pub fn names_clinical_fact(name: &str) -> bool {
    const WORDS: &str = "os pfs pfi dfs dss rfs age event status survival stage sex gender grade time days months \
        years weight height bmi futime fustat";
    let is_known = |word: &str| WORDS.split_whitespace().any(|known| known.eq_ignore_ascii_case(word));
    name.split(|c: char| !c.is_alphanumeric()).any(is_known)
}

/// Whether a name heads a spreadsheet's totals or means.
pub fn names_total(name: &str) -> bool {
    matches!(&*name_key(name), "total" | "totals" | "grandtotal" | "sum" | "mean" | "average")
}

/// The note for skipping a last row with this id, if it is a spreadsheet's row of totals.
pub fn totals_note(id: &str) -> Option<String> {
    names_total(id).then(|| format!("skipped the last row, {}, as a row of totals", crate::read::quote(id)))
}

fn is_made_of(key: &str, lists: &[&[&str]]) -> bool {
    key.len() <= 64
        && lists
            .iter()
            .copied()
            .flatten()
            .filter_map(|word| key.strip_prefix(word))
            .any(|rest| matches!(rest, "" | "s") || is_made_of(rest, lists))
}
