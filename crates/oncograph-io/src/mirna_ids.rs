//! Matching miRNA names, which miRBase builds from a stem, perhaps a locus and perhaps an arm: `hsa-let-7a-2-3p`.
//!
//! A precursor (`hsa-mir-21`, `hsa-let-7a-1`) matches both arms of its stem, except those of another locus. A mature
//! name (`hsa-miR-21-5p`) matches its own arm, and its precursor. Letter case, `hsa-`, and `.` or `_` for `-` do not
//! matter. An unknown stem such as `mir-203` is tried as `mir-203a`, as miRBase renamed those that gained a sibling.
//! An accession such as `MIMAT0000076`, alone or beside a precursor's name, stands for its mature name.

use std::sync::LazyLock;

use foldhash::HashMap;

static NAMES: LazyLock<HashMap<String, String>> = LazyLock::new(crate::builtin::mirna_names);

/// The name of the accession in an id, which portals write as `MIMAT0000076` or `hsa-mir-21|MIMAT0000076`.
fn name_of_accession(id: &str) -> Option<&'static str> {
    let is_accession = |part: &&str| part.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("MIMAT"));
    let accession = id.split(|c: char| !c.is_ascii_alphanumeric()).find(is_accession)?;
    NAMES.get(&accession.to_ascii_uppercase()).map(String::as_str)
}

#[derive(Debug)]
struct Name {
    stem: String,
    locus: Option<u32>,
    arm: Option<&'static str>,
    /// Written with miRBase's capital R.
    is_mature: bool,
}

impl Name {
    fn parse(id: &str) -> Option<Self> {
        let id = name_of_accession(id).unwrap_or(id);
        let lower = id.trim().to_ascii_lowercase();
        let bare = lower.trim_end_matches('*');
        let mut parts = bare.split(['-', '.', '_']).peekable();
        parts.next_if_eq(&"hsa");
        let family = parts.next().filter(|family| matches!(*family, "mir" | "let"))?;
        let number = parts.next().filter(|number| number.starts_with(|c: char| c.is_ascii_digit()))?;
        let locus = parts.next_if(|part| part.parse::<u32>().is_ok()).and_then(|part| part.parse().ok());
        let arm = ["5p", "3p"].into_iter().find(|arm| parts.next_if_eq(arm).is_some());
        let arm = arm.or((bare.len() < lower.len()).then_some("*"));
        let stem = format!("{family}-{number}");
        parts.next().is_none().then_some(Self { stem, locus, arm, is_mature: id.contains("miR") })
    }
}

/// Whether an id has the form of a human miRNA's name, or is its accession.
pub fn is_mirna(id: &str) -> bool {
    Name::parse(id).is_some()
}

/// The miRNAs of a target table, to be found by the names that the data has.
#[derive(Debug)]
pub struct MirnaIndex<'a> {
    exact: HashMap<&'a str, usize>,
    by_stem: HashMap<String, Vec<(Name, usize)>>,
}

impl<'a> MirnaIndex<'a> {
    /// Indexes distinct `ids`. Those that are no miRBase names are found only as written.
    pub fn new(ids: &'a [String]) -> Self {
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::default();
        for (name, position) in ids.iter().zip(0..).filter_map(|(id, at)| Some((Name::parse(id)?, at))) {
            by_stem.entry(name.stem.clone()).or_default().push((name, position));
        }
        Self { exact: ids.iter().map(String::as_str).zip(0..).collect(), by_stem }
    }

    /// The positions of the miRNAs that a measurement named `id` stands for.
    pub fn find(&self, id: &str) -> Vec<usize> {
        let Some(query) = Name::parse(id) else { return self.exact.get(id).copied().into_iter().collect() };
        let family = self.by_stem.get(&query.stem).or_else(|| self.by_stem.get(&format!("{}a", query.stem)));
        let family = family.map_or(&[][..], Vec::as_slice);
        // Some mature names have no arm, such as miR-3180 beside miR-3180-3p.
        let is_specific =
            query.arm.is_some() || (query.is_mature && family.iter().any(|(other, _)| other.arm.is_none()));
        let matches = |other: &Name| {
            let same_locus = query.locus.zip(other.locus).is_none_or(|(query, other)| query == other);
            match other.arm.is_none() && !other.is_mature {
                false if is_specific => query.arm == other.arm && query.locus == other.locus,
                _ => same_locus,
            }
        };
        family.iter().filter(|(other, _)| matches(other)).map(|&(_, position)| position).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precursors_match_both_arms_and_mature_names_their_own() {
        let table = "hsa-miR-21-5p hsa-miR-21-3p hsa-miR-210-3p hsa-let-7a-5p hsa-let-7a-2-3p hsa-miR-203a-3p \
                     hsa-miR-3180 hsa-miR-3180-3p hsa-mir-22 mmu-miR-21-5p other";
        let table: Vec<String> = table.split_whitespace().map(str::to_owned).collect();
        let index = MirnaIndex::new(&table);
        for (id, expected) in [
            ("hsa-mir-21", &[0, 1][..]),
            ("HSA.MIR.21", &[0, 1]),
            ("hsa-miR-21-5p", &[0]),
            ("mir_21_3p", &[1]),
            ("hsa-miR-21*", &[]),
            ("hsa-miR-210-5p", &[]),
            ("hsa-let-7a-1", &[3]),
            ("hsa-let-7a-2", &[3, 4]),
            ("hsa-let-7a-3p", &[]),
            ("hsa-mir-203", &[5]),
            ("hsa-miR-3180", &[6]),
            ("hsa-mir-3180-1", &[6, 7]),
            ("hsa-miR-22-3p", &[8]),
            ("hsa-mir-21-1-as", &[]),
            ("mmu-miR-21-5p", &[9]),
            ("other", &[10]),
            ("MIMAT0000076", &[0]),
            ("hsa-mir-21|MIMAT0004494", &[1]),
            ("mature,mimat0000062", &[3]),
            ("MIMAT9999999", &[]),
        ] {
            assert_eq!(index.find(id), expected, "{id}");
        }
    }
}
