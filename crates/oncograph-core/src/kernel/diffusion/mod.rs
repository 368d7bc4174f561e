//! The fixed point of S ← λ·W̄·S + (1 − λ)·D on an undirected graph, for many D at once.
//!
//! W̄ᵢⱼ = Wᵢⱼ / √(dᵢ·dⱼ) has its eigenvalues in [−1, 1], so S = f(W̄)·D with f(x) = (1 − λ)/(1 − λx). We cut off
//! f's Chebyshev series, which at λ = 0.2 gains a digit with each product, where the plain iteration gains 0.7.
//! Its coefficients as a polynomial are all positive, so Horner's rule never subtracts: no score is negative, and
//! tiny ones are not rounding error. The polynomial is fixed, so a column's result does not depend on the others.

mod band;

use std::sync::OnceLock;

use rayon::prelude::*;

use self::band::{Band, ROWS, Row, Tally};
use super::Real;
use super::lanes::vectorised;

/// The share of a score that comes from the neighbours.
pub const LAMBDA: f64 = 0.2;
const BANDS_PER_TASK: usize = 32;

/// How closely a solve comes to the fixed point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Ten products in double precision: the series is within 5·10⁻¹¹ of f.
    Full,
    /// Four products in single precision, within 3·10⁻⁵, at a fifth of the cost. A seed reaches four steps far.
    Rough,
}

impl Precision {
    /// So many columns cost as much as one. They fill two cache lines.
    pub const fn columns(self) -> usize {
        match self {
            Self::Full => 16,
            Self::Rough => 32,
        }
    }

    /// The coefficients, from x⁰ up, of (1 − λ)/√(1 − λ²) · (1 + 2·Σ ρᵏ·Tₖ(x)), where ρ = λ/(1 + √(1 − λ²)).
    fn polynomial(self) -> Vec<f64> {
        let (products, root) = (if self == Self::Full { 10 } else { 4 }, (1.0 - LAMBDA * LAMBDA).sqrt());
        let power = |degree: usize| (0..=products).map(|j| f64::from(j == degree)).collect::<Vec<_>>();
        let (mut before, mut chebyshev, mut sum, mut factor) = (power(0), power(1), power(0), 2.0);
        for _ in 0..products {
            factor *= LAMBDA / (1.0 + root);
            sum.iter_mut().zip(&chebyshev).for_each(|(sum, term)| *sum += factor * term);
            let after = (0..=products)
                .map(|j| if j > 0 { 2.0 * chebyshev[j - 1] } else { 0.0 } - before[j])
                .collect();
            (before, chebyshev) = (chebyshev, after);
        }
        sum.iter().map(|coefficient| coefficient * (1.0 - LAMBDA) / root).collect()
    }
}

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

/// W̄ in bands of rows. Clusters of nodes are stored together, so that successive rows share their neighbours.
#[derive(Debug, Clone)]
pub struct Diffusion {
    node_at: Vec<u32>,
    place_of: Vec<u32>,
    /// The neighbours of each node, by node and not by place.
    starts: Vec<usize>,
    neighbours: Vec<u32>,
    bands: Vec<Band<f64>>,
    rough_bands: OnceLock<Vec<Band<f32>>>,
}

