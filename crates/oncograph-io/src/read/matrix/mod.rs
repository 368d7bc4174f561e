//! Any file of measurements: which layout it has, and what is done to every matrix.

pub(super) mod collapse;
pub(super) mod long;
pub(super) mod not_genes;
pub(super) mod one_sample;
pub(super) mod orientation;
pub(super) mod preamble;
pub(super) mod rows;
pub(super) mod sample_sheet;
pub(super) mod segments;
pub(super) mod several;
pub(super) mod wide;

use std::path::Path;

use oncograph_core::data::Matrix;
use oncograph_core::prep::Segments;
use serde::{Deserialize, Serialize};

use self::collapse::{Collapse, ProbeOptions};
use self::long::Long;
use self::not_genes::without_summaries;
use self::orientation::transposed;
use self::preamble::Preamble;
use self::segments::SegmentColumns;
use self::several::joined;
use self::wide::Wide;
use crate::read::Loaded;
use crate::read::text::head::Head;
use crate::read::text::source::{Block, MAX_STREAMED_BYTES, Source};
use crate::{Error, Result};

/// How a file of measurements is laid out, where its content should not decide.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// A header of samples, and a row for each feature.
    SamplesInColumns,
    /// A header of features, and a row for each sample.
    SamplesInRows,
    /// Sample, chromosome, start, end and, last, the value.
    Segments,
    /// Ids and values of one sample, which the file's name gives.
    OneSample,
    /// A row for each feature in each sample.
    Long,
    /// A row for each mutation.
    Maf,
}

impl Layout {
    /// Each layout, as users write it.
    pub const NAMES: &[&str] =
        &["samples-in-columns", "samples-in-rows", "segments", "one-sample", "long", "maf"];
}

/// How to read a file of measurements.
#[derive(Clone, Copy, Default)]
pub struct LayerOptions<'a> {
    /// The layout, if not the one that is recognised.
    pub layout: Option<Layout>,
    /// How probes become genes. Without it they stay probes.
    pub probes: Option<ProbeOptions<'a>>,
    /// Whether a file of one sample that has both gives its normalised values, not its counts.
    pub wants_normalised: bool,
    /// The name or number of the column to take from such a file in their place.
    pub value_column: Option<&'a str>,
}

/// What a file of measurements holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Measurements {
    /// Features × samples.
    Matrix(Matrix),
    /// Copy number along the chromosomes.
    Segments(Segments),
    /// Features × samples from a list of what was seen, such as mutations: a feature that is not in it is zero.
    Sightings(Matrix),
}

impl Measurements {
    /// The sample ids.
    pub fn samples(&self) -> &[String] {
        match self {
            Self::Matrix(matrix) | Self::Sightings(matrix) => matrix.samples(),
            Self::Segments(segments) => &segments.samples,
        }
    }
}

/// Reads a matrix in any layout.
///
/// Ids are kept as written, repeats included. Every value equals that of [`str::parse`]; a missing or infinite
/// one is NaN.
pub fn matrix(path: &Path) -> Result<Loaded<Matrix>> {
    let Loaded { value, sha256, notes } = layer(path, LayerOptions::default())?;
    match value {
        Measurements::Matrix(value) | Measurements::Sightings(value) => Ok(Loaded { value, sha256, notes }),
        Measurements::Segments(_) => {
            Err(Error::input(path, "it has copy-number segments", "give it with --cnv"))
        }
    }
}

/// Reads measurements in any layout: a file, a folder of files, or a sample sheet with the files beside it.
pub fn layer(path: &Path, options: LayerOptions) -> Result<Loaded<Measurements>> {
    if path.is_dir() {
        let mut notes = Vec::new();
        let (files, sheet_hash) = sample_sheet::of_folder(path, &mut notes)?;
        return joined(path, &files, &sheet_hash, notes, options);
    }
    let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    opened(source, first, options)
}

