//! A p-value that holds on real data, and the measurement of how well it does. Both are this project's.
//!
//! Expression has heavier tails than the [`ExactTest`] assumes. So each reference sample is scored against the
//! others, those |Q| are pooled over the edges, and p is the larger of the exact p and the pooled tail
//! (k + 1)/(m + 1). The samples that set the tail meet it by construction, so it is measured on others: the
//! reference is split, one part sets the correlations and the tail, and the rest are scored as patients.

use rayon::prelude::*;

use super::{ExactTest, Networks, Reference};
use crate::Result;
use crate::kernel::correlation::UnitRows;
use crate::kernel::edge::{Edge, ROUNDING, Term, factors};
use crate::kernel::lanes::vectorised;
use crate::random::Seed;

/// The most values of |Q| that are pooled for the test, and in each split of the reference.
const POOLED: usize = 1 << 21;
const POOLED_IN_SPLIT: usize = 1 << 17;
const FOLDS: usize = 5;
const REPEATS: usize = 2;

/// Q, from the correlation with the patient and their A in each gene.
#[inline(always)]
pub(super) fn statistic(r: f64, a: f64, b: f64) -> f64 {
    let unexplained = 1.0 - r * r;
    // Two genes on one line, and the patient on it too: Q is 0/0, and nothing has changed.
    if unexplained < ROUNDING { 0.0 } else { (2.0 * a * b - r * (a * a + b * b)) / unexplained }
}

/// The test of the edges of one [`Networks`].
#[derive(Debug, Clone, PartialEq)]
pub struct EdgeTest {
    exact: ExactTest,
    /// The reference's own |Q|, ascending.
    pooled: Vec<f32>,
}

impl EdgeTest {
    /// The exact and the calibrated p-value of a statistic Q; NaN if that is.
    pub(super) fn p(&self, statistic: f64) -> (f64, f64) {
        let (exact, size) = (self.exact.p(statistic), statistic.abs() as f32);
        // A sample of the reference counts itself, however its two computations round.
        let above = self.pooled.len()
            - self.pooled.partition_point(|&other| other < size * (1.0 - 4.0 * f32::EPSILON));
        let tail = (above + 1) as f64 / (self.pooled.len() + 1) as f64;
        (exact, if tail > exact { tail } else { exact })
    }
}

/// The share of edges that the test flags in reference samples which took no part in it.
#[derive(Debug, Clone, PartialEq)]
pub struct Calibration {
    /// For each split and each of [`Self::LEVELS`], the share flagged by the calibrated p and by the exact p.
    pub flagged: Vec<[[f64; 2]; 3]>,
    /// The standard error of an edge's correlation, by the jackknife over the splits.
    pub r_error: f64,
}

impl Calibration {
    /// The nominal rates.
    pub const LEVELS: [f64; 3] = [0.05, 0.01, 0.001];
    /// The smallest reference that can be split.
    pub const MIN_SAMPLES: usize = Reference::MIN_SAMPLES + 2;
}

impl Networks {
    /// The test for this reference and these edges.
    pub fn test(&self) -> EdgeTest {
        let rows = self.reference().rows();
        let mut pooled = pooled_statistics(rows, &self.sample_edges(POOLED.div_ceil(rows.width())));
        pooled.par_sort_unstable_by_key(|size| size.to_bits());
        let is_member = self.coefficients()[0].is_member();
        EdgeTest { exact: ExactTest::new(rows.width() - usize::from(is_member)), pooled }
    }

