mod binary;
mod diagrams;
mod hashes;
mod id_list;
mod knowledge;
mod matrix;
mod providers;
mod records;

use std::fmt::Debug;
use std::io::Write;
use std::path::Path;

use super::Loaded;
use crate::{Error, Result};

type Reader<T> = fn(&Path) -> Result<Loaded<T>>;

fn load<T>(reader: Reader<T>, bytes: impl AsRef<[u8]>) -> Result<Loaded<T>> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    reader(file.path())
}

#[track_caller]
fn value<T>(reader: Reader<T>, text: &str) -> T {
    load(reader, text).unwrap_or_else(|error| panic!("{text:?}: {error}")).value
}

#[track_caller]
fn assert_refused<T: Debug>(reader: Reader<T>, bytes: impl AsRef<[u8]>, words: &str) {
    let error = load(reader, bytes).unwrap_err();
    assert!(
        matches!(error, Error::Input { .. }) && error.to_string().contains(words),
        "{error} lacks {words:?}"
    );
}

proptest::proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_text_makes_a_reader_panic(text in "([\t\n\r ,;|\"#.é-]|[0-2]|NA|gene|score|sample|\t|\n){0,40}") {
        let errors = [
            load(super::matrix, &text).err(),
            load(super::clinical, &text).err(),
            load(super::edge_list, &text).err(),
            load(super::gene_sets, &text).err(),
            load(crate::read::id_list, &text).err(),
        ];
        assert!(errors.iter().flatten().all(|error| matches!(error, Error::Input { .. })), "{errors:?}");
    }
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
