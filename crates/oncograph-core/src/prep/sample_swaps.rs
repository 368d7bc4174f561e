//! Whether two layers give each sample the same label.
//!
//! A gene's expression follows its own copy number and methylation. The genes in which it does so most are
//! standardised, and given the sign of that correlation. With C their correlation matrix, averaged over both layers,
//! the similarity of samples x and y is the cosine of their angle under the inner product x'(C + I)⁻¹y. That plays
//! down what many patients share, such as a subtype or a lost arm.

use rayon::prelude::*;

use crate::Result;
use crate::data::pick;
use crate::kernel::linalg::{View, dot, par_product, product, symmetric_eigen};
use crate::stats::{correlation_p, descending, fill_with_median, mean, t_p, variance};

/// Fewer samples cannot show which genes to trust.
pub const FEWEST_SAMPLES: usize = 20;
const FEWEST_GENES: usize = 20;
const MOST_GENES: usize = 500;
const LEAST_CORRELATION: f64 = 0.3;
/// Samples whose similarities are held at once by a thread.
const BLOCK: usize = 64;

/// A sample whose first layer belongs with another sample's second layer.
#[derive(Debug, Clone, PartialEq)]
pub struct Swap {
    /// Its position.
    pub sample: usize,
    /// The position of the sample that it is most like.
    pub matches: usize,
    /// Its similarity to itself.
    pub same_id: f64,
    /// Its similarity to that sample.
    pub best: f64,
    /// Whether that sample is in turn most like this one.
    pub is_reciprocal: bool,
}

/// How well the labels of two layers agree.
#[derive(Debug, Clone, PartialEq)]
pub struct Identities {
    /// How many samples are most like themselves. Only among such samples can a swap be found.
    pub recognised: usize,
    /// The likely swaps, in the order of the samples.
    pub swaps: Vec<Swap>,
}

/// Compares the samples of two layers. Each gene has a row in both, and each sample one of `columns` in both.
/// There is no answer if the samples, or the genes that correlate, are too few.
pub fn compare(genes: &[[&[f64]; 2]], columns: [&[usize]; 2]) -> Result<Option<Identities>> {
    let n = columns[0].len();
    let Some([first, second]) = telling_genes(genes, columns) else { return Ok(None) };
    let [first, second] = whiten([&first, &second], n)?;
    let width = first.len() / n;
    let judge_block = |(block, rows): (usize, &[f64])| {
        let size = rows.len() / width;
        let mut similarities = vec![0.0; size * n];
        product(&mut similarities, View::new(rows, size, width), View::new(&second, n, width).t());
        similarities
            .chunks(n)
            .zip(block * BLOCK..)
            .map(|(row, sample)| judge(row, sample))
            .collect::<Vec<_>>()
    };
    let judged: Vec<_> = first.par_chunks(BLOCK * width).enumerate().flat_map_iter(judge_block).collect();
    let swaps = judged.iter().filter(|(_, is_likely)| *is_likely);
    let swaps =
        swaps.map(|(swap, _)| Swap { is_reciprocal: judged[swap.matches].0.matches == swap.sample, ..*swap });
    let recognised = judged.iter().filter(|(swap, _)| swap.matches == swap.sample).count();
    Ok(Some(Identities { recognised, swaps: swaps.collect() }))
}

/// A sample's best match, and whether that is a likely swap: it stands out from the other samples by more than
/// chance allows among all pairs, and over twice as far as the sample's own.
fn judge(similarities: &[f64], sample: usize) -> (Swap, bool) {
    let n = similarities.len();
    let matches = (0..n)
        .fold(sample, |best, other| if similarities[other] > similarities[best] { other } else { best });
    let (same_id, best) = (similarities[sample], similarities[matches]);
    let others: Vec<f64> = (0..n).filter(|&i| i != sample && i != matches).map(|i| similarities[i]).collect();
    let usual = mean(&others);
    let p = t_p((best - usual) / variance(&others).sqrt(), (others.len() - 1) as f64) / 2.0;
    let is_likely =
        matches != sample && p * ((n * n) as f64) < 0.05 && best - usual > 2.0 * (same_id - usual);
    (Swap { sample, matches, same_id, best, is_reciprocal: false }, is_likely)
}

/// The genes that correlate most between the layers, as rows of length 1 that correlate positively.
fn telling_genes(genes: &[[&[f64]; 2]], columns: [&[usize]; 2]) -> Option<[Vec<f64>; 2]> {
    let n = Some(columns[0].len()).filter(|&n| n >= FEWEST_SAMPLES)?;
    let standardise = |gene: &[&[f64]; 2]| {
        let rows = [0, 1].map(|layer| {
            let mut values = pick(gene[layer], columns[layer]);
            fill_with_median(&mut values);
            let centre = mean(&values);
            values.iter_mut().for_each(|value| *value -= centre);
            to_length_one(&mut values);
            values
        });
        (dot(&rows[0], &rows[1]), rows)
    };
    let strengths: Vec<f64> = genes.par_iter().map(|gene| standardise(gene).0.abs()).collect();
    let is_telling = |&gene: &usize| {
        strengths[gene] > LEAST_CORRELATION && correlation_p(strengths[gene].min(1.0), n) < 1e-3
    };
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for gene in descending(&strengths).into_iter().take(MOST_GENES).filter(is_telling) {
        let (r, [first_scores, other]) = standardise(&genes[gene]);
        first.extend(first_scores);
        second.extend(other.iter().map(|value| value * r.signum()));
    }
    (first.len() >= FEWEST_GENES * n).then_some([first, second])
}

