//! One patient's edges.
//!
//! With r the correlation in the n reference samples and r′ that with the patient added,
//! ΔPCC = |r′| − |r| and Z = (r′ − r) / ((1 − r²)/(n − 1)). The first is reconstructed from the text of Lee et al.,
//! and the second follows Liu et al. 2016. Z only sorts edges into classes; [`ExactTest`] tests them.

use super::networks::ROUNDING;
use super::{ExactTest, Networks};
use crate::kernel::edge::factors;

/// How a patient changes an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// |Z| < 1.
    Invariant,
    /// The correlation changed its sign.
    Reversed,
    /// It grew stronger.
    Gained,
    /// It grew weaker.
    Lost,
}

impl Class {
    /// All classes, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::Invariant, Self::Reversed, Self::Gained, Self::Lost];

    /// The name that results use.
    pub fn name(self) -> &'static str {
        ["invariant", "reversed", "gained", "lost"][self as usize]
    }
}

/// One edge of one patient. Where the patient lacks either gene, it has no class and its numbers are NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PatientEdge {
    /// The correlation with the patient added to the reference.
    pub r_perturbed: f64,
    /// ΔPCC.
    pub delta: f64,
    /// Z.
    pub z: f64,
    /// The exact two-sided p-value.
    pub p: f64,
    /// The class.
    pub class: Option<Class>,
}

impl Networks {
    /// The test for this reference.
    pub fn exact_test(&self) -> ExactTest {
        ExactTest::new(self.reference().samples().len())
    }

    /// One patient's version of each of the [`edges`](Self::edges).
    pub fn patient_edges(&self, patient: usize, test: &ExactTest) -> Vec<PatientEdge> {
        let genes: Vec<(f64, f64)> =
            (0..self.genes().len()).map(|gene| factors(self.deviations().row(gene)[patient])).collect();
        let scored = self.edges().iter().map(|edge| {
            let [(ci, ai), (cj, aj)] = edge.genes.map(|gene| genes[gene as usize]);
            let r_perturbed = (edge.r * (ci * cj) + ai * aj).clamp(-1.0, 1.0);
            let (delta, z) = (r_perturbed.abs() - edge.r.abs(), (r_perturbed - edge.r) / edge.least_change);
            let class = match () {
                () if z.is_nan() => None,
                () if z.abs() < 1.0 => Some(Class::Invariant),
                () if edge.r * r_perturbed < 0.0 => Some(Class::Reversed),
                () if delta > 0.0 => Some(Class::Gained),
                () => Some(Class::Lost),
            };
            let unexplained = 1.0 - r_perturbed * r_perturbed;
            let p = if unexplained < ROUNDING && z.abs() < 1.0 {
                // Two genes on one line, and the patient on it too: Q is 0/0, and nothing has changed.
                1.0
            } else {
                test.p((2.0 * ai * aj - r_perturbed * (ai * ai + aj * aj)) / unexplained)
            };
            PatientEdge { r_perturbed, delta, z, p, class }
        });
        scored.collect()
    }
}
