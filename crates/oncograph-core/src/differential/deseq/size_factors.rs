//! Each sample's depth: the median over genes of its count divided by the gene's geometric mean.
//!
//! Only genes without a zero take part. If there are none, all do, with their positive counts (DESeq2's `poscounts`).

use rayon::prelude::*;

use crate::kernel::elementwise::{ln, map_rows};
use crate::stats::{dot, mean, quantile};
use crate::{Result, ensure};

/// Eight samples share a cache line of each row.
const BLOCK: usize = 8;

pub(super) fn of(counts: &[Vec<f64>]) -> Result<Vec<f64>> {
    let n = counts[0].len();
    let complete: Vec<&Vec<f64>> = counts.par_iter().filter(|row| !row.contains(&0.0)).collect();
    let positive_only = complete.is_empty();
    let rows = if positive_only { counts.iter().collect() } else { complete };
    let shares = vec![1.0 / n as f64; n];
    let inverse_mean = |row: &&Vec<f64>| {
        let [logs] = map_rows(
            [row],
            #[inline(always)]
            |[count]| [ln(count.max(1.0))],
        );
        (-dot(&logs, &shares)).exp()
    };
    let inverse_means: Vec<f64> = rows.par_iter().map(inverse_mean).collect();
    let mut logs = vec![0.0; n];
    logs.par_chunks_mut(BLOCK).enumerate().for_each(|(block, medians)| {
        let mut ratios = [(); BLOCK].map(|()| Vec::with_capacity(rows.len()));
        for (row, inverse) in rows.iter().zip(&inverse_means) {
            let cells = ratios.iter_mut().zip(&row[block * BLOCK..]);
            cells.filter(|(_, count)| **count > 0.0).for_each(|(ratios, count)| ratios.push(count * inverse));
        }
        for (median, ratios) in medians.iter_mut().zip(&ratios) {
            let [mut logs] = map_rows(
                [ratios],
                #[inline(always)]
                |[ratio]| [ln(ratio)],
            );
            *median = quantile(&mut logs, 0.5);
        }
    });
    ensure!(
        logs.iter().all(|log| log.is_finite()),
        "a sample has no counts in any tested gene, so DESeq2 cannot tell its depth; remove it, or use ⟨test⟩ t"
    );
    let centre = if positive_only { mean(&logs) } else { 0.0 };
    Ok(logs.iter().map(|log| (log - centre).exp()).collect())
}
