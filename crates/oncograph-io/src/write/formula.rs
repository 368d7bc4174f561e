//! Text that a spreadsheet would run as a formula gets an apostrophe in front, which readers take off again.

const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Whether text needs the apostrophe. Text that only looks as if it had one gets another, so that it reads back too.
#[inline]
pub(super) fn needs_apostrophe(text: &str) -> bool {
    if text.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
        return false;
    }
    let bare = text.trim_start_matches('\'').trim();
    // A sign alone, as for a receptor's status, is text already. A number may have a decimal comma.
    let is_number = || bare.replacen(',', ".", 1).parse::<f64>().is_ok();
    bare.strip_prefix(SIGNS).is_some_and(|rest| !rest.is_empty()) && !is_number()
}

/// The text of a cell before [`tsv`](super::tsv) kept it from being a formula.
#[inline]
pub fn original_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)).unwrap_or(cell)
}
