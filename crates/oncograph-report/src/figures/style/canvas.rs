//! Shapes and text as SVG. There are no ids or style sheets, so that many figures can stand in one page.

use std::collections::BTreeMap;

use super::colour::{INK, Ramp, WHITE};
use super::font::{FAMILIES, Font};

/// The width of a figure across a page.
pub const WIDTH: f64 = 720.0;

pub type Point = [f64; 2];

/// A rectangle.
#[derive(Clone, Copy)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f64,
    pub dashed: bool,
    pub opacity: f64,
}

pub const THIN: Pen = Pen::new(INK, 0.8);

impl Pen {
    pub const fn new(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashed: false, opacity: 1.0 }
    }

    pub const fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    fn attributes(self) -> String {
        let dashes = if self.dashed { r#" stroke-dasharray="4 3""# } else { "" };
        let opacity =
            if self.opacity < 1.0 { format!(r#" stroke-opacity="{}""#, self.opacity) } else { "".into() };
        format!(r#"stroke="{}" stroke-width="{:.1}"{dashes}{opacity}"#, self.colour, self.width)
    }
}

/// A drawing. Whatever has a missing coordinate is left out.
#[derive(Default)]
pub struct Canvas {
    body: String,
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|value| value.is_finite())
}

fn path(points: &[Point]) -> String {
    let mut steps: Vec<String> =
        points.iter().filter(|point| is_finite(point)).map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
    steps.dedup();
    if steps.len() < 2 { String::new() } else { format!("M{}", steps.join("L")) }
}

/// Text that XML reads as text. It cannot hold control characters at all.
fn escaped(text: &str) -> String {
    let text =
        text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

impl Canvas {
    fn path(&mut self, data: &str, attributes: &str) {
        if !data.is_empty() {
            self.body += &format!("<path d=\"{data}\" {attributes}/>\n");
        }
    }

    pub fn line(&mut self, points: &[Point], pen: Pen) {
        self.path(&path(points), &format!(r#"fill="none" {}"#, pen.attributes()));
    }

    /// Many separate straight lines.
    pub fn segments(&mut self, ends: impl IntoIterator<Item = [Point; 2]>, pen: Pen) {
        let data: String = ends.into_iter().map(|ends| path(&ends)).collect();
        self.path(&data, &format!(r#"fill="none" {}"#, pen.attributes()));
    }

    pub fn polygon(&mut self, points: &[Point], fill: &str, opacity: f64) {
        self.path(&path(points), &format!(r#"fill="{fill}" fill-opacity="{opacity}""#));
    }

    pub fn rectangle(&mut self, area: Area, fill: &str, opacity: f64) {
        self.polygon(&corners(area), fill, opacity);
    }

    pub fn outline(&mut self, area: Area, pen: Pen) {
        self.line(&corners(area), pen);
    }

    pub fn circle(&mut self, at @ [x, y]: Point, radius: f64, fill: &str, rim: Pen) {
        if is_finite(&at) && radius.is_finite() {
            let rim = rim.attributes();
            self.body +=
                &format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius:.1}\" fill=\"{fill}\" {rim}/>\n");
        }
    }

    /// Many dots of the pen's width.
    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let data: String =
            points.into_iter().filter(is_finite).map(|[x, y]| format!("M{x:.1} {y:.1}h.1")).collect();
        self.path(&data, &format!(r#"fill="none" stroke-linecap="round" {}"#, pen.attributes()));
    }

    /// Fills an area with rows of coloured cells.
    pub fn cells(&mut self, area: Area, rows: &[Vec<f64>], ramp: Ramp) {
        let mut paths: BTreeMap<String, String> = BTreeMap::new();
        let height = area.height / rows.len() as f64;
        for (row, values) in rows.iter().enumerate() {
            let colours: Vec<String> = values.iter().map(|&value| ramp.at(value)).collect();
            let (mut x, y) = (area.x, area.y + row as f64 * height);
            for run in colours.chunk_by(|a, b| a == b) {
                let right = x + area.width * run.len() as f64 / values.len() as f64;
                *paths.entry(run[0].clone()).or_default() +=
                    &format!("M{x:.1} {y:.1}H{right:.1}V{:.1}H{x:.1}z", y + height);
                x = right;
            }
        }
        for (colour, data) in paths {
            self.path(&data, &format!(r#"fill="{colour}" shape-rendering="crispEdges""#));
        }
    }

    /// Text whose letters are centred on the point, across the direction of reading.
    pub fn text(&mut self, at @ [x, y]: Point, text: &str, font: Font) {
        if !is_finite(&at) || text.is_empty() {
            return;
        }
        let Font { size, colour, anchor, .. } = font;
        let place = match font.upright {
            true => format!(r#"transform="translate({:.1} {y:.1}) rotate(-90)""#, x + 0.35 * size),
            false => format!(r#"x="{x:.1}" y="{:.1}""#, y + 0.35 * size),
        };
        self.body += &format!(
            "<text {place} font-size=\"{size}\" fill=\"{colour}\" text-anchor=\"{anchor}\">{}</text>\n",
            escaped(text)
        );
    }

    /// Moves all that is drawn so far down.
    pub fn lower(&mut self, by: f64) {
        self.body = format!("<g transform=\"translate(0 {by})\">\n{}</g>\n", self.body);
    }

    /// The SVG file.
    pub fn finish(self, size: Point, title: &str) -> String {
        let ([width, height], title) = (size.map(f64::ceil), escaped(title));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" aria-label=\"{title}\" font-family=\"{FAMILIES}\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"{WHITE}\"/>\n{}</svg>\n",
            self.body
        )
    }
}

fn corners(area: Area) -> [Point; 5] {
    let (Area { x, y, .. }, right, bottom) = (area, area.right(), area.bottom());
    [[x, y], [right, y], [right, bottom], [x, bottom], [x, y]]
}
