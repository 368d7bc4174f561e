//! Every p and q on real data under its null. The tests print the rows of the table in `docs/calibration.md`.

mod compare;
mod genes;
pub mod harness;
mod networks;
mod pathways;
mod prediction;
mod propagate;
