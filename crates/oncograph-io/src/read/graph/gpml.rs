//! WikiPathways' markup, in the layouts of 2013 and 2021.
//!
//! A line runs towards its arrowheads, and both ways if it has none or means binding. Whatever points at a line acts
//! on that line's target. If the line starts at a compound, a gene that points at it without inhibiting is its enzyme,
//! and the path runs through that gene.

use foldhash::{HashMap, HashSet};

use super::drawing::{Diagram, Drawing};
use crate::gene_ids::symbol;
use crate::read::text::xml::Element;

const ID: &[&str] = &["GraphId", "elementId"];
const REFERENCE: &[&str] = &["GraphRef", "elementRef"];

pub fn diagram(root: &Element) -> Diagram {
    let mut drawing = Drawing::default();
    let is_human = matches!(root.get(&["Organism"]), "" | "Homo sapiens");
    // Members name a group by one id, and lines by another.
    let inside = |group: &str| format!("group {group}");
    let mut holds = Vec::new();
    for (index, node) in root.all("DataNode").into_iter().enumerate() {
        let id =
            Some(node.get(ID)).filter(|id| !id.is_empty()).map_or(format!("node {index}"), str::to_owned);
        if node.get(&["Type"]) == "Metabolite" {
            drawing.passages.insert(id.clone());
        } else if let Some(gene) = gene(node, is_human) {
            drawing.genes.insert(id.clone(), vec![gene]);
        }
        holds.extend(node.all("State").iter().map(|state| (state.get(ID).to_owned(), id.clone())));
        holds.push((id.clone(), node.get(&["aliasRef"]).to_owned()));
        holds.push((inside(node.get(&["GroupRef"])), id));
    }
    holds.extend(root.all("State").iter().map(|state| (state.get(ID).into(), state.get(REFERENCE).into())));
    for group in root.all("Group") {
        let group_members = inside(group.get(&["GroupId", "elementId"]));
        holds.push((group.get(ID).into(), group_members.clone()));
        holds.push((inside(group.get(&["GroupRef"])), group_members.clone()));
        if group.get(&["Style", "type"]) == "Complex" {
            drawing.complexes.push(group_members);
        }
    }
    holds.retain(|(group, part)| !group.is_empty() && !part.is_empty() && *group != inside(""));
    for (group, part) in holds {
        drawing.groups.entry(group).or_default().push(part);
    }
    draw_lines(&[root.all("Interaction"), root.all("Line")].concat(), &mut drawing);
    let id = root.get(&["Version"]).split('_').next().filter(|id| id.starts_with("WP")).unwrap_or("");
    Diagram { format: "GPML", id: id.into(), name: root.get(&["Name", "title"]).into(), drawing }
}

/// The symbol that a node's database id or else its label leads to, or the label itself if it is drawn as a gene.
fn gene(node: &Element, is_human: bool) -> Option<String> {
    let (kind, label) = (node.get(&["Type"]), node.get(&["TextLabel"]));
    let label = Some(label).filter(|label| label.contains(char::is_alphabetic));
    let by_id = node.all("Xref").first().and_then(|xref| {
        let database = xref.get(&["Database", "dataSource"]).to_lowercase();
        let id = xref.get(&["ID", "identifier"]);
        match &*database {
            "entrez gene" | "ncbigene" | "ensembl" => symbol(id),
            "hgnc" | "hgnc.symbol" if id.contains(char::is_alphabetic) => symbol(id),
            // HGNC's own numbers would be taken for Entrez ids.
            "hgnc" | "hgnc accession number" => symbol(&format!("HGNC:{}", id.trim_start_matches("HGNC:"))),
            _ if database.starts_with("uniprot") => symbol(id),
            _ => None,
        }
    });
    let known = by_id.or_else(|| symbol(label?)).filter(|_| is_human && kind != "Pathway");
    let is_gene = matches!(&*kind.to_lowercase(), "geneproduct" | "protein" | "rna" | "dna");
    known.or(label.filter(|_| is_gene)).map(str::to_owned)
}

struct Line<'a> {
    from: &'a str,
    to: &'a str,
    is_mutual: bool,
    inhibits: bool,
}

impl<'a> Line<'a> {
    fn new(line: &'a Element) -> Self {
        let points = line.all("Point");
        let [(start, back), (end, head)] = [points.first(), points.last()].map(|point| {
            point.map_or(("", String::new()), |point| {
                (point.get(REFERENCE), point.get(&["ArrowHead"]).to_lowercase())
            })
        });
        let directs = |head: &str| !matches!(head, "" | "line" | "undirected") && !head.contains("binding");
        let is_backward = directs(&back) && !directs(&head);
        let (from, to, tip) = if is_backward { (end, start, &back) } else { (start, end, &head) };
        let inhibits = tip == "tbar" || tip.contains("inhibition");
        Self { from, to, is_mutual: directs(&back) == directs(&head), inhibits }
    }
}

/// Gives each line a way in and a way out, at which the lines to and from its anchors end.
fn draw_lines(elements: &[&Element], drawing: &mut Drawing) {
    let (way_in, way_out) = (|line: usize| format!("into {line}"), |line: usize| format!("out of {line}"));
    let anchors = elements.iter().enumerate().flat_map(|(line, element)| {
        element.all("Anchor").into_iter().map(move |anchor| (anchor.get(ID), line))
    });
    let anchors: HashMap<&str, usize> = anchors.filter(|(id, _)| !id.is_empty()).collect();
    let mut lines: Vec<Line> = elements.iter().map(|element| Line::new(element)).collect();
    // A line without a direction that joins another feeds it.
    for line in lines.iter_mut().filter(|line| line.is_mutual) {
        if anchors.contains_key(line.from) {
            (line.from, line.to) = (line.to, line.from);
        }
        line.is_mutual = !anchors.contains_key(line.to);
    }
    let mut catalysed = HashSet::default();
    for (index, line) in lines.iter().enumerate() {
        let is_enzyme = !line.inhibits
            && (drawing.genes.contains_key(line.from) || drawing.groups.contains_key(line.from));
        let converts = |&&other: &&usize| is_enzyme && drawing.passages.contains(lines[other].from);
        let reaction = anchors.get(line.to).filter(converts).copied();
        let exit = |id: &str| anchors.get(id).map_or(id.to_owned(), |&other| way_out(other));
        let entrance = |id: &str| anchors.get(id).map_or(id.to_owned(), |&other| way_in(other));
        drawing.arrow(&exit(line.from), &way_in(index));
        drawing.arrow(&way_out(index), &reaction.map_or_else(|| entrance(line.to), way_out));
        if let Some(reaction) = reaction {
            drawing.arrow(&way_in(reaction), line.from);
            catalysed.insert(reaction);
        }
    }
    let has_anchor: HashSet<usize> = anchors.values().copied().collect();
    for (index, line) in lines.iter().enumerate() {
        drawing.passages.extend([way_in(index), way_out(index)]);
        if !catalysed.contains(&index) {
            drawing.arrow(&way_in(index), &way_out(index));
        }
        // The way back passes the anchors, if there are any.
        if line.is_mutual && has_anchor.contains(&index) {
            drawing.arrow(line.to, &way_in(index));
            drawing.arrow(&way_out(index), line.from);
        } else if line.is_mutual {
            drawing.arrow(line.to, line.from);
        }
    }
}
