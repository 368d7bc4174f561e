//! What a patient's edge weighs. With r the reference's correlation and r′ that with the patient added, and with
//! N patients of whom q is scored:
//!
//! ```text
//! delta    |r′| − |r|                                          Lee et al. 2020
//! SSN      r′ − r                                              Liu et al. 2016
//! LIONESS  N·(r_all − r_without_q) + r_without_q               Kuijjer et al. 2019
//! SWEET    r_all + 0.1·N·w·(r_with_q_twice − r_all)            Chen et al. 2023
//! BONOBO   δ·u·uᵀ + (1 − δ)·C, scaled to a correlation         Saha et al. 2024
//! ```
//!
//! w = (s − min s + 0.01)/(max s − min s + 0.01), s being a sample's mean correlation with the others over all
//! genes. u is q less the mean of all, C the covariance without q, and δ = 1/(3 + 2·mean(√Cᵢᵢ)/var(Cᵢᵢ)) over all
//! genes. The last three take the patients as their reference, and a new patient as if added to them alone. The
//! papers' own tests of edges are not used.

use rayon::prelude::*;

use super::Reference;
use crate::data::Matrix;
use crate::kernel::correlation::UnitRows;
use crate::kernel::edge::{EdgeCoefficients, Term};
use crate::kernel::linalg::dot;
use crate::stats::{add_scaled, mean};
use crate::{Result, ensure};

/// SWEET's balance between the cohort and the patient.
const BALANCE: f64 = 0.1;
/// It keeps SWEET's least typical sample from weighing nothing.
const LEAST_LIKENESS: f64 = 0.01;

crate::choices! {
    /// What an edge's weight is.
    pub enum Method {
        /// The change in |r| when the patient is added to the normals (Lee et al. 2020)
        Delta = "delta",
        /// The signed change in r (Liu et al. 2016)
        Ssn = "ssn",
        /// The patient's share of the cohort's r; needs no normals (Kuijjer et al. 2019)
        Lioness = "lioness",
        /// The cohort's r, moved by counting the patient twice; needs no normals (Chen et al. 2023)
        Sweet = "sweet",
        /// A Bayesian estimate of the patient's own r; needs no normals (Saha et al. 2024)
        Bonobo = "bonobo",
    }
}

impl Method {
    /// The name that messages use.
    pub fn title(self) -> &'static str {
        ["ΔPCC", "SSN", "LIONESS", "SWEET", "BONOBO"][self as usize]
    }

    /// Whether the reference is normal samples, and not the patients themselves.
    pub fn needs_normals(self) -> bool {
        matches!(self, Self::Delta | Self::Ssn)
    }

    /// Whether a patient's formula depends on all genes, with or without an edge.
    pub fn needs_all_genes(self) -> bool {
        matches!(self, Self::Sweet | Self::Bonobo)
    }

    /// The coefficients of the reference's own samples, each against the others.
    pub fn member_coefficients(self, reference: &Reference) -> Result<Vec<EdgeCoefficients>> {
        let size = reference.samples().len();
        let least = Reference::MIN_SAMPLES + 1;
        ensure!(!self.needs_normals(), "{} scores no sample of its own reference", self.title());
        ensure!(size >= least, "{} needs at least {least} patients, and there are {size}", self.title());
        let n = size as f64;
        let left_out = Term { scale: 0.0, pull: -(n + 1.0) / (n - 1.0) };
        let bonobo = |sample: usize| {
            let without = |gene: usize| 1.0 - n / (n - 1.0) * reference.rows().row(gene)[sample].powi(2);
            let pull = bonobo_odds(reference, n - 2.0, without) * (n + 1.0) / n + left_out.pull;
            EdgeCoefficients { base: 0.0, perturbed: left_out, extra: Term { scale: 1.0, pull } }
        };
        Ok(match self {
            Self::Sweet => {
                let likeness =
                    Likeness::new(reference)?.sums.iter().map(|sum| sum / (n - 1.0)).collect::<Vec<_>>();
                let formula = |&similarity: &f64| {
                    let scale = sweet_scale(similarity, &likeness);
                    EdgeCoefficients {
                        base: 1.0 - scale,
                        perturbed: left_out,
                        extra: Term { scale, pull: 1.0 },
                    }
                };
                likeness.iter().map(formula).collect()
            }
            Self::Bonobo => (0..size).into_par_iter().map(bonobo).collect(),
            _ => vec![
                EdgeCoefficients {
                    base: n,
                    perturbed: Term { scale: 1.0 - n, ..left_out },
                    extra: Term::default()
                };
                size
            ],
        })
    }

    /// The coefficients of patients outside the reference. Their rows are its genes, if the method
    /// [needs all](Self::needs_all_genes); there a missing value takes the reference's mean.
    pub fn new_coefficients(self, reference: &Reference, patients: &Matrix) -> Result<Vec<EdgeCoefficients>> {
        let (n, count) = (reference.samples().len() as f64, patients.samples().len());
        let added = |scale: f64| Term { scale, pull: 1.0 };
        let plain = |base, scale| {
            vec![EdgeCoefficients { base, perturbed: added(scale), extra: Term::default() }; count]
        };
        Ok(match self {
            Self::Delta | Self::Ssn => plain(-1.0, 1.0),
            Self::Lioness => plain(-n, n + 1.0),
            Self::Bonobo => {
                let pull = bonobo_odds(reference, n - 1.0, |_| 1.0) * n / (n + 1.0);
                vec![
                    EdgeCoefficients { base: 0.0, perturbed: added(0.0), extra: Term { scale: 1.0, pull } };
                    count
                ]
            }
            Self::Sweet => {
                ensure!(
                    patients.features() == reference.genes(),
                    "the patients' genes are not those of the reference"
                );
                let cohort = Likeness::new(reference)?;
                let value = |gene: usize, patient: usize| {
                    Some(patients.row(gene)[patient])
                        .filter(|x| !x.is_nan())
                        .unwrap_or(reference.scales()[gene].mean)
                };
                let profiles = profiles(reference.genes().len(), count, value)?;
                let formula = |patient: usize| {
                    let with = |sample: usize| dot(cohort.profiles.row(sample), profiles.row(patient));
                    let correlations: Vec<f64> = (0..cohort.sums.len()).map(with).collect();
                    let (similarity, others) = (mean(&correlations), cohort.sums.iter().zip(&correlations));
                    let likeness: Vec<f64> =
                        others.map(|(sum, r)| (sum + r) / n).chain([similarity]).collect();
                    let scale = sweet_scale(similarity, &likeness);
                    let twice = Term { scale, pull: 2.0 * (n + 1.0) / (n + 2.0) };
                    EdgeCoefficients { base: 0.0, perturbed: added(1.0 - scale), extra: twice }
                };
                (0..count).into_par_iter().map(formula).collect()
            }
        })
    }
}

