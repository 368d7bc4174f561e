//! Each kernel on one thread and on all, beside what the processor can do: `cargo bench --bench kernels`.

#![allow(clippy::print_stdout, reason = "the table is the result")]

use std::hint::black_box;
use std::time::Instant;

use oncograph_core::Silent;
use oncograph_core::data::{Classes, Outcome, Response, Survival};
use oncograph_core::differential::{self, deseq};
use oncograph_core::kernel::blocked_matrix::BlockedMatrix;
use oncograph_core::kernel::correlation::{UnitRows, pairs_above};
use oncograph_core::kernel::diffusion::{Diffusion, Link, Precision};
use oncograph_core::kernel::edge::{self, Edge, EdgeCoefficients, Term, dense};
use oncograph_core::kernel::gram::{BATCH, Gram};
use oncograph_core::kernel::lanes::{Lanes, vectorised};
use oncograph_core::random::Seed;
use oncograph_core::stats::univariate::UnivariateTest;
use rayon::prelude::*;

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const GENES: usize = 16_000;
const PATIENTS: usize = 1088;

/// The least of some runs' seconds, on one thread and on all.
fn seconds<T>(work: impl Fn() -> T + Sync) -> [f64; 2] {
    let pools = [1, 0].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let once = || {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64()
    };
    (0..5).fold([f64::INFINITY; 2], |least, _| [0, 1].map(|pool| least[pool].min(pools[pool].install(once))))
}

/// The operations a second of all threads, in double precision with nothing to load.
fn peak() -> f64 {
    const ROUNDS: usize = 20_000_000;
    let spin = |_| {
        vectorised(
            #[inline(always)]
            || {
                let (mut sums, factor) = (Lanes::<96>::from_fn(|lane| lane as f64), black_box(0.5));
                for _ in 0..ROUNDS {
                    sums = sums.map(|sum| sum.mul_add(factor, factor));
                }
                black_box(sums);
            },
        )
    };
    let threads = rayon::current_num_threads();
    (2 * 96 * ROUNDS * threads) as f64 / seconds(|| (0..threads).into_par_iter().for_each(spin))[1]
}

