//! The tests of single genes in `differential`, and pathways of mutations.

use std::collections::HashSet;

use oncograph::analyses::{Differential, Pathways};
use oncograph::{Analysis, Cohort, Job, Study};
use oncograph_core::random::Seed;
use oncograph_io::read;

use super::harness::{Data, SURVIVAL, brca, classes, finds, holds, job, luad, shared, survival};

const RUNS: usize = 100;

fn finds_genes(cohort: &Cohort, seed: Seed) -> [bool; 1] {
    [finds(&Differential::default().run(cohort, &job(seed)).unwrap(), "differential", "q")]
}

/// Every `step`-th gene of some tumours drawn at random.
fn draw(data: &Data, step: usize, size: usize, seed: Seed) -> Data {
    let tumours = data.tumours(450);
    data.select(
        step,
        &seed.permutation(tumours.len())[..size].iter().map(|&i| tumours[i]).collect::<Vec<_>>(),
    )
}

fn between_random_classes(data: &Data, name: &str, sizes: &[usize], covariates: &[&str]) {
    let labels: Vec<usize> = sizes.iter().enumerate().flat_map(|(class, &size)| vec![class; size]).collect();
    let sizes = sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(" and ");
    let beside =
        if covariates.is_empty() { String::new() } else { format!(", beside {}", covariates.join(" and ")) };
    holds(
        ["`differential`", &format!("{name}, {sizes}{beside}"), "random classes"],
        ["genes"],
        RUNS,
        |seed| {
            let data = draw(data, 2, labels.len(), seed).with_column("group", |sample| labels[sample]);
            finds_genes(&data.load(&classes(covariates)), seed)
        },
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn counts_between_classes() {
    for sizes in [&[3, 3][..], &[10, 10], &[100, 100], &[3, 9], &[3, 30], &[10, 100], &[5, 20, 60]] {
        between_random_classes(brca(), "BRCA counts", sizes, &[]);
    }
    between_random_classes(brca(), "BRCA counts", &[30, 30], &["age", "stage"]);
}

#[test]
#[ignore = "needs the shared cohorts"]
fn counts_in_pairs() {
    let (ids, normals) = (&brca().clinical.ids, brca().normals());
    let tumour = |normal: usize| ids.iter().position(|id| *id == ids[normal].replace("-11", "-01"));
    let pairs: Vec<[usize; 2]> =
        normals.iter().filter_map(|&normal| Some([normal, tumour(normal)?])).collect();
    holds(
        ["`differential`", "BRCA counts, 12 pairs", "labels swapped within pairs"],
        ["genes"],
        RUNS,
        |seed| {
            let samples: Vec<usize> =
                seed.permutation(pairs.len())[..12].iter().flat_map(|&pair| pairs[pair]).collect();
            let swaps = seed.branch("swaps", 0).normals(12);
            let data = brca().select(2, &samples).anonymous().with_column("patient", |sample| sample / 2);
            let data =
                data.with_column("group", |sample| sample.is_multiple_of(2) == (swaps[sample / 2] > 0.0));
            finds_genes(&data.load(&classes(&[])), seed)
        },
    );
}

#[test]
#[ignore = "needs the shared cohorts"]
fn values_between_classes() {
    for sizes in [&[4, 4][..], &[40, 40], &[5, 100], &[5, 20, 60]] {
        between_random_classes(luad(), "LUAD", sizes, &[]);
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn values_against_survival() {
    let luad = luad();
    for (size, covariates, label) in
        [(60, &[][..], "LUAD, 60"), (300, &["age", "stage"], "LUAD, 300, beside age and stage")]
    {
        holds(["`differential`", label, "shuffled survival"], ["genes"], RUNS, |seed| {
            finds_genes(
                &draw(luad, 2, size, seed).shuffled(&SURVIVAL, seed).load(&survival(covariates)),
                seed,
            )
        });
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn mutations() {
    let calls = read::matrix(&shared("cohorts/tcga-mutations/LUAD.maf.gz")).unwrap().value;
    let genes: Vec<usize> = (0..calls.features().len()).step_by(2).collect();
    let calls = calls.select(&genes, &Vec::from_iter(0..calls.samples().len()));
    let sequenced: HashSet<&str> = calls.samples().iter().map(|id| &id[..12]).collect();
    let mut tumours = luad().tumours(450);
    tumours.retain(|&sample| sequenced.contains(&luad().clinical.ids[sample][..12]));
    let data = luad().select(10_000, &tumours).with_column("group", |sample| sample.is_multiple_of(10));
    let load = |study: Study, shuffled: &[&str], seed: Seed| {
        let clinical = vec![data.shuffled(shuffled, seed).clinical.into()];
        Cohort::load(Study { mutations: Some(calls.clone().into()), clinical, ..study }, &Job::default())
            .unwrap()
    };
    let label = "LUAD mutations, beside age and stage";
    holds(["`differential`", label, "shuffled survival"], ["genes"], 60, |seed| {
        finds_genes(&load(survival(&["age", "stage"]), &SURVIVAL, seed), seed)
    });
    holds(
        ["`differential`", "LUAD mutations, a tenth and the rest", "shuffled classes"],
        ["genes"],
        60,
        |seed| finds_genes(&load(classes(&[]), &["group"], seed), seed),
    );
    let options = Pathways { permutations: 400, in_sample: true, ..Pathways::default() };
    holds(["`pathways`", "LUAD mutations", "shuffled survival"], ["pathways"], 40, |seed| {
        [finds(&options.run(&load(survival(&[]), &SURVIVAL, seed), &job(seed)).unwrap(), "pathways", "q")]
    });
}
