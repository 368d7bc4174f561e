//! Predictive models, folds and metrics.

pub mod folds;
pub mod metrics;
pub mod regression;
pub mod selection;
