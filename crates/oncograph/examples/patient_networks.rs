//! Builds each built-in tumour's network, and hands the networks to another analysis without a file.
//!
//! `cargo run --release --example patient_networks`

#![allow(clippy::print_stdout)]

use oncograph::analyses::{Background, Compare, Networks};
use oncograph::statements::{Audience, Statement};
use oncograph::{Analysis, Cohort, Job, Study};

fn main() -> oncograph::Result<()> {
    let example = oncograph::example();
    let study = Study {
        expression: Some(example.expression.into()),
        clinical: vec![example.clinical.into()],
        ..Study::default()
    };
    let job = Job::default();
    let cohort = Cohort::load(study, &job)?;

    let built = Networks { background: Background::String, ..Networks::default() }.run(&cohort, &job)?;
    for pair in built.tables.top_pairs.iter().take(3) {
        println!("{}–{} changes in {} patients", pair.gene_a, pair.gene_b, pair.patients);
    }

    let networks = built.networks().expect("the analysis has built them").clone();
    for finding in (Compare { networks }).run(&cohort, &job)?.manifest.findings {
        println!("{}", finding.sentence(Audience::Public));
    }
    Ok(())
}
