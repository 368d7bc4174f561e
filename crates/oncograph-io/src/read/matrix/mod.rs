//! Any file of measurements: which layout it has, and what is done to every matrix.

pub(super) mod annotations;
pub(super) mod collapse;
mod folder;
pub(super) mod long;
mod maf;
pub(super) mod merge_samples;
pub(super) mod not_genes;
pub(super) mod one_sample;
pub(super) mod orientation;
pub(super) mod preamble;
mod quantity;
mod rows;
pub(super) mod sample_names;
pub(super) mod sample_sheet;
pub(super) mod segment_columns;
mod segments;
pub(super) mod wide;

use std::path::Path;

use oncograph_core::data::Matrix;
use oncograph_core::prep::Segments;

use self::collapse::{Collapse, ProbeOptions};
use self::long::Long;
use self::merge_samples::joined;
use self::not_genes::without_summaries;
use self::preamble::Preamble;
use self::sample_sheet::{Described, Listing};
use self::segment_columns::SegmentColumns;
use self::wide::Wide;
use crate::read::text::head::Head;
use crate::read::text::source::{Block, Source};
use crate::read::{Loaded, transposed};
use crate::{Error, Readable, Result};

oncograph_core::choices! {
    /// How a file of measurements is laid out, where its content should not decide.
    pub enum Layout {
        /// A header of samples, and a row for each feature.
        SamplesInColumns = "samples-in-columns",
        /// A header of features, and a row for each sample.
        SamplesInRows = "samples-in-rows",
        /// Sample, chromosome, start, end and value.
        Segments = "segments",
        /// Ids and values of one sample, which the file's name gives.
        OneSample = "one-sample",
        /// A row for each feature in each sample.
        Long = "long",
        /// A row for each mutation.
        Maf = "maf",
    }
}

/// How to read a file of measurements.
#[derive(Clone, Copy, Default)]
pub struct LayerOptions<'a> {
    /// The layout, if not the one that is recognised.
    pub layout: Option<Layout>,
    /// How probes become genes. Without it they stay probes.
    pub probes: Option<ProbeOptions<'a>>,
    /// Whether a file that has both gives its normalised values, not its counts.
    pub wants_normalised: bool,
    /// Whether raw counts are needed, so that an h5ad file gives its layer of them in place of `X`.
    pub needs_counts: bool,
    /// The name or number of the column with the values, where a sample has several. For segments, `A+B` is a sum.
    pub value_column: Option<&'a str>,
}

/// What a file of measurements holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Measurements {
    /// Features × samples.
    Matrix(Matrix),
    /// Copy number along the chromosomes.
    Segments(Segments),
    /// Genes × samples from a table of mutations: 1 where a gene is mutated. A gene that is not in it is zero.
    SparseCalls(Matrix),
}

