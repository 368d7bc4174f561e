//! The p-values of `evaluate`, and of the validation in `predict`.

use oncograph::analyses::{Evaluate, Train};
use oncograph::{Analysis, Job};

use super::harness::{LEVEL, SURVIVAL, holds, job, luad, survival};

fn is_significant(p: Option<f64>) -> [bool; 1] {
    [p.filter(|p| !p.is_nan()).unwrap() <= LEVEL]
}

#[test]
#[ignore = "needs the shared cohorts"]
fn permutation_p_of_evaluate() {
    let data = luad().select(40, &luad().tumours(60));
    let options = Evaluate {
        models: vec!["default".into()],
        folds: 3,
        repeats: 1,
        permutations: 19,
        ..Evaluate::default()
    };
    holds(["`evaluate`", "LUAD, 60", "shuffled survival"], ["`permutation_p`"], 60, |seed| {
        let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
        let analysis = options.run(&cohort, &job(seed)).unwrap();
        is_significant(
            analysis.tables.metrics.iter().find(|row| row.metric == "permutation_p").map(|row| row.mean),
        )
    });
}

#[test]
#[ignore = "needs the shared cohorts"]
fn validation_of_predict() {
    let tumours = luad().tumours(400);
    let (training, new): (Vec<usize>, Vec<usize>) = tumours.iter().partition(|&&sample| sample % 4 > 0);
    let cohort = luad().select(20, &training).load(&survival(&[]));
    let (model, _) = oncograph::train(&cohort, &Train::default(), &Job::default()).unwrap();
    let data = luad().select(20, &new);
    holds(
        ["`predict`", &format!("LUAD, {} new", new.len()), "shuffled survival"],
        ["log-rank"],
        200,
        |seed| {
            let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
            let analysis = oncograph::predict(&model, &cohort, &job(seed)).unwrap();
            is_significant(analysis.tables.log_rank.iter().map(|row| row.p).next())
        },
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn log_rank_of_evaluate() {
    let data = luad().select(40, &luad().tumours(120));
    let options = Evaluate { models: vec!["default".into()], repeats: 1, ..Evaluate::default() };
    holds(["`evaluate`", "LUAD, 120", "shuffled survival"], ["log-rank"], 100, |seed| {
        let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
        let analysis = options.run(&cohort, &job(seed)).unwrap();
        is_significant(analysis.tables.log_rank.iter().map(|row| row.p).next())
    });
}
