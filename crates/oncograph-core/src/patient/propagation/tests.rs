use super::*;
use crate::Silent;
use crate::data::{Matrix, pick};
use crate::kernel::cholesky::Cholesky;
use crate::kernel::diffusion::Link;
use crate::prep::Filter;
use crate::random::Seed;
use crate::stats::{correlation_p, enrichment_p, mean, variance};

const SAMPLES: usize = 60;
const MIRNAS: usize = 12;

/// Three gene layers and miRNAs, whose features follow five shared factors.
fn matrices(genes: usize) -> Vec<Matrix> {
    let factors = Seed(0).normals(5 * SAMPLES);
    let matrix = |(layer, rows): (usize, usize)| {
        let mut values = Seed(1 + layer as u64).normals(rows * SAMPLES);
        for (at, value) in values.iter_mut().enumerate() {
            *value += (at / SAMPLES % 7) as f64 * 0.2 * factors[at % (5 * SAMPLES)];
        }
        let ids = |count: usize| (0..count).map(|i| format!("{i:04}")).collect();
        Matrix::new(ids(rows), ids(SAMPLES), values).unwrap()
    };
    [genes, genes / 2, genes, MIRNAS].into_iter().enumerate().map(matrix).collect()
}

/// The layers differ in their genes and patients. Gene 0 is a hub of the interactions, some of which repeat.
/// The last two miRNAs target half of the genes each.
fn omics(matrices: &[Matrix]) -> Omics<'_> {
    let layer = |(index, values): (usize, &'_ Matrix)| {
        let rows = values.features().len();
        let genes = (index < 3).then(|| (0..rows as u32).map(|row| row + 3 * index as u32).collect());
        (rows, genes, (0..SAMPLES).map(|sample| (sample >= 4 * index).then_some(sample)).collect())
    };
    let filter = Filter::PLAIN;
    let layers =
        matrices.iter().enumerate().map(layer).zip(matrices).map(|((rows, genes, columns), values)| Layer {
            name: "layer".into(),
            values,
            rows: (0..rows).collect(),
            genes,
            columns,
            filter,
        });
    let genes = matrices[0].features().len() as u32;
    let pairs = (0..genes).flat_map(|gene| [[gene, gene * 7 % genes], [gene, (gene + 5) % genes], [0, gene]]);
    Omics {
        layers: layers.collect(),
        interactions: pairs
            .map(|nodes| Link { nodes, weight: 0.5 + f64::from(nodes[0] % 5) / 10.0 })
            .collect(),
        targets: (0..genes)
            .step_by(2)
            .flat_map(|gene| [(gene % 10, gene), (10, gene), (11, gene + 1)])
            .collect(),
    }
}

fn fit(omics: &Omics) -> Network {
    Network::fit(omics, &(0..SAMPLES).collect::<Vec<_>>(), &Silent).unwrap()
}

fn pearson(a: &[f64], b: &[f64]) -> f64 {
    let (centre_a, centre_b) = (mean(a), mean(b));
    let sum: f64 = a.iter().zip(b).map(|(a, b)| (a - centre_a) * (b - centre_b)).sum();
    sum / (a.len() - 1) as f64 / (variance(a) * variance(b)).sqrt()
}

fn normalised(w: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let d: Vec<f64> = w.iter().map(|row| row.iter().sum::<f64>().max(1e-100)).collect();
    (0..w.len()).map(|i| (0..w.len()).map(|j| w[i][j] / (d[i] * d[j]).sqrt()).collect()).collect()
}

fn solve(n: usize, matrix: impl Fn(usize, usize) -> f64, mut right: Vec<f64>) -> Vec<f64> {
    Cholesky::new(&(0..n * n).map(|at| matrix(at / n, at % n)).collect::<Vec<_>>(), n)
        .unwrap()
        .solve(&mut right);
    right
}

