//! New data in the shape that a model was trained on. No step lets one sample change another's values.

use std::borrow::Cow;

use oncograph_core::data::Matrix;
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::prep::{Scale, count_factors, log_transform, upper_quartiles};
use oncograph_core::risk::LEAST_COVERAGE;
use oncograph_core::{Error, Result, unsuitable};
use oncograph_io::gene_ids::{GeneIndex, describe};
use oncograph_io::store::model::{TrainedLayer, TrainedModel};
use oncograph_io::words::{count, list, thousands};
use rayon::prelude::*;

use crate::cohort::{Cohort, Layer, Role, Selection};

/// The samples to score, and their values.
pub(super) struct NewData {
    pub selection: Selection,
    /// For each layer of the model.
    pub layers: Vec<Option<BlockedMatrix>>,
    pub covariates: Vec<Vec<f64>>,
}

impl NewData {
    pub fn new(model: &TrainedModel, cohort: &Cohort) -> Result<Self> {
        let given: Vec<Option<&Layer>> = model
            .layers
            .iter()
            .map(|trained| cohort.layers.iter().find(|layer| layer.name == trained.name))
            .collect();
        let names = || list(model.layers.iter().map(|trained| &trained.name), 12);
        if !model.layers.is_empty() && given.iter().all(Option::is_none) {
            return Err(unsuitable!("the model reads {}, and none of them was given", names()));
        }
        for layer in
            cohort.layers.iter().filter(|layer| model.layers.iter().all(|trained| trained.name != layer.name))
        {
            cohort.note(format!("{}: not used, since the model was trained without it", layer.name));
        }
        let mut selection = cohort.select_with_duplicates(Role::Patient, &[]);
        let has_any = |sample| {
            model.layers.is_empty() || given.iter().flatten().any(|layer| layer.column(sample).is_some())
        };
        selection.exclude(|sample| (!has_any(sample)).then(|| "in none of the model's layers".into()));
        if selection.used.is_empty() {
            return Err(unsuitable!(
                "there is no patient to score ({}); give tumour samples",
                selection.reasons()
            ));
        }
        let mut layers = Vec::new();
        for ((trained, learned), layer) in model.layers.iter().zip(&model.weights.layers).zip(given) {
            if layer.is_none() {
                cohort.note(format!(
                    "{}: not given, so the model uses its weights for patients who lack it",
                    trained.name
                ));
            }
            let factors = &learned.standardiser.inverse_sds;
            let used: Vec<usize> = (0..factors.len()).filter(|&row| factors[row] > 0.0).collect();
            layers.push(
                layer.map(|layer| aligned(cohort, layer, trained, &used, &selection.used)).transpose()?,
            );
        }
        let covariates = cohort.encoded_covariates(&model.covariates, &selection.used)?;
        Ok(Self { selection, layers, covariates })
    }
}

/// A layer's values in the rows of the model's features, NaN where it lacks one. It must have enough of the `used` rows.
pub(super) fn aligned(
    cohort: &Cohort,
    layer: &Layer,
    trained: &TrainedLayer,
    used: &[usize],
    samples: &[usize],
) -> Result<BlockedMatrix> {
    let (features, width) = (layer.features(), layer.values.samples().len());
    let found = GeneIndex::new(&features).find_all(&trained.features);
    let absent = layer.kind.unlisted();
    let (covered, all) =
        (used.iter().filter(|&&row| found[row].is_some() || !absent.is_nan()).count(), used.len());
    let coverage = format!("has {} of the model's {}", thousands(covered), count(all, "feature"));
    if (covered as f64) < LEAST_COVERAGE * all as f64 {
        let problem = format!(
            "it {coverage}, under the floor of {}%: it has {}, the model {}",
            100.0 * LEAST_COVERAGE,
            describe(&features),
            describe(&trained.features)
        );
        return Err(Error::input(
            &layer.path,
            problem,
            "give a matrix of the same genes, or leave this layer out",
        ));
    }
    cohort.note(format!("{}: {coverage} ({:.0}%)", layer.name, 100.0 * covered as f64 / all.max(1) as f64));

    // Of several rows for a gene each sample takes its own highest, since the row with the highest mean depends on the others.
    let mut target = vec![None; features.len()];
    found
        .iter()
        .enumerate()
        .filter_map(|(row, found)| Some((row, (*found)?)))
        .for_each(|(row, feature)| target[feature] = Some(row));
    let mut rows: Vec<Option<Cow<[f64]>>> = vec![None; trained.features.len()];
    for (source, id) in layer.values.features().iter().enumerate() {
        let Some(row) = features.binary_search(id).ok().and_then(|feature| target[feature]) else { continue };
        let values = layer.values.row(source);
        rows[row] = Some(match &rows[row] {
            None => values.into(),
            Some(kept) => kept.iter().zip(values).map(|(kept, value)| kept.max(*value)).collect(),
        });
    }
    let missing = vec![absent; width];
    let rows: Vec<&[f64]> = rows.iter().map(|row| row.as_deref().unwrap_or(&missing)).collect();
    let columns: Vec<Option<usize>> = samples.iter().map(|&sample| layer.column(sample)).collect();
    if trained.scale != Scale::Counts || layer.scale != Scale::Counts {
        return Ok(BlockedMatrix::with_absent(&rows, &columns));
    }
    // The upper quartile is taken anew over the model's genes, so that other rows of the file do not move it.
    let mut counts = rows.concat();
    counts.par_iter_mut().for_each(|value| *value = value.exp2() - 1.0);
    let mut matrix = Matrix::new(trained.features.clone(), layer.values.samples().to_vec(), counts)?;
    let quartiles = upper_quartiles(&matrix, &(0..trained.features.len()).collect::<Vec<_>>());
    log_transform(&mut matrix, &count_factors(&quartiles));
    Ok(BlockedMatrix::with_absent(&matrix.values().chunks(width).collect::<Vec<_>>(), &columns))
}
