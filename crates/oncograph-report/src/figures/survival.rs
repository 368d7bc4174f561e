//! Kaplan–Meier curves with their intervals and the numbers at risk.

use oncograph_core::data::Table;
use oncograph_io::words::{stated, thousands};
use oncograph_results::Kind;
use oncograph_results::statements::Audience;
use oncograph_results::tables::{CurveStep, LogRankTest, leading_model};

use super::rows::{any, finite, grouped};
use super::style::axes::{Plot, Scale};
use super::style::canvas::{Area, Canvas, Pen, Point};
use super::style::colour::{self, BLUE, ORANGE, RED};
use super::style::font::SMALL;
use super::style::legend::{Key, legend};
use super::{Drawing, Request};

pub const DAYS_IN_YEAR: f64 = 365.25;
const MOST_GROUPS: usize = 10;
const WIDTH: f64 = 580.0;

/// The colour of a risk group or, by its position, of a subtype.
pub fn group_colour(name: &str, position: usize) -> &'static str {
    match name {
        "low" => BLUE,
        "medium" => ORANGE,
        "high" => RED,
        _ => colour::group(position),
    }
}

type Value = fn(&CurveStep) -> f64;

struct Curve<'a> {
    name: String,
    colour: &'static str,
    /// Each step with its time in the plot's unit, ascending.
    steps: Vec<(f64, &'a CurveStep<'a>)>,
}

impl Curve<'_> {
    fn at_risk(&self, time: f64) -> usize {
        self.steps.iter().find(|step| step.0 >= time).map_or(0, |step| step.1.at_risk)
    }

    /// Reads the curve only at the given times, so that no step is one patient's date.
    fn coarsened(&self, times: &[f64]) -> Self {
        let last = self.steps.last().map_or(0.0, |step| step.0);
        let holding = |&time: &f64| Some((time, self.steps.iter().rfind(|step| step.0 <= time)?.1));
        let steps = times.iter().filter(|&&time| time <= last).filter_map(holding).collect();
        Self { name: self.name.clone(), colour: self.colour, steps }
    }

    fn stairs(&self, plot: Plot, value: Value) -> Vec<Point> {
        let ends = self.steps.iter().skip(1).chain(self.steps.last()).map(|step| step.0);
        let treads = self.steps.iter().zip(ends).map(|(&(from, row), to)| ([from, to], value(row)));
        treads.flat_map(|(times, value)| times.map(|time| plot.at(time, value))).collect()
    }

    /// A [coarsened](Self::coarsened) curve is known only at its times, and a stair would hold each value for too long.
    fn readings(&self, plot: Plot, value: Value) -> Vec<Point> {
        self.steps.iter().map(|(time, row)| plot.at(*time, value(row))).collect()
    }

    fn draw(&self, canvas: &mut Canvas, plot: Plot, is_whole: bool) {
        let path =
            |value: Value| if is_whole { self.stairs(plot, value) } else { self.readings(plot, value) };
        let band: Vec<Point> =
            path(|row| row.high).into_iter().chain(path(|row| row.low).into_iter().rev()).collect();
        canvas.polygon(&band, self.colour, 0.12);
        canvas.line(&path(|row| row.survival), Pen::new(self.colour, 1.8));
        if !is_whole {
            return canvas.dots(path(|row| row.survival), Pen::new(self.colour, 4.5));
        }
        let censored = self.steps.iter().filter(|step| step.1.censored > 0);
        let marks = censored.map(|(time, row)| plot.at(*time, row.survival));
        canvas.segments(marks.map(|[x, y]| [[x, y - 3.0], [x, y]]), Pen::new(self.colour, 0.6));
    }
}