fn dense_layer(omics: &Omics, index: usize) -> Vec<Vec<f64>> {
    let (layer, n) = (&omics.layers[index], omics.layers[index].rows.len());
    let row = |i: usize| &layer.values.row(i)[4 * index..];
    let mut pairs: Vec<_> =
        (0..n).flat_map(|a| (0..a).map(move |b| (pearson(row(a), row(b)).abs(), a, b))).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs.truncate((pairs.len() as f64 * if index < 3 { 0.01 } else { 0.05 }).round() as usize);
    let mut m = vec![vec![0.0; n]; n];
    for (r, a, b) in pairs.into_iter().filter(|pair| correlation_p(pair.0, row(0).len()) < 0.01) {
        (m[a][b], m[b][a]) = (r, r);
    }
    let ppi = |a: usize, b: usize| {
        let Some(genes) = layer.genes.as_ref().filter(|_| a != b) else { return 0.0 };
        let joins = |link: &&Link| [[genes[a], genes[b]], [genes[b], genes[a]]].contains(&link.nodes);
        omics.interactions.iter().filter(joins).map(|link| link.weight).fold(0.0, f64::max)
    };
    let m = normalised(&m);
    (0..n).map(|a| (0..n).map(|b| m[a][b] + ppi(a, b) - m[a][b] * ppi(a, b)).collect()).collect()
}

/// Eq. 3–8 as they are written, on dense matrices.
fn dense_scores(omics: &Omics, seeds: &[usize]) -> Vec<f64> {
    let nodes: Vec<(usize, usize)> =
        (0..4).flat_map(|layer| omics.layers[layer].rows.iter().map(move |&row| (layer, row))).collect();
    let (n, blocks): (_, Vec<_>) = (nodes.len(), (0..4).map(|layer| dense_layer(omics, layer)).collect());
    let entry = |a: (usize, usize), b: (usize, usize)| if a.0 == b.0 { blocks[a.0][a.1][b.1] } else { 0.0 };
    let mut w: Vec<Vec<f64>> = nodes.iter().map(|&a| nodes.iter().map(|&b| entry(a, b)).collect()).collect();
    let belongs = |node: usize, gene: usize| match &omics.layers[nodes[node].0].genes {
        Some(genes) => genes[nodes[node].1] as usize == gene,
        None => omics.targets.contains(&(nodes[node].1 as u32, gene as u32)),
    };
    let shared = |node: usize| &omics.layers[nodes[node].0].values.row(nodes[node].1)[12..];
    for &gene in &omics.layers[0].rows {
        let x: Vec<usize> = (0..n).filter(|&node| node != gene && belongs(node, gene)).collect();
        let penalty = (x.len() as f64 - 1.0) / shared(0).len() as f64;
        let gram = |i: usize, j: usize| pearson(shared(x[i]), shared(x[j])) + f64::from(i == j) * penalty;
        let right = x.iter().map(|&node| pearson(shared(node), shared(gene))).collect();
        for (&node, beta) in x.iter().zip(solve(x.len(), gram, right)) {
            (w[gene][node], w[node][gene]) = (beta.abs(), beta.abs());
        }
    }
    let genes = &omics.layers[0].rows;
    let is_seed = |node: usize| {
        let [hits, targets] =
            [seeds, genes].map(|set| set.iter().filter(|&&gene| belongs(node, gene)).count());
        hits > 0 && (targets <= 50 || enrichment_p(hits, targets, seeds.len(), genes.len()) < 0.01)
    };
    let is_seed: Vec<bool> = (0..n).map(is_seed).collect();
    let start = |v: usize| {
        let all = w[v].iter().filter(|&&weight| weight > 0.0).count() as f64;
        let seeds = (0..n).filter(|&u| w[v][u] > 0.0 && is_seed[u]).count() as f64;
        match () {
            () if is_seed[v] => 1.0,
            () if all == 0.0 => 0.0,
            () if all >= 50.0 => seeds / all,
            () => seeds / all * (all - 50.0).exp(),
        }
    };
    let bar = normalised(&w);
    solve(n, |i, j| f64::from(i == j) - 0.2 * bar[i][j], (0..n).map(|v| 0.8 * start(v)).collect())
}

