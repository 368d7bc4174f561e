//! The ways in which a column says that the event was seen.

use std::collections::HashMap;

use oncograph_core::data::name_key;

use super::column::{ClinicalColumn, YES, is_bare, is_in, number};
use super::endpoint::Endpoint;
use super::keys::label_key;
use oncograph_core::Result;
use oncograph_io::words::list;

const SEEN: &str = "dead deceased died death event progressed progression recurred recurredprogressed relapsed \
    deadwithtumor";
const NOT_SEEN: &str = "alive living censored censor noevent diseasefree progressionfree notrecurred \
    losttofollowup";
/// Labels that are categories elsewhere, but say nothing of an event or a stage.
const UNKNOWN: &str = "unknown unk notavailable notreported notapplicable missing discrepancy indeterminate";
/// With the clinics' short forms: dead of disease, of other causes or of an unknown one; alive with disease, and so on.
const DEAD: &str = "dead deceased died death expired dod doc dooc duc dwd dwod";
const ALIVE: &str = "alive living awd awod ned";

pub(super) fn is_unknown(cell: &str) -> bool {
    is_in(UNKNOWN, cell)
}

/// Whether words such as `Died of Other Causes` or `Alive with disease` say that the patient is dead.
pub(super) fn says_dead(cell: &str) -> Option<bool> {
    let words: Vec<&str> = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let meaning = |at: usize| {
        let is_denied = at > 0 && is_in("not no non", words[at - 1]);
        let is_dead = is_in(DEAD, words[at]);
        (is_dead || is_in(ALIVE, words[at])).then_some(is_dead != is_denied)
    };
    // `Dead, NED` is dead, and cBioPortal's `ALIVE OR DEAD TUMOR FREE` is neither.
    let first = (0..words.len()).find_map(meaning)?;
    let is_either =
        words.iter().any(|word| is_in("or", word)) && (0..words.len()).any(|at| meaning(at) == Some(!first));
    (!is_either).then_some(first)
}

/// What each value of an event column means.
pub(super) struct Coding<'a> {
    meanings: HashMap<&'a str, bool>,
    /// The distinct values, in order.
    levels: Vec<&'a str>,
}

impl<'a> Coding<'a> {
    /// Unless `markers` lists the values that mark the event, events are 0/1, R's 1/2, or words.
    pub fn new(column: &ClinicalColumn<'a>, samples: &[usize], markers: Option<&str>) -> Result<Self> {
        let mut first_with = HashMap::new();
        for &sample in samples.iter().rev() {
            first_with.extend(column.given(sample).map(|(cell, ..)| (cell, sample)));
        }
        let mut levels: Vec<&str> = first_with.keys().copied().filter(|cell| !is_unknown(cell)).collect();
        levels.sort_unstable();
        let markers = markers.map(|markers| marker_keys(column, markers, &levels)).transpose()?;
        let has = |wanted| levels.iter().any(|level| code(level) == Some(wanted));
        let censored = if has(2.0) && !has(0.0) { 1.0 } else { 0.0 };
        // Whether `Died of Other Causes` or `Alive with disease` is the event depends on the endpoint.
        let goes_by_death = matches!(Endpoint::of(column.name), Endpoint::Death | Endpoint::Unstated);
        let seen = |cell: &str| {
            let label = cell.split_once(':').map_or(cell, |(_, label)| label);
            match (&markers, code(cell)) {
                (Some(markers), _) => Some(keys(cell).any(|key| markers.contains(&key))),
                _ if is_in(SEEN, label) || is_in(NOT_SEEN, label) => Some(is_in(SEEN, label)),
                (_, Some(code)) => (code == censored || code == censored + 1.0).then_some(code > censored),
                _ if is_bare(cell) => Some(is_in(YES, cell)),
                _ => says_dead(cell).filter(|_| goes_by_death),
            }
        };
        let meaning = |&cell: &&'a str| {
            seen(cell).map(|seen| (cell, seen)).ok_or_else(|| {
                let (id, shown) = (column.id(first_with[cell]), list(&levels, 6));
                let problem = format!(
                    "`{cell}` in column `{}` of {id} is not an event status such as 0/1, 1/2, alive/dead or true/false",
                    column.name
                );
                let remedy = format!("correct it, or say with ⟨event_value⟩ A,B which of {shown} mark the event");
                column.fault_of(first_with[cell], problem, &remedy)
            })
        };
        Ok(Self { meanings: levels.iter().map(meaning).collect::<Result<_>>()?, levels })
    }

    /// Whether a cell marks the event, if it says.
    pub fn seen(&self, cell: &str) -> Option<bool> {
        self.meanings.get(cell).copied()
    }

    /// Whether a sample has the event in any of its rows.
    pub fn ever_seen(&self, column: &ClinicalColumn, sample: usize) -> Option<bool> {
        column.given(sample).filter_map(|(cell, ..)| self.seen(cell)).max()
    }

    pub fn is_bare(&self) -> bool {
        self.levels.iter().any(|level| is_bare(level))
    }

    /// The values that mark the event, or those that do not.
    pub fn values(&self, seen: bool) -> Vec<&'a str> {
        self.levels.iter().copied().filter(|level| self.meanings[level] == seen).collect()
    }
}

/// A cell's number, as in `1` or cBioPortal's `1:DECEASED`.
fn code(cell: &str) -> Option<f64> {
    number(cell.split(':').next()?.trim())
}

/// What a cell may be called in `event_value`.
fn keys(cell: &str) -> impl Iterator<Item = String> {
    [cell].into_iter().chain(cell.split(':')).map(|part| label_key(&part.replace(',', ", ")))
}

/// The values of `event_value`. A comma may also be part of one, so the longest that the column has is taken.
fn marker_keys(column: &ClinicalColumn, markers: &str, levels: &[&str]) -> Result<Vec<String>> {
    let known: std::collections::HashSet<String> = column.all_cells().flat_map(keys).collect();
    let (parts, mut found, mut start) = (markers.split(',').collect::<Vec<_>>(), Vec::new(), 0);
    while start < parts.len() {
        let mut longest =
            (start + 1..=parts.len()).rev().map(|end| (end, label_key(&parts[start..end].join(", "))));
        let Some((end, key)) = longest.find(|(_, key)| known.contains(key)) else {
            let problem =
                format!("`{}` is never `{}`, only {}", column.name, parts[start].trim(), list(levels, 6));
            return Err(column.fault(problem, "give one or more of those as ⟨event_value⟩"));
        };
        found.push(key);
        start = end;
    }
    Ok(found)
}

/// In a column called `censored`, `alive` or `overall_survival`, some people mean by 1 what it says, and others the event.
pub(super) fn may_mark_censoring(name: &str) -> bool {
    let key = name_key(name);
    let endings =
        ["cens", "cnsr", "living", "survived", "survives", "surviving", "survivor", "survival", "free"];
    key.contains("censor") || key.contains("alive") || endings.iter().any(|word| key.ends_with(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_say_who_is_dead() {
        for dead in ["Died of Other Causes", "1:DECEASED", "Dead, NED", "DOD", "cancer death", "not alive"] {
            assert_eq!(says_dead(dead), Some(true), "{dead}");
        }
        for alive in ["Living", "Alive with disease", "NED", "Not dead"] {
            assert_eq!(says_dead(alive), Some(false), "{alive}");
        }
        for neither in ["0:ALIVE OR DEAD TUMOR FREE", "Recurred", "1", "Undead"] {
            assert_eq!(says_dead(neither), None, "{neither}");
        }
    }
}
