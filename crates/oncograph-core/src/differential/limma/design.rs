//! The linear model that all genes share, and each gene's weighted fit.
//!
//! A term for each patient is never a column. Taking out each patient's weighted mean gives the same fit, in time that
//! grows with the samples and not with their cube. Without pairs, all samples are one such block: the intercept.

use crate::data::{Classes, Response};
use crate::kernel::elementwise::{map_rows, times};
use crate::kernel::lanes::{sum_of, vectorised};
use crate::kernel::linalg::invert;
use crate::stats::univariate::standardised_covariates;
use crate::stats::{Basis, add_scaled, dot};

pub(super) struct Design {
    /// The samples of each patient, if the model has a term for each.
    pairs: Option<Vec<Vec<usize>>>,
    /// The covariates, then an indicator of each class but the first.
    columns: Vec<Vec<f64>>,
    /// An orthonormal basis of what the blocks leave of them.
    units: Vec<Vec<f64>>,
    contrasts: usize,
    /// The weights of a fit that has none.
    ones: Vec<f64>,
    /// The inverse of the correlation between the classes' coefficients, without weights as limma takes it.
    decorrelation: Vec<f64>,
    /// The residual degrees of freedom.
    pub freedom: f64,
}

/// One gene's fit.
pub(super) struct Fit {
    /// Each class's difference from the first, and its standard error if the variance were 1.
    pub effects: Vec<f64>,
    pub errors: Vec<f64>,
    pub variance: f64,
}

impl Design {
    /// `None` if the covariates leave nothing of the classes, or no replicates.
    pub fn new(classes: &Classes, response: &Response) -> Option<Self> {
        let n = classes.labels.len();
        let covariates = standardised_covariates(response);
        let pairs = modelled_patients(response, &covariates);
        let mut basis = Basis::new(n);
        pairs.iter().flatten().for_each(|samples| _ = basis.add(&indicator(samples, n)));
        let blocks = basis.columns().len();
        let mut columns: Vec<Vec<f64>> =
            covariates.into_iter().filter(|column| basis.add(column).is_some()).collect();
        let adjusted = columns.len();
        let indicators =
            (1..classes.names.len()).map(|class| classes.members(class).into_iter().map(f64::from).collect());
        columns.extend(indicators.filter(|column: &Vec<f64>| basis.add(column).is_some()));
        let (contrasts, freedom) = (columns.len() - adjusted, n as f64 - 1.0 - basis.columns().len() as f64);
        if contrasts == 0 || freedom < 1.0 {
            return None;
        }
        let units = basis.columns()[blocks..].to_vec();
        let mut design =
            Self { pairs, columns, units, contrasts, ones: vec![1.0; n], decorrelation: Vec::new(), freedom };
        let (covariance, p) = (design.covariance(&design.ones).1, design.columns.len());
        let correlation = |j: usize, k: usize| {
            covariance[j * p + k] / (covariance[j * p + j] * covariance[k * p + k]).sqrt()
        };
        design.decorrelation =
            (adjusted..p).flat_map(|j| (adjusted..p).map(move |k| correlation(j, k))).collect();
        invert(&mut design.decorrelation, contrasts);
        Some(design)
    }

    /// What is left of `values` beside the weighted mean of each block.
    fn centred(&self, values: &[f64], weights: &[f64]) -> Vec<f64> {
        let Some(pairs) = &self.pairs else {
            let centre = dot(values, weights)
                / vectorised(
                    #[inline(always)]
                    || sum_of(weights, |weight| weight),
                );
            let [centred] = map_rows(
                [values],
                #[inline(always)]
                move |[value]| [value - centre],
            );
            return centred;
        };
        let mut centred = values.to_vec();
        for samples in pairs {
            let (sum, weight) = samples.iter().fold((0.0, 0.0), |(sum, weight), &sample| {
                (sum + values[sample] * weights[sample], weight + weights[sample])
            });
            samples.iter().for_each(|&sample| centred[sample] -= sum / weight);
        }
        centred
    }

    /// The centred columns times the weights, and the covariance of their coefficients if the variance were 1.
    fn covariance(&self, weights: &[f64]) -> (Vec<Vec<f64>>, Vec<f64>) {
        let weighted: Vec<Vec<f64>> =
            self.columns.iter().map(|column| times(&self.centred(column, weights), weights)).collect();
        let p = weighted.len();
        let mut gram = vec![0.0; p * p];
        for (j, k) in (0..p).flat_map(|j| (0..=j).map(move |k| (j, k))) {
            gram[j * p + k] = dot(&weighted[j], &self.columns[k]);
            gram[k * p + j] = gram[j * p + k];
        }
        invert(&mut gram, p);
        (weighted, gram)
    }

    fn residuals(&self, values: &[f64]) -> Vec<f64> {
        let mut rest = self.centred(values, &self.ones);
        for unit in &self.units {
            let along = dot(&rest, unit);
            vectorised(
                #[inline(always)]
                || add_scaled(&mut rest, -along, unit),
            );
        }
        rest
    }

    /// The residual variance without weights.
    pub fn variance(&self, values: &[f64]) -> f64 {
        let residuals = self.residuals(values);
        dot(&residuals, &residuals) / self.freedom
    }

    /// The fitted values without weights.
    pub fn fitted(&self, values: &[f64]) -> Vec<f64> {
        let [fitted] = map_rows(
            [values, &self.residuals(values)],
            #[inline(always)]
            |[value, rest]| [value - rest],
        );
        fitted
    }

    pub fn fit(&self, values: &[f64], weights: Option<&[f64]>) -> Fit {
        let weights = weights.unwrap_or(&self.ones);
        let ((weighted, covariance), centred) = (self.covariance(weights), self.centred(values, weights));
        let sums: Vec<f64> = weighted.iter().map(|column| dot(column, &centred)).collect();
        let p = sums.len();
        let coefficients: Vec<f64> = covariance.chunks(p).map(|row| dot(row, &sums)).collect();
        let left = dot(&times(&centred, weights), &centred) - dot(&coefficients, &sums);
        Fit {
            effects: coefficients[p - self.contrasts..].to_vec(),
            errors: (p - self.contrasts..p).map(|j| covariance[j * p + j].sqrt()).collect(),
            variance: left.max(0.0) / self.freedom,
        }
    }

    /// The F of the classes, from the t of each against the first.
    pub fn f(&self, t: &[f64]) -> f64 {
        self.decorrelation.chunks(t.len()).zip(t).map(|(row, first)| first * dot(row, t)).sum::<f64>()
            / t.len() as f64
    }
}

fn indicator(samples: &[usize], n: usize) -> Vec<f64> {
    let mut column = vec![0.0; n];
    samples.iter().for_each(|&sample| column[sample] = 1.0);
    column
}

/// The samples of each patient, if the covariates amount to a term for each.
fn modelled_patients(response: &Response, covariates: &[Vec<f64>]) -> Option<Vec<Vec<usize>>> {
    let (patients, n) = (response.by_patient(), response.patients.len());
    if patients.len() == n || patients.len() > covariates.len() + 1 {
        return None;
    }
    let basis = Basis::of(n, covariates);
    patients.iter().all(|samples| basis.direction(&indicator(samples, n)).is_none()).then_some(patients)
}
