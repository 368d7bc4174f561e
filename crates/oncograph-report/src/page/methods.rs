//! The Methods section: what the analyses say of themselves, after what they have in common.

use oncograph_core::{Choice, spell};
use oncograph_io::words::{count, flag, thousands};
use oncograph_results::schema::Mark;
use oncograph_results::statements::{Audience, Finding};
use oncograph_results::tables::Role;
use oncograph_results::{Methods, Results, Work};
use serde_json::{Value, json};

use super::{distinct, rows};
use crate::catalogue::{section, sections};

pub fn describe(results: &Results, methods: &Methods, audience: Audience) -> Value {
    let (mut works, first) = (methods.works.clone(), results.all().next().unwrap_or(results));
    let mut sentences = vec![format!(
        "Data were analysed with oncograph {}, with seed {}.",
        first.manifest.version, first.manifest.seed
    )];
    sentences.extend(layers(methods).map(|layers| format!("They comprised {layers}.")));
    sentences.extend(cohort(results).map(|cohort| format!("The cohort had {cohort}")));
    sentences
        .extend(sizes(results).into_iter().chain(methods.outcome.clone()).chain(methods.sentences.clone()));
    if has_discovery_rates(results) {
        sentences.push(format!("False discovery rates follow {}.", Work::Benjamini1995));
        works.insert(Work::Benjamini1995);
    }
    let references: Vec<_> =
        works.iter().map(|work| format!("{work}. {}", Work::HELP[*work as usize].trim())).collect();
    // Notes name files, which are often named after samples.
    let notes = results.all().flat_map(|part| &part.manifest.notes).filter(|_| audience == Audience::Private);
    json!({ "sentences": sentences, "references": references, "notes": distinct(notes.map(|note| spell(note, flag))) })
}

fn has_discovery_rates(results: &Results) -> bool {
    results.all().flat_map(|part| part.tables.present()).any(|sheet| {
        let mut rates = sheet
            .schema
            .fields
            .iter()
            .filter(|field| field.marks.contains(&Mark::Q))
            .filter_map(|field| sheet.table.column(field.name));
        rates.any(|column| (0..column.rows()).any(|row| column.number(row).is_some()))
    })
}

/// The size of the cohort, to end a sentence with.
pub fn cohort(results: &Results) -> Option<String> {
    let with_outcome =
        results.all().flat_map(|part| &part.manifest.findings).find_map(|finding| match finding {
            Finding::Cohort { patients } | Finding::LayerCohort { patients, .. } => Some(patients.analysed()),
            _ => None,
        });
    with_outcome.or_else(|| {
        let samples = results.all().find_map(Results::samples)?;
        let references = Some(samples.used(Role::Reference)).filter(|&references| references > 0);
        let references =
            references.map(|references| format!(" and {}", count(references, "reference sample")));
        Some(format!(
            "{}{}.",
            count(samples.used(Role::Patient), "patient sample"),
            references.unwrap_or_default()
        ))
    })
}

/// The patients of each analysis, if their numbers differ.
pub fn sizes(results: &Results) -> Option<String> {
    let size = |kind| Some((section(kind).title, results.part(kind)?.samples()?.used(Role::Patient)));
    let sizes: Vec<_> = sections().skip(1).filter_map(|kinds| size(kinds[0])).collect();
    let each: Vec<_> =
        sizes.iter().map(|&(title, size)| format!("{} {}", title.to_lowercase(), thousands(size))).collect();
    let differ = sizes.iter().any(|&(_, size)| size != sizes[0].1);
    differ.then(|| format!("Each analysis takes the patients who have what it needs: {}.", each.join("; ")))
}

/// The kinds of data, as a list in words.
pub fn layers(methods: &Methods) -> Option<String> {
    let (last, others) = methods.layers.split_last()?;
    Some(if others.is_empty() { (*last).into() } else { format!("{} and {last}", others.join(", ")) })
}

/// The tables `parameters` and `inputs`.
pub fn tables(results: &Results, methods: &Methods, audience: Audience) -> [(String, Value); 2] {
    let is_private = audience == Audience::Private;
    let inputs = distinct(results.all().flat_map(|part| &part.manifest.inputs));
    let inputs = inputs.iter().map(|input| json!([is_private.then_some(&input.path), input.sha256]));
    let parameters = methods.parameters.iter().filter(|parameter| is_private || !parameter.is_personal);
    let parameters = parameters.map(|parameter| json!([parameter.analysis, parameter.name, parameter.value]));
    [
        ("parameters".into(), rows::plain(&["command", "parameter", "value"], parameters)),
        ("inputs".into(), rows::plain(&["file", "sha256"], inputs)),
    ]
}
