//! The edge kernel: every edge of every patient, reduced to totals for each edge and degrees for each gene.
//!
//! A patient's deviation a in a gene gives c = 1/√(1 + a²) and A = a·c, and an edge of reference correlation r
//! becomes r′ = r·cᵢ·cⱼ + Aᵢ·Aⱼ. Patients go through in tiles, one to a thread, and edges in blocks of genes that
//! fit the cache. Totals are integers, so the order in which the tiles finish does not matter.

use std::sync::Mutex;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::{Observer, Result, ensure};

/// Patients in a tile.
const TILE: usize = 64;
/// Edges whose totals share a lock.
const BATCH: usize = 2048;
/// The first genes of a block of edges stay in the last-level cache, and the second genes in the one before.
const GENE_BLOCK: (u32, u32) = (4096, 640);
/// One word holds three counts of this many bits: those of the three [`MARKS`].
const COUNT_BITS: u32 = 21;
const MAX_COUNT: usize = (1 << COUNT_BITS) - 1;
/// Within a tile, a word has a field of 16 bits for each of this many patients, so that degrees take little cache.
const FIELDS: usize = 4;
/// 1 in each field.
const ONES: u64 = 0x0001_0001_0001_0001;
/// A field's marks for a patient's edge, with room to count 16 of each: it changed, downwards, to below zero.
const MARKS: [u64; 3] = [1, 1 << 5, 1 << 10];
/// The unit of the summed changes.
const QUANTUM: f64 = 1.0 / (1u64 << 41) as f64;
const UNPOISONED: &str = "no thread panics while it holds the totals";

/// Two genes and their correlation in the reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge {
    /// The rows of the two genes.
    pub genes: [u32; 2],
    /// The correlation.
    pub r: f64,
    /// The least |r′ − r| that counts as a change; above 0.
    pub least_change: f64,
}

/// One edge over the patients who have both of its genes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    /// The sum of |r′| − |r|.
    pub delta: f64,
    /// Patients in whom it changed, kept its sign and grew.
    pub gained: u32,
    /// Patients in whom it changed, kept its sign and shrank.
    pub lost: u32,
    /// Patients in whom it changed its sign.
    pub reversed: u32,
}

/// A deviation's factors c and A.
#[inline(always)]
pub fn factors(deviation: f64) -> (f64, f64) {
    let shrink = 1.0 / (1.0 + deviation * deviation).sqrt();
    (shrink, deviation * shrink)
}

/// Each edge's totals, and for each gene and patient the number of edges that changed.
///
/// `deviations` is genes × `patients`, as are the degrees; where a deviation is NaN, so is the degree.
pub fn sweep(
    edges: &[Edge],
    deviations: &[f64],
    patients: usize,
    observer: &dyn Observer,
) -> Result<(Vec<Totals>, Vec<f64>)> {
    let genes = deviations.len() / patients;
    ensure!(genes.max(patients) <= MAX_COUNT, "networks are limited to {MAX_COUNT} genes and patients");
    if genes > usize::from(u16::MAX) {
        let mut links = vec![0; genes];
        edges.iter().flat_map(|edge| edge.genes).for_each(|gene| links[gene as usize] += 1);
        ensure!(links.iter().all(|&n| n <= u32::from(u16::MAX)), "a gene is limited to {} edges", u16::MAX);
    }
    let order = cache_order(edges, genes);
    let ordered: Vec<Edge> = order.par_iter().map(|&edge| edges[edge]).collect();
    let sums: Vec<Mutex<Vec<Sum>>> =
        ordered.par_chunks(BATCH).map(|batch| Mutex::new(vec![Sum::default(); batch.len()])).collect();

    let mut degrees = vec![0.0; deviations.len()];
    let mut columns: Vec<Vec<&mut [f64]>> = (0..patients.div_ceil(TILE)).map(|_| Vec::new()).collect();
    for row in degrees.chunks_mut(patients) {
        columns.iter_mut().zip(row.chunks_mut(TILE)).for_each(|(column, cells)| column.push(cells));
    }
    observer.begin("Scoring each patient's edges", columns.len());
    let queue = Mutex::new(columns.into_iter().enumerate());
    let next = || queue.lock().expect(UNPOISONED).next();
    // One worker for each thread, so that a tile's memory is allocated once.
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let mut tile = Vec::new();
        while let Some((number, degrees)) = next() {
            tile.resize(genes, GeneTile::EMPTY);
            let (first, edges, tile) = (number * TILE, &ordered[..], &mut tile[..]);
            Arch::new().dispatch(Pass { edges, sums: &sums, deviations, patients, first, tile, degrees });
            observer.advance(1)?;
        }
        Ok(())
    })?;

    let mut totals = vec![Totals::default(); edges.len()];
    let sums = sums.into_iter().flat_map(|batch| batch.into_inner().expect(UNPOISONED));
    for ((sum, &position), edge) in sums.zip(&order).zip(&ordered) {
        let [changed, down, reversed] =
            [0, 1, 2].map(|k| (sum.marks >> (k * COUNT_BITS)) as u32 & MAX_COUNT as u32);
        let (gained, lost) = (changed - down, down - reversed);
        // A correlation of exactly 0 has no sign to reverse.
        let (gained, reversed) = if edge.r == 0.0 { (gained + reversed, 0) } else { (gained, reversed) };
        totals[position] = Totals { delta: sum.delta as f64 * QUANTUM, gained, lost, reversed };
    }
    Ok((totals, degrees))
}

