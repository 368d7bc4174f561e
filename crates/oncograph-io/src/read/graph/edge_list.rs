//! A graph as a table with two columns of node ids.

use oncograph_core::data::{EdgeList, name_key};
use rayon::prelude::*;

use super::GraphOptions;
use super::edge_columns::{Senses, end_columns, is_matrix, starts_with_header};
use super::numbered::Graph;
use super::relation::{Sense, Tally};
use super::string_links::{DEFAULT_MIN_SCORE, Names, is_protein};
use crate::read::text::dialect::{Cell, Dialect, Row};
use crate::read::text::head::Head;
use crate::read::text::heading::{are_reversed, names_score};
use crate::read::text::number::Decimal;
use crate::read::text::source::{Block, Source};
use crate::read::{Loaded, quote};
use crate::{Error, Result};

/// Reads an edge list, with or without a header.
///
/// A column named `score`, `weight`, `combined_score` or `confidence` gives the scores; those out of 1,000 are
/// divided by 1,000. Other columns are ignored. With STRING's links comes the hash of their info file.
pub fn read(
    mut source: Source,
    first: Block,
    options: GraphOptions,
) -> Result<(Loaded<EdgeList>, Option<String>)> {
    let path = source.path;
    let head = Head::find(&mut source, &first)?;
    let mut layout = Layout::recognise(head, &mut source.notes)?;
    layout.is_string &= !options.as_written;
    let names = layout.is_string.then(|| Names::for_links(path, options.string_info)).transpose()?;
    let min_score = options.min_score.or(layout.is_string.then_some(DEFAULT_MIN_SCORE));
    // Most of STRING's 13 million links are weak, and need never be kept.
    layout.min_score = min_score.filter(|_| layout.is_string);
    let (mut graph, mut counts) = (Graph::default(), Counts::default());
    source.stream(first, |block| layout.append(block, &mut graph, &mut counts))?;
    match layout.senses {
        Some(Senses::Arrows(_)) => {
            source.notes.push(counts.senses.note("Reactome's functional interactions"))
        }
        Some(Senses::Relations(_)) => source.notes.push(counts.senses.note("SIF")),
        None => {}
    }
    let scores = std::mem::take(&mut graph.scores);
    let scores = match layout.score {
        Some(_) if layout.is_string => Some(scores),
        score => score.and_then(|_| as_confidences(scores, &mut source.notes)),
    };
    if let Some((min_score, scores)) = min_score.zip(scores.as_ref()) {
        let kept = scores.iter().filter(|&&score| score >= min_score).count();
        let (all, kind) =
            (scores.len() + counts.weak, if layout.is_string { "STRING links" } else { "edges" });
        let outcome = format!("{kept} of the {all} {kind} have a score of at least {min_score}");
        if kept == 0 && all > 0 {
            return Err(Error::input(path, outcome, "lower ⟨min_score⟩"));
        }
        source.notes.push(format!("{outcome} (⟨min_score⟩), and are kept"));
    }
    let mut list = graph.into_list(path, scores)?;
    if let Some(names) = &names {
        list = names.rename(&list, &mut source.notes)?;
    } else if let Some((min_score, scores)) = min_score.zip(list.scores.take_if(|_| min_score.is_some())) {
        let kept = list.edges.iter().zip(&scores).filter(|(_, score)| **score >= min_score);
        let pairs = kept.map(|(&(a, b), _)| (&*list.nodes[a as usize], &*list.nodes[b as usize]));
        list = EdgeList::from_pairs(pairs);
        list.scores = Some(scores.into_iter().filter(|&score| score >= min_score).collect());
    }
    Ok((source.finish(list), names.map(Names::into_sha256)))
}

#[derive(Default)]
struct Counts {
    senses: Tally,
    weak: usize,
    /// Pathway Commons lists its nodes below its edges.
    are_edges_over: bool,
}

/// The edges of some rows. Nodes that the graph did not have yet are left for one thread to number, in file order.
#[derive(Default)]
struct Piece<'a> {
    edges: Vec<[u32; 2]>,
    scores: Vec<f64>,
    /// The edge, its end, and the node's name.
    new_nodes: Vec<(usize, usize, Cell<'a>)>,
    counts: Counts,
}

