//! Keys to colours and marks.

use super::axes::decimal;
use super::canvas::{Area, Canvas, Pen, Point};
use super::colour::{GREY, Ramp};
use super::font::SMALL;

/// What stands before a legend's text.
#[derive(Clone, Copy)]
pub enum Key {
    Line(Pen),
    /// A fill, a radius and a rim.
    Dot(&'static str, f64, Pen),
}

impl Key {
    pub fn dot(colour: &'static str) -> Self {
        Self::Dot(colour, 3.5, Pen::new(colour, 1.0))
    }
}

/// Sets entries side by side from a point, in as many lines of `width` as they need. Returns the y below them.
pub fn legend<T: AsRef<str>>(
    canvas: &mut Canvas,
    [left, mut y]: Point,
    width: f64,
    entries: impl IntoIterator<Item = (Key, T)>,
) -> f64 {
    let mut x = left;
    for (key, text) in entries {
        let text = SMALL.fit(text.as_ref(), width - 22.0);
        if x > left && x + 22.0 + SMALL.width(&text) > left + width {
            (x, y) = (left, y + 15.0);
        }
        match key {
            Key::Line(pen) => canvas.line(&[[x, y], [x + 18.0, y]], pen),
            Key::Dot(fill, radius, rim) => canvas.circle([x + 18.0 - radius.max(5.0), y], radius, fill, rim),
        }
        canvas.text([x + 22.0, y], &text, SMALL);
        x += 36.0 + SMALL.width(&text);
    }
    y + 14.0
}

/// A bar of a ramp's colours, 110 wide and 36 high, under its title.
pub fn colour_bar(canvas: &mut Canvas, [x, y]: Point, title: &str, ramp: Ramp) {
    let (area, range) = (Area::new(x, y + 13.0, 110.0, 8.0), ramp.most - ramp.least);
    let shades = (0..Ramp::SHADES).map(|shade| ramp.least + range * shade as f64 / (Ramp::SHADES - 1) as f64);
    canvas.text([x, y + 5.0], title, SMALL);
    canvas.cells(area, &[shades.collect()], ramp);
    canvas.outline(area, Pen::new(GREY, 0.5));
    let decimals = (0..6).find(|&n| (ramp.most * libm::exp10(n as f64) + 1e-6).fract() < 1e-3).unwrap_or(6);
    canvas.text([x, y + 30.0], &decimal(ramp.least, decimals), SMALL);
    canvas.text([area.right(), y + 30.0], &decimal(ramp.most, decimals), SMALL.end());
}
