//! The tuned loops. Each has a naive twin in its tests.

pub mod blocked_matrix;
pub(crate) mod cache;
pub mod cholesky;
pub mod correlation;
pub mod diffusion;
pub mod edge;
pub mod elementwise;
pub mod gram;
pub mod lanes;
pub mod linalg;
#[cfg(test)]
pub(crate) mod naive;
mod real;
mod tasks;
pub mod walk;

pub use real::Real;
pub use tasks::one_for_each_thread;
