//! The migration of the summaries of release 0.1.0, whose wording and order can no longer change.

use oncograph_core::Choice;

use super::{Finding, Place, Skip};
use crate::Kind;

/// The line at a position of the summary of a command.
pub(crate) fn migrated(kind: Option<Kind>, at: usize, line: &str) -> Finding {
    let skip = line.split_once(" was skipped: ").filter(|_| kind.is_none());
    if let Some((Some(analysis), reason)) = skip.map(|(name, reason)| (Kind::named(name), reason)) {
        return Finding::Skipped { analysis, why: Skip::Unsuitable(reason.trim_end_matches('.').into()) };
    }
    let leads = match kind {
        Some(Kind::Networks) => 0..2,
        Some(Kind::Propagate | Kind::Subtypes | Kind::Correlate) => 1..2,
        Some(Kind::Compare) => 1..usize::MAX,
        _ => 0..0,
    };
    let places = [
        (
            Place::Who,
            kind.map_or(line.contains("TCGA Research"), |_| at == 0 || line.starts_with("Median follow-up")),
        ),
        (Place::Lead, leads.contains(&at)),
        (Place::Detail, line.starts_with(' ')),
        (Place::Aside, line.starts_with("Expect `run`")),
    ];
    Finding::Stored {
        text: line.trim().into(),
        places: places.iter().filter(|(_, holds)| *holds).map(|&(place, _)| place).collect(),
    }
}
