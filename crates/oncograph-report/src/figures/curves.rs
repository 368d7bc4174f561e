//! Small plots of lines and points: calibration, ROC curves, and the stability of subtypes.

use super::rows::{Row, grouped, rows, rows_where, table_of};
use super::style::axes::{Plot, Scale, decimal, panels};
use super::style::canvas::{Area, Canvas, Pen, Point};
use super::style::colour::{self, BLUE, GREY, INK, WHITE};
use super::style::font::SMALL;
use super::style::legend::{Key, legend};
use super::survival::{DAYS_IN_YEAR, group_colour, of_main_model};
use super::{Drawing, Request};

const MOST_PANELS: usize = 9;
const MOST_CURVES: usize = 8;
const RIM: Pen = Pen::new(WHITE, 1.0);

/// Square panels in rows that fill a page's width, each with more room `below` it.
fn squares(count: usize, below: f64) -> (Vec<Area>, Point) {
    match count.min(MOST_PANELS) {
        count @ (1 | 2 | 4) => panels(count, [288.0, 250.0 + below], 2),
        count => panels(count, [168.0, 168.0 + below], 3),
    }
}

pub fn calibration(Request { results, command, .. }: Request) -> Option<Drawing> {
    let is_whole = |row: Row| row.has("predicted") && row.has("observed") && row.has("days");
    let all = of_main_model(&rows_where(results, command, "calibration", is_whole)?)?;
    let (horizons, groups) = (grouped(&all, "days"), grouped(&all, "group"));
    let ((areas, [width, height]), mut canvas) = (squares(horizons.len(), 0.0), Canvas::default());
    let colour = |name: &str| group_colour(name, 0);
    for ((_, rows), area) in horizons.iter().zip(areas) {
        let values =
            rows.iter().flat_map(|row| ["predicted", "observed", "low"].map(|name| row.number(name)));
        let scale = Scale::around(values.chain([0.9, 1.0]));
        let (plot, days) = (Plot { area, x: scale, y: scale }, rows[0].number("days"));
        let years = days / DAYS_IN_YEAR;
        plot.axes(&mut canvas, "Predicted survival", "Observed survival");
        plot.heading(
            &mut canvas,
            &if (years - years.round()).abs() < 0.01 {
                format!("At year {years:.0}")
            } else {
                format!("At day {days:.0}")
            },
        );
        plot.diagonal(&mut canvas);
        for row in rows {
            let (at, colour) =
                (|name| plot.at(row.number("predicted"), row.number(name)), colour(&row.text("group")));
            canvas.line(&[at("low"), at("high")], Pen::new(colour, 1.6));
            canvas.circle(at("observed"), 4.5, colour, RIM);
        }
    }
    let keys =
        groups.iter().take(MOST_CURVES).map(|(name, _)| (Key::dot(colour(name)), format!("{name} risk")));
    let height = legend(&mut canvas, [44.0, height + 4.0], width - 50.0, keys);
    let caption = format!(
        "The survival that {} predicted for each risk group, against the Kaplan–Meier estimate with its 95% interval. \
         A calibrated model lies on the diagonal.",
        all[0].text("model")
    );
    Some(Drawing {
        title: "Calibration".into(),
        caption,
        canvas,
        size: [width, height],
        source: table_of(&all),
    })
}

