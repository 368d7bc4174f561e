//! Where a cohort's tables come from: files in any layout, or memory.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use oncograph_core::data::{Matrix, Records};
use oncograph_core::ensure;
use oncograph_io::read::{self, LayerOptions, Layout, Measurements, ProbeOptions};
use oncograph_io::{gene_ids, mirna_ids};

use super::layer::RawLayer;
use super::samples::loose_key;
use super::{LayerKind, Log, probes, segments};
use crate::error::invalid;
use crate::study::{Assignment, ProbeRule};
use crate::{Error, Result, Study};

/// What `--layout` and `--value-column` call the matrix of `--reference`.
pub(super) const REFERENCE: &str = "reference";

/// Data that stands in for files: a study's path that is a key here is not read from disk.
#[derive(Debug, Default)]
pub struct InMemory {
    /// Layers and reference matrices.
    pub matrices: HashMap<PathBuf, Matrix>,
    /// Clinical tables.
    pub records: HashMap<PathBuf, Records>,
    /// Anything else, as a file that is read in its place, such as a temporary one.
    pub files: HashMap<PathBuf, PathBuf>,
}

pub(super) struct Sources {
    memory: InMemory,
    /// The ids of the clinical tables, which tell a matrix's samples from its features.
    clinical_ids: HashSet<String>,
}

impl Sources {
    /// Checks that the study's layouts name layers that it has.
    pub fn new<'a>(memory: InMemory, study: &Study, layers: impl Iterator<Item = &'a str>) -> Result<Self> {
        let names: Vec<&str> = layers.chain(study.reference.as_ref().map(|_| REFERENCE)).collect();
        for setting in study.layout.iter().chain(&study.value_column) {
            let is_known = names.contains(&&*setting.name);
            ensure!(is_known, "`{setting}` names no layer of the study; choose one of {}", names.join(", "));
        }
        study.layout.iter().try_for_each(|setting| layout(&setting.value).map(drop))?;
        Ok(Self { memory, clinical_ids: HashSet::new() })
    }

    pub fn records(&mut self, path: &Path, log: &mut Log) -> Result<Records> {
        let records = match self.memory.records.remove(path) {
            Some(records) => records,
            None => log.read(path, read::clinical)?,
        };
        self.clinical_ids.extend(records.ids.iter().map(|id| loose_key(id)));
        Ok(records)
    }

    /// A layer as features × samples, and the samples of its file that were given no column.
    pub fn layer(
        &mut self,
        (name, kind, path): (&str, LayerKind, &Path),
        study: &Study,
        first: Option<&RawLayer>,
        log: &mut Log,
    ) -> Result<(Matrix, Vec<String>)> {
        let is_methylation = kind == LayerKind::Methylation;
        let table = study.probes.as_ref().filter(|_| is_methylation);
        let genes = table.map(|path| log.read(path, read::probe_genes)).transpose()?;
        let pair = first
            .filter(|_| study.probe_rule == Some(ProbeRule::Anticorrelated))
            .map(|expression| move |samples: &[String]| probes::paired_expression(expression, path, samples));
        let probes = is_methylation
            .then(|| ProbeOptions { genes: genes.as_ref(), expression: pair.as_ref().map(|pair| pair as _) });
        let stated = setting(&study.layout, name).map(layout).transpose()?;
        if let Some(matrix) = self.memory.matrices.remove(path) {
            let matrix = match stated {
                None => self.oriented(matrix, name, path, first, log)?,
                Some(Layout::SamplesInColumns) => matrix,
                Some(Layout::SamplesInRows) => read::transposed(matrix)?,
                Some(_) => return Err(Error::input(path, "it is a plain matrix", "leave out its --layout")),
            };
            let notes = &mut log.notes;
            return Ok((
                read::without_summaries(read::collapsed(matrix, probes, path, notes)?, notes),
                Vec::new(),
            ));
        }
        let options = LayerOptions {
            layout: stated,
            value_column: setting(&study.value_column, name),
            wants_normalised: kind != LayerKind::Expression || study.counts.is_none(),
            probes,
        };
        match log.read(path, |path| read::layer(path, options))? {
            Measurements::Matrix(matrix) if options.layout.is_none() => {
                Ok((self.oriented(matrix, name, path, first, log)?, Vec::new()))
            }
            Measurements::Matrix(matrix) | Measurements::Sightings(matrix) => Ok((matrix, Vec::new())),
            Measurements::Segments(_) if !matches!(kind, LayerKind::CopyNumber | LayerKind::Other) => {
                Err(Error::input(path, "it has copy-number segments", "give it with --cnv"))
            }
            Measurements::Segments(segments) => segments::for_cohort(path, &segments, study, log),
        }
    }

    /// Turns a matrix whose rows, and none of whose columns, are samples of the other files.
    fn oriented(
        &self,
        matrix: Matrix,
        name: &str,
        path: &Path,
        first: Option<&RawLayer>,
        log: &mut Log,
    ) -> Result<Matrix> {
        let has_rows_of = |known: &HashSet<String>| {
            let joining = |ids: &[String]| ids.iter().filter(|id| known.contains(&loose_key(id))).count();
            !known.is_empty()
                && joining(matrix.samples()) == 0
                && 2 * joining(matrix.features()) > matrix.features().len()
        };
        let other = match first {
            _ if has_rows_of(&self.clinical_ids) => "the clinical table",
            Some(first) if has_rows_of(&first.values.samples().iter().map(|id| loose_key(id)).collect()) => {
                let ids = first.values.features();
                let is_gene = |id: &&String| {
                    id.parse::<u64>().is_err() && (gene_ids::symbol(id).is_some() || mirna_ids::is_mirna(id))
                };
                if 2 * ids.iter().filter(is_gene).count() <= ids.len() {
                    let problem = format!(
                        "its rows are the columns of {}, so one of them has samples in rows",
                        first.path.display()
                    );
                    let remedy = format!("state the layout of both, as in --layout {name}=samples-in-rows");
                    return Err(Error::input(path, problem, remedy));
                }
                &first.name
            }
            _ => return Ok(matrix),
        };
        log.note(format!(
            "{}: samples are in rows, as those join {other}; --layout overrides this",
            path.display()
        ));
        read::transposed(matrix)
    }
}

fn setting<'a>(settings: &'a [Assignment], layer: &str) -> Option<&'a str> {
    settings.iter().rfind(|setting| setting.name == layer).map(|setting| &*setting.value)
}

fn layout(name: &str) -> Result<Layout> {
    serde_json::from_value(name.to_lowercase().replace('_', "-").into())
        .map_err(|_| invalid(format!("`{name}` is no layout; choose one of {}", Layout::NAMES.join(", "))))
}
