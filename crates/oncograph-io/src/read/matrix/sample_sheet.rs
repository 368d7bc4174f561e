//! Which files of a folder hold data, and whose: by GDC's sample sheet if there is one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use oncograph_core::data::name_key;

use crate::read::quote;
use crate::read::text::columns::Columns;
use crate::read::text::head::Head;
use crate::read::text::source::{Block, MAX_STREAMED_BYTES, Source};
use crate::{Error, Result};

/// A download has a folder for each file, and is often unpacked into one more.
const DEPTH: usize = 3;

/// A file, and its sample if a sheet names it.
pub type Listed = (PathBuf, Option<String>);

/// Whether a text starts with the header of GDC's sample sheet.
pub fn is_sheet(text: &str) -> bool {
    let header = text.lines().next().filter(|line| line.len() < 1000).map(name_key);
    header.is_some_and(|header| header.contains("filename") && header.contains("sampleid"))
}

/// The files of a folder, and the hash of its sheet.
pub fn of_folder(folder: &Path, notes: &mut Vec<String>) -> Result<(Vec<Listed>, String)> {
    let files = files_under(folder, DEPTH)?;
    let is_named = |path: &&PathBuf| name_key(&file_name(path)).contains("samplesheet");
    match files.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [] if files.is_empty() => Err(Error::input(folder, "the directory has no files", "name a file")),
        [] => Ok((files.into_iter().map(|file| (file, None)).collect(), String::new())),
        [sheet] => {
            let mut source = Source::open(sheet, MAX_STREAMED_BYTES)?;
            let first = source.first_block()?;
            let listed = of_sheet(&mut source, first, folder)?;
            let sheet = source.finish(());
            notes.extend(sheet.notes);
            Ok((listed, sheet.sha256))
        }
        _ => {
            Err(Error::input(folder, "it has several sample sheets", "name the sheet in place of the folder"))
        }
    }
}

/// The files under `folder` that a sheet lists, in the order of their samples.
pub fn of_sheet(source: &mut Source, first: Block, folder: &Path) -> Result<Vec<Listed>> {
    let columns = Columns::named(&Head::find(source, &first)?, &mut Vec::new());
    let Some((file, sample)) = columns.find(&["filename"]).zip(columns.find(&["sampleid"])) else {
        return Err(Error::input(
            source.path,
            "it lacks `File Name` or `Sample ID`",
            "give GDC's sample sheet",
        ));
    };
    let (file_id, data_type) = (columns.find(&["fileid"]), columns.find(&["datatype"]));
    let mut on_disk = BTreeMap::<String, Vec<PathBuf>>::new();
    let bare = |name: &str| name.trim_end_matches(".gz").to_owned();
    files_under(folder, DEPTH)?
        .into_iter()
        .for_each(|path| on_disk.entry(bare(&file_name(&path))).or_default().push(path));
    let (mut by_sample, mut types) = (BTreeMap::<String, BTreeSet<PathBuf>>::new(), BTreeSet::new());
    columns.each_row(source, first, |row, cells| {
        let found = on_disk.get(&bare(&cells[file])).map_or(&[][..], Vec::as_slice);
        let in_own_folder = |path: &&PathBuf| {
            file_id.is_some_and(|id| path.parent().is_some_and(|parent| parent.ends_with(&*cells[id])))
        };
        let Some(path) = found.iter().find(in_own_folder).or(found.first().filter(|_| found.len() == 1))
        else {
            let problem =
                format!("{} has {} files called {}", folder.display(), found.len(), quote(&cells[file]));
            return Err(columns.dialect.fault(
                row,
                Some(file),
                problem,
                "complete the download, or remove the row",
            ));
        };
        types.extend(data_type.map(|column| quote(&cells[column])));
        by_sample.entry(columns.id(row, cells, sample)?.to_owned()).or_default().insert(path.clone());
        Ok(())
    })?;
    if types.len() != usize::from(data_type.is_some()) || by_sample.is_empty() {
        let problem = format!("it lists {} types of data: {}", types.len(), Vec::from_iter(types).join(", "));
        return Err(Error::input(source.path, problem, "keep the rows of one type in each sheet"));
    }
    source.notes.push(format!("GDC's sample sheet names {} samples", by_sample.len()));
    let mut listed = Vec::new();
    for (sample, files) in by_sample {
        let Some(last) = files.iter().max_by_key(|path| file_name(path)) else { continue };
        if files.len() > 1 {
            let (count, name) = (files.len(), file_name(last));
            source
                .notes
                .push(format!("of {count} files for {}, the last by name is used: {name}", quote(&sample)));
        }
        // A file that compares a tumour with its normal lists both, and names the tumour itself.
        listed.push((last.clone(), Some(sample).filter(|sample| !sample.contains(','))));
    }
    Ok(listed)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Sorted, and without what GDC's client and file managers leave beside the data.
fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(Error::system(folder))?;
    entries.sort();
    let mut files = Vec::new();
    for path in entries {
        let name = file_name(&path).to_lowercase();
        let is_clutter =
            [".", "manifest", "gdc_manifest", "readme"].iter().any(|start| name.starts_with(start))
                || [".json", ".summary", ".parcel"].iter().any(|end| name.ends_with(end))
                || matches!(&*name, "logs" | "annotations.txt" | "__macosx" | "thumbs.db" | "desktop.ini");
        match path.is_dir() {
            _ if is_clutter => {}
            true if depth > 1 => files.extend(files_under(&path, depth - 1)?),
            true => {}
            false => files.push(path),
        }
    }
    Ok(files)
}
