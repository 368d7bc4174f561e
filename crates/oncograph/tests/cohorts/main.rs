//! Tests on real cohorts, which `ONCOGRAPH_SHARED` leads to.

#[path = "../it/folder.rs"]
mod folder;
mod networks;
mod propagate;
mod segments;
mod survival;
