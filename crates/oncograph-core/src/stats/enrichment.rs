//! Over-representation of a set among chosen items: the hypergeometric upper tail (Fisher's one-sided test).

use statrs::function::factorial::ln_binomial;

/// The chance that `chosen` items, drawn at random from `all`, include at least `hits` of a set of `size`.
pub fn enrichment_p(hits: usize, size: usize, chosen: usize, all: usize) -> f64 {
    if hits <= (size + chosen).saturating_sub(all) {
        return 1.0;
    }
    let ways = |n: usize, k: usize| ln_binomial(n as u64, k as u64);
    let exactly = |k: usize| (ways(size, k) + ways(all - size, chosen - k) - ways(all, chosen)).exp();
    (hits..=size.min(chosen)).map(exactly).sum::<f64>().min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::benjamini_hochberg;

    #[test]
    fn p_and_q_equal_scipys() {
        // From `validation/classifier.py`.
        let mut file: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/reference/classifier.json")).unwrap();
        let cases: Vec<([usize; 4], f64, f64)> = serde_json::from_value(file["enrichment"].take()).unwrap();
        let p: Vec<f64> = cases
            .iter()
            .map(|&([hits, size, chosen, all], ..)| enrichment_p(hits, size, chosen, all))
            .collect();
        assert!(cases.len() > 5);
        for ((case, p), q) in cases.iter().zip(&p).zip(benjamini_hochberg(&p)) {
            assert!((p / case.1 - 1.0).abs() < 1e-8 && (q / case.2 - 1.0).abs() < 1e-8, "{case:?}: {p}, {q}");
        }
    }
}
