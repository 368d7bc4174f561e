//! Leave-one-seed-out validation, of all layers together and of each alone.
//!
//! Layers measure different genes. So a layer alone is judged on those that it shares with the first, and all layers
//! are judged again on the same seeds and genes: the two then differ in the layers and in nothing else.

use oncograph_core::Result;
use oncograph_core::data::pick;
use oncograph_core::learn::metrics::{auc, roc};
use oncograph_core::patient::propagation::{DegreeBins, Network};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_results::Results;
use oncograph_results::statements::Finding;
use oncograph_results::tables::{ALL_LAYERS, PropagateTables, RocPoint, SeedRecovery};

use super::inputs::NumberedLayers;
use super::lists::GeneList;
use super::results::as_numbers;
use crate::job::Job;

/// A curve keeps a point whenever its two rates together have risen by this much.
const CURVE_STEP: f64 = 0.01;

/// Adds the tables, and the finding on all layers at the seed `ratio` in use. `lists` come with their ratio, which is
/// NaN for the user's own.
pub(super) fn add(
    results: &mut Results<PropagateTables>,
    inputs: &NumberedLayers,
    network: &Network,
    (lists, ratio): (&[(f64, GeneList)], f64),
    job: &Job,
) -> Result<()> {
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
        alone.iter().flat_map(|(.., seeds)| seeds).chain(&seeds).cloned().collect();
    sets.sort_unstable();
    sets.dedup();
    let scores = network.left_out_scores(&sets, job)?;
    let of_all = |set: &Vec<usize>| &scores[sets.partition_point(|other| other < set)];

    let (mut rows, mut points) = (Vec::new(), Vec::new());
    let mut judge =
        |layers, seed_ratio, is_seed: &[bool], [scores, of_all]: [&[f64]; 2], degrees: &[usize]| {
            rows.push(SeedRecovery {
                layers,
                seed_ratio,
                auc: auc(is_seed, scores),
                degree_auc: auc(is_seed, &as_numbers(degrees)),
                matched_auc: DegreeBins::new(degrees).matched_auc(is_seed, scores),
                seeds: is_seed.iter().filter(|&&seed| seed).count(),
                genes: is_seed.len(),
                all_layers_auc: auc(is_seed, of_all),
            });
            let point = |[false_positive_rate, true_positive_rate]: [f64; 2]| RocPoint {
                layers,
                seed_ratio,
                false_positive_rate,
                true_positive_rate,
            };
            points.extend(roc(is_seed, scores, CURVE_STEP).into_iter().map(point));
        };
    let degrees = network.degrees();
    for (set, (ratio, _)) in seeds.iter().zip(lists) {
        judge(ALL_LAYERS, *ratio, &network.marks(set), [of_all(set); 2], &degrees);
    }
    for (name, part, shared, seeds) in &alone {
        let in_part = |genes: &Vec<usize>| part.positions(&pick(network.genes(), genes));
        let scores = part.left_out_scores(&seeds.iter().map(in_part).collect::<Vec<_>>(), job)?;
        let genes = in_part(shared);
        let degrees = pick(&part.degrees(), &genes);
        for ((set, scores), (ratio, _)) in seeds.iter().zip(scores).zip(lists) {
            judge(
                name,
                *ratio,
                &pick(&network.marks(set), shared),
                [&pick(&scores, &genes), &pick(of_all(set), shared)],
                &degrees,
            );
        }
    }
    let in_use = rows.iter().find(|row| row.seed_ratio == ratio || row.seed_ratio.is_nan());
    results.say(in_use.map(|row| Finding::SeedsRecovered {
        auc: row.auc,
        degree: row.degree_auc,
        matched: row.matched_auc,
    }));
    (results.tables.validation, results.tables.roc) =
        (rows.into_iter().collect(), points.into_iter().collect());
    Ok(())
}
