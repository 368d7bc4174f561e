use oncograph_core::data::Matrix;
use oncograph_core::patient::{Networks, Reference};

use super::networks;
use crate::{Error, Result};

fn stored() -> (Networks, Vec<u8>) {
    let matrix = |samples: &[&str], values: &[f64]| {
        let ids = |ids: &[&str]| ids.iter().map(|id| id.to_string()).collect();
        Matrix::new(ids(&["TP53", "Ω\"1"]), ids(samples), values.to_vec()).unwrap()
    };
    let reference = Reference::fit(matrix(&["a", "b", "c"], &[1.0, 2.0, 4.0, 3.0, 1.0, 0.5])).unwrap();
    let built = Networks::build(&reference, &[[0, 1]], |_| matrix(&["007"], &[5.0, 6.0])).unwrap();
    let mut bytes = Vec::new();
    let (usable, scales) = (reference.genes().to_vec(), reference.scales().to_vec());
    let (background, scale) = ("cancer".into(), oncograph_core::prep::Scale::Log);
    let origin =
        networks::Origin { background, scale, measured: usable.clone(), usable, scales, reference: None };
    networks::write(&mut bytes, &built, &origin).unwrap();
    (built, bytes)
}

fn read(bytes: &[u8]) -> Result<Networks> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(networks::FILE_NAME);
    std::fs::write(&path, bytes).unwrap();
    Ok(networks::read(&path)?.0)
}

#[test]
fn networks_come_back_as_they_were() {
    let (built, bytes) = stored();
    assert_eq!(read(&bytes).unwrap(), built);
}

#[test]
fn any_changed_missing_or_added_byte_is_refused_by_name() {
    let (_, bytes) = stored();
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x40;
        for damaged in [&changed, &bytes[..at], &[&bytes, &bytes[..=at]].concat()] {
            let error = read(damaged).unwrap_err();
            assert!(matches!(error, Error::Input { .. }) && error.to_string().contains("networks.ogn"));
        }
    }
}

#[test]
fn a_newer_format_is_refused() {
    let (_, mut bytes) = stored();
    bytes[16] += 1;
    assert!(read(&bytes).unwrap_err().to_string().contains("a newer format (version 2)"));
}
