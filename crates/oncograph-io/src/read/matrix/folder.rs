//! Which files of a folder hold measurements.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::sample_names::of_paths;
use crate::read::quote;
use crate::{Error, Result};

/// A download has a folder for each file, and is often unpacked into one more.
const DEPTH: usize = 3;
/// How the results of quantifiers and callers end, the preferred first. Tools leave other files beside them.
const RESULTS: &[&str] = &[
    "quant.genes.sf",
    ".genes.results",
    "readspergene.out.tab",
    "quant.sf",
    "abundance.tsv",
    ".isoforms.results",
    ".call.cns",
    ".cns",
];
const CLUTTER_STARTS: &[&str] = &[".", "manifest", "gdc_manifest", "readme"];
const CLUTTER_ENDINGS: &[&str] = &[
    ".json",
    ".summary",
    ".parcel",
    ".log",
    ".bam",
    ".bai",
    ".html",
    ".pdf",
    ".png",
    ".md5",
    ".sh",
    "log.out",
    "log.final.out",
    "log.progress.out",
    "sj.out.tab",
];
const CLUTTER: &[&str] = &["logs", "annotations.txt", "__macosx", "thumbs.db", "desktop.ini"];

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Sorted, and without what GDC's client, aligners and file managers leave beside the data.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    files_under(folder, DEPTH)
}

fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(Error::system(folder))?;
    entries.sort();
    let mut files = Vec::new();
    for path in entries {
        let name = file_name(&path).to_lowercase();
        let is_clutter = CLUTTER_STARTS.iter().any(|start| name.starts_with(start))
            || CLUTTER_ENDINGS.iter().any(|end| name.ends_with(end))
            || CLUTTER.contains(&&*name);
        match path.is_dir() {
            _ if is_clutter => {}
            true if depth > 1 => files.extend(files_under(&path, depth - 1)?),
            true => {}
            false => files.push(path),
        }
    }
    Ok(files)
}

/// The results of one tool, if there are any, and else all the files.
pub fn results_among(folder: &Path, files: Vec<PathBuf>, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let kind = |file: &PathBuf| {
        let name = file_name(file).to_lowercase();
        RESULTS.iter().position(|ending| name.trim_end_matches(".gz").ends_with(ending))
    };
    let of_kind = |wanted: usize| files.iter().filter(move |file| kind(file) == Some(wanted));
    let kinds: BTreeSet<usize> = files.iter().filter_map(kind).collect();
    let Some(&best) = kinds.iter().rev().max_by_key(|&&kind| of_kind(kind).count()) else { return Ok(files) };
    let samples = |kind: usize| {
        let paths: Vec<String> = of_kind(kind).map(|file| file.to_string_lossy().into_owned()).collect();
        of_paths(&paths).filter(|names| names.len() > 1).unwrap_or_default()
    };
    let chosen = BTreeSet::from_iter(samples(best));
    for &other in &kinds {
        if let Some(sample) = samples(other).into_iter().find(|sample| !chosen.contains(sample)) {
            let (has, lacks) = (RESULTS[other], RESULTS[best]);
            let problem =
                format!("the sample {} has a file *{has}, but none *{lacks} as others have", quote(&sample));
            return Err(Error::input(folder, problem, "keep the files of one tool in the folder"));
        }
    }
    let results: Vec<PathBuf> = of_kind(best).cloned().collect();
    if let Some(other) = files.iter().find(|file| kind(file) != Some(best)) {
        let (ending, others) = (RESULTS[best], files.len() - results.len());
        notes.push(format!(
            "read the files *{ending}, and not {others} more, such as {}",
            quote(&file_name(other))
        ));
    }
    Ok(results)
}
