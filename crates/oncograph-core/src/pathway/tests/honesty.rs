//! Nothing is learned from test samples, chance looks like chance, and real signal is found.

use super::{Cohort, permutation_test};
use crate::Silent;
use crate::data::Response;
use crate::learn::folds::{Split, shuffled};
use crate::learn::metrics::{Scores, discrimination};
use crate::pathway::{
    GeneStatistics, Links, Model, Omics, Protocol, WalkScore, WalkSettings, cross_fitted, predict_fold,
};
use crate::random::Seed;
use crate::stats::{ascending, mean};

const MODELS: [Model; 10] = [
    Model::Clinical,
    Model::Genes(None),
    Model::Genes(Some(1)),
    Model::Integrated(Links::All),
    Model::Integrated(Links::Anti),
    Model::SingleWalk(0),
    Model::Concatenated,
    Model::Mean,
    Model::Median,
    Model::Autoencoded(Links::All, 6),
];

/// The cohort's responses, with a noisy copy of the risk as a covariate.
fn with_covariate(cohort: &Cohort) -> [Response; 3] {
    let noise = Seed(9).normals(cohort.risks.len());
    cohort.responses().map(|mut response| {
        response.covariates.columns.push(cohort.risks.iter().zip(&noise).map(|(a, b)| a + b).collect());
        response
    })
}

fn predict(omics: &Omics, response: &Response, split: &Split, protocol: Protocol) -> Vec<Scores> {
    let folds = predict_fold(omics, response, split, &MODELS, &WalkSettings::default(), protocol, Seed(1));
    folds.into_iter().map(|fold| fold.scores).collect()
}

/// Each model's mean AUC or C-index.
fn accuracies(omics: &Omics, response: &Response, protocol: Protocol) -> Vec<f64> {
    let mut means = vec![0.0; MODELS.len()];
    for split in Split::stratified(response, 3, 1, Seed(2)) {
        for (mean, scores) in means.iter_mut().zip(predict(omics, response, &split, protocol)) {
            *mean += discrimination(&response.outcome.subset(&split.test), &scores) / 3.0;
        }
    }
    means
}

fn shuffle(response: &Response, seed: Seed) -> Response {
    shuffled(response, &Split::from_assignment(0, &vec![0; response.patients.len()]), seed)
}

#[test]
fn a_test_sample_is_scored_without_any_test_outcome_or_other_test_sample() {
    let split = Split { repeat: 0, fold: 0, training: (20..80).collect(), test: (0..20).collect() };
    let (cohort, mut changed) = (Cohort::new(80, 0.6, Seed(3)), Cohort::new(80, 0.6, Seed(3)));
    for (i, row) in changed.layers.iter_mut().flatten().enumerate() {
        row[1..20].fill([f64::NAN, 0.0, 500.0][i % 3]);
    }
    changed.risks[..20].iter_mut().for_each(|risk| *risk = -*risk);
    let first_sample = |cohort: &Cohort, response: &Response| {
        let (omics, splits) = (cohort.omics(), std::slice::from_ref(&split));
        let activities = cross_fitted(
            &WalkScore { omics: &omics, response, settings: WalkSettings::default() },
            &omics.values(),
            splits,
            &Silent,
        )
        .unwrap();
        let scores =
            [Protocol::Nested, Protocol::Top(3)].map(|protocol| predict(&omics, response, &split, protocol));
        let all = activities.iter().flatten().flatten().chain(scores.iter().flatten().flatten());
        all.map(|values| values[0]).collect::<Vec<f64>>()
    };
    for (response, mut other) in with_covariate(&cohort).into_iter().zip(with_covariate(&changed)) {
        other.covariates.columns[0][0] = response.covariates.columns[0][0];
        assert_ne!(response.outcome, other.outcome);
        assert_eq!(first_sample(&cohort, &response), first_sample(&changed, &other));
    }
}

#[test]
fn shuffled_outcomes_give_chance_for_every_model() {
    let cohort = Cohort::new(120, 0.8, Seed(4));
    for response in with_covariate(&cohort) {
        let rounds: Vec<Vec<f64>> = (0..16)
            .map(|i| accuracies(&cohort.omics(), &shuffle(&response, Seed(i)), Protocol::Nested))
            .collect();
        for (i, model) in MODELS.iter().enumerate() {
            // One shuffle has a standard deviation near 0.06, so this allows three standard errors.
            let chance = mean(&Vec::from_iter(rounds.iter().map(|round| round[i])));
            assert!((chance - 0.5).abs() < 0.045, "{model:?}: {chance}");
        }
    }
}

#[test]
fn the_published_protocol_scores_above_chance_on_noise() {
    let cohort = Cohort::new(90, 0.0, Seed(5));
    let (omics, [response, ..]) = (cohort.omics(), cohort.responses());
    let gene_stats = GeneStatistics::fit(&omics, Some(&response), &response.everyone());
    let leaked = accuracies(&omics, &response, Protocol::Published(&gene_stats));
    assert!(leaked[3] > 0.65, "{leaked:?}");
}

fn pathway_p(omics: &Omics, response: &Response, seed: Seed) -> Vec<f64> {
    permutation_test(omics, response, &WalkSettings::default(), 99, seed).p
}

#[test]
fn planted_signal_is_found() {
    let cohort = Cohort::new(150, 1.0, Seed(6));
    for response in with_covariate(&cohort) {
        let found = accuracies(&cohort.omics(), &response, Protocol::Nested);
        // The mean and the median come last. They ignore signs, so these genes cancel in them.
        assert!(found[..7].iter().all(|&accuracy| accuracy > 0.62) && found[3] > 0.75, "{found:?}");
        let p = pathway_p(&cohort.omics(), &response, Seed(1));
        assert!(ascending(&p)[0] == 0 && p[0] < 0.05 / p.len() as f64, "{p:?}");
    }
}

/// The share of p-values below each level must be within 3.5 binomial standard errors of that level.
#[track_caller]
fn assert_uniform(p: &[f64]) {
    for level in [0.01, 0.05, 0.2] {
        let share = p.iter().filter(|&&p| p <= level).count() as f64 / p.len() as f64;
        let error = (level * (1.0 - level) / p.len() as f64).sqrt();
        assert!((share - level).abs() < 3.5 * error, "{share} below {level}");
    }
}

#[test]
fn null_pathways_have_uniform_p() {
    for outcome in 0..3 {
        let of_cohort = |i: u64| {
            let cohort = Cohort::new(80, 0.0, Seed(100 + i));
            pathway_p(&cohort.omics(), &with_covariate(&cohort)[outcome], Seed(i))
        };
        assert_uniform(&Vec::from_iter((0..80).flat_map(of_cohort)));
    }
}

#[test]
fn genes_that_only_follow_a_covariate_are_not_found() {
    let of_cohort = |i: u64| {
        let cohort = Cohort::new(100, 1.0, Seed(300 + i));
        let noisy = cohort.risks.iter().zip(Seed(i).normals(100)).map(|(a, b)| a + b).collect();
        let outcomes = Cohort { risks: noisy, ..Cohort::new(100, 0.0, Seed(0)) }.responses();
        outcomes.map(|mut response| {
            response.covariates.columns.push(cohort.risks.clone());
            pathway_p(&cohort.omics(), &response, Seed(i))[0]
        })
    };
    let found = (0..40).flat_map(of_cohort).filter(|&p| p < 0.05).count();
    assert!(found <= 13, "{found} of 120");
}
