//! The fast path for a row of numbers.
//!
//! Separators are found 64 bytes at a time, so that no cell waits for the one before it. A cell of up to eight
//! characters is converted inside one machine word without branches. Its digits and the power of ten are both
//! exact in an `f64`, so their quotient is the correctly rounded value (Clinger 1990).

use super::number::Decimal;

/// One in each byte of a word.
const BYTES: u64 = 0x0101_0101_0101_0101;
/// By the number of decimals; the last is for a number without a decimal mark.
const DIVISORS: [f64; 9] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1.0];

/// Fills `values` from the cells of `text[start..end]`. Returns false for a row that needs the general path.
pub fn parse(
    text: &str,
    start: usize,
    end: usize,
    separator: u8,
    decimal: Decimal,
    values: &mut [f64],
) -> bool {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || parse_cells(text, start, end, separator, decimal, values).is_some(),
    )
}

#[inline(always)]
fn parse_cells(
    text: &str,
    start: usize,
    end: usize,
    separator: u8,
    decimal: Decimal,
    values: &mut [f64],
) -> Option<()> {
    let bytes = text.as_bytes();
    let mark = decimal.byte();
    let mut values = values.iter_mut();
    let mut cell_start = start;
    for base in (start..=end).step_by(64) {
        let mut ends = positions(&bytes[base..], separator);
        if end - base < 64 {
            let last = 1u64 << (end - base);
            ends = ends & (last - 1) | last;
        }
        while ends != 0 {
            let cell_end = base + ends.trailing_zeros() as usize;
            ends &= ends - 1;
            let Some(value) = values.next() else {
                return bytes[cell_start..end].iter().all(|&byte| byte == separator).then_some(());
            };
            *value = match short_number(bytes, cell_start, cell_end, mark) {
                Some(number) => number,
                None => other_cell(&text[cell_start..cell_end], separator, decimal)?,
            };
            cell_start = cell_end + 1;
        }
    }
    values.next().is_none().then_some(())
}

/// A bit for each of the first 64 bytes that equals `wanted`.
#[inline(always)]
fn positions(bytes: &[u8], wanted: u8) -> u64 {
    let mut padded = [0; 64];
    let window = bytes.first_chunk::<64>().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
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

/// A minus sign, perhaps, and one to eight digits and decimal mark.
#[inline(always)]
fn short_number(bytes: &[u8], start: usize, end: usize, mark: u8) -> Option<f64> {
    let negative = *bytes.get(start)? == b'-';
    let length = (end - start).wrapping_sub(usize::from(negative));
    if length.wrapping_sub(1) >= 8 {
        return None;
    }
    // The cell fills the high bytes, with each digit as its value and zeros before it.
    let word = u64::from_le_bytes(*bytes.get(..end)?.last_chunk()?);
    let word = (word ^ (BYTES * u64::from(b'0'))) & (u64::MAX << (64 - 8 * length));
    let others = (word.wrapping_add(BYTES * 0x76) | word) & (BYTES * 0x80);
    let mark_bit = others >> 7;
    let has_mark = u64::from(others != 0);
    let digits = word ^ mark_bit.wrapping_mul(u64::from(mark ^ b'0'));
    if (others & others.wrapping_sub(1)) | (digits & mark_bit.wrapping_mul(0xff)) != 0
        || length as u64 == has_mark
    {
        return None;
    }
    // The digits before the mark move up one byte, into its place.
    let digits = digits + (digits & (mark_bit - has_mark)) * 0xff;
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let whole = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32;
    let value = f64::from(whole) / DIVISORS[others.leading_zeros() as usize / 8];
    Some(f64::from_bits(value.to_bits() | u64::from(negative) << 63))
}

#[inline(always)]
fn other_cell(cell: &str, separator: u8, decimal: Decimal) -> Option<f64> {
    match cell {
        "" if separator == b' ' => None,
        "" | "NA" => Some(f64::NAN),
        _ => decimal.parse(cell),
    }
}
