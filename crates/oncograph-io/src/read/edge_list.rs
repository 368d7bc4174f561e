//! A graph as two columns of node ids.

use std::path::Path;

use foldhash::HashMap;
use oncograph_core::data::{EdgeList, name_key};
use rayon::prelude::*;

use super::dialect::{Cell, Dialect, Row, used_width};
use super::head::Head;
use super::heading::{are_reversed, names_nodes, names_score};
use super::number::{Decimal, is_missing, is_number};
use super::source::{Block, MAX_STREAMED_BYTES, Source};
use super::{Loaded, quote};
use crate::{Error, Result};

const MAX_EDGES: usize = 200_000_000;

/// Reads an edge list, with or without a header.
///
/// A column named `score`, `weight`, `combined_score` or `confidence` gives the scores; those out of 1,000 are
/// divided by 1,000. Other columns are ignored.
pub fn edge_list(path: &Path) -> Result<Loaded<EdgeList>> {
    let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let head = Head::find(&mut source, &first)?;
    let layout = Layout::recognise(head, &mut source.notes)?;
    let mut graph = Graph::default();
    source.stream(first, |block| layout.append(block, &mut graph))?;
    if graph.edges.is_empty() {
        return Err(Error::input(
            path,
            "the file has a header but no edges",
            "export it again; it may be truncated",
        ));
    }
    let scores = layout.score.and_then(|_| as_confidences(graph.scores, &mut source.notes));
    Ok(source.finish(EdgeList { nodes: graph.nodes, edges: graph.edges, scores }))
}

#[derive(Default)]
struct Graph {
    nodes: Vec<String>,
    numbers: HashMap<String, u32>,
    edges: Vec<(u32, u32)>,
    scores: Vec<f64>,
}

impl Graph {
    fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let number = self.nodes.len() as u32;
            self.nodes.push(name.to_owned());
            self.numbers.insert(name.to_owned(), number);
            number
        })
    }
}

/// The edges of some rows. Nodes that the graph did not have yet are left for one thread to number, in file order.
#[derive(Default)]
struct Piece<'a> {
    edges: Vec<[u32; 2]>,
    scores: Vec<f64>,
    /// The edge, its end, and the node's name.
    new_nodes: Vec<(usize, usize, Cell<'a>)>,
}

struct Layout<'p> {
    dialect: Dialect<'p>,
    decimal: Decimal,
    first_line: usize,
    /// The columns of the source and the target.
    ends: [usize; 2],
    score: Option<usize>,
    /// The number of columns, if a header names them.
    width: Option<usize>,
}

impl<'p> Layout<'p> {
    fn recognise(mut head: Head<'_, 'p>, notes: &mut Vec<String>) -> Result<Self> {
        let dialect = head.dialect;
        if used_width(&head.first.cells) < 2 {
            let problem = format!("{} is a single column", quote(head.first.row.text));
            return Err(dialect.fault(
                head.first.row,
                None,
                problem,
                "give two ids a row, separated by a tab or comma",
            ));
        }
        let has_header = starts_with_header(&head) || head.use_commented_header(notes);
        let names = if has_header { head.names(notes) } else { Vec::new() };
        let score = names.iter().position(|name| names_score(name));
        let named: Vec<usize> = (0..names.len()).filter(|&column| names_nodes(&names[column])).collect();
        let skipped = usize::from(names.len() > 2 && head.may_have_index(&names[0]));
        let mut ends = match (&named[..], end_columns_by_pair(&names, &named)) {
            (_, Some(pair)) => pair,
            (&[first, second, ..], _)
                if first >= skipped && named[0] <= skipped + usize::from(score == Some(skipped)) =>
            {
                [first, second]
            }
            _ if head.first.cells.len() > 2 && is_relation(&head, skipped + 1) => [skipped, skipped + 2],
            _ => [skipped, skipped + 1],
        };
        if has_header {
            if are_reversed(&names[ends[0]], &names[ends[1]]) {
                ends.reverse();
            }
            notes.push(format!("edges run from {} to {}", quote(&names[ends[0]]), quote(&names[ends[1]])));
        } else {
            notes.push(format!("no header: edges run from column {} to column {}", ends[0] + 1, ends[1] + 1));
        }
        let decimal = score.map_or(Decimal::Unsettled, |score| Decimal::of(head.column(score)));
        let first_line = head.first.row.line + usize::from(has_header);
        Ok(Self { dialect, decimal, first_line, ends, score, width: has_header.then_some(names.len()) })
    }

