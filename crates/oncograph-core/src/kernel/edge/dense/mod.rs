//! Every pair of genes in every patient, in single precision, streamed into degrees and the strongest edges.
//!
//! The pairs go through in square blocks, one to a thread. A block's sums are rounded to a fixed grid before they
//! join the totals, where they then add up exactly, so the order in which the blocks finish does not matter.

mod block;
mod factors;

use std::sync::Mutex;

use pulp::Arch;
use rayon::prelude::*;

use self::block::{Block, Scratch};
use self::factors::{Factors, GROUP};
use super::EdgeCoefficients;
use super::tiles::UNPOISONED;
use crate::kernel::correlation::UnitRows;
use crate::kernel::lanes::vectorised;
use crate::{Observer, Result};

/// Genes on a side of a block.
const SIDE: usize = 512;
/// Adding this and taking it away again rounds to a multiple of 2⁻²⁶.
const ROUNDER: f64 = (3u64 << 25) as f64;

/// The patients and how their edges are weighed.
#[derive(Clone, Copy)]
pub struct Patients<'a> {
    /// The standardised reference.
    pub reference: &'a UnitRows,
    /// Its genes × patients.
    pub deviations: &'a [f64],
    /// One for each patient.
    pub coefficients: &'a [EdgeCoefficients],
    /// Whether the coefficients give r′ − r, from which come the paper's ΔPCC and degrees that count changed edges.
    pub counts_changes: bool,
}

/// What is left of all pairs among some genes, which are numbered in the order in which they were given.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    /// Genes × patients; NaN where the patient lacks the gene.
    pub degrees: Vec<f64>,
    /// For each gene, the sum over its edges of their mean weight.
    pub weights: Vec<f64>,
    /// The pairs with the greatest absolute mean weight, in the order of their genes.
    pub strongest: Vec<[u32; 2]>,
}

/// An edge's strength as bits, inverted so that the strongest sorts first, and its genes.
type Candidate = (u32, [u32; 2]);

/// Goes through all pairs of `genes`, and keeps the `keep` strongest. It advances by [`blocks`] steps.
pub fn sweep(patients: Patients, genes: &[usize], keep: usize, observer: &dyn Observer) -> Result<Summary> {
    let (factors, width) = (Factors::new(patients, genes), patients.coefficients.len());
    let (mut degrees, mut weights) = (vec![0.0; genes.len() * width], vec![0.0; genes.len()]);
    let totals: Vec<_> =
        degrees.chunks_mut(SIDE * width).zip(weights.chunks_mut(SIDE)).map(Mutex::new).collect();
    let sides = totals.len();
    // The half-empty blocks of the diagonal come last, to even out the threads.
    let places =
        (0..sides).flat_map(|a| (a + 1..sides).map(move |b| [a, b])).chain((0..sides).map(|a| [a, a]));
    let queue = Mutex::new(places);
    let next = || queue.lock().expect(UNPOISONED).next();

    let work = |_| {
        let (mut scratch, mut best, mut weakest) = (Scratch::default(), Vec::<Candidate>::new(), u32::MAX);
        while let Some(place) = next() {
            let [rows, columns] = place.map(|side| side * SIDE..genes.len().min((side + 1) * SIDE));
            let block = Block {
                factors: &factors,
                rows: rows.clone(),
                columns: columns.clone(),
                scratch: &mut scratch,
            };
            Arch::new().dispatch(block);

            let mut sums = [[0.0; SIDE]; 2];
            for (a, means) in rows.clone().zip(scratch.means.chunks(columns.len())) {
                let [across, down] = &mut sums;
                vectorised(|| down.iter_mut().zip(means).for_each(|(sum, &mean)| *sum += f64::from(mean)));
                for (part, first) in means.chunks(64).zip(columns.clone().step_by(64)) {
                    let (sum, strongest) = vectorised(
                        #[inline(always)]
                        || sum_and_strongest(part),
                    );
                    across[a - rows.start] += sum;
                    if keep > 0 && !strongest <= weakest {
                        let edges = part
                            .iter()
                            .zip(first..)
                            .map(|(mean, b)| (!mean.abs().to_bits(), [a as u32, b as u32]));
                        best.extend(edges.filter(|&(rank, [a, b])| rank <= weakest && a < b));
                    }
                }
                if best.len() > keep.saturating_mul(2) {
                    weakest = best.select_nth_unstable(keep - 1).1.0;
                    best.truncate(keep);
                }
            }
            for (end, (side, sums)) in place.into_iter().zip(sums).enumerate() {
                let (degrees, weights) = &mut *totals[side].lock().expect(UNPOISONED);
                weights.iter_mut().zip(sums).for_each(|(total, sum)| *total += on_grid(sum));
                for (gene, row) in degrees.chunks_mut(width).enumerate() {
                    let (first, lanes) = (gene / GROUP * GROUP * factors.padded, factors.lanes);
                    let block_sums =
                        scratch.degrees[end].get()[first + gene % GROUP * lanes..].chunks(GROUP * lanes);
                    vectorised(
                        #[inline(always)]
                        || {
                            for (totals, sums) in row.chunks_mut(lanes).zip(block_sums) {
                                totals
                                    .iter_mut()
                                    .zip(sums)
                                    .for_each(|(total, &sum)| *total += on_grid(sum.into()));
                            }
                        },
                    );
                }
            }
            observer.advance(1)?;
        }
        Ok(best)
    };
    let workers = rayon::current_num_threads().min(blocks(genes.len()));
    let mut best = (0..workers).into_par_iter().map(work).collect::<Result<Vec<_>>>()?.concat();
    drop(totals);

    best.sort_unstable();
    let mut strongest: Vec<[u32; 2]> = best.iter().take(keep).map(|&(_, genes)| genes).collect();
    strongest.sort_unstable();
    degrees.par_chunks_mut(width).zip(genes).for_each(|(row, gene)| {
        let cells =
            row.iter_mut().zip(patients.coefficients.iter().zip(&patients.deviations[gene * width..]));
        cells
            .filter(|(_, (formula, deviation))| !formula.perturbed.keeps(**deviation))
            .for_each(|(cell, _)| *cell = f64::NAN);
    });
    Ok(Summary { degrees, weights, strongest })
}

/// The number of blocks that the pairs of so many genes make.
pub fn blocks(genes: usize) -> usize {
    genes.div_ceil(SIDE) * (genes.div_ceil(SIDE) + 1) / 2
}

#[inline(always)]
fn on_grid(sum: f64) -> f64 {
    (sum + ROUNDER) - ROUNDER
}

/// The sum of some means, and the bits of the greatest in size.
#[inline(always)]
fn sum_and_strongest(means: &[f32]) -> (f64, u32) {
    let mut sums = [0.0; 8];
    for part in means.chunks(sums.len()) {
        sums.iter_mut().zip(part).for_each(|(sum, &mean)| *sum += f64::from(mean));
    }
    (sums.iter().sum(), means.iter().fold(0, |most, mean| most.max(mean.abs().to_bits())))
}
