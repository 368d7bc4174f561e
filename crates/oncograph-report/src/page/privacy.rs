//! What a report without patients leaves out.

use std::collections::HashSet;
use std::path::Path;

use oncograph_core::data::Table;

use crate::Results;

const ID_COLUMNS: [&str; 3] = ["sample", "patient", "matches"];
/// What comes before an id in a sentence. A bare number counts as one only there.
const BEFORE_AN_ID: [&str; 5] = ["(", "`", ": ", "sample ", "patient "];
const CUT: &str = "… [the rest names single samples]";

/// What stands for the name of a file, since files are often named after patients.
const FILE: &str = "[a file]";
/// The files of a folder are not listed one by one, so they are known by these.
const ENDINGS: &str = "tsv csv txt tab gz zst zip xls xlsx parquet h5ad gct maf seg cns counts htseq results";

/// Whether the reader may see single patients, and if not, their ids and the names of their files.
pub struct Audience<'a> {
    pub with_patients: bool,
    hidden: HashSet<&'a str>,
    longest: usize,
    /// The longest first.
    files: Vec<&'a str>,
}

impl<'a> Audience<'a> {
    pub fn new(results: &'a Results, with_patients: bool) -> Self {
        let mut hidden = HashSet::new();
        for table in
            results.analyses.values().flat_map(|saved| saved.tables.values()).filter(|_| !with_patients)
        {
            hidden.extend(table.block().0.iter().map(String::as_str));
            for column in ID_COLUMNS.iter().filter_map(|name| table.column(name)) {
                hidden.extend((0..table.rows()).filter_map(|row| column.text(row)));
            }
        }
        let inputs = results.analyses.values().flat_map(|saved| saved.record["inputs"].as_array()).flatten();
        let paths = inputs.filter_map(|input| input["path"].as_str());
        let is_layer =
            |name: &str| results.analyses.values().any(|saved| !saved.record["scales"][name].is_null());
        let mut files: Vec<&str> = paths
            .flat_map(|path| [Some(path), Path::new(path).file_name().and_then(|name| name.to_str())])
            .flatten()
            .filter(|name| name.contains(char::is_alphanumeric) && !is_layer(name))
            .collect();
        files.sort_by_key(|name| std::cmp::Reverse(name.len()));
        Self { with_patients, longest: hidden.iter().map(|id| id.len()).max().unwrap_or(0), hidden, files }
    }

    pub fn may_see(&self, table: &Table) -> bool {
        self.with_patients || ID_COLUMNS.iter().all(|name| table.column(name).is_none())
    }

    /// The sentence as this reader may see it.
    pub fn sentence(&self, text: &str) -> String {
        if self.with_patients { text.to_owned() } else { self.before_ids(&self.without_files(text)) }
    }

    fn without_files(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(first) = rest.chars().next() {
            let is_whole = |name: &&&str| {
                rest.strip_prefix(**name).is_some_and(|after| !after.starts_with(char::is_alphanumeric))
            };
            let known = self.files.iter().find(is_whole).map_or(0, |name| name.len());
            let end =
                rest[known..].find([' ', '(', ')', '`', ',', ';', '"']).map_or(rest.len(), |end| known + end);
            let word = &rest[..rest[..end].trim_end_matches([':', '.']).len().max(known)];
            let has_ending = word.rsplit_once('.').is_some_and(|(_, ending)| {
                ENDINGS.split(' ').any(|known| known.eq_ignore_ascii_case(ending))
            });
            let taken = if word.is_empty() { first.len_utf8() } else { word.len() };
            shown += if known > 0 || has_ending { FILE } else { &rest[..taken] };
            rest = &rest[taken..];
        }
        shown
    }

    /// The sentence up to the first id that it names. What follows an id is about that sample, or more ids.
    fn before_ids(&self, text: &str) -> String {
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

    #[test]
    fn a_sentence_names_no_file() {
        let inputs =
            ["data/Jane Doe (2).x", "ward7", "expression"].map(|path| serde_json::json!({ "path": path }));
        let record = serde_json::json!({ "inputs": inputs, "scales": { "expression": "log" } });
        let results = Results { analyses: [("check".into(), Saved { record, ..Saved::default() })].into() };
        let audience = Audience::new(&results, false);
        for (text, shown) in [
            ("data/Jane Doe (2).x: two ids are dates", "[a file]: two ids are dates"),
            ("see Jane Doe (2).x and ward7/Roe, or (Poe.TSV).", "see [a file] and [a file], or ([a file])."),
            ("expression: 0.5 of ward77.", "expression: 0.5 of ward77."),
        ] {
            assert_eq!(audience.sentence(text), shown);
        }
    }
}
