//! Pearson correlations among all pairs of rows, without ever holding the full matrix.
//!
//! Rows are centred and scaled to length 1, so that a correlation is a dot product. A single-precision screen
//! rules out the pairs that provably cannot reach the threshold, and every other pair gets its double-precision
//! product. The result is therefore that of the plain computation, whichever way the screen went.

mod axes;
mod screen;
mod select;
#[cfg(test)]
mod tests;
mod unit_rows;

pub use select::{MAX_PAIRS, pairs_above, top_pairs};
pub use unit_rows::{Scale, UnitRows};

/// Two rows and their correlation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    /// The earlier row.
    pub a: u32,
    /// The later row.
    pub b: u32,
    /// Pearson's r.
    pub r: f64,
}