pub fn roc(Request { results, command, .. }: Request) -> Option<Drawing> {
    let all = rows_where(results, command, "roc", |row| row.has("seed_ratio"))?;
    let (ratios, layers) = (grouped(&all, "seed_ratio"), grouped(&all, "layers"));
    let below = 15.0 * layers.len().min(MOST_CURVES).div_ceil(2) as f64 + 6.0;
    let scores = rows(results, command, "validation").unwrap_or_default();
    let ((areas, [width, height]), mut canvas) = (squares(ratios.len(), below), Canvas::default());
    let pens: Vec<Pen> = (layers.iter().take(MOST_CURVES).enumerate())
        .map(
            |(n, (name, _))| if name == "all" { Pen::new(INK, 2.0) } else { Pen::new(colour::group(n), 1.3) },
        )
        .collect();
    for ((ratio, rows), area) in ratios.iter().zip(areas) {
        let plot =
            Plot { area: Area { height: area.height - below, ..area }, x: Scale::SHARES, y: Scale::SHARES };
        plot.axes(&mut canvas, "False positive rate", "True positive rate");
        plot.heading(&mut canvas, &format!("Seed ratio {ratio}"));
        plot.diagonal(&mut canvas);
        let mut aucs = Vec::new();
        for ((name, _), &pen) in layers.iter().zip(&pens) {
            let is_own = |row: &&Row| row.text("layers") == *name && row.text("seed_ratio") == *ratio;
            let at = |row: &Row| plot.at(row.number("false_positive_rate"), row.number("true_positive_rate"));
            canvas.line(&rows.iter().filter(is_own).map(at).collect::<Vec<_>>(), pen);
            let text = |row: &Row| {
                format!("{} ({})", decimal(row.number("auc"), 2), decimal(row.number("degree_auc"), 2))
            };
            aucs.extend(scores.iter().find(is_own).map(|row| (Key::Line(pen), text(row))));
        }
        legend(&mut canvas, [area.x - 12.0, plot.area.bottom() + 48.0], area.width + 24.0, aucs);
    }
    let keys = pens.iter().zip(&layers).map(|(&pen, (name, _))| (Key::Line(pen), name));
    let height = legend(&mut canvas, [44.0, height + 4.0], width - 50.0, keys);
    canvas.text([44.0, height + 2.0], "Below each plot: AUC (AUC of degree alone)", SMALL);
    let caption = "How well propagation finds a seed that was left out, with all layers and with each alone. In \
                   brackets is the AUC of degree alone. The measure is circular, as seeds and edges come from the \
                   same correlations.";
    let (title, source) = ("Finding held-out seeds".into(), table_of(&all));
    Some(Drawing { title, caption: caption.into(), canvas, size: [width, height + 14.0], source })
}

pub fn stability(Request { results, command, .. }: Request) -> Option<Drawing> {
    let all = rows_where(results, command, "stability", |row| row.has("clusters") && row.has("stability"))?;
    let ((areas, [width, height]), mut canvas) = (squares(2, 0.0), Canvas::default());
    let x = Scale::whole(all.iter().map(|row| row.number("clusters")));
    let (own, null) = (Pen::new(BLUE, 1.8), Pen::new(GREY, 1.4).dashed());
    for (area, (column, name)) in
        areas.into_iter().zip([("stability", "Stability"), ("explained", "Share of variance explained")])
    {
        let series = [(format!("null_{column}"), null), (column.to_owned(), own)];
        let values = series.iter().flat_map(|(column, _)| all.iter().map(|row| row.number(column)));
        let plot = Plot { area, x, y: Scale::around(values.chain([0.0])) };
        plot.axes(&mut canvas, "Clusters", name);
        for (column, pen) in &series {
            let at = |row: &Row| plot.at(row.number("clusters"), row.number(column));
            canvas.line(&all.iter().map(at).collect::<Vec<_>>(), *pen);
            all.iter().for_each(|row| canvas.circle(at(row), 3.5, pen.colour, RIM));
        }
        for row in all.iter().filter(|row| row.flag("chosen")) {
            canvas.circle(
                plot.at(row.number("clusters"), row.number(column)),
                7.0,
                "none",
                Pen::new(INK, 1.2),
            );
        }
    }
    let chosen = all
        .iter()
        .any(|row| row.flag("chosen"))
        .then_some((Key::Dot(WHITE, 6.0, Pen::new(INK, 1.2)), "chosen"));
    let keys = [(Key::Line(own), "this cohort"), (Key::Line(null), "cohorts without subtypes")];
    let height = legend(&mut canvas, [56.0, height + 4.0], width - 60.0, keys.into_iter().chain(chosen));
    let caption = "Any cohort can be cut into clusters. They are subtypes only where they do better than the clusters \
                   of simulated cohorts that have none, whose mean is dashed.";
    let (title, source) = ("How stable the clusters are".into(), table_of(&all));
    Some(Drawing { title, caption: caption.into(), canvas, size: [width, height], source })
}
