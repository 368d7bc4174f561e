//! KGML and GPML files, one or many, as a graph or as gene sets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use oncograph_core::data::{EdgeList, GeneSet};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::drawing::Diagram;
use super::{gpml, kgml};
use crate::read::text::bundle::{Bundle, Member};
use crate::read::text::source::{Block, MAX_STREAMED_BYTES, Source};
use crate::read::text::xml;
use crate::read::{Loaded, quote};
use crate::{Error, Result};

/// Of all pathways together. Those of KEGG have far fewer than a million.
const MAX_LINKS: usize = 10_000_000;

/// The pathways at one path, each with its file.
pub struct Diagrams<'p> {
    path: &'p Path,
    loaded: Loaded<Vec<(PathBuf, Diagram)>>,
}

impl<'p> Diagrams<'p> {
    /// The pathway of a file that has been opened.
    pub fn one(source: Source<'p>, first: Block) -> Result<Self> {
        let path = source.path;
        let (sha256, diagram) = diagram(source, first)?;
        let notes = vec![format!("a pathway in {}", diagram.format)];
        Ok(Self { path, loaded: Loaded { value: vec![(path.into(), diagram)], sha256, notes } })
    }

    /// The pathways of a folder or archive. Its hash is that of its pathways' hashes.
    pub fn all(bundle: &Bundle<'p>) -> Result<Self> {
        let read: Vec<_> = bundle.members.par_iter().map(diagram_in).collect();
        let (mut value, mut hash) = (Vec::new(), Sha256::new());
        for (member, read) in bundle.members.iter().zip(read) {
            if let Some((sha256, diagram)) = read? {
                hash.update(sha256);
                value.push((member.path.clone(), diagram));
            }
        }
        if value.is_empty() {
            let problem = format!("none of its {} files is KGML or GPML", bundle.members.len());
            return Err(Error::input(
                bundle.path,
                problem,
                "name one file, or the folder that holds the pathways",
            ));
        }
        let formats: BTreeSet<_> = value.iter().map(|(_, diagram)| diagram.format).collect();
        let mut notes =
            vec![format!("pathways in {}: {}", Vec::from_iter(formats).join(" and "), value.len())];
        if value.len() < bundle.members.len() {
            notes.push(format!("other files, left out: {}", bundle.members.len() - value.len()));
        }
        Ok(Self {
            path: bundle.path,
            loaded: Loaded { value, sha256: format!("{:x}", hash.finalize()), notes },
        })
    }

    /// The distinct edges of all pathways, in alphabetical order.
    pub fn graph(self) -> Result<Loaded<EdgeList>> {
        let Loaded { value, sha256, notes } = self.loaded;
        let total = AtomicUsize::new(0);
        let lists = value.par_iter().map(|(_, diagram)| {
            let list = diagram.drawing.edges();
            let count = list.as_ref().map_or(0, Vec::len);
            (total.fetch_add(count, Relaxed) + count <= MAX_LINKS).then_some(list)
        });
        let lists: Vec<_> = lists.collect::<Option<_>>().ok_or_else(|| {
            let problem = "its pathways have more links than the limit of 10,000,000";
            Error::input(self.path, problem, "keep those that you need")
        })?;
        let mut edges = Vec::new();
        for ((path, _), list) in value.iter().zip(lists) {
            let problem = "its groups and compounds make more links than the limit of 10,000,000";
            edges.extend(list.ok_or_else(|| Error::input(path, problem, "leave this pathway out"))?);
        }
        if edges.is_empty() {
            return Err(Error::input(self.path, "no arrow joins two genes", NO_GENES));
        }
        edges.par_sort_unstable();
        edges.dedup();
        Ok(Loaded { value: EdgeList::from_pairs(edges), sha256, notes })
    }

    /// The genes of each pathway that has any.
    pub fn gene_sets(self) -> Result<Loaded<Vec<GeneSet>>> {
        let Loaded { mut value, sha256, mut notes } = self.loaded;
        value.sort_by(|a, b| a.1.id.cmp(&b.1.id));
        let (mut sets, mut empty) = (Vec::<GeneSet>::new(), 0);
        for (path, Diagram { id, name, drawing, .. }) in value {
            let members = drawing.members();
            match sets.last().filter(|last| last.id == id) {
                _ if members.is_empty() => empty += 1,
                Some(same) if same.members != members => {
                    let problem =
                        format!("the pathway {} is also in another file, with other genes", quote(&id));
                    return Err(Error::input(&path, problem, "remove one of them"));
                }
                Some(_) => {}
                None => sets.push(GeneSet { id, name, members }),
            }
        }
        if sets.is_empty() {
            return Err(Error::input(self.path, "no pathway has a gene", NO_GENES));
        }
        notes.extend((empty > 0).then(|| format!("pathways without genes, left out: {empty}")));
        Ok(Loaded { value: sets, sha256, notes })
    }
}

const NO_GENES: &str = "give the pathways of one species, such as hsa04110 and not ko04110";

/// A file that is not XML is passed over, unless its name promises a pathway: then its download failed.
fn diagram_in(member: &Member) -> Result<Option<(String, Diagram)>> {
    let name = member.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_promised = [".kgml", ".gpml", ".xml"].iter().any(|ending| name.contains(ending));
    let opened = member.open(MAX_STREAMED_BYTES).and_then(|mut source| Ok((source.first_block()?, source)));
    match opened {
        Ok((first, source)) if is_promised => diagram(source, first).map(Some),
        Ok((first, source))
            if xml::is_xml(&first) && first.text.contains("athway ") && !name.contains(".htm") =>
        {
            diagram(source, first).map(Some)
        }
        Err(error) if is_promised => Err(error),
        _ => Ok(None),
    }
}

/// The hash of a file, and its pathway.
fn diagram(mut source: Source, first: Block) -> Result<(String, Diagram)> {
    let root = xml::read(&mut source, first)?;
    let mut diagram = match &*root.name {
        "pathway" => kgml::diagram(&root),
        "Pathway" => gpml::diagram(&root),
        other => {
            let problem = format!("this XML has the root {}, so it is not KGML or GPML", quote(other));
            return Err(Error::input(source.path, problem, "export it as GPML, SIF or an edge list"));
        }
    };
    if diagram.id.is_empty() {
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_id = |part: &&str| part.strip_prefix("WP").is_some_and(|number| number.parse::<u32>().is_ok());
        diagram.id = stem.split('_').find(is_id).unwrap_or(&stem).to_owned();
    }
    Ok((source.finish(()).sha256, diagram))
}
