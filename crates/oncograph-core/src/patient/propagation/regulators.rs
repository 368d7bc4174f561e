//! Which miRNAs a set of seed genes makes seeds.
//!
//! In the paper, any miRNA that targets a seed. With a large table of targets that is most miRNAs, whatever the seeds
//! are, and genes then score by how many miRNAs they have. So we keep the paper's rule for a miRNA with up to 50
//! targets, and ask of any other that it targets more seeds than chance would give (hypergeometric p < 0.01). The two
//! numbers are the paper's α and its level for correlations.

const FEW_TARGETS: usize = 50;
const LEVEL: f64 = 0.01;

/// How many of `seeds` among `genes` a miRNA with so many `targets` must target. It may be more than there can be.
pub(super) fn seeds_needed(targets: usize, seeds: usize, genes: usize) -> usize {
    if targets <= FEW_TARGETS {
        return 1;
    }
    let (least, most) = ((targets + seeds).saturating_sub(genes), targets.min(seeds));
    // Each count's chance follows from the one before, which is far cheaper than a tail for each count.
    let mut logs = vec![0.0];
    for hits in least..most {
        let (up, down) =
            ((targets - hits) * (seeds - hits), (hits + 1) * (genes + hits + 1 - targets - seeds));
        logs.push(logs[hits - least] + libm::log(up as f64 / down as f64));
    }
    let peak = logs.iter().copied().fold(0.0, f64::max);
    let probabilities: Vec<f64> = logs.iter().map(|log| libm::exp(log - peak)).collect();
    let (limit, mut tail) = (LEVEL * probabilities.iter().sum::<f64>(), 0.0);
    let is_rare = |chance: &&f64| {
        tail += **chance;
        tail < limit
    };
    most + 1 - probabilities.iter().rev().take_while(is_rare).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::enrichment_p;

    #[test]
    fn the_number_needed_is_the_least_significant_one() {
        for (targets, genes) in [(51, 60), (51, 16_000), (900, 16_000), (97, 97)] {
            for seeds in [0, 1, 7, genes / 3, genes - 1] {
                let p = |hits| enrichment_p(hits, targets, seeds, genes);
                let needed = seeds_needed(targets, seeds, genes);
                assert!(p(needed) < LEVEL && p(needed - 1) >= LEVEL, "{targets} {seeds} {genes}");
            }
        }
        assert_eq!(seeds_needed(50, 40, 60), 1);
    }
}
