//! Sixteen numbers that go through the same arithmetic, which the compiler turns into vector instructions.

use std::array;
use std::ops::{Add, AddAssign, Mul, Sub};

/// Two AVX-512 registers or four of AVX2: enough independent sums to keep the multipliers busy.
pub const LANES: usize = 16;

/// One value in each of `N` independent problems.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Lanes<const N: usize = LANES>(pub [f64; N]);

/// Runs `work` compiled for the widest vector instructions of this processor. Only what is inlined into
/// `work` gains, so mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// The sum of `term` over some values, in lanes so that no addition waits for the one before.
#[inline(always)]
pub fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (whole, rest) = values.as_chunks::<LANES>();
    let mut sums = Lanes::<LANES>::ZERO;
    for &values in whole {
        sums += Lanes(values).map(&term);
    }
    sums.0.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

impl<const N: usize> Lanes<N> {
    /// Zero in every lane.
    pub const ZERO: Self = Self([0.0; N]);

    /// The value that `lane` gives for each lane.
    #[inline(always)]
    pub fn from_fn(lane: impl FnMut(usize) -> f64) -> Self {
        Self(array::from_fn(lane))
    }

    /// Applies `f` to each lane.
    #[inline(always)]
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |value, _| f(value))
    }

    /// Combines two sets of lanes.
    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..N {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    /// Adds `factor · values`, rounding once.
    #[inline(always)]
    pub fn add_scaled(&mut self, factor: f64, values: Self) {
        *self = self.zip(values, |sum, value| value.mul_add(factor, sum));
    }

    /// Adds the product of each lane of two others, rounding once.
    #[inline(always)]
    pub fn add_product(&mut self, left: Self, right: Self) {
        for lane in 0..N {
            self.0[lane] = left.0[lane].mul_add(right.0[lane], self.0[lane]);
        }
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident $sign:tt),+) => {$(
        impl<const N: usize> $name for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, |a, b| a $sign b)
            }
        }

        impl<const N: usize> $name<f64> for Lanes<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.map(|a| a $sign other)
            }
        }
    )+};
}
lanewise!(Add add +, Sub sub -, Mul mul *);

impl<const N: usize> AddAssign for Lanes<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<const N: usize> From<Lanes<N>> for [f64; N] {
    #[inline(always)]
    fn from(lanes: Lanes<N>) -> Self {
        lanes.0
    }
}
