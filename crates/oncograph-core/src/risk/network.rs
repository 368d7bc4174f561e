//! Patient-network degrees as features. Only the normals' means, spreads and correlations are kept.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::features::Standardiser;
use crate::Silent;
use crate::data::{Matrix, pick};
use crate::kernel::blocked_matrix::BlockedMatrix;
use crate::kernel::edge::{Edge, sweep};
use crate::patient::{Networks, Reference, background};

/// With fewer normals, their correlations are mostly noise.
const LEAST_NORMALS: usize = 10;

/// The normal samples of a layer, and the gene pairs to score.
#[derive(Debug, Clone)]
pub struct Normals {
    /// The layer's features × the normals.
    pub values: Matrix,
    /// For each normal, the number of its patient in the response, if they are in it.
    pub patients: Vec<Option<usize>>,
    /// Pairs of features.
    pub pairs: Vec<[u32; 2]>,
}

/// What is needed to count a patient's changed edges.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NetworkModel {
    /// The layer's features that have an edge.
    rows: Vec<usize>,
    /// For each of them, its mean in the normals and the deviation of a value one above that.
    scales: Vec<[f64; 2]>,
    /// Positions in `rows`, the normals' correlation, and the least change of it that counts.
    edges: Vec<([u32; 2], f32, f32)>,
}

impl NetworkModel {
    /// Learns from the normals of patients that `is_allowed` accepts, on the features that `layer` uses.
    pub(super) fn fit(
        normals: &Normals,
        layer: &Standardiser,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let columns: Vec<usize> =
            (0..normals.patients.len()).filter(|&i| normals.patients[i].is_none_or(&is_allowed)).collect();
        if columns.len() < LEAST_NORMALS {
            return None;
        }
        let reference =
            Reference::fit(normals.values.select(&(0..layer.means.len()).collect::<Vec<_>>(), &columns))
                .ok()?;
        let is_used = |pair: &[u32; 2]| pair.iter().all(|&row| layer.inverse_sds[row as usize] > 0.0);
        let pairs = background::given(normals.pairs.iter().copied().filter(is_used).collect(), &reference);
        let mut rows = Vec::new();
        // A made-up patient one above every mean shows what the reference multiplies a difference by.
        let one_above = |kept: &[usize]| {
            rows = kept.to_vec();
            let values = kept.iter().map(|&row| reference.scales()[row].mean + 1.0).collect();
            Matrix::new(pick(reference.genes(), kept), vec![String::new()], values).unwrap_or_default()
        };
        let networks = Networks::build(&reference, &pairs, one_above).ok()?;
        let scales = rows
            .iter()
            .zip(networks.deviations().values())
            .map(|(&row, &factor)| [reference.scales()[row].mean, factor])
            .collect();
        let edges = networks
            .edges()
            .iter()
            .map(|edge| (edge.genes, edge.r as f32, edge.least_change as f32))
            .collect();
        (!rows.is_empty()).then_some(Self { rows, scales, edges })
    }

    /// Each gene's changed edges in every sample. A missing value counts as the training patients' mean.
    pub(super) fn degrees(&self, values: &BlockedMatrix, layer: &Standardiser) -> BlockedMatrix {
        let mut deviations = vec![0.0; self.rows.len() * values.samples()];
        let rows = deviations.par_chunks_mut(values.samples().max(1)).zip(&self.rows).zip(&self.scales);
        rows.for_each(|((out, &row), &[mean, factor])| {
            for (out, value) in out.iter_mut().zip(values.row(row)) {
                *out = (if value.is_nan() { layer.means[row] } else { value } - mean) * factor;
            }
        });
        let edges: Vec<Edge> = self
            .edges
            .iter()
            .map(|&(genes, r, least)| Edge { genes, r: r.into(), least_change: least.into() })
            .collect();
        let swept = sweep(&edges, &deviations, values.samples(), &Silent);
        let degrees = swept.map_or_else(|_| vec![f64::NAN; deviations.len()], |(_, degrees)| degrees);
        // Three matrices of genes × samples at once would set the peak memory of a whole run.
        drop(deviations);
        values.derived(&degrees.chunks(values.samples()).collect::<Vec<_>>())
    }

    /// Whether it fits a layer of `features` features and has `genes` genes.
    pub(super) fn is_whole(&self, features: usize, genes: usize) -> bool {
        self.rows.len() == genes
            && self.scales.len() == genes
            && self.rows.iter().all(|&row| row < features)
            && self.edges.iter().all(|&([a, b], ..)| a != b && (a.max(b) as usize) < genes)
    }
}
