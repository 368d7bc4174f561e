//! Small plots of lines and points: calibration, ROC curves, and the stability of subtypes.

use oncograph_results::tables::{ALL_LAYERS, Calibrated, RocPoint, SeedRecovery, Stability, leading_model};

use super::rows::{any, finite, grouped};
use super::style::axes::{Plot, Scale, decimal, panels};
use super::style::canvas::{Area, Canvas, Pen, Point};
use super::style::colour::{self, BLUE, GREY, INK, WHITE};
use super::style::font::SMALL;
use super::style::legend::{Key, legend};
use super::survival::{DAYS_IN_YEAR, group_colour};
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

pub fn calibration(request: Request) -> Option<Drawing> {
    let table = request.rows::<Calibrated>()?;
    let whole = table.iter().filter(|row| finite([row.predicted, row.observed, row.days]));
    let model = leading_model(whole.clone().map(|row| row.model))?;
    let all = any(whole.filter(|row| row.model == model))?;
    let (horizons, groups) = (grouped(&all, |row| row.days.to_bits()), grouped(&all, |row| row.group));
    let ((areas, [width, height]), mut canvas) = (squares(horizons.len(), 0.0), Canvas::default());
    let colour = |name: &str| group_colour(name, 0);
    for ((_, rows), area) in horizons.iter().zip(areas) {
        let values = rows.iter().flat_map(|row| [row.predicted, row.observed, row.low]);
        let scale = Scale::around(values.chain([0.9, 1.0]));
        let (plot, days) = (Plot { area, x: scale, y: scale }, rows[0].days);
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
            let (at, colour) = (|observed| plot.at(row.predicted, observed), colour(row.group));
            canvas.line(&[at(row.low), at(row.high)], Pen::new(colour, 1.6));
            canvas.circle(at(row.observed), 4.5, colour, RIM);
        }
    }
    let keys =
        groups.iter().take(MOST_CURVES).map(|(name, _)| (Key::dot(colour(name)), format!("{name} risk")));
    let height = legend(&mut canvas, [44.0, height + 4.0], width - 50.0, keys);
    let caption = format!(
        "The survival that {model} predicted for each risk group, against the Kaplan–Meier estimate with its 95% interval. \
         A calibrated model lies on the diagonal."
    );
    Some(Drawing {
        title: "Calibration".into(),
        caption,
        canvas,
        size: [width, height],
        source: table.excerpt(all),
    })
}

pub fn roc(request: Request) -> Option<Drawing> {
    let table = request.rows::<RocPoint>()?;
    let all = any(table.iter().filter(|row| row.seed_ratio.is_finite()))?;
    let (ratios, layers) = (grouped(&all, |row| row.seed_ratio.to_bits()), grouped(&all, |row| row.layers));
    let below = 15.0 * layers.len().min(MOST_CURVES).div_ceil(2) as f64 + 6.0;
    let scores = request.rows::<SeedRecovery>().map_or(Vec::new(), |rows| rows.iter().collect());
    let ((areas, [width, height]), mut canvas) = (squares(ratios.len(), below), Canvas::default());
    let pens: Vec<Pen> = (layers.iter().take(MOST_CURVES).enumerate())
        .map(
            |(n, (name, _))| {
                if *name == ALL_LAYERS { Pen::new(INK, 2.0) } else { Pen::new(colour::group(n), 1.3) }
            },
        )
        .collect();
    for ((_, rows), area) in ratios.iter().zip(areas) {
        let ratio = rows[0].seed_ratio;
        let plot =
            Plot { area: Area { height: area.height - below, ..area }, x: Scale::SHARES, y: Scale::SHARES };
        plot.axes(&mut canvas, "False positive rate", "True positive rate");
        plot.heading(&mut canvas, &format!("Seed ratio {ratio}"));
        plot.diagonal(&mut canvas);
        let mut aucs = Vec::new();
        for ((name, _), &pen) in layers.iter().zip(&pens) {
            let at = |row: &RocPoint| plot.at(row.false_positive_rate, row.true_positive_rate);
            canvas.line(&rows.iter().filter(|row| row.layers == *name).map(at).collect::<Vec<_>>(), pen);
            let text =
                |row: &SeedRecovery| format!("{} ({})", decimal(row.auc, 2), decimal(row.degree_auc, 2));
            aucs.extend(
                scores
                    .iter()
                    .find(|row| row.layers == *name && row.seed_ratio == ratio)
                    .map(|row| (Key::Line(pen), text(row))),
            );
        }
        legend(&mut canvas, [area.x - 12.0, plot.area.bottom() + 48.0], area.width + 24.0, aucs);
    }
    let keys = pens.iter().zip(&layers).map(|(&pen, (name, _))| (Key::Line(pen), name));
    let height = legend(&mut canvas, [44.0, height + 4.0], width - 50.0, keys);
    canvas.text([44.0, height + 2.0], "Below each plot: AUC (AUC of degree alone)", SMALL);
    let caption = "How well propagation finds a seed that was left out, with all layers and with each alone. In \
                   brackets is the AUC of degree alone. The measure is circular, as seeds and edges come from the \
                   same correlations.";
    let (title, source) = ("Finding held-out seeds".into(), table.excerpt(all));
    Some(Drawing { title, caption: caption.into(), canvas, size: [width, height + 14.0], source })
}

pub fn stability(request: Request) -> Option<Drawing> {
    let table = request.rows::<Stability>()?;
    let all = any(table.iter().filter(|row| row.stability.is_finite()))?;
    let ((areas, [width, height]), mut canvas) = (squares(2, 0.0), Canvas::default());
    let x = Scale::whole(all.iter().map(|row| row.clusters as f64));
    let pens @ [null, observed] = [Pen::new(GREY, 1.4).dashed(), Pen::new(BLUE, 1.8)];
    let mut panel = |area, name, values: fn(&Stability) -> [f64; 2]| {
        let plot = Plot { area, x, y: Scale::around(all.iter().flat_map(values).chain([0.0])) };
        plot.axes(&mut canvas, "Clusters", name);
        let at = |row: &Stability, series: usize| plot.at(row.clusters as f64, values(row)[series]);
        for (series, pen) in pens.into_iter().enumerate() {
            canvas.line(&all.iter().map(|row| at(row, series)).collect::<Vec<_>>(), pen);
            all.iter().for_each(|row| canvas.circle(at(row, series), 3.5, pen.colour, RIM));
        }
        all.iter()
            .filter(|row| row.chosen)
            .for_each(|row| canvas.circle(at(row, 1), 7.0, "none", Pen::new(INK, 1.2)));
    };
    panel(areas[0], "Stability", |row| [row.null_stability, row.stability]);
    panel(areas[1], "Share of variance explained", |row| [row.null_explained, row.explained]);
    let chosen =
        all.iter().any(|row| row.chosen).then_some((Key::Dot(WHITE, 6.0, Pen::new(INK, 1.2)), "chosen"));
    let keys = [(Key::Line(observed), "this cohort"), (Key::Line(null), "cohorts without subtypes")];
    let height = legend(&mut canvas, [56.0, height + 4.0], width - 60.0, keys.into_iter().chain(chosen));
    let caption = "Any cohort can be cut into clusters. They are subtypes only where they do better than the clusters \
                   of simulated cohorts that have none, whose mean is dashed.";
    let (title, source) = ("How stable the clusters are".into(), table.excerpt(all));
    Some(Drawing { title, caption: caption.into(), canvas, size: [width, height], source })
}
