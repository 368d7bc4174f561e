//! The fast code against the definitions, written out plainly.

use faer::Mat;
use faer::linalg::solvers::Solve;

use super::{Cohort, GENES, PATHWAY_SIZE, assert_close, feature_of};
use crate::data::{Outcome, Response, pick};
use crate::kernel::linalg::dot;
use crate::kernel::naive::pearson;
use crate::learn::folds::{Split, shuffle_within};
use crate::pathway::{GeneStatistics, Links, Member, ScoreModel, Scorer, WalkSettings};
use crate::random::Seed;
use crate::stats::{mean, median, permutation_p, t_p, variance};

fn standardised(row: &[f64], training: &[usize]) -> Vec<f64> {
    let fill = median(pick(row, training));
    let filled: Vec<f64> = row.iter().map(|&value| if value.is_nan() { fill } else { value }).collect();
    let seen = pick(&filled, training);
    filled.iter().map(|value| (value - mean(&seen)) / variance(&seen).sqrt()).collect()
}

/// The t of a correlation, which against a class indicator is the pooled-variance t, and its p.
fn t_test(x: &[f64], y: &[f64], training: &[usize]) -> (f64, f64) {
    let (r, df) = (pearson(&pick(x, training), &pick(y, training)), training.len() as f64 - 2.0);
    let t = r * (df / (1.0 - r * r)).sqrt();
    (t, t_p(t, df))
}

/// Solves the walk's equations, with the ground node last.
fn dense_walk(edges: &[(usize, usize)], start: &[f64]) -> Vec<f64> {
    let ground = start.len();
    let mut system = Mat::<f64>::identity(ground + 1, ground + 1);
    let share = |node: usize| 0.3 / (edges.iter().filter(|edge| edge.1 == node).count() + 1) as f64;
    edges.iter().for_each(|&(from, to)| system[(from, to)] -= share(to));
    (0..ground).for_each(|node| system[(ground, node)] -= share(node));
    (0..=ground).for_each(|node| system[(node, ground)] -= 0.3 / (ground + 1) as f64);
    let restarts = Mat::from_fn(ground + 1, 1, |node, _| 0.7 * start.get(node).unwrap_or(&0.0));
    let solution = system.partial_piv_lu().solve(restarts);
    (0..ground).map(|node| solution[(node, 0)]).collect()
}

#[test]
fn the_whole_chain_equals_its_definition() {
    let cohort = Cohort::new(60, 0.7, Seed(1));
    let (omics, [response, ..]) = (cohort.omics(), cohort.responses());
    let training: Vec<usize> = (0..60).filter(|sample| sample % 4 > 0).collect();
    let labels: Vec<f64> = (0..60).map(|sample| response.outcome.balance_group(sample) as f64).collect();
    let z = cohort
        .layers
        .each_ref()
        .map(|rows| Vec::from_iter(rows.iter().map(|row| standardised(row, &training))));
    let z_of = |node: usize| feature_of(node / GENES, node % GENES).map(|row| &z[node / GENES][row]);
    let surprise = |z: &Vec<f64>| -(t_test(z, &labels, &training).1 + 2.2e-16).ln();
    let scaled = |node: usize| {
        let all = || z[node / GENES].iter().map(surprise);
        let (least, most) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
        z_of(node).map_or(0.0, |z| (surprise(z) - least) / (most - least))
    };
    let total: f64 = (0..2 * GENES).map(scaled).sum();
    let start: Vec<f64> = (0..2 * GENES).map(|node| scaled(node) / total).collect();

    let gene_stats = GeneStatistics::fit(&omics, Some(&response), &training);
    let mut edge_counts = Vec::new();
    for links in [Links::None, Links::Anti, Links::All] {
        let mut edges = Vec::new();
        for &(from, to) in &cohort.knowledge.edges {
            edges.extend([0, GENES].map(|first| (first + from as usize, first + to as usize)));
        }
        for gene in 0..GENES {
            let (Some(a), Some(b)) = (z_of(gene), z_of(GENES + gene)) else { continue };
            let (t, p) = t_test(a, b, &training);
            if links == Links::All || (links == Links::Anti && t < 0.0 && p <= 0.1) {
                edges.extend([(gene, GENES + gene), (GENES + gene, gene)]);
            }
        }
        edge_counts.push(edges.len());
        let walked = dense_walk(&edges, &start);
        let weights = gene_stats.walk(&[0, 1], &WalkSettings { links, ..WalkSettings::default() });
        assert_close(&weights.start, &start, 1e-9);
        assert_close(&weights.walked, &walked, 1e-9);

        for (genes, found) in cohort
            .knowledge
            .pathways
            .iter()
            .zip(Scorer::fit(&gene_stats, &weights, Some(1)).unwrap().apply(&omics.values()))
        {
            let (mut sums, mut squares) = (vec![0.0; 60], 0.0);
            for node in genes.iter().flat_map(|&gene| [gene as usize, GENES + gene as usize]) {
                let Some(z) = z_of(node) else { continue };
                let (t, p) = t_test(z, &labels, &training);
                if p < 0.05 {
                    (0..60).for_each(|sample| sums[sample] += walked[node] * t.signum() * z[sample]);
                    squares += walked[node].powi(2);
                }
            }
            assert_eq!(found[0].is_some(), squares > 0.0);
            if let Some(found) = &found[0] {
                assert_close(found, &Vec::from_iter(sums.iter().map(|sum| sum / f64::sqrt(squares))), 1e-9);
            }
        }
    }
    assert!(edge_counts.is_sorted_by(|a, b| a < b));
}

