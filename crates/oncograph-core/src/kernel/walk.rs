//! A random walk with restart on a directed graph, for one or many start vectors at once.
//!
//! [`Direction::Upstream`] is the walk of the authors' program. With in(u) the in-degree, restart g and a
//! ground node G that is linked both ways to all N nodes and to itself:
//!
//! ```text
//! w(v) ← g·w₀(v) + (1−g)·[ Σ_{v→u} w(u)/(in(u)+1) + w(G)/(N+1) ]
//! w(G) ←           (1−g)·[ Σ_u     w(u)/(in(u)+1) + w(G)/(N+1) ]
//! ```
//!
//! G is dropped at the end without rescaling.

use super::lanes::{Lanes, vectorised};

/// The walk stops when the weights change by less than this in all.
const TOLERANCE: f64 = 1e-10;

crate::choices! {
    /// Which way weight flows.
    pub enum Direction {
        /// Against the arrows, with a ground node, so that regulators gather the weight of their targets.
        Upstream = "upstream",
        /// Along the arrows, as the paper's text has it. A dead end restarts.
        Literal = "literal",
    }
}

/// A graph prepared for walking.
#[derive(Debug, Clone)]
pub struct Walk {
    direction: Direction,
    /// Node v draws on `donors[offsets[v]..offsets[v + 1]]`.
    offsets: Vec<usize>,
    donors: Vec<u32>,
    /// The part of a node's weight that each of its receivers gets.
    shares: Vec<f64>,
    /// The part that goes to the ground node, or back to the start.
    spills: Vec<f64>,
}

impl Walk {
    /// Prepares distinct edges between `nodes` nodes.
    pub fn new(nodes: usize, edges: &[(u32, u32)], direction: Direction) -> Self {
        let flows = || {
            edges
                .iter()
                .map(|&(from, to)| if direction == Direction::Upstream { (to, from) } else { (from, to) })
        };
        let (mut offsets, mut receivers) = (vec![0; nodes + 1], vec![0.0; nodes]);
        for (donor, receiver) in flows() {
            offsets[receiver as usize + 1] += 1;
            receivers[donor as usize] += 1.0;
        }
        (0..nodes).for_each(|node| offsets[node + 1] += offsets[node]);
        let (mut next, mut donors) = (offsets.clone(), vec![0; edges.len()]);
        for (donor, receiver) in flows() {
            donors[next[receiver as usize]] = donor;
            next[receiver as usize] += 1;
        }
        let divide = |&receivers: &f64| match direction {
            Direction::Upstream => (1.0 / (receivers + 1.0), 1.0 / (receivers + 1.0)),
            Direction::Literal if receivers == 0.0 => (0.0, 1.0),
            Direction::Literal => (1.0 / receivers, 0.0),
        };
        let (shares, spills) = receivers.iter().map(divide).unzip();
        Self { direction, offsets, donors, shares, spills }
    }

    /// The steady weights for `N` start vectors. `restart` must be above 0 and at most 1.
    pub fn solve<const N: usize>(&self, start: &[Lanes<N>], restart: f64) -> Vec<Lanes<N>> {
        self.solve_within(start, restart, TOLERANCE)
    }

    /// The same, until the weights change by less than `tolerance` in all.
    pub fn solve_within<const N: usize>(
        &self,
        start: &[Lanes<N>],
        restart: f64,
        tolerance: f64,
    ) -> Vec<Lanes<N>> {
        let (mut weights, mut given, mut ground) = (start.to_vec(), start.to_vec(), Lanes::ZERO);
        vectorised(
            #[inline(always)]
            || {
                while self
                    .step(start, restart, &mut weights, &mut given, &mut ground)
                    .0
                    .iter()
                    .any(|&change| change >= tolerance)
                {}
            },
        );
        weights
    }

