//! Eight rows of a sparse matrix, and their product with a block of columns.
//!
//! Fetching a neighbour's values costs more than multiplying them. In a cluster, as copy number makes them, successive
//! rows have the same neighbours, so those are held as a dense tile and fetched once for all eight rows.

use crate::kernel::Real;

pub(super) const ROWS: usize = 8;
/// A neighbour of this many rows goes into the tile, with zeros for the other rows.
const SHARED_BY: u8 = 3;

/// One node's values in a block of columns, on whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Row<T, const N: usize>(pub [T; N]);

impl<T: Real, const N: usize> Row<T, N> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self([T::default(); N])
    }

    #[inline(always)]
    pub fn plus(mut self, factor: T, other: &Self) -> Self {
        for lane in 0..N {
            self.0[lane] = other.0[lane].times_plus(factor, self.0[lane]);
        }
        self
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Band<T> {
    shared: Vec<u32>,
    tile: Vec<[T; ROWS]>,
    /// The other entries, row after row.
    neighbours: Vec<u32>,
    weights: Vec<T>,
    starts: [usize; ROWS + 1],
}

/// What building a band notes of each neighbour. It is left as it was found.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    rows: u8,
    in_tile: Option<u32>,
}

impl Band<f64> {
    /// `row` gives each row's neighbours and weights.
    pub fn new<I: Iterator<Item = (u32, f64)>>(row: impl Fn(usize) -> I, tallies: &mut [Tally]) -> Self {
        let mut band = Self::default();
        (0..ROWS).flat_map(&row).for_each(|(neighbour, _)| tallies[neighbour as usize].rows += 1);
        for index in 0..ROWS {
            for (neighbour, weight) in row(index) {
                let tally = &mut tallies[neighbour as usize];
                if tally.rows < SHARED_BY {
                    band.neighbours.push(neighbour);
                    band.weights.push(weight);
                    continue;
                }
                let at = *tally.in_tile.get_or_insert_with(|| {
                    band.shared.push(neighbour);
                    band.tile.push([0.0; ROWS]);
                    band.shared.len() as u32 - 1
                });
                band.tile[at as usize][index] = weight;
            }
            band.starts[index + 1] = band.neighbours.len();
        }
        band.shared
            .iter()
            .chain(&band.neighbours)
            .for_each(|&seen| tallies[seen as usize] = Tally::default());
        // A copy has no spare capacity.
        band.convert()
    }

    pub fn convert<T: Real>(&self) -> Band<T> {
        Band {
            shared: self.shared.clone(),
            tile: self.tile.iter().map(|weights| weights.map(T::nearest)).collect(),
            neighbours: self.neighbours.clone(),
            weights: self.weights.iter().map(|&weight| T::nearest(weight)).collect(),
            starts: self.starts,
        }
    }
}

impl<T: Real> Band<T> {
    /// Sets `out` to the band times `values`, plus `factor` times `start`.
    #[inline(always)]
    pub fn multiply<const N: usize>(
        &self,
        values: &[Row<T, N>],
        (factor, start): (T, &[Row<T, N>; ROWS]),
        out: &mut [Row<T, N>; ROWS],
    ) {
        // Named sums stay in registers, where an array of them may not.
        let [mut a, mut b, mut c, mut d, mut e, mut f, mut g, mut h] = [Row::zero(); ROWS];
        for (&neighbour, w) in self.shared.iter().zip(&self.tile) {
            let x = &values[neighbour as usize];
            (a, b, c, d) = (a.plus(w[0], x), b.plus(w[1], x), c.plus(w[2], x), d.plus(w[3], x));
            (e, f, g, h) = (e.plus(w[4], x), f.plus(w[5], x), g.plus(w[6], x), h.plus(w[7], x));
        }
        *out = [a, b, c, d, e, f, g, h];
        for (index, (out, start)) in out.iter_mut().zip(start).enumerate() {
            let span = self.starts[index]..self.starts[index + 1];
            let (neighbours, odd_neighbour) = self.neighbours[span.clone()].as_chunks::<2>();
            let (weights, odd_weight) = self.weights[span].as_chunks::<2>();
            // Two sums, so that an addition need not wait for the one before.
            let (mut first, mut second) = (*out, Row::zero().plus(factor, start));
            for (neighbours, weights) in neighbours.iter().zip(weights) {
                first = first.plus(weights[0], &values[neighbours[0] as usize]);
                second = second.plus(weights[1], &values[neighbours[1] as usize]);
            }
            if let ([neighbour], [weight]) = (odd_neighbour, odd_weight) {
                first = first.plus(*weight, &values[*neighbour as usize]);
            }
            *out = first.plus(T::nearest(1.0), &second);
        }
    }
}