    /// Measures the test by cross-validation within the reference, unless that is too small.
    pub fn calibration(&self, seed: Seed) -> Result<Option<Calibration>> {
        let n = self.reference().samples().len();
        if n < Calibration::MIN_SAMPLES {
            return Ok(None);
        }
        let edges = self.sample_edges(POOLED_IN_SPLIT.div_ceil(n));
        let mut genes: Vec<u32> = edges.iter().flat_map(|edge| edge.genes).collect();
        genes.sort_unstable();
        genes.dedup();
        let renumber = |edge: &Edge| Edge {
            genes: edge.genes.map(|gene| genes.partition_point(|&other| other < gene) as u32),
            ..*edge
        };
        let edges: Vec<Edge> = edges.iter().map(renumber).collect();
        let rows: Vec<&[f64]> =
            genes.iter().map(|&gene| self.reference().rows().row(gene as usize)).collect();
        let tests = [n / FOLDS, n.div_ceil(FOLDS)].map(|left_out| ExactTest::new(n - left_out));
        let split = |number: usize| {
            let (order, fold) = (seed.branch("calibration", number / FOLDS).permutation(n), number % FOLDS);
            let (first, end) = (fold * n / FOLDS, (fold + 1) * n / FOLDS);
            let training = [&order[..first], &order[end..]].concat();
            measure(&rows, &edges, &training, &order[first..end], &tests[end - first - n / FOLDS])
        };
        let splits = (0..FOLDS * REPEATS).into_par_iter().map(split).collect::<Result<Vec<_>>>()?;
        let r_error = (splits.iter().map(|(_, variance)| variance).sum::<f64>() / splits.len() as f64).sqrt();
        Ok(Some(Calibration { flagged: splits.into_iter().map(|(flagged, _)| flagged).collect(), r_error }))
    }
}

/// |Q| of each sample against the others, on each edge where those vary.
fn pooled_statistics(rows: &UnitRows, edges: &[Edge]) -> Vec<f32> {
    let stretch = (rows.width() as f64 / (rows.width() as f64 - 1.0)).sqrt();
    let left_out = Term { scale: 0.0, pull: -1.0 };
    let mut pooled = vec![0.0; edges.len() * rows.width()];
    pooled.par_chunks_mut(rows.width()).zip(edges).for_each(|(out, edge)| {
        let [x, y] = edge.genes.map(|gene| rows.row(gene as usize));
        vectorised(
            #[inline(always)]
            || {
                for ((size, x), y) in out.iter_mut().zip(x).zip(y) {
                    let (a, b) = (stretch * x, stretch * y);
                    let varies = left_out.keeps(a) & left_out.keeps(b);
                    *size = if varies { statistic(edge.r, a, b).abs() as f32 } else { f32::NAN };
                }
            },
        );
    });
    pooled.retain(|size| !size.is_nan());
    pooled
}

/// One split's shares flagged, and its estimate of the variance of a correlation.
fn measure(
    rows: &[&[f64]],
    edges: &[Edge],
    training: &[usize],
    left_out: &[usize],
    exact: &ExactTest,
) -> Result<([[f64; 2]; 3], f64)> {
    let mut values = Vec::with_capacity(rows.len() * training.len());
    rows.iter().for_each(|row| values.extend(training.iter().map(|&sample| row[sample])));
    let (units, scales) = UnitRows::new(values, training.len())?;
    let (mut kept, mut squares) = (Vec::new(), 0.0);
    for edge in edges.iter().filter(|edge| edge.genes.iter().all(|&gene| scales[gene as usize].length > 0.0))
    {
        let r = units.correlation(edge.genes[0] as usize, edge.genes[1] as usize);
        squares += (r - edge.r).powi(2);
        kept.push(Edge { r, ..*edge });
    }
    let n = training.len() as f64;
    let mut sizes = Vec::new();
    for edge in &kept {
        let [x, y] = edge.genes.map(|gene| {
            let (row, scale) = (rows[gene as usize], scales[gene as usize]);
            let factor = (n / (n + 1.0)).sqrt() / scale.length;
            left_out.iter().map(move |&sample| factors((row[sample] - scale.mean) * factor))
        });
        sizes.extend(x.zip(y).map(|((ci, a), (cj, b))| statistic(edge.r * ci * cj + a * b, a, b).abs()));
    }
    let mut pooled = pooled_statistics(&units, &kept);
    let count = pooled.len();
    let flagged = Calibration::LEVELS.map(|level| {
        // With this many pooled values at or above it, a |Q| is no longer flagged.
        let too_many = (level * (count + 1) as f64) as usize;
        let mut bound = f64::INFINITY;
        if too_many > 0 {
            let nth = pooled.select_nth_unstable_by_key(too_many - 1, |size| !size.to_bits());
            bound = f64::from(*nth.1);
            pooled.truncate(too_many);
        }
        let critical = exact.critical(level);
        let share =
            |least: f64| sizes.iter().filter(|&&size| size > least).count() as f64 / sizes.len() as f64;
        [share(bound.max(critical)), share(critical)]
    });
    Ok((flagged, squares / kept.len() as f64 * n / left_out.len() as f64))
}
