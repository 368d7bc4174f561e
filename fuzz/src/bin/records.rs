//! `study.toml`, and `run.json` with the tables that it lists.
#![no_main]

use oncograph::Study;
use oncograph_fuzz::{accepted, parts, write};

const FILES: [&str; 5] = ["run.json", "pathways.tsv", "activity.tsv", "part/run.json", "part/samples.tsv"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let path = &write(parts(input, &FILES))[0];
    accepted(oncograph::Results::load(path.parent().unwrap()));
    if let Some(study) = accepted(Study::from_file(path)) {
        accepted(study.clone().overridden_by(study).and_then(|study| study.to_toml()));
    }
});
