//! The one style of all figures: a canvas that writes SVG, with its font, colours, axes and labels.

pub mod axes;
pub mod canvas;
pub mod colour;
pub mod font;
pub mod labels;
pub mod legend;
