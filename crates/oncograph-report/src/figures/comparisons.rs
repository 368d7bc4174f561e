//! Models, classifiers and genes side by side, with their intervals.

use oncograph_core::data::Table;
use oncograph_core::validation::Metric;
use oncograph_results::tables::{CONTROLS, Difference, FeatureTest, Gain, PartGain, Score, Test};

use super::intervals::{self, CHANCE_RIM, Interval, Panel};
use super::rows::{any, finite, grouped};
use super::style::canvas::{Canvas, WIDTH};
use super::style::colour::{BLUE, GREY, RED, WHITE};
use super::style::legend::{Key, legend};
use super::{Drawing, Request};

const FOREST_ROWS: usize = 20;
const Z_95: f64 = 1.959_963_984_540_054;
const INTERVALS: &str = "The 95% intervals allow for folds that share training patients.";

fn drawing(title: &str, caption: String, panels: &[Panel], source: Table) -> Drawing {
    let mut canvas = Canvas::default();
    let size = intervals::draw(&mut canvas, panels);
    Drawing { title: title.into(), caption, canvas, size, source }
}

/// The metrics that are compared, with their names and levels by chance.
const METRICS: [(Metric, &str, f64); 4] = [
    (Metric::CIndex, "C-index", 0.5),
    (Metric::Auc, "AUC", 0.5),
    (Metric::Accuracy, "Accuracy", f64::NAN),
    (Metric::Mcc, "Matthews correlation", 0.0),
];

fn metric(id: &str) -> Option<(&'static str, f64)> {
    METRICS.iter().find(|(metric, ..)| metric.to_string() == id).map(|&(_, name, chance)| (name, chance))
}

/// A panel for each metric, with the models in the table's order.
fn by_metric(request: Request, title: &str, caption: &str, controls: &[&str]) -> Option<Drawing> {
    let scores = request.rows::<Score>()?;
    let is_shown = |row: &Score| {
        finite([row.mean])
            && (metric(&row.metric).is_some()
                || METRICS.iter().any(|(metric, ..)| Score::shuffled(metric) == row.metric))
    };
    let all = any(scores.iter().filter(is_shown))?;
    let interval = |row: &Score| {
        let chance =
            all.iter().find(|other| other.model == row.model && other.metric == Score::shuffled(&row.metric));
        let colour = if controls.contains(&row.model) { GREY } else { BLUE };
        Interval {
            chance: chance.map_or(f64::NAN, |row| row.mean),
            ..Interval::new(row.model, [row.mean, row.low, row.high], colour)
        }
    };
    let panel = |(id, rows): &(std::borrow::Cow<str>, Vec<Score>)| {
        let (axis, chance) = metric(id)?;
        Some(Panel {
            rows: rows.iter().map(interval).collect(),
            axis: axis.into(),
            baseline: (chance, "chance"),
        })
    };
    let panels: Vec<Panel> = grouped(&all, |row| row.metric.clone()).iter().filter_map(panel).collect();
    let shown = || panels.iter().flat_map(|panel| &panel.rows);
    shown().next()?;
    let mut drawing = drawing(title, format!("{caption} {INTERVALS}"), &panels, scores.excerpt(all.clone()));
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
fn gain(label: impl Into<String>, values @ [_, low, high]: [f64; 3]) -> Interval {
    Interval::new(
        label,
        values,
        if low > 0.0 {
            BLUE
        } else if high < 0.0 {
            RED
        } else {
            GREY
        },
    )
}

pub fn gains(request: Request) -> Option<Drawing> {
    let gains = request.rows::<Gain>()?;
    // A row that does not say what differs may set a model with covariates against one without.
    let all = any(gains.iter().filter(|row| finite([row.gain]) && row.differs_in.is_some()))?;
    let name = metric(&all[0].metric)?.0;
    let pair =
        |row: &Gain| gain(format!("{} over {}", row.model, row.control), [row.gain, row.low, row.high]);
    let panel = |(difference, rows): &(Option<Difference>, Vec<Gain>)| {
        let source = match (*difference)? {
            Difference::Omics => "adding the omics to the covariates",
            Difference::Features => "pathways or networks, against single genes",
            Difference::Graph => "the true graph, against a random one",
            Difference::Ranking => "ranking by the autoencoder",
            Difference::Links => "other links between the layers",
            Difference::Layers => "one layer, against all",
        };
        Some(Panel {
            rows: rows.iter().map(pair).collect(),
            axis: format!("Gain in {name} from {source}"),
            baseline: (0.0, "no gain"),
        })
    };
    let panels: Vec<Panel> = grouped(&all, |row| row.differs_in).iter().filter_map(panel).collect();
    let caption = format!(
        "Paired differences on the same folds; grey where the interval includes 0. Each control differs from its model \
         only in what the axis names. {INTERVALS}"
    );
    Some(drawing("Gains over the controls", caption, &panels, gains.excerpt(all)))
}

pub fn contributions(request: Request) -> Option<Drawing> {
    let parts = request.rows::<PartGain>()?;
    let all = any(parts.iter().filter(|row| finite([row.gain])))?;
    let rows = all.iter().map(|row| gain(row.part, [row.gain, row.low, row.high])).collect();
    let panel = Panel {
        rows,
        axis: "C-index or AUC that is lost without the part".into(),
        baseline: (0.0, "no loss"),
    };
    let caption = format!(
        "What the default model loses when it is mixed anew without each part; grey where the interval includes 0. \
         Parts that carry the same signal can each be spared. {INTERVALS}"
    );
    Some(drawing("What each part adds", caption, &[panel], parts.excerpt(all)))
}

/// The name of a gene test's effect.
pub fn effect_name(row: &FeatureTest) -> &'static str {
    match row.test {
        Test::Cox => "Log hazard ratio per unit",
        Test::Permutation => "Effect of the mutation",
        Test::Limma if !finite([row.standard_error]) => "Range of the group means",
        Test::Limma | Test::Deseq2 => "log₂ fold change",
        Test::T => "Difference of means",
        Test::Anova => "Range of the group means",
    }
}

/// The forest plot. Each layer has other units, and so a panel.
pub fn features(request: Request) -> Option<Drawing> {
    let tests = request.rows::<FeatureTest>()?;
    let mut layers =
        grouped(&any(tests.iter().filter(|row| finite([row.p, row.effect, row.standard_error])))?, |row| {
            row.layer
        });
    layers.truncate(6);
    let each = (FOREST_ROWS / layers.len()).max(5);
    for (_, rows) in &mut layers {
        rows.sort_by_cached_key(|row| row.p.to_bits());
        rows.truncate(each);
    }
    let interval = |&FeatureTest { feature, effect, standard_error, q, .. }: &FeatureTest| {
        let colour = if q < 0.05 { if effect > 0.0 { RED } else { BLUE } } else { GREY };
        Interval::new(
            feature,
            [effect, effect - Z_95 * standard_error, effect + Z_95 * standard_error],
            colour,
        )
    };
    let panel = |(layer, rows): &(_, Vec<FeatureTest>)| Panel {
        rows: rows.iter().map(interval).collect(),
        axis: format!("{} ({layer})", effect_name(&rows[0])),
        baseline: (0.0, "no effect"),
    };
    let panels: Vec<Panel> = layers.iter().map(panel).collect();
    let caption = "The features of smallest p in each layer, ± 1.96 standard errors; grey unless q < 0.05. They were \
                   picked as the strongest of many, so their effects are overstated.";
    Some(drawing(
        "The strongest single features",
        caption.into(),
        &panels,
        tests.excerpt(layers.into_iter().flat_map(|(_, rows)| rows)),
    ))
}
