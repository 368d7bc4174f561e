//! Pathway activities of new samples, by the formulas that `pathways` stored.

use oncograph_core::ensure;
use oncograph_io::store::activity::ActivityModel;

use super::PredictOptions;
use super::inputs::aligned;
use crate::error::invalid;
use crate::words::count;
use crate::workflow::pathways::activity_table;
use crate::{Analysis, Cohort, Job, Result};

pub(super) fn score(
    model: &ActivityModel,
    cohort: &Cohort,
    options: &PredictOptions,
    job: &Job,
) -> Result<Analysis> {
    ensure!(
        *options == PredictOptions::default(),
        "--standardise and --times are for the models of `train`; leave them out"
    );
    let given = model.layers.iter().map(|own| {
        let layer = cohort.layers.iter().find(|layer| layer.name == own.name);
        layer.ok_or_else(|| invalid(format!("the activities are made of {} too; give that layer", own.name)))
    });
    let given = given.collect::<Result<Vec<_>>>()?;
    let (selection, mut layers) = (cohort.patients(&given)?, Vec::new());
    for (position, (own, layer)) in model.layers.iter().zip(given).enumerate() {
        // Without the check of drift that a model of risk has, another scale would go unnoticed.
        ensure!(
            layer.scale == own.scale,
            "the activities were learned from {}, but {} was read as {}; give it on the same scale, with the same flag",
            own.scale.name(),
            layer.path.display(),
            layer.scale.name()
        );
        let used = model.scorer.scalings.iter().filter(|(feature, _)| feature.layer == position);
        let used: Vec<usize> = used.map(|(feature, _)| feature.row).collect();
        layers.push(aligned(cohort, layer, own, &used, &selection.used)?);
    }
    let (ids, activities) =
        (cohort.ids(&selection.used), model.scorer.apply(&layers.iter().collect::<Vec<_>>()));
    let table = activity_table(model, ids, activities)?;
    let summary = format!(
        "{} were scored in {}.",
        count(table.rows(), "pathway"),
        count(selection.used.len(), "sample")
    );
    Ok(Analysis::new("predict", options, job)
        .of(cohort)
        .with_summary([summary])
        .with_table("activity", table)
        .with_table("samples", selection.table(cohort)))
}
