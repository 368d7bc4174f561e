//! KEGG's pathway markup.
//!
//! A relation runs from `entry1` to `entry2`, or both ways if it is only binding or dissociation. A reaction runs from
//! its substrates through its enzyme to its products, and also back if it is reversible.

use foldhash::HashSet;

use super::drawing::{Diagram, Drawing};
use crate::gene_ids::symbol;
use crate::read::text::xml::Element;

pub fn diagram(root: &Element) -> Diagram {
    let mut drawing = Drawing::default();
    for entry in root.all("entry") {
        let id = entry.get(&["id"]).to_owned();
        match entry.get(&["type"]) {
            "gene" => {
                drop(drawing.genes.insert(id, entry.get(&["name"]).split_whitespace().map(gene).collect()))
            }
            "compound" => drop(drawing.passages.insert(id)),
            "group" => {
                drawing.groups.insert(id.clone(), ids(entry, "component").map(str::to_owned).collect());
                drawing.complexes.push(id);
            }
            _ => {}
        }
    }
    let mut enzymes = HashSet::default();
    for reaction in root.all("reaction") {
        let enzyme = reaction.get(&["id"]);
        enzymes.insert(enzyme);
        let is_reversible = reaction.get(&["type"]) == "reversible";
        let steps = ids(reaction, "substrate").map(|substrate| (substrate, enzyme));
        for (from, to) in steps.chain(ids(reaction, "product").map(|product| (enzyme, product))) {
            drawing.arrow(from, to);
            if is_reversible {
                drawing.arrow(to, from);
            }
        }
    }
    for relation in root.all("relation") {
        let (from, to) = (relation.get(&["entry1"]), relation.get(&["entry2"]));
        // This says only that two enzymes share a compound; their reactions say which way it flows.
        if relation.get(&["type"]) == "ECrel" && enzymes.contains(from) && enzymes.contains(to) {
            continue;
        }
        drawing.arrow(from, to);
        let kinds = relation.all("subtype");
        let is_mutual =
            |kind: &&Element| matches!(kind.get(&["name"]), "binding/association" | "dissociation");
        if !kinds.is_empty() && kinds.iter().all(is_mutual) {
            drawing.arrow(to, from);
        }
    }
    let id = root.get(&["name"]).trim_start_matches("path:");
    Diagram { format: "KGML", id: id.into(), name: root.get(&["title"]).into(), drawing }
}

fn ids<'a>(parent: &'a Element, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    parent.all(name).into_iter().map(|element| element.get(&["id"]))
}

/// `hsa:7157` is TP53. Other species keep their ids, without the prefix.
fn gene(name: &str) -> String {
    let (species, id) = name.split_once(':').unwrap_or(("", name));
    (species == "hsa").then(|| symbol(id)).flatten().unwrap_or(id).to_owned()
}