impl Measurements {
    /// The sample ids.
    pub fn samples(&self) -> &[String] {
        match self {
            Self::Matrix(matrix) | Self::SparseCalls(matrix) => matrix.samples(),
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
        Measurements::Matrix(value) | Measurements::SparseCalls(value) => Ok(Loaded { value, sha256, notes }),
        Measurements::Segments(_) => {
            Err(Error::input(path, "it has copy-number segments", "give it with ⟨cnv⟩"))
        }
    }
}

/// Reads measurements in any layout: a file, a folder of files, or a sample sheet with the files beside it.
pub fn layer(path: &Path, options: LayerOptions) -> Result<Loaded<Measurements>> {
    Ok(described_layer(path, options)?.map(|(measurements, _)| measurements))
}

/// [`layer`], with what a sample sheet says of the samples.
pub fn described_layer(
    input: &(impl Readable + ?Sized),
    options: LayerOptions,
) -> Result<Loaded<(Measurements, Described)>> {
    let path = input.path();
    if path.is_dir() {
        return listed(path, sample_sheet::of_folder(path)?, options);
    }
    let mut source = Source::of_measurements(input, options.needs_counts)?;
    let first = source.first_block()?;
    opened(source, first, options)
}

fn listed(path: &Path, listing: Listing, options: LayerOptions) -> Result<Loaded<(Measurements, Described)>> {
    Ok(joined(path, &listing, options)?.map(|measurements| (measurements, listing.described)))
}

pub(super) fn opened(
    mut source: Source,
    first: Block,
    options: LayerOptions,
) -> Result<Loaded<(Measurements, Described)>> {
    let path = source.path;
    if sample_sheet::is_sheet(&first.text) {
        let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        return listed(path, sample_sheet::of_sheet(source, first, folder)?, options);
    }
    let part = read(&mut source, first, options)?.ok_or_else(|| no_mutations(path))?;
    if let Measurements::SparseCalls(matrix) = &part.measurements {
        require_features(path, matrix.features().len())?;
    }
    Ok(source.finish((part.measurements, Described::new())))
}

/// Only tables of variants can leave no feature.
fn require_features(path: &Path, features: usize) -> Result<()> {
    if features == 0 { Err(no_mutations(path)) } else { Ok(()) }
}

fn no_mutations(path: &Path) -> Error {
    let remedy = "check its columns Variant_Classification and Mutation_Status, or export it again";
    Error::input(path, "it has no row with a value or a non-silent somatic mutation", remedy)
}

/// What one file holds, and what must be alike in files that are joined.
struct Part {
    measurements: Measurements,
    /// Whether a feature that the file does not list is zero.
    lacks_zeros: bool,
    /// Whether segments have numbers of copies, and not log ratios.
    counts_copies: bool,
}

impl Part {
    fn of(measurements: Measurements) -> Self {
        Self {
            lacks_zeros: matches!(measurements, Measurements::SparseCalls(_)),
            counts_copies: false,
            measurements,
        }
    }
}

/// `None` for a MAF file without rows.
fn read(source: &mut Source, mut first: Block, options: LayerOptions) -> Result<Option<Part>> {
    let preamble = Preamble::strip(source, &mut first)?;
    let mut head = Head::find(source, &first)?;
    let (stated, is_plain) = (options.layout, matches!(preamble, Preamble::None));
    let path = source.path;
    let require_choice = |has_choice: bool| {
        let problem =
            "⟨value_column⟩ has nothing to choose from, as each sample has one value for each feature";
        let remedy =
            "leave it out, state the layout one-sample, or name a sheet or an h5ad layer as FILE#NAME";
        (has_choice || options.value_column.is_none())
            .then_some(())
            .ok_or_else(|| Error::input(path, problem, remedy))
    };
    if is_plain && let Some(long) = Long::recognise(&head, options)? {
        let measurements = long.read(source, first)?;
        require_choice(matches!(measurements, Some(Measurements::Matrix(_))))?;
        return Ok(measurements.map(Part::of));
    }
    if is_plain && let Some(columns) = SegmentColumns::recognise(&head, options)? {
        let segments = Measurements::Segments(columns.read(source, first)?);
        return Ok(Some(Part { counts_copies: columns.counts_copies(), ..Part::of(segments) }));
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
        None => (Wide::recognise(&mut head, preamble, options, &mut source.notes)?, false),
    };
    require_choice(wide.is_chosen)?;
    wide.skip_words(&head, &mut source.notes);
    wide.settle_decimal(&head, source.is_typed, &mut source.notes)?;
    let probes = options.probes.filter(|probes| probes.genes.is_some() || wide.gene_column.is_some());
    // Rows are parsed faster without it.
    wide.gene_column = wide.gene_column.filter(|_| probes.is_some_and(|probes| probes.genes.is_none()));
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
    let matrix = match has_isoforms {
        true => one_sample::summed(matrix, &mut source.notes)?,
        false => without_summaries(matrix, &mut source.notes),
    };
    Ok(Some(Part { lacks_zeros: has_isoforms, ..Part::of(Measurements::Matrix(matrix)) }))
}

/// Reads one of several files, which cannot itself list more.
fn member(path: &Path, options: LayerOptions) -> Result<Loaded<Option<Part>>> {
    let mut source = Source::of_measurements(path, options.needs_counts)?;
    let first = source.first_block()?;
    if sample_sheet::is_sheet(&first.text) {
        return Err(Error::input(
            path,
            "this is a sample sheet",
            "name it alone, in place of its files or folder",
        ));
    }
    let part = read(&mut source, first, options)?;
    Ok(source.finish(part))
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
