//! The two networks of genes: Lee et al.'s group network, and that of Kim et al.'s top pathways.

use std::collections::{HashMap, HashSet};

use oncograph_core::data::Table;
use oncograph_core::stats::{descending, quantile};
use oncograph_results::tables::{NetworkEdge, NetworkGene};

use super::layout::Layout;
use super::network_view::{CHANGES, NetworkView, ViewEdge};
use super::rows::any;
use super::style::axes::Scale;
use super::style::canvas::{Area, Canvas, Pen, Point, WIDTH};
use super::style::colour::{BLUE, GREY, INK, ORANGE, RED, Ramp, SILVER, WHITE};
use super::style::labels::{self, Mark};
use super::style::legend::{Key, colour_bar, legend};
use super::{Drawing, Request};
use oncograph_io::words::thousands;

const RIM: Pen = Pen::new(GREY, 0.5);
const HUB_RIM: Pen = Pen::new(INK, 1.4);
const MOST_NAMES: usize = 110;
const MOST_PATHWAY_GENES: usize = 150;

/// A layout on the page, with nodes whose area grows with their degree.
struct Placed {
    marks: Vec<Mark>,
    area: Area,
    /// The radii of the least and the greatest degree.
    radii: [f64; 2],
    greatest: f64,
}

impl Placed {
    fn new(points: impl Iterator<Item = Point>, size: Point, degrees: &[f64]) -> Self {
        let zoom = ((WIDTH - 70.0) / size[0]).min(640.0 / size[1]).min(45.0);
        let (left, largest) = ((WIDTH - zoom * size[0]) / 2.0, (0.48 * zoom).clamp(4.5, 11.0));
        let mut placed = Self {
            marks: Vec::new(),
            area: Area::new(2.0, 2.0, WIDTH - 4.0, zoom * size[1] + 20.0),
            radii: [0.35 * largest, largest],
            greatest: degrees.iter().copied().fold(2.0, f64::max),
        };
        let mark =
            |([x, y], &degree): (Point, _)| ([left + zoom * x, 12.0 + zoom * y], placed.radius(degree));
        placed.marks = points.zip(degrees).map(mark).collect();
        placed
    }

    fn radius(&self, degree: f64) -> f64 {
        let [least, most] = self.radii.map(|radius| radius * radius);
        (least + (most - least) * (degree.max(1.0) - 1.0) / (self.greatest - 1.0)).sqrt()
    }

    fn ends(&self, nodes: [usize; 2]) -> [Point; 2] {
        nodes.map(|node| self.marks[node].0)
    }

    fn size_keys(&self) -> [(Key, String); 2] {
        [1.0, self.greatest]
            .map(|degree| (Key::Dot(WHITE, self.radius(degree), RIM), format!("degree {degree}")))
    }
}

pub fn group_network(request: Request) -> Option<Drawing> {
    let NetworkView { nodes, edges, width, height, left_out, background } =
        NetworkView::of(request.part.of()?)?;
    let degrees: Vec<f64> = nodes.iter().map(|node| node.degree as f64).collect();
    let placed = Placed::new(nodes.iter().map(|node| [node.x, node.y]), [width, height], &degrees);
    let (mut canvas, mut keys) = (Canvas::default(), Vec::new());
    for (class, pen) in
        CHANGES.into_iter().zip([Pen::new(RED, 0.9), Pen::new(BLUE, 0.9), Pen::new(INK, 0.9).dashed()])
    {
        let of_class: Vec<&ViewEdge> = edges.iter().filter(|edge| edge.class == class).collect();
        canvas
            .segments(of_class.iter().map(|edge| placed.ends([edge.a, edge.b])), Pen { opacity: 0.6, ..pen });
        keys.push((Key::Line(Pen { width: 1.6, ..pen }), format!("{class} ({})", of_class.len())));
    }
    let mut sizes: Vec<f64> =
        nodes.iter().map(|node| node.mean_delta.abs()).filter(|size| !size.is_nan()).collect();
    // A few extreme genes would leave all others white.
    let ramp = Ramp::diverging(Scale::around([0.0, quantile(&mut sizes, 0.95)]).most);
    for (node, &(centre, radius)) in nodes.iter().zip(&placed.marks) {
        canvas.circle(centre, radius, &ramp.at(node.mean_delta), RIM);
    }
    let by_degree = descending(&degrees);
    let by_delta = descending(&nodes.iter().map(|node| node.mean_delta.abs().max(0.0)).collect::<Vec<_>>());
    let mut named = HashSet::new();
    let in_turn =
        by_degree.into_iter().zip(by_delta).flat_map(<[usize; 2]>::from).filter(|&node| named.insert(node));
    let names = in_turn.take(MOST_NAMES).map(|node| (placed.marks[node], &nodes[node].gene));
    labels::place(&mut canvas, placed.area, &placed.marks, names);
    let y = placed.area.bottom() + 8.0;
    legend(&mut canvas, [20.0, y + 17.0], 540.0, keys.into_iter().chain(placed.size_keys()));
    colour_bar(&mut canvas, [WIDTH - 130.0, y], "Gene's mean ΔPCC", ramp);

    let table = Table::new()
        .text("gene_a", edges.iter().map(|edge| &nodes[edge.a].gene))
        .text("gene_b", edges.iter().map(|edge| &nodes[edge.b].gene))
        .text("class", edges.iter().map(|edge| edge.class))
        .numbers("share", edges.iter().map(|edge| edge.strength))
        .numbers("mean_delta", edges.iter().map(|edge| edge.mean_delta));
    let source = ["a", "b"].into_iter().enumerate().fold(table, |table, (end, name)| {
        let ends = || edges.iter().map(|edge| &nodes[[edge.a, edge.b][end]]);
        table
            .counts(&format!("degree_{name}"), ends().map(|node| node.degree))
            .numbers(&format!("mean_delta_{name}"), ends().map(|node| node.mean_delta))
            .numbers(&format!("x_{name}"), ends().map(|node| node.x))
            .numbers(&format!("y_{name}"), ends().map(|node| node.y))
    });
    let capped = match left_out {
        0 => "All are shown".into(),
        _ => format!("The view is capped at the {} that change in the most patients", edges.len()),
    };
    let caption = format!(
        "Of {} edges, {} are more often gained, lost or reversed than invariant. {capped}. A node's area grows with \
         its changed edges, shown or not. The classes describe, and do not test.",
        thousands(background),
        thousands(edges.len() + left_out)
    );
    Some(Drawing { title: "The group network".into(), caption, canvas, size: [WIDTH, y + 44.0], source })
}

