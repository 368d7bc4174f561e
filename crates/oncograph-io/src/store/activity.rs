//! The formulas of pathway activities, which score new patients. It is all in the JSON header, and holds no
//! patient's data.

use std::io::{self, Write};

use oncograph_core::pathway::Scorer;
use oncograph_core::risk::DriftLimits;
use serde::{Deserialize, Serialize};

use super::model::TrainedLayer;
use super::{Kind, Reader, Writer};
use crate::{Readable, Result};

/// Its name in a folder of results.
pub const FILE_NAME: &str = "activity.ogm";

/// Its mark.
pub const KIND: Kind = Kind { tag: *b"activity", version: 2, name: "activity model", command: "pathways" };

/// The formulas, with the names of what they read and give.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActivityModel {
    /// The layers that were walked.
    pub layers: Vec<TrainedLayer>,
    /// The ids of the pathways.
    pub pathways: Vec<String>,
    /// The classes that each have their own activities: none unless there are three or more.
    pub classes: Vec<String>,
    /// The numbers.
    pub scorer: Scorer,
    /// For each layer, how unlike the training samples a sample may be.
    #[serde(default)]
    pub limits: Vec<DriftLimits>,
}

/// Writes a model.
pub fn write(out: impl Write, model: &ActivityModel) -> io::Result<()> {
    Writer::new(out, KIND, model)?.finish()
}

/// Reads what [`write()`] wrote.
pub fn read(input: &(impl Readable + ?Sized)) -> Result<ActivityModel> {
    let (reader, mut model): (_, ActivityModel) = Reader::open(input, KIND)?;
    reader.finish()?;
    if reader.version() == 1 {
        let used = |layer| model.scorer.scalings.iter().filter(|(feature, _)| feature.layer == layer).count();
        model.limits = (0..model.layers.len()).map(|layer| DriftLimits::lenient(used(layer))).collect();
    }
    let ActivityModel { layers, pathways, classes, scorer, limits } = &model;
    let is_whole = !layers.is_empty()
        && limits.len() == layers.len()
        && scorer.is_whole(&layers.iter().map(|layer| layer.features.len()).collect::<Vec<_>>())
        && scorer.formulas.len() == pathways.len()
        && scorer.formulas.iter().all(|of_pathway| of_pathway.len() == classes.len().max(1));
    if is_whole { Ok(model) } else { Err(reader.damaged("its names do not fit its formulas")) }
}
