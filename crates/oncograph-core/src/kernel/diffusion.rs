//! The fixed point of S ← λ·W̄·S + (1 − λ)·D on an undirected graph, for many D at once.
//!
//! W̄ᵢⱼ = Wᵢⱼ / √(dᵢ·dⱼ) has its eigenvalues in [−1, 1], so S = f(W̄)·D with f(x) = (1 − λ)/(1 − λx). We cut off
//! f's Chebyshev series, which at λ = 0.2 gains a digit with each product, where the plain iteration gains 0.7.
//! Its coefficients as a polynomial are all positive, so Horner's rule never subtracts: no score is negative, and
//! tiny ones are not rounding error. The polynomial is fixed, so a column's result does not depend on the others.

use rayon::prelude::*;

use super::lanes::{LANES, Lanes, vectorised};

/// The share of a score that comes from the neighbours.
pub const LAMBDA: f64 = 0.2;
/// The series is then within 5·10⁻¹¹ of f.
const PRODUCTS: usize = 10;
const ROWS_PER_TASK: usize = 256;

/// An undirected edge with a positive weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// Its two different nodes.
    pub nodes: [u32; 2],
    /// Its weight.
    pub weight: f64,
}

/// Divides each weight by the root of the product of its two nodes' total weights.
pub fn normalise(nodes: usize, links: &mut [Link]) {
    let roots = root_strengths(nodes, links);
    links.par_iter_mut().for_each(|link| link.weight = normalised(link, &roots));
}

fn root_strengths(nodes: usize, links: &[Link]) -> Vec<f64> {
    let mut sums = vec![0.0_f64; nodes];
    links.iter().for_each(|link| link.nodes.iter().for_each(|&node| sums[node as usize] += link.weight));
    sums.into_iter().map(f64::sqrt).collect()
}

fn normalised(link: &Link, roots: &[f64]) -> f64 {
    link.weight / (roots[link.nodes[0] as usize] * roots[link.nodes[1] as usize])
}

/// One node's values in a block of columns, on whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row(Lanes);

/// W̄ by rows. Clusters of nodes are stored together, so that successive rows find their neighbours in the cache.
#[derive(Debug, Clone)]
pub struct Diffusion {
    node_at: Vec<u32>,
    place_of: Vec<u32>,
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    weights: Vec<f64>,
}

impl Diffusion {
    /// The graph of `links`, each of which is given once.
    pub fn new(nodes: usize, links: &[Link]) -> Self {
        let roots = root_strengths(nodes, links);
        let same: Vec<u32> = (0..nodes as u32).collect();
        let (starts, neighbours) = by_row(links, &same, |_, other| other);
        let (node_at, place_of) = clustered_order(&starts, &neighbours);
        drop(neighbours);
        let ((starts, neighbours), (_, weights)) = rayon::join(
            || by_row(links, &place_of, |_, other| other),
            || by_row(links, &place_of, |link, _| normalised(link, &roots)),
        );
        Self { node_at, place_of, starts, neighbours, weights }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.node_at.len()
    }

    /// A node's neighbours.
    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        let place = self.place_of[node] as usize;
        let places = &self.neighbours[self.starts[place]..self.starts[place + 1]];
        places.iter().map(|&place| self.node_at[place as usize] as usize)
    }

    /// S for each D in `columns`. [`LANES`] columns cost as much as one.
    pub fn solve(&self, columns: &[Vec<f64>]) -> Vec<Vec<f64>> {
        columns.chunks(LANES).flat_map(|block| self.solve_block(block)).collect()
    }

    fn solve_block(&self, columns: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let gather = |&node: &u32| Lanes::from_fn(|lane| columns.get(lane).map_or(0.0, |d| d[node as usize]));
        let start: Vec<Lanes> = self.node_at.par_iter().map(gather).collect();
        let coefficients = polynomial();
        let mut current: Vec<Row> = start.par_iter().map(|&d| Row(d * coefficients[PRODUCTS])).collect();
        let mut next = current.clone();
        for &coefficient in coefficients[..PRODUCTS].iter().rev() {
            next.par_chunks_mut(ROWS_PER_TASK).with_max_len(1).enumerate().for_each(|(task, rows)| {
                vectorised(
                    #[inline(always)]
                    || {
                        for (place, row) in (task * ROWS_PER_TASK..).zip(rows) {
                            row.0 = self.row_product(place, &current) + start[place] * coefficient;
                        }
                    },
                )
            });
            std::mem::swap(&mut current, &mut next);
        }
        let column =
            |lane: usize| self.place_of.iter().map(|&place| current[place as usize].0.0[lane]).collect();
        (0..columns.len()).into_par_iter().map(column).collect()
    }

    #[inline(always)]
    fn row_product(&self, place: usize, values: &[Row]) -> Lanes {
        let span = self.starts[place]..self.starts[place + 1];
        let (neighbours, odd_neighbour) = self.neighbours[span.clone()].as_chunks::<2>();
        let (weights, odd_weight) = self.weights[span].as_chunks::<2>();
        // Two sums, so that an addition need not wait for the one before.
        let (mut first, mut second) = (Lanes::ZERO, Lanes::ZERO);
        for (neighbours, weights) in neighbours.iter().zip(weights) {
            first.add_scaled(weights[0], values[neighbours[0] as usize].0);
            second.add_scaled(weights[1], values[neighbours[1] as usize].0);
        }
        if let ([neighbour], [weight]) = (odd_neighbour, odd_weight) {
            first.add_scaled(*weight, values[*neighbour as usize].0);
        }
        first + second
    }
}

