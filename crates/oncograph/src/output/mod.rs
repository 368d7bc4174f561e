//! Writing an analysis into a folder: whole or not at all, and never over a file that is not ours.
//!
//! Everything is written to a hidden folder first and then moved into place. `run.json` lists the files that
//! are ours and moves last, so that a folder without it is never taken for a finished one.

mod report;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use oncograph_io::write;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::report::{ReportOptions, report};
use crate::{Analysis, Error, Result};

const RECORD: &str = "run.json";
const PROGRAM: &str = "oncograph";
/// The version of the layout of `run.json`.
const RECORD_FORMAT: u32 = 1;
const REMEDY: &str = "move it, or use another folder (--out)";
const STAGING_PREFIX: &str = ".oncograph-partial-";

/// The part of `run.json` that says which files are ours.
#[derive(Deserialize)]
struct Ownership {
    program: String,
    command: String,
    files: Vec<PathBuf>,
    /// Of each file, in the same order.
    fingerprints: Vec<String>,
}

impl Ownership {
    /// The folder's record, if it has one. A `run.json` of another program is refused.
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECORD);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::system(&path))?,
        };
        let ours = serde_json::from_slice::<Self>(&bytes).ok().filter(|record| record.program == PROGRAM);
        ours.map(Some).ok_or_else(|| foreign(&path))
    }

    fn keep(&mut self, is_wanted: impl Fn(&Path) -> bool) {
        let listed = self.files.drain(..).zip(self.fingerprints.drain(..));
        (self.files, self.fingerprints) = listed.filter(|(file, _)| is_wanted(file)).unzip();
    }

    /// The files that may be replaced. One that the user has edited is refused.
    fn unchanged(mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        for (file, written) in self.files.iter().map(|file| folder.join(file)).zip(&self.fingerprints) {
            if fingerprint(&file).is_ok_and(|now| now != *written) {
                return Err(Error::input(
                    &file,
                    "this was changed after oncograph wrote it, and will not be replaced",
                    REMEDY,
                ));
            }
        }
        self.files.retain(|file| file.components().all(|part| matches!(part, Component::Normal(_))));
        Ok(self.files)
    }
}

/// The format of tables.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum Format {
    #[default]
    Tsv,
    Parquet,
}

impl Format {
    /// The ending of such a file's name.
    pub fn ending(self) -> &'static str {
        ["tsv", "parquet"][self as usize]
    }

    /// Writes a table in this format.
    pub fn write(self, out: &mut (impl Write + Send), table: &crate::Table) -> io::Result<()> {
        match self {
            Self::Tsv => write::tsv(out, table),
            Self::Parquet => write::parquet(out, table),
        }
    }
}

/// A folder that has been checked and may receive the results of one command.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    format: Format,
}

impl OutputFolder {
    /// Checks, before any computing, that `path` can take the results of `command`. Creates nothing.
    pub fn new(path: impl Into<PathBuf>, command: &str) -> Result<Self> {
        let folder = Self { path: path.into(), format: Format::default() };
        let nearest = folder.nearest_existing();
        if !nearest.is_dir() {
            return Err(Error::input(nearest, "this is a file, not a folder", "choose another --out"));
        }
        folder.earlier_files(command)?;
        folder.staging()?;
        Ok(folder)
    }

    /// Writes its tables in this format.
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the analysis, replacing earlier results of the same command.
    pub fn write(&self, analysis: &Analysis) -> Result<()> {
        let staging = self.staging()?;
        let mut files = stage(analysis, staging.path(), self.format)?;
        if let Some(options) = analysis.report {
            files.splice(0..0, report::add_to_staged(staging.path(), options)?);
        }
        fs::create_dir_all(&self.path).map_err(Error::system(&self.path))?;
        let _lock = self.lock();
        let mut earlier = self.earlier_files(analysis.command)?;
        self.refuse_foreign(&files, &earlier)?;

        let inputs: Vec<PathBuf> =
            analysis.inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect();
        let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
        if let Some(path) = files.iter().map(|file| self.path.join(file)).find(|path| is_input(path)) {
            return Err(Error::input(
                &path,
                "this input would be replaced by a result",
                "choose another --out",
            ));
        }
        earlier.retain(|file| !is_input(&self.path.join(file)));
        self.replace(&earlier, &files, staging.path())
    }

    /// Two runs into one folder take turns. Where folders cannot be locked, the moves are still brief.
    fn lock(&self) -> Option<File> {
        File::open(&self.path).and_then(|folder| folder.lock().map(|()| folder)).ok()
    }

