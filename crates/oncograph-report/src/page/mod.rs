//! The page: one HTML file that needs nothing else.
//!
//! Text and figures are filled into `assets/page.html`, which escapes them. Tables, the network and the patients
//! travel as JSON, and the script in `assets/script` draws them.

mod methods;
mod network;
mod opening;
mod patients;
mod rows;
mod sections;

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use oncograph_core::spell;
use oncograph_io::words::flag;
use oncograph_io::{Error, Result};
use oncograph_results::statements::{Audience, Statement};
use oncograph_results::{Methods, PAGE, Results};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::catalogue;
use crate::figures::Figure;

const TEMPLATE: &str = include_str!("../../assets/page.html");
const STYLE: &str = include_str!("../../assets/style.css");
const FONT: &[u8] = include_bytes!("../../fonts/OncographSans-Regular.ttf");
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("../../assets/script/elements.js"),
    include_str!("../../assets/script/tables.js"),
    include_str!("../../assets/script/edges.js"),
    include_str!("../../assets/script/charts.js"),
    include_str!("../../assets/script/drawing.js"),
    include_str!("../../assets/script/explorer.js"),
    include_str!("../../assets/script/patient.js"),
    include_str!("../../assets/script/main.js"),
);

pub fn render(
    results: &Results,
    methods: &Methods,
    figures: &[Figure],
    audience: Audience,
) -> Result<String> {
    let mut tables = Map::from_iter(methods::tables(results, methods, audience));
    let fill = |kinds| sections::fill(kinds, results, methods, figures, audience, &mut tables);
    let sections: Vec<_> = catalogue::sections().map(fill).collect();
    let network = network::view(results, audience)?;
    let patients = patients::view(results, audience, network.is_some());
    let data = json!({ "tables": tables, "network": network, "patients": patients.as_ref().ok() });
    let context = json!({
        "with_patients": audience == Audience::Private,
        "opening": opening::summary(results, methods, audience),
        "sections": sections,
        "has_network": network.is_some(),
        "no_patient_view": patients.err().map(|reason| spell(reason, flag)),
        "methods": methods::describe(results, methods, audience),
        // Inside a script element only `<` can begin markup.
        "data": data.to_string().replace('<', "\\u003c"),
        "style": allowed(&(font_face() + STYLE)),
        "script": allowed(SCRIPT),
    });
    // The name's ending turns escaping on.
    (minijinja::Environment::new().render_named_str(PAGE, TEMPLATE, context))
        .map_err(|error| Error::system(PAGE.as_ref())(io::Error::other(error)))
}

/// A statement as these readers get it.
fn worded(statement: &impl Statement, audience: Audience) -> String {
    spell(&statement.sentence(audience), flag)
}

/// Each line where it first stands.
fn distinct<T: PartialEq>(lines: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for line in lines {
        if !kept.contains(&line) {
            kept.push(line);
        }
    }
    kept
}

/// The figures' labels were measured in this font, and a wider one would cut them off.
fn font_face() -> String {
    let font = BASE64_STANDARD.encode(FONT);
    format!("@font-face {{ font-family: 'Oncograph Sans'; src: url(data:font/ttf;base64,{font}); }}\n")
}

/// Inline code, with the hash by which the page's security policy allows it and nothing else.
fn allowed(text: &str) -> Value {
    // Browsers hash it after making line ends plain, and a checkout on Windows may have others.
    let text = text.replace("\r\n", "\n");
    json!({ "hash": format!("sha256-{}", BASE64_STANDARD.encode(Sha256::digest(&text))), "text": text })
}
