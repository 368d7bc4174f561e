use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oncograph_core::data::{Matrix, Records};
use oncograph_io::read::{self, LayerOptions, Measurements, ProbeOptions};

use super::layer::RawLayer;
use super::{LayerKind, Log, probes, segments};
use crate::study::ProbeRule;
use crate::{Error, Result, Study};

/// Data that stands in for files: a study's path that is a key here is not read from disk.
#[derive(Debug, Default)]
pub struct InMemory {
    /// Layers and reference matrices.
    pub matrices: HashMap<PathBuf, Matrix>,
    /// Clinical tables.
    pub records: HashMap<PathBuf, Records>,
}

impl InMemory {
    /// A layer as features × samples, and the samples of its file that were given no column.
    pub(super) fn layer(
        &mut self,
        path: &Path,
        kind: LayerKind,
        study: &Study,
        expression: Option<&RawLayer>,
        log: &mut Log,
    ) -> Result<(Matrix, Vec<String>)> {
        let is_methylation = kind == LayerKind::Methylation;
        let table = study.probes.as_ref().filter(|_| is_methylation);
        let genes =
            table.map(|path| read::probe_genes(path).map(|table| log.file(path, table))).transpose()?;
        let pair = expression
            .filter(|_| study.probe_rule == Some(ProbeRule::Anticorrelated))
            .map(|expression| move |samples: &[String]| probes::paired_expression(expression, path, samples));
        let probes = is_methylation
            .then(|| ProbeOptions { genes: genes.as_ref(), expression: pair.as_ref().map(|pair| pair as _) });
        if let Some(matrix) = self.matrices.remove(path) {
            return Ok((read::collapsed(matrix, probes, path, &mut log.notes)?, Vec::new()));
        }
        match log.file(path, read::layer(path, LayerOptions { layout: None, probes })?) {
            Measurements::Matrix(matrix) => Ok((matrix, Vec::new())),
            Measurements::Segments(_) if !matches!(kind, LayerKind::CopyNumber | LayerKind::Other) => {
                Err(Error::input(path, "it has copy-number segments", "give it with --cnv"))
            }
            Measurements::Segments(segments) => segments::for_cohort(path, &segments, study, log),
        }
    }

    pub(super) fn records(&mut self, path: &Path, log: &mut Log) -> Result<Records> {
        self.records.remove(path).map_or_else(|| Ok(log.file(path, read::clinical(path)?)), Ok)
    }
}
