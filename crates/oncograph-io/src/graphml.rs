//! Undirected networks as GraphML, for Cytoscape, NetworkX and others.
//!
//! Cytoscape reads in one pass, so keys come before the graph and every node before the first edge.

use std::io::{self, ErrorKind, Write};

use foldhash::HashSet;
use oncograph_core::data::{Column, Table};
use rayon::prelude::*;

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
"#;
/// Rows that one thread formats at a time, and rows held in memory before they are written.
const BLOCK_ROWS: usize = 1024;
const BATCH_ROWS: usize = 32 * BLOCK_ROWS;

/// Writes a network. The first two columns of `edges` are its ends, and the first of `nodes` is the id.
///
/// Other columns become typed attributes, without their missing values. Each node has its id as `name`, so a
/// column of that name becomes `name_`. A character that XML forbids is spelled out, as in `\u{1}`.
///
/// # Errors
/// `InvalidInput`, before anything is written, if an id is missing or not text, or `nodes` repeats one.
pub fn write(out: &mut impl Write, edges: &Table, nodes: Option<&Table>) -> io::Result<()> {
    let (sources, targets) = (ids(edges, 0)?, ids(edges, 1)?);
    let mut node_ids = nodes.map_or(Ok(Vec::new()), |nodes| ids(nodes, 0))?;
    let described = node_ids.len();
    let mut declared = HashSet::default();
    if let Some(id) = node_ids.iter().find(|&&id| !declared.insert(id)) {
        return Err(io::Error::new(ErrorKind::InvalidInput, format!("the node {id:?} has two rows")));
    }
    node_ids.extend(sources.iter().chain(&targets).filter(|&&id| declared.insert(id)));

    let mut head = HEADER.to_owned();
    let node_attributes = nodes.map(|nodes| Attributes::declare(&mut head, "node", nodes, 1));
    let edge_attributes = Attributes::declare(&mut head, "edge", edges, 2);
    head.push_str("<graph id=\"network\" edgedefault=\"undirected\">\n");
    out.write_all(head.as_bytes())?;
    write_rows(out, node_ids.len(), |xml, row| {
        push_text(xml, "<node id=\"", node_ids[row]);
        push_text(xml, "\"><data key=\"name\">", node_ids[row]);
        xml.push_str("</data>");
        if let Some(attributes) = node_attributes.as_ref().filter(|_| row < described) {
            attributes.push(xml, row);
        }
        xml.push_str("</node>\n");
    })?;
    write_rows(out, edges.rows(), |xml, row| {
        push_text(xml, "<edge source=\"", sources[row]);
        push_text(xml, "\" target=\"", targets[row]);
        xml.push_str("\">");
        edge_attributes.push(xml, row);
        xml.push_str("</edge>\n");
    })?;
    out.write_all(b"</graph>\n</graphml>\n")
}

fn ids(table: &Table, column: usize) -> io::Result<Vec<&str>> {
    let cells = table
        .columns()
        .get(column)
        .and_then(|(_, cells)| (0..table.rows()).map(|row| cells.text(row)).collect());
    cells.ok_or_else(|| {
        let message = format!("column {} of a network's table needs a text id in every row", column + 1);
        io::Error::new(ErrorKind::InvalidInput, message)
    })
}

fn write_rows(
    out: &mut impl Write,
    rows: usize,
    format: impl Fn(&mut String, usize) + Sync,
) -> io::Result<()> {
    let mut blocks = vec![String::new(); BATCH_ROWS / BLOCK_ROWS];
    for batch in (0..rows).step_by(BATCH_ROWS) {
        blocks.par_iter_mut().enumerate().for_each(|(block, buffer)| {
            // A local, because neighbouring buffers' lengths share a cache line.
            let mut xml = std::mem::take(buffer);
            xml.clear();
            let start = batch + block * BLOCK_ROWS;
            (start..rows.min(start + BLOCK_ROWS)).for_each(|row| format(&mut xml, row));
            *buffer = xml;
        });
        blocks.iter().try_for_each(|xml| out.write_all(xml.as_bytes()))?;
    }
    Ok(())
}

/// The columns of a table that follow its ids.
struct Attributes<'a> {
    columns: &'a [(String, Column)],
    block: &'a [f64],
    /// The opening tag of each column, and then of each column of the block.
    tags: Vec<String>,
}

impl<'a> Attributes<'a> {
    /// Appends a `key` for each attribute to `xml`.
    fn declare(xml: &mut String, element: &str, table: &'a Table, id_columns: usize) -> Self {
        let columns = &table.columns()[id_columns..];
        let (block_names, block) = table.block();
        let typed = columns.iter().map(|(name, column)| (name, type_name(column)));
        let typed = typed.chain(block_names.iter().map(|name| (name, "double")));
        let mut taken = HashSet::from_iter(["name".to_owned()]);
        let mut tags = Vec::new();
        for (number, (name, type_name)) in typed.enumerate() {
            let mut name = name.clone();
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            let key = format!("{}{number}", &element[..1]);
            push_text(xml, &format!("<key id=\"{key}\" for=\"{element}\" attr.name=\""), &name);
            xml.push_str(&format!("\" attr.type=\"{type_name}\"/>\n"));
            tags.push(format!("<data key=\"{key}\">"));
        }
        Self { columns, block, tags }
    }

