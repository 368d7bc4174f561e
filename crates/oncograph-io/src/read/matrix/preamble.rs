//! What GCT files, GEO's series matrices, GATK and GenomeStudio put around their table.

use crate::read::quote;
use crate::read::text::source::{Block, Source};
use crate::{Error, Result};

const GEO_BEGIN: &str = "!series_matrix_table_begin";
const GEO_END: &str = "!series_matrix_table_end";

/// What a file said of its table before it.
#[derive(Clone, Copy, Default)]
pub enum Preamble {
    #[default]
    None,
    Gct {
        rows: usize,
        samples: usize,
        annotations: usize,
    },
    Geo,
}

impl Preamble {
    /// Whether a text starts with a preamble.
    pub fn opens(text: &str) -> bool {
        ["!Series_", GEO_BEGIN, "#1.2", "#1.3", "@HD", "[Header]"]
            .iter()
            .any(|start| text.trim_start_matches('"').starts_with(start))
    }

    /// Takes any preamble off the first block, so that a plain table remains.
    pub fn strip(source: &mut Source, first: &mut Block) -> Result<Self> {
        let words = |line: usize| {
            let text = first.text.lines().nth(line).unwrap_or_default();
            text.split(['\t', ',', ';', ' ', '"']).filter(|word| !word.is_empty())
        };
        let start = words(0).next().unwrap_or_default();
        if start.starts_with("!Series_") || start == GEO_BEGIN {
            source.skip_past(first, GEO_BEGIN)?;
            source.end_at(GEO_END, first);
            source.notes.push("a GEO series matrix".into());
            return Ok(Self::Geo);
        }
        if start == "@HD" {
            // The lines are emptied, so that messages give the file's own numbers.
            let lines = first.text.split_inclusive('\n');
            first.text = lines.map(|line| if line.starts_with('@') { "\n" } else { line }).collect();
            return Ok(Self::None);
        }
        if start == "[Header]" {
            source.skip_past(first, "[Header]")?;
            source.skip_past(first, "[")?;
            source.end_at("[", first);
            source.notes.push("the first table of a GenomeStudio report".into());
            return Ok(Self::None);
        }
        if !matches!(start, "#1.2" | "#1.3") {
            return Ok(Self::None);
        }
        let sizes: Option<Vec<u32>> = words(1).map(|word| word.parse().ok()).collect();
        let [rows, samples, annotations, sample_rows] = match (start, sizes.as_deref()) {
            ("#1.2", Some(&[rows, samples])) => [rows, samples, 1, 0],
            ("#1.3", Some(&[rows, samples])) => [rows, samples, 0, 0],
            ("#1.3", Some(&[rows, samples, annotations, sample_rows])) => {
                [rows, samples, annotations, sample_rows]
            }
            _ => {
                let problem = format!(
                    "{} is not the size of a GCT table",
                    quote(first.text.lines().nth(1).unwrap_or_default())
                );
                return Err(
                    Error::input(source.path, problem, "give the numbers of rows and samples").at(2, None)
                );
            }
        }
        .map(|size| size as usize);
        source
            .notes
            .push(format!("GCT {}; rows that describe the samples, skipped: {sample_rows}", &start[1..]));
        source.extend(first, 20 + sample_rows)?;
        let is_table = |line: usize| line == 2 || line >= 3 + sample_rows;
        let lines = first.text.split_inclusive('\n').enumerate();
        first.text = lines.map(|(line, text)| if is_table(line) { text } else { "\n" }).collect();
        Ok(Self::Gct { rows, samples, annotations })
    }

    /// Compares what was read with what was announced.
    pub fn check(self, source: &mut Source, rows_read: usize) -> Result<()> {
        match self {
            Self::Gct { rows, .. } if rows != rows_read => {
                source.notes.push(format!(
                    "line 2 announces {rows} rows, but there are {rows_read}; it may be truncated"
                ));
            }
            Self::Geo if !source.met_end() => {
                let problem = format!("the file is truncated: it lacks its last line, {GEO_END}");
                return Err(Error::input(source.path, problem, "download it again"));
            }
            Self::Geo if rows_read == 0 => {
                let problem =
                    "this series matrix describes the samples and has no values, as is usual for sequencing";
                let remedy = "download the counts from the series' supplementary files, and give this file with ⟨clinical⟩";
                return Err(Error::input(source.path, problem, remedy));
            }
            _ => {}
        }
        Ok(())
    }
}
