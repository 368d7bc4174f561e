//! Lloyd's k-means from k-means++ seeds, on points with one coordinate in each lane.

use rand::Rng;

use crate::kernel::lanes::{LANES, Lanes, sum_of, vectorised};

const MOST_ROUNDS: usize = 100;

pub(super) struct Points {
    rows: Vec<Lanes>,
    /// Sixteen points at a time, coordinate by coordinate.
    blocks: Vec<[Lanes; LANES]>,
    squares: Vec<f64>,
}

/// Centres, and the sum of squares of the points around them.
pub(super) struct Partition {
    pub centres: Vec<Lanes>,
    pub within: f64,
}

impl Points {
    pub fn new(rows: Vec<Lanes>) -> Self {
        let block = |points: &[Lanes]| {
            std::array::from_fn(|axis| Lanes::from_fn(|k| points.get(k).map_or(0.0, |point| point.0[axis])))
        };
        Self {
            blocks: rows.chunks(LANES).map(block).collect(),
            squares: rows.iter().map(square).collect(),
            rows,
        }
    }

    pub fn rows(&self) -> &[Lanes] {
        &self.rows
    }

    /// Each point's nearest centre.
    pub fn nearest(&self, centres: &[Lanes]) -> Vec<u8> {
        let mut labels = vec![0; self.blocks.len() * LANES];
        self.assign(centres, &mut labels, &mut vec![0.0; self.blocks.len() * LANES]);
        labels.truncate(self.rows.len());
        labels
    }

    /// Fits `k` centres.
    pub fn kmeans(&self, k: usize, rng: &mut impl Rng) -> Partition {
        let (points, padded) = (self.rows.len(), self.blocks.len() * LANES);
        let (mut labels, mut closeness) = (vec![0; padded], vec![0.0; padded]);
        let distances = |closeness: &[f64]| -> Vec<f64> {
            self.squares
                .iter()
                .zip(closeness)
                .map(|(square, product)| (square - 2.0 * product).max(0.0))
                .collect()
        };
        let mut centres = vec![self.rows[rng.random_range(0..points)]];
        let mut least = vec![f64::INFINITY; points];
        while centres.len() < k {
            self.assign(&centres[centres.len() - 1..], &mut labels, &mut closeness);
            least
                .iter_mut()
                .zip(distances(&closeness))
                .for_each(|(least, distance)| *least = least.min(distance));
            let mut left = rng.random::<f64>() * sum_of(&least, |distance| distance);
            let drawn = least.iter().position(|distance| {
                left -= distance;
                left < 0.0
            });
            centres.push(self.rows[drawn.unwrap_or(0)]);
        }
        // All start in a cluster that does not exist, and only those that move are added up again.
        let (mut totals, mut before) = (vec![(Lanes::ZERO, 0.0_f64); k + 1], vec![k as u8; labels.len()]);
        for _ in 0..MOST_ROUNDS {
            self.assign(&centres, &mut labels, &mut closeness);
            let mut has_moved = false;
            let blocks = labels
                .as_chunks::<LANES>()
                .0
                .iter()
                .zip(before.as_chunks::<LANES>().0)
                .zip((0..).step_by(LANES));
            let changed = blocks
                .filter(|((now, then), _)| now != then)
                .flat_map(|(_, first)| first..points.min(first + LANES));
            for i in changed.filter(|&i| labels[i] != before[i]) {
                let (from, to) = (usize::from(before[i]), usize::from(labels[i]));
                totals[from] = (totals[from].0 - self.rows[i], totals[from].1 - 1.0);
                totals[to] = (totals[to].0 + self.rows[i], totals[to].1 + 1.0);
                has_moved = true;
            }
            before.copy_from_slice(&labels);
            if !has_moved {
                break;
            }
            for (centre, &(sum, size)) in centres.iter_mut().zip(&totals).filter(|(_, total)| total.1 > 0.0) {
                *centre = sum * size.recip();
            }
        }
        Partition { centres, within: sum_of(&distances(&closeness), |distance| distance) }
    }

    /// The share of the centred points' sum of squares that lies between the clusters.
    pub fn explained(&self, labels: &[usize], k: usize) -> f64 {
        let mut totals = vec![(Lanes::ZERO, 0.0_f64); k];
        for (&point, &label) in self.rows.iter().zip(labels) {
            totals[label] = (totals[label].0 + point, totals[label].1 + 1.0);
        }
        let between: f64 = totals.iter().map(|(sum, size)| square(sum) / size.max(1.0)).sum();
        between / self.squares.iter().sum::<f64>()
    }

    /// Each point's nearest centre c, which is that of the greatest closeness x·c − c·c/2.
    fn assign(&self, centres: &[Lanes], labels: &mut [u8], closeness: &mut [f64]) {
        let offsets: Vec<f64> = centres.iter().map(|centre| -0.5 * square(centre)).collect();
        let outputs = labels.as_chunks_mut::<LANES>().0.iter_mut().zip(closeness.as_chunks_mut::<LANES>().0);
        vectorised(
            #[inline(always)]
            || {
                for (block, (labels, closeness)) in self.blocks.iter().zip(outputs) {
                    let (mut best, mut nearest) = ([f64::NEG_INFINITY; LANES], [0_u64; LANES]);
                    for ((centre, &offset), number) in centres.iter().zip(&offsets).zip(0..) {
                        let mut closeness_to = Lanes::ZERO + offset;
                        for (&factor, &coordinates) in centre.0.iter().zip(block) {
                            closeness_to.add_scaled(factor, coordinates);
                        }
                        for lane in 0..LANES {
                            let is_nearer = closeness_to.0[lane] > best[lane];
                            nearest[lane] = if is_nearer { number } else { nearest[lane] };
                            best[lane] = if is_nearer { closeness_to.0[lane] } else { best[lane] };
                        }
                    }
                    (*labels, *closeness) = (nearest.map(|number| number as u8), best);
                }
            },
        );
    }
}

fn square(point: &Lanes) -> f64 {
    point.0.iter().map(|x| x * x).sum()
}
