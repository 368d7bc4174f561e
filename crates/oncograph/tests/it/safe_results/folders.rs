//! What a run may replace and reuse, and what it records.

use serde_json::Value;

use crate::folder::Folder;
use crate::small_study::{LAYER, SURVIVAL, barcode, small_study};

const QUICK: &str = "--repeats 1 --skip subtypes,classify";

impl Folder {
    #[track_caller]
    fn run_as_typed(&self, arguments: &str) {
        let (status, messages) = self.attempt_with(arguments, &[]);
        assert_eq!(status, Some(0), "{arguments}: {messages}");
    }

    /// The command must leave the results in `out` as they are, until it is given `--overwrite`.
    #[track_caller]
    fn assert_needs_overwrite(&self, arguments: &str, out: &str, cause: &str) {
        let record = || self.read(&format!("{out}/run.json"));
        let (before, (status, messages)) = (record(), self.attempt_with(arguments, &[]));
        assert!(
            status == Some(2) && messages.contains(cause) && messages.contains("--overwrite"),
            "{messages}"
        );
        assert_eq!(record(), before);
        self.run_as_typed(&format!("{arguments} --overwrite"));
        assert_ne!(record(), before);
    }

    fn record(&self, results: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{results}/run.json"))).unwrap()
    }

    fn inputs(&self, results: &str) -> Vec<String> {
        let path = |input: &Value| input["path"].as_str().unwrap().to_owned();
        self.record(results)["inputs"].as_array().unwrap().iter().map(path).collect()
    }
}

#[test]
fn results_of_other_inputs_are_replaced_only_when_asked() {
    let folder = small_study();
    let (train, out) = (format!("train {LAYER} {SURVIVAL}"), "oncograph-train");
    folder.run_as_typed(&train);
    folder.run_as_typed(&format!("{train} --seed 2 --covariates age"));
    folder.write("moved.tsv", folder.read("expression.tsv"));
    folder.run_as_typed(&train.replace("expression.tsv", "moved.tsv").replace("graph.tsv", "./graph.tsv"));

    folder.edit("expression.tsv", "other.tsv", |cells| cells[1][1] = "9.5".into());
    folder.assert_needs_overwrite(&train.replace("expression.tsv", "other.tsv"), out, "from moved.tsv");
    folder.assert_needs_overwrite(&train, out, "from other.tsv");
    folder.edit("sets.gmt", "sets.gmt", |cells| cells.truncate(5));
    folder.assert_needs_overwrite(&train, out, "sets.gmt before it changed");
    folder.assert_needs_overwrite(
        &format!("{train} --methylation methylation.tsv"),
        out,
        "without methylation.tsv",
    );

    let predict = "predict oncograph-train --expression expression.tsv";
    (0..2).for_each(|_| folder.run_as_typed(predict));
    folder.run(&train);
    folder.assert_needs_overwrite(predict, "oncograph-predict", "model.ogm before it changed");

    let shard = format!("pathways {LAYER} {SURVIVAL} --permutations 50 --shard 1/1 -o shard");
    for _ in 0..2 {
        folder.run_as_typed(&shard);
        folder.run_as_typed("merge shard -o merged");
    }
    folder.assert_needs_overwrite(&shard.replace("expression.tsv", "other.tsv"), "shard", "expression.tsv");
    folder.assert_needs_overwrite("merge shard -o merged", "merged", "expression.tsv");
}

#[test]
fn other_data_in_memory_is_another_input() {
    use oncograph::{Analysis, Cohort, Job, Matrix, OutputFolder, Study, analyses};

    let folder = Folder::new();
    let write = |first: f64| {
        let ids = |prefix: &str, count| (0..count).map(|i| format!("{prefix}{i}")).collect();
        let matrix = Matrix::new(ids("G", 2), ids("S", 4), vec![first, 2.0, 3.2, 4.1, 2.0, 3.1, 4.1, 5.2])?;
        let (study, job) = (Study { expression: Some(matrix.into()), ..Study::default() }, Job::default());
        let results = analyses::Correlate::default().run(&Cohort::load(study, &job)?, &job)?;
        OutputFolder::new(folder.path("out"), "correlate")?.write(&results.erased())
    };
    write(1.1).and_then(|()| write(1.1)).unwrap();
    assert!(write(1.2).unwrap_err().to_string().contains("from other data in memory"));
}

