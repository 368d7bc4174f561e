//! Gene sets from GMT files or drawn pathways.

use foldhash::{HashMap, HashSet};
use oncograph_core::data::GeneSet;

use super::reactome_mapping;
use crate::read::graph::diagrams::Diagrams;
use crate::read::text::bundle::Bundle;
use crate::read::text::dialect::{Cell, Dialect, used_width};
use crate::read::text::source::{Block, MAX_WHOLE_BYTES, Source};
use crate::read::text::xml;
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

/// Reads a GMT file, Reactome's mapping, or KGML or GPML pathways, of which a folder or a zip archive may hold many.
pub fn gene_sets(input: &(impl Readable + ?Sized)) -> Result<Loaded<Vec<GeneSet>>> {
    let bundle = Bundle::open(input)?;
    let Some(file) = bundle.only() else { return Ok(bundle.finish(Diagrams::all(&bundle)?.gene_sets()?)) };
    let mut source = file.open(MAX_WHOLE_BYTES)?;
    let first = source.first_block()?;
    let loaded = if xml::is_xml(&first) {
        Diagrams::one(source, first)?.gene_sets()
    } else if reactome_mapping::is_mapping(&first.text) {
        reactome_mapping::read(source, first)
    } else {
        gmt(source, first)
    };
    Ok(bundle.finish(loaded?))
}

/// On each line an id, a description, and the members.
///
/// A member that repeats is kept once, and a set without members is skipped. An id that repeats is an error,
/// unless its members are the same.
fn gmt(mut source: Source, first: Block) -> Result<Loaded<Vec<GeneSet>>> {
    let (path, block) = (source.path, source.rest(first)?);
    // Rows differ in width and names hold spaces, so the separator is the first of these that a row has two of.
    let lines = || block.text.lines().filter(|line| !line.starts_with('#')).take(50);
    let separates = |separator: &u8| {
        let split = lines().filter(|line| line.matches(*separator as char).count() >= 2).count();
        split > 0 && (*separator == b'\t' || 2 * split >= lines().filter(|line| !line.is_empty()).count())
    };
    let dialect = Dialect { path, separator: b"\t;,".iter().copied().find(separates).unwrap_or(b'\t') };
    let mut sets: Vec<GeneSet> = Vec::new();
    let mut places: HashMap<String, (usize, usize)> = HashMap::default();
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
        let (id, name) = id_and_name(&cells);
        // Reactome once wrote this before the genes.
        let start = 2 + usize::from(cells[2] == "Reactome Pathway");
        let mut seen = HashSet::default();
        let members = cells[start..].iter().filter(|gene| !gene.is_empty() && seen.insert(*gene));
        let members: Vec<String> = members.map(|gene| gene.to_string()).collect();
        let &mut (position, line) = places.entry(id.to_owned()).or_insert((sets.len(), row.line));
        if line == row.line {
            sets.push(GeneSet { id: id.to_owned(), name: name.replace('\u{a0}', " "), members });
        } else if sets[position].members != members {
            let problem = format!("the gene set {} is also on line {line}, with other members", quote(id));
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

/// Reactome puts the name before the id, and WikiPathways writes `name%release%id%species`.
fn id_and_name<'a>(cells: &'a [Cell]) -> (&'a str, &'a str) {
    let is_reactome = |id: &str| {
        let parts: Vec<&str> = id.split(['-', '.']).collect();
        matches!(parts[..], ["R", species, number, ..] if species.len() == 3 && number.parse::<u64>().is_ok())
    };
    match cells[0].rsplitn(4, '%').collect::<Vec<_>>()[..] {
        [_, id, release, name] if release.starts_with("WikiPathways") => (id, name),
        _ if is_reactome(&cells[1]) && !is_reactome(&cells[0]) => (&cells[1], &cells[0]),
        _ if cells[1].eq_ignore_ascii_case("na") => (&cells[0], ""),
        _ => (&cells[0], &cells[1]),
    }
}
