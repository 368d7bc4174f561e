//! One function for each command. Workflows only put calls in order: check, compute, tabulate, summarise.
//!
//! Each takes a [`Cohort`](crate::Cohort), its options and a [`Job`](crate::Job), and refuses bad input before
//! any long computation.

mod correlate;
mod edges;
mod graph_tables;
mod networks;

pub use correlate::{CorrelateOptions, correlate};
pub use edges::{EdgeOptions, EdgeQuery, edges};
pub use networks::{Background, NetworkMethod, NetworkOptions, networks};
