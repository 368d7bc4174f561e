//! Turning a matrix whose samples are in rows.

use oncograph_core::data::Matrix;
use rayon::prelude::*;

use crate::Result;

/// The matrix with its rows as columns.
pub fn transposed(matrix: Matrix) -> Result<Matrix> {
    /// Rows of the result that are filled together, so that each line of the cache is read once.
    const BAND: usize = 16;
    let (rows, columns, old) = matrix.into_parts();
    crate::memory::require("turning a matrix", old.len() * 8)?;
    let mut values = vec![0.0; old.len()];
    values.par_chunks_mut(BAND * rows.len().max(1)).enumerate().for_each(|(band, values)| {
        for (at, row) in old.chunks(columns.len()).enumerate() {
            let targets = values[at..].iter_mut().step_by(rows.len());
            targets.zip(&row[band * BAND..]).for_each(|(target, value)| *target = *value);
        }
    });
    Matrix::new(columns, rows, values)
}
