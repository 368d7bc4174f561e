//! Measurements in every layout: one file, a sample sheet with its files, or a folder.
#![no_main]

use oncograph_fuzz::{accepted, choose, parts, write};
use oncograph_io::read::{self, LayerOptions, Layout, ProbeOptions};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let paths = write(parts(input, &["first.tsv", "a.tsv", "b/b.tsv"]));
    accepted(read::any(&paths[0], None, LayerOptions::default()));
    use Layout::*;
    let layouts = [SamplesInColumns, SamplesInRows, Segments, OneSample, Long, Maf].map(Some);
    let options = LayerOptions {
        layout: choose(input, &[&layouts[..], &[None]].concat()),
        probes: choose(input, &[None, Some(ProbeOptions::default())]),
        wants_normalised: choose(input, &[false, false, true]),
        needs_counts: choose(input, &[false, true]),
        value_column: choose(input, &[None, None, None, None, Some("3")]),
    };
    let path = if paths.len() > 1 { paths[0].parent().unwrap() } else { &paths[0] };
    if let Some(read::Measurements::Matrix(matrix)) = accepted(read::layer(path, options)).map(|it| it.value)
    {
        read::date_damage(matrix.features());
    }
});
