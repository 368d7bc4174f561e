//! XML to a tree of elements and attributes. Text is passed over, and no entity is defined or fetched.

use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::source::{Block, Source, count_lines};
use crate::{Error, Result};

const MAX_DEPTH: usize = 64;
const MAX_ATTRIBUTES: usize = 256;
const MAX_ELEMENTS: usize = 2_000_000;
const MAX_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
}

impl Element {
    /// The first of these attributes that has a value, in any letter case; else empty.
    pub fn get(&self, names: &[&str]) -> &str {
        let is_named = |key: &str| names.iter().any(|name| key.eq_ignore_ascii_case(name));
        let mut values = self.attributes.iter().filter(|(key, _)| is_named(key));
        values.find(|(_, value)| !value.is_empty()).map_or("", |(_, value)| value)
    }

    /// The elements with this name at any depth below, in the file's order.
    pub fn all(&self, name: &str) -> Vec<&Element> {
        let below = |child| (Element::is(child, name).then_some(child)).into_iter().chain(child.all(name));
        self.children.iter().flat_map(below).collect()
    }

    fn is(&self, name: &str) -> bool {
        self.name == name
    }

    fn new(tag: &BytesStart) -> std::result::Result<Self, String> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| error.to_string())?;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string())?;
            attributes.push((attribute.key.0.to_owned(), value.trim().to_owned()));
            if attributes.len() > MAX_ATTRIBUTES {
                return Err(format!("an element has more attributes than the limit of {MAX_ATTRIBUTES}"));
            }
        }
        Ok(Self { name: tag.local_name().as_ref().to_owned(), attributes, children: Vec::new() })
    }
}

/// Whether a file starts with a tag. A table may start with `<NA>`.
pub fn is_xml(first: &Block) -> bool {
    let start = first.text.trim_start();
    start.starts_with('<') && !start.starts_with("<NA>")
}

/// The root element of a file.
pub fn read(source: &mut Source, first: Block) -> Result<Element> {
    let (path, mut text) = (source.path, String::new());
    source.stream(first, |block| {
        text += &block.text;
        let problem = format!("the XML is larger than the limit of {} MiB", MAX_BYTES >> 20);
        (text.len() <= MAX_BYTES).then_some(()).ok_or(Error::input(path, problem, "give one pathway a file"))
    })?;
    parse(path, &text)
}

fn parse(path: &Path, text: &str) -> Result<Element> {
    let start = text.chars().take(200).collect::<String>().to_lowercase();
    if start.contains("<html") || start.contains("<!doctype html") {
        return Err(Error::input(
            path,
            "this is a web page",
            "download the file itself; the link may have failed",
        ));
    }
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    root(&mut reader).map_err(|problem| {
        let before = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize).saturating_sub(1)];
        Error::input(path, format!("faulty XML: {problem}"), "download or export it again")
            .at(1 + count_lines(before), None)
    })
}

fn root(reader: &mut Reader<&[u8]>) -> std::result::Result<Element, String> {
    let (mut open, mut root, mut elements) = (Vec::<Element>::new(), None, 0);
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(_) if root.is_some() => return Err("a second document follows the first".into()),
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(format!("elements nest deeper than the limit of {MAX_DEPTH}"));
            }
            Event::Start(_) if elements == MAX_ELEMENTS => {
                return Err(format!("it has more elements than the limit of {MAX_ELEMENTS}"));
            }
            Event::Start(tag) => {
                elements += 1;
                open.push(Element::new(&tag)?);
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(element), Some(parent)) => parent.children.push(element),
                (element, _) => root = element,
            },
            Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                return Err("it defines entities, which are not expanded".into());
            }
            Event::Eof => return root.ok_or_else(|| "it ends before its elements are closed".into()),
            _ => {}
        }
    }
}
