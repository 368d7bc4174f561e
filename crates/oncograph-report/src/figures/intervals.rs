//! Estimates with their intervals, one to a row: the form of every comparison and forest plot.

use super::style::axes::{Plot, Scale, decimal};
use super::style::canvas::{Area, Canvas, Pen, Point, WIDTH};
use super::style::colour::{FAINT, GREY, WHITE};
use super::style::font::{BODY, SMALL};

const ROW_HEIGHT: f64 = 22.0;
const MOST_ROWS: usize = 40;

/// One row.
pub struct Interval {
    pub label: String,
    /// The estimate, then its lower and upper bound.
    pub values: [f64; 3],
    pub colour: &'static str,
    /// What the same model reaches by chance; NaN if not known.
    pub chance: f64,
}

impl Interval {
    pub fn new(label: impl Into<String>, values: [f64; 3], colour: &'static str) -> Self {
        let values = values.map(|value| if value.is_finite() { value } else { f64::NAN });
        Self { label: label.into(), values, colour, chance: f64::NAN }
    }
}

/// Some rows on one scale.
pub struct Panel {
    pub rows: Vec<Interval>,
    pub axis: String,
    /// A value to compare with and its name; NaN for none.
    pub baseline: (f64, &'static str),
}

pub const CHANCE_RIM: Pen = Pen::new(GREY, 1.2);

/// Draws panels one below the other, and returns the size that they take.
pub fn draw(canvas: &mut Canvas, panels: &[Panel]) -> Point {
    let labels = panels.iter().flat_map(|panel| &panel.rows).map(|row| &row.label);
    let left = BODY.widest(labels, 260.0).max(30.0) + 24.0;
    [WIDTH, panels.iter().fold(0.0, |top, panel| panel.draw(canvas, [left, top + 22.0]))]
}

impl Panel {
    fn draw(&self, canvas: &mut Canvas, [left, top]: Point) -> f64 {
        let rows = &self.rows[..self.rows.len().min(MOST_ROWS)];
        let values = rows.iter().flat_map(|row| row.values.into_iter().chain([row.chance]));
        let x = Scale::around(values.chain([self.baseline.0]));
        let area = Area::new(left, top, WIDTH - left - 160.0, ROW_HEIGHT * rows.len() as f64 + 4.0);
        let plot = Plot { area, x, y: Scale::SHARES };
        let decimals = if x.most - x.least > 2.0 { 2 } else { 3 };
        plot.x_axis(canvas, &self.axis);
        plot.vertical(canvas, self.baseline.0);
        canvas.text(
            [plot.at(self.baseline.0, 0.0)[0], top - 8.0],
            self.baseline.1,
            SMALL.middle().coloured(GREY),
        );
        canvas.text([WIDTH - 8.0, top - 8.0], "95% interval", SMALL.end().coloured(GREY));
        for (position, row) in rows.iter().enumerate() {
            let y = top + ROW_HEIGHT * (position as f64 + 0.5);
            let at = |value: f64| [plot.at(value, 0.0)[0], y];
            let ([estimate, low, high], texts) =
                (row.values, row.values.map(|value| decimal(value, decimals)));
            canvas.line(&[[area.x, y], [area.right(), y]], Pen::new(FAINT, 0.8));
            canvas.text([left - 12.0, y], &BODY.fit(&row.label, left - 20.0), BODY.end());
            canvas.line(&[at(low), at(high)], Pen::new(row.colour, 2.0));
            canvas.circle(at(row.chance), 3.5, WHITE, CHANCE_RIM);
            canvas.circle(at(estimate), 4.5, row.colour, Pen::new(WHITE, 1.0));
            let text = format!("{} ({} to {})", texts[0], texts[1], texts[2]);
            canvas.text([WIDTH - 8.0, y], &SMALL.fit(&text, 144.0), SMALL.end());
        }
        area.bottom() + 44.0
    }
}
