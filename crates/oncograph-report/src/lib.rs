//! Results to figures and one HTML page. Nothing is recomputed: all starts from the typed tables and statements.

mod catalogue;
mod figures;
mod page;
mod report;

pub use figures::Figure;
pub use report::{draw, report};
