//! limma's moderated t and F (Smyth 2004), with voom's weights for counts and a trend for log values (Law et al. 2014).
//!
//! Each gene gets a linear model of the classes and covariates. Its variance is then drawn towards what all genes
//! suggest, and gains the prior's degrees of freedom. Counts first pass edgeR's `filterByExpr`, get upper-quartile
//! factors, and become log2 counts per million, each weighted by the precision that its fitted count predicts.

mod design;
mod lowess;
mod prior;
mod voom;

use rayon::prelude::*;

use self::design::{Design, Fit};
use self::prior::Prior;
use self::voom::{Libraries, Precision};
use super::{Estimate, Remark};
use crate::data::{Classes, Response};
use crate::stats::{f_p, mean, t_p};

/// Tests each gene's counts, which it turns into log2 counts per million. Effects are log2 fold changes.
pub fn voom(counts: &mut [Vec<f64>], classes: &Classes, response: &Response) -> Vec<Estimate> {
    let Some(design) = Design::new(classes, response) else { return untestable(counts.len()) };
    let (libraries, is_kept) = Libraries::of(counts, &classes.sizes());
    let mut estimates = vec![Estimate::none(Remark::FewCounts); counts.len()];
    let mut genes: Vec<&mut Vec<f64>> =
        counts.iter_mut().zip(&is_kept).filter_map(|(gene, &is_kept)| is_kept.then_some(gene)).collect();
    let first_fit = |gene: &mut &mut Vec<f64>| {
        libraries.to_log_cpm(gene);
        (mean(gene), design.variance(gene))
    };
    let (means, variances): (Vec<f64>, Vec<f64>) = genes.par_iter_mut().map(first_fit).unzip();
    let precision = Precision::new(&libraries, &means, &variances);
    let fit = |gene: &&mut Vec<f64>| design.fit(gene, Some(&precision.weights(&design.fitted(gene))));
    let fits: Vec<Fit> = genes.par_iter().map(fit).collect();
    let kept =
        estimates.iter_mut().zip(&is_kept).filter_map(|(estimate, &is_kept)| is_kept.then_some(estimate));
    kept.zip(moderate(&design, &fits, &means, false)).for_each(|(estimate, found)| *estimate = found);
    estimates
}

/// Tests features that are on a log scale, with a prior variance that depends on their mean.
pub fn trend(
    features: usize,
    values: impl Fn(usize) -> Vec<f64> + Sync,
    classes: &Classes,
    response: &Response,
) -> Vec<Estimate> {
    let Some(design) = Design::new(classes, response) else { return untestable(features) };
    let fit = |feature: usize| {
        let values = values(feature);
        (design.fit(&values, None), mean(&values))
    };
    let (fits, means): (Vec<Fit>, Vec<f64>) = (0..features).into_par_iter().map(fit).unzip();
    moderate(&design, &fits, &means, true)
}

fn untestable(features: usize) -> Vec<Estimate> {
    vec![Estimate::none(Remark::Collinear); features]
}

fn moderate(design: &Design, fits: &[Fit], means: &[f64], has_trend: bool) -> Vec<Estimate> {
    let variances: Vec<f64> = fits.iter().map(|fit| fit.variance).collect();
    let prior = Prior::fit(&variances, design.freedom, has_trend.then_some(means));
    let freedom = (design.freedom + prior.freedom).min(design.freedom * fits.len() as f64);
    let estimate = |(gene, fit): (usize, &Fit)| {
        let sd = prior.posterior(gene, fit.variance, design.freedom).sqrt();
        let t: Vec<f64> =
            fit.effects.iter().zip(&fit.errors).map(|(effect, error)| effect / (error * sd)).collect();
        let (effect, standard_error, statistic, p) = if let [t] = t[..] {
            (fit.effects[0], fit.errors[0] * sd, t, t_p(t, freedom))
        } else {
            let (f, extreme) =
                (design.f(&t), |pick: fn(f64, f64) -> f64| fit.effects.iter().copied().fold(0.0, pick));
            (extreme(f64::max) - extreme(f64::min), f64::NAN, f, f_p(f, t.len() as f64, freedom))
        };
        let remark = p.is_nan().then_some(Remark::Collinear);
        Estimate { effect, standard_error, statistic, p, mean: means[gene], remark }
    };
    fits.par_iter().enumerate().map(estimate).collect()
}
