//! A control for the graph: random edges in which every gene keeps its numbers of regulators and targets.

use foldhash::HashSet;
use rand::Rng;

use crate::random::Seed;

/// After this many tries an edge, hardly any edge is still in its place.
const SWAPS: usize = 3;

/// Exchanges the targets of random pairs of edges, unless that would make a loop or repeat an edge.
pub(super) fn rewired(edges: &[(u32, u32)], seed: Seed) -> Vec<(u32, u32)> {
    let (mut edges, mut rng) = (edges.to_vec(), seed.rng());
    let mut present: HashSet<(u32, u32)> = edges.iter().copied().collect();
    for first in (0..SWAPS).flat_map(|_| 0..present.len()).collect::<Vec<_>>() {
        let second = rng.random_range(0..edges.len());
        let ((a, b), (c, d)) = (edges[first], edges[second]);
        if a != d && c != b && !present.contains(&(a, d)) && !present.contains(&(c, b)) {
            present.remove(&(a, b));
            present.remove(&(c, d));
            (edges[first], edges[second]) = ((a, d), (c, b));
            present.extend([(a, d), (c, b)]);
        }
    }
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn degrees_stay_and_edges_move() {
        let mut rng = Seed(1).rng();
        let edges: Vec<(u32, u32)> = (0..10_000)
            .filter(|i| i / 100 != i % 100 && rng.random_bool(0.04))
            .map(|i| (i / 100, i % 100))
            .collect();
        let new = rewired(&edges, Seed(2));
        let ends = |edges: &[(u32, u32)]| {
            let (mut sources, mut targets): (Vec<u32>, Vec<u32>) = edges.iter().copied().unzip();
            sources.sort_unstable();
            targets.sort_unstable();
            (sources, targets)
        };
        assert_eq!(ends(&new), ends(&edges));
        assert_eq!(new.iter().filter(|(a, b)| a != b).collect::<HashSet<_>>().len(), edges.len());
        assert!(new.iter().filter(|edge| edges.contains(edge)).count() * 8 < edges.len());
    }
}
