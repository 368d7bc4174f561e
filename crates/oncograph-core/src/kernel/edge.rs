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
const GENE_BLOCK: (u32, u32) = (2048, 256);
/// One word holds three counts of this many bits: gained, lost and reversed.
const COUNT_BITS: u32 = 21;
const MAX_COUNT: usize = (1 << COUNT_BITS) - 1;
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
        let [gained, lost, reversed] = unpack(sum.classes);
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

#[inline(always)]
fn unpack(classes: u64) -> [u32; 3] {
    let field = |k: u32| (classes >> (k * COUNT_BITS)) as u32 & MAX_COUNT as u32;
    [field(0), field(1), field(2)]
}

#[derive(Clone, Copy, Default)]
struct Sum {
    delta: i64,
    classes: u64,
}

/// One gene in one tile of patients. Spare places hold c = 1 and A = 0, which change no edge.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct GeneTile {
    shrink: [f64; TILE],
    shift: [f64; TILE],
    classes: [u64; TILE],
}

impl GeneTile {
    const EMPTY: Self = Self { shrink: [1.0; TILE], shift: [0.0; TILE], classes: [0; TILE] };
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
        let vectors = width.div_ceil(S::F64_LANES);
        let mut batch = [Sum::default(); BATCH];
        for (edges, sums) in self.edges.chunks(BATCH).zip(self.sums) {
            for (edge, sum) in edges.iter().zip(&mut batch) {
                let genes = self.tile.get_disjoint_mut(edge.genes.map(|gene| gene as usize));
                let genes = genes.expect("an edge joins two different genes of the matrix");
                *sum = if gaps || width < TILE {
                    score::<S, true>(simd, edge, genes, vectors)
                } else {
                    score::<S, false>(simd, edge, genes, TILE / S::F64_LANES)
                };
            }
            for (total, sum) in sums.lock().expect(UNPOISONED).iter_mut().zip(&batch) {
                total.delta += sum.delta;
                total.classes += sum.classes;
            }
        }
        for (gene, degrees) in self.tile.iter().zip(self.degrees) {
            for ((degree, &classes), shrink) in degrees.iter_mut().zip(&gene.classes).zip(&gene.shrink) {
                let [gained, lost, reversed] = unpack(classes);
                *degree = if shrink.is_nan() { f64::NAN } else { f64::from(gained + lost + reversed) };
            }
        }
    }
}

/// One edge over one tile. With x = r′·sign(r), each class is a range of x.
#[inline(always)]
fn score<S: Simd, const GAPS: bool>(simd: S, edge: &Edge, [i, j]: [&mut GeneTile; 2], vectors: usize) -> Sum {
    let size = edge.r.abs();
    let (r, sign) = (simd.splat_f64s(size), simd.splat_f64s(1f64.copysign(edge.r)));
    let (high, low) = (simd.splat_f64s(size + edge.least_change), simd.splat_f64s(size - edge.least_change));
    let (zero, none) = (simd.splat_f64s(0.0), simd.splat_u64s(0));
    let (gained, lost) = (simd.splat_u64s(1), simd.splat_u64s(1 << COUNT_BITS));
    let reversed = simd.splat_u64s(1 << (2 * COUNT_BITS));
    let (ci, cj) = (S::as_simd_f64s(&i.shrink).0, S::as_simd_f64s(&j.shrink).0);
    let (ai, aj) = (S::as_simd_f64s(&i.shift).0, S::as_simd_f64s(&j.shift).0);
    let (di, dj) = (S::as_mut_simd_u64s(&mut i.classes).0, S::as_mut_simd_u64s(&mut j.classes).0);
    let (mut sizes, mut classes) = (zero, none);
    for k in 0..vectors {
        let kept = simd.mul_f64s(r, simd.mul_f64s(ci[k], cj[k]));
        let mut x = simd.mul_add_e_f64s(sign, simd.mul_f64s(ai[k], aj[k]), kept);
        if GAPS {
            x = simd.select_f64s(simd.equal_f64s(x, x), x, r);
        }
        let up = simd.select_u64s(simd.greater_than_or_equal_f64s(x, high), gained, none);
        let down = simd.select_u64s(simd.less_than_f64s(x, zero), reversed, lost);
        let class = simd.select_u64s(simd.less_than_or_equal_f64s(x, low), down, up);
        sizes = simd.add_f64s(sizes, simd.abs_f64s(x));
        classes = simd.add_u64s(classes, class);
        di[k] = simd.add_u64s(di[k], class);
        dj[k] = simd.add_u64s(dj[k], class);
    }
    let delta = simd.reduce_sum_f64s(sizes) - size * (vectors * S::F64_LANES) as f64;
    let classes = bytemuck::cast_slice::<_, u64>(std::slice::from_ref(&classes)).iter().sum();
    Sum { delta: (delta / QUANTUM) as i64, classes }
}
