//! The default model with its controls, `train` and `predict`.

use std::fs;

use crate::folder::Folder;
use crate::small_study::{TUMOURS, small_study};

const NEW: &str = "--expression expression.tsv --methylation methylation.tsv --clinical clinical.tsv";

fn trained() -> Folder {
    let folder = small_study();
    folder.run("train --study study.toml -o model");
    folder.run(&format!("predict model/model.ogm {NEW} -o all"));
    folder
}

#[test]
fn every_evaluation_has_its_controls_gains_and_a_verdict() {
    let folder = small_study();
    folder.edit("methylation.tsv", "methylation.tsv", |cells| {
        cells.iter_mut().for_each(|row| drop(row.drain(1..21)))
    });
    let messages = folder.run("evaluate --study study.toml --repeats 2 --permutations 2 -o out");
    assert!(
        messages.contains("The omics add to age") && messages.contains("not for clinical decisions"),
        "{messages}"
    );
    assert_eq!(
        folder.column("out/log_rank.tsv", "model"),
        ["default", "idrw", "genes", "rewired", "clinical"]
    );
    assert_eq!(folder.column("out/risk_parts.tsv", "sample").len(), TUMOURS);
    let metric = |model, metric| folder.metric("out", model, metric);
    assert_eq!(folder.cells("out/gains.tsv")[1][..2], ["default", "clinical"]);
    assert!(
        (folder.numbers("out/gains.tsv", "gain")[0] - metric("default", "c_index")
            + metric("clinical", "c_index"))
        .abs()
            < 1e-12
    );
    assert!(metric("default", "uno_c") > 0.8 && metric("default", "auc_1y") > 0.8);
    assert!(metric("default", "integrated_brier") < metric("clinical", "integrated_brier"));
    assert!(
        metric("default", "c_index_shuffled_omics") < 0.65 && metric("default", "permutation_p") == 1.0 / 3.0
    );
    assert!(folder.numbers("out/log_rank.tsv", "p")[0] < 1e-6);
    assert_eq!(
        folder.column("out/contributions.tsv", "part")[..3],
        ["expression", "methylation", "pathways"]
    );
    assert!(
        folder
            .column("out/pathway_contributions.tsv", "pathway")
            .iter()
            .filter(|pathway| *pathway == "P0")
            .count()
            > 50
    );

    folder.run("evaluate --study study.toml --models idrw --repeats 1 -o paper");
    assert_eq!(
        folder.column("paper/samples.tsv", "used").iter().filter(|used| *used == "true").count(),
        TUMOURS - 20
    );
}

#[test]
fn the_default_model_needs_neither_a_graph_nor_a_patient_with_every_layer() {
    let folder = small_study();
    folder.edit("expression.tsv", "first.tsv", |cells| cells.iter_mut().for_each(|row| row.truncate(31)));
    folder.edit("methylation.tsv", "second.tsv", |cells| {
        cells.iter_mut().for_each(|row| drop(row.drain(1..31)))
    });
    let layers = "--expression first.tsv --methylation second.tsv --clinical clinical.tsv";
    folder.run(&format!("evaluate {layers} --time days --event dead --models default --repeats 1 -o out"));
    assert!(folder.metric("out", "default", "c_index") > 0.7);
    folder.run("evaluate --mirna expression.tsv --clinical clinical.tsv --class grade --models default --repeats 1 -o classes");
    assert!(folder.metric("classes", "default", "auc") > 0.75);
}

#[test]
fn a_patient_scores_the_same_alone_and_with_genes_in_another_order() {
    let folder = trained();
    for layer in ["expression", "methylation"] {
        folder.edit(&format!("{layer}.tsv"), &format!("one_{layer}.tsv"), |cells| {
            cells.iter_mut().for_each(|row| *row = vec![row[0].clone(), row[8].clone()]);
            cells[1..].reverse();
        });
    }
    folder.run("predict model --expression one_expression.tsv --methylation one_methylation.tsv --clinical clinical.tsv -o one");
    assert_eq!(folder.cells("one/predictions.tsv")[1], folder.cells("all/predictions.tsv")[8]);
    let sample = &folder.cells("one/predictions.tsv")[1][0];
    assert_eq!(folder.column("one/activity.tsv", sample), folder.column("all/activity.tsv", sample));
    let column = |name| folder.numbers("all/predictions.tsv", name);
    for (i, risk) in column("risk").iter().enumerate() {
        assert!(
            (column("from_clinical")[i] + column("from_expression")[i] + column("from_methylation")[i]
                - risk)
                .abs()
                < 1e-9
        );
    }
    assert!(
        column("survival_1y")
            .iter()
            .zip(column("survival_3y"))
            .filter(|(early, late)| *early >= late)
            .count()
            > TUMOURS - 3
    );
    assert!(!String::from_utf8_lossy(&fs::read(folder.path("model/model.ogm")).unwrap()).contains("TCGA-ZZ"));
}

#[test]
fn counts_are_normalised_over_the_genes_of_the_model() {
    let folder = small_study();
    folder.edit("expression.tsv", "counts.tsv", |cells| {
        cells[1..]
            .iter_mut()
            .flat_map(|row| &mut row[1..])
            .for_each(|cell| *cell = cell.parse::<f64>().unwrap().exp2().round().to_string());
    });
    folder.edit("counts.tsv", "more.tsv", |cells| {
        let width = cells[0].len();
        cells.extend((0..40).map(|i| [vec![format!("extra{i}")], vec!["900000".into(); width - 1]].concat()));
    });
    folder.run("train --counts counts.tsv --clinical clinical.tsv --time days --event dead -o model");
    folder.run("predict model --counts counts.tsv -o same");
    folder.run("predict model --counts more.tsv -o more");
    let risks = |name: &str| folder.numbers(&format!("{name}/predictions.tsv"), "risk");
    assert!(risks("same").iter().zip(risks("more")).all(|(a, b)| (a - b).abs() < 1e-9));
}

