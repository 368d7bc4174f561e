//! The fast path for a row of numbers.
//!
//! Separators are found 64 bytes at a time. The cells between them are then converted in batches by a loop without
//! branches, which the compiler turns into vector instructions. A cell that this loop cannot convert with
//! certainty comes out as NaN and goes to the general parser, so every value is the correctly rounded one.

use pulp::{Arch, Simd, WithSimd};

use super::number::Decimal;

/// One in each byte of a word.
const BYTES: u64 = 0x0101_0101_0101_0101;
/// The most cells that are converted together.
const BATCH: usize = 192;

/// The cells `text[start..end]`, and where their values go.
pub struct NumericRow<'a> {
    pub text: &'a str,
    pub start: usize,
    pub end: usize,
    pub separator: u8,
    pub decimal: Decimal,
    pub values: &'a mut [f64],
}

impl NumericRow<'_> {
    /// Fills the values. Returns false for a row that needs the general path.
    pub fn parse(self) -> bool {
        Arch::new().dispatch(self).is_some()
    }

    /// Converts the cells between successive `bounds` into the values from `first` on.
    #[inline(always)]
    fn convert(&mut self, bounds: &[usize], first: usize) -> Option<()> {
        let values = &mut self.values[first..][..bounds.len() - 1];
        let (bytes, mark) = (self.text.as_bytes(), self.decimal.byte());
        let long = bounds.iter().zip(&bounds[1..]).filter(|&(before, end)| end - before > 9).count();
        if 16 * long <= values.len() {
            convert_batch::<1>(bytes, bounds, mark, values);
        } else {
            convert_batch::<3>(bytes, bounds, mark, values);
        }
        if values.iter().fold(false, |any, value| any | value.is_nan()) {
            for (value, bounds) in
                values.iter_mut().zip(bounds.windows(2)).filter(|(value, _)| value.is_nan())
            {
                *value = match &self.text[bounds[0] + 1..bounds[1]] {
                    "" if self.separator == b' ' => return None,
                    "" | "NA" => f64::NAN,
                    cell => self.decimal.parse(cell)?,
                };
            }
        }
        Some(())
    }
}

impl WithSimd for NumericRow<'_> {
    type Output = Option<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) -> Option<()> {
        let bytes = self.text.as_bytes();
        // The separator before a batch, then the end of each of its cells.
        let mut bounds = [0; 1 + BATCH];
        bounds[0] = self.start - 1;
        let (mut found, mut done) = (0, 0);
        for base in (self.start..=self.end).step_by(64) {
            let mut ends = positions(&bytes[base..], self.separator);
            let is_last = self.end - base < 64;
            if is_last {
                let last = 1u64 << (self.end - base);
                ends = ends & (last - 1) | last;
            }
            // Eight at a time, even past the last, so that the loop's length is easy to predict.
            let count = ends.count_ones() as usize;
            for group in bounds[1 + found..][..count.next_multiple_of(8)].as_chunks_mut::<8>().0 {
                for bound in group {
                    *bound = base + ends.trailing_zeros() as usize;
                    ends &= ends.wrapping_sub(1);
                }
            }
            found += count;
            if found > BATCH - 64 || is_last {
                // Whole vectors only, until the row ends.
                let cells = (if is_last { found } else { BATCH - 64 }).min(self.values.len() - done);
                self.convert(&bounds[..=cells], done)?;
                done += cells;
                if done == self.values.len() {
                    return bytes[bounds[cells]..self.end]
                        .iter()
                        .all(|&byte| byte == self.separator)
                        .then_some(());
                }
                bounds.copy_within(cells..=found, 0);
                found -= cells;
            }
        }
        None
    }
}

/// A bit for each of the first 64 bytes that equals `wanted`.
#[inline(always)]
fn positions(bytes: &[u8], wanted: u8) -> u64 {
    let Some(window) = bytes.first_chunk::<64>() else {
        return bytes.iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(byte == wanted));
    };
    let mut flags = [0u8; 64];
    for (flag, &byte) in flags.iter_mut().zip(window) {
        *flag = u8::from(byte == wanted);
    }
    let mut bits = 0;
    for (index, word) in flags.as_chunks::<8>().0.iter().enumerate() {
        bits |= (u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
    }
    bits
}