/// The positions of the edges, block by block and otherwise in their own order.
fn cache_order(edges: &[Edge], genes: usize) -> Vec<usize> {
    let across = genes.div_ceil(GENE_BLOCK.1 as usize);
    let mut blocks = vec![Vec::new(); genes.div_ceil(GENE_BLOCK.0 as usize) * across];
    for (position, Edge { genes: [a, b], .. }) in edges.iter().enumerate() {
        blocks[(a / GENE_BLOCK.0) as usize * across + (b / GENE_BLOCK.1) as usize].push(position);
    }
    blocks.concat()
}

/// Adds up a tile's fields into three counts of [`COUNT_BITS`].
#[inline(always)]
fn count_marks(fields: u64) -> u64 {
    let count = |mark: u64| ((fields / mark) & (31 * ONES)).wrapping_mul(ONES) >> 48;
    count(MARKS[0]) | count(MARKS[1]) << COUNT_BITS | count(MARKS[2]) << (2 * COUNT_BITS)
}

#[derive(Clone, Copy, Default)]
struct Sum {
    delta: i64,
    marks: u64,
}

/// One gene in one tile of patients. Spare places hold c = 1 and A = 0, which change no edge.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct GeneTile {
    shrink: [f64; TILE],
    shift: [f64; TILE],
    degrees: [u64; TILE / FIELDS],
}

impl GeneTile {
    const EMPTY: Self = Self { shrink: [1.0; TILE], shift: [0.0; TILE], degrees: [0; TILE / FIELDS] };
}

/// All edges over the tile of patients that starts at `first`.
struct Pass<'a> {
    edges: &'a [Edge],
    sums: &'a [Mutex<Vec<Sum>>],
    deviations: &'a [f64],
    patients: usize,
    first: usize,
    tile: &'a mut [GeneTile],
    degrees: Vec<&'a mut [f64]>,
}

