//! What a network is learned from.

use crate::data::{Matrix, pick};
use crate::kernel::correlation::UnitRows;
use crate::kernel::diffusion::Link;
use crate::prep::{Filter, fill_with_medians};
use crate::{Result, ensure};

/// One kind of measurement.
#[derive(Debug, Clone)]
pub struct Layer<'a> {
    /// Its name in messages.
    pub name: String,
    /// Its values, on a log scale.
    pub values: &'a Matrix,
    /// The rows that may become nodes.
    pub rows: Vec<usize>,
    /// The gene number of each of `rows`, none of them twice; `None` if they are miRNAs.
    pub genes: Option<Vec<u32>>,
    /// For each sample of the cohort, its column.
    pub columns: Vec<Option<usize>>,
    /// Which rows are usable.
    pub filter: Filter,
}

/// The layers of a cohort, and prior knowledge in their numbers.
#[derive(Debug, Clone)]
pub struct Omics<'a> {
    /// Gene layers and at most one of miRNAs. The first is a gene layer, whose nodes hold the genes' scores.
    pub layers: Vec<Layer<'a>>,
    /// Protein interactions between gene numbers, with scores in [0, 1]. Of repeats, the highest score counts.
    pub interactions: Vec<Link>,
    /// Distinct pairs of a position in the miRNA layer's `rows` and the number of a gene that it targets.
    pub targets: Vec<(u32, u32)>,
}

/// The rows of a layer that are usable in the training samples, and the numbers of their nodes.
pub(super) struct Nodes<'a> {
    pub layer: &'a Layer<'a>,
    /// Positions in the layer's `rows`.
    pub kept: Vec<usize>,
    pub first: usize,
    /// By gene number, or for miRNAs by position in the layer's `rows`: the position in `kept`.
    positions: Vec<Option<u32>>,
}

impl<'a> Nodes<'a> {
    pub fn new(layer: &'a Layer, training: &[usize], first: usize) -> Result<Self> {
        let (name, columns) = (&layer.name, layer.columns_of(training));
        ensure!(
            columns.len() >= 3,
            "correlations need at least 3 patients, and {name} has {}; leave that layer out",
            columns.len()
        );
        let verdicts = layer.filter.apply(layer.values, &columns);
        let kept: Vec<usize> = (0..layer.rows.len()).filter(|&i| verdicts[layer.rows[i]].is_none()).collect();
        ensure!(
            !kept.is_empty(),
            "no feature of {name} varies and is measured in enough patients; leave it out"
        );
        let numbers = || kept.iter().map(|&i| layer.genes.as_ref().map_or(i, |genes| genes[i] as usize));
        let mut positions = vec![None; numbers().max().map_or(0, |last| last + 1)];
        numbers().zip(0..).for_each(|(number, position)| positions[number] = Some(position));
        Ok(Self { layer, kept, first, positions })
    }

    /// The position among these nodes of a gene or a miRNA.
    pub fn position(&self, number: u32) -> Option<u32> {
        self.positions.get(number as usize).copied().flatten()
    }

    /// The nodes' ids, and their standardised values in those of `samples` that the layer has.
    pub fn unit_rows(&self, samples: &[usize]) -> Result<(Vec<String>, UnitRows)> {
        let rows = pick(&self.layer.rows, &self.kept);
        let mut matrix = self.layer.values.select(&rows, &self.layer.columns_of(samples));
        fill_with_medians(&mut matrix);
        // A row with no value at all in these samples becomes constant, and so explains nothing.
        matrix.values_mut().iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
        let (ids, samples, values) = matrix.into_parts();
        Ok((ids, UnitRows::new(values, samples.len())?.0))
    }
}

impl Layer<'_> {
    fn columns_of(&self, samples: &[usize]) -> Vec<usize> {
        samples.iter().filter_map(|&sample| self.columns[sample]).collect()
    }
}
