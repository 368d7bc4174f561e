//! Several files of measurements as one: their samples side by side, and their features joined by id.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use oncograph_core::data::Matrix;
use oncograph_core::prep::Segments;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::rows::check_size;
use super::sample_names::{self, names_file, sample_of_file};
use super::sample_sheet::Listing;
use super::{LayerOptions, Measurements, Part, collapsed, member, require_features};
use crate::memory::require_to_read;
use crate::read::text::bundle::hashed_name;
use crate::read::{Loaded, quote, transposed};
use crate::{Error, Result};

/// So many files are read at once, and then give up their ids.
const FILES_PER_BATCH: usize = 16;

/// Reads files of one kind as one table. A feature that a file lacks is missing in its samples.
pub fn layers(paths: &[PathBuf], options: LayerOptions) -> Result<Loaded<Measurements>> {
    joined(paths.first().map_or(Path::new(""), PathBuf::as_path), &Listing::of(paths.to_vec()), options)
}

/// `whole` names the files together.
pub(super) fn joined(whole: &Path, listing: &Listing, options: LayerOptions) -> Result<Loaded<Measurements>> {
    // A mean can be taken file by file, but a correlation needs every sample.
    let afterwards = options.probes.filter(|probes| probes.expression.is_some());
    let each = LayerOptions { probes: options.probes.filter(|_| afterwards.is_none()), ..options };
    let (mut table, mut segments, mut samples) = (Union::default(), Segments::default(), Vec::new());
    let (mut hash, mut file_notes) = (Sha256::new_with_prefix(&listing.sha256), BTreeSet::new());
    let (mut first, mut are_mutations, mut without_rows) = (None, false, 0);
    for batch in listing.files.chunks(FILES_PER_BATCH) {
        let read: Vec<_> = batch.par_iter().map(|(path, _)| member(path, each)).collect();
        for ((path, named), loaded) in batch.iter().zip(read) {
            let Loaded { value, sha256, notes } = loaded?;
            // A file's name may be its sample's.
            hash.update(hashed_name(path));
            hash.update(sha256);
            file_notes.extend(notes);
            without_rows += usize::from(value.is_none());
            let unmutated = |sample: &String| Matrix::new(Vec::new(), vec![sample.clone()], Vec::new());
            let part = match (value, named) {
                (Some(part), _) => part,
                (None, Some(sample)) => Part::of(Measurements::SparseCalls(unmutated(sample)?)),
                (None, None) => continue,
            };
            let kind = (std::mem::discriminant(&part.measurements), part.counts_copies, part.lacks_zeros);
            let (first_kind, first_path) = *first.get_or_insert((kind, path));
            if first_kind != kind {
                let problem = format!("it holds another kind of data than {}", first_path.display());
                return Err(Error::input(path, problem, "keep each kind in its own folder"));
            }
            match (named, part.measurements.samples()) {
                (Some(named), [_]) => samples.push((named.clone(), path)),
                (_, written) => samples.extend(written.iter().map(|sample| (sample.clone(), path))),
            }
            table.absent = if part.lacks_zeros { 0.0 } else { f64::NAN };
            are_mutations = matches!(part.measurements, Measurements::SparseCalls(_));
            match part.measurements {
                Measurements::Matrix(matrix) | Measurements::SparseCalls(matrix) => {
                    table.add(matrix, whole)?
                }
                Measurements::Segments(part) => segments.of_sample.extend(part.of_sample),
            }
        }
    }
    let mut notes = listing.notes.clone();
    notes.push(format!("{} files were joined", listing.files.len()));
    if without_rows > 0 {
        let fate =
            if listing.sha256.is_empty() { "name no sample" } else { "are samples without a mutation" };
        notes.push(format!("MAF files that have only a header, and {fate}: {without_rows}"));
    }
    notes.extend(file_notes.into_iter().take(10));
    let samples = named_apart(samples)?;
    if listing.sha256.is_empty() && listing.files.iter().any(|(path, _)| path.parent() != Some(whole)) {
        // So may its folder's.
        samples.iter().for_each(|sample| hash.update(format!("{sample}/")));
    }
    let value = if !segments.of_sample.is_empty() {
        Measurements::Segments(Segments { samples, ..segments })
    } else {
        require_features(whole, table.features.len())?;
        let matrix = table.finish(samples, &mut notes)?;
        match are_mutations {
            true => Measurements::SparseCalls(matrix),
            false => Measurements::Matrix(collapsed(matrix, afterwards, whole, &mut notes)?),
        }
    };
    Ok(Loaded { value, sha256: format!("{:x}", hash.finalize()), notes })
}