    /// Removes the `earlier` files, last first, and moves `files` in from `staging`.
    fn replace(&self, earlier: &[PathBuf], files: &[PathBuf], staging: &Path) -> Result<()> {
        for file in earlier.iter().rev() {
            let path = self.path.join(file);
            if path.is_file() {
                fs::remove_file(&path).map_err(Error::system(&path))?;
                // Fails, as it should, while the subfolder holds anything else.
                file.parent()
                    .filter(|parent| *parent != Path::new(""))
                    .map(|parent| fs::remove_dir(self.path.join(parent)));
            }
        }
        for file in files {
            let target = self.path.join(file);
            let parent = target.parent().unwrap_or(&self.path);
            fs::create_dir_all(parent).map_err(Error::system(parent))?;
            fs::rename(staging.join(file), &target).map_err(Error::system(&target))?;
        }
        Ok(())
    }

    fn nearest_existing(&self) -> &Path {
        self.path.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."))
    }

    /// A hidden folder on the same file system, which is removed when it is dropped.
    fn staging(&self) -> Result<tempfile::TempDir> {
        let parent = self.nearest_existing();
        tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(parent).map_err(Error::system(parent))
    }

    /// The files of an earlier run of the same command, `run.json` last.
    fn earlier_files(&self, command: &str) -> Result<Vec<PathBuf>> {
        let Some(record) = Ownership::read(&self.path)? else { return Ok(Vec::new()) };
        if record.command != command {
            let problem = format!("this folder holds the results of `{}`", record.command);
            return Err(Error::input(&self.path, problem, "give each command its own --out"));
        }
        Ok([record.unchanged(&self.path)?, vec![RECORD.into()]].concat())
    }

    fn refuse_foreign(&self, files: &[PathBuf], earlier: &[PathBuf]) -> Result<()> {
        for file in files {
            let path = self.path.join(file);
            if path.symlink_metadata().is_ok() && !(earlier.contains(file) && path.is_file()) {
                return Err(foreign(&path));
            }
            if let Some(parent) = path.parent().filter(|parent| parent.exists() && !parent.is_dir()) {
                return Err(foreign(parent));
            }
        }
        Ok(())
    }
}

/// Tells whether a user has edited a file: its size and, unless it is too large to edit, its checksum.
fn fingerprint(path: &Path) -> io::Result<String> {
    const LARGEST_EDITED: u64 = 8 << 20;
    let size = fs::metadata(path)?.len();
    let checksum = if size <= LARGEST_EDITED { crc32fast::hash(&fs::read(path)?) } else { 0 };
    Ok(format!("{size}-{checksum:08x}"))
}

fn foreign(path: &Path) -> Error {
    Error::input(path, "oncograph did not write this, and will not replace it", REMEDY)
}

/// Writes the analysis and its parts into an empty folder, and lists the files, `run.json` last.
fn stage(analysis: &Analysis, folder: &Path, format: Format) -> Result<Vec<PathBuf>> {
    let started = Instant::now();
    let mut files = Vec::new();
    for part in &analysis.parts {
        let subfolder = folder.join(part.command);
        fs::create_dir(&subfolder).map_err(Error::system(&subfolder))?;
        files.extend(stage(part, &subfolder, format)?.iter().map(|file| Path::new(part.command).join(file)));
    }
    // Copying a large file to the system takes one thread, so the others format tables meanwhile.
    let others = analysis.files.par_iter().map(|(name, writer)| create(folder, name, |out| writer(out)));
    let tables = (analysis.tables.par_iter()).map(|(name, table)| {
        create(folder, format!("{name}.{}", format.ending()), |out| format.write(out, table))
    });
    files.extend(others.chain(tables).collect::<Result<Vec<_>>>()?);
    let mut record = json!({ "program": PROGRAM, "format": RECORD_FORMAT });
    if let (Value::Object(head), Value::Object(body)) =
        (&mut record, analysis.record(started.elapsed().as_secs_f64()))
    {
        head.extend(body);
        head.insert("files".into(), json!(files));
        let fingerprints =
            files.iter().map(|file| fingerprint(&folder.join(file))).collect::<io::Result<Vec<_>>>();
        head.insert("fingerprints".into(), json!(fingerprints.map_err(Error::system(folder))?));
    }
    files.push(create(folder, RECORD, |out| writeln!(out, "{record:#}"))?);
    Ok(files)
}

fn create(
    folder: &Path,
    name: impl AsRef<Path>,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<PathBuf> {
    let path = folder.join(&name);
    let written = File::create(&path).and_then(|file| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        out.flush()
    });
    written.map(|()| name.as_ref().into()).map_err(Error::system(&path))
}
