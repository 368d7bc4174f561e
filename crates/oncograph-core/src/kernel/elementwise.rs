//! Loops over columns that the compiler vectorises, with a logarithm and an exponential that let it.
//! Those two fuse their multiplications and additions, which is slow outside [`vectorised`].

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::lanes::vectorised;

/// Adding this leaves the nearest whole number in the lowest bits, which unlike a cast vectorises.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Applies `f` to each row of some columns of one length. Mark `f` as `#[inline(always)]`, and as `move` if it captures.
#[inline(always)]
pub fn map_rows<const IN: usize, const OUT: usize>(
    columns: [&[f64]; IN],
    f: impl Fn([f64; IN]) -> [f64; OUT],
) -> [Vec<f64>; OUT] {
    let n = columns[0].len();
    let mut results = [(); OUT].map(|()| vec![0.0; n]);
    vectorised(
        #[inline(always)]
        || {
            // What a `move` closure holds then stays in registers, where no output can overlap it.
            let f = std::convert::identity(f);
            // Slices of a length that the compiler knows need no bounds checks.
            let mut columns = columns;
            for column in &mut columns {
                *column = &column[..n];
            }
            let mut outs = results.each_mut().map(Vec::as_mut_slice);
            for out in &mut outs {
                *out = &mut std::mem::take(out)[..n];
            }
            for i in 0..n {
                let mut row = [0.0; IN];
                for (cell, column) in row.iter_mut().zip(&columns) {
                    *cell = column[i];
                }
                let values = f(row);
                for (out, value) in outs.iter_mut().zip(&values) {
                    out[i] = *value;
                }
            }
        },
    );
    results
}

/// The products of two columns, row by row.
pub fn times(left: &[f64], right: &[f64]) -> Vec<f64> {
    let [products] = map_rows(
        [left, right],
        #[inline(always)]
        |[a, b]| [a * b],
    );
    products
}

/// A function at a `position` from 0 to below `N`, from its value at each whole one and the change to the next.
#[inline(always)]
pub fn interpolate<const N: usize>(steps: &[[f64; 2]; N], position: f64) -> f64 {
    let step = position - 0.5 + ROUNDER;
    let [low, change] = steps[step.to_bits() as usize % N];
    low + (position - (step - ROUNDER)) * change
}

/// The natural logarithm of a positive, finite, normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const TWO_52: f64 = (1_u64 << 52) as f64;
    // x = 2^k · m with m between √½ and √2, and ln m = 2 artanh((m − 1)/(m + 1)).
    let shifted = x.to_bits().wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = f64::from_bits(TWO_52.to_bits() | shifted >> 52) - (TWO_52 + 1023.0);
    let m = f64::from_bits((shifted & ((1 << 52) - 1)) + FRAC_1_SQRT_2.to_bits());
    let s = (m - 1.0) / (m + 1.0);
    let series = const {
        let (mut terms, mut j) = ([0.0; 10], 0);
        while j < terms.len() {
            terms[j] = 2.0 / (2 * j + 1) as f64;
            j += 1;
        }
        terms
    };
    k * LN_2 + s * polynomial(&series, s * s)
}

/// The exponential of a number, which is first brought within ±700.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = x.clamp(-700.0, 700.0);
    let rounded = x * LOG2_E + ROUNDER;
    let series = const {
        let (mut terms, mut j) = ([1.0; 14], 1);
        while j < terms.len() {
            terms[j] = terms[j - 1] / j as f64;
            j += 1;
        }
        terms
    };
    polynomial(&series, x - (rounded - ROUNDER) * LN_2)
        * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// Even and odd powers apart, which halves the chain of dependent steps. `N` is even.
#[inline(always)]
fn polynomial<const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let (square, mut even, mut odd) = (x * x, terms[N - 2], terms[N - 1]);
    for j in 2..N / 2 + 1 {
        even = even.mul_add(square, terms[N - 2 * j]);
        odd = odd.mul_add(square, terms[N - 2 * j + 1]);
    }
    odd.mul_add(x, even)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ln_and_exp_equal_the_standard_ones() {
        let x: Vec<f64> = (-3000..3000).map(|i| f64::from(i) * 0.0137).collect();
        let [powers, logs] = map_rows([&x], |[x]| [exp(x), ln(x.exp())]);
        for ((x, power), log) in x.iter().zip(powers).zip(logs) {
            assert!((power / x.exp() - 1.0).abs() < 1e-14 && (log - x).abs() < 2e-14, "{x}");
        }
    }
}
