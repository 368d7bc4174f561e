//! A study's files, read, joined by id and put on one scale.

mod clinical;
mod column;
mod covariates;
mod deaths;
mod encoding;
mod endpoint;
mod events;
mod file_names;
mod follow_up;
mod knowledge;
mod layer;
mod log;
mod mutations;
mod outcome;
mod patients;
mod probes;
mod provenance;
mod quality;
mod reference;
mod repeats;
mod sample_types;
mod samples;
pub(crate) mod segments;
mod selection;
mod sources;
mod survival;
mod targets;
mod tissues;

use std::path::PathBuf;
use std::sync::Mutex;

use oncograph_core::patient::Networks;
use oncograph_core::prep::Scale;
use oncograph_core::{Observer, ensure};
use oncograph_io::store::networks::Origin;

pub(crate) use knowledge::{REACTOME, require_overlap};
pub use layer::{Layer, LayerKind};
pub use log::{Input, Log};
pub use samples::{Role, Sample};
pub use selection::Selection;
pub use sources::InMemory;

use self::clinical::Clinical;
use self::layer::RawLayer;
use crate::error::invalid;
use crate::words::count;
use crate::{Job, Result, Study};

/// The layers and clinical table of a study. Samples are in the order of their ids, whatever the files had.
#[derive(Debug)]
pub struct Cohort {
    /// What was asked for, with the outcome's columns if they were found by name.
    pub study: Study,
    /// Every sample of any layer.
    pub samples: Vec<Sample>,
    /// Expression first, then methylation, copy number, miRNA, mutations and the others by name.
    pub layers: Vec<Layer>,
    /// The networks that `--reference` names, if it names no matrix.
    pub(crate) stored_reference: Option<(Networks, Origin)>,
    clinical: Clinical,
    /// Whether any data came without a file, and so without a hash.
    is_from_memory: bool,
    log: Mutex<Log>,
}

impl Cohort {
    /// Reads a study's files.
    pub fn load(study: &Study, job: &Job) -> Result<Self> {
        Self::load_with(study, InMemory::default(), job)
    }

    /// Reads a study whose paths may stand for data that is already in memory.
    pub fn load_with(study: &Study, mut memory: InMemory, job: &Job) -> Result<Self> {
        study.check()?;
        let planned = planned_layers(study)?;
        let stated_types = sample_types::parse(&study.sample_types)?;
        let is_from_memory = !(memory.matrices.is_empty() && memory.records.is_empty());
        let mut log = Log { stand_ins: std::mem::take(&mut memory.files), ..Log::default() };
        log.memory_checksum = memory.checksum();
        let mut memory = sources::Sources::new(memory, study, planned.iter().map(|(name, ..)| &**name))?;
        job.begin("Reading", planned.len());
        // The small files first, so that a wrong column name costs no time.
        let study = &mut study.clone();
        let mut clinical = Clinical::new(study, |path| memory.records(path, &mut log))?;
        let mut raw = Vec::new();
        for (name, kind, path, scale) in planned {
            let (mut values, unread) = memory.layer((&name, kind, &path), study, raw.first(), &mut log)?;
            let kind = mutations::settle_kind(kind, &path, &mut values)?;
            raw.push(RawLayer { unread, ..RawLayer::new(name, kind, &path, values, scale, &mut log)? });
            job.advance(1)?;
        }
        let mut stored_reference = None;
        if let Some(path) = study.reference.as_ref().filter(|path| reference::is_stored(path)) {
            stored_reference = Some(reference::adopt(&mut raw[0], path, &mut log)?);
        } else if let Some(path) = &study.reference {
            let (values, _) =
                memory.layer((sources::REFERENCE, LayerKind::Expression, path), study, None, &mut log)?;
            reference::append(&mut raw[0], path, values, study, &mut log)?;
        }

        job.begin("Preparing", 0);
        let types = sample_types::SampleTypes::new(stated_types, &raw, memory.described, &mut log)?;
        let (mut samples, columns) = samples::join(&raw, &types, &mut log)?;
        clinical.attach(&mut samples, study.patient.as_deref(), &mut log)?;
        let layers =
            raw.into_iter().zip(columns).map(|(raw, columns)| raw.finish(columns, &mut log)).collect();
        let mut cohort = Self {
            study: study.clone(),
            samples,
            layers,
            stored_reference,
            clinical,
            is_from_memory,
            log: Mutex::new(log),
        };
        cohort.assign_reference()?;
        cohort.assign_marked_tissues();
        cohort.admit_normals_as_a_class();
        if !study.keep_samples {
            cohort.drop_failed_samples()?;
            cohort.mark_duplicates();
        }
        Ok(cohort)
    }

