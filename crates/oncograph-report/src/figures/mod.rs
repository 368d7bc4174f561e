//! The figures of a report, each as SVG, PNG and PDF with the table that it shows.
//!
//! Figures draw tables and test nothing themselves. Each file draws one kind, in the one `style`.

pub mod comparisons;
pub mod curves;
mod export;
pub mod flow;
pub mod gene_networks;
mod intervals;
mod layout;
mod network_view;
pub mod overlap;
pub mod pathway_bars;
pub mod patient_maps;
mod rows;
mod style;
pub mod survival;
#[cfg(test)]
mod tests;
pub mod volcano;

use oncograph_core::data::Table;
use oncograph_results::schema::{Row, Rows};
use oncograph_results::statements::Audience;
use oncograph_results::tables::EvaluateTables;
use oncograph_results::{Kind, Methods, Results};
use rayon::prelude::*;

pub use self::network_view::{NetworkView, ViewEdge};
use self::style::canvas::{Area, Canvas, Point};
use self::style::colour::ORANGE;
use self::style::font::BODY;

/// A finished figure.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// The stem of its files' names. It holds none of the user's text.
    pub name: String,
    /// The analysis whose section shows it.
    pub analysis: Kind,
    /// Plain text, as is the caption.
    pub title: String,
    /// What it shows and how to read it.
    pub caption: String,
    /// An `<svg>` element, which is also a whole file.
    pub svg: String,
    /// The numbers that it shows.
    pub source: Table,
}

/// What a figure is drawn from.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    whole: &'a Results,
    /// Those of the figure's analysis.
    part: &'a Results,
    kind: Kind,
    methods: &'a Methods,
    audience: Audience,
}

impl<'a> Request<'a> {
    /// The analysis's table of such rows, if it has any and the audience may see them.
    fn rows<R: Row + 'static>(self) -> Option<&'a Rows<R>> {
        self.audience.admit(self.part.rows()?)
    }
}

/// A figure before it is named and marked.
pub struct Drawing {
    title: String,
    caption: String,
    canvas: Canvas,
    size: Point,
    source: Table,
}

pub type Painter = fn(Request) -> Option<Drawing>;

/// Draws those of each analysis's `painters` whose tables are there.
pub fn draw(
    whole: &Results,
    methods: &Methods,
    audience: Audience,
    painters: fn(Kind) -> &'static [(&'static str, Painter)],
) -> Vec<Figure> {
    let requests = whole
        .all()
        .filter_map(|part| Some(Request { whole, part, kind: part.manifest.kind()?, methods, audience }));
    let wanted: Vec<_> = requests
        .flat_map(|request| painters(request.kind).iter().map(move |&(name, paint)| (request, name, paint)))
        .collect();
    let figure = |&(request, name, paint): &(Request, &str, Painter)| {
        let mut drawing = paint(request)?;
        if request.part.of().is_some_and(EvaluateTables::leaks) {
            drawing.mark_as_published();
        }
        let Drawing { title, caption, canvas, size, source } = drawing;
        let svg = canvas.finish(size, &title);
        Some(Figure { name: name.into(), analysis: request.kind, title, caption, svg, source })
    };
    wanted.par_iter().filter_map(figure).collect()
}

impl Drawing {
    /// The mark is in the picture, because pictures travel without their captions.
    fn mark_as_published(&mut self) {
        let warning = "Published protocol: test patients informed the model. Optimistic.";
        self.canvas.lower(22.0);
        self.size[1] += 22.0;
        self.canvas.rectangle(Area::new(0.0, 0.0, self.size[0], 20.0), ORANGE, 0.3);
        self.canvas.text([8.0, 10.0], warning, BODY);
        self.caption = format!("{warning} {}", self.caption);
    }
}
