//! Clinical tables, and the barcodes, outcomes and covariates that a cohort takes from them.
#![no_main]

use oncograph::{Cohort, Job, Matrix, Result, Study};
use oncograph_fuzz::{accepted, choose, parts, write};
use oncograph_io::read;

fn respond(study: &Study, samples: &[String]) -> Result<String> {
    let values = (0..samples.len()).map(|value| value as f64).collect();
    let expression = Some(Matrix::new(vec!["TP53".into()], samples.to_vec(), values)?.into());
    let cohort = Cohort::load(Study { expression, ..study.clone() }, &Job::default())?;
    let mut selection = cohort.patients_in_any_layer()?;
    let response = cohort.response(&mut selection)?;
    Ok(cohort.describe(&response, &selection).to_string())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let clinical = write(parts(input, &["first.tsv", "second.tsv"]));
    let Some(records) = accepted(read::clinical(&clinical[0])).map(|it| it.value) else { return };
    let ending = choose(input, &["", "", "-01A"]);
    let samples: Vec<String> = records.ids.iter().map(|id| format!("{id}{ending}")).collect();
    let mut names = records.columns.iter().map(|(name, _)| name.clone());
    let (first, second, covariates) = (names.next(), names.next(), names.collect());
    let found =
        Study { clinical: clinical.into_iter().map(Into::into).collect(), covariates, ..Study::default() };
    let horizon = choose(input, &[None, "1y".parse().ok()]);
    let survival = Study { time: first, event: second.clone(), horizon, ..found.clone() };
    for study in [survival, Study { class: second, ..found.clone() }, found] {
        accepted(respond(&study, &samples));
    }
});
