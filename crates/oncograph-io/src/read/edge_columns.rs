//! Which row and columns of an edge list are what.

use oncograph_core::data::name_key;

use super::dialect::used_width;
use super::head::Head;
use super::heading::{names_nodes, names_score};
use super::number::{is_missing, is_number};

/// The columns of the two ends: by name, or else the first two that are nothing else.
pub fn end_columns(head: &Head, names: &[String], score: Option<usize>) -> Option<[usize; 2]> {
    let named: Vec<usize> = (0..names.len()).filter(|&column| names_nodes(&names[column])).collect();
    let has_index = names.len() > 2 && head.may_have_index(&names[0]);
    let width = if names.is_empty() { used_width(&head.first.cells) } else { names.len() };
    let free: Vec<usize> = (usize::from(has_index)..width)
        .filter(|&column| Some(column) != score && !head.is_blank(column))
        .collect();
    end_columns_by_pair(names, &named).or_else(|| match (&named[..], &free[..]) {
        (&[first, second, ..], &[first_free, ..]) if first == first_free => Some([first, second]),
        (_, &[first, middle, last, ..])
            if head.first.cells.get(middle).is_some_and(|cell| is_relation(cell)) =>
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

/// Whether a cell is the kind of an edge, as the middle one of a SIF row is.
fn is_relation(cell: &str) -> bool {
    let starts =
        ["interact", "controls", "in-complex", "catalysis", "activat", "inhibit", "binds", "relation"];
    matches!(cell, "pp" | "pd" | "pr" | "gl" | "->" | "-|")
        || starts.iter().any(|start| cell.starts_with(start))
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
fn is_prose(cell: &str) -> bool {
    let word = cell.trim_end_matches(['1', '2']);
    word.chars().any(char::is_lowercase) && !word.contains(|c: char| c.is_ascii_digit())
}