#[test]
fn lacking_genes_or_a_layer_is_scored_down_to_the_floor() {
    let folder = trained();
    folder.edit("expression.tsv", "most.tsv", |cells| cells.truncate(44));
    let messages = folder
        .run("predict model --expression most.tsv --clinical clinical.tsv --time days --event dead -o most");
    assert!(
        messages.contains("has 43 of the model's 48 features") && messages.contains("methylation: not given"),
        "{messages}"
    );
    assert!(
        folder.metric("most", "default", "c_index") > 0.8
            && folder.metric("most", "default", "integrated_brier") < 0.2
    );
    folder.edit("expression.tsv", "fifth.tsv", |cells| cells.truncate(11));
    assert!(
        folder
            .run("predict model --expression fifth.tsv --clinical clinical.tsv -o fifth")
            .contains("withheld")
    );
    folder.edit("expression.tsv", "few.tsv", |cells| cells.truncate(4));
    folder.assert_refused("predict model --expression few.tsv -o few", &["few.tsv", "floor of 10%"]);
    folder.assert_refused("predict model --cnv most.tsv -o few", &["expression, methylation"]);
}

#[test]
fn another_platform_gets_a_ranking_and_no_probabilities() {
    let folder = trained();
    folder.edit("expression.tsv", "array.tsv", |cells| {
        cells[1..]
            .iter_mut()
            .flat_map(|row| &mut row[1..])
            .for_each(|cell| *cell = (cell.parse::<f64>().unwrap() * 0.6).to_string());
    });
    for (flag, groups) in [("", 1), ("--standardise", 3)] {
        let messages = folder.run(&format!("predict model --expression array.tsv --clinical clinical.tsv --time days --event dead {flag} -o out"));
        assert!(messages.contains("expression is unlike the training data"), "{messages}");
        assert!(folder.metric("out", "default", "c_index") > 0.8);
        assert!(
            folder
                .numbers("out/predictions.tsv", "survival_3y")
                .iter()
                .filter(|chance| chance.is_nan())
                .count()
                == TUMOURS
        );
        assert_eq!(
            std::collections::BTreeSet::from_iter(folder.column("out/predictions.tsv", "risk_group")).len(),
            groups
        );
    }
}

#[test]
fn classes_categories_and_the_papers_models_travel() {
    let folder = small_study();
    for (model, outcome) in
        [("default", "--class grade"), ("idrw", "--horizon 3y"), ("genes", "--class grade --positive high")]
    {
        folder.run(&format!("train --study study.toml --model {model} {outcome} -o model"));
        folder.run(&format!("predict model --study study.toml {outcome} -o out"));
        assert!(folder.metric("out", model, "auc") > 0.85, "{model}");
    }
    folder.run("train --study study.toml --model clinical --covariates grade -o model");
    folder.edit("clinical.tsv", "shouted.tsv", |cells| {
        cells.iter_mut().for_each(|row| row[4] = row[4].to_uppercase())
    });
    folder.run("predict model --study study.toml --clinical shouted.tsv -o out");
    assert!(folder.metric("out", "clinical", "c_index") > 0.75);
    folder.edit("clinical.tsv", "unknown.tsv", |cells| cells[3][4] = "severe".into());
    folder.assert_refused(
        "predict model --study study.toml --clinical unknown.tsv -o new",
        &["severe", "grade"],
    );
    folder.assert_refused("predict model --study study.toml --class grade -o new", &["predicts survival"]);
    folder.assert_refused("train --study study.toml --model median -o new", &["median"]);
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let folder = trained();
    let whole = fs::read(folder.path("model/model.ogm")).unwrap();
    let changed = |at: usize| {
        Vec::from_iter(whole.iter().enumerate().map(|(i, byte)| if i == at { byte ^ 4 } else { *byte }))
    };
    for (bytes, word) in
        [(whole[..whole.len() / 2].to_vec(), "damaged"), (changed(900), "checksum"), (changed(16), "newer")]
    {
        folder.write("bad.ogm", bytes);
        folder.assert_refused(&format!("predict bad.ogm {NEW} -o out"), &["bad.ogm", word]);
    }
}

#[test]
fn an_unknown_covariate_or_one_in_another_unit_withholds_that_patients_probabilities() {
    let folder = trained();
    folder.edit("clinical.tsv", "clinical.tsv", |cells| {
        (cells[1][3], cells[2][3]) = ("NA".into(), "21900".into())
    });
    folder.run(&format!("predict model {NEW} -o out"));
    let (reasons, probabilities) = (
        folder.column("out/predictions.tsv", "withheld"),
        folder.numbers("out/predictions.tsv", "survival_1y"),
    );
    assert!(reasons[0].contains("`age` is unknown") && reasons[1].contains("check its unit"), "{reasons:?}");
    assert!(probabilities[0].is_nan() && probabilities[1].is_nan());
    assert_eq!(folder.cells("out/predictions.tsv")[3..], folder.cells("all/predictions.tsv")[3..]);
}

#[test]
fn a_model_is_validated_only_on_its_own_endpoint() {
    let folder = trained();
    folder.edit("clinical.tsv", "overall.tsv", |cells| {
        (cells[0][1], cells[0][2]) = ("os_days".into(), "os_event".into())
    });
    let messages = folder.run("predict model --expression expression.tsv --clinical overall.tsv -o out");
    assert!(messages.contains("no validation: the model was trained on `days` with `dead`"), "{messages}");
    folder.run("train --study study.toml --horizon 3y -o model");
    folder.assert_refused("predict model --study study.toml --horizon 1y -o other", &["--horizon 3y"]);
}