/// Distinct pairs, in order, of genes that lie within `reach` of each other.
fn pairs(count: usize, reach: usize) -> Vec<[u32; 2]> {
    let draws = (0..).flat_map(|round| Seed(round).draws(GENES)).take(2 * count).collect::<Vec<_>>();
    let pair = |&[a, step]: &[usize; 2]| [a, (a + 1 + step % reach) % GENES].map(|gene| gene as u32);
    let mut pairs: Vec<_> = draws.as_chunks().0.iter().map(pair).map(|[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn main() {
    let (peak, only) =
        (peak(), std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default());
    println!("Peak: {:.0} GFLOP/s in double precision, and twice that in single.\n", peak / 1e9);
    println!("| kernel | one thread | all | gain | share of the peak |\n|---|---|---|---|---|");
    // `operations` counts those in single precision as halves.
    let row = |name: &str, operations: Option<f64>, work: &(dyn Fn() + Sync)| {
        if name.contains(&only) {
            let [one, all] = seconds(work);
            let share = operations
                .map(|performed| format!("{:.0}%", 100.0 * performed / all / peak))
                .unwrap_or_default();
            println!("| {name} | {one:.3} s | {all:.3} s | {:.2}× | {share} |", one / all);
        }
    };
    let values = Seed(1).normals(GENES * PATIENTS);
    let (cells, all_pairs) = (values.len() as f64, (GENES * GENES / 2) as f64);
    let rows = UnitRows::new(values.clone(), PATIENTS).unwrap().0;
    row("correlation, where nothing can be ruled out", Some(all_pairs * PATIENTS as f64), &|| {
        pairs_above(&rows, 0.2, &Silent).unwrap();
    });
    let singles: Vec<f32> = values.iter().map(|&value| value as f32).collect();
    row("Gram matrix", Some(cells * PATIENTS as f64 / 2.0), &|| {
        let mut gram = Gram::new(PATIENTS);
        singles.chunks(BATCH * PATIENTS).for_each(|batch| gram.add(batch));
    });

    let deviations: Vec<f64> = values.iter().map(|value| 0.2 * value).collect();
    for (name, reach) in [("edges, a million at random", GENES - 1), ("edges, a million within modules", 400)]
    {
        let edge = |genes| Edge { genes, r: 0.3, least_change: edge::least_change(0.3, 100.0) };
        let edges: Vec<Edge> = pairs(1_000_000, reach).into_iter().map(edge).collect();
        row(name, Some(16.0 * (edges.len() * PATIENTS) as f64), &|| {
            edge::sweep(&edges, &deviations, PATIENTS, &Silent).unwrap();
        });
    }
    let (reference, genes) =
        (UnitRows::new(values[..GENES * 100].into(), 100).unwrap().0, Vec::from_iter(0..4000));
    let coefficients = vec![
        EdgeCoefficients {
            base: -1.0,
            perturbed: Term { scale: 1.0, pull: 1.0 },
            ..EdgeCoefficients::default()
        };
        PATIENTS
    ];
    row("edges, all pairs of 4,000 genes", Some(8e6 * PATIENTS as f64 * 5.0), &|| {
        let patients = dense::Patients {
            reference: &reference,
            deviations: &deviations,
            coefficients: &coefficients,
            counts_changes: true,
        };
        dense::sweep(patients, &genes, 1000, &Silent).unwrap();
    });

    let links: Vec<Link> =
        pairs(2_000_000, 1000).into_iter().map(|nodes| Link { nodes, weight: 1.0 }).collect();
    let (diffusion, starts) = (
        Diffusion::new(GENES, &links),
        values.chunks(GENES).take(256).map(<[f64]>::to_vec).collect::<Vec<_>>(),
    );
    row("propagation of 256 seed sets", Some((2 * links.len() * 256 * 4) as f64), &|| {
        diffusion.solve(Precision::Rough, &starts, GENES);
    });

    let days = Seed(2).normals(PATIENTS).iter().map(|z| (500.0 * z.exp()).ceil()).collect();
    let mut survival =
        Response::new(Outcome::Survival(Survival::new(days, (0..PATIENTS).map(|i| i % 4 == 0).collect())));
    survival.covariates.columns = vec![Seed(3).normals(PATIENTS), Seed(4).normals(PATIENTS)];
    let (panels, univariate) = (
        BlockedMatrix::new(&values.chunks(PATIENTS).collect::<Vec<_>>(), &survival.everyone()),
        UnivariateTest::new(&survival),
    );
    let orders: Vec<_> = (0..16).map(|round| univariate.places(&Seed(round).permutation(PATIENTS))).collect();
    let narrow = |panel: &[Lanes]| panel.iter().map(|values| values.0.map(|value| value as f32)).collect();
    let panels: Vec<Vec<_>> = panels.iter().map(narrow).collect();
    row("Cox score tests, 16 permutations", Some(16.0 * cells * 13.0 / 2.0), &|| {
        panels.par_iter().for_each(|panel| {
            for pair in orders.as_chunks().0 {
                black_box(univariate.test_roughly(panel, pair.each_ref()));
            }
        });
    });
    row("Cox Wald tests", None, &|| {
        differential::of_values(GENES, |gene| values[gene * PATIENTS..][..PATIENTS].into(), &survival);
    });
    let counts = |(gene, row): (usize, &[f64])| {
        row[..500].iter().map(|z| (0.6 * z + (gene % 8) as f64).exp().round()).collect()
    };
    let counts: Vec<Vec<f64>> = values.chunks(PATIENTS).enumerate().map(counts).collect();
    let classes = Classes { names: vec!["a".into(), "b".into()], labels: (0..500).map(|i| i % 2).collect() };
    let groups = Response::new(Outcome::Classes(classes));
    row("DESeq2, 500 patients", None, &|| drop(deseq::wald_tests(&counts, &groups)));
}
