//! What `evaluate`, `train` and `predict` share: the default model's layers, and each sample's explanation.

use std::collections::{HashMap, HashSet};

use oncograph_core::data::{Encoding, Table};
use oncograph_core::ensure;
use oncograph_core::kernel::panels::Panels;
use oncograph_core::learn::metrics::predicted_class;
use oncograph_core::pathway::{Omics, OmicsLayer};
use oncograph_core::risk::{Applied, Normals, RiskLayer, RiskModel};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::store::model::TrainedPathway;

use super::design::{Design, DesignLayer};
use super::graph_tables::strongest;
use crate::Result;
use crate::cohort::{LayerKind, Role};

/// Said with every prediction.
pub(super) const RESEARCH_ONLY: &str = "These predictions are for research, not for clinical decisions.";

/// The pathways that are named for each sample.
const DRIVERS: usize = 5;

/// The names of the covariates that a model can learn from. A category that a few patients share is refused: it would
/// tell nothing of a new patient, and its labels, which a model stores, are as good as ids.
pub(super) fn predictors(design: &Design) -> Result<Vec<String>> {
    const FEW_PATIENTS: usize = 3;
    let encodings = design.cohort.encodings(&design.selection.used)?;
    for (name, _) in encodings.iter().filter(|(_, encoding)| matches!(encoding, Encoding::Categories(_))) {
        ensure!(
            !singles_out(design, name, FEW_PATIENTS)?,
            "most patients share their `{name}` with {} others at most, so a model cannot learn from it; if it names the patient, give it as --patient, and else merge its categories or leave it out of --covariates",
            FEW_PATIENTS - 1
        );
    }
    Ok(encodings.into_iter().map(|(name, _)| name).collect())
}

/// Whether a column has three or more labels, and most samples have one that at most so many patients have.
pub(super) fn singles_out(design: &Design, column: &str, most_patients: usize) -> Result<bool> {
    let (cohort, samples) = (design.cohort, &design.selection.used);
    let (levels, labels) = cohort.clinical_levels(column, samples)?;
    let mut patients = vec![HashSet::new(); levels.len()];
    for (&sample, label) in samples.iter().zip(&labels) {
        if let Some(label) = *label {
            patients[label].insert(&cohort.samples[sample].patient);
        }
    }
    let singled_out =
        labels.iter().flatten().filter(|&&label| patients[label].len() <= most_patients).count();
    Ok(levels.len() > 2 && 2 * singled_out > labels.iter().flatten().count())
}

/// Every layer of the design, those of `omics` first and then its `others`.
pub(super) fn layers<'a>(
    design: &Design,
    omics: &'a Omics,
    others: &'a [OmicsLayer],
) -> Result<Vec<RiskLayer<'a>>> {
    let layer = |(own, values): (&DesignLayer, &'a OmicsLayer)| {
        Ok(RiskLayer::new(values, &omics.knowledge, &design.settings, normals(design, own)?))
    };
    design.every_layer().zip(omics.layers.iter().chain(others)).map(layer).collect()
}

/// The expression of the reference samples, and the protein interactions among its genes.
fn normals(design: &Design, own: &DesignLayer) -> Result<Option<Normals>> {
    let (cohort, layer) = (design.cohort, own.layer);
    let normals = cohort.select(Role::Reference, &[layer]).used;
    let (Some(response), LayerKind::Expression, false) = (&design.response, layer.kind, normals.is_empty())
    else {
        return Ok(None);
    };
    let (interactions, _) = cohort.interactions()?;
    let found = GeneIndex::new(&own.features).find_all(&interactions.nodes);
    let measured = |&(a, b): &(u32, u32)| Some([found[a as usize]? as u32, found[b as usize]? as u32]);
    let patient = |&sample: &usize| &cohort.samples[sample].patient;
    let numbers: HashMap<&String, usize> =
        design.selection.used.iter().map(patient).zip(response.patients.iter().copied()).collect();
    Ok(Some(Normals {
        values: layer.values.select(&layer.rows, &layer.columns(&normals)),
        patients: normals.iter().map(|sample| numbers.get(patient(sample)).copied()).collect(),
        pairs: interactions.edges.iter().filter_map(measured).collect(),
    }))
}

