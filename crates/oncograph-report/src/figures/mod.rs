//! The figures of a report, each as SVG, PNG and PDF with the table that it shows.
//!
//! Figures draw saved tables and test nothing themselves. Each file draws one kind, in the one `style`.

mod comparisons;
mod curves;
mod export;
mod flow;
mod gene_networks;
mod intervals;
mod layout;
mod network_view;
mod overlap;
mod pathway_bars;
mod patient_maps;
mod rows;
mod style;
mod survival;
#[cfg(test)]
mod tests;
mod volcano;

use oncograph_core::data::Table;
use rayon::prelude::*;

pub use self::network_view::{NetworkView, ViewEdge, ViewNode};
use self::style::canvas::{Area, Canvas, Point};
use self::style::colour::ORANGE;
use self::style::font::BODY;
use crate::Results;

/// A finished figure.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure {
    /// The stem of its files' names. It holds none of the user's text.
    pub name: String,
    /// The analysis whose section shows it.
    pub command: String,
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
struct Request<'a> {
    results: &'a Results,
    command: &'a str,
    with_patients: bool,
}

/// A figure before it is named and marked.
struct Drawing {
    title: String,
    caption: String,
    canvas: Canvas,
    size: Point,
    source: Table,
}

type Painter = fn(Request) -> Option<Drawing>;

/// Each figure's command, name and painter, in the order of the report.
const FIGURES: &[(&str, &str, Painter)] = &[
    ("check", "patient_flow", flow::patient_flow),
    ("differential", "volcano", volcano::volcano),
    ("differential", "forest", comparisons::features),
    ("pathways", "top_pathways", pathway_bars::tested),
    ("pathways", "activity", patient_maps::activity),
    ("pathways", "pathway_patients", patient_maps::pathway_genes),
    ("evaluate", "models", comparisons::models),
    ("evaluate", "gains", comparisons::gains),
    ("evaluate", "contributions", comparisons::contributions),
    ("evaluate", "kaplan_meier", survival::kaplan_meier),
    ("evaluate", "calibration", curves::calibration),
    ("evaluate", "overlap", overlap::simpson),
    ("evaluate", "pathway_network", gene_networks::pathway_network),
    ("predict", "external_kaplan_meier", survival::kaplan_meier),
    ("predict", "external_calibration", curves::calibration),
    ("networks", "group_network", gene_networks::group_network),
    ("networks", "enrichment", pathway_bars::enriched),
    ("propagate", "roc", curves::roc),
    ("classify", "classifiers", comparisons::classifiers),
    ("subtypes", "subtype_stability", curves::stability),
    ("subtypes", "subtype_kaplan_meier", survival::kaplan_meier),
];

/// Draws every figure whose tables are there. Without `with_patients`, neither a figure nor its source shows
/// anything of a single patient.
pub fn draw(results: &Results, with_patients: bool) -> Vec<Figure> {
    let figure = |&(command, name, paint): &(&str, &str, Painter)| {
        let mut drawing = paint(Request { results, command, with_patients })?;
        if rows::rows_where(results, command, "metrics", |row| row.text("protocol") == "published").is_some()
        {
            drawing.mark_as_published();
        }
        let Drawing { title, caption, canvas, size, source } = drawing;
        let svg = canvas.finish(size, &title);
        Some(Figure { name: name.into(), command: command.into(), title, caption, svg, source })
    };
    FIGURES.par_iter().filter_map(figure).collect()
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
