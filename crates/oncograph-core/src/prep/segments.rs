//! Copy-number segments to genes: a gene's value is the mean of the segments that overlap it, each weighted by the
//! number of bases that it shares with the gene. Without any, the value is missing.

use rayon::prelude::*;

use crate::Result;
use crate::data::{Matrix, pick};

/// One thread fills this many rows at a time.
const GENES_PER_BLOCK: usize = 64;

/// A stretch of a chromosome, both ends included. X is 23 and Y is 24.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Span {
    pub chromosome: u8,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Its ends on a line along which the chromosomes follow one another.
    fn ends(self) -> (u64, u64) {
        let base = u64::from(self.chromosome) << 32;
        (base + u64::from(self.start), base + u64::from(self.end))
    }
}

/// The segmented copy number of several samples.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Segments {
    /// The sample ids.
    pub samples: Vec<String>,
    /// For each sample, its segments with their values, in any order.
    pub of_sample: Vec<Vec<(Span, f64)>>,
}

struct Piece {
    start: u64,
    end: u64,
    /// The furthest end so far. Unlike the ends, it ascends even where segments overlap.
    reach: u64,
    value: f64,
}

impl Segments {
    /// Genes × the chosen samples, in the order of the genome. Genes that no sample covers are left out.
    pub fn to_genes(&self, genes: &[(String, Span)], samples: &[usize]) -> Result<Matrix> {
        let mut genes: Vec<_> = genes.iter().map(|(id, span)| (span.ends(), id)).collect();
        genes.sort_unstable();
        let tracks: Vec<_> = samples.par_iter().map(|&sample| track(&self.of_sample[sample])).collect();
        let width = samples.len().max(1);
        let mut values = vec![0.0; genes.len() * samples.len()];
        let blocks = values.par_chunks_mut(GENES_PER_BLOCK * width).zip(genes.par_chunks(GENES_PER_BLOCK));
        blocks.for_each(|(block, genes)| {
            for (column, track) in tracks.iter().enumerate() {
                let mut rest = &track[track.partition_point(|piece| piece.reach < genes[0].0.0)..];
                for (row, &((start, end), _)) in genes.iter().enumerate() {
                    rest = &rest[rest.iter().take_while(|piece| piece.reach < start).count()..];
                    block[row * width + column] = weighted_mean(rest, start, end);
                }
            }
        });
        let ids = genes.into_iter().map(|(_, id)| id.clone()).collect();
        let matrix = Matrix::new(ids, pick(&self.samples, samples), values)?;
        let is_covered = |&row: &usize| matrix.row(row).iter().any(|value| !value.is_nan());
        let covered: Vec<usize> = (0..matrix.features().len()).filter(is_covered).collect();
        Ok(matrix.into_selected(&covered, &(0..samples.len()).collect::<Vec<_>>()))
    }
}

fn track(segments: &[(Span, f64)]) -> Vec<Piece> {
    let mut sorted: Vec<_> = segments.iter().filter(|(_, value)| !value.is_nan()).collect();
    sorted.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut reach = 0;
    let piece = |&(span, value): &(Span, f64)| {
        let (start, end) = span.ends();
        reach = end.max(reach);
        Piece { start, end, reach, value }
    };
    sorted.into_iter().map(piece).collect()
}

/// Measured from the first value, so that a gene inside one segment has exactly that segment's value.
#[inline]
fn weighted_mean(pieces: &[Piece], start: u64, end: u64) -> f64 {
    let mut overlapping =
        pieces.iter().take_while(|piece| piece.start <= end).filter(|piece| piece.end >= start);
    let Some(first) = overlapping.next() else { return f64::NAN };
    let shared = |piece: &Piece| (piece.end.min(end) - piece.start.max(start) + 1) as f64;
    let (sum, bases) = overlapping.fold((0.0, shared(first)), |(sum, bases), piece| {
        (sum + shared(piece) * (piece.value - first.value), bases + shared(piece))
    });
    first.value + sum / bases
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn span() -> impl Strategy<Value = Span> {
        (1..4u8, 0..200u32, 0..60u32).prop_map(|(chromosome, start, length)| Span {
            chromosome,
            start,
            end: start + length,
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn genes_get_the_mean_over_their_bases(
            spans in prop::collection::vec(span(), 1..150),
            of_sample in prop::collection::vec(prop::collection::vec((span(), -2.0..2.0), 0..12), 2),
        ) {
            let genes: Vec<_> = spans.iter().enumerate().map(|(id, &span)| (id.to_string(), span)).collect();
            let segments = Segments { samples: vec!["a".into(), "b".into()], of_sample };
            let matrix = segments.to_genes(&genes, &[1, 0]).unwrap();
            for (id, gene) in &genes {
                let row = matrix.features().iter().position(|feature| feature == id);
                for (column, of_sample) in segments.of_sample.iter().rev().enumerate() {
                    let at = |base| of_sample.iter().filter(move |(s, _)| s.chromosome == gene.chromosome && (s.start..=s.end).contains(&base));
                    let bases: Vec<f64> = (gene.start..=gene.end).flat_map(at).map(|&(_, value)| value).collect();
                    let expected = bases.iter().sum::<f64>() / bases.len() as f64;
                    let found = row.map_or(f64::NAN, |row| matrix.row(row)[column]);
                    prop_assert!((found - expected).abs() < 1e-12 || (found.is_nan() && bases.is_empty()));
                }
            }
        }
    }
}
