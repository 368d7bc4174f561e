//! Parquet's footer, checked before the decoder follows its schema, which it does by recursion without a limit.

use super::parquet_pages::varint;

/// A flat table has one. A few more are let through, so that the message can name the column.
const MAX_GROUPS: usize = 100;
const MAX_DEPTH: usize = 32;
// The types of Thrift's compact protocol.
const I32: u8 = 5;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

/// Whether the schema has so many groups that they might nest too deeply. `None` if the footer is damaged.
pub fn is_too_deep(file: &[u8]) -> Option<bool> {
    let (rest, &[a, b, c, d, ..]) = file.split_last_chunk::<8>()?;
    let mut bytes = rest.get(rest.len().checked_sub(u32::from_le_bytes([a, b, c, d]) as usize)?..)?;
    let mut groups = 0;
    fields(&mut bytes, |bytes, id, kind| match (id, kind) {
        (2, LIST) => {
            let (elements, _) = list(bytes)?;
            (0..elements).try_for_each(|_| {
                fields(bytes, |bytes, id, kind| match (id, kind) {
                    (5, I32) => varint(bytes).map(|children| groups += usize::from(children > 0)),
                    (1..=3 | 6..=9, I32) | (4, BINARY) | (10, STRUCT) | (11.., _) => {
                        skip(bytes, kind, MAX_DEPTH)
                    }
                    // The decoder goes by the id alone, and would read other bytes than these.
                    _ => None,
                })
            })
        }
        (1, I32) | (3.., _) => skip(bytes, kind, MAX_DEPTH),
        _ => None,
    })?;
    Some(groups > MAX_GROUPS)
}

/// Passes the id and type of each field of a struct to `read`, which must consume its value.
fn fields(bytes: &mut &[u8], mut read: impl FnMut(&mut &[u8], u64, u8) -> Option<()>) -> Option<()> {
    let mut id = 0_u64;
    loop {
        let header = *bytes.split_off_first()?;
        id = match (header >> 4, header & 15) {
            (_, 0) => return Some(()),
            (0, _) => varint(bytes).filter(|&twice| twice < 1 << 16 && twice % 2 == 0)? / 2,
            (step, _) => id + u64::from(step),
        };
        read(bytes, id, header & 15)?;
    }
}

/// The length of a list, and the type of its items.
fn list(bytes: &mut &[u8]) -> Option<(u64, u8)> {
    let header = *bytes.split_off_first()?;
    let length = if header >> 4 == 15 { varint(bytes)? } else { u64::from(header >> 4) };
    (length <= bytes.len() as u64).then_some((length, header & 15))
}

fn skip(bytes: &mut &[u8], kind: u8, depth: usize) -> Option<()> {
    let depth = depth.checked_sub(1)?;
    let length = match kind {
        // A field that is true or false has its value in its type.
        1 | 2 => 0,
        3 => 1,
        4..=6 => return varint(bytes).map(drop),
        7 => 8,
        BINARY => varint(bytes)? as usize,
        LIST | 10 => {
            let (length, kind) = list(bytes)?;
            return (0..length).try_for_each(|_| skip(bytes, kind.max(3), depth));
        }
        STRUCT => return fields(bytes, |bytes, _, kind| skip(bytes, kind, depth)),
        _ => return None,
    };
    bytes.split_off(..length).map(drop)
}