/// The design's pathways, with their genes' rows.
pub(super) fn pathways(design: &Design, omics: &Omics) -> Vec<TrainedPathway> {
    let mut pathways = Vec::new();
    for (set, members) in design.pathways.iter().zip(omics.members()) {
        let mut rows = vec![Vec::new(); omics.layers.len()];
        members.iter().for_each(|member| rows[member.feature.layer].push(member.feature.row));
        pathways.push(TrainedPathway { id: set.id.clone(), name: set.name.clone(), members: rows });
    }
    pathways
}

/// Where one sample's risk, or the log odds of its most probable class, comes from.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Explanation {
    /// The covariates, then each layer: NaN for one that the sample lacks.
    parts: Vec<f64>,
    /// The pathways whose genes move it most.
    drivers: Vec<(usize, f64)>,
}

impl Explanation {
    /// Makes it that of a sample without a score.
    pub fn clear(&mut self) {
        self.parts.fill(f64::NAN);
        self.drivers.clear();
    }

    /// The log relative hazard or the log odds, which the parts add up to.
    pub fn total(&self) -> f64 {
        self.parts
            .iter()
            .copied()
            .filter(|part| !part.is_nan())
            .reduce(|sum, part| sum + part)
            .unwrap_or(f64::NAN)
    }

    /// Whether it can be of a model with so many layers and pathways.
    pub fn is_of(&self, layers: usize, pathways: usize) -> bool {
        self.parts.len() == 1 + layers && self.drivers.iter().all(|&(pathway, _)| pathway < pathways)
    }
}

/// Explains each of the samples that `applied` came from.
pub(super) fn explain(
    model: &RiskModel,
    applied: &Applied,
    (layers, samples): (&[Option<&Panels>], &[usize]),
    pathways: &[TrainedPathway],
) -> Vec<Explanation> {
    let members: Vec<&[Vec<usize>]> = pathways.iter().map(|pathway| &pathway.members[..]).collect();
    let scores = applied.scores(|_| true);
    let by_contrast: Vec<_> = (0..scores.len())
        .map(|contrast| model.attribute(applied, layers, samples, &members, contrast))
        .collect();
    let of_sample = |sample: usize| {
        let contrast = if scores.len() > 1 { predicted_class(&scores, sample) } else { 0 };
        let of_layers = applied.drifts.iter().map(|drifts| drifts[sample].map_or(f64::NAN, |_| 0.0));
        let mut parts: Vec<f64> = [applied.clinical[contrast][sample]].into_iter().chain(of_layers).collect();
        for (position, block) in model.blocks.iter().enumerate() {
            let (features, covariates) = applied.contribution(position, contrast, sample);
            parts[0] += covariates;
            parts[1 + block.layer] += features;
        }
        let of_pathway = |pathway: usize| by_contrast[contrast][pathway][sample];
        let largest = strongest((0..pathways.len()).map(|pathway| of_pathway(pathway).abs()), DRIVERS);
        let drivers = largest
            .into_iter()
            .map(|pathway| (pathway, of_pathway(pathway)))
            .filter(|&(_, part)| part != 0.0)
            .collect();
        Explanation { parts, drivers }
    };
    (0..samples.len()).map(of_sample).collect()
}

/// Adds the columns `from_clinical` and `from_LAYER`.
pub(super) fn with_parts<'a>(
    table: Table,
    layers: impl Iterator<Item = &'a String>,
    explained: &[Explanation],
) -> Table {
    let names = std::iter::once("clinical").chain(layers.map(String::as_str)).enumerate();
    names.fold(table, |table, (part, name)| {
        table.numbers(&format!("from_{name}"), explained.iter().map(|own| own.parts[part]))
    })
}

/// The table `drivers`.
pub(super) fn driver_table(
    samples: &[String],
    pathways: &[TrainedPathway],
    explained: &[Explanation],
) -> Table {
    let rows = || {
        samples.iter().zip(explained).flat_map(|(sample, own)| {
            own.drivers.iter().map(move |&(pathway, part)| (sample, &pathways[pathway], part))
        })
    };
    Table::new()
        .text("sample", rows().map(|row| row.0))
        .text("pathway", rows().map(|row| &row.1.id))
        .text("name", rows().map(|row| &row.1.name))
        .numbers("contribution", rows().map(|row| row.2))
}
