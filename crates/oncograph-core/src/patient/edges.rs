//! One patient's edges.
//!
//! With r the correlation in the n reference samples and r′ that with the patient added,
//! ΔPCC = |r′| − |r| and Z = (r′ − r) / ((1 − r²)/(n − 1)). The first is reconstructed from the text of Lee et al.,
//! and the second follows Liu et al. 2016. Z only sorts edges into classes; [`EdgeTest`] tests them.
//! A patient who is in the reference is compared with its other samples.

use super::calibration::statistic;
use super::{EdgeTest, Method, Networks};
use crate::kernel::edge::{Edge, least_change};

crate::choices! {
    /// How a patient changes an edge.
    pub enum Class {
        /// |Z| < 1.
        Invariant = "invariant",
        /// The correlation changed its sign.
        Reversed = "reversed",
        /// It grew stronger.
        Gained = "gained",
        /// It grew weaker.
        Lost = "lost",
    }
}

/// One edge of one patient. Where the patient lacks either gene, it has no class and its numbers are NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PatientEdge {
    /// The correlation in the reference, without the patient.
    pub r_reference: f64,
    /// The correlation with the patient added to the reference.
    pub r_perturbed: f64,
    /// The method's value of the edge.
    pub weight: f64,
    /// Z.
    pub z: f64,
    /// The calibrated two-sided p-value.
    pub p: f64,
    /// The p-value for Gaussian data, which is never larger.
    pub p_exact: f64,
    /// The class.
    pub class: Option<Class>,
}

impl Networks {
    /// One patient's version of some edges, such as [`edges`](Self::edges).
    pub fn patient_edges(&self, patient: usize, edges: &[Edge], test: &EdgeTest) -> Vec<PatientEdge> {
        let formula = self.coefficients()[patient];
        let others = (self.reference().samples().len() - usize::from(formula.is_member())) as f64;
        let factors = |gene: usize| {
            let deviation = self.deviations().row(gene)[patient];
            let shrink = formula.perturbed.shrink(deviation);
            // A against the samples without the patient.
            let shift = deviation
                * if formula.is_member() { (-formula.perturbed.pull).sqrt() + 0.0 * shrink } else { shrink };
            [deviation, shrink, formula.extra.shrink(deviation), shift]
        };
        let genes: Vec<[f64; 4]> = (0..self.genes().len()).map(factors).collect();
        let scored = edges.iter().map(|&Edge { genes: ends, r, .. }| {
            let [[ai, ci, ei, shift_i], [aj, cj, ej, shift_j]] = ends.map(|gene| genes[gene as usize]);
            let perturbed = formula.perturbed.correlation(r, ai * aj, ci * cj).clamp(-1.0, 1.0);
            let (before, after) =
                if formula.is_member() { (perturbed, r + 0.0 * perturbed) } else { (r, perturbed) };
            let (delta, z) = (after.abs() - before.abs(), (after - before) / least_change(before, others));
            let class = match () {
                () if z.is_nan() => None,
                () if z.abs() < 1.0 => Some(Class::Invariant),
                () if before * after < 0.0 => Some(Class::Reversed),
                () if delta > 0.0 => Some(Class::Gained),
                () => Some(Class::Lost),
            };
            let weight = match self.method() {
                Method::Delta => delta,
                _ => formula.weight(r, perturbed, formula.extra.correlation(r, ai * aj, ei * ej)),
            };
            let (p_exact, p) = test.p(statistic(after, shift_i, shift_j));
            PatientEdge { r_reference: before, r_perturbed: after, weight, z, p, p_exact, class }
        });
        scored.collect()
    }

    /// A patient's distance from a gene's mean in the reference without them, in its standard deviations.
    pub fn z_score(&self, gene: usize, patient: usize) -> f64 {
        let (formula, deviation) = (self.coefficients()[patient], self.deviations().row(gene)[patient]);
        if !formula.is_member() {
            return self.reference().z_score(deviation);
        }
        let n = self.reference().samples().len() as f64;
        deviation
            * formula.perturbed.shrink(deviation)
            * (-formula.perturbed.pull * n * (n - 2.0) / (n - 1.0)).sqrt()
    }
}
