//! The form that the weights of SSN, LIONESS, SWEET and BONOBO share.
//!
//! Giving a patient the pull g on the reference turns a correlation r into
//!
//! ```text
//! r(g) = (r + g·aᵢ·aⱼ)·cᵢ·cⱼ      c = 1/√(1 + g·a²)
//! ```
//!
//! A pull of 1 adds the patient, and one of −(n + 1)/(n − 1) takes one of the n samples out.

/// A gene that keeps less than this share of its variation without a sample is constant without it.
const LEAST_VARIATION: f64 = 1e-9;

/// `scale · r(pull)`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Term {
    /// Its share in the weight.
    pub scale: f64,
    /// The patient's pull g.
    pub pull: f64,
}

impl Term {
    /// The factor c of a deviation; NaN if that is, or if the pull leaves the gene constant.
    #[inline(always)]
    pub fn shrink(self, deviation: f64) -> f64 {
        if self.keeps(deviation) { 1.0 / (1.0 + self.pull * deviation * deviation).sqrt() } else { f64::NAN }
    }

    /// Whether a gene with this deviation is known, and still varies under the pull.
    #[inline(always)]
    pub fn keeps(self, deviation: f64) -> bool {
        1.0 + self.pull * deviation * deviation >= LEAST_VARIATION
    }

    /// r(g) from the products of two genes' deviations and of their factors c.
    #[inline(always)]
    pub fn correlation(self, r: f64, deviations: f64, shrinks: f64) -> f64 {
        (r + self.pull * deviations) * shrinks
    }
}

/// One patient's weight of any edge: `base · r` plus two terms.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EdgeCoefficients {
    /// The share of the reference's correlation.
    pub base: f64,
    /// The patient added, or taken out if they are in the reference. Classes and tests come from this term.
    pub perturbed: Term,
    /// Any other pull that the method needs.
    pub extra: Term,
}

impl EdgeCoefficients {
    /// Whether the patient is one of the reference's samples.
    #[inline(always)]
    pub fn is_member(&self) -> bool {
        self.perturbed.pull < 0.0
    }

    /// The weight, from r and the correlations of the two terms.
    #[inline(always)]
    pub fn weight(&self, r: f64, perturbed: f64, extra: f64) -> f64 {
        self.base * r + self.perturbed.scale * perturbed + self.extra.scale * extra
    }
}
