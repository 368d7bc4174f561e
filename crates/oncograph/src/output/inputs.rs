//! Whether a folder's results were made from the same inputs as those that are to replace them.
//!
//! Files count by their content, so they may move. Options do not count.

use std::path::Path;

use oncograph_io::store;
use oncograph_results::{InputFile, Manifest};
use serde_json::Value;

/// The first way in which the inputs of `new` differ from those of `earlier`, as the end of a sentence. The new
/// analysis need not have read them all yet.
pub(super) fn difference(earlier: &Manifest, new: &Manifest) -> Option<String> {
    let has_moved = |input: &InputFile| {
        // Hashing a pipe would use it up.
        let mut files = unread(new).map(Path::new).filter(|path| path.is_file());
        files.any(|path| store::digest(path).is_ok_and(|file| file.sha256 == input.sha256))
    };
    if let Some(InputFile { path, .. }) =
        earlier.inputs.iter().find(|input| !has(new, input) && !has_moved(input))
    {
        let has_changed = new.inputs.iter().any(|input| input.path == *path);
        return Some(format!("from {path}{}", if has_changed { " before it changed" } else { "" }));
    }
    if let Some(input) = new.inputs.iter().find(|input| !has(earlier, input)) {
        return Some(format!("without {}", input.path));
    }
    let (before, now) = earlier.memory_checksum.as_ref().zip(new.memory_checksum.as_ref())?;
    (before != now).then(|| "from other data in memory".into())
}

fn has(manifest: &Manifest, input: &InputFile) -> bool {
    manifest.inputs.iter().any(|read| read.sha256 == input.sha256)
        || unread(manifest).any(|path| path == input.path)
}

/// The parameters that may be the paths of files that it has not read.
fn unread(manifest: &Manifest) -> impl Iterator<Item = &str> {
    let named = manifest.parameters.values().filter_map(Value::as_str);
    named.filter(|&path| manifest.inputs.iter().all(|input| input.path != path))
}