#[test]
fn each_analysis_of_a_run_records_only_the_files_that_it_depends_on() {
    let folder = small_study();
    folder.write("a.txt", "node1\nnode2\nnode3\n");
    folder.write("b.txt", "node7\nnode8\nnode9\n");
    let run = |seeds: &str| {
        format!("run study.toml {QUICK} --ppi graph.tsv --background all --seeds {seeds} -o out")
    };
    (0..2).for_each(|_| folder.run_as_typed(&run("a.txt")));
    folder.assert_needs_overwrite(&run("b.txt"), "out", "from a.txt");
    let seeds =
        |results| Vec::from_iter(folder.inputs(results).into_iter().filter(|path| path.ends_with(".txt")));
    assert_eq!([seeds("out"), seeds("out/propagate")], [["b.txt"], ["b.txt"]]);
    assert!(["out/check", "out/networks", "out/train"].into_iter().all(|results| seeds(results).is_empty()));
    assert!(folder.record("out")["reused"].as_array().unwrap().contains(&"train".into()));
}

#[test]
fn a_rerun_does_not_bring_the_patients_back() {
    let folder = small_study();
    let has_patients = |out: &str| folder.read(&format!("{out}/report.html")).contains(&barcode(0)[..8]);
    for (flag, expected) in [("--no-patients", false), ("", false), ("--with-patients", true), ("", true)] {
        let messages = folder.run(&format!("run study.toml {QUICK} {flag} -o out"));
        assert_eq!((has_patients("out"), messages.contains("groups only")), (expected, !expected), "{flag}");
    }
    let pathways = "pathways --study study.toml --permutations 19 -o one";
    for command in [pathways, "report one --no-patients", pathways, "report one"] {
        folder.run(command);
    }
    assert!(!has_patients("one"));
}

#[test]
fn a_study_too_small_to_evaluate_gets_the_other_analyses() {
    let folder = small_study();
    folder.edit("expression.tsv", "expression.tsv", |cells| cells.iter_mut().for_each(|row| row.truncate(9)));
    let run = format!("run {LAYER} --clinical eight.tsv --class dex -o out");
    let rows: String =
        (0..8).map(|i| format!("{}\t{}\n", barcode(i), ["control", "treated"][i % 2])).collect();
    folder.write("eight.tsv", format!("sample\tdex\n{rows}"));
    folder.assert_refused(&format!("{run} --folds 6"), &["too few for 6 folds"]);
    assert!(folder.run(&run).contains("evaluate was skipped: the class `control` has 4 patients"));
    assert_eq!(folder.column("out/differential/differential.tsv", "feature").len(), 48);
}

#[test]
fn a_flag_for_one_layer_leaves_the_study_files_settings_for_the_others() {
    let folder = small_study();
    let study = folder.read("study.toml")
        + "layout = { expression = \"samples-in-columns\", methylation = \"long\" }\n";
    folder.write("study.toml", study);
    folder.run("check study.toml --layout methylation=samples-in-columns -o out");
    assert_eq!(
        folder.record("out")["parameters"]["layout"],
        serde_json::json!(["expression=samples-in-columns", "methylation=samples-in-columns"])
    );
}

#[test]
fn ids_that_begin_like_a_formula_stay_text_and_come_back_as_they_were() {
    let folder = small_study();
    folder.edit("expression.tsv", "expression.tsv", |cells| {
        (cells[0][1], cells[1][0]) = ("@SUM(1)".into(), "=1+1".into())
    });
    folder.edit("clinical.tsv", "clinical.tsv", |cells| cells[1][0] = "@SUM(1)".into());
    let run = format!("run {LAYER} {SURVIVAL} {QUICK} --background all -o out");
    folder.run(&run);
    let first = folder.contents("out");
    for (path, bytes) in first.iter().filter(|(path, _)| path.ends_with(".tsv")) {
        let is_formula = |cell: &str| cell.starts_with(['=', '@']) || cell.starts_with("'-");
        assert!(!String::from_utf8_lossy(bytes).split(['\t', '\n']).any(is_formula), "{path}");
    }
    assert!(folder.column("out/differential/differential.tsv", "feature").contains(&"'=1+1".into()));
    assert!(folder.cells("out/pathways/activity.tsv")[0].contains(&"'@SUM(1)".into()));
    let page = folder.read("out/report.html");
    assert!(page.contains("\"=1+1\"") && page.contains("\"@SUM(1)\"") && !page.contains("'@SUM"));
    assert!(folder.run(&run).contains("Reused") && folder.contents("out") == first);
}

#[test]
fn a_table_that_is_given_back_has_its_ids() {
    let folder = Folder::new();
    folder.write("x.tsv", "gene\t@SUM(1)\tS2\n=1+1\t1.5\t-2.5\nTP53\t3.5\t4.5\n");
    folder.run("convert x.tsv -o once.tsv");
    folder.run("convert once.tsv -o twice.parquet");
    folder.run("convert twice.parquet -o thrice.tsv");
    assert_eq!(folder.read("thrice.tsv"), "feature\t'@SUM(1)\tS2\n'=1+1\t1.5\t-2.5\nTP53\t3.5\t4.5\n");
}