    /// The expression layer, which `purpose` needs.
    pub fn expression(&self, purpose: &str) -> Result<&Layer> {
        let layer = self.layers.iter().find(|layer| layer.kind == LayerKind::Expression);
        layer.ok_or_else(|| invalid(format!("{purpose} needs expression; give --counts or --expression")))
    }

    /// The samples that have a role, and are in every one of `layers`. Duplicates are left out, and the reference has
    /// one sample of each person.
    pub fn select(&self, role: Role, layers: &[&Layer]) -> Selection {
        let mut selection = self.select_with_duplicates(role, layers);
        self.exclude_duplicates(&mut selection);
        if role == Role::Reference {
            self.keep_one_for_each_patient(&mut selection);
        }
        selection
    }

    /// The same where samples are scored one by one, and so cannot distort each other.
    pub fn select_with_duplicates(&self, role: Role, layers: &[&Layer]) -> Selection {
        let mut selection = Selection::new(self.samples.len());
        selection.exclude(|sample| {
            (self.samples[sample].role != role).then(|| self.samples[sample].role.to_string())
        });
        for layer in layers {
            selection.exclude(|sample| layer.absence(sample));
        }
        selection
    }

    /// The patients' samples that are in every one of `layers`; an error if there are none.
    pub fn patients(&self, layers: &[&Layer]) -> Result<Selection> {
        let selection = self.select(Role::Patient, layers);
        let describe = |layer: &&Layer| {
            let ids = layer.values.samples();
            format!("{} has {} such as `{}`", layer.path.display(), count(ids.len(), "sample"), ids[0])
        };
        ensure!(
            !selection.used.is_empty(),
            "no patient is left ({}): {}; check that the files hold tumours, under the same ids",
            selection.reasons(),
            layers.iter().map(describe).collect::<Vec<_>>().join(", and ")
        );
        Ok(selection)
    }

    /// The patients' samples that are in at least one layer; an error if there are none.
    pub fn patients_in_any_layer(&self) -> Result<Selection> {
        let mut selection = self.select(Role::Patient, &[]);
        selection.exclude(|sample| {
            let failed = self.layers.iter().find(|layer| layer.failures.contains_key(&sample));
            let reason = || failed.and_then(|layer| layer.absence(sample)).unwrap_or("in no layer".into());
            self.layers.iter().all(|layer| layer.column(sample).is_none()).then(reason)
        });
        if selection.used.is_empty() {
            self.patients(&self.layers.iter().collect::<Vec<_>>())
        } else {
            Ok(selection)
        }
    }

    /// The ids of some samples.
    pub fn ids(&self, samples: &[usize]) -> Vec<String> {
        samples.iter().map(|&sample| self.samples[sample].id.clone()).collect()
    }
}

type PlannedLayer = (String, LayerKind, PathBuf, Option<Scale>);

fn planned_layers(study: &Study) -> Result<Vec<PlannedLayer>> {
    let standard = [
        (LayerKind::Expression, &study.counts, Some(Scale::Counts)),
        (LayerKind::Expression, &study.expression, study.scale.map(Scale::from)),
        (LayerKind::Methylation, &study.methylation, Some(Scale::Log)),
        (LayerKind::CopyNumber, &study.cnv, Some(Scale::Log)),
        (LayerKind::Mirna, &study.mirna, study.mirna_scale.map(Scale::from)),
        (LayerKind::Mutations, &study.mutations, Some(Scale::Log)),
    ];
    let mut planned: Vec<PlannedLayer> = Vec::new();
    planned.extend(
        standard
            .iter()
            .filter_map(|(kind, path, scale)| Some((kind.name().into(), *kind, (*path).clone()?, *scale))),
    );
    let mut others: Vec<_> = study.layer.iter().collect();
    others.sort_by_key(|layer| &layer.name);
    for other in others {
        let name = &other.name;
        ensure!(
            !standard
                .iter()
                .any(|(kind, ..)| *kind != LayerKind::Mutations && kind.name().eq_ignore_ascii_case(name)),
            "give the layer `{name}` with --{}, not --layer",
            name.to_lowercase()
        );
        ensure!(planned.iter().all(|(own, ..)| own != name), "two layers are called `{name}`; rename one");
        ensure!(
            name != "concat" && !name.contains(','),
            "`{name}` cannot be part of a model's name; rename the layer"
        );
        planned.push((name.clone(), LayerKind::Other, other.value.clone().into(), Some(Scale::Log)));
    }
    ensure!(!planned.is_empty(), "no data was named; give --counts, --expression, another layer or --study");
    Ok(planned)
}