impl WithSimd for Pass<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let width = TILE.min(self.patients - self.first);
        let mut gaps = false;
        for (gene, row) in self.tile.iter_mut().zip(self.deviations.chunks(self.patients)) {
            *gene = GeneTile::EMPTY;
            for (k, &deviation) in row[self.first..][..width].iter().enumerate() {
                (gene.shrink[k], gene.shift[k]) = factors(deviation);
                gaps |= deviation.is_nan();
            }
        }
        let lanes = S::F64_LANES;
        let mut batch = [Sum::default(); BATCH];
        for (edges, sums) in self.edges.chunks(BATCH).zip(self.sums) {
            for (edge, sum) in edges.iter().zip(&mut batch) {
                let genes = self.tile.get_disjoint_mut(edge.genes.map(|gene| gene as usize));
                let genes = genes.expect("an edge joins two different genes of the matrix");
                *sum = if gaps || width < TILE {
                    score::<S, true>(simd, edge, genes, width.div_ceil(FIELDS * lanes))
                } else {
                    score::<S, false>(simd, edge, genes, TILE / FIELDS / lanes)
                };
            }
            for (total, sum) in sums.lock().expect(UNPOISONED).iter_mut().zip(&batch) {
                total.delta += sum.delta;
                total.marks += count_marks(sum.marks);
            }
        }
        for (gene, degrees) in self.tile.iter().zip(self.degrees) {
            let mut counts = [0.0; TILE];
            for (k, count) in counts.iter_mut().enumerate() {
                let word = gene.degrees[k / lanes / FIELDS * lanes + k % lanes];
                // Adding 0·c carries a missing value over.
                *count = f64::from((word >> (16 * (k / lanes % FIELDS))) as u16) + 0.0 * gene.shrink[k];
            }
            degrees.copy_from_slice(&counts[..width]);
        }
    }
}

/// One edge over `groups` of [`FIELDS`] vectors of patients. With x = r′·sign(r), each class is a range of x.
#[inline(always)]
fn score<S: Simd, const GAPS: bool>(simd: S, edge: &Edge, [i, j]: [&mut GeneTile; 2], groups: usize) -> Sum {
    let size = edge.r.abs();
    let (r, sign) = (simd.splat_f64s(size), simd.splat_f64s(1f64.copysign(edge.r)));
    let (high, low) = (simd.splat_f64s(size + edge.least_change), simd.splat_f64s(size - edge.least_change));
    let (zero, none) = (simd.splat_f64s(0.0), simd.splat_u64s(0));
    let (ci, cj) = (S::as_simd_f64s(&i.shrink).0, S::as_simd_f64s(&j.shrink).0);
    let (ai, aj) = (S::as_simd_f64s(&i.shift).0, S::as_simd_f64s(&j.shift).0);
    let (di, dj) = (S::as_mut_simd_u64s(&mut i.degrees).0, S::as_mut_simd_u64s(&mut j.degrees).0);
    let (mut sizes, mut marks) = (zero, none);
    for group in 0..groups {
        let (mut own_sizes, mut own_marks) = ([zero; FIELDS], none);
        for (field, own_size) in own_sizes.iter_mut().enumerate() {
            let k = group * FIELDS + field;
            let kept = simd.mul_f64s(r, simd.mul_f64s(ci[k], cj[k]));
            let mut x = simd.mul_add_e_f64s(sign, simd.mul_f64s(ai[k], aj[k]), kept);
            if GAPS {
                x = simd.select_f64s(simd.equal_f64s(x, x), x, r);
            }
            let gained = simd.splat_u64s(MARKS[0] << (16 * field));
            let lost = simd.splat_u64s((MARKS[0] | MARKS[1]) << (16 * field));
            let reversed = simd.splat_u64s((MARKS[0] | MARKS[1] | MARKS[2]) << (16 * field));
            let up = simd.select_u64s(simd.greater_than_or_equal_f64s(x, high), gained, none);
            let down = simd.select_u64s(simd.less_than_f64s(x, zero), reversed, lost);
            own_marks =
                simd.or_u64s(own_marks, simd.select_u64s(simd.less_than_or_equal_f64s(x, low), down, up));
            *own_size = simd.abs_f64s(x);
        }
        let [a, b, c, d] = own_sizes;
        sizes = simd.add_f64s(sizes, simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)));
        marks = simd.add_u64s(marks, own_marks);
        let changed = simd.and_u64s(own_marks, simd.splat_u64s(ONES));
        di[group] = simd.add_u64s(di[group], changed);
        dj[group] = simd.add_u64s(dj[group], changed);
    }
    let delta = simd.reduce_sum_f64s(sizes) - size * (groups * FIELDS * S::F64_LANES) as f64;
    let marks = bytemuck::cast_slice::<_, u64>(std::slice::from_ref(&marks)).iter().sum();
    // Beside 1.5·2⁵² a number is rounded to a whole one, which the low bits then hold.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    Sum { delta: (delta / QUANTUM + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64, marks }
}
