//! One cell as a number: markers of missing values, decimal marks and thousands separators.

use crate::read::quote;

/// Compared without regard to letter case. `None` and `unknown` are left out, as they are also categories.
const MISSING: &[&str] = &[
    "",
    "NA",
    "NaN",
    "-NaN",
    "N/A",
    "#N/A",
    "#NA",
    "<NA>",
    "n.a.",
    "null",
    "Inf",
    "+Inf",
    "-Inf",
    "Infinity",
    "+Infinity",
    "-Infinity",
    ".",
    "--",
    "'--",
    "#DIV/0!",
    "#NUM!",
    "#VALUE!",
    "#NULL!",
    "#REF!",
    "[Not Available]",
    "[Not Applicable]",
    "[Not Evaluated]",
    "[Unknown]",
    "[Discrepancy]",
    "[Pending]",
    "[Completed]",
    "not reported",
];
/// Besides the point or comma that is not the decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// Whether a cell is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    Decimal::Point.respell(cell).is_some() || Decimal::Comma.respell(cell).is_some()
}

/// The decimal mark of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
    /// No cell settles it: `1.234` is read with a decimal point, and `1,234` is refused.
    Unsettled,
}

impl Decimal {
    /// The mark of the first cell that can be read in one way only.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Self {
        let marked = cells.into_iter().filter(|cell| cell.bytes().any(|byte| matches!(byte, b'.' | b',')));
        let mut verdicts =
            marked.filter_map(|cell| match (Self::Point.respell(cell), Self::Comma.respell(cell)) {
                (Some(_), None) => Some(Self::Point),
                (None, Some(_)) => Some(Self::Comma),
                _ => None,
            });
        verdicts.next().unwrap_or(Self::Unsettled)
    }

    /// The byte before the decimals.
    pub fn byte(self) -> u8 {
        if self == Self::Comma { b',' } else { b'.' }
    }

    /// The value of a trimmed cell, NaN if it is missing, or `None` if it is not a number.
    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        let plain = if self == Self::Comma { None } else { fast_float2::parse::<f64, _>(cell).ok() };
        plain.filter(|number| number.is_finite()).or_else(|| self.parse_unusual(cell))
    }

    fn parse_unusual(self, cell: &str) -> Option<f64> {
        if is_missing(cell) || matches!(cell, "None" | "-" | "?") {
            return Some(f64::NAN);
        }
        fast_float2::parse(self.respell(cell)?).ok()
    }

    /// A finite number with a decimal point and without thousands separators.
    pub fn respell(self, cell: &str) -> Option<String> {
        let (sign, digits) = match cell.strip_prefix(['-', '−']) {
            Some(digits) => ("-", digits),
            None => ("", cell),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | '+')) {
            return None;
        }
        let (whole, decimals) =
            digits.split_at(digits.find([self.byte() as char, 'e', 'E']).unwrap_or(digits.len()));
        let is_group_mark =
            |c| GROUP_MARKS.contains(&c) || matches!((self, c), (Self::Point, ',') | (Self::Comma, '.'));
        let mut text = String::from(sign);
        for (index, group) in whole.split(is_group_mark).enumerate() {
            let fits = match index {
                0 => group.len() == whole.len() || (matches!(group.len(), 1..=3) && !group.starts_with('0')),
                _ => group.len() == 3,
            };
            fits.then(|| text += group)?;
        }
        if self == Self::Comma && decimals.contains('.') {
            return None;
        }
        text.extend(decimals.chars().map(|c| if c == self.byte() as char { '.' } else { c }));
        fast_float2::parse::<f64, _>(&text).is_ok_and(f64::is_finite).then_some(text)
    }

    /// The problem with a cell that [`parse`](Self::parse) refused, and the remedy.
    pub fn refusal(self, cell: &str) -> (String, &'static str) {
        match (is_number(cell), self) {
            (false, _) => {
                (format!("{} is not a number", quote(cell)), "correct it, or write NA for a missing value")
            }
            (true, Self::Unsettled) => ambiguity(cell),
            (true, _) => (
                format!("{} has another decimal mark than the numbers before it", quote(cell)),
                "use either decimal points or decimal commas throughout",
            ),
        }
    }
}

/// The problem with a cell such as `1,234`, and the remedy.
pub fn ambiguity(cell: &str) -> (String, &'static str) {
    let problem = format!("{} may have a decimal mark or a thousands separator", quote(cell));
    (problem, "save the file with commas between columns, decimal points and no thousands separators")
}

/// A cell such as `1.234` where no cell settles the decimal mark and all others are whole and below 1,000: that
/// is how a spreadsheet with thousands points saves counts. Semicolons suggest such a spreadsheet; with tabs, the
/// whole numbers must be as many as the others.
pub fn doubtful_point<'a>(separator: u8, cells: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let mut pointed = cells.clone().filter(|cell| cell.contains('.') && is_number(cell));
    let first = pointed.next().filter(|_| Decimal::of(cells.clone()) == Decimal::Unsettled)?;
    let wholes: Vec<i64> = cells.clone().filter_map(|cell| cell.parse().ok()).filter(|&n| n != 0).collect();
    let are_many = match separator {
        b';' => !wholes.is_empty(),
        b'\t' => wholes.len() > pointed.count(),
        _ => false,
    };
    (are_many && wholes.iter().all(|whole| whole.unsigned_abs() < 1000)).then_some(first)
}
