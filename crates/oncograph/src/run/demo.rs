//! `demo`: `run` on the built-in TCGA-LUAD example.

use oncograph_core::Result;
use oncograph_core::data::{Records, Table};
use oncograph_io::{Input, builtin};
use oncograph_results::statements::Finding;
use oncograph_results::{Results, Whole};

use super::Run;
use crate::cohort::Cohort;
use crate::job::Job;
use crate::output::OutputFolder;
use crate::study::Study;

const EXPRESSION: &str = "example_expression.tsv";
const MIRNA: &str = "example_mirna.tsv";
const CLINICAL: &str = "example_clinical.tsv";

impl Run {
    /// Runs every analysis on the example. The results include its files and the `study.toml` that names them.
    pub fn demo(&self, folder: Option<&OutputFolder>, job: &Job) -> Result<Results> {
        let builtin::Example { expression, mirna, clinical, .. } = builtin::example();
        let named = |name: &str, input: Input| Input { path: name.into(), ..input };
        let study = Study {
            expression: Some(named(EXPRESSION, expression.clone().into())),
            mirna: Some(named(MIRNA, mirna.clone().into())),
            clinical: vec![named(CLINICAL, Records::from(&clinical).into())],
            time: Some("os_days".into()),
            event: Some("os_event".into()),
            covariates: vec!["age".into(), "stage".into()],
            ..Study::default()
        };
        let text = study.to_toml()?;
        let mut results = self.run(&Cohort::load(study, job)?, folder, job)?;
        results.manifest.command = Whole::Demo.name().into();
        results.attach(EXPRESSION, Table::from_matrix("gene", expression));
        results.attach(MIRNA, Table::from_matrix("mirna", mirna));
        results.attach(CLINICAL, clinical);
        results.attach_text("study.toml", text);
        results.manifest.findings.extend([Finding::Example, Finding::HowToRun]);
        Ok(results)
    }
}
