//! Folds that the user gives in clinical columns.

use oncograph_core::data::Response;
use oncograph_core::learn::folds::Split;
use oncograph_core::learn::metrics::can_be_scored;
use oncograph_core::{Result, ensure};

use crate::analyses::shared::pathway_inputs::PathwayInputs;

/// One repeat for each column, whose values name the folds.
pub(super) fn given_splits(
    inputs: &PathwayInputs,
    response: &Response,
    columns: &[String],
) -> Result<Vec<Split>> {
    let mut splits = Vec::new();
    for (repeat, column) in columns.iter().enumerate() {
        let (levels, folds) = inputs.cohort.clinical_levels(column, &inputs.selection.used)?;
        let folds: Vec<usize> = folds.into_iter().flatten().collect();
        ensure!(
            levels.len() >= 2,
            "the column `{column}` puts all patients in one fold; give ⟨split_by⟩ a column with at least two values"
        );
        for samples in response.by_patient() {
            ensure!(
                samples.iter().all(|&sample| folds[sample] == folds[samples[0]]),
                "the column `{column}` puts samples of {} in different folds, which would leak; give each patient one fold",
                inputs.cohort.samples[inputs.selection.used[samples[0]]].patient
            );
        }
        let of_column = Split::from_assignment(repeat, &folds);
        ensure!(
            of_column.iter().any(|split| can_be_scored(&response.outcome.subset(&split.test))),
            "no fold of the column `{column}` has patients with different outcomes to compare; give ⟨split_by⟩ a column with larger, mixed folds"
        );
        splits.extend(of_column);
    }
    Ok(splits)
}
