use std::ops::{Add, Mul};

/// Single or double precision, for kernels that come in both.
pub trait Real: Copy + Default + Send + Sync + Into<f64> + Add<Output = Self> + Mul<Output = Self> {
    /// The value of this type that is nearest.
    fn nearest(value: f64) -> Self;
    /// `self · factor + term`, rounded once.
    fn times_plus(self, factor: Self, term: Self) -> Self;
}

macro_rules! real {
    ($($name:ty),+) => {$(
        impl Real for $name {
            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn times_plus(self, factor: Self, term: Self) -> Self {
                self.mul_add(factor, term)
            }
        }
    )+};
}
real!(f32, f64);