    fn append(&self, block: &Block, graph: &mut Graph) -> Result<()> {
        let rows: Vec<Row> =
            self.dialect.data_rows(block).filter(|row| row.line >= self.first_line).collect();
        if graph.edges.len() + rows.len() > MAX_EDGES {
            let problem = format!("the file has more edges than the limit of {MAX_EDGES}");
            return Err(Error::input(self.dialect.path, problem, "keep only the strongest edges"));
        }
        let pieces: Vec<_> = rows.par_chunks(4096).map(|rows| self.parse(rows, &graph.numbers)).collect();
        for piece in pieces {
            let mut piece = piece?;
            for (edge, end, name) in piece.new_nodes {
                piece.edges[edge][end] = graph.number(&name);
            }
            graph.edges.extend(piece.edges.iter().map(|&[source, target]| (source, target)));
            graph.scores.extend(piece.scores);
        }
        Ok(())
    }

    fn parse<'a>(&self, rows: &[Row<'a>], known: &HashMap<String, u32>) -> Result<Piece<'a>> {
        let (mut piece, mut cells) = (Piece::default(), Vec::new());
        let needed = self.ends[0].max(self.ends[1]).max(self.score.unwrap_or(0)) + 1;
        for (edge, &row) in rows.iter().enumerate() {
            self.dialect.split(row, &mut cells)?;
            self.dialect.check_width(row, &cells, self.width.unwrap_or(cells.len().max(needed)))?;
            if let Some(column) = self.score {
                piece.scores.push(self.score_of(row, &cells[column], column)?);
            }
            let mut numbers = [0; 2];
            for (end, column) in self.ends.into_iter().enumerate() {
                match known.get(&*cells[column]) {
                    Some(&number) => numbers[end] = number,
                    None if cells[column].is_empty() => {
                        return Err(self.dialect.fault(
                            row,
                            Some(column),
                            "the edge lacks an id",
                            "fill it in, or remove the row",
                        ));
                    }
                    None => piece.new_nodes.push((edge, end, std::mem::take(&mut cells[column]))),
                }
            }
            piece.edges.push(numbers);
        }
        Ok(piece)
    }

    fn score_of(&self, row: Row, cell: &str, column: usize) -> Result<f64> {
        let score = self.decimal.parse(cell);
        score.filter(|score| !score.is_nan()).ok_or_else(|| {
            let problem = score.map_or_else(
                || self.decimal.refusal(cell).0,
                |_| format!("the score {} is missing", quote(cell)),
            );
            self.dialect.fault(row, Some(column), problem, "give every edge a score, or remove the column")
        })
    }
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

/// Whether a column holds the kind of each edge, as the middle one of a SIF file does.
fn is_relation(head: &Head, column: usize) -> bool {
    let is_kind = |cell: &str| {
        let starts =
            ["interact", "controls", "in-complex", "catalysis", "activat", "inhibit", "binds", "relation"];
        matches!(cell, "pp" | "pd" | "pr" | "gl" | "->" | "-|")
            || starts.iter().any(|start| cell.starts_with(start))
    };
    head.first.cells.len() > column + 1 && head.first.cells.get(column).is_some_and(|cell| is_kind(cell))
}

fn starts_with_header(head: &Head) -> bool {
    let cells = &head.first.cells;
    let is_word = |cell: &str| !is_number(cell) && !is_missing(cell);
    let heads_numbers = (2..cells.len()).any(|column| is_word(&cells[column]) && head.is_numeric(column));
    if cells[0].is_empty() || heads_numbers || cells.iter().any(|cell| names_score(cell)) {
        return true;
    }
    let ids = || head.column(0).chain(head.column(1));
    if ids().any(|id| id == cells[0] || id == cells[1]) {
        return false;
    }
    // `gene1` heads a column of symbols, but is a node among `gene3` and `gene4`.
    let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let has_siblings = ids().any(|id| stem(id) == stem(&cells[0]));
    let headings = || cells.iter().filter(|cell| names_nodes(cell));
    let is_named = headings().count() >= 2 && !headings().all(|cell| is_symbol(cell));
    let unlike_below = |column: usize| {
        let (name, mut below) = (&cells[column], head.column(column).peekable());
        below.peek().is_some()
            && (head.is_numeric(column) && is_word(name) || is_prose(name) && below.all(|id| !is_prose(id)))
    };
    !has_siblings
        && (is_named
            || matches!((&*cells[0], &*cells[1]), ("V1", "V2"))
            || (unlike_below(0) && unlike_below(1)))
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

fn as_confidences(mut scores: Vec<f64>, notes: &mut Vec<String>) -> Option<Vec<f64>> {
    let (low, high) =
        scores.iter().fold((f64::MAX, f64::MIN), |(low, high), &score| (low.min(score), high.max(score)));
    if low >= 0.0 && high > 100.0 && high <= 1000.0 {
        notes.push("scores are out of 1,000, and were divided by 1,000".into());
        scores.iter_mut().for_each(|score| *score /= 1000.0);
    } else if low < 0.0 || high > 1.0 {
        notes.push(format!("ignored the scores: from {low} to {high}, they are not out of 1 or of 1,000"));
        return None;
    }
    Some(scores)
}
