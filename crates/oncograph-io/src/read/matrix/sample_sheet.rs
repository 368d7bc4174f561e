//! GDC's sample sheet: which files to read, and whose tissue each holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oncograph_core::data::{Barcode, Tissue, name_key};

use super::folder::{file_name, files_in, results_among};
use crate::read::quote;
use crate::read::text::columns::Columns;
use crate::read::text::dialect::Cell;
use crate::read::text::head::Head;
use crate::read::text::source::{Block, MAX_STREAMED_BYTES, Source};
use crate::{Error, Result};

/// The columns that describe a sample, in the sheets before and since 2025.
const DESCRIPTIONS: [&str; 5] =
    ["sampletype", "tissuetype", "tumordescriptor", "specimentype", "preservationmethod"];
/// TCGA's code for a sample whose description has these words. The first that fits counts, and else 01.
const SAMPLE_TYPES: &[(&[&str], u8)] = &[
    (&["normal", "blood"], 10),
    (&["normal", "buccal"], 12),
    (&["normal", "marrow"], 14),
    (&["normal"], 11),
    (&["peritumoral"], 11),
    (&["xenograft"], 60),
    (&["cell line"], 50),
    (&["cancer model"], 85),
    (&["control"], 20),
    (&["metasta"], 6),
    (&["recurren"], 2),
    (&["new primary"], 5),
    (&["post-treatment"], 41),
];

/// What a sample sheet says of the ids of samples and cases, in the form of barcodes.
pub type Described = Vec<(String, Barcode)>;

/// The files to join.
#[derive(Default)]
pub struct Listing {
    /// Each with its sample, if a sheet names it.
    pub files: Vec<(PathBuf, Option<String>)>,
    pub described: Described,
    /// The hash of the sheet, if there is one.
    pub sha256: String,
    pub notes: Vec<String>,
}

impl Listing {
    pub fn of(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { files: files.into_iter().map(|file| (file, None)).collect(), ..Self::default() }
    }
}

/// Whether a text starts with the header of GDC's sample sheet.
pub fn is_sheet(text: &str) -> bool {
    let header = text.lines().next().filter(|line| line.len() < 1000).map(name_key);
    header.is_some_and(|header| header.contains("filename") && header.contains("sampleid"))
}

/// The files of a folder, by its sheet if it has one.
pub fn of_folder(folder: &Path) -> Result<Listing> {
    let is_named = |path: &PathBuf| name_key(&file_name(path)).contains("samplesheet");
    let (named, files): (Vec<_>, Vec<_>) = files_in(folder)?.into_iter().partition(is_named);
    let mut sheets = Vec::new();
    for path in &named {
        let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
        let first = source.first_block()?;
        // Pipelines leave sheets of their own, which list reads.
        sheets.extend(is_sheet(&first.text).then_some((source, first)));
    }
    match sheets.pop() {
        None if files.is_empty() => Err(Error::input(folder, "the directory has no files", "name a file")),
        None => {
            let mut notes = Vec::new();
            let files = results_among(folder, files, &mut notes)?;
            Ok(Listing { notes, ..Listing::of(files) })
        }
        Some((source, first)) if sheets.is_empty() => of_sheet(source, first, folder),
        Some(_) => {
            Err(Error::input(folder, "it has several sample sheets", "name the sheet in place of the folder"))
        }
    }
}

/// The sample that a row's file is about. Variants and allele-specific copy number list the tumour with its normal,
/// and pooled tissue lists each piece, with a value for each in every column.
fn sample_of_row(columns: &Columns, cells: &[Cell], samples: &str) -> (String, Option<Barcode>) {
    let count = samples.split(',').count();
    let part = |key: &str, place: usize| {
        let cell = &*cells[columns.find(&[key])?];
        Some(if cell.split(',').count() == count { cell.split(',').nth(place)?.trim() } else { cell })
    };
    let describe = |(place, id): (usize, &str)| {
        let words: Vec<&str> = DESCRIPTIONS.iter().filter_map(|key| part(key, place)).collect();
        let words = words.join(" ").to_lowercase().replace("abnormal", "");
        let fits = |(needed, _): &&(&[&str], u8)| needed.iter().all(|word| words.contains(word));
        let sample_type = SAMPLE_TYPES.iter().find(fits).map_or(1, |&(_, code)| code);
        // Without its tissue, a normal could pass for a second piece of the tumour.
        let case = part("caseid", place)
            .filter(|_| columns.find(&DESCRIPTIONS).is_some())
            .and_then(|case| case.split(',').next())
            .filter(|case| !case.is_empty());
        let mut barcode =
            Barcode::parse(id).or(case.map(|case| Barcode::described(id, case, Some(sample_type))));
        barcode.iter_mut().for_each(|barcode| barcode.is_ffpe = words.contains("ffpe"));
        let tissue = barcode.as_ref().map_or(Tissue::Primary, Barcode::tissue);
        ((matches!(tissue, Tissue::Normal | Tissue::Germline), id.to_owned()), barcode)
    };
    let described = samples.split(',').map(str::trim).enumerate().map(describe);
    described.min_by(|a, b| a.0.cmp(&b.0)).map(|((_, id), barcode)| (id, barcode)).unwrap_or_default()
}

/// The files under `folder` that a sheet lists, in the order of their samples.
pub fn of_sheet(mut source: Source, first: Block, folder: &Path) -> Result<Listing> {
    let columns = Columns::named(&Head::find(&mut source, &first)?, &mut Vec::new());
    let Some((file, sample)) = columns.find(&["filename"]).zip(columns.find(&["sampleid"])) else {
        return Err(Error::input(
            source.path,
            "it lacks `File Name` or `Sample ID`",
            "give GDC's sample sheet",
        ));
    };
    let (file_id, data_type) = (columns.find(&["fileid"]), columns.find(&["datatype"]));
    let mut described = Described::new();
    let mut on_disk = BTreeMap::<String, Vec<PathBuf>>::new();
    let bare = |name: &str| name.trim_end_matches(".gz").to_owned();
    files_in(folder)?
        .into_iter()
        .for_each(|path| on_disk.entry(bare(&file_name(&path))).or_default().push(path));
    let (mut by_sample, mut types) = (BTreeMap::<String, BTreeSet<PathBuf>>::new(), BTreeSet::new());
    columns.each_row(&mut source, first, |row, cells| {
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
        let (id, barcode) = sample_of_row(&columns, cells, columns.id(row, cells, sample)?);
        if let Some(barcode) = barcode {
            // Other layers may go by the case.
            let case = &barcode.patient;
            described.push((case.clone(), Barcode::described(case, case, None)));
            described.push((id.clone(), barcode));
        }
        by_sample.entry(id).or_default().insert(path.clone());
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
        listed.push((last.clone(), Some(sample)));
    }
    let sheet = source.finish(());
    Ok(Listing { files: listed, described, sha256: sheet.sha256, notes: sheet.notes })
}
