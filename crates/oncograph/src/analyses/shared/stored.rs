//! What the analyses of finished networks start from.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use oncograph_core::data::{Barcode, Response};
use oncograph_core::patient::Networks;
use oncograph_core::{Observer, Result};
use oncograph_io::store::networks::StoredNetworks;
use oncograph_io::{Input, store};
use serde_json::Map;

use crate::cohort::{Cohort, Selection};
use crate::job::Job;
use crate::settings::{Mark, Settings};
use crate::study::{StatedScale, Study};

/// Opens stored networks, and joins their patients to the clinical table of `study` as any cohort's are.
pub(crate) fn cohort_of_networks(input: &mut Input, study: Study, job: &Job) -> Result<Cohort> {
    job.begin("Reading", 0);
    let as_given = input.data.is_some().then(|| input.clone());
    let networks = &store::networks::open(input)?.networks;
    let is_clinical = |name: &String| {
        Study::fields().iter().any(|field| field.name == name && field.marks.contains(&Mark::Clinical))
    };
    let (clinical, others): (Map<_, _>, _) =
        study.given().into_iter().partition(|(name, _)| is_clinical(name));
    let mut used = Study::from_map(&clinical)?;
    used.bind(&study.inputs());
    // Whoever has a network was a patient when it was made.
    let codes: BTreeSet<u8> =
        networks.patients().iter().filter_map(|id| Barcode::parse(id)?.sample_type).collect();
    let sample_types = codes.iter().map(|code| format!("{code:02}")).collect();
    let expression = Some(Input { path: input.path.clone(), ..networks.deviations().clone().into() });
    let cohort =
        Cohort::load(Study { expression, scale: Some(StatedScale::Log), sample_types, ..used }, job)?;
    cohort.read(&as_given.unwrap_or(input.path.clone().into()), store::digest)?;
    if !others.is_empty() {
        let data = input.display();
        cohort.note(format!(
            "of the study, only the clinical settings and the pathways are used; the data is {data}"
        ));
    }
    Ok(cohort)
}

/// The values, the edges and the patients of networks that are in memory, in millions.
pub(crate) fn network_size(input: &Input) -> [f64; 3] {
    let size = |stored: Arc<StoredNetworks>| {
        [
            stored.networks.deviations().values().len(),
            stored.networks.edges().len(),
            stored.networks.patients().len(),
        ]
    };
    input.stored().map(size).unwrap_or_default().map(|count| count as f64 / 1e6)
}

/// The patients who have both a network and the study's outcome.
pub(crate) struct NetworkPatients {
    pub selection: Selection,
    pub response: Response,
    /// Their positions in the networks.
    pub columns: Vec<usize>,
}

impl NetworkPatients {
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