struct Layout<'p> {
    dialect: Dialect<'p>,
    decimal: Decimal,
    first_line: usize,
    /// The columns of the source and the target.
    ends: [usize; 2],
    score: Option<usize>,
    senses: Option<Senses>,
    is_string: bool,
    /// Rows of STRING that score less are passed over.
    min_score: Option<f64>,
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
        if is_matrix(&head, &names, ends, score) {
            let problem = "this is a matrix of numbers, not a graph";
            let remedy =
                "give two columns of gene ids; if these are ids, name their columns `source` and `target`";
            return Err(dialect.fault(head.first.row, None, problem, remedy));
        }
        if let Some(&end) = ends.iter().find(|&&end| names.get(end).is_some_and(|name| describes_edges(name)))
        {
            let problem =
                format!("{} describes the edges, and there is no second column of ids", quote(&names[end]));
            return Err(dialect.fault(
                head.first.row,
                Some(end),
                problem,
                "name the two columns `source` and `target`",
            ));
        }
        let senses = Senses::find(&head, &names, ends);
        let is_string = score.is_some_and(|score| name_key(&names[score]) == "combinedscore")
            && head.column(ends[0]).next().is_some_and(is_protein);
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
        let width = has_header.then_some(names.len());
        Ok(Self { dialect, decimal, first_line, ends, score, senses, is_string, min_score: None, width })
    }

    fn append(&self, block: &Block, graph: &mut Graph, counts: &mut Counts) -> Result<()> {
        let rows = self.dialect.data_rows(block).filter(|row| row.line >= self.first_line);
        let is_edge = |row: &Row| {
            counts.are_edges_over |= row.text.starts_with("PARTICIPANT\tPARTICIPANT_TYPE");
            !counts.are_edges_over
        };
        let rows: Vec<Row> = rows.take_while(is_edge).collect();
        graph.require_room(rows.len(), self.dialect.path)?;
        let pieces: Vec<_> = rows.par_chunks(4096).map(|rows| self.parse(rows, graph)).collect();
        for piece in pieces {
            let mut piece = piece?;
            for (edge, end, name) in piece.new_nodes {
                piece.edges[edge][end] = graph.number(&name);
            }
            graph.edges.extend(piece.edges.iter().map(|&[source, target]| (source, target)));
            graph.scores.extend(piece.scores);
            counts.weak += piece.counts.weak;
            (0..3).for_each(|edges| counts.senses.0[edges] += piece.counts.senses.0[edges]);
        }
        Ok(())
    }

    fn parse<'a>(&self, rows: &[Row<'a>], known: &Graph) -> Result<Piece<'a>> {
        let (mut piece, mut cells) = (Piece::default(), Vec::new());
        let needed = self.ends[0].max(self.ends[1]).max(self.score.unwrap_or(0)) + 1;
        for &row in rows {
            self.dialect.split(row, &mut cells)?;
            self.dialect.check_width(row, &cells, self.width.unwrap_or(cells.len().max(needed)))?;
            let score = self.score.map(|column| self.score_of(row, &cells[column], column)).transpose()?;
            let score = score.map(|score| if self.is_string { score / 1000.0 } else { score });
            if score < self.min_score {
                piece.counts.weak += 1;
                continue;
            }
            let edges = self.edges_of(row, &cells)?;
            piece.counts.senses.0[edges.len()] += 1;
            for order in edges {
                let mut numbers = [0; 2];
                for (end, column) in order.map(|end| self.ends[end]).into_iter().enumerate() {
                    match known.find(&cells[column]) {
                        Some(number) => numbers[end] = number,
                        None if cells[column].is_empty() => {
                            let remedy = "fill it in, or remove the row";
                            return Err(self.dialect.fault(
                                row,
                                Some(column),
                                "the edge lacks an id",
                                remedy,
                            ));
                        }
                        None => piece.new_nodes.push((piece.edges.len(), end, cells[column].clone())),
                    }
                }
                piece.edges.push(numbers);
                piece.scores.extend(score);
            }
        }
        Ok(piece)
    }

    fn edges_of(&self, row: Row, cells: &[Cell]) -> Result<&'static [[usize; 2]]> {
        let sense = match self.senses {
            None => return Ok(&[[0, 1]]),
            Some(Senses::Relations(column)) => Sense::of_relation(&cells[column]),
            Some(Senses::Arrows(column)) => Sense::of_arrow(&cells[column]).ok_or_else(|| {
                let problem =
                    format!("{} is not a direction such as `->`, `|-` or `-`", quote(&cells[column]));
                self.dialect.fault(row, Some(column), problem, "use the file as Reactome gives it")
            })?,
        };
        Ok(sense.edges(self.ends.map(|column| &*cells[column])))
    }

    fn score_of(&self, row: Row, cell: &str, column: usize) -> Result<f64> {
        let score = self.decimal.parse(cell);
        if self.is_string
            && score.is_some_and(|score| score.fract() > 0.0 || !(0.0..=1000.0).contains(&score))
        {
            let problem = format!("{} is not a whole score out of 1,000", quote(cell));
            return Err(self.dialect.fault(row, Some(column), problem, "use the file as STRING gives it"));
        }
        score.filter(|score| !score.is_nan()).ok_or_else(|| {
            let problem = score.map_or_else(
                || self.decimal.refusal(cell).0,
                |_| format!("the score {} is missing", quote(cell)),
            );
            self.dialect.fault(row, Some(column), problem, "give every edge a score, or remove the column")
        })
    }
}

fn describes_edges(name: &str) -> bool {
    matches!(
        &*name_key(name),
        "annotation" | "direction" | "interaction" | "interactiontype" | "relation" | "effect"
    )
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
