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
mod keys;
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

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use oncograph_core::{Choice, Observer, Result, ensure, require, unsuitable};
use oncograph_io::Input;
use oncograph_io::store::networks::StoredNetworks;
use oncograph_io::words::count;
pub use oncograph_results::tables::Role;

use self::clinical::Clinical;
pub(crate) use self::knowledge::require_overlap;
pub use self::layer::Layer;
use self::layer::RawLayer;
pub use self::log::Log;
pub use self::samples::Sample;
pub use self::selection::Selection;
use crate::job::Job;
use crate::settings::Settings;
use crate::study::{LayerKind, Study};

/// The layers and clinical table of a study. No analysis changes it.
#[derive(Debug)]
pub struct Cohort {
    data: Arc<CohortData>,
    log: Mutex<Log>,
}

/// What a [`Cohort`] holds. Samples are in the order of their ids, whatever the files had.
#[derive(Debug)]
pub struct CohortData {
    /// What was asked for, with the outcome's columns if they were found by name.
    pub study: Study,
    /// Every sample of any layer.
    pub samples: Vec<Sample>,
    /// In the order of their kinds, and the others by name.
    pub layers: Vec<Layer>,
    /// The networks that `reference` names, if it names no matrix.
    pub(crate) stored_reference: Option<Arc<StoredNetworks>>,
    clinical: Clinical,
}

impl Deref for Cohort {
    type Target = CohortData;

    fn deref(&self) -> &CohortData {
        &self.data
    }
}

impl Cohort {
    /// Reads a study's files, and takes over its data in memory.
    pub fn load(mut study: Study, job: &Job) -> Result<Self> {
        study.name_inputs();
        study.check()?;
        let stated_types = sample_types::parse(&study.sample_types)?;
        let mut log = Log { memory_checksum: provenance::checksum(&study.inputs()), ..Log::default() };
        let planned = take_layers(&mut study)?;
        let reference = study.reference.as_mut().map(without_data);
        let mut sources = sources::Sources::new(&study, planned.iter().map(|(name, ..)| &**name))?;
        job.begin("Reading", planned.len());
        // The small files first, so that a wrong column name costs no time.
        let mut clinical = Clinical::new(&mut study, |input| sources.records(input, &mut log))?;
        let mut raw = Vec::new();
        for (name, kind, mut input) in planned {
            let scale = kind.scale(&study);
            let (mut values, unread) =
                sources.layer((&name, kind, &mut input), &study, raw.first(), &mut log)?;
            let kind = mutations::settle_kind(kind, &input, &mut values)?;
            raw.push(RawLayer { unread, ..RawLayer::new(name, kind, &input, values, scale, &mut log)? });
            job.advance(1)?;
        }
        let mut stored_reference = None;
        match reference {
            Some(input) if reference::is_stored(&input) => {
                stored_reference = Some(reference::adopt(&mut raw[0], input, &mut log)?)
            }
            Some(mut input) => {
                let layer = (sources::REFERENCE, LayerKind::Expression, &mut input);
                let (values, _) = sources.layer(layer, &study, None, &mut log)?;
                reference::append(&mut raw[0], &input, values, &study, &mut log)?;
            }
            None => {}
        }

        job.begin("Preparing", 0);
        let types = sample_types::SampleTypes::new(stated_types, &raw, sources.described, &mut log)?;
        let (mut samples, columns) = samples::join(&raw, &types, &mut log)?;
        clinical.attach(&mut samples, study.patient.as_deref(), &mut log)?;
        let layers =
            raw.into_iter().zip(columns).map(|(raw, columns)| raw.finish(columns, &mut log)).collect();
        let data = CohortData { study, samples, layers, stored_reference, clinical };
        let mut cohort = Self { data: data.into(), log: log.into() };
        cohort.assign_reference()?;
        cohort.assign_marked_tissues();
        cohort.admit_normals_as_a_class();
        if !cohort.study.keep_samples {
            cohort.drop_failed_samples()?;
            cohort.mark_duplicates();
        }
        Ok(cohort)
    }

    /// The same data with a log of its own, in which one analysis records what it reads and assumes.
    pub(crate) fn view(&self) -> Self {
        Self { data: self.data.clone(), log: self.log().into() }
    }

    fn loading(&mut self) -> &mut CohortData {
        Arc::get_mut(&mut self.data).expect("a cohort has no view until it is loaded")
    }

    /// The layers, for an analysis to work in their memory; `None` while another view has them.
    pub(crate) fn layers_mut(&mut self) -> Option<&mut [Layer]> {
        Some(&mut Arc::get_mut(&mut self.data)?.layers)
    }

    /// The expression layer, which `purpose` needs.
    pub fn expression(&self, purpose: &str) -> Result<&Layer> {
        let layer = self.layers.iter().find(|layer| layer.kind == LayerKind::Expression);
        layer.ok_or_else(|| unsuitable!("{purpose} needs expression; give ⟨counts⟩ or ⟨expression⟩"))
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

/// Takes the data out of an input, so that a matrix is never held twice.
fn without_data(input: &mut Input) -> Input {
    Input { path: input.path.clone(), data: input.data.take() }
}

/// The name, kind and input of each layer.
fn take_layers(study: &mut Study) -> Result<Vec<(String, LayerKind, Input)>> {
    let named =
        |&kind: &LayerKind| Some((kind.name().to_owned(), kind, without_data(kind.input(study)?.as_mut()?)));
    let mut planned: Vec<_> = LayerKind::ALL.iter().filter_map(named).collect();
    let mut others: Vec<_> = study.layer.iter_mut().collect();
    others.sort_by_key(|layer| layer.name.clone());
    for other in others {
        let name = &other.name;
        let kind = LayerKind::named(&name.to_lowercase()).unwrap_or(LayerKind::Other);
        require!(
            matches!(kind, LayerKind::Other | LayerKind::Mutations),
            "give the layer `{name}` with ⟨{kind}⟩, not ⟨layer⟩"
        );
        require!(
            planned.iter().all(|(earlier, ..)| earlier != name),
            "two layers are called `{name}`; rename one"
        );
        require!(
            name != "concat" && !name.contains(','),
            "`{name}` cannot be part of a model's name; rename the layer"
        );
        planned.push((name.clone(), LayerKind::Other, without_data(&mut other.value)));
    }
    require!(!planned.is_empty(), "no data was named; give ⟨counts⟩, ⟨expression⟩, another layer or ⟨study⟩");
    Ok(planned)
}
