//! The simple interaction format: a source, a relation and any number of targets on each line, with no header.

use oncograph_core::data::{EdgeList, name_key};

use super::edge_columns::is_prose;
use super::numbered::Graph;
use super::relation::{Sense, Tally, is_relation};
use crate::Result;
use crate::read::text::dialect::{Cell, Dialect, Row};
use crate::read::text::heading::names_nodes;
use crate::read::text::number::is_number;
use crate::read::text::source::{Block, Source};
use crate::read::{Loaded, quote};

/// The dialect of a file whose second column holds relations. One with a header is left to be read as a table.
pub fn recognise<'p>(source: &Source<'p>, first: &Block) -> Option<Dialect<'p>> {
    b"\t,; ".iter().map(|&separator| Dialect { path: source.path, separator }).find(|&dialect| {
        let rows = dialect.data_rows(first).take(100).filter_map(|row| filled(dialect, row).ok());
        let rows: Vec<_> = rows.filter(|cells| cells.len() > 1).collect();
        let most = |test: &dyn Fn(&[Cell]) -> bool| {
            2 * rows.iter().filter(|cells| cells.len() > 2 && test(cells)).count() > rows.len()
        };
        let is_verb = |cells: &[Cell]| {
            (is_prose(&cells[1]) && !is_prose(&cells[0]) && !is_prose(&cells[2]) && !is_number(&cells[2]))
                || (matches!(&*cells[1], "1" | "-1") && !is_number(&cells[0]) && !is_number(&cells[2]))
        };
        let is_header = |cells: &Vec<Cell>| {
            let titles = ["interaction", "interactiontype", "relation", "type"];
            cells.iter().filter(|cell| cell.len() > 3 && names_nodes(cell)).count() > 1
                && !is_relation(&cells[1])
                || titles.contains(&&*name_key(&cells[1])) && !most(&|other| other[1] == cells[1])
        };
        (most(&|cells| is_relation(&cells[1])) || most(&is_verb)) && !rows.iter().take(3).any(is_header)
    })
}

pub fn read(mut source: Source, first: Block, dialect: Dialect) -> Result<Loaded<EdgeList>> {
    let (mut graph, mut tally, mut numbers) = (Graph::default(), Tally::default(), 0);
    source.stream(first, |block| {
        for row in dialect.data_rows(block) {
            let cells = filled(dialect, row)?;
            let (from, relation, targets) = match &cells[..] {
                // A node without edges.
                [] | [_] => continue,
                [from, relation, targets @ ..] if targets.first().is_some_and(|first| !first.is_empty()) => {
                    (from, relation, targets)
                }
                _ => {
                    let problem = format!("{} lacks a relation or a target", quote(row.text));
                    return Err(dialect.fault(row, None, problem, "complete it; the file may be truncated"));
                }
            };
            for to in targets.iter().filter(|to| !to.is_empty()) {
                if is_number(to) && !is_number(&targets[0]) {
                    numbers += 1;
                    continue;
                }
                let ends = [&**from, &**to];
                let edges = Sense::of_relation(relation).edges(ends);
                tally.0[edges.len()] += 1;
                edges.iter().for_each(|&[from, to]| graph.link(ends[from], ends[to]));
            }
        }
        graph.require_room(0, dialect.path)
    })?;
    source.notes.push(tally.note("SIF"));
    source.notes.extend((numbers > 0).then(|| format!("numbers after a named target, ignored: {numbers}")));
    let list = graph.into_list(source.path, None)?;
    Ok(source.finish(list))
}

/// The cells of a row, without empty ones at either end.
fn filled<'a>(dialect: Dialect, row: Row<'a>) -> Result<Vec<Cell<'a>>> {
    let mut cells = dialect.cells(row)?;
    cells.truncate(crate::read::text::dialect::used_width(&cells));
    cells.drain(..cells.iter().take_while(|cell| cell.is_empty()).count());
    Ok(cells)
}
