//! A section's sentences, figures and tables, or why it has none.

use oncograph_results::schema::Row;
use oncograph_results::statements::{Audience, Finding, Place, Statement};
use oncograph_results::tables::{Membership, SubtypeTables};
use oncograph_results::{Kind, Methods, Results};
use serde_json::{Map, Value, json};

use super::{distinct, rows, worded};
use crate::catalogue::{Section, section};
use crate::figures::Figure;

/// What the template needs of the section of some analyses. Its tables' rows go into `embedded`.
pub fn fill(
    kinds: &[Kind],
    results: &Results,
    methods: &Methods,
    figures: &[Figure],
    audience: Audience,
    embedded: &mut Map<String, Value>,
) -> Value {
    let Section { id, title, about } = section(kinds[0]);
    let ran: Vec<(Kind, &Results)> =
        kinds.iter().filter_map(|&kind| Some((kind, results.part(kind)?))).collect();
    if ran.is_empty() {
        return json!({ "id": id, "title": title, "absent": why_absent(kinds[0], results, audience) });
    }
    let findings = ran
        .iter()
        .flat_map(|(_, part)| &part.manifest.findings)
        .filter(|finding| !finding.places().contains(&Place::Aside));
    let too_large = ran.iter().flat_map(|(_, part)| &part.too_large);
    let lines = findings
        .map(|finding| json!({ "text": worded(finding, audience), "detail": finding.places().contains(&Place::Detail) }))
        .chain(too_large.map(|name| json!({ "text": format!("The table `{name}` is too large for this report.") })));

    let is_undivided = results.of::<SubtypeTables>().is_some_and(|tables| !tables.are_divided());
    let mut tables = Vec::new();
    for &(kind, part) in &ran {
        for sheet in part.tables.present() {
            let says_nothing = sheet.table.rows() == 0 || is_undivided && sheet.schema == Membership::SCHEMA;
            if sheet.is_listed && !says_nothing && audience.may_see(sheet.schema) {
                let key = format!("{kind}/{}", sheet.name);
                tables.push(json!({ "key": key, "title": sheet.title, "open": tables.is_empty() }));
                embedded.insert(key, rows::embed(sheet, methods.draws_of(kind)));
            }
        }
    }
    let figures = figures.iter().filter(|figure| kinds.contains(&figure.analysis))
        .map(|figure| json!({ "name": figure.name, "title": figure.title, "caption": figure.caption, "svg": figure.svg }));
    json!({ "id": id, "title": title, "about": about, "lines": distinct(lines), "figures": figures.collect::<Value>(), "tables": tables })
}

fn why_absent(kind: Kind, results: &Results, audience: Audience) -> String {
    if let Some(only) = results.manifest.kind() {
        return format!("Not run: these are the results of `{only}` alone, and this comes from `{kind}`.");
    }
    let reason = results.manifest.findings.iter().find_map(|finding| match finding {
        Finding::Skipped { analysis, why } if *analysis == kind => {
            Some(oncograph_core::spell(why.reason(audience), oncograph_io::words::flag))
        }
        _ => None,
    });
    format!("Not run: {}.", reason.unwrap_or_else(|| format!("`{kind}` was no part of this run")))
}
