//! What `evaluate` compares, and what it says of its folds.

use crate::small_study::small_study;

#[test]
fn every_control_differs_from_its_model_in_one_thing() {
    let folder = small_study();
    folder.run("evaluate --study study.toml --models all --hidden 5 --repeats 1 -o out");
    let [models, controls, differences] =
        ["model", "control", "differs_in"].map(|name| folder.column("out/gains.tsv", name));
    let rows: Vec<_> = (0..models.len())
        .map(|row| format!("{} {} {}", models[row], controls[row], differences[row]))
        .collect();
    assert_eq!(
        rows,
        [
            "default clinical omics",
            "default plain-features features",
            "idrw genes features",
            "idrw rewired graph",
            "idrw-anti idrw links",
            "idrw-anti genes features",
            "idrw-da idrw ranking",
            "drw-concat genes features",
            "drw-expression drw-concat layers",
            "drw-expression genes-expression features",
            "drw-methylation drw-concat layers",
            "drw-methylation genes-methylation features",
            "genes-expression genes layers",
            "genes-methylation genes layers",
            "mean genes features",
            "median genes features",
        ]
    );
    let gain = folder.metric("out", "idrw", "c_index") - folder.metric("out", "rewired", "c_index");
    assert!((folder.numbers("out/gains.tsv", "gain")[3] - gain).abs() < 1e-12);
}

#[test]
fn only_folds_with_patients_to_compare_are_counted() {
    let folder = small_study();
    // Every fourth patient is censored, so the first of these folds has no event.
    folder.edit("clinical.tsv", "clinical.tsv", |cells| {
        cells[1..].iter_mut().zip(0..).for_each(|(row, i)| row[5] = (i % 4).to_string())
    });
    let messages = folder.run("evaluate --study study.toml --models genes --split-by thirds -o out");
    assert!(messages.contains("over the 3 of 4 folds that have patients to compare"), "{messages}");
}

#[test]
fn the_test_of_the_risk_groups_allows_for_shared_training_patients() {
    let folder = small_study();
    folder.run("evaluate --study study.toml --models genes --repeats 1 -o out");
    let [statistic, freedom, p] =
        ["chi_square", "df", "p"].map(|name| folder.numbers("out/log_rank.tsv", name)[0]);
    assert!(freedom == 2.0 && (p.ln() + statistic / 4.0).abs() < 1e-9);
}
