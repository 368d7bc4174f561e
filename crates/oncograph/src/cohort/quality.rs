//! Failed measurements and duplicates, which no analysis uses.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use oncograph_core::data::{Matrix, pick};
use oncograph_core::prep::{duplicates, failures};

use super::{Cohort, Layer, Role, Selection};
use crate::study::LayerKind;
use oncograph_core::{Error, Result};
use oncograph_io::words::list;
use oncograph_results::statements::{Ids, Warning};

/// Samples are judged on this many features, spread evenly over the ids.
const JUDGED_FEATURES: usize = 1024;
/// Two columns are not the same specimen merely for agreeing in fewer values than this.
const LEAST_DETAIL: usize = 10;

impl Layer {
    fn sketch(&self, samples: &[usize]) -> Matrix {
        let step = self.shared_rows.len().div_ceil(JUDGED_FEATURES).max(1);
        let rows: Vec<usize> = self.shared_rows.iter().copied().step_by(step).collect();
        self.values.select(&rows, &self.columns(samples))
    }

    /// The pairs of `samples` that are one specimen, and whether they are identical.
    fn duplicates(&self, samples: &[usize]) -> Vec<([usize; 2], bool)> {
        if matches!(self.kind, LayerKind::CopyNumber | LayerKind::Mutations) {
            let columns = self.columns(samples);
            let of_column: HashMap<usize, usize> =
                columns.iter().copied().zip(samples.iter().copied()).collect();
            let pairs = duplicates::identical(&self.values, &self.rows, &columns, LEAST_DETAIL);
            return pairs.into_iter().map(|pair| (pair.map(|column| of_column[&column]), true)).collect();
        }
        let sketch = self.sketch(samples);
        let (rows, mut columns) =
            (Vec::from_iter(0..sketch.features().len()), Vec::from_iter(0..samples.len()));
        let identical = duplicates::identical(&sketch, &rows, &columns, LEAST_DETAIL);
        // The copies are in ascending order.
        columns.retain(|column| identical.binary_search_by_key(column, |pair| pair[1]).is_err());
        let near = duplicates::near(&sketch, &columns).into_iter().map(|pair| (pair, false));
        let pairs = identical.into_iter().map(|pair| (pair, true)).chain(near);
        pairs.map(|(pair, is_identical)| (pair.map(|column| samples[column]), is_identical)).collect()
    }
}

impl Cohort {
    fn measured_in(&self, layer: &Layer) -> Vec<usize> {
        (0..self.samples.len()).filter(|&sample| layer.column(sample).is_some()).collect()
    }

    /// Takes each failed measurement out of its layer.
    pub(super) fn drop_failed_samples(&mut self) -> Result<()> {
        for position in 0..self.layers.len() {
            let layer = &self.layers[position];
            let samples = self.measured_in(layer);
            let depths = layer.count_factors.as_ref().map(|factors| {
                pick(factors, &layer.columns(&samples)).into_iter().map(f64::recip).collect::<Vec<_>>()
            });
            let found = failures::find(
                &layer.sketch(&samples),
                layer.kind.zero(),
                layer.kind.is_profile(),
                depths.as_deref(),
            );
            let failed: Vec<_> =
                samples.iter().zip(found).filter_map(|(&sample, failure)| Some((sample, failure?))).collect();
            if failed.is_empty() {
                continue;
            }
            let named =
                failed.iter().map(|(sample, failure)| format!("{} ({failure})", self.samples[*sample].id));
            let is_patient = |sample: &&usize| self.samples[**sample].role == Role::Patient;
            let failed_patients = failed.iter().map(|(sample, _)| sample).filter(is_patient).count();
            if failed_patients > 0 && failed_patients == samples.iter().filter(is_patient).count() {
                return Err(Error::input(
                    &layer.path,
                    format!("no patient's sample can be used: {}", list(named, 3)),
                    "check the values",
                ));
            }
            self.warn(Warning::FailedSamples { layer: layer.name.clone(), samples: Ids::new(named, 3) });
            let layer = &mut self.loading().layers[position];
            failed.iter().for_each(|&(sample, _)| layer.columns[sample] = None);
            layer.failures.extend(failed);
        }
        Ok(())
    }

