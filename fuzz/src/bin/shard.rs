//! `shard.ogs`, from its sections. A shard that loads is merged.
#![no_main]

use oncograph::workflow::{Shards, merge};
use oncograph::{Cohort, Job, Study};
use oncograph_fuzz::{STUDY, accepted, stored, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let paths = write([("shard.ogs", &stored(b"shard\0\0\0", input)[..])]);
    let Some(shards) = accepted(Shards::open(&paths)) else { return };
    let (study, job) = (Study::from_file(STUDY.as_ref()).unwrap(), Job::default());
    accepted(merge(&shards, &Cohort::load(&study, &job).unwrap(), &job));
});
