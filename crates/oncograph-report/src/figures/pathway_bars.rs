//! The pathways of smallest p, as bars.

use oncograph_core::data::Table;
use oncograph_io::words::{resampled, resolution, stated, thousands};
use oncograph_results::tables::{Enriched, PathwayTest, pathway_title};

use super::rows::{any, finite};
use super::style::axes::{Plot, Scale};
use super::style::canvas::{Area, Canvas, Pen, WIDTH};
use super::style::colour::{BLUE, GREY, SILVER};
use super::style::font::{BODY, SMALL};
use super::style::legend::{Key, legend};
use super::volcano::evidence;
use super::{Drawing, Request};

const BARS: usize = 15;
const ROW_HEIGHT: f64 = 20.0;

struct Bar {
    title: String,
    p: f64,
    q: f64,
    /// Some of the pathway's genes, and all.
    genes: [usize; 2],
}

impl Bar {
    fn new([id, name]: [&str; 2], [p, q]: [f64; 2], genes: [usize; 2]) -> Self {
        Self { title: pathway_title(id, name).into(), p, q, genes }
    }
}

fn strongest<R>(bars: impl Iterator<Item = (Bar, R)>) -> Option<(Vec<Bar>, Vec<R>)> {
    let mut bars = any(bars.filter(|(bar, _)| finite([bar.p, bar.q])))?;
    bars.sort_by(|(a, _), (b, _)| a.p.total_cmp(&b.p));
    Some(bars.into_iter().take(BARS).unzip())
}

pub fn tested(request: Request) -> Option<Drawing> {
    let caption = "Each p comes from permuting the outcome and redoing the whole analysis. Beside each bar are the \
                   pathway's q, and how many of its measurements have p < 0.05 alone.";
    let bar = |row: &PathwayTest| {
        Bar::new([row.pathway, row.name], [row.p, row.q], [row.active_nodes, row.measured_nodes])
    };
    let tests = request.rows::<PathwayTest>()?;
    let (top, rows) = strongest(tests.iter().map(|row| (bar(&row), row)))?;
    Some(bars(request, &top, ["The pathways nearest to the outcome", caption], tests.excerpt(rows)))
}

pub fn enriched(request: Request) -> Option<Drawing> {
    let caption = "Enrichment among the tenth of the network's genes with the greatest mean ΔPCC. Beside each bar are \
                   the pathway's q, and how many of its genes in the network are in that tenth.";
    let bar = |row: &Enriched| Bar::new([row.pathway, row.name], [row.p, row.q], [row.hits, row.size]);
    let tests = request.rows::<Enriched>()?;
    let (top, rows) = strongest(tests.iter().map(|row| (bar(&row), row)))?;
    Some(bars(request, &top, ["The pathways of the most changed genes", caption], tests.excerpt(rows)))
}

fn bars(request: Request, top: &[Bar], [title, caption]: [&str; 2], source: Table) -> Drawing {
    let (left, mut canvas) = (BODY.widest(top.iter().map(|row| &row.title), 330.0) + 18.0, Canvas::default());
    let draws = request.methods.draws_of(request.kind);
    let limit = draws.map_or(f64::INFINITY, |draws| evidence(resolution(draws)));
    let length = |row: &Bar| evidence(row.p).min(2.0 * limit);
    let area = Area::new(left, 8.0, WIDTH - left - 140.0, ROW_HEIGHT * top.len() as f64 + 4.0);
    let plot = Plot { area, x: Scale::around([0.0, length(&top[0])]), y: Scale::SHARES };
    for (position, row) in top.iter().enumerate() {
        let (y, q) = (area.y + ROW_HEIGHT * (position as f64 + 0.5), row.q);
        let bar = |length: f64| Area::new(left, y - 7.0, plot.x.share(length) * area.width, 14.0);
        canvas.text([left - 8.0, y], &BODY.fit(&row.title, left - 14.0), BODY.end());
        let colour = if q < 0.05 { BLUE } else { SILVER };
        if length(row) > limit {
            canvas.rectangle(bar(length(row)), colour, 0.3);
        }
        canvas.rectangle(bar(length(row).min(limit)), colour, 1.0);
        let q = draws.map_or_else(|| stated("q", q), |draws| resampled("q", q, draws));
        canvas.text([area.right() + 8.0, y], &q, SMALL);
        let [some, all] = row.genes;
        canvas.text(
            [WIDTH - 8.0, y],
            &SMALL.fit(&format!("{some} of {all}"), 62.0),
            SMALL.end().coloured(GREY),
        );
    }
    let mut caption = caption.to_owned();
    if let Some(draws) = draws.filter(|_| length(&top[0]) > limit) {
        let x = left + plot.x.share(limit) * area.width;
        canvas.line(&[[x, area.y], [x, area.bottom()]], Pen::new(GREY, 1.0).dashed());
        caption += &format!(
            " The dashed line is the smallest p that {} random draws can show. The pale part of a bar comes from a fitted tail, and stops at twice that length.",
            thousands(draws)
        );
    }
    plot.x_axis(&mut canvas, "−log₁₀ p");
    let keys = [(Key::dot(BLUE), "q < 0.05"), (Key::dot(SILVER), "may be chance")];
    let height = legend(&mut canvas, [8.0, area.bottom() + 46.0], WIDTH, keys);
    Drawing { title: title.into(), caption, canvas, size: [WIDTH, height], source }
}
