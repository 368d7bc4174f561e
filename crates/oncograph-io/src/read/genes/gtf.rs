//! The positions of genes, from a GTF file.

use std::collections::BTreeMap;

use oncograph_core::prep::Span;

use crate::genome::chromosome;
use crate::read::text::source::{MAX_STREAMED_BYTES, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

/// Reads each gene's extent: from the first to the last base of all its records, under its name or else its id.
///
/// A gene that is on several chromosomes, as on both X and Y, is taken from the first.
pub fn gtf(input: &(impl Readable + ?Sized)) -> Result<Loaded<Vec<(String, Span)>>> {
    let path = input.path();
    let mut source = Source::open(input, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let mut extents = BTreeMap::new();
    source.stream(first, |block| {
        let lines = block.text.lines().zip(block.line..);
        for (text, line) in lines.filter(|(text, _)| !text.starts_with('#') && !text.trim().is_empty()) {
            let (name, id, span) = record(text).ok_or_else(|| {
                let remedy =
                    "give a GTF file: nine columns with tabs between them, and a gene_id in the last";
                Error::input(path, format!("{} is not a record of a gene", quote(text)), remedy)
                    .at(line, None)
            })?;
            let Some(span) = span else { continue };
            let extent = extents.entry((name.to_owned(), span.chromosome, id.to_owned())).or_insert(span);
            (extent.start, extent.end) = (extent.start.min(span.start), extent.end.max(span.end));
        }
        Ok(())
    })?;
    let mut genes: Vec<_> = extents.into_iter().map(|((name, ..), span)| (name, span)).collect();
    genes.dedup_by(|later, earlier| later.0 == earlier.0);
    if genes.is_empty() {
        return Err(Error::input(path, "it has no gene on a human chromosome", "name them as 7, chr7 or X"));
    }
    Ok(source.finish(genes))
}

/// A line's gene name, gene id and, if it is on a chromosome, its span.
pub fn record(line: &str) -> Option<(&str, &str, Option<Span>)> {
    let mut fields = line.splitn(9, '\t');
    let (place, start, end) = (fields.next()?, fields.nth(2)?.parse().ok()?, fields.next()?.parse().ok()?);
    let attributes = fields.nth(3).filter(|_| start <= end)?;
    let attribute = |key: &str| {
        let mut values =
            attributes.split(';').filter_map(|pair| pair.trim().strip_prefix(key)?.strip_prefix(' '));
        values.next().map(|value| value.trim_matches([' ', '"'])).filter(|value| !value.is_empty())
    };
    let id = attribute("gene_id")?;
    let span = chromosome(place).map(|chromosome| Span { chromosome, start, end });
    Some((attribute("gene_name").unwrap_or(id), id, span))
}
