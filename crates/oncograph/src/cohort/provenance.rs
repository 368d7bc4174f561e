//! What a cohort was made from, and whether an earlier result was made from the same.

use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, PoisonError};

use oncograph_io::read::Loaded;
use oncograph_io::store;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::log::read_as;
use super::{Cohort, InMemory, Input, Log};
use crate::Result;

/// Values that one thread hashes at a time.
const HASHED_TOGETHER: usize = 1 << 18;

impl Cohort {
    /// The files that were read, and what was assumed about them.
    pub fn log(&self) -> Log {
        self.log_mut().clone()
    }

    pub(super) fn log_mut(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the file that the study calls `path` lies.
    pub(crate) fn locate(&self, path: &Path) -> PathBuf {
        self.log_mut().locate(path)
    }

    /// Reads a file for an analysis, and records it. The log stays free for other threads meanwhile.
    pub(crate) fn read<T>(&self, path: &Path, reader: impl FnOnce(&Path) -> Result<Loaded<T>>) -> Result<T> {
        let loaded = read_as(path, &self.locate(path), reader)?;
        Ok(self.log_mut().file(path, loaded))
    }

    /// Records something that looks wrong.
    pub(crate) fn warn(&self, warning: String) {
        self.log_mut().warn(warning);
    }

    /// Records something that an analysis has assumed.
    pub(crate) fn note(&self, note: String) {
        self.log_mut().note(note);
    }

    /// Whether a file still has the content that an earlier analysis read.
    pub(crate) fn still_has(&self, input: &Input) -> bool {
        let known = self.log_mut().inputs.iter().find(|own| own.path == input.path).map(|own| own == input);
        let location = self.locate(&input.path);
        // Hashing a pipe would use it up.
        let hashes_alike =
            || location.is_file() && store::digest(&location).is_ok_and(|now| now.sha256 == input.sha256);
        known.unwrap_or_else(hashes_alike)
    }

    /// Puts another log in place of the cohort's, and returns that one.
    pub(crate) fn replace_log(&self, log: Log) -> Log {
        std::mem::replace(&mut self.log_mut(), log)
    }

    /// A hash of the data, if any came from memory.
    pub(crate) fn memory_hash(&self) -> Option<String> {
        let mut hasher = self.is_from_memory.then(Sha256::new)?;
        for matrix in self.layers.iter().map(|layer| &layer.values) {
            hasher.update(format!("{:?}{:?}", matrix.features(), matrix.samples()));
            let parts = matrix.values().par_chunks(HASHED_TOGETHER);
            let hashes: Vec<_> =
                parts.map(|part| Sha256::digest(bytemuck::cast_slice::<_, u8>(part))).collect();
            hashes.iter().for_each(|hash| hasher.update(hash));
        }
        self.clinical.sheets.iter().for_each(|sheet| hasher.update(format!("{:?}", sheet.records)));
        Some(format!("{:x}", hasher.finalize()))
    }
}

impl InMemory {
    /// Tells one cohort from another, at a small part of the cost of a hash. `None` if it holds no data.
    pub(super) fn checksum(&self) -> Option<String> {
        let of_matrices = self.matrices.values().map(|matrix| {
            let parts = matrix.values().par_chunks(HASHED_TOGETHER);
            let parts: Vec<u32> = parts.map(|part| crc32fast::hash(bytemuck::cast_slice(part))).collect();
            format!("{parts:?}{}{}", matrix.features().join("\t"), matrix.samples().join("\t"))
        });
        let of_records =
            self.records.values().map(|records| format!("{:?}", (&records.ids, &records.columns)));
        let mut checksums: Vec<String> = of_matrices
            .chain(of_records)
            .map(|text| format!("{:08x}", crc32fast::hash(text.as_bytes())))
            .collect();
        checksums.sort_unstable();
        (!checksums.is_empty()).then(|| checksums.concat())
    }
}
