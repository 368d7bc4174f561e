//! Which columns are durations or categories. Parquet has no such types, so pandas, Polars and R say it in a copy of
//! Arrow's schema: a message of FlatBuffers, in Base64.

use base64::Engine;

/// The number of `Duration` in Arrow's union of types.
const DURATION: u8 = 18;

/// What Parquet does not say of a column.
pub struct Field {
    /// If it is a duration, how many of its units make a day.
    pub units_in_a_day: Option<f64>,
    /// Whether it is a factor of R or a categorical of pandas, which Arrow calls a dictionary.
    pub is_categorical: bool,
}

pub fn fields(encoded: &str) -> Option<Vec<Field>> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).ok()?;
    // A mark, which early writers lack, and the length.
    let message = Buffer(bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?);
    let schema = message.follow(message.field(message.follow(0)?, 2)?)?;
    let fields = message.follow(message.field(schema, 1)?)?;
    let units = |field: usize| {
        message.0.get(message.field(field, 2)?).filter(|&&kind| kind == DURATION)?;
        let duration = message.follow(message.field(field, 3)?)?;
        // Seconds are 0, and each further unit is a thousandth. Milliseconds are the default.
        let unit = message.field(duration, 0).map_or(Some(&1), |at| message.0.get(at))?;
        Some(86_400.0 * [1.0, 1e3, 1e6, 1e9].get(usize::from(*unit))?)
    };
    let count = u32::from_le_bytes(message.bytes(fields)?) as usize;
    let describe = |field: usize| Field {
        units_in_a_day: units(field),
        is_categorical: message.field(field, 4).is_some(),
    };
    (1..=count).map(|place| Some(describe(message.follow(fields + 4 * place)?))).collect()
}

struct Buffer<'a>(&'a [u8]);

impl Buffer<'_> {
    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    /// Where the offset at this place leads.
    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(u32::from_le_bytes(self.bytes(at)?) as usize)
    }

    /// Where a table has its field of this number, unless that has its default value.
    fn field(&self, table: usize, number: usize) -> Option<usize> {
        let layout = table.checked_add_signed(-(i32::from_le_bytes(self.bytes(table)?) as isize))?;
        let entry = |at: usize| self.bytes(layout + at).map(|bytes| usize::from(u16::from_le_bytes(bytes)));
        let (length, at) = (entry(0)?, 4 + 2 * number);
        entry(at).filter(|&offset| at < length && offset > 0).map(|offset| table + offset)
    }
}
