//! Gene sets in the GMT format.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use oncograph_core::data::GeneSet;

use super::dialect::{Cell, Dialect, used_width};
use super::source::Source;
use super::{Loaded, quote};
use crate::{Error, Result};

/// Reads a GMT file: on each line an id, a description, and the members.
///
/// A member that repeats is kept once, and a set without members is skipped. An id that repeats is an error,
/// unless its members are the same.
pub fn gene_sets(path: &Path) -> Result<Loaded<Vec<GeneSet>>> {
    let (mut source, block) = Source::whole(path)?;
    // Rows differ in width and names hold spaces, so the separator is the first of these that a row has two of.
    let lines = || block.text.lines().filter(|line| !line.starts_with('#')).take(50);
    let separates = |separator: &u8| {
        let split = lines().filter(|line| line.matches(*separator as char).count() >= 2).count();
        split > 0 && (*separator == b'\t' || 2 * split >= lines().filter(|line| !line.is_empty()).count())
    };
    let dialect = Dialect { path, separator: b"\t;,".iter().copied().find(separates).unwrap_or(b'\t') };
    let mut sets: Vec<GeneSet> = Vec::new();
    let mut places: HashMap<Cell, (usize, usize)> = HashMap::default();
    let mut empty = Vec::new();
    for row in dialect.data_rows(&block) {
        let cells = dialect.cells(row)?;
        if used_width(&cells) < 3 {
            empty.push(row.line);
            continue;
        }
        if cells[0].is_empty() {
            return Err(dialect.fault(row, Some(0), "the gene set has no id", "name it, or remove the line"));
        }
        let mut seen = HashSet::default();
        let members = cells[2..].iter().filter(|gene| !gene.is_empty() && seen.insert(*gene));
        let members: Vec<String> = members.map(|gene| gene.to_string()).collect();
        let &mut (position, line) = places.entry(cells[0].clone()).or_insert((sets.len(), row.line));
        if line == row.line {
            let name = if cells[1].eq_ignore_ascii_case("na") { "" } else { &cells[1] };
            sets.push(GeneSet { id: cells[0].to_string(), name: name.to_owned(), members });
        } else if sets[position].members != members {
            let problem =
                format!("the gene set {} is also on line {line}, with other members", quote(&cells[0]));
            return Err(dialect.fault(row, Some(0), problem, "rename or remove one of them"));
        }
    }
    if sets.is_empty() {
        let remedy = "give each line an id, a description and the genes, separated by tabs (GMT)";
        return Err(Error::input(path, "no line holds a gene set", remedy));
    }
    if let Some(first) = empty.first() {
        source
            .notes
            .push(format!("skipped lines without genes: {}, the first being line {first}", empty.len()));
    }
    Ok(source.finish(sets))
}