    /// Of samples that are one specimen, leaves one to be used. Calls of copy number and mutations say little, so
    /// they count only where there is nothing else.
    pub(super) fn mark_duplicates(&mut self) {
        let has_profile = self.layers.iter().any(|layer| layer.kind.is_profile());
        let everyone = Vec::from_iter(0..self.samples.len());
        let classes = self.class_labels(&everyone).unwrap_or(vec![None; everyone.len()]);
        // Each sample points towards the one of its group that is kept.
        let mut kept = everyone.clone();
        let root = |kept: &[usize], sample| {
            std::iter::successors(Some(sample), |&at| Some(kept[at]).filter(|&next| next != at))
                .last()
                .unwrap_or(sample)
        };
        let worth = |sample: usize| {
            let layers = self.layers.iter().filter(|layer| layer.column(sample).is_some()).count();
            let role = self.samples[sample].role;
            (
                role == Role::Reference,
                role == Role::Patient,
                self.has_clinical(sample),
                layers,
                Reverse(sample),
            )
        };
        for layer in self.layers.iter().filter(|layer| layer.kind.is_profile() || !has_profile) {
            let pairs = layer.duplicates(&self.measured_in(layer));
            if pairs.is_empty() {
                continue;
            }
            let explained = self.replicates(&classes, &pairs);
            for &(pair @ [a, b], is_identical) in &pairs {
                let (first, second) = (&self.samples[a], &self.samples[b]);
                // Tests allow for a patient's samples, and likeness across classes or roles is that of a pair.
                let is_suspect =
                    first.patient != second.patient && first.role == second.role && classes[a] == classes[b];
                if is_identical || (is_suspect && !explained[a]) {
                    let mut roots = pair.map(|sample| root(&kept, sample));
                    roots.sort_by_key(|&sample| worth(sample));
                    kept[roots[0]] = roots[1];
                }
            }
        }
        for sample in everyone {
            let original = root(&kept, sample);
            if original != sample {
                self.loading().samples[sample].duplicate_of = Some(original);
                // One of two different labels is wrong, and nothing says which.
                if classes[sample].zip(classes[original]).is_some_and(|(first, second)| first != second) {
                    self.loading().samples[original].duplicate_of = Some(sample);
                }
            }
        }
    }

    /// Whether each sample is a replicate by design: it is near all others of its class, or most samples are near all
    /// others of their class and categories, as in triplicates of a few cell lines.
    fn replicates(&self, classes: &[Option<usize>], pairs: &[([usize; 2], bool)]) -> Vec<bool> {
        let everyone = Vec::from_iter(0..classes.len());
        let near: HashSet<[usize; 2]> = pairs.iter().flat_map(|&([a, b], _)| [[a, b], [b, a]]).collect();
        let fills_its_cell = |columns: &[Vec<Option<usize>>]| {
            let mut cells: HashMap<Vec<Option<usize>>, Vec<usize>> = HashMap::new();
            let cell_of = |sample: usize| columns.iter().map(|labels| labels[sample]).collect::<Vec<_>>();
            everyone.iter().for_each(|&sample| cells.entry(cell_of(sample)).or_default().push(sample));
            let fills = |&sample: &usize| {
                let cell = &cells[&cell_of(sample)];
                classes[sample].is_some()
                    && cell.len() > 1
                    && cell.iter().all(|&other| other == sample || near.contains(&[sample, other]))
            };
            everyone.iter().map(fills).collect::<Vec<bool>>()
        };
        let covariates =
            self.study.covariates.iter().filter_map(|name| self.clinical_levels(name, &everyone).ok());
        let categories =
            covariates.filter(|(levels, _)| 4 * levels.len() <= everyone.len()).map(|(_, labels)| labels);
        let design: Vec<_> = [classes.to_vec()].into_iter().chain(categories).collect();
        let is_replicated =
            2 * fills_its_cell(&design).iter().filter(|&&fills| fills).count() > everyone.len();
        if is_replicated { vec![true; everyone.len()] } else { fills_its_cell(&design[..1]) }
    }

    /// Leaves out the samples that repeat another, and says so.
    pub(crate) fn exclude_duplicates(&self, selection: &mut Selection) {
        selection.exclude(|sample| {
            self.samples[sample].duplicate_of.map(|_| "duplicate of another sample".into())
        });
        let pairs = self.samples.iter().filter_map(|sample| {
            Some(format!("{} repeats {}", sample.id, self.samples[sample.duplicate_of?].id))
        });
        let pairs: Vec<String> = pairs.collect();
        if !pairs.is_empty() {
            self.warn(Warning::Duplicates { pairs: Ids::new(pairs, 3) });
        }
    }
}