/// Each pathway's statistic, from a cohort whose samples have really been moved.
fn statistics(cohort: &Cohort, places: &[usize], response: &Response) -> Vec<f64> {
    let layers = cohort.layers.each_ref().map(|rows| rows.iter().map(|row| pick(row, places)).collect());
    let moved = Cohort { layers, knowledge: cohort.knowledge.clone(), risks: cohort.risks.clone() };
    let omics = moved.omics().within_graph();
    let gene_stats = GeneStatistics::fit(&omics, Some(response), &response.everyone());
    let weights = gene_stats.walk(&[0, 1], &WalkSettings::default());
    let of_pathway = |members: &Vec<Member>| {
        let (mut sum, mut squares) = (0.0, 0.0);
        for member in members {
            let (tests, row) = (&gene_stats.layers[member.feature.layer].tests, member.feature.row);
            if tests.p[row] < 0.05 {
                let weight = weights.of_member(member).unwrap();
                (sum, squares) = (sum + weight * tests.statistics[row].abs(), squares + weight * weight);
            }
        }
        if squares > 0.0 { sum / f64::sqrt(squares) } else { f64::NEG_INFINITY }
    };
    omics.members().iter().map(of_pathway).collect()
}

#[test]
fn batched_permutations_equal_one_at_a_time() {
    let (cohort, seed, rounds) = (Cohort::new(70, 0.4, Seed(2)), Seed(3), 37);
    for mut response in cohort.responses() {
        if let Outcome::Survival(survival) = &mut response.outcome {
            survival.strata = (0..70).map(|sample| sample % 2).collect();
            response.covariates.columns.push(Seed(4).normals(70));
        }
        let splits = Split::from_assignment(0, &[0; 70]);
        let observed = statistics(&cohort, &response.everyone(), &response);
        let mut nulls = vec![Vec::new(); observed.len()];
        for round in 1..=rounds {
            let places = shuffle_within(&response, &splits, seed.branch("permutation", round));
            let values = statistics(&cohort, &places, &response);
            nulls.iter_mut().zip(values).for_each(|(null, value)| null.push(value));
        }
        let settings = WalkSettings::default();
        let fast = super::permutation_test(&cohort.omics(), &response, &settings, rounds, seed);
        // The batches interpolate the genes' p-values.
        let floored = |values: &[f64]| Vec::from_iter(values.iter().map(|value| value.max(-2.0)));
        assert_close(&floored(&fast.statistics), &floored(&observed), 1e-3);
        let logs = |values: &[f64]| Vec::from_iter(values.iter().map(|value| value.ln()));
        assert_close(&logs(&fast.p), &logs(&permutation_p(&observed, nulls)), 1e-2);
    }
}

#[test]
fn without_an_outcome_weights_start_equal_and_signs_follow_the_first_component() {
    // With fewer samples than members the component comes from the other Gram matrix.
    for samples in [9, 80] {
        let cohort = Cohort::new(samples, 3.0, Seed(5));
        let (omics, everyone) = (cohort.omics(), Vec::from_iter(0..samples));
        let gene_stats = GeneStatistics::fit(&omics, None, &everyone);
        let weights = gene_stats.walk(&[0, 1], &WalkSettings::default());
        assert!(weights.start.iter().all(|&weight| weight == 0.0 || weight == weights.start[0]));
        let activities = Scorer::fit(&gene_stats, &weights, None).unwrap().apply(&omics.values());
        assert!(activities.iter().all(|pathway| pathway[0].is_some()));

        let members = &omics.members()[0];
        assert_eq!(members.len(), 2 * PATHWAY_SIZE);
        let z = Vec::from_iter(members.iter().map(|member| gene_stats.z(member.feature)));
        let combine = |factors: &[f64]| {
            Vec::from_iter((0..samples).map(|i| z.iter().zip(factors).map(|(z, f)| z[i] * f).sum::<f64>()))
        };
        let mut loadings = Seed(6).normals(z.len());
        for _ in 0..200 {
            let scores = combine(&loadings);
            loadings = z.iter().map(|z| dot(z, &scores) / dot(&scores, &scores).sqrt()).collect();
        }
        let mut factors = Vec::from_iter(members.iter().filter_map(|member| weights.of_member(member)));
        factors.iter_mut().zip(loadings).for_each(|(factor, loading)| *factor *= loading.signum());
        let unit = factors.iter().sum::<f64>().signum() / dot(&factors, &factors).sqrt();
        factors.iter_mut().for_each(|factor| *factor *= unit);
        assert_close(activities[0][0].as_ref().unwrap(), &combine(&factors), 1e-9);
    }
}
