//! Adding the report to a folder of results, whose `run.json` then lists its files as its own.

use std::io::Write;
use std::path::{Path, PathBuf};

use oncograph_core::{Error, Result, require};
use oncograph_results::statements::Audience;
use oncograph_results::{FIGURES, MANIFEST, Manifest, PAGE, Results, Whole};
use rayon::prelude::*;

use super::workspace::Workspace;
use crate::methods::methods;
use crate::settings::settings;

settings! {
    /// Write report.html and figures/ from saved results
    pub struct Report: "Options" {
        /// The results of `run`, `demo` or any one analysis
        [Subject] folder: PathBuf as "DIR",
        ..privacy: Privacy,
    }

    /// Whether a report shows single patients. Without either option, it does as the folder's earlier one did.
    pub struct Privacy: "Report" {
        /// Leave everything about single patients out of the report and its figures
        no_patients: bool,
        /// Show single patients, although the folder's earlier report left them out
        with_patients: bool,
    }
}

impl Privacy {
    /// Whether patients are to be left out, if it says.
    pub(crate) fn hides_patients(&self) -> Result<Option<bool>> {
        require!(
            !(self.no_patients && self.with_patients),
            "⟨no_patients⟩ cannot be used with ⟨with_patients⟩"
        );
        Ok((self.no_patients || self.with_patients).then_some(self.no_patients))
    }
}

impl Report {
    /// Writes the report in place of any earlier one, and says whether it leaves out the patients.
    pub fn write(&self) -> Result<bool> {
        let (folder, stated) = (&self.folder, self.privacy.hides_patients()?);
        if !folder.is_dir() {
            Manifest::require(folder)?;
        }
        let workspace = Workspace::open(folder)?;
        let (results, whole) = (Results::load(folder)?, whole_run(folder)?);
        let mut manifest = results.manifest.clone();
        if manifest.command == Whole::Shard.name() {
            return Err(Error::input(
                folder,
                "a shard has no results of its own",
                "join the shards with `oncograph merge` first",
            ));
        }
        let of_whole = whole.as_ref().and_then(|(_, whole, _)| whole.hides_patients);
        manifest.hides_patients = stated.or(manifest.hides_patients).or(of_whole);
        let earlier = super::listing::replaceable(&manifest, folder, is_of_report)?;
        let files = [stage(&workspace, &results, &mut manifest)?, vec![MANIFEST.into()]].concat();
        workspace.exchange(earlier, files.clone())?;

        // A whole run lists the files of its parts too, and would otherwise take these for a user's.
        if let Some((workspace, mut whole, name)) = whole {
            whole.keep(|file| !file.strip_prefix(&name).is_ok_and(is_of_report));
            super::listing::add(
                &mut whole,
                &workspace.folder,
                &files.iter().map(|file| name.join(file)).collect::<Vec<_>>(),
            )?;
            workspace.create_manifest("", &whole)?;
            workspace.exchange(vec![MANIFEST.into()], vec![MANIFEST.into()])?;
        }
        Ok(manifest.hides_patients == Some(true))
    }
}

/// Writes the report of some results, and their manifest with it, and lists the report's files.
pub(super) fn stage(
    workspace: &Workspace,
    results: &Results,
    manifest: &mut Manifest,
) -> Result<Vec<PathBuf>> {
    let audience =
        if *manifest.hides_patients.get_or_insert(false) { Audience::Public } else { Audience::Private };
    let contents = oncograph_report::report(results, &methods(results)?, audience)?;
    contents.par_iter().try_for_each(|(file, bytes)| workspace.create(file, |out| out.write_all(bytes)))?;
    let files: Vec<PathBuf> = contents.into_iter().map(|(file, _)| file).collect();
    manifest.keep(|file| !is_of_report(file));
    super::listing::add(manifest, &workspace.staging(), &files)?;
    workspace.create_manifest("", manifest).map(|()| files)
}

pub(super) fn is_of_report(file: &Path) -> bool {
    file == Path::new(PAGE) || file.starts_with(FIGURES)
}

/// The run that a folder is a part of, and the part's name in it.
fn whole_run(part: &Path) -> Result<Option<(Workspace, Manifest, PathBuf)>> {
    let part = part.canonicalize().map_err(Error::system(part))?;
    let (Some(whole), Some(name)) = (part.parent(), part.file_name().map(Path::new)) else { return Ok(None) };
    match Manifest::read(whole) {
        Ok(Some(manifest)) if manifest.files.contains(&name.join(MANIFEST)) => {
            Ok(Some((Workspace::open(whole)?, manifest, name.into())))
        }
        _ => Ok(None),
    }
}
