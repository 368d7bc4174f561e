//! The edges between layers (Eq. 4).
//!
//! A gene's value in the first layer is regressed on its values in the other gene layers and on the miRNAs that target
//! it, all standardised, in the n patients who have every layer. An edge weighs the coefficient's absolute value.
//! The paper has no penalty. We add (k − 1)/n to the diagonal of the k predictors' correlations: next to nothing for
//! a few, and enough to keep a hundred miRNAs, some of them near copies, from getting huge opposite coefficients.

use rayon::prelude::*;

use super::omics::Nodes;
use crate::kernel::cholesky::Cholesky;
use crate::kernel::correlation::UnitRows;
use crate::kernel::diffusion::Link;
use crate::kernel::linalg::dot;
use crate::{Result, ensure};

/// Those of `training` that every layer has; an error if a regression cannot be fitted on them.
pub(super) fn shared_samples(layers: &[Nodes], training: &[usize]) -> Result<Vec<usize>> {
    let has_all = |sample: &usize| layers.iter().all(|nodes| nodes.layer.columns[*sample].is_some());
    let shared: Vec<usize> = training.iter().copied().filter(has_all).collect();
    ensure!(
        shared.len() >= 3,
        "the layers {} have {} patients in common, and linking them needs at least 3; check that the files use \
         the same sample ids, or leave a layer out",
        layers.iter().map(|nodes| nodes.layer.name.as_str()).collect::<Vec<_>>().join(", "),
        shared.len()
    );
    Ok(shared)
}

/// The edges from each node of the first layer to its `predictors`, which are nodes of the others.
pub(super) fn cross_links(layers: &[Nodes], predictors: &[Vec<u32>], shared: &[usize]) -> Result<Vec<Link>> {
    if layers.len() < 2 {
        return Ok(Vec::new());
    }
    let rows: Vec<UnitRows> =
        layers.iter().map(|nodes| Ok(nodes.unit_rows(shared)?.1)).collect::<Result<_>>()?;
    let row = |node: u32| {
        let layer = layers.partition_point(|nodes| nodes.first <= node as usize) - 1;
        rows[layer].row(node as usize - layers[layer].first)
    };
    let regress = |(gene, predictors): (usize, &Vec<u32>)| {
        let columns: Vec<&[f64]> = predictors.iter().map(|&node| row(node)).collect();
        let weights = coefficients(rows[0].row(gene), &columns).into_iter().map(f64::abs);
        let link = |(&node, weight)| Link { nodes: [gene as u32, node], weight };
        predictors.iter().zip(weights).map(link).filter(|link| link.weight > 0.0).collect::<Vec<_>>()
    };
    Ok(predictors.par_iter().enumerate().flat_map_iter(regress).collect())
}

fn coefficients(response: &[f64], predictors: &[&[f64]]) -> Vec<f64> {
    let k = predictors.len();
    let mut solution: Vec<f64> = predictors.iter().map(|predictor| dot(predictor, response)).collect();
    if k > 1 {
        let mut gram = vec![0.0; k * k];
        for i in 0..k {
            (0..i).for_each(|j| gram[i * k + j] = dot(predictors[i], predictors[j]));
            gram[i * k + i] = 1.0 + (k - 1) as f64 / response.len() as f64;
        }
        Cholesky::new(&gram, k).expect("the penalty makes it positive definite").solve(&mut solution);
    }
    solution
}
