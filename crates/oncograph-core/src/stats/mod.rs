//! Distributions, likelihoods and statistical tests.

mod agreement;
mod basis;
pub mod cox;
pub mod cox_batch;
mod distribution;
mod enrichment;
pub mod likelihood;
mod linkage;
pub mod logistic;
pub mod rare;
mod saddlepoint;
mod standardise;
mod summary;
pub mod survival;
mod tail;
pub mod univariate;

pub use agreement::{simpson, spearman, top_overlap};
pub use basis::Basis;
pub use distribution::{chi_square_p, correlation_p, f_p, normal_p, t_95, t_p};
pub use enrichment::enrichment_p;
pub use linkage::{Dendrogram, Merge};
pub use standardise::{Scaling, fill_with_median, rank, standardise};
pub use summary::{
    add_scaled, ascending, ascending_then_missing, benjamini_hochberg, descending, mean, median,
    present_mean, quantile, strongest, variance,
};
pub use tail::permutation_p;

pub(crate) use crate::kernel::linalg::dot;
