//! The default model of survival or class, and the one form in which any model is stored and applied.
//!
//! Each layer gives blocks of features: its own, its pathway activities, and its patient-network degrees. Each block
//! has a ridge regression beside the unpenalised covariates. Inner folds choose the penalties and then mix the
//! blocks with the covariates' own model, once for each combination of layers that a patient may have. Activities
//! are rebuilt in each inner fold, so that the mixture sees them only where they did not see the outcome.
//!
//! The result is linear in the blocks' features, and so holds weights and no patient's data.

mod apply;
mod attribution;
mod coverage;
mod features;
mod fit;
mod model;
mod network;
#[cfg(test)]
mod tests;

pub use apply::{Applied, LEAST_COVERAGE};
pub use attribution::Explanation;
pub use coverage::{DriftLimits, LEAST_WEIGHT, MissingValues};
pub use features::Drift;
pub use fit::{MOST_LAYERS, RiskLayer};
pub use model::{Activity, Block, LayerModel, RiskModel, Source};
pub use network::{NetworkModel, Normals};
