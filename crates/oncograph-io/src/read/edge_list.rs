//! A graph as two columns of node ids.

use std::path::Path;

use foldhash::HashMap;
use oncograph_core::data::EdgeList;
use rayon::prelude::*;

use super::dialect::{Cell, Dialect, Row};
use super::edge_columns::{end_columns, starts_with_header};
use super::head::Head;
use super::heading::{are_reversed, names_score};
use super::number::Decimal;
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
    /// The number of each node with a short name. Comparing these keys follows no pointer.
    short: HashMap<[u64; 2], u32>,
    long: HashMap<String, u32>,
    edges: Vec<(u32, u32)>,
    scores: Vec<f64>,
}

impl Graph {
    #[inline]
    fn find(&self, name: &str) -> Option<u32> {
        packed(name).map_or_else(|| self.long.get(name), |key| self.short.get(&key)).copied()
    }

    fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let number = self.nodes.len() as u32;
            self.nodes.push(name.to_owned());
            match packed(name) {
                Some(key) => self.short.insert(key, number),
                None => self.long.insert(name.to_owned(), number),
            };
            number
        })
    }
}

/// A name of up to 15 bytes as its start, its end and its length.
#[inline]
fn packed(name: &str) -> Option<[u64; 2]> {
    let bytes = name.as_bytes();
    let [start, end] = match bytes.len() {
        0..4 => [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0],
        4..8 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|&part| u64::from(u32::from_be_bytes(part))),
        8..16 => [bytes.first_chunk()?, bytes.last_chunk()?].map(|&part| u64::from_be_bytes(part)),
        _ => return None,
    };
    // The byte that is shifted out is also in `start`.
    Some([start, end << 8 | bytes.len() as u64])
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
        let has_header = starts_with_header(&head) || head.use_commented_header(notes);
        let names = if has_header { head.names(notes) } else { Vec::new() };
        let score = names.iter().position(|name| names_score(name));
        let mut ends = end_columns(&head, &names, score).ok_or_else(|| {
            let problem = format!("{} does not have two columns of ids", quote(head.first.row.text));
            dialect.fault(head.first.row, None, problem, "give two ids a row, separated by a tab or comma")
        })?;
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
        let pieces: Vec<_> = rows.par_chunks(4096).map(|rows| self.parse(rows, graph)).collect();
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

    fn parse<'a>(&self, rows: &[Row<'a>], known: &Graph) -> Result<Piece<'a>> {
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
                match known.find(&cells[column]) {
                    Some(number) => numbers[end] = number,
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
