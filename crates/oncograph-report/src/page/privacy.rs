//! What a report without patients leaves out.

use std::collections::HashSet;

use oncograph_core::data::Table;

use crate::Results;

const ID_COLUMNS: [&str; 3] = ["sample", "patient", "matches"];
/// What comes before an id in a sentence. A bare number counts as one only there.
const BEFORE_AN_ID: [&str; 5] = ["(", "`", ": ", "sample ", "patient "];
const CUT: &str = "… [the rest names single samples]";

/// Whether the reader may see single patients, and if not, their ids.
pub struct Audience<'a> {
    pub with_patients: bool,
    hidden: HashSet<&'a str>,
    longest: usize,
}

impl<'a> Audience<'a> {
    pub fn new(results: &'a Results, with_patients: bool) -> Self {
        let mut hidden = HashSet::new();
        for table in
            results.analyses.values().flat_map(|saved| saved.tables.values()).filter(|_| !with_patients)
        {
            for column in ID_COLUMNS.iter().filter_map(|name| table.column(name)) {
                hidden.extend((0..table.rows()).filter_map(|row| column.text(row)));
            }
        }
        Self { with_patients, longest: hidden.iter().map(|id| id.len()).max().unwrap_or(0), hidden }
    }

    pub fn may_see(&self, table: &Table) -> bool {
        self.with_patients || ID_COLUMNS.iter().all(|name| table.column(name).is_none())
    }

    /// The sentence up to the first id that it names. What follows an id is about that sample, or more ids.
    pub fn sentence(&self, text: &str) -> String {
        let is_within_word = |at: usize| {
            text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
        };
        let bounds: Vec<usize> =
            (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !is_within_word(at)).collect();
        for (k, &start) in bounds.iter().enumerate() {
            let is_id = |word: &str| {
                let is_introduced = || BEFORE_AN_ID.iter().any(|before| text[..start].ends_with(before));
                self.hidden.contains(word) && (word.parse::<f64>().is_err() || is_introduced())
            };
            if bounds[k..]
                .iter()
                .take_while(|&&end| end - start <= self.longest)
                .any(|&end| is_id(&text[start..end]))
            {
                return format!("{} {CUT}", text[..start].trim_end_matches([' ', '(', '`', ':']));
            }
        }
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Saved;

    #[test]
    fn a_sentence_ends_before_its_first_id() {
        let samples = Table::new().text("sample", ["Ünal 7", "S1", "12"]);
        let saved = Saved { tables: [("samples".into(), samples)].into(), ..Saved::default() };
        let results = Results { analyses: [("check".into(), saved)].into() };
        let audience = Audience::new(&results, false);
        assert_eq!(audience.sentence("2 look swapped (Ünal 7, S9)"), format!("2 look swapped {CUT}"));
        assert_eq!(audience.sentence("12 have no age: 12 and 13"), format!("12 have no age {CUT}"));
        assert_eq!(audience.sentence("12 patients, led by ETS1 and S10"), "12 patients, led by ETS1 and S10");
        assert_eq!(Audience::new(&results, true).sentence("S1 is odd"), "S1 is odd");
    }
}
