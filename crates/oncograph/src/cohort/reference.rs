//! Reference samples that the user names, by a second matrix, stored networks or a clinical column.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use oncograph_core::data::Matrix;
use oncograph_core::kernel::correlation::Scale as Spread;
use oncograph_core::prep::{Scale, count_factors};
use oncograph_core::stats::normal_p;
use oncograph_core::{Error, Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_io::store::networks::{self, Origin, StoredNetworks};
use oncograph_io::{Data, Input};
use oncograph_results::MANIFEST;
use oncograph_results::statements::{Audience, Statement, Warning};

use super::keys::label_key;
use super::layer::RawLayer;
use super::{Cohort, Log, Role, require_overlap};
use crate::study::Study;
use oncograph_io::words::list;

/// In log2: few samples have a gene of such a mean level above their upper quartile.
const FAR_BELOW: f64 = 2.0;

/// Adds the columns of a reference matrix to the expression layer. A column that repeats one of the layer's,
/// id and values, is the same sample: it moves to the reference, which never holds a sample that is scored.
pub(super) fn append(
    layer: &mut RawLayer,
    path: &Path,
    matrix: Matrix,
    study: &Study,
    log: &mut Log,
) -> Result<()> {
    let reference =
        RawLayer::new("reference".into(), layer.kind, path, matrix, layer.kind.scale(study), log)?;
    if reference.scale != layer.scale {
        let word = |scale| if scale == Scale::Log { "log" } else { "linear" };
        let (of_reference, other) = (word(reference.scale), word(layer.scale));
        let problem =
            format!("its values are {of_reference}, but those of {} are {other}", layer.path.display());
        return Err(Error::input(
            path,
            problem,
            "give a reference that was measured and normalised in the same way",
        ));
    }
    let ids = |layer: &RawLayer| oncograph_core::data::pick(layer.values.features(), &layer.rows);
    let (patient_ids, reference_ids) = (ids(layer), ids(&reference));
    let found = GeneIndex::new(&reference_ids).find_all(&patient_ids);
    require_overlap(
        &found,
        (&layer.path.display().to_string(), &patient_ids),
        (&path.display().to_string(), &reference_ids),
    )?;
    let shared = found.iter().flatten().count();
    if shared < patient_ids.len() {
        let (reference, file) = (path.into(), layer.path.as_path().into());
        let coverage = Warning::ReferenceLacksGenes { reference, shared, genes: patient_ids.len(), file };
        if shared * 2 < patient_ids.len() {
            log.warn(coverage)
        } else {
            log.note(coverage.sentence(Audience::Private))
        }
    }
    let rows: Vec<(usize, Option<usize>)> =
        layer.rows.iter().zip(found).map(|(&row, found)| (row, found.map(|i| reference.rows[i]))).collect();

    let (patients, other) = (&layer.values, &reference.values);
    let in_reference: HashMap<&String, usize> = other.samples().iter().zip(0..).collect();
    let is_repeated = |column: usize| {
        in_reference.get(&patients.samples()[column]).is_some_and(|&twin| {
            let mut pairs = rows
                .iter()
                .filter_map(|&(row, found)| Some((patients.row(row)[column], other.row(found?)[twin])));
            // A table that was saved twice may have been rounded differently.
            pairs.all(|(a, b)| (a - b).abs() <= 1e-3 * a.abs().max(1.0) || (a.is_nan() && b.is_nan()))
        })
    };
    let kept: Vec<usize> = (0..patients.samples().len()).filter(|&column| !is_repeated(column)).collect();
    let samples: Vec<String> =
        kept.iter().map(|&column| &patients.samples()[column]).chain(other.samples()).cloned().collect();
    let mut values = Vec::with_capacity(rows.len() * samples.len());
    for (i, &(row, found)) in rows.iter().enumerate() {
        values.extend(kept.iter().map(|&column| patients.row(row)[column]));
        values.extend(found.map_or(&[][..], |row| other.row(row)));
        values.resize((i + 1) * samples.len(), f64::NAN);
    }
    layer.first_reference = kept.len();
    layer.shared_rows = (0..rows.len()).filter(|&row| rows[row].1.is_some()).collect();
    layer.rows = (0..rows.len()).collect();
    layer.values = Matrix::new(patient_ids, samples, values)?;
    Ok(())
}

/// Whether `reference` names a folder of results or its store, and not a matrix.
pub(super) fn is_stored(input: &Input) -> bool {
    let store = networks::locate(input);
    let is_store = store.extension() == Path::new(networks::FILE_NAME).extension()
        && (!input.is_dir() || store.exists() || input.join(MANIFEST).exists());
    is_store || matches!(input.data.as_deref(), Some(Data::Stored(_) | Data::Bytes(_)))
}

/// Reads stored networks, and has the layer's counts normalised over the genes that theirs were.
pub(super) fn adopt(layer: &mut RawLayer, mut path: Input, log: &mut Log) -> Result<Arc<StoredNetworks>> {
    let stored = networks::open(&mut path)?;
    let origin = &stored.origin;
    log.read(&path, oncograph_io::store::digest)?;
    if origin.scale != layer.scale {
        let problem = format!(
            "it was made from {}, but {} was read as {}",
            origin.scale.name(),
            layer.path.display(),
            layer.scale.name()
        );
        return Err(Error::input(
            &path,
            problem,
            "give the new patients on the same scale, with the same flag",
        ));
    }
    let (ids, file) =
        (oncograph_core::data::pick(layer.values.features(), &layer.rows), layer.path.display());
    let found = GeneIndex::new(&ids).find_all(&origin.measured);
    require_overlap(&found, (&path.display().to_string(), &origin.measured), (&file.to_string(), &ids))?;
    layer.shared_rows = found.iter().flatten().map(|&position| layer.rows[position]).collect();
    let (shared, all) = (layer.shared_rows.len(), found.len());
    if layer.scale == Scale::Counts && shared < all {
        let rows: Vec<Option<usize>> = found.iter().map(|position| Some(layer.rows[(*position)?])).collect();
        let coverage =
            format!("has {shared} of the {all} genes over which the stored counts were normalised");
        let Some(stand_ins) =
            stand_ins(origin, stored.networks.reference().samples().len(), &rows, &layer.values)
        else {
            let problem =
                format!("it {coverage}, and they are too unlike the rest to find its upper quartiles");
            let remedy = "give all genes, or give the normals' counts as a matrix with ⟨reference⟩ FILE";
            return Err(Error::input(&layer.path, problem, remedy));
        };
        log.note(format!("{file}: {coverage}; genes of the same stored level stand in for the others"));
        layer.shared_rows.extend(stand_ins);
    }
    Ok(stored)
}

/// Rows that count once more towards the upper quartile, in place of the stored genes that a matrix lacks. Without
/// them, a matrix of only the protein-coding or the well expressed genes would have a higher quartile, and every gene
/// would seem to have fallen. The stored reference has so many `samples`, and `rows` has the row of each gene that it
/// measured. `None` unless the matrix has genes on both sides of the quartile.
fn stand_ins(origin: &Origin, samples: usize, rows: &[Option<usize>], counts: &Matrix) -> Option<Vec<usize>> {
    let level = |id: &String| Some(origin.scales[origin.usable.binary_search(id).ok()?].mean);
    let (mut usable, mut rare) = (Vec::new(), Vec::new());
    for (id, &row) in origin.measured.iter().zip(rows) {
        match level(id) {
            Some(level) => usable.push((level, row)),
            None => rare.push(row),
        }
    }
    usable.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Counts are scaled so that the quartile has this level.
    let quartile = (count_factors(&[1.0])[0] + 1.0).log2();
    let (low, high) = usable.split_at(usable.partition_point(|gene| gene.0 < quartile));
    let [of_low, of_high] = [low, high].map(|side| -> Vec<(f64, usize)> {
        side.iter().filter_map(|&(level, row)| Some((level, row?))).collect()
    });
    // Far below the quartile it only matters that a gene is detected. Those that a filter has left there may have risen.
    let detected =
        of_low.iter().map(|gene| gene.1).filter(|&row| counts.row(row).iter().all(|&count| count > 0.0));
    let peak = |&row: &usize| counts.row(row).iter().copied().fold(0.0, f64::max);
    let lowest = detected.min_by(|a, b| peak(a).total_cmp(&peak(b)))?;
    let mut stand_ins = Vec::new();
    for (side, present) in [(low, of_low), (high, of_high)] {
        for &(level, _) in side.iter().filter(|gene| gene.1.is_none()) {
            let next = present.get(present.partition_point(|gene| gene.0 < level));
            stand_ins.push(if level < quartile - FAR_BELOW { lowest } else { next.or(present.last())?.1 });
        }
    }
    // A sample detects four times as many genes as are above its quartile. Those that are not usable are rare ones.
    let chance_above = |scale: &Spread| {
        let z = (scale.mean - quartile) * (samples as f64 - 1.0).sqrt() / scale.length;
        if z > 0.0 { 1.0 - normal_p(z) / 2.0 } else { normal_p(z) / 2.0 }
    };
    let above: f64 = origin.scales.iter().map(chance_above).sum();
    let detected = ((4.0 * above) as usize).saturating_sub(usable.len()).min(rare.len());
    let lacking = rare.iter().filter(|row| row.is_none()).count();
    stand_ins.extend(std::iter::repeat_n(lowest, detected * lacking / rare.len().max(1)));
    Some(stand_ins)
}

impl Cohort {
    /// Applies `reference_where`.
    pub(super) fn assign_reference(&mut self) -> Result<()> {
        let Some(wanted) = &self.study.reference_where else { return Ok(()) };
        let column = self.clinical_column(&wanted.name)?;
        let everyone: Vec<usize> = (0..self.samples.len()).collect();
        let cells = column.cells(&everyone)?;
        let matches: Vec<bool> = cells
            .iter()
            .map(|cell| cell.is_some_and(|cell| label_key(cell) == label_key(&wanted.value)))
            .collect();
        ensure!(
            matches.contains(&true),
            "{}: no sample has `{}` in column `{}`; choose one of {}",
            column.file(),
            wanted.value,
            column.name,
            list(cells.iter().flatten().collect::<std::collections::BTreeSet<_>>(), 10)
        );
        let is_unknown: Vec<bool> = cells.iter().map(Option::is_none).collect();
        for ((sample, is_reference), is_unknown) in
            self.loading().samples.iter_mut().zip(matches).zip(is_unknown)
        {
            sample.role = match sample.role {
                Role::Replicate => Role::Replicate,
                _ if is_reference => Role::Reference,
                Role::Reference => Role::OtherNormal,
                Role::Patient if is_unknown && sample.barcode.is_none() => Role::Unknown,
                role => role,
            };
        }
        Ok(())
    }
}
