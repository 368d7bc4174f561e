//! Where a cohort's tables come from: files in any layout, or memory.

use std::collections::HashSet;
use std::path::Path;

use oncograph_core::data::{Matrix, Records};
use oncograph_core::{Choice, Error, Result, require};
use oncograph_io::read::{self, LayerOptions, Layout, Measurements, ProbeOptions};
use oncograph_io::{Data, Input, gene_ids, mirna_ids};

use super::keys::loose_key;
use super::layer::RawLayer;
use super::sample_types::Described;
use super::{Log, file_names, probes, segments};
use crate::study::{Assignment, LayerKind, ProbeRule, Study};

/// What `layout` and `value_column` call the matrix of `reference`.
pub(super) const REFERENCE: &str = "reference";

#[derive(Default)]
pub(super) struct Sources {
    /// The ids of the clinical tables, which tell a matrix's samples from its features.
    clinical_ids: HashSet<String>,
    /// Their other cells that name files, by which a matrix may be joined as it is.
    clinical_files: HashSet<String>,
    pub described: Described,
}

impl Sources {
    /// Checks that the study's layouts name layers that it has.
    pub fn new<'a>(study: &Study, layers: impl Iterator<Item = &'a str>) -> Result<Self> {
        let names: Vec<&str> = layers.chain(study.reference.as_ref().map(|_| REFERENCE)).collect();
        for setting in study.layout.iter().chain(&study.value_column) {
            let is_known = names.contains(&&*setting.name);
            require!(is_known, "`{setting}` names no layer of the study; choose one of {}", names.join(", "));
        }
        study.layout.iter().try_for_each(|setting| layout(&setting.value).map(drop))?;
        Ok(Self::default())
    }

    pub fn records(&mut self, input: &Input, log: &mut Log) -> Result<Records> {
        let records = match input.data.as_deref() {
            Some(Data::Records(records)) => records.clone(),
            _ => log.read(input, read::clinical)?,
        };
        self.clinical_ids.extend(records.ids.iter().map(|id| loose_key(id)));
        let cells = records.columns.iter().flat_map(|(_, cells)| cells.iter().flatten());
        self.clinical_files.extend(cells.filter(|cell| read::names_file(cell)).map(|cell| loose_key(cell)));
        Ok(records)
    }

    /// A layer as features × samples, and the samples of its file that were given no column.
    pub fn layer(
        &mut self,
        (name, kind, input): (&str, LayerKind, &mut Input),
        study: &Study,
        first: Option<&RawLayer>,
        log: &mut Log,
    ) -> Result<(Matrix, Vec<String>)> {
        let (in_memory, path) = (input.take_matrix(), &**input);
        let is_methylation = kind == LayerKind::Methylation;
        // The probes are those of the expression array, if there is no methylation.
        let has_probes = is_methylation || (kind == LayerKind::Expression && study.methylation.is_none());
        let table = study.probes.as_ref().filter(|_| has_probes);
        let genes = table.map(|path| log.read(path, read::probe_genes)).transpose()?;
        let pair = first
            .filter(|_| study.probe_rule == Some(ProbeRule::Anticorrelated))
            .map(|expression| move |samples: &[String]| probes::paired_expression(expression, path, samples));
        let probes = (is_methylation || genes.is_some())
            .then(|| ProbeOptions { genes: genes.as_ref(), expression: pair.as_ref().map(|pair| pair as _) });
        let stated = setting(&study.layout, name).map(layout).transpose()?;
        let value_column = setting(&study.value_column, name);
        if let Some(matrix) = in_memory {
            if value_column.is_some() {
                return Err(Error::input(path, "it is a plain matrix", "leave out its ⟨value_column⟩"));
            }
            let matrix = match stated {
                None => self.oriented(matrix, name, path, first, log)?,
                Some(Layout::SamplesInColumns) => matrix,
                Some(Layout::SamplesInRows) => read::transposed(matrix)?,
                Some(_) => return Err(Error::input(path, "it is a plain matrix", "leave out its ⟨layout⟩")),
            };
            let matrix = self.with_samples(matrix, false, path, first, log)?;
            let notes = &mut log.notes;
            return Ok((
                read::without_summaries(read::collapsed(matrix, probes, path, notes)?, notes),
                Vec::new(),
            ));
        }
        let needs_counts = kind == LayerKind::Expression && study.counts.is_some();
        let options = LayerOptions {
            layout: stated,
            value_column,
            wants_normalised: !needs_counts,
            needs_counts,
            probes,
        };
        let (measurements, described) = log.read(input, |input| read::described_layer(input, options))?;
        let are_files = described.is_empty() && path.is_dir();
        self.described.0.extend(described);
        match measurements {
            Measurements::Matrix(matrix) => {
                let matrix =
                    if stated.is_none() { self.oriented(matrix, name, path, first, log)? } else { matrix };
                Ok((self.with_samples(matrix, are_files, path, first, log)?, Vec::new()))
            }
            Measurements::SparseCalls(_) if !matches!(kind, LayerKind::Mutations | LayerKind::Other) => {
                Err(Error::input(path, "it has mutations", "give it with ⟨mutations⟩"))
            }
            Measurements::SparseCalls(matrix) => Ok((matrix, Vec::new())),
            Measurements::Segments(_) if !matches!(kind, LayerKind::CopyNumber | LayerKind::Other) => {
                Err(Error::input(path, "it has copy-number segments", "give it with ⟨cnv⟩"))
            }
            Measurements::Segments(mut segments) => {
                if let Some(samples) = self.samples_of(&segments.samples, are_files, path, first, log) {
                    segments.samples = samples;
                }
                segments::for_cohort(path, &segments, study, log)
            }
        }
    }

    fn with_samples(
        &self,
        matrix: Matrix,
        are_files: bool,
        path: &Path,
        first: Option<&RawLayer>,
        log: &mut Log,
    ) -> Result<Matrix> {
        let Some(samples) = self.samples_of(matrix.samples(), are_files, path, first, log) else {
            return Ok(matrix);
        };
        let (features, _, values) = matrix.into_parts();
        Matrix::new(features, samples, values)
    }

    /// The samples of headers that name files.
    fn samples_of(
        &self,
        headers: &[String],
        are_files: bool,
        path: &Path,
        first: Option<&RawLayer>,
        log: &mut Log,
    ) -> Option<Vec<String>> {
        let earlier = first.iter().flat_map(|first| first.values.samples()).map(|id| loose_key(id));
        let known = self.clinical_ids.iter().chain(&self.clinical_files).cloned().chain(earlier).collect();
        let samples = file_names::samples_of(headers, are_files, &known)?;
        let (header, sample) = headers.iter().zip(&samples).find(|(header, sample)| header != sample)?;
        log.note(format!(
            "{}: `{header}` is taken for the sample `{sample}`, and the others likewise",
            path.display()
        ));
        Some(samples)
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
                    let remedy = format!("state the layout of both, as in ⟨layout⟩ {name}=samples-in-rows");
                    return Err(Error::input(path, problem, remedy));
                }
                &first.name
            }
            _ => return Ok(matrix),
        };
        log.note(format!(
            "{}: samples are in rows, as those join {other}; ⟨layout⟩ overrides this",
            path.display()
        ));
        read::transposed(matrix)
    }
}

fn setting<'a>(settings: &'a [Assignment], layer: &str) -> Option<&'a str> {
    settings.iter().rfind(|setting| setting.name == layer).map(|setting| &*setting.value)
}

fn layout(name: &str) -> Result<Layout> {
    let unknown =
        || Error::Options(format!("`{name}` is no layout; choose one of {}", Layout::NAMES.join(", ")));
    Layout::named(&name.to_lowercase().replace('_', "-")).ok_or_else(unknown)
}
