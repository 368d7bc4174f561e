//! The page: one HTML file that needs nothing else.
//!
//! Text and figures are filled into `assets/page.html`, which escapes them. Tables, the network and the patients
//! travel as JSON, and the script in `assets/script` draws them.

mod catalogue;
mod methods;
mod network;
mod opening;
mod patients;
mod privacy;
mod references;
mod rows;
mod sections;

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use oncograph_io::{Error, Result};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

pub(crate) use self::privacy::Audience;
use crate::Results;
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

pub fn render(results: &Results, figures: &[Figure], with_patients: bool) -> Result<String> {
    let audience = Audience::new(results, with_patients);
    let mut tables = Map::new();
    let sections: Vec<_> = (catalogue::SECTIONS.iter())
        .map(|section| sections::fill(section, results, figures, &audience, &mut tables))
        .collect();
    tables.extend(methods::tables(results, &audience));
    let network = network::view(results, with_patients)?;
    let has_factors = network.as_ref().is_some_and(|view| !view["factors"].is_null());
    let patients = patients::view(results, with_patients, has_factors);
    let data = json!({ "tables": tables, "network": network, "patients": patients.as_ref().ok() });
    let context = json!({
        "with_patients": with_patients,
        "opening": opening::summary(results, &audience),
        "sections": sections,
        "has_network": network.is_some(),
        "no_patient_view": patients.err(),
        "methods": methods::describe(results, &audience),
        // Inside a script element only `<` can begin markup.
        "data": data.to_string().replace('<', "\\u003c"),
        "style": allowed(&(font_face() + STYLE)),
        "script": allowed(SCRIPT),
    });
    // The name's ending turns escaping on.
    (minijinja::Environment::new().render_named_str(crate::PAGE, TEMPLATE, context))
        .map_err(|error| Error::system(crate::PAGE.as_ref())(io::Error::other(error)))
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
