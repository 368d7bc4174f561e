//! Pathway activity by a directed random walk (Kim et al. 2018).
//!
//! [`Omics`] holds the layers and the prior knowledge, and has learned nothing. [`Evidence`] is all that is
//! learned from some training samples: scalings and gene tests, and from them the walk's [`Weights`] and each
//! pathway's [`Signature`], which then score any sample. [`cross_fitted`] repeats that over folds and
//! [`permuted_statistics`] over shuffled outcomes, and [`predict_fold`] compares the paper's [`Model`]s.

mod activity;
mod description;
mod evidence;
mod models;
mod omics;
mod permutation;
mod prediction;
mod rewiring;
mod signature;
mod stability;
#[cfg(test)]
mod tests;
mod weights;

pub use activity::{Activities, Scorer, cross_fitted};
pub use description::{GeneNetwork, HUB_DEGREE, NetworkGene};
pub use evidence::{Evidence, GeneTests, LayerEvidence};
pub use models::{Candidate, Model};
pub use omics::{Feature, Knowledge, Measures, Member, Omics, OmicsLayer};
pub use permutation::{PathwayTests, PermutedBatch, permuted_statistics};
pub use prediction::{FoldPrediction, Protocol, predict_fold};
pub use signature::{SIGNIFICANT, Signature};
pub use stability::Stability;
pub use weights::{Links, WalkSettings, Weights};
