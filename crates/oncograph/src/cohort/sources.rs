use std::collections::HashMap;
use std::path::{Path, PathBuf};

use oncograph_core::data::{Matrix, Records};
use oncograph_io::read;

use super::Log;
use crate::Result;

/// Data that stands in for files: a study's path that is a key here is not read from disk.
#[derive(Debug, Default)]
pub struct InMemory {
    /// Layers and reference matrices.
    pub matrices: HashMap<PathBuf, Matrix>,
    /// Clinical tables.
    pub records: HashMap<PathBuf, Records>,
}

impl InMemory {
    pub(super) fn matrix(&mut self, path: &Path, log: &mut Log) -> Result<Matrix> {
        self.matrices.remove(path).map_or_else(|| Ok(log.file(path, read::matrix(path)?)), Ok)
    }

    pub(super) fn records(&mut self, path: &Path, log: &mut Log) -> Result<Records> {
        self.records.remove(path).map_or_else(|| Ok(log.file(path, read::clinical(path)?)), Ok)
    }
}
