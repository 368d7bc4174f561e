//! From raw layers to comparable values.

mod depth;
pub mod duplicates;
pub mod failures;
mod filter;
mod probes;
pub mod sample_swaps;
mod scale;
mod scaler;
mod segments;

pub use depth::{check_counts, uneven_depth};
pub use filter::{Filter, Unusable, Zero, fill_with_medians, fill_with_sample_medians};
pub use probes::GeneProbes;
pub use scale::{Range, Scale, count_factors, log_transform, raw_counts, upper_quartiles, whole_counts};
pub use scaler::standardise_panel;
pub use segments::{Segments, Span};
