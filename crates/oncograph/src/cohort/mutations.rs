//! Layers of mutations, in which 1 means that a gene is mutated and 0 that it is not.

use std::path::Path;

use oncograph_core::data::Matrix;

use crate::study::LayerKind;
use oncograph_core::{Error, Result};

/// The kind of a layer by its values: calls of 0 and 1, as a MAF file gives, are mutations under any name.
/// Numbers of mutations that were given as such become calls.
pub(super) fn settle_kind(stated: LayerKind, path: &Path, values: &mut Matrix) -> Result<LayerKind> {
    let present = || values.values().iter().copied().filter(|value| !value.is_nan());
    let is_binary = || present().all(|value| value == 0.0 || value == 1.0) && present().next().is_some();
    match stated {
        LayerKind::Mutations => {
            if let Some(value) = present().find(|value| *value < 0.0 || value.fract() != 0.0) {
                let problem = format!("it has the value {value}, which is no number of mutations");
                return Err(Error::input(
                    path,
                    problem,
                    "give a MAF file or a matrix of 0 and 1, or use ⟨layer⟩",
                ));
            }
            values.values_mut().iter_mut().filter(|value| **value > 1.0).for_each(|value| *value = 1.0);
            Ok(stated)
        }
        LayerKind::Other if is_binary() => Ok(LayerKind::Mutations),
        _ => Ok(stated),
    }
}
