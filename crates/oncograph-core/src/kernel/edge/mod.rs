//! The edge kernel: every edge of every patient, reduced to totals for each edge and degrees for each gene.
//!
//! A patient's deviation a in a gene gives c = 1/√(1 + a²) and A = a·c, and an edge of reference correlation r
//! becomes r′ = r·cᵢ·cⱼ + Aᵢ·Aⱼ. A [`EdgeCoefficients`] extends that to the other methods. A list of edges goes through
//! [`sweep`] or [`sweep_weights`] in double precision, and all pairs through [`dense`] in single precision.

mod changes;
mod coefficients;
pub mod dense;
mod tiles;
mod weights;

pub use self::coefficients::{EdgeCoefficients, Term};
use crate::{Observer, Result};

/// Changes of a correlation below this are rounding error. It keeps Z finite where |r| = 1.
pub const ROUNDING: f64 = 1e-12;

/// Two genes and their correlation in the reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Edge {
    /// The rows of the two genes.
    pub genes: [u32; 2],
    /// The correlation.
    pub r: f64,
    /// The least |r′ − r| that counts as a change; above 0.
    pub least_change: f64,
}

/// One edge over the patients who have both of its genes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    /// The sum of the weights, which for the paper's method are |r′| − |r|.
    pub delta: f64,
    /// Patients in whom it changed, kept its sign and grew.
    pub gained: u32,
    /// Patients in whom it changed, kept its sign and shrank.
    pub lost: u32,
    /// Patients in whom it changed its sign.
    pub reversed: u32,
}

/// A deviation's factors c and A.
#[inline(always)]
pub fn factors(deviation: f64) -> (f64, f64) {
    let shrink = 1.0 / (1.0 + deviation * deviation).sqrt();
    (shrink, deviation * shrink)
}

/// The change of a correlation `r` over `samples` samples at which |Z| = 1.
#[inline(always)]
pub fn least_change(r: f64, samples: f64) -> f64 {
    ((1.0 - r * r) / (samples - 1.0)).max(ROUNDING)
}

/// One bit for each missing value, or no bits if none is missing.
pub(crate) fn missing_bits<T: Copy + Into<f64>>(values: &[T]) -> Vec<u64> {
    let bits = |part: &[T]| part.iter().fold(0, |word, &value| word << 1 | u64::from(value.into().is_nan()));
    let words: Vec<u64> = values.chunks(64).map(bits).collect();
    if words.iter().any(|&word| word != 0) { words } else { Vec::new() }
}

/// The number of patients who lack either of two genes, from their [`missing_bits`].
#[inline]
pub(crate) fn either_missing(a: &[u64], b: &[u64]) -> u32 {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    long.iter().enumerate().map(|(k, word)| (word | short.get(k).unwrap_or(&0)).count_ones()).sum()
}

/// Each edge's totals, and for each gene and patient the number of edges that changed.
///
/// `deviations` is genes × `patients`, as are the degrees; where a deviation is NaN, so is the degree.
pub fn sweep(
    edges: &[Edge],
    deviations: &[f64],
    patients: usize,
    observer: &dyn Observer,
) -> Result<(Vec<Totals>, Vec<f64>)> {
    changes::check_links(edges, deviations.len() / patients)?;
    tiles::sweep(edges, deviations, patients, |_| changes::Changes, observer)
}

/// Like [`sweep`], with each patient's weights made by their formula, against a reference of `samples` samples.
/// A degree is the sum of the absolute weights.
pub fn sweep_weights(
    edges: &[Edge],
    deviations: &[f64],
    coefficients: &[EdgeCoefficients],
    samples: usize,
    observer: &dyn Observer,
) -> Result<(Vec<Totals>, Vec<f64>)> {
    let scorer = |first: usize| weights::Weights::new(&coefficients[first..], samples);
    tiles::sweep(edges, deviations, coefficients.len(), scorer, observer)
}
