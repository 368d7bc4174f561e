//! Each feature's effect against its evidence, a panel for each layer.

use std::collections::HashSet;

use oncograph_io::words::thousands;
use oncograph_results::tables::FeatureTest;

use super::comparisons::effect_name;
use super::rows::{any, grouped};
use super::style::axes::{Plot, Scale, panels};
use super::style::canvas::{Area, Canvas, Pen};
use super::style::colour::{BLUE, RED, SILVER};
use super::style::labels::{self, Mark};
use super::style::legend::{Key, legend};
use super::{Drawing, Request};

const MOST_LAYERS: usize = 8;
const NAMES: usize = 10;
/// Of the dots of one colour within a square of this side, only the first is drawn.
const GRAIN: f64 = 2.0;
const KINDS: [(&str, &str); 3] = [(SILVER, "q ≥ 0.05"), (BLUE, "lower, q < 0.05"), (RED, "higher, q < 0.05")];

/// −log₁₀ of a p or q, which may have underflowed to 0.
pub fn evidence(p: f64) -> f64 {
    -libm::log10(p.clamp(f64::MIN_POSITIVE, 1.0))
}

struct Feature<'a> {
    row: &'a FeatureTest<'a>,
    effect: f64,
    evidence: f64,
    /// A position in [`KINDS`].
    kind: usize,
}

pub fn volcano(request: Request) -> Option<Drawing> {
    let tests = request.rows::<FeatureTest>()?;
    let tested = any(tests.iter().filter(|row| row.p.is_finite()))?;
    let mut layers = grouped(&Vec::from_iter(&tested), |row| row.layer);
    layers.retain(|(_, rows)| rows.iter().any(|row| row.effect.is_finite()));
    if layers.is_empty() {
        return None;
    }
    let shape = if layers.len() == 1 { [480.0, 320.0] } else { [288.0, 220.0] };
    let ((areas, [width, height]), mut canvas) =
        (panels(layers.len().min(MOST_LAYERS), shape, 2), Canvas::default());
    let drawn: Vec<&FeatureTest> = layers
        .iter()
        .zip(areas)
        .flat_map(|((layer, rows), area)| panel(&mut canvas, area, layer, rows))
        .collect();
    let keys = KINDS.map(|(colour, name)| (Key::dot(colour), name));
    let height = legend(&mut canvas, [44.0, height + 4.0], width - 50.0, keys);
    let caption = "Each dot is a feature. Higher means higher with an earlier event, or in the positive class. Dots \
                   that others would hide are left out, here and in the figure's table, and so is a feature whose effect is \
                   infinite; differential.tsv has them all.";
    let (title, source) =
        ("Single features against the outcome".into(), tests.excerpt(drawn.into_iter().cloned()));
    Some(Drawing { title, caption: caption.into(), canvas, size: [width, height], source })
}

/// Returns the rows that it drew.
fn panel<'a>(
    canvas: &mut Canvas,
    area: Area,
    layer: &str,
    rows: &[&'a FeatureTest<'a>],
) -> Vec<&'a FeatureTest<'a>> {
    let placed = |&row: &&'a FeatureTest<'a>| {
        let effect = row.effect;
        let kind = if row.q < 0.05 { 1 + usize::from(effect > 0.0) } else { 0 };
        Feature { row, effect, evidence: evidence(row.p), kind }
    };
    let mut features: Vec<Feature> = rows.iter().filter(|row| row.effect.is_finite()).map(placed).collect();
    features.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    let x = Scale::around(features.iter().map(|feature| feature.effect).chain([0.0]));
    let plot = Plot { area, x, y: Scale::around([0.0, 1.08 * features[0].evidence]) };
    let found = rows.iter().filter(|row| row.q < 0.05).count();
    plot.axes(canvas, effect_name(features[0].row), "−log₁₀ p");
    plot.heading(canvas, &format!("{layer}: {} of {} at q < 0.05", thousands(found), thousands(rows.len())));
    plot.vertical(canvas, 0.0);
    let (at, mut taken) = (|feature: &Feature| plot.at(feature.effect, feature.evidence), HashSet::new());
    features.retain(|feature| taken.insert((feature.kind, at(feature).map(|place| (place / GRAIN) as i64))));
    for (kind, (colour, _)) in KINDS.into_iter().enumerate() {
        canvas.dots(features.iter().filter(|feature| feature.kind == kind).map(at), Pen::new(colour, 3.2));
    }
    let strongest = || features.iter().filter(|feature| feature.kind > 0);
    let marks: Vec<Mark> = strongest().take(10 * NAMES).map(|feature| (at(feature), 2.0)).collect();
    let names = marks.iter().copied().zip(strongest().map(|feature| feature.row.feature));
    labels::place(canvas, area, &marks, names.take(NAMES));
    features.iter().map(|feature| feature.row).collect()
}
