//! Which of a patient's barcoded samples stands for the patient.

use std::collections::{BTreeSet, HashMap, HashSet};

use oncograph_core::data::{Barcode, Tissue};
use oncograph_core::{Result, ensure, unsuitable};

use super::Log;
use super::layer::RawLayer;
use oncograph_io::words::list;
use oncograph_results::statements::Warning;

/// The codes of `sample_types`.
pub(super) fn parse(types: &[String]) -> Result<Vec<u8>> {
    let code = |text: &String| {
        let code = text.trim().parse().ok().filter(|code| (1..100).contains(code));
        code.ok_or_else(|| {
            unsuitable!("`{text}` is no sample type; give ⟨sample_types⟩ two-digit codes, as in 01,06")
        })
    };
    types.iter().map(code).collect()
}

/// Each patient's chosen sample. Without any choice, primary tumours are the patients.
#[derive(Debug, Default)]
pub(super) struct SampleTypes {
    preferred: Vec<u8>,
    chosen: HashMap<String, Barcode>,
    described: Described,
}

impl SampleTypes {
    /// Takes the `stated` types. Without any, it takes all tumours where most patients have no primary one.
    pub fn new(stated: Vec<u8>, layers: &[RawLayer], described: Described, log: &mut Log) -> Result<Self> {
        let typed = |layer: &RawLayer| -> Vec<Barcode> {
            let ids = layer.values.samples()[..layer.first_reference].iter().chain(&layer.unread);
            ids.filter_map(|id| described.barcode(id))
                .filter(|barcode| barcode.sample_type.is_some())
                .collect()
        };
        let layers: Vec<Vec<Barcode>> = layers.iter().map(typed).filter(|typed| !typed.is_empty()).collect();
        let Some(first) = layers.first() else { return Ok(Self::default()) };
        let preferred = if stated.is_empty() { for_few_primaries(first, log) } else { stated };
        let rank = |barcode: &Barcode| preferred.iter().position(|&code| Some(code) == barcode.sample_type);
        let mut chosen = HashMap::new();
        for barcodes in &layers {
            let mut wanted: Vec<&Barcode> =
                barcodes.iter().filter(|barcode| rank(barcode).is_some()).collect();
            wanted.sort_by_key(|barcode| rank(barcode));
            for barcode in wanted {
                chosen.entry(barcode.patient.clone()).or_insert_with(|| barcode.clone());
            }
        }
        ensure!(
            preferred.is_empty() || !chosen.is_empty(),
            "no sample has a type of ⟨sample_types⟩; the data has {}",
            list(codes(first.iter()).iter().map(|code| format!("{code:02}")), 10)
        );
        Ok(Self { preferred, chosen, described })
    }

    /// The barcode of an id. One that ends at the patient means the patient's chosen sample.
    pub fn barcode(&self, id: &str) -> Option<Barcode> {
        let mut barcode = self.described.barcode(id)?;
        barcode.sample_type = barcode.sample_type.or_else(|| self.chosen.get(&barcode.patient)?.sample_type);
        Some(barcode)
    }

    /// Whether a sample stands for its patient.
    pub fn is_patient(&self, barcode: &Barcode) -> bool {
        match self.chosen.get(&barcode.patient) {
            Some(chosen) => chosen.sample() == barcode.sample(),
            None if self.preferred.is_empty() => barcode.tissue() == Tissue::Primary,
            None => barcode.sample_type.is_none(),
        }
    }
}

fn codes<'a>(barcodes: impl Iterator<Item = &'a Barcode>) -> BTreeSet<u8> {
    barcodes.filter_map(|barcode| barcode.sample_type).collect()
}

/// The types of all tumours, primary ones first, if most patients have no primary one; else none.
fn for_few_primaries(barcodes: &[Barcode], log: &mut Log) -> Vec<u8> {
    let of = |tissue: Tissue| barcodes.iter().filter(move |barcode| barcode.tissue() == tissue);
    let tumours = [Tissue::Primary, Tissue::Metastasis, Tissue::Recurrence];
    let patients = |tissues: &[Tissue]| {
        tissues
            .iter()
            .flat_map(|&tissue| of(tissue))
            .map(|barcode| &barcode.patient)
            .collect::<HashSet<_>>()
            .len()
    };
    let (all, others) = (patients(&tumours), patients(&tumours) - patients(&tumours[..1]));
    if 2 * others <= all {
        return Vec::new();
    }
    let preferred: Vec<u8> = tumours.iter().flat_map(|&tissue| codes(of(tissue))).collect();
    let types = preferred.iter().map(|code| format!("{code:02}")).collect();
    log.warn(Warning::OtherSampleTypes { others, patients: all, types });
    preferred
}

/// What sample sheets have said of ids.
#[derive(Debug, Default)]
pub(super) struct Described(pub HashMap<String, Barcode>);

impl Described {
    /// The patient and the tissue of an id, by a sheet or else by the id itself.
    pub fn barcode(&self, id: &str) -> Option<Barcode> {
        self.0.get(id).cloned().or_else(|| Barcode::parse(id))
    }
}
