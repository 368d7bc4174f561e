//! Saved results to figures and one HTML page. Nothing is recomputed: all starts from [`Results`].

pub mod figures;
mod load;
mod page;
mod report;
mod results;

pub use report::{FIGURES, PAGE, report};
pub use results::{Results, Saved};
