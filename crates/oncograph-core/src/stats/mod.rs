//! Distributions, likelihoods and statistical tests.

mod agreement;
mod basis;
pub mod cox;
pub mod cox_batch;
pub mod deseq;
pub mod differential;
#[cfg(test)]
mod differential_tests;
mod distribution;
mod enrichment;
pub mod identity;
pub mod likelihood;
pub mod limma;
mod linkage;
pub mod logistic;
pub mod rare;
#[cfg(test)]
mod rare_tests;
mod saddlepoint;
pub mod safeguards;
pub mod screen;
mod summary;
pub mod survival;
mod tail;

pub use agreement::{descending, simpson, spearman, top_overlap};
pub use basis::Basis;
pub use distribution::{chi_square_p, correlation_p, f_p, normal_p, t_95, t_p};
pub use enrichment::enrichment_p;
pub use linkage::{Dendrogram, Merge};
pub use summary::{add_scaled, ascending, benjamini_hochberg, mean, median, quantile, variance};
pub use tail::permutation_p;

use crate::kernel::linalg::dot;
