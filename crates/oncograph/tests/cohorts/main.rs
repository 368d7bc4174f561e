//! Tests on real cohorts, which `ONCOGRAPH_SHARED` leads to.

mod classify;
mod clinical;
mod differential;
#[path = "../it/folder.rs"]
mod folder;
mod knowledge;
mod measurement_files;
mod networks;
mod nulls;
mod propagate;
mod segments;
mod survival;
