//! Patients as points: the leading principal components of some edges' standardised weights.

use std::f64::consts::FRAC_1_SQRT_2;

use rand::Rng;
use rayon::prelude::*;

use super::kmeans::Points;
use crate::data::Matrix;
use crate::kernel::edge::Edge;
use crate::kernel::lanes::{LANES, Lanes, vectorised};
use crate::kernel::linalg::{View, dot, par_product, par_product_f32, symmetric_eigen};
use crate::patient::Networks;
use crate::prep::fill_with_medians;
use crate::random::Seed;
use crate::stats::{Basis, mean, standardise};
use crate::{Result, ensure};

/// Edges are drawn from this many.
const POOL: usize = 200_000;
const MOST_EDGES: usize = 4000;
/// A module's edges grow as the square of its genes, so without a limit the largest would decide alone.
const EDGES_PER_GENE: usize = 3;
/// In standard deviations. It keeps single patients from becoming clusters.
const CLIP: f64 = 3.0;
const POWER_ROUNDS: usize = 4;
/// Each round halves what is left of a distribution's kurtosis.
const MIXING_ROUNDS: usize = 12;

/// The networks of some edges, with no missing value.
pub(super) struct Sketch {
    networks: Networks,
    edges: Vec<Edge>,
}

impl Sketch {
    pub fn new(networks: &Networks, seed: Seed) -> Result<Self> {
        let (pool, mut degrees) = (networks.sample_edges(POOL), vec![0; networks.genes().len()]);
        let is_wanted = |edge: &Edge| {
            let is_wanted = edge.genes.iter().any(|&gene| degrees[gene as usize] < EDGES_PER_GENE);
            edge.genes.iter().for_each(|&gene| degrees[gene as usize] += usize::from(is_wanted));
            is_wanted
        };
        let shuffled = seed.permutation(pool.len()).into_iter().map(|edge| pool[edge]);
        let mut edges: Vec<Edge> = shuffled.filter(is_wanted).take(MOST_EDGES).collect();
        ensure!(!edges.is_empty(), "the networks have no edge to cluster by; use another ⟨background⟩");
        edges.sort_by_key(|edge| edge.genes);
        let genes: Vec<usize> = (0..degrees.len()).filter(|&gene| degrees[gene] > 0).collect();
        for edge in &mut edges {
            edge.genes = edge.genes.map(|gene| genes.partition_point(|&kept| kept < gene as usize) as u32);
        }
        let mut deviations =
            networks.deviations().select(&genes, &Vec::from_iter(0..networks.patients().len()));
        fill_with_medians(&mut deviations);
        let sketch = Networks::new(networks.reference().select(&genes)?, deviations, &[])?;
        Ok(Self { networks: sketch.with_method(networks.method(), networks.coefficients().to_vec())?, edges })
    }

    pub fn edges(&self) -> usize {
        self.edges.len()
    }

    /// The same edges in a null cohort.
    pub fn rotated(&self, seed: Seed) -> Result<Self> {
        let real = &self.networks;
        let networks = Networks::new(real.reference().clone(), rotate(real.deviations().clone(), seed), &[])?;
        Ok(Self {
            networks: networks.with_method(real.method(), real.coefficients().to_vec())?,
            edges: self.edges.clone(),
        })
    }

    pub fn embed(&self, seed: Seed) -> Result<Points> {
        let (patients, weights) = (self.networks.patients().len(), self.networks.weights());
        let mut features = vec![0.0; self.edges.len() * patients];
        let write = |row: &mut Vec<f64>, (out, edge): (&mut [f32], &Edge)| {
            weights.write(edge, row);
            vectorised(
                #[inline(always)]
                || {
                    standardise(row);
                    row.iter_mut().for_each(|value| *value = value.clamp(-CLIP, CLIP));
                    standardise(row);
                    out.iter_mut().zip(row.iter()).for_each(|(out, &value)| *out = value as f32);
                },
            );
        };
        features.par_chunks_mut(patients).zip(&self.edges).for_each_init(|| vec![0.0; patients], write);
        principal_components(&features, patients, seed).map(Points::new)
    }
}

/// Turns every gene's deviations from its mean by one random rotation: rounds of 45° turns of random pairs.
pub(super) fn rotate(mut matrix: Matrix, seed: Seed) -> Matrix {
    let (patients, mut rng) = (matrix.samples().len(), seed.rng());
    let mut turns = Vec::new();
    for round in 0..MIXING_ROUNDS {
        for &[a, b] in seed.branch("pairs", round).permutation(patients).as_chunks().0 {
            turns.push((a, b, if rng.random() { FRAC_1_SQRT_2 } else { -FRAC_1_SQRT_2 }));
        }
    }
    matrix.values_mut().par_chunks_mut(LANES * patients).for_each(|rows| {
        let (mut panel, mut scales) = (vec![Lanes::<LANES>::ZERO; patients], Vec::new());
        for (lane, row) in rows.chunks_mut(patients).enumerate() {
            let centre = mean(row);
            row.iter_mut().for_each(|value| *value -= centre);
            panel.iter_mut().zip(row.iter()).for_each(|(lanes, &value)| lanes.0[lane] = value);
            scales.push((centre, (dot(row, row) / (patients - 1) as f64).sqrt()));
        }
        vectorised(
            #[inline(always)]
            || {
                for &(a, b, factor) in &turns {
                    (panel[a], panel[b]) = ((panel[a] + panel[b]) * factor, (panel[a] - panel[b]) * factor);
                }
            },
        );
        // A rotation moves one degree of freedom into the mean, so the mean and the variance are put back.
        for (lane, (row, (centre, sd))) in rows.chunks_mut(patients).zip(scales).enumerate() {
            row.iter_mut().zip(&panel).for_each(|(value, lanes)| *value = lanes.0[lane]);
            standardise(row);
            row.iter_mut().for_each(|value| *value = centre + sd * *value);
        }
    });
    matrix
}

/// Each patient's coordinates, by subspace iteration on centred features × patients.
pub(super) fn principal_components(features: &[f32], patients: usize, seed: Seed) -> Result<Vec<Lanes>> {
    let count = features.len() / patients;
    let features = View::new(features, count, patients);
    let (mut images, mut axes, mut rank) = (seed.normals(patients * LANES), Vec::new(), LANES);
    let mut small = Vec::new();
    for _ in 0..=POWER_ROUNDS {
        let mut basis = Basis::new(patients);
        for axis in 0..rank {
            basis.add(&images.iter().skip(axis).step_by(rank).copied().collect::<Vec<_>>());
        }
        (axes, rank) = (basis.columns().concat(), basis.columns().len());
        ensure!(rank > 0, "all patients have the same network, so there is nothing to cluster");
        let single: Vec<f32> = axes.iter().map(|&value| value as f32).collect();
        let loadings = par_product_f32(features, View::new(&single, rank, patients).t());
        let product = par_product_f32(features.t(), View::new(&loadings, count, rank));
        images = product.into_iter().map(f64::from).collect();
        small = par_product(View::new(&axes, rank, patients), View::new(&images, patients, rank));
    }
    let (values, vectors) = symmetric_eigen(&small, rank)?;
    let turned = par_product(View::new(&axes, rank, patients).t(), View::new(&vectors, rank, rank).t());
    let point = |row: &[f64]| {
        Lanes::from_fn(|axis| {
            row.get(axis).map_or(0.0, |x| x * (values[axis].max(0.0) / count as f64).sqrt())
        })
    };
    Ok(turned.chunks(rank).map(point).collect())
}