/// How alike the reference's samples are over all genes.
struct Likeness {
    profiles: UnitRows,
    /// Each sample's correlations with the others, added up.
    sums: Vec<f64>,
}

impl Likeness {
    fn new(reference: &Reference) -> Result<Self> {
        let (genes, samples) = (reference.genes().len(), reference.samples().len());
        let profiles = profiles(genes, samples, |gene, sample| reference.value(gene, sample))?;
        let mut total = vec![0.0; genes];
        (0..samples).for_each(|sample| add_scaled(&mut total, 1.0, profiles.row(sample)));
        let sum = |sample| dot(profiles.row(sample), &total) - profiles.correlation(sample, sample);
        Ok(Self { sums: (0..samples).map(sum).collect(), profiles })
    }
}

/// Samples × genes, standardised.
fn profiles(genes: usize, samples: usize, value: impl Fn(usize, usize) -> f64 + Sync) -> Result<UnitRows> {
    ensure!(genes >= 3, "SWEET compares samples over at least 3 usable genes, and there are {genes}");
    let values = (0..genes * samples).into_par_iter().map(|cell| value(cell % genes, cell / genes)).collect();
    Ok(UnitRows::new(values, genes)?.0)
}

/// 0.1·N·w.
fn sweet_scale(similarity: f64, likeness: &[f64]) -> f64 {
    let (least, most) =
        likeness.iter().fold((similarity, similarity), |(least, most), &s| (least.min(s), most.max(s)));
    BALANCE * likeness.len() as f64 * (similarity - least + LEAST_LIKENESS) / (most - least + LEAST_LIKENESS)
}

/// `freedom`·δ/(1 − δ), where each gene keeps a share of the reference's sum of squares.
fn bonobo_odds(reference: &Reference, freedom: f64, kept: impl Fn(usize) -> f64) -> f64 {
    let scales = reference.scales().iter().enumerate();
    let variances: Vec<f64> =
        scales.map(|(gene, scale)| scale.length.powi(2) * kept(gene).max(0.0) / freedom).collect();
    let centre = mean(&variances);
    let roots: f64 = variances.iter().map(|variance| variance.sqrt()).sum();
    let squares: f64 = variances.iter().map(|variance| (variance - centre).powi(2)).sum();
    freedom / (2.0 + 2.0 * roots / squares)
}
