//! Files as other tools write them.

mod columns;
mod genes;
mod limits;
mod samples;
mod scales;

use oncograph::{Cohort, Job, Study};

#[track_caller]
fn load(study: Study) -> Cohort {
    Cohort::load(study, &Job::default()).unwrap()
}