/// The samples of the files. Where a tool gave all of them one name, their paths tell them apart.
fn named_apart(samples: Vec<(String, &PathBuf)>) -> Result<Vec<String>> {
    if let [(shared, path), others @ ..] = &samples[..]
        && !others.is_empty()
        && others.iter().all(|(sample, _)| sample == shared)
        && (*shared == sample_of_file(path) || names_file(shared) || !shared.contains(char::is_numeric))
    {
        let paths: Vec<String> =
            samples.iter().map(|(_, path)| path.to_string_lossy().into_owned()).collect();
        if let Some(names) = sample_names::of_paths(&paths) {
            return Ok(names);
        }
    }
    let mut owners = HashMap::default();
    for (sample, path) in &samples {
        if let Some(other) = owners.insert(sample, path).filter(|other| *other != path) {
            let problem = format!("the sample {} is also in {}", quote(sample), other.display());
            return Err(Error::input(path, problem, "rename one, or add a sample sheet"));
        }
    }
    Ok(samples.into_iter().map(|(sample, _)| sample).collect())
}

#[derive(Default)]
struct Union {
    features: Vec<String>,
    /// The rows of each id: an id that repeats within a file has as many.
    rows: HashMap<String, Vec<usize>>,
    columns: Vec<Vec<f64>>,
    /// The value of a feature that a file lacks.
    absent: f64,
    shortest: Option<usize>,
    /// The number of values that there is known to be memory for.
    granted: usize,
}

impl Union {
    fn add(&mut self, matrix: Matrix, whole: &Path) -> Result<()> {
        let (ids, samples, values) = matrix.into_parts();
        self.shortest = Some(ids.len().min(self.shortest.unwrap_or(usize::MAX)));
        let rows: Vec<usize> =
            if ids == self.features { (0..ids.len()).collect() } else { self.rows_of(&ids) };
        let (height, width) = (self.features.len(), self.columns.len() + samples.len());
        check_size(whole, height, width)?;
        if height * width > self.granted {
            // The columns so far are copied once more, at the end.
            self.granted = height * width + height * width / 4;
            require_to_read(whole, self.granted * 8)?;
        }
        for sample in 0..samples.len() {
            let mut column = vec![self.absent; self.features.len()];
            rows.iter()
                .zip(values[sample..].iter().step_by(samples.len()))
                .for_each(|(&row, &value)| column[row] = value);
            self.columns.push(column);
        }
        Ok(())
    }

    fn rows_of(&mut self, ids: &[String]) -> Vec<usize> {
        let mut seen = HashMap::<&str, usize>::default();
        let mut rows = Vec::with_capacity(ids.len());
        for id in ids {
            let (of_id, repeats) = (self.rows.entry(id.clone()).or_default(), seen.entry(id).or_default());
            if of_id.len() == *repeats {
                of_id.push(self.features.len());
                self.features.push(id.clone());
            }
            rows.push(of_id[*repeats]);
            *repeats += 1;
        }
        rows
    }

    fn finish(self, samples: Vec<String>, notes: &mut Vec<String>) -> Result<Matrix> {
        let height = self.features.len();
        if let Some(shortest) = self.shortest.filter(|&shortest| shortest < height && self.absent.is_nan()) {
            notes.push(format!("the files differ in their features: one has only {shortest} of the {height}; the rest are missing"));
        }
        let mut values = Vec::with_capacity(height * samples.len());
        for mut column in self.columns {
            column.resize(height, self.absent);
            values.extend(column);
        }
        transposed(Matrix::new(samples, self.features, values)?)
    }
}
