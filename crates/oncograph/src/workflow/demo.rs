//! `demo`: `run` on the built-in TCGA-LUAD example.

use oncograph_core::data::{Records, Table};
use oncograph_io::{builtin, write};

use super::{RunOptions, run};
use crate::cohort::InMemory;
use crate::{Analysis, Cohort, Job, OutputFolder, Result, Study};

const EXPRESSION: &str = "example_expression.tsv";
const MIRNA: &str = "example_mirna.tsv";
const CLINICAL: &str = "example_clinical.tsv";

/// Runs every analysis on the example. The results include its files and the `study.toml` that names them.
pub fn demo(options: &RunOptions, folder: Option<&OutputFolder>, job: &Job) -> Result<Analysis> {
    let builtin::Example { expression, mirna, clinical, .. } = builtin::example();
    let study = Study {
        expression: Some(EXPRESSION.into()),
        mirna: Some(MIRNA.into()),
        clinical: vec![CLINICAL.into()],
        time: Some("os_days".into()),
        event: Some("os_event".into()),
        covariates: vec!["age".into(), "stage".into()],
        ..Study::default()
    };
    let memory = InMemory {
        matrices: [(EXPRESSION.into(), expression.clone()), (MIRNA.into(), mirna.clone())].into(),
        records: [(CLINICAL.into(), Records::from(&clinical))].into(),
        ..InMemory::default()
    };
    let mut analysis = run(&Cohort::load_with(&study, memory, job)?, options, folder, job)?;
    analysis.command = "demo";
    let text = study.to_toml()?;
    let files = [
        (EXPRESSION, Table::from_matrix("gene", expression)),
        (MIRNA, Table::from_matrix("mirna", mirna)),
        (CLINICAL, clinical),
    ];
    let analysis = files.into_iter().fold(analysis, |analysis, (name, table)| {
        analysis.with_file(name, move |mut out| write::tsv(&mut out, &table))
    });
    Ok(analysis.with_file("study.toml", move |out| out.write_all(text.as_bytes())).with_summary([
        "This was lung adenocarcinoma from the TCGA Research Network (https://www.cancer.gov/tcga), cut down to 6,000 genes.".to_owned(),
        "To analyse your own cohort, copy study.toml from the results, name your files in it, and use `oncograph run`.".to_owned(),
    ]))
}
