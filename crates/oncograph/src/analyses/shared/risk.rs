//! What `evaluate`, `train` and `predict` share: the default model's layers, and each sample's explanation.

use std::collections::{HashMap, HashSet};

use oncograph_core::data::{Encoding, GeneSet};
use oncograph_core::pathway::{Omics, OmicsLayer};
use oncograph_core::risk::{Explanation, Normals, RiskLayer};
use oncograph_core::validation::RiskGroups;
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::store::model::TrainedPathway;
use oncograph_results::schema::{Each, Rows};
use oncograph_results::tables::{CLINICAL_MODEL, Calibrated, Contribution, CurveStep, LogRankTest};

use super::pathway_inputs::{InputLayer, PathwayInputs};
use crate::cohort::Role;
use crate::study::LayerKind;

/// The names of the covariates that a model can learn from. A category that a few patients share is refused: it would
/// tell nothing of a new patient, and its labels, which a model stores, are as good as ids.
pub(crate) fn predictors(inputs: &PathwayInputs) -> Result<Vec<String>> {
    const FEW_PATIENTS: usize = 3;
    let encodings = inputs.cohort.encodings(&inputs.selection.used)?;
    for (name, _) in encodings.iter().filter(|(_, encoding)| matches!(encoding, Encoding::Categories(_))) {
        ensure!(
            !singles_out(inputs, name, FEW_PATIENTS)?,
            "most patients share their `{name}` with {} others at most, so a model cannot learn from it; if it names the patient, give it as ⟨patient⟩, and else merge its categories or leave it out of ⟨covariates⟩",
            FEW_PATIENTS - 1
        );
    }
    Ok(encodings.into_iter().map(|(name, _)| name).collect())
}

/// Whether a column has three or more labels, and most samples have one that at most so many patients have.
pub(crate) fn singles_out(inputs: &PathwayInputs, column: &str, most_patients: usize) -> Result<bool> {
    let (cohort, samples) = (inputs.cohort, &inputs.selection.used);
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

/// Every layer, those of `omics` first and then its `others`.
pub(crate) fn risk_layers<'a>(
    inputs: &PathwayInputs,
    omics: &'a Omics,
    others: &'a [OmicsLayer],
) -> Result<Vec<RiskLayer<'a>>> {
    let layer = |(input, values): (&InputLayer, &'a OmicsLayer)| {
        Ok(RiskLayer::new(values, &omics.knowledge, &inputs.settings, normals(inputs, input)?))
    };
    inputs.every_layer().zip(omics.layers.iter().chain(others)).map(layer).collect()
}

/// The expression of the reference samples, and the protein interactions among its genes.
fn normals(inputs: &PathwayInputs, input: &InputLayer) -> Result<Option<Normals>> {
    let (cohort, layer) = (inputs.cohort, input.layer);
    let normals = cohort.select(Role::Reference, &[layer]).used;
    let (Some(response), LayerKind::Expression, false) = (&inputs.response, layer.kind, normals.is_empty())
    else {
        return Ok(None);
    };
    let (interactions, _) = cohort.interactions()?;
    let found = GeneIndex::new(&input.features).find_all(&interactions.nodes);
    let measured = |&(a, b): &(u32, u32)| Some([found[a as usize]? as u32, found[b as usize]? as u32]);
    let patient = |&sample: &usize| &cohort.samples[sample].patient;
    let numbers: HashMap<&String, usize> =
        inputs.selection.used.iter().map(patient).zip(response.patients.iter().copied()).collect();
    Ok(Some(Normals {
        values: layer.values.select(&layer.rows, &layer.columns(&normals)),
        patients: normals.iter().map(|sample| numbers.get(patient(sample)).copied()).collect(),
        pairs: interactions.edges.iter().filter_map(measured).collect(),
    }))
}

/// The pathways, with their genes' rows.
pub(crate) fn trained_pathways(inputs: &PathwayInputs, omics: &Omics) -> Vec<TrainedPathway> {
    let trained = |(set, members): (&GeneSet, _)| TrainedPathway {
        id: set.id.clone(),
        name: set.name.clone(),
        members,
    };
    inputs.pathways.iter().zip(omics.member_rows()).map(trained).collect()
}

/// The cells `from_clinical` and `from_LAYER`.
pub(crate) fn risk_parts<'a>(
    layers: impl Iterator<Item = &'a String>,
    explained: &Explanation,
) -> Each<'a, f64> {
    [CLINICAL_MODEL]
        .into_iter()
        .chain(layers.map(String::as_str))
        .zip(explained.parts.iter().copied())
        .collect()
}

/// The table `pathway_contributions`.
pub(crate) fn contributions(
    samples: &[String],
    pathways: &[TrainedPathway],
    explained: &[Explanation],
) -> Rows<Contribution<'static>> {
    let rows = samples.iter().zip(explained).flat_map(|(sample, explained)| {
        explained.pathways.iter().map(move |&(at, contribution)| Contribution {
            sample,
            pathway: &pathways[at].id,
            name: &pathways[at].name,
            contribution,
        })
    });
    rows.collect()
}

/// The tables `kaplan_meier`, `log_rank` and `calibration` of some models' risk groups.
pub(crate) fn survival_tables(
    models: &[(&str, RiskGroups)],
) -> (Rows<CurveStep<'static>>, Rows<LogRankTest<'static>>, Rows<Calibrated<'static>>) {
    let curves =
        || models.iter().flat_map(|(model, groups)| groups.curves.iter().map(move |group| (*model, group)));
    let steps = curves().flat_map(|(model, group)| {
        group.curve.steps.iter().map(move |step| CurveStep {
            model: Some(model),
            group: Some(group.name),
            ..step.into()
        })
    });
    let points = curves().flat_map(|(model, group)| {
        group.predicted.iter().map(move |&(days, predicted)| {
            let CurveStep { survival: observed, low, high, .. } = group.curve.at(days).into();
            Calibrated {
                model,
                group: group.name,
                days,
                patients: group.patients,
                predicted,
                observed,
                low,
                high,
            }
        })
    });
    let tests =
        models.iter().map(|(model, groups)| LogRankTest { model: Some(model), ..(&groups.test).into() });
    (steps.collect(), tests.collect(), points.collect())
}
