//! Reactome's `NCBI2Reactome.txt` and its kin: an id, its pathway, a link, the pathway's name, evidence and species.

use std::collections::{BTreeMap, BTreeSet};

use oncograph_core::data::GeneSet;

use crate::read::text::source::{Block, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Result};

pub fn is_mapping(text: &str) -> bool {
    text.lines().next().and_then(record).is_some()
}

/// A line's member, and the id and name of its pathway.
fn record(line: &str) -> Option<[&str; 3]> {
    let [member, id, link, name, _, _] = line.splitn(7, '\t').collect::<Vec<_>>()[..] else { return None };
    (!member.is_empty() && id.starts_with("R-") && link.starts_with("http")).then_some([
        member,
        id,
        name.trim(),
    ])
}

/// The human pathways, with their members as written.
pub fn read(mut source: Source, first: Block) -> Result<Loaded<Vec<GeneSet>>> {
    let (path, mut foreign) = (source.path, 0);
    let mut sets = BTreeMap::<String, (String, BTreeSet<String>)>::new();
    source.stream(first, |block| {
        for (text, line) in block.text.lines().zip(block.line..).filter(|(text, _)| !text.trim().is_empty()) {
            let [member, id, name] = record(text).ok_or_else(|| {
                let problem = format!("{} is not an id with its pathway", quote(text));
                Error::input(path, problem, "use the file as Reactome gives it").at(line, None)
            })?;
            if id.starts_with("R-HSA-") {
                sets.entry(id.into())
                    .or_insert_with(|| (name.into(), BTreeSet::new()))
                    .1
                    .insert(member.into());
            } else {
                foreign += 1;
            }
        }
        Ok(())
    })?;
    if sets.is_empty() {
        return Err(Error::input(path, "it has no human pathway", "give Reactome's file for all species"));
    }
    source.notes.push("Reactome's table of ids and their pathways".into());
    source.notes.extend((foreign > 0).then(|| format!("rows of other species, left out: {foreign}")));
    let set = |(id, (name, members))| GeneSet { id, name, members: Vec::from_iter(members) };
    Ok(source.finish(sets.into_iter().map(set).collect()))
}
