//! What the analyses of finished networks start from.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use oncograph_core::Observer;
use oncograph_core::data::{Barcode, Response};
use oncograph_core::patient::Networks;
use oncograph_io::store;

use crate::cohort::{InMemory, Selection};
use crate::study::StatedScale;
use crate::{Cohort, Job, Result, Study};

/// Opens stored networks, and joins their patients to the clinical table of `study` as any cohort's are.
pub fn open_networks(
    path: &Path,
    study: &Study,
    mut memory: InMemory,
    job: &Job,
) -> Result<(Networks, Cohort)> {
    job.begin("Reading", 0);
    let file = store::networks::locate(path);
    let networks = store::networks::read(&file)?;
    let given = study.clone();
    let used = Study {
        clinical: given.clinical,
        time: given.time,
        event: given.event,
        event_value: given.event_value,
        time_unit: given.time_unit,
        horizon: given.horizon,
        class: given.class,
        positive: given.positive,
        no_outcome: given.no_outcome,
        covariates: given.covariates,
        categorical: given.categorical,
        numeric: given.numeric,
        patient: given.patient,
        keep_samples: given.keep_samples,
        strata: given.strata,
        pathways: given.pathways,
        ..Study::default()
    };
    let has_others = used != *study;
    // Whoever has a network was a patient when it was made.
    let codes: BTreeSet<u8> =
        networks.patients().iter().filter_map(|id| Barcode::parse(id)?.sample_type).collect();
    let sample_types = codes.iter().map(|code| format!("{code:02}")).collect();
    let stored =
        Study { expression: Some(file.clone()), scale: Some(StatedScale::Log), sample_types, ..used };
    memory.matrices.insert(file.clone(), networks.deviations().clone());
    let cohort = Cohort::load_with(&stored, memory, job)?;
    cohort.read(&file, store::digest)?;
    if has_others {
        cohort.note(format!(
            "of the study, only the clinical settings and the pathways are used; the data is {}",
            file.display()
        ));
    }
    Ok((networks, cohort))
}

/// The patients who have both a network and the study's outcome.
pub(super) struct Patients {
    pub selection: Selection,
    pub response: Response,
    /// Their positions in the networks.
    pub columns: Vec<usize>,
}

impl Patients {
    pub fn with_outcome(networks: &Networks, cohort: &Cohort) -> Result<Self> {
        let positions: HashMap<&String, usize> = networks.patients().iter().zip(0..).collect();
        let column = |sample: usize| positions.get(&cohort.samples[sample].id).copied();
        let mut selection = cohort.patients(&[cohort.expression("a comparison of networks")?])?;
        selection.exclude(|sample| column(sample).is_none().then(|| "no network".into()));
        let response = cohort.independent_response(&mut selection)?;
        let columns = selection.used.iter().filter_map(|&sample| column(sample)).collect();
        Ok(Self { selection, response, columns })
    }
}
