//! Distributions, likelihoods and statistical tests.

mod basis;
pub mod cox;
mod distribution;
pub mod likelihood;
pub mod logistic;
pub mod screen;
mod summary;
mod tail;

pub use basis::Basis;
pub use distribution::{correlation_p, f_p, normal_p, t_95, t_p};
pub use summary::{add_scaled, ascending, benjamini_hochberg, mean, median, quantile, variance};
pub use tail::permutation_p;

use crate::kernel::linalg::dot;
