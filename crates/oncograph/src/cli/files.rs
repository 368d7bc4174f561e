//! The commands that take files, not a cohort: `inspect` and `convert`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::terminal::say;
use crate::workflow::{self, ConvertOptions, ReadOptions};
use crate::{Error, Format, Result};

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
    pub run: FileRunArgs,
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
    pub run: FileRunArgs,
}

#[derive(Debug, clap::Args)]
pub struct FileRunArgs {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Show only warnings and errors on standard error
    #[arg(long, short)]
    pub quiet: bool,
}

pub fn inspect(args: &InspectArgs) -> Result<()> {
    let facts = workflow::inspect(&args.file, &args.options)?;
    let plain = |fact: &Value| fact.as_str().map_or_else(|| fact.to_string(), str::to_owned);
    let line = |(name, fact): (&String, &Value)| {
        let separator =
            if matches!(&**name, "notes" | "warnings") { format!("\n{:16}", "") } else { ", ".into() };
        let items = fact.as_array().map(|items| items.iter().map(plain).collect::<Vec<_>>().join(&separator));
        let text = items.unwrap_or_else(|| plain(fact));
        (!fact.is_null() && !text.is_empty()).then(|| format!("{:16}{text}\n", name.replace('_', " ")))
    };
    let text: String = match args.json {
        true => format!("{facts:#}\n"),
        false => facts.as_object().into_iter().flatten().filter_map(line).collect(),
    };
    io::stdout().write_all(text.as_bytes()).map_err(Error::system("standard output".as_ref()))
}

pub fn convert(args: &ConvertArgs) -> Result<()> {
    let path = &args.out;
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if matches!(&*ending, "csv" | "gz" | "zst" | "xlsx" | "h5ad") && args.format.is_none() {
        return Err(Error::input(
            path,
            format!("convert writes no .{ending} files"),
            "end the name in .tsv or .parquet",
        ));
    }
    let is_standard = path == Path::new("-");
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    if !is_standard && (path.is_dir() || !folder.is_dir()) {
        return Err(Error::input(path, "no file can be written here", "name a file in a folder that exists"));
    }
    if !is_standard && path.is_file() && !args.force {
        return Err(Error::input(path, "the file exists", "choose another --out, or give --force"));
    }
    let (table, log) = workflow::convert(&args.files, &args.options)?;
    log.notes.iter().filter(|_| !args.run.quiet).for_each(|note| say(note));
    log.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));

    let format = args.format.unwrap_or(if ending == "parquet" { Format::Parquet } else { Format::Tsv });
    let write = |out: &mut (dyn Write + Send)| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        format.write(&mut out, &table).and_then(|()| out.flush())
    };
    let written = if is_standard {
        write(&mut io::stdout())
    } else if path.exists() && !path.is_file() {
        File::options().write(true).open(path).and_then(|mut pipe| write(&mut pipe))
    } else {
        // Made by `File`, so that it has the usual permissions and not those of a temporary file.
        let staged = tempfile::Builder::new()
            .prefix(".oncograph-partial-")
            .make_in(folder, |path| File::create_new(path));
        staged.and_then(|mut staged| {
            write(staged.as_file_mut())?;
            Ok(if args.force { staged.persist(path) } else { staged.persist_noclobber(path) }.map(drop)?)
        })
    };
    written.map_err(Error::system(path))
}
