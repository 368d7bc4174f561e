//! The p-values of `evaluate`, and of the validation in `predict`.

use oncograph::workflow::{
    EvaluateOptions, PredictOptions, TrainOptions, evaluate, predict, read_model, train,
};
use oncograph::{Analysis, Job, OutputFolder};

use super::harness::{LEVEL, SURVIVAL, holds, job, luad, numbers, survival};

/// The first number of a column in the rows that have these cells.
fn look_up(analysis: &Analysis, [table, name]: [&str; 2], cells: &[[&str; 2]]) -> f64 {
    let (values, table) = (numbers(analysis, table, name), analysis.table(table).unwrap());
    let has = |row, &[column, cell]: &[&str; 2]| table.column(column).unwrap().text(row) == Some(cell);
    let value = values[(0..values.len()).find(|&row| cells.iter().all(|cell| has(row, cell))).unwrap()];
    assert!(!value.is_nan());
    value
}

#[test]
#[ignore = "needs the shared cohorts"]
fn permutation_p_of_evaluate() {
    let data = luad().select(40, &luad().tumours(60));
    let options = EvaluateOptions {
        models: vec!["default".into()],
        folds: 3,
        repeats: 1,
        permutations: 19,
        ..EvaluateOptions::default()
    };
    holds(["`evaluate`", "LUAD, 60", "shuffled survival"], ["`permutation_p`"], 60, |seed| {
        let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
        let analysis = evaluate(&cohort, &options, &job(seed)).unwrap();
        [look_up(&analysis, ["metrics", "mean"], &[["model", "default"], ["metric", "permutation_p"]])
            <= LEVEL]
    });
}

#[test]
#[ignore = "needs the shared cohorts"]
fn validation_of_predict() {
    let (tumours, folder) = (luad().tumours(400), tempfile::tempdir().unwrap());
    let (training, new): (Vec<usize>, Vec<usize>) = tumours.iter().partition(|&&sample| sample % 4 > 0);
    let cohort = luad().select(20, &training).load(&survival(&[]));
    let trained = train(&cohort, &TrainOptions::default(), &Job::default()).unwrap();
    OutputFolder::new(folder.path(), "train").unwrap().write(&trained).unwrap();
    let (model, data) = (read_model(folder.path()).unwrap(), luad().select(20, &new));
    holds(
        ["`predict`", &format!("LUAD, {} new", new.len()), "shuffled survival"],
        ["log-rank"],
        200,
        |seed| {
            let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
            let analysis = predict(&model, &cohort, &PredictOptions::default(), &job(seed)).unwrap();
            [look_up(&analysis, ["log_rank", "p"], &[]) <= LEVEL]
        },
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn log_rank_of_evaluate() {
    let data = luad().select(40, &luad().tumours(120));
    let options =
        EvaluateOptions { models: vec!["default".into()], repeats: 1, ..EvaluateOptions::default() };
    holds(["`evaluate`", "LUAD, 120", "shuffled survival"], ["log-rank"], 100, |seed| {
        let cohort = data.shuffled(&SURVIVAL, seed).load(&survival(&[]));
        let analysis = evaluate(&cohort, &options, &job(seed)).unwrap();
        [look_up(&analysis, ["log_rank", "p"], &[["model", "default"]]) <= LEVEL]
    });
}
