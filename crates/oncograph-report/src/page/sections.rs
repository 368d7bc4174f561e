//! A section's sentences, figures and tables, or why it has none.

use oncograph_io::words::{SMALLEST_STATED, resolution};
use serde_json::{Map, Value, json};

use super::catalogue::Section;
use super::privacy::Audience;
use super::{patients, rows};
use crate::Results;
use crate::figures::Figure;

/// The rows of a table in the page; the file has the rest.
const MOST_ROWS: usize = 2500;

/// What the template needs of a section. Its tables' rows go into `embedded`.
pub fn fill(
    section: &Section,
    results: &Results,
    figures: &[Figure],
    audience: &Audience,
    embedded: &mut Map<String, Value>,
) -> Value {
    let ran: Vec<_> = section.commands.iter().filter_map(|command| results.analysis(command)).collect();
    if ran.is_empty() {
        let absent = audience.sentence(&why_absent(section, results));
        return json!({ "id": section.id, "title": section.title, "absent": absent });
    }
    let too_large = ran.iter().flat_map(|saved| &saved.too_large);
    let mut lines: Vec<_> = (ran.iter().flat_map(|saved| saved.lines("summary")))
        // The time that a run will take is no finding.
        .filter(|line| !line.starts_with("Expect `run`"))
        .map(|line| audience.sentence(line))
        .chain(too_large.map(|name| format!("The table `{name}` is too large for this report.")))
        .collect();
    // Each prediction command ends on the same caution.
    let mut seen = std::collections::HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
    let lines = lines.iter().map(|line| json!({ "text": line.trim(), "detail": line.starts_with(' ') }));

    let mut tables = Vec::new();
    for &(key, title, order) in section.tables {
        let (command, name) = key.split_once('/').unwrap_or_default();
        let table = if key == "subtypes/subtypes" {
            patients::subtypes(results)
        } else {
            results.table(command, name)
        };
        if let Some(table) = table.filter(|table| table.rows() > 0 && audience.may_see(table)) {
            let mut embed = rows::embed(table, rows::ordered(table, order).into_iter().take(MOST_ROWS));
            embed["total"] = table.rows().into();
            let draws = results.analysis(command).and_then(|saved| saved.draws(name));
            embed["least_p"] = draws.map_or(SMALLEST_STATED, resolution).into();
            embedded.insert(key.into(), embed);
            tables.push(json!({ "key": key, "title": title, "open": tables.is_empty() }));
        }
    }
    let figures =
        figures.iter().filter(|figure| section.commands.contains(&&*figure.command)).map(|figure| {
                json!({ "name": figure.name, "title": figure.title, "caption": figure.caption, "svg": figure.svg })
        });
    json!({
        "id": section.id,
        "title": section.title,
        "about": section.about,
        "lines": lines.collect::<Vec<_>>(),
        "figures": figures.collect::<Vec<_>>(),
        "tables": tables,
    })
}

fn why_absent(section: &Section, results: &Results) -> String {
    let command = section.commands[0];
    let Some(whole) = results.whole() else {
        let only = results.analyses.keys().next().map_or("", String::as_str);
        return format!("Not run: these are the results of `{only}` alone, and this comes from `{command}`.");
    };
    let start = format!("{command} was skipped: ");
    match whole.lines("summary").find_map(|line| line.strip_prefix(&start)) {
        Some(reason) => format!("Not run: {reason}"),
        None => format!("Not run: it needs {}.", section.needs),
    }
}
