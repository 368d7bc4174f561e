//! Results to figures and one HTML page. Nothing is recomputed: all starts from the typed tables and statements.

pub mod figures;
mod page;
mod report;

pub use report::report;
