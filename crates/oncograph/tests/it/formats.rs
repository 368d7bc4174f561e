//! What each release stored must open in every later one. The files of `tests/stored` are never rewritten: a new
//! format gets a new folder.

use std::fs;

use crate::folder::Folder;

fn format_1() -> Folder {
    let folder = Folder::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1")).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

#[track_caller]
fn assert_as_recorded(folder: &Folder, table: &str, columns: &[&str]) {
    for column in columns {
        let (now, then) = (folder.numbers(&format!("out/{table}"), column), folder.numbers(table, column));
        let is_same = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-9 || (a.is_nan() && b.is_nan());
        assert!(
            now.len() == then.len() && now.iter().zip(&then).all(is_same),
            "{column}: {now:?} was {then:?}"
        );
    }
}

#[test]
fn a_model_and_a_study_of_format_1_give_their_predictions() {
    let folder = format_1();
    folder.run("predict model.ogm --study study.toml -o out");
    assert_as_recorded(&folder, "predictions.tsv", &["risk", "survival_3y", "from_expression"]);
}

#[test]
fn networks_of_format_1_give_their_edges() {
    let folder = format_1();
    folder.run("compare networks.ogn --study study.toml -o out");
    assert_as_recorded(&folder, "edges.tsv", &["statistic"]);
}

#[test]
fn activities_of_format_1_score_their_patients() {
    let folder = format_1();
    folder.run("predict activity.ogm --study study.toml -o out");
    let samples = folder.cells("activity.tsv").remove(0);
    assert_as_recorded(&folder, "activity.tsv", &samples[1..].iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn models_of_format_1_withhold_what_their_training_did_not_cover() {
    let folder = format_1();
    folder.edit("clinical.tsv", "clinical.tsv", |cells| cells[1][4] = "1".into());
    folder.run("predict model.ogm --study study.toml -o out");
    assert!(folder.column("out/predictions.tsv", "withheld")[0].contains("`age` is outside"));
    folder.edit("expression.tsv", "expression.tsv", |cells| {
        let cells = cells[1..].iter_mut().flat_map(|row| &mut row[1..]);
        cells.for_each(|cell| *cell = (cell.parse::<f64>().unwrap() * std::f64::consts::LOG10_2).to_string());
    });
    folder.assert_refused("predict activity.ogm --study study.toml -o other", &["unlike the training data"]);
}

#[test]
fn models_of_format_2_give_their_predictions() {
    let folder = format_1();
    for name in ["model.ogm", "activity.ogm", "predictions.tsv", "activity.tsv"] {
        folder.write(
            name,
            fs::read(format!("{}/tests/stored/format-2/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        );
    }
    folder.run("predict model.ogm --study study.toml -o out");
    assert_as_recorded(&folder, "predictions.tsv", &["risk", "survival_3y", "from_expression"]);
    fs::remove_dir_all(folder.path("out")).unwrap();
    folder.run("predict activity.ogm --study study.toml -o out");
    assert_as_recorded(&folder, "activity.tsv", &["S00", "S29"]);
}

#[test]
fn a_folder_of_format_1_loads_whole_and_gets_its_report() {
    let (folder, stored) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/results-format-1"));
    for part in ["", "check", "evaluate", "networks"] {
        fs::create_dir_all(folder.path(&format!("old/{part}"))).unwrap();
        for entry in
            fs::read_dir(format!("{stored}/{part}")).unwrap().flatten().filter(|entry| entry.path().is_file())
        {
            folder.write(
                &format!("old/{part}/{}", entry.file_name().display()),
                fs::read(entry.path()).unwrap(),
            );
        }
    }
    let results = oncograph::Results::load(folder.path("old")).unwrap();
    let tables = results.of::<oncograph::tables::EvaluateTables>().unwrap();
    let contributions: Vec<f64> = tables.pathway_contributions.iter().map(|row| row.contribution).collect();
    assert_eq!(contributions, folder.numbers("old/evaluate/drivers.tsv", "contribution"));
    for part in &results.parts {
        let files =
            part.manifest.files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "tsv"));
        assert_eq!(part.tables.present().len(), files.count(), "{}", part.manifest.command);
    }

    folder.run("report old");
    let page = folder.read("old/report.html");
    assert!(page.contains("the reference has only 12 samples") && page.contains("\"S00\""));
    assert!(page.contains(r##"<dt><a href="#network">"##) && page.contains("Not run: --skip names it."));
    assert!(!page.contains("Expect `run`") && page.matches("Median follow-up").count() == 2);
    assert!(folder.path("old/figures/kaplan_meier.svg").is_file());
    folder.run("report old --no-patients");
    assert!(!folder.read("old/report.html").contains("\"S00\""));
}
