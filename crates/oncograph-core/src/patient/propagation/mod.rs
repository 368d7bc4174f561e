//! Multi-omics propagation (Lee et al. 2020, Eq. 3–8, all reconstructed from the paper's text).
//!
//! [`Network::fit`] learns one graph of all layers from training samples. [`Network::scores`] spreads any number of
//! seed sets over it, [`Network::left_out_scores`] scores each seed without itself, and [`Network::test`] compares
//! every gene with what random seeds of the same degrees give it. [`PatientRanking`] ranks the genes for each patient.
//!
//! [`Omics`] gives each gene one number for all layers. Seeds and scores are positions in [`Network::genes`].

mod correlations;
mod groups;
mod network;
mod omics;
mod patients;
mod regression;
mod regulators;
mod scores;
mod significance;
#[cfg(test)]
mod tests;

pub use network::Network;
pub use omics::{Layer, Omics};
pub use patients::{PatientRanking, RankedGene, changed_genes};
pub use scores::{SEED_SHARE, TOP_SHARE, top_share};
pub use significance::{DegreeBins, GeneTests};
