//! Gives the program a hash of the code that computes its results, so that it reuses none of other code.

use std::path::Path;
use std::{fs, io};

/// A published crate has only the first, and its version then stands for the rest.
const SOURCES: [&str; 6] = [
    "src",
    "../oncograph-core/src",
    "../oncograph-io/src",
    "../oncograph-io/data",
    "../oncograph-results/src",
    "../../Cargo.lock",
];

fn main() -> io::Result<()> {
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for source in SOURCES.map(Path::new).into_iter().filter(|source| source.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        hash = add(hash, source)?;
    }
    println!("cargo::rustc-env=ONCOGRAPH_BUILD={hash:016x}");
    Ok(())
}

/// FNV-1a, which unlike the standard hasher is the same with every compiler, as shards from two machines need.
fn add(hash: u64, path: &Path) -> io::Result<u64> {
    if path.is_file() {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        return Ok(fs::read(path)?.into_iter().fold(hash, step));
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_fold(hash, |hash, entry| add(hash, entry))
}
