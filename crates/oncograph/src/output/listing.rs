//! The files that a manifest lists as ours, and whether a user has edited them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use oncograph_core::{Error, Result};
use oncograph_results::{MANIFEST, Manifest};
use rayon::prelude::*;

/// Lists more files, which lie in `folder`.
pub(super) fn add(manifest: &mut Manifest, folder: &Path, files: &[PathBuf]) -> Result<()> {
    manifest.keep(|file| files.iter().all(|other| other != file));
    let found = files.par_iter().map(|file| fingerprint(&folder.join(file))).collect::<io::Result<Vec<_>>>();
    manifest.fingerprints.extend(found.map_err(Error::system(folder))?);
    manifest.files.extend_from_slice(files);
    Ok(())
}

/// Whether every file is there as it was written.
pub(super) fn is_whole(manifest: &Manifest, folder: &Path) -> bool {
    manifest
        .files
        .iter()
        .zip(&manifest.fingerprints)
        .all(|(file, written)| fingerprint(&folder.join(file)).is_ok_and(|now| now == *written))
}

/// The chosen files, which may be replaced, and last `run.json`. One that the user has edited is refused.
pub(super) fn replaceable(
    manifest: &Manifest,
    folder: &Path,
    is_chosen: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let chosen = || manifest.files.iter().zip(&manifest.fingerprints).filter(|(file, _)| is_chosen(file));
    match chosen().find(|(file, written)| fingerprint(&folder.join(file)).is_ok_and(|now| now != **written)) {
        Some((file, _)) => {
            let problem = "this was changed after oncograph wrote it, and will not be replaced";
            Err(Error::input(&folder.join(file), problem, "move it, or use another folder (⟨out⟩)"))
        }
        None => Ok(chosen().map(|(file, _)| file.clone()).chain([MANIFEST.into()]).collect()),
    }
}

/// Tells whether a user has edited a file: its size and, unless it is too large to edit, its checksum.
fn fingerprint(path: &Path) -> io::Result<String> {
    const LARGEST_EDITED: u64 = 8 << 20;
    let size = fs::metadata(path)?.len();
    let checksum = if size <= LARGEST_EDITED { crc32fast::hash(&fs::read(path)?) } else { 0 };
    Ok(format!("{size}-{checksum:08x}"))
}
