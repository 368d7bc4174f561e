//! The overlap of two models' pathways, with a tree along each side (Kim et al.'s Figure 4).

use oncograph_results::tables::{Axis, Leaf, Merge, PathwayOverlap, pathway_title};
use std::collections::HashMap;

use super::rows::any;
use super::style::canvas::{Area, Canvas, Pen, Point, WIDTH};
use super::style::colour::{GREY, Ramp};
use super::style::font::{Font, HEADING, SMALL};
use super::style::legend::colour_bar;
use super::{Drawing, Request};

const TREE: f64 = 56.0;
const NAME_ROOM: f64 = 210.0;

/// The rows or the columns.
struct Side<'a> {
    leaves: Vec<Leaf<'a>>,
    merges: Vec<Merge>,
    /// The length of a cell along this side.
    cell: f64,
}

impl<'a> Side<'a> {
    fn new(request: Request<'a>, axis: Axis, room: f64) -> Option<Self> {
        let leaves = any(request.rows::<Leaf>()?.iter().filter(|row| row.axis == axis))?;
        let merges = request
            .rows::<Merge>()
            .into_iter()
            .flat_map(|rows| rows.iter())
            .filter(|row| row.axis == axis && row.height.is_finite());
        Some(Self { cell: (room / leaves.len() as f64).min(18.0), leaves, merges: merges.collect() })
    }

    fn length(&self) -> f64 {
        self.cell * self.leaves.len() as f64
    }

    /// `at` turns a distance along the side and one away from the cells into a point.
    fn draw_tree(&self, canvas: &mut Canvas, at: impl Fn(f64, f64) -> Point) {
        let tallest = self.merges.iter().map(|merge| merge.height).fold(1e-9, f64::max);
        let leaf = |(n, row): (usize, &Leaf)| (row.node, [(n as f64 + 0.5) * self.cell, 0.0]);
        let mut nodes: HashMap<_, Point> = self.leaves.iter().enumerate().map(leaf).collect();
        for merge in &self.merges {
            let [Some(a), Some(b)] = [merge.left, merge.right].map(|end| nodes.get(&end).copied()) else {
                continue;
            };
            let height = TREE * merge.height / tallest;
            canvas.line(
                &[at(a[0], a[1]), at(a[0], height), at(b[0], height), at(b[0], b[1])],
                Pen::new(GREY, 0.8),
            );
            nodes.insert(merge.node, [(a[0] + b[0]) / 2.0, height]);
        }
    }

    /// Where names would touch, only every second or third is given.
    fn every(&self) -> usize {
        (7.0 / self.cell).ceil() as usize
    }

    fn font(&self) -> Font {
        Font { size: (self.cell * self.every() as f64).floor().min(SMALL.size), ..SMALL }
    }

    fn names(&self) -> impl Iterator<Item = (f64, String)> {
        let name = |(n, row): (usize, &Leaf)| {
            ((n as f64 + 0.5) * self.cell, self.font().fit(pathway_title(row.pathway, row.name), NAME_ROOM))
        };
        self.leaves.iter().enumerate().step_by(self.every()).map(name)
    }

    fn name_room(&self) -> f64 {
        self.font().widest(self.names().map(|name| name.1), NAME_ROOM) + 8.0
    }
}

pub fn simpson(request: Request) -> Option<Drawing> {
    let table = request.rows::<PathwayOverlap>()?;
    let cells = any(table.iter())?;
    let (down, across) =
        (Side::new(request, Axis::Row, 760.0)?, Side::new(request, Axis::Column, WIDTH - 88.0 - NAME_ROOM)?);
    if cells.len() != down.leaves.len() * across.leaves.len() {
        return None;
    }
    let values: Vec<Vec<f64>> =
        cells.chunks(across.leaves.len()).map(|row| row.iter().map(|cell| cell.simpson).collect()).collect();
    let (area, mut canvas) =
        (Area::new(TREE + 24.0, TREE + 24.0, across.length(), down.length()), Canvas::default());
    canvas.cells(area, &values, Ramp::shares());
    down.draw_tree(&mut canvas, |along, away| [area.x - 2.0 - away, area.y + along]);
    across.draw_tree(&mut canvas, |along, away| [area.x + along, area.y - 2.0 - away]);
    down.names()
        .for_each(|(along, name)| canvas.text([area.right() + 4.0, area.y + along], &name, down.font()));
    let upright = across.font().end().upright();
    across
        .names()
        .for_each(|(along, name)| canvas.text([area.x + along, area.bottom() + 4.0], &name, upright));
    let [row_model, column_model] = [&down, &across].map(|side| side.leaves[0].model);
    canvas.text([10.0, area.centre()[1]], &HEADING.fit(row_model, 140.0), HEADING.middle().upright());
    canvas.text([area.centre()[0], 10.0], &HEADING.fit(column_model, 140.0), HEADING.middle());
    colour_bar(
        &mut canvas,
        [area.right() + 16.0, area.bottom() + 16.0],
        "Simpson coefficient",
        Ramp::shares(),
    );
    let size = [
        (area.right() + down.name_room().max(134.0)).max(400.0),
        area.bottom() + across.name_room().max(58.0),
    ];
    let thinned =
        if down.every().max(across.every()) > 1 { " There is no room to name every pathway." } else { "" };
    let caption = format!(
        "The pathways that {row_model} (rows) and {column_model} (columns) chose often. A cell is the share of the \
         smaller pathway's significant genes that the other has too. The trees are by complete linkage.{thinned}"
    );
    Some(Drawing {
        title: "How the chosen pathways overlap".into(),
        caption,
        canvas,
        size,
        source: table.table().clone(),
    })
}
