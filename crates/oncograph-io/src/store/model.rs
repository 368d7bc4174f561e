//! A trained model. It is all in the JSON header, and holds weights and summaries but no patient's data.

use std::io::{self, Write};

use oncograph_core::data::{Encoding, name_key};
use oncograph_core::prep::Scale;
use oncograph_core::risk::RiskModel;
use oncograph_core::stats::Scaling;
use serde::{Deserialize, Serialize};

use super::{Kind, Reader, Writer};
use crate::{Readable, Result};

/// The model's name in a folder of results.
pub const FILE_NAME: &str = "model.ogm";

const KIND: Kind = Kind { tag: *b"model\0\0\0", version: 2, name: "model", command: "train" };

/// A model with the names of what it reads and gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainedModel {
    /// Which model it is, such as `default`.
    pub name: String,
    /// The number of samples that it learned from.
    pub samples: usize,
    /// The clinical column of the class, or of the survival time.
    pub outcome_column: String,
    /// The clinical column of the event, if that is known.
    #[serde(default)]
    pub event_column: Option<String>,
    /// Whether those columns are overall survival, by the names that portals give it.
    #[serde(default)]
    pub is_overall_survival: bool,
    /// The days at which survival was cut into two groups, if it was.
    pub group_horizon: Option<f64>,
    /// The classes; none for survival.
    pub classes: Vec<String>,
    /// The days for which a survival model gives survival probabilities.
    pub horizons: Vec<f64>,
    /// The clinical columns.
    pub covariates: Vec<(String, Encoding)>,
    /// For each covariate of `weights`, the least and the greatest value that training covers.
    #[serde(default)]
    pub ranges: Vec<[f64; 2]>,
    /// One for each layer of `weights`.
    pub layers: Vec<TrainedLayer>,
    /// The pathways.
    pub pathways: Vec<TrainedPathway>,
    /// The numbers.
    pub weights: RiskModel,
}

/// A layer as it was in training.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct TrainedLayer {
    pub name: String,
    pub scale: Scale,
    pub features: Vec<String>,
}

/// A pathway, with the rows of its genes in each layer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct TrainedPathway {
    pub id: String,
    pub name: String,
    pub members: Vec<Vec<usize>>,
}

/// Writes a model.
pub fn write(out: impl Write, model: &TrainedModel) -> io::Result<()> {
    Writer::new(out, KIND, model)?.finish()
}

/// Reads what [`write()`] wrote.
pub fn read(input: &(impl Readable + ?Sized)) -> Result<TrainedModel> {
    let (reader, mut model): (_, TrainedModel) = Reader::open(input, KIND)?;
    reader.finish()?;
    if reader.version() == 1 {
        migrate(&mut model);
    }
    let TrainedModel { classes, covariates, ranges, layers, pathways, weights, .. } = &model;
    weights.check(pathways.len()).map_err(|error| reader.damaged(error))?;
    let sizes: Vec<usize> = layers.iter().map(|layer| layer.features.len()).collect();
    let is_within = |trained: &TrainedPathway| {
        trained.members.iter().zip(&sizes).all(|(rows, size)| rows.iter().all(|row| row < size))
    };
    let is_whole =
        weights.layers.iter().map(|layer| layer.standardiser.means.len()).eq(sizes.iter().copied())
            && pathways.iter().all(is_within)
            && covariates.iter().map(|(_, encoding)| encoding.columns()).sum::<usize>()
                == weights.covariates.len()
            && ranges.len() == weights.covariates.len()
            && classes.len() != 1
            && classes.is_empty() == weights.baseline.is_some()
            && weights.clinical.len() == if classes.len() > 2 { classes.len() } else { 1 };
    if is_whole { Ok(model) } else { Err(reader.damaged("its names do not fit its weights")) }
}

/// Format 1 has only each covariate's mean and standard deviation, and of survival only the name of the time.
fn migrate(model: &mut TrainedModel) {
    const COVERED_SDS: f64 = 4.0;
    const OVERALL_TIMES: [&str; 6] = ["os", "osdays", "osmonths", "osyears", "ostime", "daystodeath"];
    let range =
        |scaling: &Scaling| [-COVERED_SDS, COVERED_SDS].map(|z| scaling.mean + z / scaling.inverse_sd);
    model.ranges = model.weights.covariates.iter().map(range).collect();
    let is_overall = |name| OVERALL_TIMES.contains(&name_key(name).replace("overallsurvival", "os").as_str());
    model.is_overall_survival = model.outcome_column.split(',').any(is_overall);
}
