//! Models, classifiers and genes side by side, with their intervals.

use oncograph_core::data::Table;

use super::intervals::{self, CHANCE_RIM, Interval, Panel};
use super::rows::{Row, grouped, rows_where, table_of};
use super::style::canvas::{Canvas, WIDTH};
use super::style::colour::{BLUE, GREY, RED, WHITE};
use super::style::legend::{Key, legend};
use super::{Drawing, Request};

const CONTROLS: [&str; 3] = ["clinical", "genes", "rewired"];
const FOREST_ROWS: usize = 20;
const Z_95: f64 = 1.959_963_984_540_054;
const INTERVALS: &str = "The 95% intervals allow for folds that share training patients.";

fn drawing(title: &str, caption: String, panels: &[Panel], source: Table) -> Drawing {
    let mut canvas = Canvas::default();
    let size = intervals::draw(&mut canvas, panels);
    Drawing { title: title.into(), caption, canvas, size, source }
}

/// The name of a metric that is compared, and its level by chance.
fn metric(id: &str) -> Option<(&'static str, f64)> {
    match id {
        "c_index" => Some(("C-index", 0.5)),
        "auc" => Some(("AUC", 0.5)),
        "accuracy" => Some(("Accuracy", f64::NAN)),
        "mcc" => Some(("Matthews correlation", 0.0)),
        _ => None,
    }
}

/// A panel for each metric, with the models in the table's order.
fn by_metric(request: Request, title: &str, caption: &str, controls: &[&str]) -> Option<Drawing> {
    let is_shown =
        |row: Row| row.has("mean") && metric(row.text("metric").trim_end_matches("_shuffled")).is_some();
    let all = rows_where(request.results, request.command, "metrics", is_shown)?;
    let interval = |&row: &Row| {
        let (model, shuffled) = (row.text("model"), format!("{}_shuffled", row.text("metric")));
        let chance =
            all.iter().find(|other| other.text("model") == model && other.text("metric") == shuffled);
        let colour = if controls.contains(&&*model) { GREY } else { BLUE };
        let chance = chance.map_or(f64::NAN, |row| row.number("mean"));
        Interval { chance, ..Interval::of(model, row, "mean", colour) }
    };
    let panel = |(id, rows): (std::borrow::Cow<str>, Vec<Row>)| {
        let (axis, chance) = metric(&id)?;
        Some(Panel {
            rows: rows.iter().map(interval).collect(),
            axis: axis.into(),
            baseline: (chance, "chance"),
        })
    };
    let panels: Vec<Panel> = grouped(&all, "metric").into_iter().filter_map(panel).collect();
    let shown = || panels.iter().flat_map(|panel| &panel.rows);
    shown().next()?;
    let mut drawing = drawing(title, format!("{caption} {INTERVALS}"), &panels, table_of(&all));
    let keys = [
        shown().any(|row| row.colour == BLUE).then_some((Key::dot(BLUE), "model")),
        shown().any(|row| row.colour == GREY).then_some((Key::dot(GREY), "control")),
        shown()
            .any(|row| !row.chance.is_nan())
            .then_some((Key::Dot(WHITE, 3.5, CHANCE_RIM), "on shuffled outcomes")),
    ];
    drawing.size[1] =
        legend(&mut drawing.canvas, [8.0, drawing.size[1] + 2.0], WIDTH, keys.into_iter().flatten());
    Some(drawing)
}

pub fn models(request: Request) -> Option<Drawing> {
    let caption = "Each model's mean over the test folds. All models have the same folds. Any covariates are in default \
                   and clinical alone, so judge a model by its gains, not by its place here.";
    by_metric(request, "The models side by side", caption, &CONTROLS)
}

pub fn classifiers(request: Request) -> Option<Drawing> {
    let caption =
        "How well each kind of feature tells tumour from normal tissue, as a mean over the test folds.";
    by_metric(request, "The classifiers side by side", caption, &["expression", "expression-cancer"])
}

/// Blue if the interval lies above 0, and red if below.
fn gain(label: impl Into<String>, row: Row) -> Interval {
    let colour = match (row.number("low") > 0.0, row.number("high") < 0.0) {
        (true, _) => BLUE,
        (_, true) => RED,
        _ => GREY,
    };
    Interval::of(label, row, "gain", colour)
}

