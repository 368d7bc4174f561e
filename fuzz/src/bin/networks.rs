//! `networks.ogn`, from its sections. Networks that load give their patients' edges, and serve as a reference.
#![no_main]

use std::path::Path;

use oncograph::analyses::{Compare, Networks};
use oncograph::files::Edges;
use oncograph::{Analysis, Cohort, Job, Study};
use oncograph_fuzz::{accepted, stored, write};

const PATIENTS: &[u8] = b"gene\tX\tY\ng0\t8\t7\ng1\t6\t9\ng2\t7.5\t8\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let paths = write([("networks.ogn", &stored(b"networks", input)[..]), ("new.tsv", PATIENTS)]);
    let (path, job): (&Path, _) = (&paths[0], Job::default());
    let Some(query) = accepted(Edges { networks: path.into(), ..Edges::default() }.query()) else { return };
    query.write_tsv(&mut std::io::sink()).unwrap();
    accepted(Compare { networks: path.into() }.load(Study::default(), Study::default(), &job));
    let study =
        Study { expression: Some(paths[1].clone().into()), reference: Some(path.into()), ..Study::default() };
    accepted(Cohort::load(study, &job).and_then(|new| Networks::default().run(&new, &job)));
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, max_size: usize, seed: u32| {
    oncograph_fuzz::mutate_json(input, size, max_size, seed)
});
