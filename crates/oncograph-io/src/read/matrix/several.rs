//! Several files of measurements as one: their samples side by side, and their features joined by id.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use oncograph_core::data::Matrix;
use oncograph_core::prep::Segments;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::orientation::transposed;
use super::rows::check_size;
use super::sample_sheet::Listed;
use super::{LayerOptions, Measurements, collapsed, member};
use crate::read::text::bundle::hashed_name;
use crate::read::{Loaded, quote};
use crate::{Error, Result};

/// So many files are read at once, and then give up their ids.
const FILES_PER_BATCH: usize = 16;

/// Reads files of one kind as one table. A feature that a file lacks is missing in its samples.
pub fn layers(paths: &[PathBuf], options: LayerOptions) -> Result<Loaded<Measurements>> {
    let listed: Vec<Listed> = paths.iter().map(|path| (path.clone(), None)).collect();
    joined(paths.first().map_or(Path::new(""), PathBuf::as_path), &listed, "", Vec::new(), options)
}

/// `whole` names the files together, and `sheet_hash` is that of what listed them.
pub(super) fn joined(
    whole: &Path,
    files: &[Listed],
    sheet_hash: &str,
    mut notes: Vec<String>,
    options: LayerOptions,
) -> Result<Loaded<Measurements>> {
    // A mean can be taken file by file, but a correlation needs every sample.
    let afterwards = options.probes.filter(|probes| probes.expression.is_some());
    let each = LayerOptions { probes: options.probes.filter(|_| afterwards.is_none()), ..options };
    let (mut table, mut segments) = (Union::default(), Segments::default());
    let (mut hash, mut own_notes, mut kind) = (Sha256::new_with_prefix(sheet_hash), BTreeSet::new(), None);
    let mut owners = HashMap::<String, &Path>::default();
    for batch in files.chunks(FILES_PER_BATCH) {
        let read: Vec<_> = batch.par_iter().map(|(path, _)| member(path, each)).collect();
        for ((path, named), loaded) in batch.iter().zip(read) {
            let Loaded { value, sha256, notes } = loaded?;
            // A file's name may be its sample's.
            hash.update(hashed_name(path));
            hash.update(sha256);
            own_notes.extend(notes);
            if *kind.get_or_insert(std::mem::discriminant(&value)) != std::mem::discriminant(&value) {
                let problem = format!("it holds another kind of data than {}", files[0].0.display());
                return Err(Error::input(path, problem, "keep each kind in its own folder"));
            }
            let samples = match (named, value.samples()) {
                (Some(named), [_]) => vec![named.clone()],
                (_, own) => own.to_vec(),
            };
            for sample in &samples {
                if let Some(other) = owners.insert(sample.clone(), path).filter(|other| other != path) {
                    let problem = format!("the sample {} is also in {}", quote(sample), other.display());
                    return Err(Error::input(path, problem, "rename one, or add a sample sheet"));
                }
            }
            table.absent = if matches!(value, Measurements::Sightings(_)) { 0.0 } else { f64::NAN };
            match value {
                Measurements::Matrix(matrix) | Measurements::Sightings(matrix) => table.add(matrix, samples),
                Measurements::Segments(own) => {
                    segments.samples.extend(samples);
                    segments.of_sample.extend(own.of_sample);
                }
            }
            check_size(whole, table.features.len(), table.samples.len())?;
        }
    }
    notes.push(format!("{} files were joined", files.len()));
    notes.extend(own_notes.into_iter().take(10));
    let value = match segments.samples.is_empty() {
        true => Measurements::Matrix(collapsed(table.finish(&mut notes)?, afterwards, whole, &mut notes)?),
        false => Measurements::Segments(segments),
    };
    Ok(Loaded { value, sha256: format!("{:x}", hash.finalize()), notes })
}

#[derive(Default)]
struct Union {
    features: Vec<String>,
    /// The rows of each id: an id that repeats within a file has as many.
    rows: HashMap<String, Vec<usize>>,
    samples: Vec<String>,
    columns: Vec<Vec<f64>>,
    /// The value of a feature that a file lacks.
    absent: f64,
    shortest: Option<usize>,
}

impl Union {
    fn add(&mut self, matrix: Matrix, samples: Vec<String>) {
        let (ids, _, values) = matrix.into_parts();
        self.shortest = Some(ids.len().min(self.shortest.unwrap_or(usize::MAX)));
        let rows: Vec<usize> =
            if ids == self.features { (0..ids.len()).collect() } else { self.rows_of(&ids) };
        for sample in 0..samples.len() {
            let mut column = vec![self.absent; self.features.len()];
            rows.iter()
                .zip(values[sample..].iter().step_by(samples.len()))
                .for_each(|(&row, &value)| column[row] = value);
            self.columns.push(column);
        }
        self.samples.extend(samples);
    }

    fn rows_of(&mut self, ids: &[String]) -> Vec<usize> {
        let mut seen = HashMap::<&str, usize>::default();
        let mut rows = Vec::with_capacity(ids.len());
        for id in ids {
            let (own, repeats) = (self.rows.entry(id.clone()).or_default(), seen.entry(id).or_default());
            if own.len() == *repeats {
                own.push(self.features.len());
                self.features.push(id.clone());
            }
            rows.push(own[*repeats]);
            *repeats += 1;
        }
        rows
    }

    fn finish(self, notes: &mut Vec<String>) -> Result<Matrix> {
        let height = self.features.len();
        if let Some(shortest) = self.shortest.filter(|&shortest| shortest < height && self.absent.is_nan()) {
            notes.push(format!("the files differ in their features: one has only {shortest} of the {height}; the rest are missing"));
        }
        let mut values = Vec::with_capacity(height * self.samples.len());
        for mut column in self.columns {
            column.resize(height, self.absent);
            values.extend(column);
        }
        transposed(Matrix::new(self.samples, self.features, values)?)
    }
}
