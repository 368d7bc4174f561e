//! `FILE#NAME`, which names a sheet or a layer of a file.

use std::path::Path;

/// The file that a path leads to: all of it, or what comes before the `#` that names a sheet or a layer.
pub fn file_of(path: &Path) -> &Path {
    split_part(path).0
}

/// A file's own name may have a `#` too, and goes first.
pub(super) fn split_part(path: &Path) -> (&Path, Option<&str>) {
    let text = path.to_str().filter(|text| text.contains('#') && !path.exists()).unwrap_or_default();
    let mut cuts = text.match_indices('#').map(|(at, _)| (Path::new(&text[..at]), Some(&text[at + 1..])));
    cuts.find(|(file, _)| file.is_file()).unwrap_or((path, None))
}
