//! The ways in which a column says that the event was seen.

use oncograph_core::data::name_key;

use super::clinical::label_key;
use super::column::{ClinicalColumn, number};
use crate::Result;
use crate::words::list;

const SEEN: &str = "dead deceased died death event progressed progression recurred recurredprogressed relapsed \
    deadwithtumor";
const NOT_SEEN: &str = "alive living censored censor noevent diseasefree progressionfree notrecurred";
const YES: &str = "true t yes y";
const NO: &str = "false f no n";
/// Labels that are categories elsewhere, but say nothing of an event or a stage.
const UNKNOWN: &str = "unknown unk notavailable notreported notapplicable missing discrepancy indeterminate";

fn is_in(words: &str, cell: &str) -> bool {
    let key = name_key(cell);
    words.split_whitespace().any(|word| word == key)
}

pub(super) fn is_unknown(cell: &str) -> bool {
    is_in(UNKNOWN, cell)
}

/// Whether each sample had the event, if that is known. Unless `marker` is the value that says so, events are 0/1,
/// R's 1/2, or words. cBioPortal's `1:DECEASED` goes by its number.
pub(super) fn events(
    column: &ClinicalColumn,
    samples: &[usize],
    marker: Option<&str>,
) -> Result<Vec<Option<bool>>> {
    let (mut levels, _) = column.levels(samples)?;
    levels.retain(|level| !is_unknown(level));
    let (name, shown) = (column.name, list(&levels, 5));
    let is_marked = |cell: &str, marker: &str| {
        [cell].into_iter().chain(cell.split(':')).any(|part| label_key(part) == label_key(marker))
    };
    let is_bare = |cell: &String| number(cell).is_some() || is_in(YES, cell) || is_in(NO, cell);
    match marker {
        Some(marker) if !levels.iter().any(|level| is_marked(level, marker)) => {
            let problem = format!("`{name}` is never `{marker}`, only {shown}");
            return Err(column.fault(problem, "give one of those as --event-value"));
        }
        None if may_mark_censoring(name) && levels.iter().any(is_bare) => {
            let problem =
                format!("the name `{name}` leaves it open which of its values ({shown}) marks the event");
            return Err(column.fault(problem, "say which with --event-value"));
        }
        _ => {}
    }
    let code = |cell: &str| number(cell.split(':').next()?.trim());
    let has = |wanted| levels.iter().any(|level| code(level) == Some(wanted));
    let censored = if has(2.0) && !has(0.0) { 1.0 } else { 0.0 };
    let seen = |cell: &str| match (marker, code(cell)) {
        (Some(marker), _) => Some(is_marked(cell, marker)),
        (None, Some(code)) => (code == censored || code == censored + 1.0).then_some(code > censored),
        _ if is_in(SEEN, cell) || is_in(YES, cell) => Some(true),
        _ => (is_in(NOT_SEEN, cell) || is_in(NO, cell)).then_some(false),
    };
    let expected = "an event status (0/1, 1/2, alive/dead, true/false; for others, give --event-value)";
    let read = column
        .parse(samples, expected, |cell| if is_unknown(cell) { Some(None) } else { seen(cell).map(Some) })?;
    Ok(read.into_iter().map(Option::flatten).collect())
}

/// In a column called `censored` or `alive`, some people mean by 1 what it says, and others the event.
fn may_mark_censoring(name: &str) -> bool {
    let key = name_key(name);
    key.contains("censor")
        || ["cens", "cnsr", "alive", "living", "survived"].iter().any(|word| key.ends_with(word))
}
