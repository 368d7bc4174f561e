//! KGML and GPML, alone or in a zip archive.
#![no_main]

use oncograph_fuzz::{accepted, parts, write, zipped};
use oncograph_io::read;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = || parts(input, &["a.xml", "Hs_WP1_1.gpml", "c"]);
    let bytes = if files().count() > 1 { &zipped(files()) } else { input };
    let path = &write([("pathways", bytes)])[0];
    accepted(read::any(path, None, Default::default()));
    accepted(read::gene_sets(path));
});
