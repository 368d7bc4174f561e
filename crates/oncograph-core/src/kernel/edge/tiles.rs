//! A list of edges over all patients. Patients go through in tiles, one to a thread, and edges in blocks of genes
//! that fit the cache. Totals are integers, so the order in which the tiles finish does not matter.

use crate::kernel::cache::prefetch;
use std::sync::Mutex;

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::{Edge, Totals};
use crate::{Observer, Result, ensure};

/// Patients in a tile.
pub(super) const TILE: usize = 64;
/// Edges whose totals share a lock.
const BATCH: usize = 2048;
/// Edges are taken in blocks of this many second genes, which stay in the cache while the first genes pass by.
const GENE_BLOCK: usize = 2048;
/// An edge's genes are asked for this many edges before they are needed.
const AHEAD: usize = 4;
/// One word holds three counts of this many bits: the edge changed, downwards, and to the other sign.
pub(super) const COUNT_BITS: u32 = 21;
const MAX_COUNT: usize = (1 << COUNT_BITS) - 1;
/// The unit of the summed weights.
pub(super) const QUANTUM: f64 = 1.0 / (1u64 << 41) as f64;
pub(super) const UNPOISONED: &str = "no thread panics while it holds the totals";

#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    pub delta: i64,
    pub marks: u64,
}

/// A method's arithmetic on one tile of patients.
pub(super) trait Scorer {
    /// One gene's factors and degrees.
    type Gene: Copy;
    const EMPTY: Self::Gene;

    /// Fills in an empty gene, and tells whether any patient lacks it.
    fn load(&self, gene: &mut Self::Gene, deviations: &[f64]) -> bool;
    /// One edge over the first `width` patients. It adds to the genes' degrees.
    fn score<S: Simd>(
        &self,
        simd: S,
        edge: &Edge,
        genes: [&mut Self::Gene; 2],
        width: usize,
        has_missing: bool,
    ) -> Sum;
    /// The marks of a [`Sum`] as three counts of [`COUNT_BITS`].
    fn counts(marks: u64) -> u64;
    fn degrees<S: Simd>(gene: &Self::Gene) -> [f64; TILE];
}

/// `scorer` is given the first patient of each tile.
pub(super) fn sweep<M: Scorer>(
    edges: &[Edge],
    deviations: &[f64],
    patients: usize,
    scorer: impl Fn(usize) -> M + Sync,
    observer: &dyn Observer,
) -> Result<(Vec<Totals>, Vec<f64>)> {
    let genes = deviations.len() / patients;
    ensure!(genes.max(patients) <= MAX_COUNT, "networks are limited to {MAX_COUNT} genes and patients");
    let ((ordered, places), mut degrees) =
        rayon::join(|| cache_order(edges, genes), || vec![0.0; deviations.len()]);
    let sums: Vec<Mutex<Vec<Sum>>> =
        ordered.par_chunks(BATCH).map(|batch| Mutex::new(vec![Sum::default(); batch.len()])).collect();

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
            tile.resize(genes, M::EMPTY);
            let (first, edges, tile, sums) = (number * TILE, &ordered[..], &mut tile[..], &sums[..]);
            let scorer = scorer(first);
            Arch::new().dispatch(Pass { scorer, edges, sums, deviations, patients, first, tile, degrees });
            observer.advance(1)?;
        }
        Ok(())
    })?;

    let sums: Vec<Vec<Sum>> = sums.into_iter().map(|batch| batch.into_inner().expect(UNPOISONED)).collect();
    let totals = |(edge, &place): (&Edge, &usize)| {
        let sum = sums[place / BATCH][place % BATCH];
        let [changed, down, reversed] =
            [0, 1, 2].map(|k| (sum.marks >> (k * COUNT_BITS)) as u32 & MAX_COUNT as u32);
        let (gained, lost) = (changed - down, down - reversed);
        // A correlation of exactly 0 has no sign to reverse.
        let (gained, reversed) = if edge.r == 0.0 { (gained + reversed, 0) } else { (gained, reversed) };
        Totals { delta: sum.delta as f64 * QUANTUM, gained, lost, reversed }
    };
    Ok((edges.par_iter().zip(&places).map(totals).collect(), degrees))
}

/// The edges block by block and otherwise in their own order, and each one's place among those.
fn cache_order(edges: &[Edge], genes: usize) -> (Vec<Edge>, Vec<usize>) {
    let block = |edge: &Edge| edge.genes[1] as usize / GENE_BLOCK;
    let mut next = vec![0; genes.div_ceil(GENE_BLOCK) + 1];
    edges.iter().for_each(|edge| next[block(edge) + 1] += 1);
    (1..next.len()).for_each(|block| next[block] += next[block - 1]);
    let mut ordered: Vec<Edge> = edges.par_iter().copied().collect();
    let place = |edge: &Edge| {
        let place = next[block(edge)];
        (ordered[place], next[block(edge)]) = (*edge, place + 1);
        place
    };
    let places = edges.iter().map(place).collect();
    (ordered, places)
}

/// All edges over the tile of patients that starts at `first`.
struct Pass<'a, M: Scorer> {
    scorer: M,
    edges: &'a [Edge],
    sums: &'a [Mutex<Vec<Sum>>],
    deviations: &'a [f64],
    patients: usize,
    first: usize,
    tile: &'a mut [M::Gene],
    degrees: Vec<&'a mut [f64]>,
}

impl<M: Scorer> WithSimd for Pass<'_, M> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let width = TILE.min(self.patients - self.first);
        let mut has_missing = false;
        for (number, (gene, row)) in
            self.tile.iter_mut().zip(self.deviations.chunks(self.patients)).enumerate()
        {
            let coming = self.deviations.get((number + 2 * AHEAD) * self.patients + self.first..);
            coming.and_then(<[f64]>::first_chunk::<TILE>).inspect(|values| prefetch(*values));
            *gene = M::EMPTY;
            has_missing |= self.scorer.load(gene, &row[self.first..][..width]);
        }
        let mut batch = [Sum::default(); BATCH];
        for (edges, sums) in self.edges.chunks(BATCH).zip(self.sums) {
            for (k, (edge, sum)) in edges.iter().zip(&mut batch).enumerate() {
                if let Some([before, coming]) = edges.get(k + AHEAD..).and_then(<[Edge]>::first_chunk) {
                    if coming.genes[0] != before.genes[0] {
                        prefetch(&self.tile[coming.genes[0] as usize]);
                    }
                    prefetch(&self.tile[coming.genes[1] as usize]);
                }
                let genes = self.tile.get_disjoint_mut(edge.genes.map(|gene| gene as usize));
                let genes = genes.expect("an edge joins two different genes of the matrix");
                *sum = self.scorer.score(simd, edge, genes, width, has_missing);
            }
            for (total, sum) in sums.lock().expect(UNPOISONED).iter_mut().zip(&batch) {
                total.delta += sum.delta;
                total.marks += M::counts(sum.marks);
            }
        }
        for (gene, degrees) in self.tile.iter().zip(self.degrees) {
            degrees.copy_from_slice(&M::degrees::<S>(gene)[..width]);
        }
    }
}
