//! Which row and columns of an edge list are what.

use oncograph_core::data::name_key;

use super::relation::{Sense, is_relation};
use crate::read::text::dialect::used_width;
use crate::read::text::head::Head;
use crate::read::text::heading::{are_reversed, names_features, names_nodes, names_score};
use crate::read::text::number::{is_missing, is_number};

/// The columns of the two ends: by name, or else the first two that are nothing else.
pub fn end_columns(head: &Head, names: &[String], score: Option<usize>) -> Option<[usize; 2]> {
    let named: Vec<usize> = (0..names.len()).filter(|&column| names_nodes(&names[column])).collect();
    let has_index = names.len() > 2 && head.may_be_index(0, &names[0]);
    let width = if names.is_empty() { used_width(&head.first.cells) } else { names.len() };
    let free: Vec<usize> = (usize::from(has_index)..width)
        .filter(|&column| Some(column) != score && !head.is_blank(column))
        .collect();
    end_columns_by_pair(names, &named).or_else(|| match (&named[..], &free[..]) {
        (&[first, second, ..], &[first_free, ..]) if first == first_free => Some([first, second]),
        (_, &[first, middle, last, ..])
            if head.column(middle).filter(|cell| is_relation(cell)).count() * 2 > head.rest.len() =>
        {
            Some([first, last])
        }
        (_, &[first, second, ..]) => Some([first, second]),
        _ => None,
    })
}

/// Two columns whose names differ only in a last 1 and 2, or a and b: `gene1` and `gene2`, whatever lies between.
fn end_columns_by_pair(names: &[String], named: &[usize]) -> Option<[usize; 2]> {
    let keys: Vec<String> = named.iter().take(64).map(|&column| name_key(&names[column])).collect();
    keys.iter().zip(named).find_map(|(key, &first)| {
        let partner = match key.as_str() {
            "source" => "target".to_owned(),
            "from" => "to".to_owned(),
            _ => [('1', '2'), ('a', 'b')]
                .iter()
                .find_map(|&(one, two)| Some(format!("{}{two}", key.strip_suffix(one)?)))?,
        };
        keys.iter().position(|key| *key == partner).map(|second| [first, named[second]])
    })
}

/// Whether the table is a matrix of measurements, whose values would otherwise be taken for nodes.
pub fn is_matrix(head: &Head, names: &[String], ends: [usize; 2], score: Option<usize>) -> bool {
    let is_numeric = ends.map(|end| head.is_numeric(end));
    let is_measured = |cell: &str| is_number(cell) && !cell.bytes().all(|byte| byte.is_ascii_digit());
    if (0..2).any(|end| is_numeric[end] && head.column(ends[end]).any(is_measured)) {
        return true;
    }
    let [from, to] = ends.map(|end| names.get(end).map_or("", String::as_str));
    let are_named = are_reversed(to, from)
        || are_reversed(from, to)
        || (names_nodes(from)
            && end_columns_by_pair(names, &ends).is_some()
            && !name_key(from).starts_with("sample"));
    let last = ends[0].max(ends[1]);
    let more = (last + 1..head.first.cells.len()).take(8).filter(|&column| head.is_numeric(column)).count();
    !are_named
        && score.is_none()
        && match is_numeric {
            [false, true] => more > 0 || head.column(ends[1]).any(|cell| cell == "0"),
            [true, true] => {
                more > 1 || (!names.is_empty() && ends[0] + more > 0 && !head.may_be_index(0, &names[0]))
            }
            [_, false] => more > 2 && names_features(from) && names_features(to),
        }
}

/// What each row of a table says of its edge's direction.
#[derive(Clone, Copy)]
pub enum Senses {
    /// The column between the ends, as in Pathway Commons' tables.
    Relations(usize),
    /// The column `Direction` of Reactome's functional interactions.
    Arrows(usize),
}

impl Senses {
    pub fn find(head: &Head, names: &[String], ends: [usize; 2]) -> Option<Self> {
        let direction = names.iter().position(|name| name_key(name) == "direction");
        let is_arrow = |cell: &str| cell != "-" && Sense::of_arrow(cell).is_some();
        let is_reactome = names.iter().any(|name| name_key(name) == "annotation");
        let arrows = direction.filter(|&column| is_reactome || head.column(column).any(is_arrow));
        let between =
            Some(ends[0] + 1).filter(|&column| column + 1 == ends[1] && head.column(column).any(is_relation));
        arrows.map(Self::Arrows).or(between.map(Self::Relations))
    }
}

/// Whether the first row names the columns. In doubt it is an edge.
pub fn starts_with_header(head: &Head) -> bool {
    let cells = &head.first.cells;
    let filled: Vec<usize> = (0..cells.len()).filter(|&column| !head.is_blank(column)).collect();
    let [left, right, ref others @ ..] = filled[..] else { return false };
    let heads_numbers =
        |column: usize| !is_number(&cells[column]) && !is_missing(&cells[column]) && head.is_numeric(column);
    if cells[left].is_empty()
        || others.iter().copied().any(heads_numbers)
        || cells.iter().any(|cell| names_score(cell))
    {
        return true;
    }
    // The column names that R and pandas make up.
    if matches!((&*cells[left], &*cells[right]), ("V1", "V2") | ("0", "1"))
        && head.column(left).any(|id| stem(id) != stem(&cells[left]))
    {
        return true;
    }
    // `gene1` heads a column of symbols, but is a node among `gene3` and `gene4`.
    if head
        .column(left)
        .chain(head.column(right))
        .any(|id| id == cells[right] || stem(id) == stem(&cells[left]))
    {
        return false;
    }
    let headings = || cells.iter().filter(|cell| names_nodes(cell));
    let is_unlike_below = |column: usize| {
        (is_prose(&cells[column]) && !head.rest.is_empty() && !head.column(column).any(is_prose))
            || heads_numbers(column)
    };
    (headings().count() >= 2 && !headings().all(|cell| is_symbol(cell)))
        || (is_unlike_below(left) && is_unlike_below(right))
}

fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Short and in capitals, as the genes `ID2`, `SRC` and `TF` are.
fn is_symbol(cell: &str) -> bool {
    cell.len() <= 4 && !matches!(cell, "FROM" | "TO") && !cell.chars().any(char::is_lowercase)
}

/// A word with small letters, as no human gene symbol or miRNA is.
pub fn is_prose(cell: &str) -> bool {
    let word = cell.trim_end_matches(['1', '2']);
    word.chars().any(char::is_lowercase) && !word.contains(|c: char| c.is_ascii_digit())
}
