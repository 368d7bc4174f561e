use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use oncograph_core::data::{Matrix, pick};
use oncograph_core::prep::failures::Failure;
use oncograph_core::prep::{self, Range, Scale, Unusable, Zero};

use super::Log;
use crate::study::LayerKind;
use oncograph_core::{Error, Result};
use oncograph_io::words::{count, list};

/// One kind of measurement, on a log scale.
#[derive(Debug)]
pub struct Layer {
    /// Its name in results.
    pub name: String,
    /// What it measures.
    pub kind: LayerKind,
    /// Where it came from.
    pub path: PathBuf,
    /// The scale that it came on.
    pub scale: Scale,
    /// The values, with rows and columns as the file had them.
    pub values: Matrix,
    /// The rows to use: one for each id, in the order of the ids.
    pub rows: Vec<usize>,
    /// If it came as counts, each column's factor in log2(factor · count + 1), from which they can be recovered.
    pub count_factors: Option<Vec<f64>>,
    /// Those of them that the reference has too, over which counts are normalised.
    pub(crate) shared_rows: Vec<usize>,
    /// For each sample of the cohort, its column.
    pub(super) columns: Vec<Option<usize>>,
    /// The samples of the cohort that have lost their column, and why.
    pub(super) failures: BTreeMap<usize, Failure>,
}

impl Layer {
    /// The column of one of the cohort's samples.
    pub fn column(&self, sample: usize) -> Option<usize> {
        self.columns[sample]
    }

    /// The columns of those of the cohort's samples that this layer has.
    pub fn columns(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().filter_map(|&sample| self.columns[sample]).collect()
    }

    /// Why one of the cohort's samples has no column, if it has none.
    pub(crate) fn absence(&self, sample: usize) -> Option<String> {
        let how = if self.failures.contains_key(&sample) { "failed" } else { "not" };
        self.column(sample).is_none().then(|| format!("{how} in {}", self.name))
    }

    /// The ids of [`rows`](Self::rows).
    pub fn features(&self) -> Vec<String> {
        pick(self.values.features(), &self.rows)
    }

    /// The rows that pass the filter in these samples of the cohort, and the others with their reason.
    pub fn usable_rows(&self, samples: &[usize], max_absent: f64) -> (Vec<usize>, Vec<(usize, Unusable)>) {
        let verdicts = self.kind.filter(max_absent).apply(&self.values, &self.columns(samples));
        let usable = self.rows.iter().copied().filter(|&row| verdicts[row].is_none()).collect();
        (usable, self.rows.iter().filter_map(|&row| Some((row, verdicts[row]?))).collect())
    }
}

/// A layer as it was read.
pub(super) struct RawLayer {
    pub name: String,
    pub kind: LayerKind,
    pub path: PathBuf,
    pub scale: Scale,
    pub values: Matrix,
    pub rows: Vec<usize>,
    /// The columns from here on came from a reference file.
    pub first_reference: usize,
    /// The rows that every column's file has, over which counts are normalised.
    pub shared_rows: Vec<usize>,
    /// Samples of the file that no analysis uses, and that were given no column.
    pub unread: Vec<String>,
}

impl RawLayer {
    pub fn new(
        name: String,
        kind: LayerKind,
        path: &Path,
        values: Matrix,
        stated: Option<Scale>,
        log: &mut Log,
    ) -> Result<Self> {
        if values.features().is_empty() {
            return Err(Error::input(path, "it has no features", "give a matrix with one row for each gene"));
        }
        let scale = resolve_scale(path, &values, kind, stated, log)?;
        log.check_ids(path, values.features());
        let (rows, repeated) = one_row_for_each_id(&values);
        if !repeated.is_empty() {
            log.note(format!(
                "{name}: of several rows for {}, the one with the highest mean is used",
                list(repeated, 5)
            ));
        }
        let (first_reference, shared_rows) = (values.samples().len(), rows.clone());
        Ok(Self {
            name,
            kind,
            path: path.into(),
            scale,
            values,
            rows,
            first_reference,
            shared_rows,
            unread: Vec::new(),
        })
    }

