//! Rows that are not what their place says: a counter's summary lines, and gene symbols that became dates.

use std::cell::LazyCell;

use oncograph_core::data::Matrix;

use crate::gene_ids::symbol;
use crate::read::quote;

const STAR: &[&str] = &["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"];
/// HTSeq puts `__` before these, since its version 0.5.4, and R an `X` before that.
const HTSEQ: &[&str] = &["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
/// The months that symbols turn into, also as German, Dutch, Italian and Spanish spreadsheets write them.
const MONTHS: &[&str] = &[
    "jan", "feb", "mar", "mrz", "mär", "mrt", "apr", "may", "jun", "jul", "aug", "sep", "sept", "set", "oct",
    "okt", "ott", "nov", "dec", "dez", "dic",
];

/// The years 2000 to 2035, as the days by which spreadsheets count. Hardly any human Entrez id lies here.
const DATE_SERIALS: std::ops::Range<u32> = 36_526..49_675;

/// The matrix without the reads that STAR and HTSeq could not assign.
pub fn without_summaries(matrix: Matrix, notes: &mut Vec<String>) -> Matrix {
    let ids = matrix.features();
    let is_summary =
        |&row: &usize| STAR.contains(&&*ids[row]) || HTSEQ.contains(&ids[row].trim_start_matches(['X', '_']));
    let (summaries, genes): (Vec<usize>, Vec<usize>) = (0..ids.len()).partition(is_summary);
    if summaries.is_empty() {
        return matrix;
    }
    let names: Vec<String> = summaries.iter().take(10).map(|&row| quote(&ids[row])).collect();
    notes.push(format!("rows that count unassigned reads, and are not genes: {}", names.join(", ")));
    let samples: Vec<usize> = (0..matrix.samples().len()).collect();
    matrix.into_selected(&genes, &samples)
}

/// The ids that are dates, in quotes. They are never turned back: `1-Mar` was MARCH1 or MARC1.
pub fn date_damage(ids: &[String]) -> Vec<String> {
    let is_symbol = |id: &&String| id.starts_with(char::is_alphabetic) && symbol(id).is_some();
    let are_symbols = LazyCell::new(|| 2 * ids.iter().filter(is_symbol).count() > ids.len());
    ids.iter().filter(|id| is_date(id) || (is_date_serial(id) && *are_symbols)).map(|id| quote(id)).collect()
}

/// A date that has lost its format: 44256 is 1 March 2021.
fn is_date_serial(id: &str) -> bool {
    let serial = id.strip_suffix(".0").unwrap_or(id).parse();
    serial.is_ok_and(|serial| DATE_SERIALS.contains(&serial)) && symbol(id).is_none()
}

fn is_date(id: &str) -> bool {
    let id = id.trim_end_matches("00:00:00");
    if id.len() > 12 || !id.contains(['-', '/', '.', ' ']) {
        return false;
    }
    let parts: Vec<&str> = id.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).collect();
    let is_month = |part: &str| MONTHS.contains(&&*part.to_lowercase());
    let is_within =
        |part: &str, range: std::ops::RangeInclusive<u16>| part.parse().is_ok_and(|n| range.contains(&n));
    let (is_day, is_year) = (|part| is_within(part, 1..=31), |part| is_within(part, 1900..=2100));
    match parts[..] {
        [day, month] | [day, month, _] if is_day(day) && is_month(month) => true,
        // In capitals, OCT-4 is a protein's name.
        [month, day] => is_month(month) && is_day(day) && month != month.to_uppercase(),
        [a, b, c] => {
            is_day(b)
                && ((is_year(a) && is_day(c))
                    || (is_day(a) && (is_year(c) || is_within(c, 0..=99) && id.contains('/'))))
        }
        _ => false,
    }
}
