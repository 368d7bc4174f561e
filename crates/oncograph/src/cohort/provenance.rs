//! What a cohort was made from, and whether an earlier result was made from the same.

use std::sync::{MutexGuard, PoisonError};

use oncograph_core::Result;
use oncograph_io::read::Loaded;
use oncograph_io::{Data, Input};
use oncograph_results::InputFile;
use oncograph_results::statements::Warning;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{Cohort, Log};

/// Values that one thread hashes at a time.
const HASHED_TOGETHER: usize = 1 << 18;

impl Cohort {
    /// The files that were read, and what was assumed about them.
    pub fn log(&self) -> Log {
        self.log_mut().clone()
    }

    pub(crate) fn log_mut(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads a file for an analysis, and records it. The log stays free for other threads meanwhile.
    pub(crate) fn read<T>(
        &self,
        input: &Input,
        reader: impl FnOnce(&Input) -> Result<Loaded<T>>,
    ) -> Result<T> {
        let loaded = reader(input)?;
        Ok(self.log_mut().file(input, loaded))
    }

    /// Records something that looks wrong.
    pub(crate) fn warn(&self, warning: Warning) {
        self.log_mut().warn(warning);
    }

    /// Records something that an analysis has assumed.
    pub(crate) fn note(&self, note: String) {
        self.log_mut().note(note);
    }

    /// All that it was made from, the data in memory included.
    pub(crate) fn sources(&self) -> Vec<InputFile> {
        let in_memory =
            self.memory_hash().map(|sha256| InputFile { path: "the data in memory".into(), sha256 });
        self.log().inputs.into_iter().chain(in_memory).collect()
    }

    /// A hash of the data, if any came from memory.
    pub(crate) fn memory_hash(&self) -> Option<String> {
        let mut hasher = self.log_mut().memory_checksum.is_some().then(Sha256::new)?;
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

/// Tells one cohort's matrices and records in memory from another's, at a small part of the cost of a hash.
pub(super) fn checksum(inputs: &[Input]) -> Option<String> {
    let as_text = |input: &Input| match input.data.as_deref()? {
        Data::Matrix(matrix) => {
            let parts = matrix.values().par_chunks(HASHED_TOGETHER);
            let parts: Vec<u32> = parts.map(|part| crc32fast::hash(bytemuck::cast_slice(part))).collect();
            Some(format!("{parts:?}{}{}", matrix.features().join("\t"), matrix.samples().join("\t")))
        }
        Data::Records(records) => Some(format!("{:?}", (&records.ids, &records.columns))),
        _ => None,
    };
    let mut checksums: Vec<String> = inputs
        .iter()
        .filter_map(as_text)
        .map(|text| format!("{:08x}", crc32fast::hash(text.as_bytes())))
        .collect();
    checksums.sort_unstable();
    (!checksums.is_empty()).then(|| checksums.concat())
}
