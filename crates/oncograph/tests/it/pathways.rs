//! What `pathways` and `evaluate` write.

use crate::small_study::{LAYER, SURVIVAL, TUMOURS, barcode, small_study};

#[test]
fn pathways_finds_the_planted_pathway_in_the_primary_tumours() {
    let folder = small_study();
    assert!(folder.run("pathways --study study.toml -o out").contains("60 patients with 45 events"));
    assert_eq!(folder.column("out/pathways.tsv", "pathway")[0], "P0");
    let [p, q] = ["p", "q"].map(|name| folder.numbers("out/pathways.tsv", name));
    assert!(q[0] < 1e-3 && p.iter().zip(&q).all(|(p, q)| 0.0 < *p && p <= q && *q <= 1.0));
    assert_eq!(folder.cells("out/activity.tsv")[0][1..], Vec::from_iter((0..TUMOURS).map(barcode)));

    let genes = "out/gene_weights.tsv";
    assert_eq!(
        folder.cells(genes)[0][..6],
        ["layer", "feature", "p", "score", "start_weight", "walk_weight"]
    );
    assert!((folder.numbers(genes, "start_weight").iter().sum::<f64>() - 1.0).abs() < 1e-6);
    let rows = folder.column(genes, "feature").into_iter().zip(folder.numbers(genes, "score"));
    assert_eq!(Vec::from_iter(rows.filter(|row| row.0 == "node0").map(|row| row.1)), [1.0, -1.0]);

    let record: serde_json::Value = serde_json::from_str(&folder.read("out/run.json")).unwrap();
    for key in ["version", "parameters", "seed", "inputs", "warnings", "seconds"] {
        assert!(!record[key].is_null(), "{key}");
    }
}

#[test]
fn activities_are_cross_fitted_in_sample_outcome_free_or_by_class() {
    let folder = small_study();
    folder.run(&format!("pathways {LAYER} {SURVIVAL} --permutations 0 -o crossed"));
    let messages =
        folder.run(&format!("pathways {LAYER} {SURVIVAL} --permutations 0 --in-sample -q -o seen"));
    assert!(messages.contains("own outcome"));
    assert_ne!(folder.read("crossed/activity.tsv"), folder.read("seen/activity.tsv"));

    folder.run(&format!("pathways {LAYER} -o free"));
    assert_eq!(folder.column("free/activity.tsv", "pathway").len(), 8);
    assert!(folder.numbers("free/pathways.tsv", "p").iter().all(|p| p.is_nan()));

    folder.run(&format!("pathways {LAYER} --clinical clinical.tsv --class grade -o three"));
    assert_eq!(folder.column("three/activity.tsv", "pathway")[..3], ["P0|high", "P0|low", "P0|mid"]);
}

#[test]
fn evaluate_scores_every_model_and_its_shuffles() {
    let folder = small_study();
    folder.run("evaluate --study study.toml --models all --repeats 2 --permutations 8 -o out");
    assert_eq!(
        folder.cells("out/metrics.tsv")[0][..6],
        ["model", "metric", "mean", "low", "high", "protocol"]
    );
    for model in ["idrw", "idrw-anti", "drw-concat", "drw-expression", "genes", "genes-methylation"] {
        assert!(folder.metric("out", model, "c_index") > 0.8, "{model}");
        assert!((folder.metric("out", model, "c_index_shuffled") - 0.5).abs() < 0.1, "{model}");
    }
    assert!(folder.metric("out", "clinical", "c_index") < 0.65);
    assert_eq!(folder.column("out/selected.tsv", "feature")[0], "P0");
    assert_eq!(folder.column("out/predictions.tsv", "risk").len(), 14 * 2 * TUMOURS);

    for outcome in ["--horizon 3y", "--class grade", "--class grade --positive high"] {
        folder.run(&format!("evaluate --study study.toml {outcome} --repeats 1 -o out"));
        assert!(folder.metric("out", "idrw", "auc") > 0.8 && folder.metric("out", "idrw", "accuracy") > 0.6);
    }
}

#[test]
fn the_published_protocol_comes_with_a_warning_and_its_level_of_chance() {
    let folder = small_study();
    let messages =
        folder.run("evaluate --study study.toml --horizon 3y --protocol published --repeats 3 -q -o out");
    assert!(messages.contains("do not hold for new patients"));
    assert!(folder.metric("out", "genes", "auc_shuffled") > 0.65);
    assert_eq!(folder.column("out/predictions.tsv", "protocol")[0], "published");
}

