//! Workbooks, Parquet and h5ad. An input that starts with a tag holds the XML files of a workbook.
#![no_main]

use oncograph_fuzz::{accepted, parts, write, zipped};

const WORKBOOK: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = if input.starts_with(b"<") { &zipped(parts(input, &WORKBOOK)) } else { input };
    accepted(oncograph_io::read::text(&write([("table", bytes)])[0]));
});
