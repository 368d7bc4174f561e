//! Predictive models, folds and metrics.

pub mod autoencoder;
pub mod folds;
pub mod metrics;
pub mod regression;
pub mod selection;
pub mod svm;