impl Diffusion {
    /// The graph of `links`, each of which is given once.
    pub fn new(nodes: usize, links: &[Link]) -> Self {
        let mut starts = vec![0; nodes + 1];
        links.iter().flat_map(|link| link.nodes).for_each(|node| starts[node as usize + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let order = || {
            let neighbours = by_row(links, &starts, |_, other| other);
            (clustered_order(&starts, &neighbours), neighbours)
        };
        let weigh = || {
            let roots = root_strengths(nodes, links);
            by_row(links, &starts, |link, _| normalised(link, &roots))
        };
        let (((node_at, place_of), neighbours), weights) = rayon::join(order, weigh);
        let row = |place: usize| {
            let span =
                node_at.get(place).map_or(0..0, |&node| starts[node as usize]..starts[node as usize + 1]);
            span.map(|entry| (place_of[neighbours[entry] as usize], weights[entry]))
        };
        let band =
            |tallies: &mut Vec<Tally>, band: usize| Band::new(|index| row(band * ROWS + index), tallies);
        let bands = (0..nodes.div_ceil(ROWS))
            .into_par_iter()
            .map_init(|| vec![Tally::default(); nodes], band)
            .collect();
        Self { node_at, place_of, starts, neighbours, bands, rough_bands: OnceLock::new() }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.node_at.len()
    }

    /// A node's neighbours.
    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        self.neighbours[self.starts[node]..self.starts[node + 1]].iter().map(|&node| node as usize)
    }

    /// S at the first `nodes` nodes, for each D in `columns`.
    pub fn solve(&self, precision: Precision, columns: &[Vec<f64>], nodes: usize) -> Vec<Vec<f64>> {
        let polynomial = precision.polynomial();
        let solve = |block| match precision {
            Precision::Full => {
                self.solve_block::<_, { Precision::Full.columns() }>(&self.bands, &polynomial, block, nodes)
            }
            Precision::Rough => {
                let bands = self.rough_bands.get_or_init(|| self.bands.iter().map(Band::convert).collect());
                self.solve_block::<_, { Precision::Rough.columns() }>(bands, &polynomial, block, nodes)
            }
        };
        columns.chunks(precision.columns()).flat_map(solve).collect()
    }

    fn solve_block<T: Real, const N: usize>(
        &self,
        bands: &[Band<T>],
        polynomial: &[f64],
        columns: &[Vec<f64>],
        nodes: usize,
    ) -> Vec<Vec<f64>> {
        let gather = |place: usize| {
            let mut row = Row::<T, N>::zero();
            if let Some(&node) = self.node_at.get(place) {
                row.0.iter_mut().zip(columns).for_each(|(value, d)| *value = T::nearest(d[node as usize]));
            }
            row
        };
        let start: Vec<_> = (0..bands.len() * ROWS).into_par_iter().map(gather).collect();
        let mut coefficients = polynomial.iter().rev().map(|&coefficient| T::nearest(coefficient));
        let highest = coefficients.next().unwrap_or_default();
        let scaled = |d| {
            vectorised(
                #[inline(always)]
                || Row::zero().plus(highest, d),
            )
        };
        let (mut current, mut next): (Vec<_>, Vec<_>) =
            start.par_iter().map(|d| (scaled(d), Row::zero())).unzip();
        for coefficient in coefficients {
            let tasks = next.as_chunks_mut().0.par_iter_mut().zip(start.as_chunks().0).zip(bands);
            tasks.with_max_len(BANDS_PER_TASK).for_each(|((out, start), band)| {
                vectorised(
                    #[inline(always)]
                    || band.multiply(&current, (coefficient, start), out),
                )
            });
            std::mem::swap(&mut current, &mut next);
        }
        let column = |lane: usize| {
            self.place_of[..nodes].iter().map(|&place| current[place as usize].0[lane].into()).collect()
        };
        (0..columns.len()).into_par_iter().map(column).collect()
    }
}

/// An entry for both ends of every link, given the link and its other end, in rows that begin at `starts`.
fn by_row<T: Copy + Default>(links: &[Link], starts: &[usize], entry: impl Fn(&Link, u32) -> T) -> Vec<T> {
    let (mut free, mut entries) = (starts.to_vec(), vec![T::default(); 2 * links.len()]);
    for link in links {
        let [a, b] = link.nodes;
        for (end, other) in [(a, b), (b, a)] {
            entries[free[end as usize]] = entry(link, other);
            free[end as usize] += 1;
        }
    }
    entries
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

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::Seed;

    #[test]
    fn the_polynomial_is_positive_and_close() {
        for (precision, error) in [(Precision::Full, 5e-11), (Precision::Rough, 3e-5)] {
            let polynomial = precision.polynomial();
            assert!(polynomial.iter().all(|&coefficient| coefficient > 0.0));
            for x in (-50..=50).map(|step| f64::from(step) / 50.0) {
                let value = polynomial.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient);
                assert!((value - (1.0 - LAMBDA) / (1.0 - LAMBDA * x)).abs() < error);
            }
        }
    }

    #[test]
    fn columns_equal_the_plain_iteration_whatever_their_company() {
        for (nodes, density) in [(1, 0.0), (40, 0.03), (300, 0.1), (61, 0.7)] {
            let mut rng = Seed(u64::from(nodes)).rng();
            let mut links: Vec<Link> = (0..nodes)
                .flat_map(|a| (0..a).map(move |b| [a, b]))
                .map(|nodes| Link { nodes, weight: rng.random() })
                .filter(|link| link.weight < density)
                .collect();
            let columns: Vec<Vec<f64>> =
                (0..35).map(|_| (0..nodes).map(|_| rng.random()).collect()).collect();
            let diffusion = Diffusion::new(nodes as usize, &links);
            let [solved, rough] = [Precision::Full, Precision::Rough].map(|precision| {
                let solve = |columns| diffusion.solve(precision, columns, nodes as usize);
                let all = solve(&columns);
                assert_eq!(solve(&columns[5..6])[0], all[5]);
                all
            });
            assert!(solved.concat().iter().zip(rough.concat()).all(|(a, b)| (a - b).abs() < 5e-5));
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
