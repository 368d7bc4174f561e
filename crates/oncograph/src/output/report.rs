//! Adding the report to a folder of results, whose `run.json` then lists its files as its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use oncograph_report::{FIGURES, PAGE, Results};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::{OutputFolder, Ownership, RECORD, create, fingerprint};
use crate::{Error, Result};

/// What a report holds.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct ReportOptions {
    /// Leave everything about single patients out of the report and its figures
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_patients: bool,
}

/// Writes `report.html` and `figures/` into the folder of a whole run or of one analysis, from the results that
/// are saved there, in place of any earlier report. Returns the page's path.
pub fn report(folder: &Path, options: ReportOptions) -> Result<PathBuf> {
    let output = OutputFolder { path: folder.into(), format: super::Format::default() };
    let _lock = output.lock();
    let results = Results::load(folder)?;
    let staging = output.staging()?;
    let mut files = stage(&results, staging.path(), options)?;

    let mut listed = Ownership::read(folder)?.ok_or_else(|| super::foreign(&folder.join(RECORD)))?;
    listed.keep(|file| file == Path::new(PAGE) || file.starts_with(FIGURES));
    let earlier = listed.unchanged(folder)?;
    output.refuse_foreign(&files, &earlier)?;
    let record = amended(folder, &earlier, &files, staging.path())?;
    files.push(create(staging.path(), RECORD, |out| writeln!(out, "{record:#}"))?);
    output.replace(&earlier, &files, staging.path())?;
    tell_whole_run(folder, &earlier, &files)?;
    Ok(folder.join(PAGE))
}

/// Adds the report to results that are still being staged, and lists its files.
pub(super) fn add_to_staged(folder: &Path, options: ReportOptions) -> Result<Vec<PathBuf>> {
    let files = stage(&Results::load(folder)?, folder, options)?;
    let record = amended(folder, &[], &files, folder)?;
    create(folder, RECORD, |out| writeln!(out, "{record:#}"))?;
    Ok(files)
}

fn stage(results: &Results, staging: &Path, options: ReportOptions) -> Result<Vec<PathBuf>> {
    let files = oncograph_report::report(results, !options.no_patients)?;
    fs::create_dir(staging.join(FIGURES)).map_err(Error::system(staging))?;
    files.par_iter().map(|(file, bytes)| create(staging, file, |out| out.write_all(bytes))).collect()
}

/// The record of `folder` without the files `removed`, and with those `added`, which lie in `source`.
fn amended(folder: &Path, removed: &[PathBuf], added: &[PathBuf], source: &Path) -> Result<Value> {
    let path = folder.join(RECORD);
    let bytes = fs::read(&path).map_err(Error::system(&path))?;
    let (Ok(mut record), Some(mut listed)) =
        (serde_json::from_slice::<Value>(&bytes), Ownership::read(folder)?)
    else {
        return Err(super::foreign(&path));
    };
    listed.keep(|file| !removed.iter().chain(added).any(|other| other == file));
    for file in added {
        listed.fingerprints.push(fingerprint(&source.join(file)).map_err(Error::system(source))?);
        listed.files.push(file.clone());
    }
    (record["files"], record["fingerprints"]) = (json!(listed.files), json!(listed.fingerprints));
    Ok(record)
}

/// A whole run lists the files of its parts too, and would otherwise take this part's for a user's.
fn tell_whole_run(part: &Path, removed: &[PathBuf], added: &[PathBuf]) -> Result<()> {
    let part = part.canonicalize().map_err(Error::system(part))?;
    let (Some(whole), Some(name)) = (part.parent(), part.file_name().map(Path::new)) else { return Ok(()) };
    if !matches!(Ownership::read(whole), Ok(Some(listed)) if listed.files.contains(&name.join(RECORD))) {
        return Ok(());
    }
    let within = |files: &[PathBuf]| files.iter().map(|file| name.join(file)).collect::<Vec<_>>();
    let output = OutputFolder { path: whole.into(), format: super::Format::default() };
    let (_lock, staging) = (output.lock(), output.staging()?);
    let record = amended(whole, &within(removed), &within(added), whole)?;
    let file = create(staging.path(), RECORD, |out| writeln!(out, "{record:#}"))?;
    output.replace(&[], &[file], staging.path())
}
