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

pub use select::{MAX_PAIRS, Pair, pairs_above, top_pairs};
pub use unit_rows::{Scale, UnitRows};
