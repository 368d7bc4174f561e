//! Whether patients depart from the reference in a group of genes, further than its samples do from each other.
//!
//! Each sample gets the mean of its A² over the genes, a reference sample against the others. The samples are what is
//! tested, so it does not matter how strongly the genes correlate.

use crate::stats::{normal_p, present_mean, rank};
use rayon::prelude::*;

use super::Networks;

/// The reference limits the test's power, so more patients than this only cost time.
const MOST_PATIENTS: usize = 256;

impl Networks {
    /// The one-sided p of Wilcoxon's test, for each group of positions in [`genes`](Self::genes).
    pub fn departure_p(&self, groups: &[&[usize]]) -> Vec<f64> {
        let step = self.patients().len().div_ceil(MOST_PATIENTS);
        let (patients, size) = (self.patients().len().div_ceil(step), self.reference().samples().len());
        let stretch = size as f64 / (size as f64 - 1.0);
        let mut is_member = vec![false; self.genes().len()];
        groups.iter().copied().flatten().for_each(|&gene| is_member[gene] = true);
        let squares = |(gene, is_member): (usize, bool)| {
            let of_patients = self.deviations().row(gene).iter().step_by(step).map(|a| a * a / (1.0 + a * a));
            let of_reference = self.reference().rows().row(gene).iter().map(|unit| stretch * unit * unit);
            if is_member { of_patients.chain(of_reference).map(|x| x as f32).collect() } else { Vec::new() }
        };
        let squares: Vec<Vec<f32>> = is_member.into_par_iter().enumerate().map(squares).collect();
        let p = |group: &&[usize]| {
            let (mut sums, mut counts) = (vec![0.0_f32; patients + size], vec![0.0_f32; patients + size]);
            for &gene in *group {
                for ((sum, count), square) in sums.iter_mut().zip(&mut counts).zip(&squares[gene]) {
                    *sum += square.max(0.0);
                    *count += f32::from(!square.is_nan());
                }
            }
            rank_sum_p(sums.iter().zip(counts).map(|(sum, count)| f64::from(sum / count)).collect(), patients)
        };
        groups.par_iter().map(p).collect()
    }
}

/// The p of the `first` values being greater than the rest, without those that are missing.
fn rank_sum_p(mut values: Vec<f64>, first: usize) -> f64 {
    rank(&mut values);
    let middle = present_mean(&values);
    let centred =
        |ranks: &[f64]| -> Vec<f64> { ranks.iter().filter(|x| !x.is_nan()).map(|x| x - middle).collect() };
    let (chosen, all) = (centred(&values[..first]), centred(&values));
    let (m, n) = (chosen.len() as f64, all.len() as f64);
    let variance = all.iter().map(|x| x * x).sum::<f64>() * m * (n - m) / (n * (n - 1.0));
    match chosen.iter().sum::<f64>() / variance.sqrt() {
        z if z.is_nan() => 1.0,
        z if z > 0.0 => normal_p(z) / 2.0,
        z => 1.0 - normal_p(z) / 2.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rank_sums_equal_rs() {
        // From `validation/compare.R`.
        let mut file: serde_json::Value = serde_json::from_str(include_str!("compare/values.json")).unwrap();
        let genes: Vec<f64> = serde_json::from_value(file["data"]["genes"].take()).unwrap();
        let expected: [f64; 4] = serde_json::from_value(file["rank_sum"]["p"].take()).unwrap();
        for (gene, expected) in genes.chunks(genes.len() / 4).zip(expected) {
            let values = gene.iter().map(|value| value.round_ties_even()).chain([f64::NAN]).collect();
            assert!((rank_sum_p(values, 50) - expected).abs() < 1e-10);
        }
    }
}
