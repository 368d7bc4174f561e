//! Leave-one-seed-out validation, of all layers together and of each alone.

use oncograph_core::learn::metrics::{auc, roc};
use oncograph_core::patient::propagation::{DegreeBins, Network};
use oncograph_io::gene_ids::GeneIndex;

use super::inputs::Inputs;
use super::lists::GeneList;
use super::results::as_numbers;
use crate::{Analysis, Job, Result, Table};

/// A curve keeps a point whenever its two rates together have risen by this much.
const CURVE_STEP: f64 = 0.01;

struct Row {
    layers: String,
    ratio: f64,
    seeds: usize,
    genes: usize,
    auc: f64,
    degree_auc: f64,
    matched_auc: f64,
    curve: Vec<[f64; 2]>,
}

/// One row for each network and list of seeds.
pub(super) struct Validation(Vec<Row>);

impl Validation {
    /// `lists` come with their seed ratio, which is NaN for the user's own.
    pub fn new(inputs: &Inputs, network: &Network, lists: &[(f64, GeneList)], job: &Job) -> Result<Self> {
        let mut rows = validate("all", inputs, network, lists, job)?;
        for (index, layer) in inputs.layers.iter().enumerate() {
            if let Some(alone) = network.alone(index) {
                rows.extend(validate(&layer.name, inputs, &alone, lists, job)?);
            }
        }
        Ok(Self(rows))
    }

    /// Adds the tables, and a sentence on all layers at this seed ratio.
    pub fn add_to(self, analysis: Analysis, ratio: f64) -> Analysis {
        let rows = || self.0.iter();
        let table = Table::new()
            .text("layers", rows().map(|row| &row.layers))
            .numbers("seed_ratio", rows().map(|row| row.ratio))
            .numbers("auc", rows().map(|row| row.auc))
            .numbers("degree_auc", rows().map(|row| row.degree_auc))
            .numbers("matched_auc", rows().map(|row| row.matched_auc))
            .counts("seeds", rows().map(|row| row.seeds))
            .counts("genes", rows().map(|row| row.genes));
        let points = || rows().flat_map(|row| row.curve.iter().map(move |point| (row, point)));
        let curves = Table::new()
            .text("layers", points().map(|(row, _)| &row.layers))
            .numbers("seed_ratio", points().map(|(row, _)| row.ratio))
            .numbers("false_positive_rate", points().map(|(_, point)| point[0]))
            .numbers("true_positive_rate", points().map(|(_, point)| point[1]));
        let sentence = rows().find(|row| row.ratio == ratio || row.ratio.is_nan()).map(|row| {
            format!(
                "Left-out seeds are found again with AUC {:.3}; degree alone gives {:.3}, and among genes of the same \
                 degree it is {:.3}. An AUC well above 0.5 means that the seeds lie together, not that they matter in cancer.",
                row.auc, row.degree_auc, row.matched_auc
            )
        });
        analysis.with_table("validation", table).with_table("roc", curves).with_summary(sentence)
    }
}

fn validate(
    layers: &str,
    inputs: &Inputs,
    network: &Network,
    lists: &[(f64, GeneList)],
    job: &Job,
) -> Result<Vec<Row>> {
    let (index, degrees) = (GeneIndex::new(&inputs.ids(network.genes())), network.degrees());
    let sets: Vec<Vec<usize>> = lists.iter().map(|(_, list)| list.find(&index).found).collect();
    let (scores, bins) = (network.left_out_scores(&sets, job)?, DegreeBins::new(&degrees));
    let row = |list: usize| {
        let (seeds, scores) = (&sets[list], &scores[list]);
        let marks = network.marks(seeds);
        Row {
            layers: layers.to_owned(),
            ratio: lists[list].0,
            seeds: seeds.len(),
            genes: marks.len(),
            auc: auc(&marks, scores),
            degree_auc: auc(&marks, &as_numbers(&degrees)),
            matched_auc: bins.matched_auc(&marks, scores),
            curve: roc(&marks, scores, CURVE_STEP),
        }
    };
    Ok((0..lists.len()).map(row).collect())
}