pub(super) fn opened(
    mut source: Source,
    first: Block,
    options: LayerOptions,
) -> Result<Loaded<Measurements>> {
    let path = source.path;
    if !sample_sheet::is_sheet(&first.text) {
        let measurements = read(&mut source, first, options)?;
        return Ok(source.finish(measurements));
    }
    let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let files = sample_sheet::of_sheet(&mut source, first, folder)?;
    let sheet = source.finish(());
    joined(path, &files, &sheet.sha256, sheet.notes, options)
}

fn read(source: &mut Source, mut first: Block, options: LayerOptions) -> Result<Measurements> {
    let preamble = Preamble::strip(source, &mut first)?;
    let mut head = Head::find(source, &first)?;
    let (stated, is_plain) = (options.layout, matches!(preamble, Preamble::None));
    if let Some(long) = Long::recognise(&head, stated).filter(|_| is_plain) {
        return long.read(source, first);
    }
    if is_plain
        && matches!(stated, None | Some(Layout::Segments))
        && let Some(columns) = SegmentColumns::recognise(&head, stated.is_some())
    {
        return columns.read(source, first).map(Measurements::Segments);
    }
    let needed = match stated {
        Some(Layout::Segments) => Some("give sample, chromosome, start, end and value"),
        Some(Layout::Long) => Some("name them gene, sample and value"),
        Some(Layout::Maf) => Some("name them Hugo_Symbol and Tumor_Sample_Barcode"),
        _ => None,
    };
    if let Some(remedy) = needed {
        return Err(head.dialect.fault(
            head.first.row,
            None,
            "the columns are not those of the stated layout",
            remedy,
        ));
    }
    let (mut wide, has_isoforms) = match one_sample::recognise(&head, options, &mut source.notes)? {
        Some(one) => one,
        None if options.value_column.is_some() => {
            let problem = "--value-column is for files of one sample, and this is not recognised as one";
            return Err(Error::input(source.path, problem, "leave it out, or state the layout one-sample"));
        }
        None => (Wide::recognise(&mut head, preamble, stated, &mut source.notes)?, false),
    };
    wide.settle_decimal(&head, source.is_typed, &mut source.notes)?;
    let probes = options.probes.filter(|probes| probes.genes.is_some() || wide.gene_column.is_some());
    let matrix = match (probes, wide.samples_in_rows) {
        (Some(probes), false) => {
            let mut genes = Collapse::new(probes, &wide.samples)?;
            wide.collapse(source, first, preamble, &mut genes)?;
            genes.finish(source.path, &mut source.notes)?
        }
        (None, false) => wide.read(source, first, preamble)?,
        (_, true) => {
            let matrix = transposed(wide.read(source, first, preamble)?)?;
            collapsed(matrix, probes, source.path, &mut source.notes)?
        }
    };
    Ok(match has_isoforms {
        true => Measurements::Sightings(one_sample::summed(matrix, &mut source.notes)?),
        false => Measurements::Matrix(without_summaries(matrix, &mut source.notes)),
    })
}

/// Reads one of several files, which cannot itself list more.
pub(super) fn member(path: &Path, options: LayerOptions) -> Result<Loaded<Measurements>> {
    let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    if sample_sheet::is_sheet(&first.text) {
        return Err(Error::input(
            path,
            "this is a sample sheet",
            "name it alone, in place of its files or folder",
        ));
    }
    let measurements = read(&mut source, first, options)?;
    Ok(source.finish(measurements))
}

/// Probes to genes, for a matrix that could not be streamed.
pub fn collapsed(
    matrix: Matrix,
    probes: Option<ProbeOptions>,
    path: &Path,
    notes: &mut Vec<String>,
) -> Result<Matrix> {
    let Some(probes) = probes.filter(|probes| probes.genes.is_some()) else { return Ok(matrix) };
    let mut genes = Collapse::new(probes, matrix.samples())?;
    matrix.features().iter().enumerate().for_each(|(row, probe)| genes.add(probe, "", matrix.row(row)));
    genes.finish(path, notes)
}
