//! The sums over samples that a screen's statistics are made of, in single or double precision.

use crate::kernel::Real;
use crate::kernel::lanes::{Lanes, vectorised};
use crate::stats::cox::Step;

/// Columns that are projected on in one pass.
pub(super) const BLOCK: usize = 4;

/// What each sample's values are multiplied by. With survival, the samples are in the order of the risk sets.
#[derive(Debug, Clone, Default)]
pub(super) struct Factors<T> {
    /// The columns, a block at a time.
    pub blocks: Vec<Vec<[T; BLOCK]>>,
    /// With survival, each sample's weight and expected events.
    pub hazards: Vec<[T; 2]>,
    /// And for each step, the factors of S², S·D and D² in what lies between the times.
    pub squares: Vec<[T; 3]>,
}

impl Factors<f64> {
    /// The same in single precision, unless a covariate that separates the events has made them too extreme.
    pub fn single(&self) -> Option<Factors<f32>> {
        fn narrow<const N: usize>(rows: &[[f64; N]]) -> Vec<[f32; N]> {
            rows.iter().map(|row| row.map(f32::nearest)).collect()
        }
        self.squares.as_flattened().iter().all(|square| square.abs() < 1e20).then(|| Factors {
            blocks: self.blocks.iter().map(|block| narrow(block)).collect(),
            hazards: narrow(&self.hazards),
            squares: narrow(&self.squares),
        })
    }
}

impl<T: Real> Factors<T> {
    /// The projections on all columns, and with survival the two sums whose difference is the information.
    /// `values` gives those of each sample of the factors, and must be marked `#[inline(always)]`.
    pub fn sums<const N: usize>(
        &self,
        steps: &[Step],
        values: impl Fn(usize) -> [T; N] + Copy,
    ) -> (Vec<Lanes<N>>, [Lanes<N>; 2]) {
        let (mut projections, mut information) =
            (Vec::with_capacity(BLOCK * self.blocks.len()), [Lanes::ZERO; 2]);
        for (number, block) in self.blocks.iter().enumerate() {
            if number == 0 && !self.hazards.is_empty() {
                let projected;
                (projected, information) = self.scan(steps, values);
                projections.extend(projected.iter().map(widen));
            } else {
                projections.extend(project(values, block).iter().map(widen));
            }
        }
        (projections, information)
    }

    /// The first block and the information, in one pass.
    fn scan<const N: usize>(
        &self,
        steps: &[Step],
        values: impl Fn(usize) -> [T; N],
    ) -> ([[T; N]; BLOCK], [Lanes<N>; 2]) {
        let (sums, information) = vectorised(
            #[inline(always)]
            move || {
                let zero = [T::default(); N];
                let (mut sums, mut total, mut between_times, mut at_risk) = ([zero; BLOCK], zero, zero, zero);
                let (block, hazards) = (&self.blocks[0][..], &self.hazards[..self.blocks[0].len()]);
                for (step, &[a, b, c]) in steps.iter().zip(&self.squares) {
                    if step.opens_stratum {
                        at_risk = zero;
                    }
                    let mut tied = zero;
                    for position in step.censored.start..step.events.end {
                        let (x, [weight, expected]) = (values(position), hazards[position]);
                        let dying = if position < step.events.start { T::default() } else { weight };
                        add_block(&mut sums, &block[position], &x);
                        for lane in 0..N {
                            at_risk[lane] = x[lane].times_plus(weight, at_risk[lane]);
                            tied[lane] = x[lane].times_plus(dying, tied[lane]);
                            total[lane] = (x[lane] * expected).times_plus(x[lane], total[lane]);
                        }
                    }
                    for lane in 0..N {
                        let sum = at_risk[lane]
                            .times_plus(a, tied[lane] * b)
                            .times_plus(at_risk[lane], between_times[lane]);
                        between_times[lane] = (tied[lane] * c).times_plus(tied[lane], sum);
                    }
                }
                (sums, [total, between_times])
            },
        );
        (sums, information.each_ref().map(widen))
    }
}

fn project<T: Real, const N: usize>(
    values: impl Fn(usize) -> [T; N],
    block: &[[T; BLOCK]],
) -> [[T; N]; BLOCK] {
    vectorised(
        #[inline(always)]
        move || {
            let mut sums = [[T::default(); N]; BLOCK];
            for (position, factors) in block.iter().enumerate() {
                add_block(&mut sums, factors, &values(position));
            }
            sums
        },
    )
}

#[inline(always)]
fn add_block<T: Real, const N: usize>(sums: &mut [[T; N]; BLOCK], factors: &[T; BLOCK], values: &[T; N]) {
    for column in 0..BLOCK {
        for lane in 0..N {
            sums[column][lane] = values[lane].times_plus(factors[column], sums[column][lane]);
        }
    }
}

#[inline(always)]
fn widen<T: Real, const N: usize>(values: &[T; N]) -> Lanes<N> {
    Lanes::from_fn(|lane| values[lane].into())
}
