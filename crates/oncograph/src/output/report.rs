//! Adding the report to a folder of results, whose `run.json` then lists its files as its own.

use std::io::Write;
use std::path::{Path, PathBuf};

use oncograph_report::{FIGURES, PAGE, Results};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::record::{RECORD, Record};
use super::workspace::Workspace;
use crate::{Error, Result};

/// The entry of `run.json` that has the options of the folder's report.
const KEY: &str = "report";

/// What a report holds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
pub struct ReportOptions {
    /// Leave everything about single patients out of the report and its figures
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_patients: bool,
}

/// Writes `report.html` and `figures/` into the folder of a whole run or of one analysis, from the results that
/// are saved there, in place of any earlier report. Returns the options that it used: without any, those of the
/// earlier report, so that patients who were left out do not come back unasked.
pub fn report(folder: &Path, options: Option<ReportOptions>) -> Result<ReportOptions> {
    let unfinished = || {
        let problem = format!("there is no {RECORD} here, so no finished results");
        Error::input(folder, problem, "name the folder that an analysis wrote, which is its --out")
    };
    let workspace = Workspace::open(Some(folder).filter(|folder| folder.is_dir()).ok_or_else(unfinished)?)?;
    let (mut record, whole) = (Record::read(folder)?.ok_or_else(unfinished)?, whole_run(folder)?);
    if record.fact("command") == "shard" {
        return Err(Error::input(
            folder,
            "a shard has no results of its own",
            "join the shards with `oncograph merge` first",
        ));
    }
    let options = options
        .or_else(|| options_in(&record))
        .or_else(|| options_in(&whole.as_ref()?.1))
        .unwrap_or_default();

    let results = Results::load(folder)?;
    let earlier = record.replaceable(folder, is_of_report)?;
    let files = [stage(&workspace, &results, &mut record, options)?, vec![RECORD.into()]].concat();
    workspace.exchange(earlier, files.clone())?;
    // A whole run lists the files of its parts too, and would otherwise take these for a user's.
    if let Some((whole, mut record, name)) = whole {
        record.keep(|file| !file.strip_prefix(&name).is_ok_and(is_of_report));
        record.add(&whole.folder, &files.iter().map(|file| name.join(file)).collect::<Vec<_>>())?;
        whole.create(RECORD.as_ref(), |out| record.write(out))?;
        whole.exchange(vec![RECORD.into()], vec![RECORD.into()])?;
    }
    Ok(options)
}

/// Writes the report of some results, and their record with it, and lists the report's files.
pub(super) fn stage(
    workspace: &Workspace,
    results: &Results,
    record: &mut Record,
    options: ReportOptions,
) -> Result<Vec<PathBuf>> {
    let contents = oncograph_report::report(results, !options.no_patients)?;
    contents.par_iter().try_for_each(|(file, bytes)| workspace.create(file, |out| out.write_all(bytes)))?;
    let files: Vec<PathBuf> = contents.into_iter().map(|(file, _)| file).collect();
    forget(record);
    record.facts.insert(KEY.into(), json!(options));
    record.add(&workspace.staging(), &files)?;
    workspace.create(RECORD.as_ref(), |out| record.write(out))?;
    Ok(files)
}

/// The options of the last report that a record's folder had.
pub(super) fn options_in(record: &Record) -> Option<ReportOptions> {
    ReportOptions::deserialize(record.fact(KEY)).ok()
}

/// Hands the options of a folder's last report on to its new record, since that report goes with the old results.
pub(super) fn inherit(record: &mut Record, folder: &Path) -> Result<()> {
    let earlier = Record::read(folder)?.as_ref().and_then(options_in);
    record.facts.extend(earlier.map(|options| (KEY.into(), json!(options))));
    Ok(())
}

/// Takes the report out of a record.
pub(super) fn forget(record: &mut Record) {
    record.facts.shift_remove(KEY);
    record.keep(|file| !is_of_report(file));
}

fn is_of_report(file: &Path) -> bool {
    file == Path::new(PAGE) || file.starts_with(FIGURES)
}

/// The run that a folder is a part of, and the part's name in it.
fn whole_run(part: &Path) -> Result<Option<(Workspace, Record, PathBuf)>> {
    let part = part.canonicalize().map_err(Error::system(part))?;
    let (Some(whole), Some(name)) = (part.parent(), part.file_name().map(Path::new)) else { return Ok(None) };
    match Record::read(whole) {
        Ok(Some(record)) if record.files.contains(&name.join(RECORD)) => {
            Ok(Some((Workspace::open(whole)?, record, name.into())))
        }
        _ => Ok(None),
    }
}