    /// Puts the values on a log scale.
    pub fn finish(self, columns: Vec<Option<usize>>, log: &mut Log) -> Layer {
        let Self { name, kind, path, scale, mut values, rows, shared_rows, .. } = self;
        let (treatment, count_factors) = to_log_scale(&mut values, scale, kind, &shared_rows);
        let samples = count(columns.iter().flatten().count(), "sample");
        log.note(format!("{name}: {} × {samples}; {treatment}", count(rows.len(), "feature")));
        Layer {
            name,
            kind,
            path,
            scale,
            values,
            rows,
            shared_rows,
            count_factors,
            columns,
            failures: BTreeMap::new(),
        }
    }
}

/// Transforms the values, and says how. Counts are normalised over `rows`.
/// For counts, also returns the factor of each column.
pub(super) fn to_log_scale(
    values: &mut Matrix,
    scale: Scale,
    kind: LayerKind,
    rows: &[usize],
) -> (&'static str, Option<Vec<f64>>) {
    match scale {
        Scale::Counts => {
            let factors = prep::count_factors(&prep::upper_quartiles(values, rows));
            prep::log_transform(values, &factors);
            ("raw counts, turned into log2(1000 · count / upper quartile + 1)", Some(factors))
        }
        Scale::Linear => {
            let factors = vec![1.0; values.samples().len()];
            prep::log_transform(values, &factors);
            ("linear values, turned into log2(x + 1)", None)
        }
        Scale::Log if kind.zero() == Zero::Undetected => ("log values, used as they are", None),
        Scale::Log => ("used as they are", None),
    }
}

fn resolve_scale(
    path: &Path,
    values: &Matrix,
    kind: LayerKind,
    stated: Option<Scale>,
    log: &mut Log,
) -> Result<Scale> {
    if stated == Some(Scale::Log) {
        return Ok(Scale::Log);
    }
    let range = Range::of(values);
    if stated.is_none() {
        let flag = if kind == LayerKind::Mirna { "⟨mirna_scale⟩" } else { "⟨scale⟩" };
        range.check_detected().map_err(|problem| {
            Error::input(
                path,
                problem.to_string(),
                format!("correct those values, or give {flag} log or linear"),
            )
        })?;
    }
    let scale = stated.unwrap_or(range.scale());
    let remedy = if scale == Scale::Counts {
        "give the file with ⟨expression⟩"
    } else {
        "leave the scale to be detected"
    };
    range.check(scale).map_err(|problem| Error::input(path, problem.to_string(), remedy))?;
    let file = path.display();
    match (scale, range.is_fractional()) {
        (Scale::Counts, true) => {
            prep::check_counts(values).map_err(|problem| Error::input(path, problem.to_string(), remedy))?;
            log.note(format!(
                "{file}: the counts have fractions, as RSEM's do; tests that need whole counts round them"
            ));
        }
        (Scale::Linear, is_fractional) if stated.is_none() && kind == LayerKind::Expression => {
            if let Some(ratio) = prep::uneven_depth(values) {
                let numbers = if is_fractional { "values" } else { "whole numbers," };
                let problem =
                    format!("it looks like raw counts: {numbers} at depths that differ {ratio:.1}-fold");
                return Err(Error::input(
                    path,
                    problem,
                    "give it with ⟨counts⟩, or if it is normalised add ⟨scale⟩ linear",
                ));
            }
            if !is_fractional {
                log.note(format!(
                    "{file} has only whole numbers; if they are raw counts, give it with ⟨counts⟩"
                ));
            }
        }
        _ => {}
    }
    Ok(scale)
}

/// The rows in the order of their ids, and the ids that had several. The choice does not depend on row order.
fn one_row_for_each_id(matrix: &Matrix) -> (Vec<usize>, Vec<&str>) {
    let ids = matrix.features();
    let mean = |row: usize| {
        let present = || matrix.row(row).iter().filter(|value| !value.is_nan());
        (present().sum::<f64>() / present().count() as f64).max(f64::MIN)
    };
    let by_values = |a: usize, b: usize| {
        let mut pairs = matrix.row(a).iter().zip(matrix.row(b)).map(|(a, b)| a.total_cmp(b));
        pairs.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let mut order: Vec<usize> = (0..ids.len()).collect();
    order.sort_by_key(|&row| &ids[row]);
    let groups = || order.chunk_by(|&a, &b| ids[a] == ids[b]);
    let best = |rows: &[usize]| {
        rows.iter().copied().max_by(|&a, &b| mean(a).total_cmp(&mean(b)).then_with(|| by_values(a, b)))
    };
    (
        groups().filter_map(best).collect(),
        groups().filter(|rows| rows.len() > 1).map(|rows| ids[rows[0]].as_str()).collect(),
    )
}