pub fn gains(Request { results, command, .. }: Request) -> Option<Drawing> {
    // A row that does not say what differs may set a model with covariates against one without.
    let all =
        rows_where(results, command, "gains", |row| row.has("gain") && !row.text("differs_in").is_empty())?;
    let name = metric(&all[0].text("metric"))?.0;
    let pair = |&row: &Row| gain(format!("{} over {}", row.text("model"), row.text("control")), row);
    let panel = |(difference, rows): &(std::borrow::Cow<str>, Vec<Row>)| {
        let source = match &**difference {
            "omics" => "adding the omics to the covariates",
            "features" => "pathways or networks, against single genes",
            "graph" => "the true graph, against a random one",
            "ranking" => "ranking by the autoencoder",
            "links" => "other links between the layers",
            _ => "one layer, against all",
        };
        Panel {
            rows: rows.iter().map(pair).collect(),
            axis: format!("Gain in {name} from {source}"),
            baseline: (0.0, "no gain"),
        }
    };
    let panels: Vec<Panel> = grouped(&all, "differs_in").iter().map(panel).collect();
    let caption = format!(
        "Paired differences on the same folds; grey where the interval includes 0. Each control differs from its model \
         only in what the axis names. {INTERVALS}"
    );
    Some(drawing("Gains over the controls", caption, &panels, table_of(&all)))
}

pub fn contributions(Request { results, command, .. }: Request) -> Option<Drawing> {
    let all = rows_where(results, command, "contributions", |row| row.has("gain"))?;
    let rows = all.iter().map(|&row| gain(row.text("part"), row)).collect();
    let panel = Panel {
        rows,
        axis: "C-index or AUC that is lost without the part".into(),
        baseline: (0.0, "no loss"),
    };
    let caption = format!(
        "What the default model loses when it is mixed anew without each part; grey where the interval includes 0. \
         Parts that carry the same signal can each be spared. {INTERVALS}"
    );
    Some(drawing("What each part adds", caption, &[panel], table_of(&all)))
}

/// The name of a gene test's effect.
pub fn effect_name(row: Row) -> &'static str {
    match &*row.text("test") {
        "cox" => "Log hazard ratio per unit",
        "permutation" => "Effect of the mutation",
        "limma" if row.has("standard_error") => "log₂ fold change",
        "deseq2" => "log₂ fold change",
        "t" => "Difference of means",
        _ => "Range of the group means",
    }
}

/// The forest plot. Layers have their own units, so each has its own panel.
pub fn features(Request { results, command, .. }: Request) -> Option<Drawing> {
    let is_shown = |row: Row| row.has("p") && row.has("effect") && row.has("standard_error");
    let mut layers = grouped(&rows_where(results, command, "differential", is_shown)?, "layer");
    layers.truncate(6);
    let each = (FOREST_ROWS / layers.len()).max(5);
    for (_, rows) in &mut layers {
        rows.sort_by_cached_key(|row| row.number("p").to_bits());
        rows.truncate(each);
    }
    let interval = |row: &Row| {
        let (effect, margin) = (row.number("effect"), Z_95 * row.number("standard_error"));
        let colour = if row.number("q") < 0.05 { if effect > 0.0 { RED } else { BLUE } } else { GREY };
        let values = [effect, effect - margin, effect + margin];
        Interval { label: row.text("feature").into(), values, colour, chance: f64::NAN }
    };
    let panel = |(layer, rows): &(_, Vec<Row>)| Panel {
        rows: rows.iter().map(interval).collect(),
        axis: format!("{} ({layer})", effect_name(rows[0])),
        baseline: (0.0, "no effect"),
    };
    let panels: Vec<Panel> = layers.iter().map(panel).collect();
    let caption = "The features of smallest p in each layer, ± 1.96 standard errors; grey unless q < 0.05. They were \
                   picked as the strongest of many, so their effects are overstated.";
    let shown: Vec<Row> = layers.into_iter().flat_map(|(_, rows)| rows).collect();
    Some(drawing("The strongest single features", caption.into(), &panels, table_of(&shown)))
}
