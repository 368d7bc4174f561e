//! `convert`: the tidy table that some files give.

use std::fs;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use oncograph_core::data::{Column, Records, Table};
use oncograph_core::prep::{Segments, Span};
use oncograph_core::{Error, Observer, Result, ensure, require};
use oncograph_io::genome::Genome;
use oncograph_io::read::{Content, Measurements, ProbeOptions};
use oncograph_io::{Input, read};
use oncograph_results::statements::Warning;

use super::inspect::{Reading, load};
use crate::cohort::Log;
use crate::output::Format;
use crate::settings::settings;
use crate::study::ProbeRule;

settings! {
    /// Write a file as the tidy table that oncograph reads from it
    pub struct Convert: "Options" {
        /// A file or folder, or several matrices to join
        [Subject] files: Vec<PathBuf>,
        /// The file to write [default: standard output]
        out: Option<PathBuf>,
        /// The format to write [default: parquet if ⟨out⟩ ends in .parquet, else tsv]
        format: Option<Format>,
        /// Replace ⟨out⟩ if it exists
        force: bool,
        /// Turn segments on this build into genes
        genome: Option<Genome>,
        /// Turn segments into the genes of this file
        gtf: Option<Input>,
        /// Turn probes into the genes that this table gives them, by their mean
        probes: Option<Input>,
        /// With `mean`, turn probes into the genes of the file's own column
        probe_rule: Option<ProbeRule>,
        ..read: Reading,
    }
}

impl Convert {
    /// The table and what was recognised on the way. It is also written, if `out` is a file.
    pub fn run(&self, observer: &dyn Observer) -> Result<(Table, Log)> {
        self.check()?;
        let (table, log) = tidy(&self.files, self)?;
        observer.advance(0)?;
        if !self.is_printed() {
            self.write(&table)?;
        }
        Ok((table, log))
    }

    /// Refuses an `out` that cannot be written.
    fn check(&self) -> Result<()> {
        let (path, ending) = (self.path(), self.ending());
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
            return Err(Error::input(path, "the file exists", "choose another ⟨out⟩, or give ⟨force⟩"));
        }
        Ok(())
    }

    fn path(&self) -> &Path {
        self.out.as_deref().unwrap_or("-".as_ref())
    }

    /// Whether `out` is no file.
    pub fn is_printed(&self) -> bool {
        self.path() == Path::new("-")
    }

    /// Writes the table to `out`, or prints it: a file whole or not at all.
    pub fn write(&self, table: &Table) -> Result<()> {
        let path = self.path();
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
        self.path().extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn folder(&self) -> &Path {
        self.path().parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }
}

/// The tidy table of one file, or of several matrices side by side, and what was recognised on the way.
fn tidy(files: &[PathBuf], options: &Convert) -> Result<(Table, Log)> {
    require!(
        options.genome.is_none() || options.gtf.is_none(),
        "⟨genome⟩ and ⟨gtf⟩ are alternatives; give one of them"
    );
    require!(
        options.probe_rule != Some(ProbeRule::Anticorrelated),
        "⟨probe_rule⟩ anticorrelated needs expression, which convert does not take; give it to an analysis"
    );
    let mut log = Log::default();
    let genes =
        options.probes.as_ref().map(|path| read::probe_genes(path).map(|genes| log.file(path, genes)));
    let genes = genes.transpose()?;
    let probes = (genes.is_some() || options.probe_rule.is_some())
        .then_some(ProbeOptions { genes: genes.as_ref(), expression: None });
    let content = load(files, &options.read, probes, &mut log)?;
    let has_segments = matches!(content, Content::Measurements(Measurements::Segments(_)));
    ensure!(
        !has_segments || probes.is_none(),
        "segments have no probes; leave out ⟨probes⟩ and ⟨probe_rule⟩"
    );
    if !has_segments && (options.genome.is_some() || options.gtf.is_some()) {
        log.warn(Warning::NoSegments { file: files[0].as_path().into() });
    }
    let table = match content {
        Content::Measurements(Measurements::Matrix(matrix) | Measurements::SparseCalls(matrix)) => {
            Table::from_matrix("feature", matrix)
        }
        Content::Measurements(Measurements::Segments(segments))
            if options.genome.is_some() || options.gtf.is_some() =>
        {
            let samples: Vec<usize> = (0..segments.samples.len()).collect();
            let genes = crate::cohort::segments::to_genes(
                &files[0],
                &segments,
                &samples,
                options.genome,
                options.gtf.as_ref(),
                &mut log,
            )?;
            Table::from_matrix("gene", genes)
        }
        Content::Measurements(Measurements::Segments(segments)) => segment_table(&segments),
        Content::Clinical(records) | Content::Table(records) => clinical_table(records),
        Content::Edges(edges) => oncograph_io::edge_table(edges, ["source", "target"]),
        Content::MirnaTargets(edges) => oncograph_io::edge_table(edges, ["mirna", "gene"]),
        Content::GeneSets(sets) => {
            let rows = || sets.iter().flat_map(|set| set.members.iter().map(move |gene| (set, gene)));
            let table = Table::new().text("set", rows().map(|(set, _)| &set.id));
            table.text("name", rows().map(|(set, _)| &set.name)).text("gene", rows().map(|(_, gene)| gene))
        }
        Content::Probes(probes) => {
            let probes = std::collections::BTreeMap::from_iter(probes);
            Table::new().text("probe", probes.keys()).text("gene", probes.values())
        }
        Content::Gtf(genes) => with_spans(
            Table::new().text("gene", genes.iter().map(|gene| &gene.0)),
            genes.iter().map(|gene| gene.1),
        ),
    };
    Ok((table, log))
}

fn with_spans(table: Table, spans: impl Iterator<Item = Span> + Clone) -> Table {
    table
        .counts("chromosome", spans.clone().map(|span| span.chromosome.into()))
        .counts("start", spans.clone().map(|span| span.start as usize))
        .counts("end", spans.map(|span| span.end as usize))
}

fn segment_table(segments: &Segments) -> Table {
    let samples = segments
        .samples
        .iter()
        .zip(&segments.of_sample)
        .flat_map(|(id, spans)| spans.iter().map(move |_| id));
    let all = || segments.of_sample.iter().flatten();
    with_spans(Table::new().text("sample", samples), all().map(|segment| segment.0))
        .numbers("value", all().map(|segment| segment.1))
}

/// A column becomes numeric only if that changes no cell's spelling, so `007` stays text.
fn clinical_table(records: Records) -> Table {
    let ids = Table::new()
        .text(if records.id_column.is_empty() { "sample" } else { &records.id_column }, records.ids);
    records.columns.into_iter().fold(ids, |table, (name, cells)| {
        let number = |cell: &String| cell.parse::<f64>().ok().filter(|number| number.to_string() == *cell);
        let numbers: Option<Vec<f64>> =
            cells.iter().map(|cell| cell.as_ref().map_or(Some(f64::NAN), number)).collect();
        let text = || Column::Text(cells.into_iter().map(Option::unwrap_or_default).collect());
        table.with(&name, numbers.map_or_else(text, Column::Numbers))
    })
}