#[test]
fn given_folds_are_used_as_given() {
    let folder = small_study();
    folder.run("evaluate --study study.toml --models idrw --split-by thirds,halves -o out");
    let [repeats, folds, samples] =
        ["repeat", "fold", "sample"].map(|name| folder.column("out/predictions.tsv", name));
    // The model and its three controls.
    assert_eq!(samples.len(), 4 * 2 * TUMOURS);
    for ((repeat, fold), sample) in repeats.iter().zip(folds).zip(samples) {
        let i: usize = sample[8..12].parse().unwrap();
        assert_eq!(fold, (1 + if repeat == "1" { i % 3 } else { i / 30 }).to_string());
    }
}

#[test]
fn degenerate_cohorts_give_results_or_a_message() {
    let folder = small_study();
    folder.edit("clinical.tsv", "four.tsv", |rows| rows.truncate(5));
    folder.edit("clinical.tsv", "one_event.tsv", |rows| {
        rows[3..].iter_mut().for_each(|row| row[2] = "0".into())
    });
    folder
        .edit("clinical.tsv", "one_day.tsv", |rows| rows[1..].iter_mut().for_each(|row| row[1] = "9".into()));
    for cohort in [
        "--clinical four.tsv",
        "--clinical one_event.tsv",
        "--clinical one_day.tsv",
        "--covariates serial,age,grade",
        "--covariates never",
        "--class halves --covariates serial",
        "--strata thirds --covariates thirds",
    ] {
        for command in ["pathways --permutations 19", "evaluate --models all --folds 2 --repeats 1"] {
            let out = &command[..8];
            let (status, messages) =
                folder.attempt(&format!("{command} --study study.toml {cohort} -o {out}"));
            assert!(matches!(status, Some(0 | 2)), "{command} {cohort}: {messages}");
            assert!(!messages.contains("NaN"), "{command} {cohort}: {messages}");
        }
    }
    folder.run("evaluate --study study.toml --clinical one_event.tsv --repeats 1 -o sparse");
    assert_eq!(folder.numbers("sparse/metrics.tsv", "folds")[0], 1.0);
    folder.run("evaluate --study study.toml --class halves --covariates serial --repeats 1 -o separated");
    assert_eq!(folder.metric("separated", "clinical", "auc"), 1.0);
}

#[test]
fn the_top_pathway_has_each_patients_z_and_calls() {
    let folder = small_study();
    let is_high = |cell: &str| cell.parse::<f64>().unwrap() > 10.0;
    for (name, calls) in [("cnv.tsv", ["-1", "2"]), ("mutation.tsv", ["0", "1"])] {
        folder.edit("expression.tsv", name, |rows| {
            let cells = rows[1..].iter_mut().flat_map(|row| &mut row[1..]);
            cells.for_each(|cell| *cell = calls[usize::from(is_high(cell))].into());
        });
    }
    folder.run(&format!("pathways {LAYER} {SURVIVAL} --cnv cnv.tsv --layer mutation=mutation.tsv -o out"));
    let (expression, table) = (folder.cells("expression.tsv"), folder.cells("out/pathway_patients.tsv"));
    assert_eq!(table[0], ["pathway", "name", "layer", "feature", "sample", "z", "cnv", "mutation"]);
    assert_eq!(table.len() - 1, 3 * 6 * TUMOURS);
    for row in &table[1..] {
        let column = expression[0].iter().position(|sample| *sample == row[4]).unwrap();
        let high = is_high(&expression.iter().find(|line| line[0] == row[3]).unwrap()[column]);
        assert_eq!([&row[0], &row[6], &row[7]], if high { ["P0", "2", "1"] } else { ["P0", "-1", "0"] });
        assert!(row[2] != "cnv" || (row[5].parse::<f64>().unwrap() > 0.0) == high);
    }
}

#[test]
fn stored_activities_score_new_patients_alone_as_in_a_batch() {
    let folder = small_study();
    for (flags, out) in [("--in-sample", "a"), ("--in-sample --class grade", "b"), ("--no-outcome", "c")] {
        folder.run(&format!("pathways --study study.toml --permutations 0 {flags} -o {out}"));
        folder.run(&format!("predict {out} --study study.toml -o all"));
        assert_eq!(folder.read("all/activity.tsv"), folder.read(&format!("{out}/activity.tsv")));
    }
    folder.edit("expression.tsv", "one.tsv", |cells| cells.iter_mut().for_each(|row| row.truncate(2)));
    folder.assert_refused("predict c --expression one.tsv -o one", &["methylation"]);
    folder.assert_refused(
        "predict c --study study.toml --scale linear -o one",
        &["log values", "linear values"],
    );
    folder.run("predict c/activity.ogm --expression one.tsv --methylation methylation.tsv -o one");
    let patient = crate::small_study::barcode(0);
    assert_eq!(folder.column("one/activity.tsv", &patient), folder.column("all/activity.tsv", &patient));
}
