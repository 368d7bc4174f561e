//! DESeq2's Wald test of two groups (Love, Huber and Anders 2014).
//!
//! A count is negative binomial with mean μ = s·exp(xβ) and variance μ + αμ², s being the sample's size factor.
//! Each gene's dispersion α is estimated alone, and then again under a log-normal prior around a trend over all
//! genes. A count with a large Cook's distance is replaced and its gene fitted again where seven samples share
//! its design; where only three to six do, the gene gets no p.
//!
//! Departures from the R package: coefficients and steep peaks of the dispersion are found by Newton's method; with
//! up to three residual degrees of freedom the prior's variance comes from integration, not simulation; and the
//! local trend, used when the parametric one fails, is not locfit's.

mod design;
mod dispersion;
mod glm;
mod outliers;
mod prior;
mod search;
mod size_factors;
#[cfg(test)]
mod tests;

use std::f64::consts::LN_2;

use rayon::prelude::*;

use self::design::Design;
use self::dispersion::Dispersion;
use self::glm::Fit;
use self::outliers::Cooks;
use self::prior::Prior;
use super::{Estimate, Remark};
use crate::Result;
use crate::data::Response;
use crate::stats::normal_p;

/// Fitted means are kept above this, so that a group of zeros has a finite fold change.
const LEAST_MEAN: f64 = 0.5;

/// Tests each gene's whole counts against an outcome of two classes. Effects are log2 fold changes.
pub fn wald_tests(counts: &[Vec<f64>], response: &Response) -> Result<Vec<Estimate>> {
    if counts.is_empty() {
        return Ok(Vec::new());
    }
    let design = Design::new(response, size_factors::of(counts)?)?;
    let alone: Vec<Option<Alone>> = counts.par_iter().map(|counts| Alone::fit(&design, counts)).collect();
    let points: Vec<_> = alone.iter().flatten().map(|gene| (gene.mean, gene.dispersion)).collect();
    let (prior, cooks) = (Prior::fit(&points, design.freedom()), Cooks::new(&design));
    let test = |counts: &[f64], alone: Option<Alone>| {
        let alone = alone.ok_or(Remark::NoCounts)?;
        let (estimate, fit) = alone.test(&design, counts, &prior)?;
        let (replaced, is_flagged) = cooks.judge(counts, alone.mean, &fit);
        let estimate = match replaced {
            None => estimate,
            Some(counts) => {
                let alone = Alone::fit(&design, &counts).ok_or(Remark::NoCounts)?;
                Estimate { remark: Some(Remark::Replaced), ..alone.test(&design, &counts, &prior)?.0 }
            }
        };
        Ok(if is_flagged {
            Estimate { p: f64::NAN, remark: Some(Remark::Outlier), ..estimate }
        } else {
            estimate
        })
    };
    Ok(counts
        .par_iter()
        .zip(alone)
        .map(|(counts, alone)| test(counts, alone).unwrap_or_else(Estimate::none))
        .collect())
}

/// What a gene's own counts say.
struct Alone {
    /// Of the normalised counts.
    mean: f64,
    /// The first fit, whose means both estimates of the dispersion hold fixed.
    coefficients: Vec<f64>,
    dispersion: f64,
}

impl Alone {
    fn fit(design: &Design, counts: &[f64]) -> Option<Self> {
        let normalised = design.normalise(counts);
        let mean = design.sum(&normalised) / counts.len() as f64;
        if mean == 0.0 {
            return None;
        }
        let linear = design.least_squares(&normalised);
        let guess = dispersion::by_moments(design, &normalised, mean, &design.predict(&linear));
        let mut coefficients = glm::start(design, &normalised, &linear);
        if !design.is_saturated() {
            coefficients =
                Fit::find(design, counts, guess, &coefficients).map_or(coefficients, |fit| fit.coefficients);
        }
        let dispersion = Dispersion::new(design, counts, &coefficients).alone(guess);
        Some(Self { mean, coefficients, dispersion })
    }

    fn test(
        &self,
        design: &Design,
        counts: &[f64],
        prior: &Prior,
    ) -> std::result::Result<(Estimate, Fit), Remark> {
        let expected = prior.trend(self.mean);
        let dispersion = if prior.is_outlier(self.dispersion, expected) {
            self.dispersion
        } else {
            Dispersion::new(design, counts, &self.coefficients).shrunk(
                self.dispersion,
                expected,
                prior.variance,
            )
        };
        let fit = Fit::find(design, counts, dispersion, &self.coefficients).ok_or(Remark::NotConverged)?;
        let (effect, error) = fit.group_effect(design);
        let estimate = Estimate {
            effect: effect / LN_2,
            standard_error: error / LN_2,
            statistic: effect / error,
            p: normal_p(effect / error),
            mean: self.mean,
            remark: None,
        };
        Ok((estimate, fit))
    }
}
