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
    /// `samples` has the position in `z` of each sample of the factors.
    pub fn sums<V: Copy + Into<[T; N]>, const N: usize>(
        &self,
        steps: &[Step],
        z: &[V],
        samples: &[usize],
    ) -> (Vec<Lanes<N>>, [Lanes<N>; 2]) {
        let (mut projections, mut information) =
            (Vec::with_capacity(BLOCK * self.blocks.len()), [Lanes::ZERO; 2]);
        for (number, block) in self.blocks.iter().enumerate() {
            if number == 0 && !self.hazards.is_empty() {
                let own;
                (own, information) = self.scan(steps, z, samples);
                projections.extend(own);
            } else {
                projections.extend(project(z, samples, block));
            }
        }
        (projections, information)
    }

    /// The first block and the information, in one pass.
    fn scan<V: Copy + Into<[T; N]>, const N: usize>(
        &self,
        steps: &[Step],
        z: &[V],
        samples: &[usize],
    ) -> ([Lanes<N>; BLOCK], [Lanes<N>; 2]) {
        vectorised(
            #[inline(always)]
            || {
                let zero = [T::default(); N];
                let (mut sums, mut total, mut between_times, mut at_risk) = ([zero; BLOCK], zero, zero, zero);
                let (block, hazards) = (&self.blocks[0][..samples.len()], &self.hazards[..samples.len()]);
                for (step, &[a, b, c]) in steps.iter().zip(&self.squares) {
                    if step.opens_stratum {
                        at_risk = zero;
                    }
                    let mut tied = zero;
                    for position in step.censored.start..step.events.end {
                        let (x, [weight, expected]) = (z[samples[position]].into(), hazards[position]);
                        add_block(&mut sums, &block[position], &x);
                        for lane in 0..N {
                            at_risk[lane] = x[lane].times_plus(weight, at_risk[lane]);
                            total[lane] = (x[lane] * expected).times_plus(x[lane], total[lane]);
                        }
                    }
                    // One event alone has no discount for ties.
                    if step.events.len() > 1 {
                        for position in step.events.clone() {
                            let x: [T; N] = z[samples[position]].into();
                            for lane in 0..N {
                                tied[lane] = x[lane].times_plus(hazards[position][0], tied[lane]);
                            }
                        }
                        for lane in 0..N {
                            let factor = at_risk[lane].times_plus(b, tied[lane] * c);
                            between_times[lane] = tied[lane].times_plus(factor, between_times[lane]);
                        }
                    }
                    for lane in 0..N {
                        between_times[lane] =
                            (at_risk[lane] * a).times_plus(at_risk[lane], between_times[lane]);
                    }
                }
                (sums.map(widen), [total, between_times].map(widen))
            },
        )
    }
}

fn project<T: Real, V: Copy + Into<[T; N]>, const N: usize>(
    z: &[V],
    samples: &[usize],
    block: &[[T; BLOCK]],
) -> [Lanes<N>; BLOCK] {
    vectorised(
        #[inline(always)]
        || {
            let mut sums = [[T::default(); N]; BLOCK];
            for (&sample, factors) in samples.iter().zip(block) {
                add_block(&mut sums, factors, &z[sample].into());
            }
            sums.map(widen)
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
fn widen<T: Real, const N: usize>(values: [T; N]) -> Lanes<N> {
    Lanes::from_fn(|lane| values[lane].into())
}