#[test]
fn four_layers_equal_a_dense_solve_and_their_parts_add_up() {
    // The miRNAs with many targets have 48 in the first case, and 60 in the others.
    let even = vec![2, 12, 24, 40, 56, 62, 78, 90];
    for (genes, seeds) in [(96, vec![2, 13, 24, 40, 77]), (120, vec![2, 13, 24, 40, 77]), (120, even)] {
        let matrices = matrices(genes);
        let (omics, network) = (omics(&matrices), fit(&omics(&matrices)));
        assert!(network.degrees()[0] >= 50 && network.degrees()[1] < 50);
        let scores = network.scores(std::slice::from_ref(&seeds), &Silent).unwrap().remove(0);
        let (dense, parts) = (dense_scores(&omics, &seeds), network.layer_parts(&seeds));
        for (gene, score) in scores.iter().enumerate() {
            assert!((score - dense[gene]).abs() < 1e-10, "{score} is not {}", dense[gene]);
            assert!((score - parts.iter().map(|part| part[gene]).sum::<f64>()).abs() < 1e-14);
        }
        assert!(parts.iter().all(|part| part[24] > 1e-6));
    }
}

#[test]
fn a_mirna_with_many_targets_is_a_seed_only_if_the_seeds_are_among_them() {
    let network = fit(&omics(&matrices(120)));
    let mirnas = |seeds: &[usize]| (network.seeded_shares(seeds)[3] * MIRNAS as f64).round();
    assert_eq!(mirnas(&[0, 1, 10, 11, 20, 21, 30, 31]), 1.0);
    assert_eq!(mirnas(&[0, 10, 20, 30, 40, 50, 60, 70]), 2.0);
}

#[test]
fn leaving_seeds_out_in_a_batch_equals_doing_it_one_by_one() {
    let network = fit(&omics(&matrices(120)));
    // Seven even genes are just enough for a miRNA with many targets, so leaving one out gains it or loses it.
    let even = || (0..14).step_by(2);
    let sets = [(0..96).step_by(5).collect(), even().collect(), even().chain([33]).collect(), vec![7]];
    for (set, batch) in sets.iter().zip(network.left_out_scores(&sets, &Silent).unwrap()) {
        for (gene, score) in batch.into_iter().enumerate() {
            let others = set.iter().copied().filter(|&seed| seed != gene).collect();
            let single = network.scores(&[others], &Silent).unwrap()[0][gene];
            assert!((score - single).abs() <= 1e-12 * single, "{score} is not {single}");
        }
    }
}

#[test]
fn a_layer_alone_is_the_network_of_that_layer() {
    let matrices = matrices(96);
    let all = omics(&matrices);
    let (network, only) = (fit(&all), fit(&Omics { layers: pick(&all.layers, &[2]), ..all.clone() }));
    let alone = network.alone(2).unwrap();
    assert_eq!((alone.genes(), alone.links()), (only.genes(), only.links()));
    assert!(network.alone(3).is_none());
}

#[test]
fn only_training_samples_shape_the_network() {
    let (before, training) = (matrices(96), (0..45).collect::<Vec<_>>());
    let mut after = before.clone();
    for matrix in &mut after {
        matrix.values_mut().chunks_mut(SAMPLES).for_each(|row| row[45..].fill(f64::NAN));
    }
    let [before, after] =
        [before, after].map(|data| Network::fit(&omics(&data), &training, &Silent).unwrap());
    assert_eq!(before.links(), after.links());
}

#[test]
fn random_seeds_give_uniform_p_for_seeds_and_hubs_too() {
    let network = fit(&omics(&matrices(400)));
    let degrees = network.degrees();
    let hubs = top_share(&degrees.iter().map(|&degree| degree as f64).collect::<Vec<_>>(), 0.1);
    let (mut all, mut of_seeds, mut of_hubs) = (Vec::new(), Vec::new(), Vec::new());
    for run in 0..60 {
        let seeds = &Seed(run).permutation(400)[..25];
        let p = network.test(seeds, &[], 200, Seed(100 + run), &Silent).unwrap().p;
        of_seeds.extend(pick(&p, seeds));
        of_hubs.extend(pick(&p, &hubs));
        all.extend(p);
    }
    let below =
        |p: &[f64], level: f64| p.iter().filter(|&&p| p <= level).count() as f64 / p.len() as f64 / level;
    for level in [0.5, 0.1, 0.01] {
        assert!((0.75..1.25).contains(&below(&all, level)), "{} at {level}", below(&all, level));
    }
    for p in [of_seeds, of_hubs] {
        assert!((0.6..1.3).contains(&below(&p, 0.1)), "{}", below(&p, 0.1));
    }
}

