//! `shard.ogs`, from its sections. A shard that loads is merged.
#![no_main]

use oncograph::{Merge, Silent, Study};
use oncograph_fuzz::{STUDY, accepted, stored, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let paths = write([("shard.ogs", &stored(b"shard\0\0\0", input)[..])]);
    let merge = Merge { shards: vec![paths[0].clone().into()], diseases: None };
    accepted(merge.run(Some(Study::from_file(STUDY).unwrap()), &Silent));
});
