//! The commands that take files, not a cohort: `inspect` and `convert`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::args::EffortArgs;
use crate::workflow::{ConvertOptions, ReadOptions};
use crate::{Error, Format, Result, Table};

#[derive(Debug, clap::Args)]
pub struct InspectArgs {
    /// A file, or a folder with a file for each sample
    pub file: PathBuf,
    #[command(flatten)]
    pub options: ReadOptions,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub effort: EffortArgs,
}

#[derive(Debug, clap::Args)]
pub struct ConvertArgs {
    /// A file or folder, or several matrices to join
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    pub out: PathBuf,
    /// The format to write [default: parquet if --out ends in .parquet, else tsv]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Replace --out if it exists
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub options: ConvertOptions,
    #[command(flatten)]
    pub effort: EffortArgs,
}

/// What `inspect` prints.
pub fn spell_facts(facts: &Value, as_json: bool) -> String {
    let plain = |fact: &Value| fact.as_str().map_or_else(|| fact.to_string(), str::to_owned);
    let line = |(name, fact): (&String, &Value)| {
        let separator =
            if matches!(&**name, "notes" | "warnings") { format!("\n{:16}", "") } else { ", ".into() };
        let items = fact.as_array().map(|items| items.iter().map(plain).collect::<Vec<_>>().join(&separator));
        let text = items.unwrap_or_else(|| plain(fact));
        (!fact.is_null() && !text.is_empty()).then(|| format!("{:16}{text}\n", name.replace('_', " ")))
    };
    match as_json {
        true => format!("{facts:#}\n"),
        false => facts.as_object().into_iter().flatten().filter_map(line).collect(),
    }
}

impl ConvertArgs {
    /// Refuses an `--out` that cannot be written.
    pub fn check(&self) -> Result<()> {
        let (path, ending) = (&self.out, self.ending());
        if matches!(&*ending, "csv" | "gz" | "zst" | "xlsx" | "h5ad") && self.format.is_none() {
            let problem = format!("convert writes no .{ending} files");
            return Err(Error::input(path, problem, "end the name in .tsv or .parquet"));
        }
        if !self.is_printed() && (path.is_dir() || !self.folder().is_dir()) {
            return Err(Error::input(
                path,
                "no file can be written here",
                "name a file in a folder that exists",
            ));
        }
        if !self.is_printed() && path.is_file() && !self.force {
            return Err(Error::input(path, "the file exists", "choose another --out, or give --force"));
        }
        Ok(())
    }

    pub fn is_printed(&self) -> bool {
        self.out == Path::new("-")
    }

    /// Writes the table to `--out`: a file whole or not at all.
    pub fn write(&self, table: &Table) -> Result<()> {
        let path = &self.out;
        let format =
            self.format.unwrap_or(if self.ending() == "parquet" { Format::Parquet } else { Format::Tsv });
        let write = |out: &mut (dyn Write + Send)| {
            let mut out = BufWriter::with_capacity(1 << 16, out);
            format.write(&mut out, table).and_then(|()| out.flush())
        };
        let written = if self.is_printed() {
            write(&mut io::stdout())
        } else if path.exists() && !path.is_file() {
            File::options().write(true).open(path).and_then(|mut pipe| write(&mut pipe))
        } else {
            // Made by `File`, so that it has the usual permissions and not those of a temporary file.
            let prefix = self.partial_prefix();
            let staged = tempfile::Builder::new()
                .prefix(&prefix)
                .make_in(self.folder(), |path| File::create_new(path));
            staged.and_then(|mut staged| {
                write(staged.as_file_mut())?;
                Ok(if self.force { staged.persist(path) } else { staged.persist_noclobber(path) }
                    .map(drop)?)
            })
        };
        written.map_err(Error::system(path))
    }

    /// Removes the file that this process is writing.
    pub fn remove_partial(&self) {
        for entry in fs::read_dir(self.folder()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&self.partial_prefix()) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    fn partial_prefix(&self) -> String {
        format!(".oncograph-unfinished-{}-", std::process::id())
    }

    fn ending(&self) -> String {
        self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn folder(&self) -> &Path {
        self.out.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }
}