pub fn kaplan_meier(Request { part, kind, audience, .. }: Request) -> Option<Drawing> {
    // The steps are patients' dates, so the public gets the curves on a grid.
    let (table, with_patients) = (part.rows::<CurveStep>()?, audience == Audience::Private);
    let whole = table.iter().filter(|row| finite([row.days, row.survival]));
    let model = leading_model(whole.clone().filter_map(|row| row.model));
    let all = any(whole.filter(|row| row.model == model))?;
    let last = all.iter().map(|row| row.days).fold(0.0, f64::max);
    let (unit, days) =
        if last > 3.0 * DAYS_IN_YEAR { ("Years", DAYS_IN_YEAR) } else { ("Months", DAYS_IN_YEAR / 12.0) };
    let groups = grouped(&Vec::from_iter(&all), |row| (row.subtype, row.group.unwrap_or_default()));
    let curves: Vec<Curve> = (groups.iter().take(MOST_GROUPS).enumerate())
        .map(|(position, ((subtype, group), rows))| Curve {
            name: subtype.map_or_else(|| format!("{group} risk"), |subtype| format!("subtype {subtype}")),
            colour: group_colour(group, position),
            steps: rows.iter().map(|&row| (row.days / days, row)).collect(),
        })
        .collect();
    let area = Area::new(96.0, 30.0, WIDTH - 120.0, 270.0);
    let (plot, mut canvas) =
        (Plot { area, x: Scale::around([0.0, last / days]), y: Scale::SHARES }, Canvas::default());
    plot.axes(&mut canvas, unit, "Share without the event");
    if let Some(test) = part
        .rows::<LogRankTest>()
        .and_then(|tests| tests.iter().find(|row| row.model == model && row.p.is_finite()))
    {
        let name = model.map_or("Log-rank".into(), |model| format!("{model}: log-rank"));
        plot.heading(&mut canvas, &format!("{name} {}", stated("p", test.p)));
    }
    let height = risk_table(&mut canvas, plot, &curves);
    let grid: Vec<f64> = (0..=20).map(|step| plot.x.most * f64::from(step) / 20.0).collect();
    let curves =
        if with_patients { curves } else { curves.iter().map(|curve| curve.coarsened(&grid)).collect() };
    curves.iter().for_each(|curve| curve.draw(&mut canvas, plot, with_patients));

    let (title, groups) = match kind {
        Kind::Subtypes => ("Survival by subtype", "The subtypes were found without the outcome."),
        Kind::Predict => (
            "Survival by predicted risk",
            "The groups are cut at the thirds of the training cohort's risks, or of this cohort's if most probabilities are withheld.",
        ),
        _ => (
            "Survival by predicted risk",
            "Test patients of the first repeat, grouped by the thirds of their fold's training risks. The p allows \
             for folds that share training patients.",
        ),
    };
    let (marks, source) = match with_patients {
        true => ("Ticks mark censored patients.", table.excerpt(all.clone())),
        false => (
            "The curves are read at the dots and joined by straight lines, so that no step is one patient's date.",
            grid_table(&curves, days),
        ),
    };
    let caption = format!("{groups} Bands are 95% intervals. {marks}");
    Some(Drawing { title: title.into(), caption, canvas, size: [WIDTH, height], source })
}

/// Doubles as the legend. Returns the y below it.
fn risk_table(canvas: &mut Canvas, plot: Plot, curves: &[Curve]) -> f64 {
    let top = plot.area.bottom() + 44.0;
    canvas.text([4.0, top], "At risk", SMALL);
    curves.iter().fold(top + 15.0, |y, curve| {
        for (time, _) in plot.x.ticks() {
            canvas.text([plot.at(time, 0.0)[0], y], &thousands(curve.at_risk(time)), SMALL.middle());
        }
        legend(canvas, [0.0, y], 84.0, [(Key::dot(curve.colour), &curve.name)])
    })
}

fn grid_table(curves: &[Curve], days: f64) -> Table {
    let steps = || curves.iter().flat_map(|curve| &curve.steps);
    Table::new()
        .text("group", curves.iter().flat_map(|curve| curve.steps.iter().map(|_| &curve.name)))
        .numbers("days", steps().map(|step| step.0 * days))
        .numbers("survival", steps().map(|step| step.1.survival))
        .numbers("low", steps().map(|step| step.1.low))
        .numbers("high", steps().map(|step| step.1.high))
}
