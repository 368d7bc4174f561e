//! The pathways of smallest p, as bars.

use oncograph_io::words::{resampled, resolution, stated, thousands};

use super::rows::{Row, rows_where, table_of};
use super::style::axes::{Plot, Scale};
use super::style::canvas::{Area, Canvas, Pen, WIDTH};
use super::style::colour::{BLUE, GREY, SILVER};
use super::style::font::{BODY, SMALL};
use super::style::legend::{Key, legend};
use super::volcano::evidence;
use super::{Drawing, Request};

const BARS: usize = 15;
const ROW_HEIGHT: f64 = 20.0;

pub fn tested(request: Request) -> Option<Drawing> {
    let caption = "Each p comes from permuting the outcome and redoing the whole analysis. Beside each bar are the \
                   pathway's q, and how many of its measurements have p < 0.05 alone.";
    bars(
        request,
        "pathways",
        ["active_nodes", "measured_nodes"],
        ["The pathways nearest to the outcome", caption],
    )
}

pub fn enriched(request: Request) -> Option<Drawing> {
    let caption = "Enrichment among the tenth of the network's genes with the greatest mean ΔPCC. Beside each bar are \
                   the pathway's q, and how many of its genes in the network are in that tenth.";
    bars(request, "enrichment", ["hits", "size"], ["The pathways of the most changed genes", caption])
}

fn bars(request: Request, table: &str, counts: [&str; 2], [title, caption]: [&str; 2]) -> Option<Drawing> {
    let mut top = rows_where(request.results, request.command, table, |row| row.has("p") && row.has("q"))?;
    top.sort_by(|a, b| a.number("p").total_cmp(&b.number("p")));
    top.truncate(BARS);
    let (left, mut canvas) =
        (BODY.widest(top.iter().map(|row| row.pathway()), 330.0) + 18.0, Canvas::default());
    let draws = request.results.analysis(request.command)?.draws(table);
    let limit = draws.map_or(f64::INFINITY, |draws| evidence(resolution(draws)));
    let length = |row: &Row| evidence(row.number("p")).min(2.0 * limit);
    let area = Area::new(left, 8.0, WIDTH - left - 140.0, ROW_HEIGHT * top.len() as f64 + 4.0);
    let plot = Plot { area, x: Scale::around([0.0, length(&top[0])]), y: Scale::SHARES };
    for (position, row) in top.iter().enumerate() {
        let (y, q) = (area.y + ROW_HEIGHT * (position as f64 + 0.5), row.number("q"));
        let bar = |length: f64| Area::new(left, y - 7.0, plot.x.share(length) * area.width, 14.0);
        canvas.text([left - 8.0, y], &BODY.fit(&row.pathway(), left - 14.0), BODY.end());
        let colour = if q < 0.05 { BLUE } else { SILVER };
        if length(row) > limit {
            canvas.rectangle(bar(length(row)), colour, 0.3);
        }
        canvas.rectangle(bar(length(row).min(limit)), colour, 1.0);
        let q = draws.map_or_else(|| stated("q", q), |draws| resampled("q", q, draws));
        canvas.text([area.right() + 8.0, y], &q, SMALL);
        let [some, all] = counts.map(|name| row.text(name));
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
    Some(Drawing { title: title.into(), caption, canvas, size: [WIDTH, height], source: table_of(&top) })
}
