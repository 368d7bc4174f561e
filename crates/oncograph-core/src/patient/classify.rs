//! ΔPCC as the features of a classifier of tumour against normal (Lee et al. 2020).
//!
//! A sample's feature is |r′| − |r| on each edge. A sample of the reference would change nothing by being added
//! to it again, and a classifier would learn that, so it is scored against the other n − 1. With
//! a = √(n/(n−1))·(x − m)/√S, c = 1/√(1 − a²) and A = a·c, their correlation is r·cᵢ·cⱼ − Aᵢ·Aⱼ, and adding the
//! sample gives r.

use rayon::prelude::*;

use super::{Networks, Reference, background};
use crate::data::{Matrix, pick};
use crate::kernel::correlation::{UnitRows, top_pairs};
use crate::kernel::edge::factors;
use crate::kernel::lanes::vectorised;
use crate::learn::distances::Distances;
use crate::prep::fill_with_medians;
use crate::{Observer, Result};

/// The share of all pairs among the top propagated genes that become features.
const SHARE_OF_PAIRS: f64 = 0.01;
/// A gene that keeps less than this share of its variation without a sample is constant without it.
const LEAST_VARIATION: f64 = 1e-9;

/// Every sample's ΔPCC on every edge, in factored form.
pub struct Deltas<'a> {
    networks: &'a Networks,
    /// For each sample, 1 if it is added to the reference, and −1 if it is taken out.
    signs: Vec<f64>,
    /// Genes × samples: the factor c.
    shrinks: Vec<f64>,
    /// What turns the square of a reference sample's deviation into that of its a.
    stretch: f64,
}

impl<'a> Deltas<'a> {
    /// `in_reference` tells, for each sample of the networks, whether their reference was fitted on it.
    pub fn new(networks: &'a Networks, in_reference: &[bool]) -> Self {
        let n = networks.reference().samples().len() as f64;
        let stretch = (n + 1.0) / (n - 1.0);
        let shrink = |(&deviation, &is_member): (&f64, &bool)| match 1.0 - stretch * deviation * deviation {
            _ if !is_member => factors(deviation).0,
            kept @ LEAST_VARIATION.. => kept.sqrt().recip(),
            _ => f64::NAN,
        };
        let mut shrinks = vec![0.0; networks.deviations().values().len()];
        shrinks.par_chunks_mut(in_reference.len()).zip(networks.deviations().par_rows()).for_each(
            |(out, row)| {
                out.iter_mut().zip(row.iter().zip(in_reference).map(shrink)).for_each(|(cell, c)| *cell = c);
            },
        );
        let signs = in_reference.iter().map(|&is_member| if is_member { -1.0 } else { 1.0 }).collect();
        Self { networks, signs, shrinks, stretch }
    }

    /// The samples' distances over all edges, each standardised by the `training` samples.
    pub fn distances(&self, training: &[usize], observer: &dyn Observer) -> Result<Distances> {
        let write = |edge, out: &mut [f64]| self.write(edge, out);
        Distances::new(self.networks.edges().len(), self.signs.len(), training, write, observer)
    }

    /// One edge in every sample; NaN where it is missing.
    fn write(&self, edge: usize, out: &mut [f64]) {
        let (edge, width) = (&self.networks.edges()[edge], out.len());
        let [ai, aj] = edge.genes.map(|gene| &self.networks.deviations().row(gene as usize)[..width]);
        let [ci, cj] = edge.genes.map(|gene| &self.shrinks[gene as usize * width..][..width]);
        let (signs, r, stretch) = (&self.signs[..width], edge.r, self.stretch);
        vectorised(
            #[inline(always)]
            || {
                for k in 0..width {
                    let weight = if signs[k] < 0.0 { -stretch } else { 1.0 };
                    let other = ci[k] * cj[k] * (r + weight * ai[k] * aj[k]);
                    out[k] = signs[k] * (other.abs() - r.abs());
                }
            },
        );
    }
}

/// The 1% of all pairs among some of the reference's `genes` that correlate most in `patients`, whose rows are
/// those genes. The paper does not say which pairs it takes; this is its rule for a layer of the propagation.
pub fn strongest_pairs(
    genes: &[usize],
    mut patients: Matrix,
    reference: &Reference,
    observer: &dyn Observer,
) -> Result<Vec<[u32; 2]>> {
    fill_with_medians(&mut patients);
    let (_, samples, values) = patients.into_parts();
    let rows = UnitRows::new(values, samples.len())?.0;
    let pairs = top_pairs(&rows, &pick(reference.genes(), genes), SHARE_OF_PAIRS, observer)?;
    let in_reference = pairs.iter().map(|pair| [pair.a, pair.b].map(|row| genes[row as usize] as u32));
    Ok(background::given(in_reference.collect(), reference))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::naive::{factor_rows, pearson};
    use crate::random::Seed;

    #[test]
    fn each_sample_is_scored_against_a_reference_without_it() {
        let (genes, samples, normals): (Vec<usize>, usize, Vec<usize>) =
            ((0..5).collect(), 23, (0..9).collect());
        let names = |n: usize| (0..n).map(|i| i.to_string()).collect();
        let mut values = factor_rows(Seed(4), 5, samples, 0.6);
        values[4 * samples..][..8].fill(1.0);
        values[12] = f64::NAN;
        let matrix = Matrix::new(names(5), names(samples), values).unwrap();
        let reference = Reference::fit(matrix.select(&genes, &normals)).unwrap();
        let pairs = [[0, 1], [0, 2], [1, 3], [2, 3], [3, 4]];
        let networks = Networks::build(&reference, &pairs, |_| matrix.clone()).unwrap();
        let deltas = Deltas::new(&networks, &(0..samples).map(|sample| sample < 9).collect::<Vec<_>>());

        let (mut row, mut missing) = (vec![0.0; samples], Vec::new());
        for (edge, pair) in pairs.iter().enumerate() {
            deltas.write(edge, &mut row);
            let size = |columns: &[usize]| {
                let [x, y] = pair.map(|gene| pick(matrix.row(gene as usize), columns));
                pearson(&x, &y).abs()
            };
            for (sample, delta) in row.iter().enumerate() {
                let others: Vec<usize> = normals.iter().copied().filter(|&other| other != sample).collect();
                let plain = size(&[&others[..], &[sample]].concat()) - size(&others);
                assert!(
                    (delta - plain).abs() < 1e-10 || (delta.is_nan() && plain.is_nan()),
                    "{edge}, {sample}"
                );
                missing.extend(delta.is_nan().then_some((edge, sample)));
            }
        }
        assert_eq!(missing, [(0, 12), (1, 12), (4, 8)]);
    }
}
