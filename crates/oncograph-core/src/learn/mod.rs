//! Predictive models, folds and metrics.

pub mod autoencoder;
pub mod baseline;
pub mod distances;
pub mod folds;
pub mod metrics;
pub mod regression;
pub mod ridge;
pub mod selection;
pub mod stacking;
pub mod survival_metrics;
pub mod svm;
