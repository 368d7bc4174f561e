//! Cross-validates a survival model on the built-in lung tumours, trains it on all of them, and stores it.
//!
//! `cargo run --release --example survival_model -- model.ogm`

#![allow(clippy::print_stdout)]

use oncograph::analyses::{Evaluate, Train};
use oncograph::statements::Statement;
use oncograph::{Analysis, Cohort, Job, Stored, Study};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Each input may as well be a path, as in `Some("expression.tsv".into())`.
    let example = oncograph::example();
    let study = Study {
        expression: Some(example.expression.into()),
        clinical: vec![example.clinical.into()],
        covariates: vec!["age".into(), "stage".into()],
        ..Study::default()
    };
    let job = Job::default();
    let cohort = Cohort::load(study, &job)?;

    let options = Evaluate { models: vec!["default".into()], repeats: 1, ..Evaluate::default() };
    for score in options.run(&cohort, &job)?.tables.metrics.iter().filter(|score| score.metric == "c_index") {
        println!("{}: C-index {:.3} ({:.3} to {:.3})", score.model, score.mean, score.low, score.high);
    }

    let (model, warnings) = oncograph::train(&cohort, &Train::default(), &job)?;
    for warning in warnings {
        println!("warning: {}", warning.line(str::to_owned));
    }
    if let Some(path) = std::env::args_os().nth(1) {
        model.write(&mut std::fs::File::create_new(path)?)?;
    }
    Ok(())
}
