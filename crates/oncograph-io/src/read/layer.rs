//! Any file of measurements: which layout it has, and what is done to every matrix.

use std::path::Path;

use oncograph_core::data::Matrix;
use oncograph_core::prep::Segments;
use serde::{Deserialize, Serialize};

use super::Loaded;
use super::collapse::{Collapse, ProbeOptions};
use super::head::Head;
use super::orientation::transposed;
use super::preamble::Preamble;
use super::segments::SegmentColumns;
use super::source::{Block, MAX_STREAMED_BYTES, Source};
use super::wide::Wide;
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
}

/// How to read a file of measurements.
#[derive(Clone, Copy, Default)]
pub struct LayerOptions<'a> {
    /// The layout, if not the one that is recognised.
    pub layout: Option<Layout>,
    /// How probes become genes. Without it they stay probes.
    pub probes: Option<ProbeOptions<'a>>,
}

/// What a file of measurements holds.
#[derive(Debug, Clone, PartialEq)]
pub enum Measurements {
    /// Features × samples.
    Matrix(Matrix),
    /// Copy number along the chromosomes.
    Segments(Segments),
}

/// Reads a matrix in any layout.
///
/// Ids are kept as written, repeats included. Every value equals that of [`str::parse`]; a missing or infinite
/// one is NaN.
pub fn matrix(path: &Path) -> Result<Loaded<Matrix>> {
    let Loaded { value, sha256, notes } = layer(path, LayerOptions::default())?;
    match value {
        Measurements::Matrix(value) => Ok(Loaded { value, sha256, notes }),
        Measurements::Segments(_) => {
            Err(Error::input(path, "it has copy-number segments", "give it with --cnv"))
        }
    }
}

/// Reads a matrix in any layout, or segments.
pub fn layer(path: &Path, options: LayerOptions) -> Result<Loaded<Measurements>> {
    let mut source = Source::open(path, MAX_STREAMED_BYTES)?;
    let first = source.first_block()?;
    let measurements = read(&mut source, first, options)?;
    Ok(source.finish(measurements))
}

pub(super) fn read(source: &mut Source, mut first: Block, options: LayerOptions) -> Result<Measurements> {
    let preamble = Preamble::strip(source, &mut first)?;
    let head = Head::find(source, &first)?;
    let is_stated = options.layout == Some(Layout::Segments);
    if (is_stated || options.layout.is_none())
        && let Some(columns) = SegmentColumns::recognise(&head, is_stated)
    {
        return columns.read(source, first).map(Measurements::Segments);
    }
    let wide = Wide::recognise(head, preamble, options.layout, &mut source.notes)?;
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
    Ok(Measurements::Matrix(matrix))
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