#[test]
fn a_patients_seeds_are_the_genes_that_change_more_than_their_edges_explain() {
    let (changed, edges) = ([30.0, 9.0, 0.0, f64::NAN, 1.0], [100.0, 10.0, 9.0, 50.0, 1.0]);
    assert_eq!(changed_genes(&changed, &edges, 2), [1, 4]);
    assert_eq!(changed_genes(&changed, &edges, 5), [1, 4, 0]);
    assert!(changed_genes(&[0.0, f64::NAN], &[3.0, 1.0], 1).is_empty());
}

#[test]
fn patients_in_a_batch_equal_each_alone_and_hubs_do_not_lead() {
    let mut matrices = matrices(400);
    matrices.truncate(1);
    let mut omics = omics(&matrices);
    let spokes = (1..8).flat_map(|hub| (8..400).step_by(3).map(move |gene| [hub, gene]));
    omics.interactions.extend(spokes.map(|nodes| Link { nodes, weight: 0.8 }));
    let (network, candidates) = (fit(&omics), (8..400).collect::<Vec<_>>());
    let ranking = PatientRanking::fit(&network, (&candidates, 20), 500, Seed(1), &Silent).unwrap();
    let draw = |patient| pick(&candidates, &Seed(patient).permutation(392)[..20 - patient as usize % 3]);
    let patients: Vec<_> = (0..70).map(draw).chain([Vec::new()]).collect();
    let (lists, mut hubs_by_z, mut hubs_by_score) = (ranking.apply(&patients, 10, &Silent).unwrap(), 0, 0);
    assert!(lists[70].is_empty());
    for (seeds, list) in patients.iter().zip(&lists).take(70) {
        let alone = std::slice::from_ref(seeds);
        let (whole, scores) = (
            ranking.apply(alone, 400, &Silent).unwrap().remove(0),
            network.scores(alone, &Silent).unwrap().remove(0),
        );
        assert_eq!(whole[..10], *list);
        assert!(whole.is_sorted_by(|a, b| a.z >= b.z));
        assert!(
            whole
                .iter()
                .all(|entry| !seeds.contains(&entry.gene) && (entry.score - scores[entry.gene]).abs() < 1e-4)
        );
        hubs_by_z += usize::from(list[0].gene < 8);
        hubs_by_score +=
            usize::from(whole.iter().max_by(|a, b| a.score.total_cmp(&b.score)).unwrap().gene < 8);
    }
    assert!(hubs_by_z < 7 && hubs_by_score > 50, "{hubs_by_z} and {hubs_by_score}");
}

#[test]
fn random_sets_keep_the_degrees_and_degree_is_chance_within_bins() {
    let degrees: Vec<usize> = (0..500).map(|gene| gene / 50).collect();
    let marked: Vec<bool> = (0..500).map(|gene| gene >= 400 && gene % 5 == 0).collect();
    let bins = DegreeBins::new(&degrees);
    let mut drawn = pick(&degrees, &bins.draw(&marked, Seed(1)));
    drawn.sort_unstable();
    assert_eq!(drawn, [[8; 10], [9; 10]].concat());
    assert_eq!(bins.matched_auc(&marked, &degrees.iter().map(|&d| d as f64).collect::<Vec<_>>()), 0.5);
}

#[test]
fn the_area_under_the_curve_is_the_auc_with_or_without_thinning() {
    use crate::learn::metrics::{auc, roc};
    let marks: Vec<bool> = (0..2000).map(|gene| gene % 9 == 0).collect();
    let score = |(z, &mark): (f64, &bool)| (50.0 * (z + f64::from(mark))).round();
    let scores: Vec<f64> = Seed(3).normals(2000).into_iter().zip(&marks).map(score).collect();
    for (step, tolerance) in [(0.0, 1e-12), (0.02, 2e-3)] {
        let curve = roc(&marks, &scores, step);
        let area: f64 =
            curve.windows(2).map(|ends| (ends[1][0] - ends[0][0]) * ends[0][1].midpoint(ends[1][1])).sum();
        assert!((area - auc(&marks, &scores)).abs() < tolerance && (step == 0.0 || curve.len() <= 102));
    }
}
