//! What every way of scoring pathways in single samples has in common. None of it knows of a graph.

use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::learn::folds::Split;
use crate::{Observer, Result};

/// For each pathway, then each contrast of the outcome: every sample's score, or `None` if it has none.
pub type Activities = Vec<Vec<Option<Vec<f64>>>>;

/// A way to score pathways, with the data that it may learn from.
pub trait PathwayScore {
    /// What it learns.
    type Model: ScoreModel;

    /// Learns from the `training` samples alone.
    fn fit(&self, training: &[usize]) -> Result<Self::Model>;
}

/// A fitted [`PathwayScore`].
pub trait ScoreModel {
    /// Scores each sample from its own values, in layers that have the features of training.
    fn apply(&self, layers: &[&BlockedMatrix]) -> Activities;
}

/// Scores each split's test samples by a model that did not see them. A pathway that has no score in one fold is 0
/// there. Advances `observer` by one step a split.
pub fn cross_fitted(
    score: &impl PathwayScore,
    layers: &[&BlockedMatrix],
    splits: &[Split],
    observer: &dyn Observer,
) -> Result<Activities> {
    let mut activities = Activities::new();
    for split in splits {
        let fitted = score.fit(&split.training)?.apply(layers);
        activities.resize_with(fitted.len(), || vec![None; fitted[0].len()]);
        for (kept, fitted) in activities.iter_mut().flatten().zip(fitted.iter().flatten()) {
            if let Some(fitted) = fitted {
                let kept = kept.get_or_insert_with(|| vec![0.0; fitted.len()]);
                split.test.iter().for_each(|&sample| kept[sample] = fitted[sample]);
            }
        }
        observer.advance(1)?;
    }
    Ok(activities)
}
