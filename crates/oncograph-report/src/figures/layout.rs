//! Places a graph's nodes, the same way on every machine.
//!
//! Each connected part minimises stress, Σ (|xᵢ − xⱼ| − dᵢⱼ)² / dᵢⱼ² with d the length of the shortest path, by
//! stochastic gradient descent (Zheng, Pawar and Goodman 2019). The parts are then packed, the largest first.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SWEEPS: usize = 30;
/// The least distance between two nodes; a lone edge has length 1.
const CLEARANCE: f64 = 0.9;
/// The cells of the packing grid in one unit of length.
const CELLS: f64 = 4.0;

/// Positions in a box from the origin to `size`, in units of the shortest edge.
pub struct Layout {
    pub points: Vec<[f64; 2]>,
    pub size: [f64; 2],
}

impl Layout {
    /// Time grows with the cube of the largest part, so callers cap their graphs at some hundred nodes.
    pub fn of(nodes: usize, edges: &[[usize; 2]]) -> Self {
        let mut neighbours = vec![Vec::new(); nodes];
        for &[a, b] in edges.iter().filter(|[a, b]| a != b) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        let parts = connected_parts(&neighbours);
        let drawn: Vec<Self> = parts.iter().map(|part| Self::of_part(part, &neighbours)).collect();
        let cells = |length: f64| (length * CELLS).ceil() as usize;
        let area: f64 = drawn.iter().map(|part| part.size[0] * part.size[1]).sum();
        let width = drawn.iter().map(|part| part.size[0]).fold((1.3 * area).sqrt(), f64::max);
        let mut skyline = vec![0.0; cells(width)];
        let mut whole = Self { points: vec![[0.0; 2]; nodes], size: [0.0; 2] };
        for (part, drawing) in parts.iter().zip(drawn) {
            let span = cells(drawing.size[0]);
            let tops = skyline.windows(span).map(|below| below.iter().copied().fold(0.0, f64::max));
            let (cell, y) = tops.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            skyline[cell..cell + span].fill(y + drawing.size[1]);
            let x = cell as f64 / CELLS;
            for (&node, point) in part.iter().zip(drawing.points) {
                whole.points[node] = [x + point[0], y + point[1]];
            }
            whole.size = [whole.size[0].max(x + drawing.size[0]), whole.size[1].max(y + drawing.size[1])];
        }
        whole
    }

    fn of_part(part: &[usize], neighbours: &[Vec<usize>]) -> Self {
        let (n, distances) = (part.len(), path_lengths(part, neighbours));
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut points: Vec<[f64; 2]> = (0..n).map(|_| [random.random(), random.random()]).collect();
        let mut pairs: Vec<(usize, usize, f64)> = (0..n)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| (a, b, distances[a * n + b]))
            .collect();
        pairs.shuffle(&mut random);
        let first = pairs.iter().map(|pair| pair.2 * pair.2).fold(1.0, f64::max);
        for sweep in 0..SWEEPS {
            let step = first * libm::pow(0.05 / first, sweep as f64 / (SWEEPS - 1) as f64);
            for &(a, b, length) in &pairs {
                move_towards(&mut points, [a, b], length, (step / (length * length)).min(1.0));
            }
            pairs.reverse();
        }
        for _ in 0..SWEEPS {
            for &(a, b, _) in &pairs {
                let [x, y] = [0, 1].map(|axis| points[a][axis] - points[b][axis]);
                if x * x + y * y < CLEARANCE * CLEARANCE {
                    move_towards(&mut points, [a, b], CLEARANCE, 1.0);
                }
            }
        }
        Self::boxed(points)
    }

    /// Lays the points' long axis flat, and leaves a margin around them.
    fn boxed(mut points: Vec<[f64; 2]>) -> Self {
        let mean =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64);
        let moment =
            |a: usize, b: usize| points.iter().map(|p| (p[a] - mean[a]) * (p[b] - mean[b])).sum::<f64>();
        let (sin, cos) = libm::sincos(0.5 * libm::atan2(2.0 * moment(0, 1), moment(0, 0) - moment(1, 1)));
        points.iter_mut().for_each(|p| *p = [cos * p[0] + sin * p[1], cos * p[1] - sin * p[0]]);
        let size = [0, 1].map(|axis| {
            let least = points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min);
            points.iter_mut().for_each(|point| point[axis] += 0.7 - least);
            points.iter().map(|point| point[axis]).fold(0.0, f64::max) + 0.7
        });
        Self { points, size }
    }
}

/// Moves two points a share of the way to being `length` apart.
fn move_towards(points: &mut [[f64; 2]], [a, b]: [usize; 2], length: f64, share: f64) {
    let apart = [0, 1].map(|axis| points[a][axis] - points[b][axis]);
    let distance = (apart[0] * apart[0] + apart[1] * apart[1]).sqrt().max(1e-9);
    let factor = 0.5 * share * (distance - length) / distance;
    for axis in 0..2 {
        points[a][axis] -= factor * apart[axis];
        points[b][axis] += factor * apart[axis];
    }
}

/// From the largest to the smallest, each with its nodes ascending.
fn connected_parts(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let (mut parts, mut seen) = (Vec::new(), vec![false; neighbours.len()]);
    for start in 0..neighbours.len() {
        let (mut part, mut pending) = (Vec::new(), vec![start]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                part.push(node);
                pending.extend(&neighbours[node]);
            }
        }
        part.sort_unstable();
        parts.extend((!part.is_empty()).then_some(part));
    }
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    parts
}

/// Floyd and Warshall's shortest paths. Edges at hubs are longer, which leaves room for their neighbours.
fn path_lengths(part: &[usize], neighbours: &[Vec<usize>]) -> Vec<f64> {
    let n = part.len();
    let mut lengths = vec![f64::INFINITY; n * n];
    for (a, &node) in part.iter().enumerate() {
        for &other in &neighbours[node] {
            let edges = (neighbours[node].len() + neighbours[other].len() - 1) as f64;
            lengths[a * n + part.partition_point(|&node| node < other)] = 0.5 + 0.5 * edges.sqrt();
        }
    }
    for via in 0..n {
        let onward = lengths[via * n..][..n].to_vec();
        for row in lengths.chunks_mut(n) {
            let first = row[via];
            for (length, rest) in row.iter_mut().zip(&onward) {
                *length = if first + rest < *length { first + rest } else { *length };
            }
        }
    }
    lengths
}
