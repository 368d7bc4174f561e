//! How well models predict patients that they have not seen.

mod ablation;
pub mod classification;
mod cross_validation;
mod metrics;
mod performance;
mod risk_groups;

pub use ablation::{DefaultModel, FoldAblation, Part};
pub use cross_validation::{CrossValidation, Fold, Search, Shuffle};
pub use metrics::{Metric, bootstrap, horizon_name, measure};
pub use performance::Performance;
pub use risk_groups::{GroupCurve, RiskGroups};
