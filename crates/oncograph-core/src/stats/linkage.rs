//! Hierarchical clustering by complete linkage on Euclidean distances, numbered as SciPy does.

/// Two clusters that become one. Of n leaves, cluster i < n is a leaf and cluster n + k is the result of merge k.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Merge {
    /// The two clusters, the lower number first.
    pub clusters: [usize; 2],
    /// The greatest distance between their leaves.
    pub height: f64,
    /// The number of leaves in both.
    pub size: usize,
}

/// A tree over some points.
#[derive(Debug, Clone, PartialEq)]
pub struct Dendrogram {
    /// From the lowest to the highest.
    pub merges: Vec<Merge>,
    /// The points in an order in which no branches cross.
    pub leaves: Vec<usize>,
}

impl Dendrogram {
    /// Clusters points with finite coordinates.
    pub fn complete(points: &[Vec<f64>]) -> Self {
        let n = points.len();
        if n < 2 {
            return Self { merges: Vec::new(), leaves: (0..n).collect() };
        }
        let distance = |a: usize, b: usize| {
            points[a].iter().zip(&points[b]).map(|(x, y)| (x - y).powi(2)).sum::<f64>().sqrt()
        };
        let mut distances: Vec<f64> = (0..n).flat_map(|a| (a + 1..n).map(move |b| distance(a, b))).collect();
        let merge = |step: &kodama::Step<f64>| Merge {
            clusters: [step.cluster1, step.cluster2],
            height: step.dissimilarity,
            size: step.size,
        };
        let merges: Vec<Merge> =
            kodama::linkage(&mut distances, n, kodama::Method::Complete).steps().iter().map(merge).collect();
        let (mut leaves, mut pending) = (Vec::new(), vec![2 * n - 2]);
        while let Some(cluster) = pending.pop() {
            match cluster.checked_sub(n) {
                Some(merge) => pending.extend(merges[merge].clusters.iter().rev()),
                None => leaves.push(cluster),
            }
        }
        Self { merges, leaves }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merges_and_leaves_equal_scipy() {
        type Case = (Vec<Vec<f64>>, Vec<[f64; 4]>, Vec<usize>);
        let reference: serde_json::Value = serde_json::from_str(include_str!("linkage_values.json")).unwrap();
        let cases: Vec<Case> = serde_json::from_value(reference["linkage"].clone()).unwrap();
        for (points, merges, leaves) in cases {
            let tree = Dendrogram::complete(&points);
            assert_eq!((&tree.leaves, tree.merges.len()), (&leaves, merges.len()));
            for (merge, [left, right, height, size]) in tree.merges.iter().zip(merges) {
                assert_eq!((merge.clusters, merge.size), ([left as usize, right as usize], size as usize));
                assert!((merge.height - height).abs() < 1e-12);
            }
        }
    }

    #[test]
    fn few_or_equal_points_are_all_leaves() {
        for n in 0..6 {
            let mut leaves = Dendrogram::complete(&vec![vec![0.5]; n]).leaves;
            leaves.sort_unstable();
            assert_eq!(leaves, (0..n).collect::<Vec<_>>());
        }
    }
}
