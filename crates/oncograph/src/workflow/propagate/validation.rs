//! Leave-one-seed-out validation, of all layers together and of each alone.
//!
//! Layers measure different genes. So a layer alone is judged on those that it shares with the first, and all layers
//! are judged again on the same seeds and genes: the two then differ in the layers and in nothing else.

use oncograph_core::data::pick;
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
    all_layers_auc: f64,
    degree_auc: f64,
    matched_auc: f64,
    curve: Vec<[f64; 2]>,
}

impl Row {
    fn new(layers: &str, ratio: f64, is_seed: &[bool], scores: &[f64], degrees: &[usize]) -> Self {
        let of_scores = auc(is_seed, scores);
        Self {
            layers: layers.to_owned(),
            ratio,
            seeds: is_seed.iter().filter(|&&seed| seed).count(),
            genes: is_seed.len(),
            auc: of_scores,
            all_layers_auc: of_scores,
            degree_auc: auc(is_seed, &as_numbers(degrees)),
            matched_auc: DegreeBins::new(degrees).matched_auc(is_seed, scores),
            curve: roc(is_seed, scores, CURVE_STEP),
        }
    }
}

/// One row for each network and list of seeds.
pub(super) struct Validation(Vec<Row>);

impl Validation {
    /// `lists` come with their seed ratio, which is NaN for the user's own.
    pub fn new(inputs: &Inputs, network: &Network, lists: &[(f64, GeneList)], job: &Job) -> Result<Self> {
        let index = GeneIndex::new(&inputs.ids(network.genes()));
        let seeds: Vec<Vec<usize>> = lists.iter().map(|(_, list)| list.find(&index).found).collect();
        let mut alone = Vec::new();
        for (number, layer) in inputs.layers.iter().enumerate() {
            let Some(part) = network.alone(number) else { continue };
            let shared = network.positions(part.genes());
            let is_shared = network.marks(&shared);
            let kept = |set: &Vec<usize>| set.iter().copied().filter(|&gene| is_shared[gene]).collect();
            alone.push((&layer.name, part, shared, seeds.iter().map(kept).collect::<Vec<Vec<usize>>>()));
        }
        // One call leaves each gene out once, whatever sets it is in.
        let mut sets: Vec<Vec<usize>> =
            alone.iter().flat_map(|layer| &layer.3).chain(&seeds).cloned().collect();
        sets.sort_unstable();
        sets.dedup();
        let scores = network.left_out_scores(&sets, job)?;
        let of_all = |set: &Vec<usize>| &scores[sets.partition_point(|other| other < set)];

        let degrees = network.degrees();
        let row = |(set, (ratio, _)): (&Vec<usize>, &(f64, _))| {
            Row::new("all", *ratio, &network.marks(set), of_all(set), &degrees)
        };
        let mut rows: Vec<Row> = seeds.iter().zip(lists).map(row).collect();
        for (name, part, shared, seeds) in &alone {
            let in_part = |genes: &Vec<usize>| part.positions(&pick(network.genes(), genes));
            let scores = part.left_out_scores(&seeds.iter().map(in_part).collect::<Vec<_>>(), job)?;
            let genes = in_part(shared);
            let degrees = pick(&part.degrees(), &genes);
            for ((set, scores), (ratio, _)) in seeds.iter().zip(scores).zip(lists) {
                let marks = pick(&network.marks(set), shared);
                let all_layers_auc = auc(&marks, &pick(of_all(set), shared));
                rows.push(Row {
                    all_layers_auc,
                    ..Row::new(name, *ratio, &marks, &pick(&scores, &genes), &degrees)
                });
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
            .counts("genes", rows().map(|row| row.genes))
            .numbers("all_layers_auc", rows().map(|row| row.all_layers_auc));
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
