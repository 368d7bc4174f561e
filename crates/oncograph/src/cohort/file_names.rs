//! Columns that an aligner or a quantifier has named after files, as the samples that they stand for.

use std::collections::HashSet;

use super::keys::loose_key;
use oncograph_io::read;

/// The samples of such headers, unless the other files use the headers as they are.
///
/// `known` has the ids of the other files, as loose keys. A name such as `S01_L001.bam` takes the one that it contains,
/// if that joins more samples than its plain stem does, and gives no two columns one id.
pub(super) fn samples_of(
    headers: &[String],
    are_files: bool,
    known: &HashSet<String>,
) -> Option<Vec<String>> {
    let joining = |ids: &[String]| ids.iter().filter(|id| known.contains(&loose_key(id))).count();
    if joining(headers) > 0 {
        return None;
    }
    let stems = read::samples_in(headers);
    let plain = stems.as_deref().unwrap_or(headers);
    if !(are_files || headers.iter().all(|header| read::names_file(header))) {
        return stems;
    }
    let found =
        headers.iter().zip(plain).map(|(header, stem)| contained(header, known).unwrap_or(stem).to_owned());
    let found: Vec<String> = found.collect();
    let are_distinct = found.iter().map(|id| loose_key(id)).collect::<HashSet<_>>().len() == found.len();
    if are_distinct && joining(&found) > joining(plain) { Some(found) } else { stems }
}

/// The run of words in a name that is a known id and holds all others. A bare number could be that of a lane or a read.
fn contained<'a>(name: &'a str, known: &HashSet<String>) -> Option<&'a str> {
    let cuts: Vec<usize> =
        name.match_indices(['/', '\\', '.', '_', '-', ' ']).map(|(at, _)| at).take(40).collect();
    let starts = [0].into_iter().chain(cuts.iter().map(|at| at + 1));
    let ends = || cuts.iter().copied().chain([name.len()]);
    let runs = starts.flat_map(|start| ends().filter_map(move |end| name.get(start..end)));
    let ids: Vec<&str> =
        runs.filter(|run| run.contains(char::is_alphabetic) && known.contains(&loose_key(run))).collect();
    ids.iter().copied().find(|longest| ids.iter().all(|id| longest.contains(id)))
}