pub fn pathway_network(request: Request) -> Option<Drawing> {
    let table = request.rows::<NetworkGene>()?;
    let mut genes = any(table.iter().filter(|row| row.degree > 0))?;
    let linked = genes.len();
    genes.sort_by_key(|row| std::cmp::Reverse(row.degree));
    genes.truncate(MOST_PATHWAY_GENES);
    let positions: HashMap<_, usize> = genes.iter().map(|row| row.gene).zip(0..).collect();
    let ends = |row: NetworkEdge| Some([*positions.get(row.gene_a)?, *positions.get(row.gene_b)?]);
    let edges: Vec<[usize; 2]> = request.rows::<NetworkEdge>()?.iter().filter_map(ends).collect();
    let (layout, mut canvas) = (Layout::of(genes.len(), &edges), Canvas::default());
    let degrees: Vec<f64> = genes.iter().map(|row| row.degree as f64).collect();
    let placed = Placed::new(layout.points.iter().copied(), layout.size, &degrees);
    canvas.segments(edges.iter().map(|&edge| placed.ends(edge)), Pen::new(SILVER, 0.6));
    let plain = "#cfe3f1";
    for (row, &(centre, radius)) in genes.iter().zip(&placed.marks) {
        let fill = if row.methylated { ORANGE } else { plain };
        canvas.circle(centre, radius, fill, if row.hub { HUB_RIM } else { RIM });
    }
    let names = placed.marks.iter().copied().zip(genes.iter().map(|row| row.gene));
    labels::place(&mut canvas, placed.area, &placed.marks, names);
    let mut keys = vec![(Key::Dot(WHITE, 5.0, HUB_RIM), "hub (degree above 4)".to_owned())];
    if genes.iter().any(|row| row.methylated) {
        keys.push((Key::Dot(ORANGE, 5.0, RIM), "significant in methylation".into()));
        keys.push((Key::Dot(plain, 5.0, RIM), "only in other layers".into()));
    }
    keys.extend(placed.size_keys());
    let height = legend(&mut canvas, [20.0, placed.area.bottom() + 16.0], WIDTH - 40.0, keys) + 4.0;
    let neighbours = |node: usize| {
        let targets = edges.iter().filter(|edge| edge[0] == node).map(|edge| genes[edge[1]].gene);
        targets.collect::<Vec<_>>().join(";")
    };
    let source = table
        .excerpt(genes.clone())
        .text("regulates", (0..genes.len()).map(neighbours))
        .numbers("x", layout.points.iter().map(|point| point[0]))
        .numbers("y", layout.points.iter().map(|point| point[1]));
    let shown = match genes.len() {
        all if all == linked => format!("The {all} that have an edge are shown"),
        some => format!(
            "The view is capped at the {some} of highest degree, of {} with an edge",
            thousands(linked)
        ),
    };
    let caption = format!(
        "The significant genes of the pathways that {} chose most often, joined where one regulates the other. \
         {shown}. Hubs are often just well-studied genes.",
        genes[0].model
    );
    Some(Drawing {
        title: "The genes of the top pathways".into(),
        caption,
        canvas,
        size: [WIDTH, height],
        source,
    })
}