    fn push(&self, xml: &mut String, row: usize) {
        let (tags, block_tags) = self.tags.split_at(self.columns.len());
        for ((_, column), tag) in self.columns.iter().zip(tags) {
            match column {
                Column::Numbers(cells) => push_number(xml, tag, cells[row]),
                Column::Integers(cells) => push_value(xml, tag, itoa::Buffer::new().format(cells[row])),
                Column::Flags(cells) => push_value(xml, tag, if cells[row] { "true" } else { "false" }),
                Column::Text(_) | Column::Labels(..) => {
                    if let Some(text) = column.text(row) {
                        push_text(xml, tag, text);
                        xml.push_str("</data>");
                    }
                }
            }
        }
        for (tag, &number) in block_tags.iter().zip(&self.block[row * block_tags.len()..]) {
            push_number(xml, tag, number);
        }
    }
}

fn type_name(column: &Column) -> &'static str {
    match column {
        Column::Text(_) | Column::Labels(..) => "string",
        Column::Numbers(_) => "double",
        Column::Integers(_) => "long",
        Column::Flags(_) => "boolean",
    }
}

fn push_number(xml: &mut String, tag: &str, number: f64) {
    // GraphML's types are Java's, and Python reads this spelling of infinity too.
    match number {
        f64::INFINITY => push_value(xml, tag, "Infinity"),
        f64::NEG_INFINITY => push_value(xml, tag, "-Infinity"),
        _ if number.is_nan() => {}
        _ => push_value(xml, tag, zmij::Buffer::new().format_finite(number)),
    }
}

fn push_value(xml: &mut String, tag: &str, value: &str) {
    xml.extend([tag, value, "</data>"]);
}

/// Appends `markup` as it is, and then `text` escaped for an element or a quoted attribute.
fn push_text(xml: &mut String, markup: &str, text: &str) {
    xml.push_str(markup);
    for character in text.chars() {
        match character {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            // Written plainly, these would be read back as spaces in an attribute.
            '\t' => xml.push_str("&#9;"),
            '\n' => xml.push_str("&#10;"),
            '\r' => xml.push_str("&#13;"),
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => xml.extend(character.escape_unicode()),
            _ => xml.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use oncograph_core::data::Matrix;

    use super::*;

    fn written(edges: &Table, nodes: Option<&Table>) -> String {
        let mut bytes = Vec::new();
        write(&mut bytes, edges, nodes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn attributes_are_typed_and_every_end_is_declared() {
        let edges = Table::new()
            .text("a", ["A", "B"])
            .text("b", ["B", "C"])
            .numbers("z", [f64::NEG_INFINITY, f64::NAN])
            .counts("n", [3, 4])
            .flags("up", [true, false])
            .text("note", ["", "x"]);
        let nodes = Table::from_matrix(
            "gene",
            Matrix::new(vec!["B".into()], vec!["name".into()], vec![0.5]).unwrap(),
        );
        let expected = r#"<key id="n0" for="node" attr.name="name_" attr.type="double"/>
<key id="e0" for="edge" attr.name="z" attr.type="double"/>
<key id="e1" for="edge" attr.name="n" attr.type="long"/>
<key id="e2" for="edge" attr.name="up" attr.type="boolean"/>
<key id="e3" for="edge" attr.name="note" attr.type="string"/>
<graph id="network" edgedefault="undirected">
<node id="B"><data key="name">B</data><data key="n0">0.5</data></node>
<node id="A"><data key="name">A</data></node>
<node id="C"><data key="name">C</data></node>
<edge source="A" target="B"><data key="e0">-Infinity</data><data key="e1">3</data><data key="e2">true</data></edge>
<edge source="B" target="C"><data key="e1">4</data><data key="e2">false</data><data key="e3">x</data></edge>
</graph>
</graphml>
"#;
        assert_eq!(written(&edges, Some(&nodes)), format!("{HEADER}{expected}"));
    }

    #[test]
    fn markup_and_forbidden_characters_stay_text() {
        let xml = written(&Table::new().text("a", ["<b x=\"1\">&"]).text("b", ["β\t\u{1}\u{ffff}"]), None);
        assert!(
            xml.contains(r#"<edge source="&lt;b x=&quot;1&quot;&gt;&amp;" target="β&#9;\u{1}\u{ffff}">"#)
        );
    }

    #[test]
    fn rows_keep_their_order_across_batches() {
        let rows = BATCH_ROWS + BLOCK_ROWS + 1;
        let xml = written(&Table::new().text("a", 0..rows).text("b", 1..=rows), None);
        let expected = (0..rows).map(|row| format!("<edge source=\"{row}\" target=\"{}\"></edge>", row + 1));
        assert!(xml.lines().filter(|line| line.starts_with("<edge")).eq(expected));
    }

    #[test]
    fn bad_ids_are_refused_before_anything_is_written() {
        let one_column = Table::new().text("a", ["A", "A"]);
        let good = one_column.clone().text("b", ["B", "C"]);
        let gap = one_column.clone().text("b", ["B", ""]);
        for (edges, nodes) in [(&one_column, None), (&gap, None), (&good, Some(&one_column))] {
            let mut bytes = Vec::new();
            assert_eq!(write(&mut bytes, edges, nodes).unwrap_err().kind(), ErrorKind::InvalidInput);
            assert!(bytes.is_empty());
        }
    }
}