    /// One round; returns the L1 change.
    #[inline(always)]
    fn step<const N: usize>(
        &self,
        start: &[Lanes<N>],
        restart: f64,
        weights: &mut [Lanes<N>],
        given: &mut [Lanes<N>],
        ground: &mut Lanes<N>,
    ) -> Lanes<N> {
        let onward = 1.0 - restart;
        let mut spilled = Lanes::ZERO;
        for (node, &weight) in weights.iter().enumerate() {
            given[node] = weight * self.shares[node];
            spilled.add_scaled(self.spills[node], weight);
        }
        let from_ground = *ground * (1.0 / (weights.len() + 1) as f64);
        let (new_ground, restarting) = match self.direction {
            Direction::Upstream => ((spilled + from_ground) * onward, Lanes([restart; N])),
            Direction::Literal => (Lanes::ZERO, spilled * onward + restart),
        };
        let mut change = (new_ground - *ground).map(f64::abs);
        *ground = new_ground;
        for (node, weight) in weights.iter_mut().enumerate() {
            let mut drawn = from_ground;
            for &donor in &self.donors[self.offsets[node]..self.offsets[node + 1]] {
                drawn += given[donor as usize];
            }
            let new = start[node] * restarting + drawn * onward;
            change += (new - *weight).map(f64::abs);
            *weight = new;
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use faer::linalg::solvers::Solve;
    use rand::Rng;

    use super::*;
    use crate::random::Seed;

    /// Solves (I − (1−g)·Tᵀ)·w = g·w₀ for the transition matrix T, ground node last.
    fn dense(edges: &[(u32, u32)], start: &[f64], restart: f64, direction: Direction) -> Vec<f64> {
        let n = start.len();
        let mut moves = Mat::<f64>::zeros(n + 1, n + 1);
        for &(from, to) in edges {
            let (from, to) = (from as usize, to as usize);
            moves[if direction == Direction::Upstream { (to, from) } else { (from, to) }] = 1.0;
        }
        for node in 0..=n {
            if direction == Direction::Upstream {
                (moves[(node, n)], moves[(n, node)]) = (1.0, 1.0);
            } else if (0..n).all(|to| moves[(node, to)] == 0.0) {
                (0..n).for_each(|to| moves[(node, to)] = start[to]);
            }
        }
        let total = |from: usize| (0..=n).map(|to| moves[(from, to)]).sum::<f64>();
        let system = Mat::from_fn(n + 1, n + 1, |to, from| {
            f64::from(to == from) - (1.0 - restart) * moves[(from, to)] / total(from)
        });
        let solution = system
            .partial_piv_lu()
            .solve(Mat::from_fn(n + 1, 1, |node, _| restart * start.get(node).unwrap_or(&0.0)));
        (0..n).map(|node| solution[(node, 0)]).collect()
    }

    #[test]
    fn equals_a_dense_solve() {
        for case in 0..24 {
            let mut rng = Seed(case).rng();
            let nodes = rng.random_range(1..40);
            let edges: Vec<(u32, u32)> = (0..nodes * nodes)
                .filter(|_| rng.random_bool(0.08))
                .map(|i| (i / nodes, i % nodes))
                .collect();
            let raw: Vec<Lanes<3>> = (0..nodes).map(|_| Lanes::from_fn(|_| rng.random())).collect();
            let total = raw.iter().fold(Lanes::ZERO, |sum, &lanes| sum + lanes);
            let start: Vec<Lanes<3>> =
                raw.iter().map(|lanes| lanes.zip(total, |value, total| value / total)).collect();
            let (direction, restart) = (
                [Direction::Upstream, Direction::Literal][case as usize % 2],
                [0.7, 0.3, 1.0][case as usize % 3],
            );
            let fast = Walk::new(nodes as usize, &edges, direction).solve(&start, restart);
            for lane in 0..3 {
                let exact = dense(
                    &edges,
                    &start.iter().map(|lanes| lanes.0[lane]).collect::<Vec<_>>(),
                    restart,
                    direction,
                );
                assert!(
                    fast.iter().zip(exact).all(|(fast, exact)| (fast.0[lane] - exact).abs() < 1e-9),
                    "case {case}"
                );
            }
        }
    }

    #[test]
    fn on_a_chain_weight_flows_to_the_regulator_unless_the_walk_is_literal() {
        let from_b = |direction| {
            Walk::new(3, &[(0, 1), (1, 2)], direction).solve(&[0.0, 1.0, 0.0].map(|w| Lanes([w])), 0.7)
        };
        let (upstream, literal) = (from_b(Direction::Upstream), from_b(Direction::Literal));
        assert!(upstream[0].0[0] > 5.0 * upstream[2].0[0]);
        assert!(literal[0].0[0] == 0.0 && literal[2].0[0] > 0.2);
    }
}
