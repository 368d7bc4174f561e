//! The report as files. What a reader can do with the page is tested in `tests/browser`.

use std::fs;

use crate::small_study::{LAYER, SURVIVAL, barcode, small_study};

const RUN: &str = "run study.toml --repeats 1 --out whole";

#[test]
fn a_run_ends_in_the_report_that_its_saved_results_give() {
    let study = small_study();
    assert!(study.run(RUN).contains("report.html"));
    let first = study.contents("whole");
    for ending in ["svg", "png", "pdf", "tsv"] {
        assert!(first.contains_key(&format!("figures/models.{ending}")));
    }
    study.run("report whole --threads 1");
    assert!(first == study.contents("whole"));

    study.run("run study.toml --repeats 1 --format parquet --out typed");
    assert!(study.read("typed/report.html") == study.read("whole/report.html"));

    // The reports of the whole and of a part are the run's own files, which a rerun replaces.
    study.run("report whole --no-patients");
    assert!(!study.read("whole/report.html").contains(&barcode(0)[..8]));
    assert!(!study.path("whole/figures/activity.tsv").exists());
    for (folder, flags, has_patients) in
        [("whole", "", false), ("whole/pathways", "", false), ("whole", "--with-patients", true)]
    {
        study.run(&format!("report {folder} {flags}"));
        assert_eq!(study.read(&format!("{folder}/report.html")).contains(&barcode(0)[..8]), has_patients);
    }
    study.run(RUN);
    assert!(first == study.contents("whole"));
}

#[test]
fn one_analysis_has_a_report_and_can_be_rerun() {
    let study = small_study();
    let analysis = format!("pathways {LAYER} {SURVIVAL} --permutations 50 --out one");
    study.run(&analysis);
    study.run("report one");
    assert!(study.read("one/report.html").contains("Not run: these are the results of `pathways` alone"));
    study.run(&analysis);
    assert!(!study.path("one/report.html").exists() && !study.path("one/figures").exists());
}

#[test]
fn a_skipped_analysis_says_why() {
    let study = small_study();
    study.run(&format!("run {LAYER} --out bare"));
    assert!(study.read("bare/report.html").contains("Not run: the study has no outcome"));
}

#[test]
fn other_files_and_damaged_results_are_refused() {
    let study = small_study();
    study.assert_refused("report .", &["no run.json"]);
    study.assert_refused("report nowhere", &["nowhere", "no run.json"]);
    study.run(&format!("pathways {LAYER} {SURVIVAL} --permutations 50 --out one"));
    for mine in ["one/report.html", "one/figures", "one/figures/top_pathways.png"] {
        study.write(mine, "mine");
        study.assert_refused("report one", &[mine, "did not write"]);
        fs::remove_file(study.path(mine)).unwrap();
    }
    study.write("one/figures/mine.svg", "mine");
    study.run("report one");
    study.run("report one");
    assert_eq!(study.read("one/figures/mine.svg"), "mine");
    study.write("one/figures/top_pathways.svg", "retouched");
    study.assert_refused("report one", &["top_pathways.svg", "changed"]);
    study.write("one/pathways.tsv", "pathway\tp\nP0\n");
    study.assert_refused("report one", &["pathways.tsv", "damaged"]);
}
