//! The tuned loops. Each has a naive twin in its tests.

pub mod linalg;
