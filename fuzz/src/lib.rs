//! What the targets share. Readers take paths, so an input becomes files in the folder `$TMPDIR/fuzz-PID`.

mod json;

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use oncograph::{Error, Result};
use zip::write::{SimpleFileOptions, ZipWriter};

pub use json::mutate_json;

/// The cohort to which stored files are applied.
pub const STUDY: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/oncograph/tests/stored/format-1/study.toml");

/// The line that divides an input into several files.
const DIVIDER: &[u8] = b"=====\n";

/// The files of an input, each with one of `names`.
pub fn parts<'a>(input: &'a [u8], names: &'a [&'a str]) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    let ends = memchr::memmem::find_iter(input, DIVIDER).chain([input.len()]);
    let parts = ends.scan(0, |start, end| Some(&input[std::mem::replace(start, end + DIVIDER.len())..end]));
    names.iter().copied().zip(parts)
}

/// Makes these the only files of the folder, and gives their paths.
pub fn write<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<PathBuf> {
    let folder = std::env::temp_dir().join(format!("fuzz-{}", std::process::id()));
    fs::remove_dir_all(&folder).ok();
    let write = |(name, bytes)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
        path
    };
    files.into_iter().map(write).collect()
}

/// A zip archive with the right checksums, which a fuzzer would never find.
pub fn zipped<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in files {
        archive.start_file(name, options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A stored file of this kind whose sections have the right lengths and checksums.
pub fn stored(kind: &[u8; 8], input: &[u8]) -> Vec<u8> {
    let mut file = [b"ONCOGRPH", &kind[..], &1_u32.to_le_bytes()].concat();
    for (_, section) in parts(input, &[""; 9]) {
        let (length, checksum) = (section.len() as u64, crc32fast::hash(section));
        file.extend([&length.to_le_bytes(), section, &checksum.to_le_bytes()].concat());
    }
    file
}

/// One of `choices`, by the input's length, so that a seed is an ordinary file.
pub fn choose<T: Copy>(input: &[u8], choices: &[T]) -> T {
    choices[input.len() % choices.len()]
}

/// What was read, if anything. A refusal must blame the input, not the system.
pub fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert!(!matches!(error, Error::System { .. }), "{error}")).ok()
}