/// Where each row starts, and an entry for both ends of every link, given the link and its other end's place.
fn by_row<T: Copy + Default>(
    links: &[Link],
    place_of: &[u32],
    entry: impl Fn(&Link, u32) -> T,
) -> (Vec<usize>, Vec<T>) {
    let places = |link: &Link| link.nodes.map(|node| place_of[node as usize]);
    let mut starts = vec![0; place_of.len() + 1];
    links.iter().flat_map(places).for_each(|place| starts[place as usize + 1] += 1);
    (0..place_of.len()).for_each(|place| starts[place + 1] += starts[place]);
    let (mut free, mut entries) = (starts.clone(), vec![T::default(); 2 * links.len()]);
    for link in links {
        let [a, b] = places(link);
        for (own, other) in [(a, b), (b, a)] {
            entries[free[own as usize]] = entry(link, other);
            free[own as usize] += 1;
        }
    }
    (starts, entries)
}

/// The nodes in the order of their visits, and each node's place in it. A visit takes a node's neighbours together,
/// and goes on from the latest of them, which keeps a dense cluster in one piece.
fn clustered_order(starts: &[usize], neighbours: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let nodes = starts.len() - 1;
    let (mut node_at, mut place_of) = (Vec::with_capacity(nodes), vec![u32::MAX; nodes]);
    let mut waiting: Vec<u32> = (0..nodes as u32).rev().collect();
    while let Some(node) = waiting.pop() {
        for &found in [node].iter().chain(&neighbours[starts[node as usize]..starts[node as usize + 1]]) {
            if place_of[found as usize] == u32::MAX {
                place_of[found as usize] = node_at.len() as u32;
                node_at.push(found);
                waiting.push(found);
            }
        }
    }
    (node_at, place_of)
}

/// The coefficients, from x⁰ up, of (1 − λ)/√(1 − λ²) · (1 + 2·Σ ρᵏ·Tₖ(x)), where ρ = λ/(1 + √(1 − λ²)).
fn polynomial() -> [f64; PRODUCTS + 1] {
    let root = (1.0 - LAMBDA * LAMBDA).sqrt();
    let power = |degree: usize| std::array::from_fn(|j| f64::from(j == degree));
    let (mut before, mut chebyshev, mut sum): ([f64; PRODUCTS + 1], _, _) = (power(0), power(1), power(0));
    let mut factor = 2.0;
    for _ in 0..PRODUCTS {
        factor *= LAMBDA / (1.0 + root);
        sum.iter_mut().zip(chebyshev).for_each(|(sum, term)| *sum += factor * term);
        let after = std::array::from_fn(|j| if j > 0 { 2.0 * chebyshev[j - 1] } else { 0.0 } - before[j]);
        (before, chebyshev) = (chebyshev, after);
    }
    sum.map(|coefficient| coefficient * (1.0 - LAMBDA) / root)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::Seed;

    #[test]
    fn the_polynomial_is_positive_and_close() {
        assert!(polynomial().iter().all(|&coefficient| coefficient > 0.0));
        for x in (-50..=50).map(|step| f64::from(step) / 50.0) {
            let value = polynomial().iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient);
            assert!((value - (1.0 - LAMBDA) / (1.0 - LAMBDA * x)).abs() < 5e-11);
        }
    }

    #[test]
    fn columns_equal_the_plain_iteration_whatever_their_company() {
        for (nodes, density) in [(1, 0.0), (40, 0.03), (300, 0.1)] {
            let mut rng = Seed(u64::from(nodes)).rng();
            let mut links: Vec<Link> = (0..nodes)
                .flat_map(|a| (0..a).map(move |b| [a, b]))
                .map(|nodes| Link { nodes, weight: rng.random() })
                .filter(|link| link.weight < density)
                .collect();
            let columns: Vec<Vec<f64>> =
                (0..19).map(|_| (0..nodes).map(|_| rng.random()).collect()).collect();
            let diffusion = Diffusion::new(nodes as usize, &links);
            let solved = diffusion.solve(&columns);
            assert_eq!(diffusion.solve(&columns[5..6])[0], solved[5]);
            normalise(nodes as usize, &mut links);
            for (start, fast) in columns.iter().zip(&solved) {
                let plain = (0..25).fold(start.clone(), |scores, _| {
                    let mut next: Vec<f64> = start.iter().map(|d| (1.0 - LAMBDA) * d).collect();
                    for &Link { nodes: [a, b], weight } in &links {
                        next[a as usize] += LAMBDA * weight * scores[b as usize];
                        next[b as usize] += LAMBDA * weight * scores[a as usize];
                    }
                    next
                });
                assert!(plain.iter().zip(fast).all(|(a, b)| (a - b).abs() < 1e-10));
            }
        }
    }
}