/// Turns genes × samples into one row of length 1 for each sample, whose products are the similarities.
fn whiten(layers: [&[f64]; 2], n: usize) -> Result<[Vec<f64>; 2]> {
    let genes = layers[0].len() / n;
    let views = layers.map(|values| View::new(values, genes, n));
    let [first, second] = views.map(|view| par_product(view, view.t()));
    let pooled: Vec<f64> = first.iter().zip(second).map(|(a, b)| (a + b) / 2.0).collect();
    let (variances, mut axes) = symmetric_eigen(&pooled, genes)?;
    for (axis, variance) in axes.chunks_mut(genes).zip(variances) {
        axis.iter_mut().for_each(|value| *value /= (variance + 1.0).sqrt());
    }
    Ok(views.map(|view| {
        let mut samples = par_product(view.t(), View::new(&axes, genes, genes).t());
        samples.chunks_mut(genes).for_each(to_length_one);
        samples
    }))
}

fn to_length_one(values: &mut [f64]) {
    let length = dot(values, values).sqrt().max(f64::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= length);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::cholesky::Cholesky;
    use crate::random::Seed;

    const N: usize = 80;
    const GENES: usize = 200;

    /// Two layers that share two subtypes and, as far as `tie` says, each sample's own variation.
    fn layers(seed: u64, tie: f64) -> [Vec<f64>; 2] {
        let [shared, noise] = [seed, seed + 100].map(|seed| Seed(seed).normals(GENES * N));
        let subtype = |i: usize| if tie > 0.0 { (i % 2) as f64 } else { 0.0 };
        let first = (0..GENES * N).map(|i| shared[i] + subtype(i)).collect();
        [first, (0..GENES * N).map(|i| noise[i] - tie * shared[i] - subtype(i)).collect()]
    }

    fn rows(layers: &[Vec<f64>; 2]) -> Vec<[&[f64]; 2]> {
        layers[0].chunks(N).zip(layers[1].chunks(N)).map(Into::into).collect()
    }

    #[test]
    fn planted_swaps_are_found_and_no_others() {
        let straight = Vec::from_iter(0..N);
        let mut mixed = straight.clone();
        mixed.swap(3, 71);
        mixed[10] = 20;
        for seed in 0..5 {
            let layers = layers(seed, 1.0);
            let clean = compare(&rows(&layers), [&straight, &straight]).unwrap();
            assert_eq!(clean, Some(Identities { recognised: N, swaps: Vec::new() }));
            let swaps = compare(&rows(&layers), [&mixed, &straight]).unwrap().unwrap().swaps;
            let found: Vec<_> =
                swaps.iter().map(|swap| (swap.sample, swap.matches, swap.is_reciprocal)).collect();
            assert_eq!(found, [(3, 71, true), (10, 20, false), (71, 3, true)]);
        }
        assert_eq!(compare(&rows(&layers(1, 0.0)), [&straight, &straight]).unwrap(), None);
        assert_eq!(compare(&rows(&layers(1, 1.0)), [&straight[..5], &straight[..5]]).unwrap(), None);
    }

    #[test]
    fn similarities_follow_their_definition() {
        let (layers, all) = (layers(7, 1.0), Vec::from_iter(0..N));
        let [x, y] = telling_genes(&rows(&layers), [&all, &all]).unwrap();
        let genes = x.len() / N;
        let r = |values: &[f64], i: usize| dot(&values[i / genes * N..][..N], &values[i % genes * N..][..N]);
        let ridged: Vec<f64> = (0..genes * genes)
            .map(|i| (r(&x, i) + r(&y, i)) / 2.0 + f64::from(i / genes == i % genes))
            .collect();
        let inverse = Cholesky::new(&ridged, genes).unwrap();
        let inner = |a: &[f64], b: &[f64]| {
            let mut solved = b.to_vec();
            inverse.solve(&mut solved);
            dot(a, &solved)
        };
        let [a, b] = [(&x, 4), (&y, 9)]
            .map(|(values, sample)| Vec::from_iter(values.chunks(N).map(|row| row[sample])));
        let [first, second] = whiten([&x, &y], N).unwrap();
        let fast = dot(&first[4 * genes..][..genes], &second[9 * genes..][..genes]);
        assert!((fast - inner(&a, &b) / (inner(&a, &a) * inner(&b, &b)).sqrt()).abs() < 1e-10);
    }
}
