//! Whether patients and a reference look measured in the same way.
//!
//! Disease moves some genes up and others down, and spreads the patients out. Another batch, platform or scale
//! moves the typical gene, or moves most genes [alike in every patient](super::shift).

use super::shift::is_uniform;
use crate::data::Matrix;
use crate::kernel::correlation::Scale;
use crate::stats::{mean, median, variance};

/// Fewer genes may be a panel that was chosen for differing.
const FEWEST_GENES: usize = 50;
/// Fewer patients do not show how much they vary.
const FEWEST_PATIENTS: usize = 10;
/// Natural logarithms against log2 give 1.44.
const MOST_STRETCH: f64 = 1.4;
/// Genes' levels alone are steadier, since tumours vary more than normal tissue around the same levels.
const MOST_LEVEL_STRETCH: f64 = 1.35;
const MOST_SHIFT: f64 = 0.5;

/// What gives another batch away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BatchSign {
    /// The typical gene has another level.
    Level,
    /// Most genes have moved, by the same amount in every patient.
    Uniform,
}

/// How the patients differ from the reference over all genes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Mismatch {
    /// The median over genes of the patients' mean less the reference's.
    pub shift: f64,
    /// The median size of that difference, in units of √(the two variances' sum); NaN with few patients.
    pub separation: f64,
    /// The standard deviation of the patients' values over genes and samples, divided by the reference's.
    pub stretch: f64,
    /// The same for the genes' means alone; NaN with few patients.
    level_stretch: f64,
    /// Whether, on either side, genes differ in level more than they vary, as they do in expression.
    has_levels: bool,
    /// Whether the genes have been centred in the reference, and not with the patients.
    is_centred: bool,
    is_uniform: bool,
}

impl Mismatch {
    /// Compares the rows of `patients` with their `scales` in a reference of `size` samples, if they are enough.
    pub fn of(patients: &Matrix, scales: &[Scale], size: usize) -> Option<Self> {
        let moments = |(gene, scale): (usize, &Scale)| {
            let known: Vec<f64> = patients.row(gene).iter().copied().filter(|x| !x.is_nan()).collect();
            let of_patients = [mean(&known), if known.len() > 1 { variance(&known) } else { 0.0 }];
            (!known.is_empty())
                .then_some([of_patients, [scale.mean, scale.length.powi(2) / (size as f64 - 1.0)]])
        };
        let genes: Vec<[[f64; 2]; 2]> = scales.iter().enumerate().filter_map(moments).collect();
        let column =
            |side: usize, moment: usize| genes.iter().map(|gene| gene[side][moment]).collect::<Vec<_>>();
        let [of_patients, other] = [0, 1].map(|side| (variance(&column(side, 0)), mean(&column(side, 1))));
        let apart = genes.iter().map(|[of_patients, other]| {
            (of_patients[0] - other[0]).abs() / (of_patients[1] + other[1]).sqrt()
        });
        (genes.len() >= FEWEST_GENES).then(|| Self {
            shift: median(genes.iter().map(|[of_patients, other]| of_patients[0] - other[0])),
            separation: if patients.samples().len() < FEWEST_PATIENTS { f64::NAN } else { median(apart) },
            stretch: ((of_patients.0 + of_patients.1) / (other.0 + other.1)).sqrt(),
            level_stretch: if patients.samples().len() < FEWEST_PATIENTS {
                f64::NAN
            } else {
                (of_patients.0 / other.0).sqrt()
            },
            has_levels: [of_patients, other].iter().any(|(between, within)| *between > 2.0 * within),
            is_centred: median(column(1, 0).iter().map(|level| level.abs())) < 1e-3 * other.1.sqrt(),
            is_uniform: is_uniform(patients, scales, size),
        })
    }

    /// Whether the two are on different scales, such as log2 and log10 or z-scores.
    pub fn is_other_scale(&self) -> bool {
        let exceeds = |stretch: f64, most: f64| stretch.max(stretch.recip()) > most;
        self.is_centred
            || self.has_levels
                && (exceeds(self.stretch, MOST_STRETCH) || exceeds(self.level_stretch, MOST_LEVEL_STRETCH))
    }

    /// Why the reference looks like another batch or platform, if it does.
    pub fn batch_sign(&self) -> Option<BatchSign> {
        let level = (self.shift.abs() > MOST_SHIFT).then_some(BatchSign::Level);
        level.or(self.is_uniform.then_some(BatchSign::Uniform))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patient::Reference;
    use crate::random::Seed;

    #[test]
    fn natural_logarithms_of_varied_tumours_are_another_scale() {
        let names = |count: usize| (0..count).map(|number| number.to_string()).collect();
        let cohort = |seed: u64, spread: f64, factor: f64| {
            let (levels, noise) = (Seed(1).normals(200), Seed(seed).normals(200 * 30));
            let value = |at: usize| factor * (8.0 + 2.0 * levels[at / 30] + spread * noise[at]);
            Matrix::new(names(200), names(30), (0..200 * 30).map(value).collect()).unwrap()
        };
        let reference = Reference::fit(cohort(2, 0.5, 1.0)).unwrap();
        let judge =
            |factor| Mismatch::of(&cohort(3, 1.1, factor), reference.scales(), 30).unwrap().is_other_scale();
        assert!(judge(std::f64::consts::LN_2) && !judge(1.0));
    }
}
