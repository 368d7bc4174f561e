//! Pathway activity by a directed random walk (Kim et al. 2018).
//!
//! [`Omics`] holds the layers and the prior knowledge, and has learned nothing. [`GeneStatistics`] is all that is
//! learned from some training samples: scalings and gene tests, and from them the walk's [`Weights`] and each
//! pathway's [`ActivityFormula`], which then score any sample. [`cross_fitted`] repeats that over folds and
//! [`permuted_statistics`] over shuffled outcomes, and [`predict_fold`] compares the paper's [`Model`]s.

mod activity;
mod description;
mod formula;
mod gene_statistics;
mod models;
mod omics;
mod permutation;
mod prediction;
mod rewiring;
mod score;
mod stability;
#[cfg(test)]
mod tests;
mod weights;

pub use activity::{Scorer, WalkScore};
pub use description::{GeneNetwork, HUB_DEGREE, NetworkGene};
pub use formula::ActivityFormula;
pub use gene_statistics::{GeneStatistics, GeneTests, LayerStatistics, SIGNIFICANT};
pub use models::{Candidate, Model};
pub use omics::{Feature, Knowledge, Measures, Member, Omics, OmicsLayer};
pub use permutation::{PathwayTests, PermutedBatch, permuted_statistics};
pub use prediction::{FoldPrediction, Protocol, predict_fold};
pub use score::{Activities, PathwayScore, ScoreModel, cross_fitted};
pub use stability::Stability;
pub use weights::{Links, WalkSettings, Weights};
