//! Scales with round ticks, and the frame of a plot.

use super::canvas::{Area, Canvas, Pen, Point, THIN};
use super::colour::{FAINT, GREY};
use super::font::{BODY, HEADING, SMALL};

/// The line of chance or of no effect.
pub const GUIDE: Pen = Pen::new(GREY, 0.9).dashed();

/// A range of values that begins and ends on a tick.
#[derive(Clone, Copy)]
pub struct Scale {
    pub least: f64,
    pub most: f64,
    step: f64,
}

impl Scale {
    pub const SHARES: Self = Self { least: 0.0, most: 1.0, step: 0.2 };

    /// Covers the values that are not missing, in at most about six steps.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Self {
        let sane = values.into_iter().filter(|value| value.abs() < 1e15);
        let (least, most) = sane.fold((f64::MAX, f64::MIN), |(a, b), value| (a.min(value), b.max(value)));
        if least > most {
            return Self::SHARES;
        }
        let most =
            if most - least > 1e-9 * least.abs().max(1.0) { most } else { least + least.abs().max(1.0) };
        let rough = (most - least) / 6.0;
        let power = libm::exp10(libm::log10(rough).floor());
        let step = power
            * [1.0, 2.0, 5.0].into_iter().find(|multiple| multiple * power >= rough * 0.999).unwrap_or(10.0);
        Self { least: (least / step + 1e-6).floor() * step, most: (most / step - 1e-6).ceil() * step, step }
    }

    /// Whole numbers only.
    pub fn whole(values: impl IntoIterator<Item = f64>) -> Self {
        let scale = Self::around(values);
        Self { step: scale.step.max(1.0), ..scale }
    }

    /// How far along the scale a value is, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.least) / (self.most - self.least)).clamp(0.0, 1.0)
    }

    /// The ticks and their labels.
    pub fn ticks(self) -> Vec<(f64, String)> {
        let decimals = (-libm::log10(self.step) - 1e-6).ceil().max(0.0) as usize;
        let steps = (self.least / self.step).round() as i64..=(self.most / self.step).round() as i64;
        steps.map(|n| n as f64 * self.step).map(|value| (value, decimal(value, decimals))).collect()
    }
}

/// A number with a proper minus sign, unless it rounds to 0.
pub fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    match value {
        _ if value.is_nan() => "NA".into(),
        ..0.0 if digits.contains(|digit| !matches!(digit, '0' | '.')) => format!("−{digits}"),
        _ => digits,
    }
}

/// An area with a scale along each side.
#[derive(Clone, Copy)]
pub struct Plot {
    pub area: Area,
    pub x: Scale,
    pub y: Scale,
}

impl Plot {
    pub fn at(self, x: f64, y: f64) -> Point {
        let area = self.area;
        [area.x + self.x.share(x) * area.width, area.bottom() - self.y.share(y) * area.height]
    }

    /// Draws both axes, which take 40 units below the area and 50 to its left.
    pub fn axes(self, canvas: &mut Canvas, x_title: &str, y_title: &str) {
        let area = self.area;
        for (value, label) in self.y.ticks() {
            let [x, y] = self.at(self.x.least, value);
            canvas.line(&[[x, y], [area.right(), y]], Pen::new(FAINT, 0.8));
            canvas.line(&[[x - 4.0, y], [x, y]], THIN);
            canvas.text([x - 7.0, y], &label, SMALL.end());
        }
        canvas.line(&[[area.x, area.y], [area.x, area.bottom()]], THIN);
        canvas.text(
            [area.x - 40.0, area.centre()[1]],
            &BODY.fit(y_title, area.height + 30.0),
            BODY.middle().upright(),
        );
        self.x_axis(canvas, x_title);
    }

    pub fn x_axis(self, canvas: &mut Canvas, title: &str) {
        let (area, ticks) = (self.area, self.x.ticks());
        let room = area.width / (ticks.len() as f64 - 1.0);
        let every =
            ((SMALL.widest(ticks.iter().map(|tick| &tick.1), area.width) + 4.0) / room).ceil() as usize;
        for (n, (value, label)) in ticks.iter().enumerate() {
            let [x, y] = self.at(*value, self.y.least);
            canvas.line(&[[x, y], [x, y + 4.0]], THIN);
            if n % every.max(1) == 0 {
                canvas.text([x, y + 12.0], label, SMALL.middle());
            }
        }
        canvas.line(&[[area.x, area.bottom()], [area.right(), area.bottom()]], THIN);
        canvas.text(
            [area.centre()[0], area.bottom() + 30.0],
            &BODY.fit(title, area.width + 40.0),
            BODY.middle(),
        );
    }

    pub fn heading(self, canvas: &mut Canvas, text: &str) {
        canvas.text([self.area.x, self.area.y - 14.0], &HEADING.fit(text, self.area.width), HEADING);
    }

    /// A guide from the top to the bottom.
    pub fn vertical(self, canvas: &mut Canvas, x: f64) {
        canvas.line(&[self.at(x, self.y.least), self.at(x, self.y.most)], GUIDE);
    }

    pub fn diagonal(self, canvas: &mut Canvas) {
        canvas.line(&[self.at(self.x.least, self.y.least), self.at(self.x.most, self.y.most)], GUIDE);
    }
}

/// The areas of `count` plots in rows, with room for axes and headings, and the size of them all.
pub fn panels(count: usize, [width, height]: Point, across: usize) -> (Vec<Area>, Point) {
    let (across, cell) = (across.min(count).max(1), [width + 72.0, height + 78.0]);
    let area = |n: usize| {
        Area::new(56.0 + (n % across) as f64 * cell[0], 30.0 + (n / across) as f64 * cell[1], width, height)
    };
    ((0..count).map(area).collect(), [across as f64 * cell[0], count.div_ceil(across) as f64 * cell[1]])
}