#[inline(always)]
fn convert_batch<const WORDS: usize>(bytes: &[u8], bounds: &[usize], mark: u8, values: &mut [f64]) {
    let count = values.len().min(BATCH);
    let (befores, ends) = (&bounds[..count], &bounds[1..=count]);
    let mut words = [[0u64; BATCH]; WORDS];
    for (cell, &end) in ends.iter().enumerate() {
        // At the very start of the text the words stay zero, which is no digit.
        if let Some(window) = bytes.get(end.wrapping_sub(8 * WORDS)..end) {
            for (words, word) in words.iter_mut().zip(window.as_chunks::<8>().0) {
                words[cell] = u64::from_le_bytes(*word);
            }
        }
    }
    for (cell, value) in values[..count].iter_mut().enumerate() {
        let length = (ends[cell] - befores[cell] - 1) as i64;
        *value = plain_number::<WORDS>(std::array::from_fn(|word| words[word][cell]), length, mark);
    }
}

/// The value of the last `length` bytes of `words` if they are digits, with perhaps a minus sign and a decimal
/// mark; otherwise NaN.
#[inline(always)]
fn plain_number<const WORDS: usize>(words: [u64; WORDS], length: i64, mark: u8) -> f64 {
    // 23 characters have at most 22 decimals, and 1e22 is the last power of ten that is exact.
    let mut valid = length <= (8 * WORDS as i64).min(23);
    let (mut negative, mut marked, mut divisor) = (false, false, 1.0);
    let (mut digits, mut marks) = ([0; WORDS], [0; WORDS]);
    for index in 0..WORDS {
        let word = words[index] ^ (BYTES * u64::from(b'0'));
        let before = 64 * (WORDS - index) as i64 - 8 * length;
        let signed = (0..64).contains(&before) & ((word >> (before & 63)) & 0xff == u64::from(b'-' ^ b'0'));
        let before = (before + if signed { 8 } else { 0 }).max(0);
        let word = if before < 64 { word & (u64::MAX << (before & 63)) } else { 0 };
        // The low bit of each byte that is no digit. There may be one in all, and it must be the mark.
        let other = ((word.wrapping_add(BYTES * 0x76) | word) >> 7) & BYTES;
        let other_bytes = (other << 8).wrapping_sub(other);
        valid &= (other & other.wrapping_sub(1) == 0) & !(marked & (other != 0));
        valid &= (word ^ (BYTES * u64::from(mark ^ b'0'))) & other_bytes == 0;
        let factor = |places: u64, power: f64| if other & places != 0 { power } else { 1.0 };
        let power =
            factor(0x0001_0001_0001_0001, 1e1) * factor(0x0101_0000_0101, 1e2) * factor(0x0101_0101, 1e4);
        divisor = if marked { divisor * 1e8 } else { power };
        (digits[index], marks[index]) = (word & !other_bytes, other);
        negative |= signed;
        marked |= other != 0;
    }
    valid &= length > i64::from(negative) + i64::from(marked);

    // The digits before the mark move up one byte, which closes its gap.
    let (mut groups, mut carry, mut mark_ahead) = ([0.0; WORDS], 0, marked);
    for index in 0..WORDS {
        let moved = if mark_ahead { digits[index] & marks[index].wrapping_sub(1) } else { 0 };
        groups[index] = eight_digits((digits[index] ^ moved) | moved << 8 | carry);
        carry = moved >> 56;
        mark_ahead &= marks[index] == 0;
    }
    let value = match groups[..] {
        [high, middle, low] => long_quotient(high * 1e8 + middle, low, divisor),
        // Both are exact, so the quotient is correctly rounded.
        _ => groups[0] / divisor,
    };
    let value = if negative { -value } else { value };
    if valid { value } else { f64::NAN }
}

/// The number whose digits are the bytes of `word`, lowest byte first.
#[inline(always)]
fn eight_digits(word: u64) -> f64 {
    let pairs = (word.wrapping_mul(10).wrapping_add(word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    let whole = (fours & 0xffff) * 10_000 + (fours >> 32);
    // Placed in the mantissa of 2^52, as not every processor converts a vector of 64-bit integers.
    const OFFSET: f64 = (1u64 << 52) as f64;
    f64::from_bits(OFFSET.to_bits() | whole) - OFFSET
}

/// (`high` × 1e8 + `low`) / `divisor`, correctly rounded, or NaN if it is too near a tie to be sure.
#[inline(always)]
fn long_quotient(high: f64, low: f64, divisor: f64) -> f64 {
    // The numerator is exactly `sum + tail`.
    let product = high * 1e8;
    let low = high.mul_add(1e8, -product) + low;
    let sum = product + low;
    let tail = low - (sum - product);
    // The remainder of a rounded quotient is exact, so the correction errs by two roundings only.
    let quotient = sum / divisor;
    let correction = (quotient.mul_add(-divisor, sum) + tail) / divisor;
    let [below, above] = [quotient + correction * (1.0 - 1e-12), quotient + correction * (1.0 + 1e-12)];
    if below == above { below } else { f64::NAN }
}
