//! Whether a group of genes, such as a pathway, is closer to the seeds than to random ones.
//!
//! Neighbours rise together, so any seeds put some pathways at the top, and a test that takes genes to be independent
//! finds them. Here a group is compared with itself under each random set. Its statistic is the sum of its members'
//! ln(0.1 / p) where p is below 0.1, the truncated product of their p-values. Under a random set, a gene's p is that
//! set's place among all. A seed, real or random, has the chance of being one as its p.
//!
//! One seed in a tight module lifts as many genes as ten that are spread over a loose pathway. So a group's number of
//! seeds is tested too, and twice the smaller p counts.

use rayon::prelude::*;
use statrs::function::gamma::checked_gamma_lr;

use super::TOP_SHARE;
use crate::stats::permutation_p;

/// The statistics of some groups under each random set.
pub(super) struct GroupNulls<'a> {
    groups: &'a [Vec<usize>],
    nulls: Vec<Vec<f64>>,
    of_seed: f32,
}

impl<'a> GroupNulls<'a> {
    /// `scores` has each gene's score under each set of so many `seeds`, and NaN where it is one of them.
    pub fn new(groups: &'a [Vec<usize>], scores: &[Vec<f64>], seeds: usize) -> Self {
        let of_seed = gene_stats(seeds as f64 / scores.len() as f64);
        let mut is_member = vec![false; scores.len()];
        groups.iter().flatten().for_each(|&gene| is_member[gene] = true);
        let terms: Vec<Vec<(u32, f32)>> = (scores.par_iter().zip(is_member))
            .map(|(scores, is_member)| if is_member { terms(scores, of_seed) } else { Vec::new() })
            .collect();
        let null = |group: &Vec<usize>| {
            let mut sums = vec![0.0; scores[0].len()];
            for &(set, term) in group.iter().flat_map(|&gene| &terms[gene]) {
                sums[set as usize] += f64::from(term);
            }
            sums
        };
        Self { groups, nulls: groups.par_iter().map(null).collect(), of_seed }
    }

    /// Each group's p, given the genes' under the real seeds, and their `probabilities` of being in a random set.
    pub fn p(self, gene_p: &[f64], is_seed: &[bool], probabilities: &[f64]) -> Vec<f64> {
        // Rounded as the null values are, so that equal sums tie.
        let term = |&gene: &usize| if is_seed[gene] { self.of_seed } else { gene_stats(gene_p[gene]) };
        let statistic = |group: &Vec<usize>| group.iter().map(term).map(f64::from).sum();
        let of_scores = permutation_p(&self.groups.iter().map(statistic).collect::<Vec<_>>(), self.nulls);
        let either = |(group, of_scores): (&Vec<usize>, f64)| {
            let seeds = group.iter().filter(|&&gene| is_seed[gene]).count();
            (2.0 * of_scores.min(poisson_p(seeds, group.iter().map(|&gene| probabilities[gene]).sum())))
                .min(1.0)
        };
        self.groups.iter().zip(of_scores).map(either).collect()
    }
}

/// The chance of at least `count`. That of draws without replacement is smaller.
fn poisson_p(count: usize, expected: f64) -> f64 {
    if count == 0 { 1.0 } else { checked_gamma_lr(count as f64, expected).unwrap_or(1.0) }
}

fn gene_stats(p: f64) -> f32 {
    (TOP_SHARE / p.max(f64::MIN_POSITIVE)).ln().max(0.0) as f32
}

/// The sets under which a gene adds to its groups' statistics, and what it adds.
fn terms(scores: &[f64], of_seed: f32) -> Vec<(u32, f32)> {
    let (seeded, mut others): (Vec<_>, Vec<_>) =
        scores.iter().copied().zip(0..).partition(|set| set.0.is_nan());
    let mut terms: Vec<(u32, f32)> = seeded.iter().map(|set| (set.1, of_seed)).collect();
    let (all, descending) = (others.len() as f64, |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0));
    if !others.is_empty() {
        let (top, &mut (cut, _), _) = others.select_nth_unstable_by((TOP_SHARE * all) as usize, descending);
        top.sort_unstable_by(descending);
        let above = top.iter().take_while(|set| set.0 > cut).enumerate();
        terms.extend(above.map(|(place, set)| (set.1, gene_stats((place as f64 + 0.5) / all))));
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn counts_have_rs_poisson_tail() {
        // From `validation/compare.R`.
        let file: serde_json::Value = serde_json::from_str(include_str!("../compare/values.json")).unwrap();
        for (case, count) in [0, 1, 3, 12].into_iter().enumerate() {
            assert!((poisson_p(count, 0.4) / file["poisson"][case].as_f64().unwrap() - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn null_statistics_equal_a_count_of_greater_scores() {
        let mut scores: Vec<Vec<f64>> =
            (0..40).map(|gene| Seed(1).branch("gene", gene).normals(200)).collect();
        scores[1][..20].fill(f64::NAN);
        scores[2].fill(0.0);
        let groups = [vec![0, 1, 2], vec![1, 5, 6, 7]];
        let term = |gene: usize, set: usize| {
            let count =
                |holds: &dyn Fn(f64) -> bool| scores[gene].iter().filter(|&&x| holds(x)).count() as f64;
            let p = (count(&|x| x >= scores[gene][set]) - 0.5) / count(&|x| !x.is_nan());
            (0.1 / if scores[gene][set].is_nan() { 2.0 / 40.0 } else { p }).ln().max(0.0)
        };
        for (group, null) in groups.iter().zip(GroupNulls::new(&groups, &scores, 2).nulls) {
            for (set, sum) in null.into_iter().enumerate() {
                assert!((sum - group.iter().map(|&gene| term(gene, set)).sum::<f64>()).abs() < 1e-5);
            }
        }
    }
}
