//! `run` and `demo`, the ways to name a cohort, and the folders of results.

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, TUMOURS, small_study};

const RUN: &str = "run study.toml --repeats 1";

#[test]
fn the_same_seed_gives_the_same_bytes_at_any_thread_count() {
    let folder = small_study();
    for threads in [1, 2, 7] {
        folder.run(&format!("{RUN} --permutations 2 --threads {threads} -o t{threads}"));
        folder.assert_same("t1", &format!("t{threads}"));
    }
    assert!(folder.path("t1/networks/group_edges.tsv").exists());
    folder.run(&format!("{RUN} --seed 2 -o other"));
    assert_ne!(folder.read("t1/pathways/activity.tsv"), folder.read("other/pathways/activity.tsv"));
}

#[test]
fn the_order_of_rows_and_columns_changes_nothing() {
    let folder = small_study();
    folder.run(&format!("{RUN} -o before"));
    for table in ["expression.tsv", "clinical.tsv", "graph.tsv"] {
        folder.edit(table, table, |rows| rows[1..].reverse());
    }
    for (table, turn) in [("expression.tsv", 5), ("methylation.tsv", 31)] {
        folder.edit(table, table, |rows| rows.iter_mut().for_each(|row| row[1..].rotate_left(turn)));
    }
    folder.edit("sets.gmt", "sets.gmt", |rows| rows.reverse());
    folder.run(&format!("{RUN} -o after"));
    folder.assert_same("before/pathways", "after/pathways");
    folder.assert_same("before/evaluate", "after/evaluate");
}

#[test]
fn a_study_file_equals_its_flags_and_its_paths_are_relative_to_it() {
    let folder = small_study();
    folder.run(&format!(
        "pathways {LAYER} {SURVIVAL} --methylation methylation.tsv --covariates thirds -o flags"
    ));
    let study = folder.read("study.toml").replace("= \"", "= \"../").replace("../d", "d");
    folder.write("elsewhere/study.toml", study);
    folder.run("pathways --study elsewhere/study.toml --covariates thirds -o file");
    folder.assert_same("flags", "file");
}

#[test]
fn longer_barcodes_and_a_separate_reference_give_the_same_results() {
    let folder = small_study();
    folder.run(&format!("{RUN} -o plain"));
    folder.edit("expression.tsv", "tumours.tsv", |rows| {
        rows.iter_mut().for_each(|row| row.truncate(1 + TUMOURS))
    });
    folder.edit("expression.tsv", "normals.tsv", |rows| {
        rows.iter_mut().for_each(|row| drop(row.drain(1..=TUMOURS)))
    });
    folder.edit("methylation.tsv", "methylation.tsv", |rows| {
        rows[0][1..].iter_mut().for_each(|id| *id = format!("{id}A-11D-A000-05").replace('-', "."));
    });
    folder.run(&format!("{RUN} --expression tumours.tsv --reference normals.tsv -o apart"));
    for table in ["networks/group_edges.tsv", "pathways/activity.tsv", "evaluate/metrics.tsv"] {
        assert!(folder.read(&format!("plain/{table}")) == folder.read(&format!("apart/{table}")), "{table}");
    }
}

#[test]
fn run_says_what_it_skips() {
    let folder = small_study();
    folder.edit("expression.tsv", "expression.tsv", |rows| rows.iter_mut().for_each(|row| row.truncate(41)));
    let messages = folder.run(&format!("run {LAYER} -o out"));
    assert!(messages.contains("so LIONESS") && messages.contains("evaluate was skipped"));
    assert!(folder.path("out/pathways/activity.tsv").exists() && !folder.path("out/evaluate").exists());
}

#[test]
fn the_demo_is_repeated_by_its_own_study_file() {
    let folder = Folder::new();
    let messages = folder.run("demo --repeats 1 -o demo");
    assert!(
        ["patients", "C-index", "clinical", "Genes"].iter().all(|word| messages.contains(word)),
        "{messages}"
    );
    assert!(folder.metric("demo/evaluate", "clinical", "c_index") > 0.6);
    folder.run("run demo/study.toml --repeats 1 -o again");
    folder.assert_same("demo/pathways", "again/pathways");
    folder.assert_same("demo/evaluate", "again/evaluate");
}

#[test]
fn a_rerun_replaces_only_its_own_files() {
    let folder = small_study();
    folder.write("out/notes.txt", "mine");
    folder.run(&format!("{RUN} -o out"));
    folder.write("out/pathways/plot.txt", "mine too");
    folder.run(&format!("run {LAYER} -o out"));
    assert_eq!([folder.read("out/notes.txt"), folder.read("out/pathways/plot.txt")], ["mine", "mine too"]);
    assert!(!folder.path("out/evaluate").exists());
    assert!(folder.contents(".").keys().all(|path| !path.contains("unfinished")));

    folder.assert_refused("pathways --study study.toml -o out", &["results of `run`", "--out"]);
    folder.assert_refused("pathways --study study.toml -o graph.tsv", &["not a folder", "--out"]);
    for name in ["activity.tsv", "run.json"] {
        folder.write(&format!("taken/{name}"), "mine");
        folder.assert_refused("pathways --study study.toml -o taken", &[name, "--out"]);
        assert_eq!(folder.read(&format!("taken/{name}")), "mine");
    }
}

#[test]
fn a_run_leaves_out_what_it_is_told_to() {
    let folder = small_study();
    let messages = folder.run("run study.toml --skip networks,Evaluate,classify -o out");
    assert!(
        messages.contains("evaluate was skipped: --skip") && messages.contains("compare was skipped"),
        "{messages}"
    );
    assert!(folder.path("out/pathways").is_dir() && !folder.path("out/evaluate").exists());
    folder.assert_refused("run study.toml --skip pathway -o other", &["pathway", "pathways"]);
}

#[test]
fn a_run_on_unknown_genes_does_what_needs_no_knowledge() {
    let folder = small_study();
    let messages = folder.run(&format!("run --expression expression.tsv {SURVIVAL} --repeats 1 -o out"));
    assert!(messages.contains("pathways was skipped") && messages.contains("node0"), "{messages}");
    assert!(folder.metric("out/evaluate", "default", "c_index") > 0.7);
    folder.assert_refused("run --expression expression.tsv --pathways sets.gmt -o other", &["node0"]);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let folder = small_study();
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.printed(&format!("completions {shell}"));
        assert!(["propagate", "min-r", "lioness"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
