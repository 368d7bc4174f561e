//! The paper's method on a tile of patients: ΔPCC, its classes, and degrees that count changed edges.

use pulp::Simd;

use super::tiles::{COUNT_BITS, QUANTUM, Scorer, Sum, TILE};
use super::{Edge, factors};
use crate::{Result, ensure};

/// Within a tile, a word has a field of 16 bits for each of this many patients, so that degrees take little cache.
const FIELDS: usize = 4;
/// 1 in each field.
const ONES: u64 = 0x0001_0001_0001_0001;
/// A field's marks for a patient's edge, with room to count 16 of each: it changed, downwards, to below zero.
const MARKS: [u64; 3] = [1, 1 << 5, 1 << 10];

/// Refuses a gene with more edges than a field can count.
pub(super) fn check_links(edges: &[Edge], genes: usize) -> Result<()> {
    if genes > usize::from(u16::MAX) {
        let mut links = vec![0; genes];
        edges.iter().flat_map(|edge| edge.genes).for_each(|gene| links[gene as usize] += 1);
        ensure!(links.iter().all(|&n| n <= u32::from(u16::MAX)), "a gene is limited to {} edges", u16::MAX);
    }
    Ok(())
}

pub(super) struct Changes;

/// One gene in one tile of patients. Spare places hold c = 1 and A = 0, which change no edge.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Gene {
    shrink: [f64; TILE],
    shift: [f64; TILE],
    degrees: [u64; TILE / FIELDS],
}

impl Scorer for Changes {
    type Gene = Gene;

    const EMPTY: Gene = Gene { shrink: [1.0; TILE], shift: [0.0; TILE], degrees: [0; TILE / FIELDS] };

    #[inline(always)]
    fn load(&self, gene: &mut Gene, deviations: &[f64]) -> bool {
        let mut has_missing = false;
        for ((shrink, shift), &deviation) in gene.shrink.iter_mut().zip(&mut gene.shift).zip(deviations) {
            (*shrink, *shift) = factors(deviation);
            has_missing |= deviation.is_nan();
        }
        has_missing
    }

    #[inline(always)]
    fn score<S: Simd>(
        &self,
        simd: S,
        edge: &Edge,
        genes: [&mut Gene; 2],
        width: usize,
        has_missing: bool,
    ) -> Sum {
        if has_missing || width < TILE {
            score::<S, true>(simd, edge, genes, width.div_ceil(FIELDS * S::F64_LANES))
        } else {
            score::<S, false>(simd, edge, genes, TILE / FIELDS / S::F64_LANES)
        }
    }

    #[inline(always)]
    fn counts(fields: u64) -> u64 {
        let count = |mark: u64| ((fields / mark) & (31 * ONES)).wrapping_mul(ONES) >> 48;
        count(MARKS[0]) | count(MARKS[1]) << COUNT_BITS | count(MARKS[2]) << (2 * COUNT_BITS)
    }

    #[inline(always)]
    fn degrees<S: Simd>(gene: &Gene) -> [f64; TILE] {
        let (mut counts, lanes) = ([0.0; TILE], S::F64_LANES);
        for (k, count) in counts.iter_mut().enumerate() {
            let word = gene.degrees[k / lanes / FIELDS * lanes + k % lanes];
            // Adding 0·c carries a missing value over.
            *count = f64::from((word >> (16 * (k / lanes % FIELDS))) as u16) + 0.0 * gene.shrink[k];
        }
        counts
    }
}

/// One edge over `groups` of [`FIELDS`] vectors of patients. With x = r′·sign(r), each class is a range of x.
#[inline(always)]
fn score<S: Simd, const HAS_MISSING: bool>(
    simd: S,
    edge: &Edge,
    [i, j]: [&mut Gene; 2],
    groups: usize,
) -> Sum {
    let size = edge.r.abs();
    let (r, sign) = (simd.splat_f64s(size), simd.splat_f64s(1f64.copysign(edge.r)));
    let (high, low) = (simd.splat_f64s(size + edge.least_change), simd.splat_f64s(size - edge.least_change));
    let (zero, none) = (simd.splat_f64s(0.0), simd.splat_u64s(0));
    let (ci, cj) = (S::as_simd_f64s(&i.shrink).0, S::as_simd_f64s(&j.shrink).0);
    let (ai, aj) = (S::as_simd_f64s(&i.shift).0, S::as_simd_f64s(&j.shift).0);
    let (di, dj) = (S::as_mut_simd_u64s(&mut i.degrees).0, S::as_mut_simd_u64s(&mut j.degrees).0);
    let (mut sizes, mut marks) = (zero, none);
    for group in 0..groups {
        let (mut edge_sizes, mut edge_marks) = ([zero; FIELDS], none);
        for (field, own_size) in edge_sizes.iter_mut().enumerate() {
            let k = group * FIELDS + field;
            let kept = simd.mul_f64s(r, simd.mul_f64s(ci[k], cj[k]));
            let mut x = simd.mul_add_e_f64s(sign, simd.mul_f64s(ai[k], aj[k]), kept);
            if HAS_MISSING {
                x = simd.select_f64s(simd.equal_f64s(x, x), x, r);
            }
            let gained = simd.splat_u64s(MARKS[0] << (16 * field));
            let lost = simd.splat_u64s((MARKS[0] | MARKS[1]) << (16 * field));
            let reversed = simd.splat_u64s((MARKS[0] | MARKS[1] | MARKS[2]) << (16 * field));
            let up = simd.select_u64s(simd.greater_than_or_equal_f64s(x, high), gained, none);
            let down = simd.select_u64s(simd.less_than_f64s(x, zero), reversed, lost);
            edge_marks =
                simd.or_u64s(edge_marks, simd.select_u64s(simd.less_than_or_equal_f64s(x, low), down, up));
            *own_size = simd.abs_f64s(x);
        }
        let [a, b, c, d] = edge_sizes;
        sizes = simd.add_f64s(sizes, simd.add_f64s(simd.add_f64s(a, b), simd.add_f64s(c, d)));
        marks = simd.add_u64s(marks, edge_marks);
        let changed = simd.and_u64s(edge_marks, simd.splat_u64s(ONES));
        di[group] = simd.add_u64s(di[group], changed);
        dj[group] = simd.add_u64s(dj[group], changed);
    }
    let delta = simd.reduce_sum_f64s(sizes) - size * (groups * FIELDS * S::F64_LANES) as f64;
    let marks = bytemuck::cast_slice::<_, u64>(std::slice::from_ref(&marks)).iter().sum();
    // Beside 1.5·2⁵² a number is rounded to a whole one, which the low bits then hold.
    use crate::kernel::elementwise::ROUNDER;
    Sum { delta: (delta / QUANTUM + ROUNDER).to_bits() as i64 - ROUNDER.to_bits() as i64, marks }
}
