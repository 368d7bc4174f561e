use rayon::prelude::*;

use crate::data::{Matrix, pick};
use crate::kernel::correlation::{Scale, UnitRows};
use crate::prep::fill_with_medians;
use crate::{Result, ensure};

/// The standardised reference samples that patients are compared with.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    genes: Vec<String>,
    samples: Vec<String>,
    scales: Vec<Scale>,
    rows: UnitRows,
}

impl Reference {
    /// The fewest samples for which an edge's test exists.
    pub const MIN_SAMPLES: usize = 3;

    /// Learns from genes × reference samples. A missing value takes its gene's median among them.
    pub fn fit(mut normals: Matrix) -> Result<Self> {
        fill_with_medians(&mut normals);
        let (genes, samples, values) = normals.into_parts();
        let (rows, scales) = UnitRows::new(values, samples.len())?;
        Ok(Self { genes, samples, scales, rows })
    }

    /// Takes back a reference from its [`genes`](Self::genes), [`samples`](Self::samples),
    /// [`scales`](Self::scales) and the values of its [`rows`](Self::rows).
    pub fn restore(
        genes: Vec<String>,
        samples: Vec<String>,
        scales: Vec<Scale>,
        rows: Vec<f64>,
    ) -> Result<Self> {
        let rows = UnitRows::restore(rows, samples.len())?;
        ensure!(rows.rows() == genes.len() && scales.len() == genes.len(), "the reference lacks some genes");
        Ok(Self { genes, samples, scales, rows })
    }

    /// The gene ids.
    pub fn genes(&self) -> &[String] {
        &self.genes
    }

    /// The sample ids.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// Each gene's mean m, and the root of its sum of squared deviations S.
    pub fn scales(&self) -> &[Scale] {
        &self.scales
    }

    /// The standardised values, which give the correlation of any two genes.
    pub fn rows(&self) -> &UnitRows {
        &self.rows
    }

    /// One value as it was before standardising, with any missing value filled.
    pub fn value(&self, gene: usize, sample: usize) -> f64 {
        self.scales[gene].mean + self.scales[gene].length * self.rows.row(gene)[sample]
    }

    /// Whether a gene varies among the reference samples. One that does not has no correlation, and so no edge.
    pub fn varies(&self, gene: usize) -> bool {
        self.scales[gene].length > 0.0
    }

    /// The reference of some of the genes, in the given order.
    pub fn select(&self, genes: &[usize]) -> Result<Self> {
        let rows: Vec<&[f64]> = genes.iter().map(|&gene| self.rows.row(gene)).collect();
        Self::restore(
            pick(&self.genes, genes),
            self.samples.clone(),
            pick(&self.scales, genes),
            rows.concat(),
        )
    }

    /// Turns each patient's values of the same genes into deviations a = √(n/(n+1))·(x − m)/√S.
    ///
    /// A deviation is missing where the value is, and throughout a gene that does not vary.
    pub fn apply(&self, mut patients: Matrix) -> Result<Matrix> {
        ensure!(patients.features() == self.genes, "the patients' genes are not those of the reference");
        let (n, width) = (self.samples.len() as f64, patients.samples().len());
        let shrink = (n / (n + 1.0)).sqrt();
        patients.values_mut().par_chunks_mut(width).zip(&self.scales).for_each(|(row, scale)| {
            let factor = if scale.length > 0.0 { shrink / scale.length } else { f64::NAN };
            row.iter_mut().for_each(|value| *value = (*value - scale.mean) * factor);
        });
        Ok(patients)
    }

    /// A deviation in standard deviations of the reference.
    pub fn z_score(&self, deviation: f64) -> f64 {
        let n = self.samples.len() as f64;
        deviation * ((n + 1.0) * (n - 1.0) / n).sqrt()
    }
}
