//! Saved results to figures and one HTML page. Nothing is recomputed: all starts from [`Results`].

pub mod figures;
mod load;
mod results;

pub use results::{Results, Saved};
