//! How far two rankings or two sets agree.

use super::{descending, dot, rank};

/// Spearman's correlation of two lists without missing values, ties taking their mean rank. NaN if one is constant.
pub fn spearman(first: &[f64], second: &[f64]) -> f64 {
    let (first, second) = (centred_ranks(first), centred_ranks(second));
    dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt()
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = values.to_vec();
    rank(&mut ranks);
    ranks.iter().map(|rank| rank - (values.len() + 1) as f64 / 2.0).collect()
}

/// How many positions are among the `top` greatest of both lists.
pub fn top_overlap(first: &[f64], second: &[f64], top: usize) -> usize {
    let best: Vec<usize> = descending(first).into_iter().take(top).collect();
    descending(second).iter().take(top).filter(|position| best.contains(position)).count()
}

/// Simpson's overlap |A∩B| / min(|A|, |B|) of two sorted sets; 0 if one is empty.
pub fn simpson<T: Ord>(first: &[T], second: &[T]) -> f64 {
    let shared = first.iter().filter(|member| second.binary_search(member).is_ok()).count();
    shared as f64 / first.len().min(second.len()).max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spearman_equals_scipy_with_ties() {
        let reference: serde_json::Value = serde_json::from_str(include_str!("linkage_values.json")).unwrap();
        let (first, second, expected): (Vec<f64>, Vec<f64>, f64) =
            serde_json::from_value(reference["spearman"].clone()).unwrap();
        assert!((spearman(&first, &second) - expected).abs() < 1e-12);
        assert!(spearman(&[1.0, 1.0], &[1.0, 2.0]).is_nan());
    }

    #[test]
    fn overlaps_count_what_is_shared() {
        assert_eq!(top_overlap(&[4.0, 3.0, 2.0, 1.0], &[0.0, 9.0, 8.0, 1.0], 2), 1);
        assert_eq!(simpson(&[1, 2, 3, 4, 5], &[2, 9]), 0.5);
        assert_eq!(simpson(&[2], &[1, 2, 3]), 1.0);
        assert_eq!(simpson(&[], &[1]), 0.0);
    }
}
