//! Which columns of which layers are the same sample, and what each sample is for.

use std::collections::{BTreeMap, HashMap, HashSet};

use oncograph_core::data::{Barcode, Tissue};

use super::keys::loose_key;
use super::layer::RawLayer;
use super::sample_types::SampleTypes;
use super::{Log, Role};
use oncograph_core::{Error, Result};
use oncograph_io::words::{count, list};

/// One piece of tissue.
#[derive(Debug, Clone)]
pub struct Sample {
    /// Its id in the first layer that has it.
    pub id: String,
    /// The patient that it came from.
    pub patient: String,
    /// What it is for.
    pub role: Role,
    pub(super) barcode: Option<Barcode>,
    /// The sample that is used in its place, since they are one specimen.
    pub(super) duplicate_of: Option<usize>,
}

impl Sample {
    fn new(id: &str, barcode: Option<Barcode>, role: Role) -> Self {
        let patient = barcode.as_ref().map_or(id, |barcode| &barcode.patient).to_owned();
        Self { id: id.to_owned(), patient, role, barcode, duplicate_of: None }
    }

    /// A sample that only a clinical table has.
    pub(super) fn without_data(id: &str) -> Self {
        let barcode = Barcode::parse(id);
        let role = role(&barcode, &SampleTypes::default(), false, false);
        Self::new(id, barcode, role)
    }
}

/// For each layer, the column of each sample.
type Columns = Vec<Vec<Option<usize>>>;

/// A sample's key, whether it came from the reference file, and the id of a passed-over aliquot.
type Identity<'a> = (String, bool, Option<&'a str>);

/// Joins the layers' columns by id.
pub(super) fn join(
    layers: &[RawLayer],
    types: &SampleTypes,
    log: &mut Log,
) -> Result<(Vec<Sample>, Columns)> {
    let ambiguous = ambiguous_keys(layers);
    let has_reference_file = layers.iter().any(|layer| layer.first_reference < layer.values.samples().len());
    let mut found: BTreeMap<Identity, (Sample, Vec<Option<usize>>)> = BTreeMap::new();
    for (position, layer) in layers.iter().enumerate() {
        let width = layer.values.samples().len();
        let ids: Vec<&String> = layer.values.samples().iter().chain(&layer.unread).collect();
        let barcodes: Vec<Option<Barcode>> = ids.iter().map(|id| types.barcode(id)).collect();
        let mut aliquots: BTreeMap<(String, bool), Vec<usize>> = BTreeMap::new();
        for (column, &id) in ids.iter().enumerate() {
            let plain =
                || Some(loose_key(id)).filter(|key| !ambiguous.contains(key)).unwrap_or_else(|| id.clone());
            let key = barcodes[column].as_ref().map_or_else(plain, Barcode::sample);
            aliquots.entry((key, (layer.first_reference..width).contains(&column))).or_default().push(column);
        }
        let mut passed_over = Vec::new();
        for ((key, in_reference_file), mut columns) in aliquots {
            columns
                .sort_by_key(|&column| std::cmp::Reverse(barcodes[column].as_ref().map(Barcode::preference)));
            if let Some(pair) = columns.windows(2).find(|pair| barcodes[pair[0]] == barcodes[pair[1]]) {
                let problem = format!("two columns are called `{}`", ids[pair[1]]);
                return Err(Error::input(&layer.path, problem, "remove or rename one of them"));
            }
            for (rank, &column) in columns.iter().enumerate() {
                let (id, barcode) = (ids[column], &barcodes[column]);
                let role = if rank > 0 {
                    Role::Replicate
                } else {
                    role(barcode, types, in_reference_file, has_reference_file)
                };
                let sample = Sample::new(id, barcode.clone(), role);
                let replicate = (rank > 0).then_some(id.as_str());
                let entry = found.entry((key.clone(), in_reference_file, replicate));
                entry.or_insert((sample, vec![None; layers.len()])).1[position] =
                    (rank == 0 && column < width).then_some(column);
                passed_over.extend(replicate);
            }
        }
        if !passed_over.is_empty() {
            let number = count(passed_over.len(), "aliquot");
            log.note(format!(
                "{}: Firehose's replicate rule passes over {number}: {}",
                layer.name,
                list(passed_over, 3)
            ));
        }
    }
    let columns =
        (0..layers.len()).map(|layer| found.values().map(|(_, columns)| columns[layer]).collect()).collect();
    Ok((found.into_values().map(|(sample, _)| sample).collect(), columns))
}

fn role(
    barcode: &Option<Barcode>,
    types: &SampleTypes,
    in_reference_file: bool,
    has_reference_file: bool,
) -> Role {
    match barcode {
        _ if in_reference_file => Role::Reference,
        Some(barcode) if !types.is_patient(barcode) => role_of_other(barcode.tissue(), has_reference_file),
        _ => Role::Patient,
    }
}

/// The role of a sample that does not stand for its patient.
pub(super) fn role_of_other(tissue: Tissue, has_other_reference: bool) -> Role {
    match tissue {
        Tissue::Primary => Role::Primary,
        Tissue::Normal if !has_other_reference => Role::Reference,
        Tissue::Normal | Tissue::Germline => Role::OtherNormal,
        Tissue::Recurrence => Role::Recurrence,
        Tissue::Metastasis => Role::Metastasis,
        Tissue::Other => Role::Control,
    }
}

/// The loose keys that two different ids of one layer share. Those ids are joined only as they are written.
fn ambiguous_keys(layers: &[RawLayer]) -> HashSet<String> {
    let mut ambiguous = HashSet::new();
    for layer in layers {
        let mut seen = HashMap::new();
        for id in layer.values.samples() {
            if seen.insert(loose_key(id), id).is_some_and(|other| other != id) {
                ambiguous.insert(loose_key(id));
            }
        }
    }
    ambiguous
}
