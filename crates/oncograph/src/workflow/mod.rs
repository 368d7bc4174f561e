//! One function for each command. Workflows only put calls in order: check, compute, tabulate, summarise.
//!
//! Each takes a [`Cohort`](crate::Cohort), its options and a [`Job`](crate::Job), and refuses bad input before
//! any long computation.

mod check;
mod classify;
mod compare;
mod correlate;
mod cost;
mod demo;
mod design;
mod differential;
mod edges;
mod enrichment;
mod evaluate;
mod features;
#[cfg(feature = "fetch")]
mod fetch;
mod gene_test;
mod graph_tables;
mod inspect;
mod matching;
mod networks;
mod pathway_genes;
mod pathway_patients;
mod pathways;
mod predict;
mod propagate;
mod risk;
mod run;
mod scoring;
mod shards;
mod stored;
mod subtypes;
mod train;

pub use check::{CheckOptions, check};
pub use classify::{Classifier, ClassifyOptions, classify};
pub use compare::compare;
pub use correlate::{CorrelateOptions, correlate};
pub use demo::demo;
pub use design::WalkOptions;
pub use differential::{DifferentialOptions, differential};
pub use edges::{EdgeOptions, EdgeQuery, edges};
pub use evaluate::{EvaluateOptions, Protocol, evaluate};
#[cfg(feature = "fetch")]
pub use fetch::{CohortLayer, FetchOptions, fetch};
pub use gene_test::GeneTest;
pub use inspect::{ConvertOptions, ReadOptions, convert, inspect};
pub use networks::{Background, NetworkMethod, NetworkOptions, into_networks, networks};
pub use pathways::{PathwayOptions, pathways};
pub use predict::{Model, PredictOptions, predict, read_model};
pub use propagate::{PropagateOptions, PropagationOptions, propagate};
pub use run::{RunOptions, run};
pub use shards::{Divisible, Shard, Shards, merge, shard};
pub use stored::open_networks;
pub use subtypes::{SubtypeOptions, subtypes};
pub use train::{TrainOptions, train};
