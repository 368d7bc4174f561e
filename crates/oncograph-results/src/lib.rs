//! What analyses give, as types: the [`tables`] with the meaning of each column, what was [said](statements) of them,
//! and the [`Manifest`] that says how they were made. [`Results`] holds all three, fresh or loaded from a folder.

mod kind;
mod load;
mod manifest;
mod methods;
mod results;
pub mod schema;
pub mod statements;
pub mod tables;

pub use kind::Kind;
pub use manifest::{InputFile, MANIFEST, Manifest, Whole, is_within};
pub use methods::{Methods, Parameter, Work};
pub use results::Results;

/// The name of the report in a folder of results.
pub const PAGE: &str = "report.html";
/// The name of its folder of figures.
pub const FIGURES: &str = "figures";
