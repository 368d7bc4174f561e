//! The Rust API: requests, typed results, and what those types say of their columns.

use std::collections::HashSet;

use oncograph::analyses::{Evaluate, Train};
use oncograph::request::{Answer, Request, Usage};
use oncograph::schema::Mark;
use oncograph::statements::{Audience, Statement};
use oncograph::tables::EvaluateTables;
use oncograph::{Analysis, Cohort, Error, Input, Job, Model, Results, Silent, Stored, Study, Table};
use oncograph_io::{read, write};
use serde_json::json;

use crate::folder::Folder;
use crate::small_study::small_study;

fn study(folder: &Folder) -> Study {
    Study::from_file(folder.path("study.toml")).unwrap()
}

fn text(table: &Table) -> String {
    let mut bytes = Vec::new();
    write::tsv(&mut bytes, table).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// A whole run, written into `out`.
fn run(folder: &Folder) -> Results {
    let settings = json!({
        "study": folder.path("study.toml"), "out": folder.path("out"), "ppi": folder.path("graph.tsv"),
        "folds": "3", "repeats": 1, "background": "all", "per_patient": true, "random_sets": 100,
    });
    let request =
        Request::new(&Usage::of("run").unwrap(), settings.as_object().unwrap(), Vec::new()).unwrap();
    // A request is data: it may come from another process or language.
    let request: Request = serde_json::from_value(json!(request)).unwrap();
    let out = request.folder(false).unwrap();
    let Answer::Results(results) = request.answer(out.as_ref(), &Silent).unwrap() else {
        panic!("a run gives results")
    };
    results
}

#[test]
fn a_folder_loads_as_the_results_that_were_written() {
    let folder = small_study();
    let (fresh, loaded) = (run(&folder), Results::load(folder.path("out")).unwrap());
    assert!(fresh.parts.len() >= 8 && fresh.parts.len() == loaded.parts.len());
    for (fresh, loaded) in fresh.all().zip(loaded.all()) {
        let tables = |results: &Results| {
            results.tables.present().iter().map(|sheet| (sheet.name, text(sheet.table))).collect::<Vec<_>>()
        };
        assert!(tables(fresh) == tables(loaded), "{}", fresh.manifest.command);
        let said =
            |results: &Results| format!("{:?}", (&results.manifest.findings, &results.manifest.warnings));
        assert_eq!(said(fresh), said(loaded));
    }
    let first = loaded.of::<EvaluateTables>().unwrap().metrics.iter().next().unwrap();
    assert_eq!(first.mean, folder.metric("out/evaluate", first.model, &first.metric));
}

#[test]
fn every_column_has_a_meaning_and_ids_are_only_where_the_types_say() {
    let folder = small_study();
    let results = run(&folder);
    let samples = results.parts[0].samples().unwrap();
    let ids: HashSet<&str> = samples.iter().flat_map(|row| [row.sample, row.patient]).collect();
    let names_someone = |text: &str| ids.iter().any(|id| text.contains(id));
    let mut personal = 0;
    for part in results.all() {
        for sheet in part.tables.present() {
            assert!(sheet.table.block().0.is_empty() || sheet.schema.is_personal());
            for (name, column) in sheet.table.columns() {
                let field = sheet
                    .schema
                    .field(name)
                    .unwrap_or_else(|| panic!("{}: {name} has no meaning", sheet.name));
                if (0..column.rows()).filter_map(|row| column.text(row)).any(names_someone) {
                    assert!(field.marks.contains(&Mark::Personal), "{}: {name}", sheet.name);
                    personal += 1;
                }
            }
        }
        assert!(
            !part.manifest.findings.iter().any(|finding| names_someone(&finding.sentence(Audience::Public)))
        );
    }
    assert!(personal > 20);
}

#[test]
fn data_in_memory_gives_the_model_and_the_scores_that_its_files_give() {
    let (folder, job) = (small_study(), Job::default());
    folder.run("train --study study.toml -o model");
    folder.run("predict model --study study.toml -o scores");
    let expression = Some(read::matrix(&folder.path("expression.tsv")).unwrap().value.into());
    let clinical = vec![read::clinical(&folder.path("clinical.tsv")).unwrap().value.into()];
    let cohort = Cohort::load(Study { expression, clinical, ..study(&folder) }, &job).unwrap();

    let (model, mut bytes) = (oncograph::train(&cohort, &Train::default(), &job).unwrap().0, Vec::new());
    model.write(&mut bytes).unwrap();
    assert!(bytes == std::fs::read(folder.path("model/model.ogm")).unwrap());
    for model in [
        model,
        Results::load(folder.path("model")).unwrap().model().unwrap(),
        Model::open(&mut Input::from(folder.path("model"))).unwrap(),
    ] {
        let scores = oncograph::predict(&model, &cohort, &job).unwrap();
        assert!(text(scores.tables.predictions.table()) == folder.read("scores/predictions.tsv"));
    }
}

#[test]
fn errors_have_types_and_name_options_as_fields() {
    let (folder, job) = (small_study(), Job::default());
    let absent = Cohort::load(Study { expression: Some("absent.tsv".into()), ..Study::default() }, &job);
    assert!(matches!(absent, Err(Error::Input { file, .. }) if file.ends_with("absent.tsv")));

    let cohort = Cohort::load(study(&folder), &job).unwrap();
    let refusal = |folds| Evaluate { folds, ..Evaluate::default() }.run(&cohort, &job).unwrap_err();
    assert!(matches!(refusal(1), Error::Options(_)) && matches!(refusal(61), Error::Unsuitable(_)));
    let results = oncograph::analyses::Check {}.run(&cohort, &job).unwrap().erased();
    let take = |command| oncograph::OutputFolder::new(folder.path(command), command).unwrap();
    assert!(matches!(take("train").write(&results), Err(Error::Options(_))));
    let out = take("check");
    assert!(out.write(&results).is_ok() && matches!(out.write(&results), Err(Error::Options(_))));
    assert!(refusal(1).to_string().contains("`folds`"), "{}", refusal(1));
}
