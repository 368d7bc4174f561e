//! Lee et al. 2020 on TCGA-BRCA.

use std::path::PathBuf;

use oncograph::analyses::{Background, Networks};
use oncograph::statements::Statement;
use oncograph::{Analysis, Cohort, Job, Matrix, Study};
use oncograph_core::random::Seed;
use oncograph_core::stats::mean;

use crate::nulls::harness::{Data, brca, luad, no_outcome};

#[test]
#[ignore = "needs the shared cohorts"]
fn six_pairs_of_table_2_are_gained_as_often_as_published() {
    let published = [
        ("CCL14", "MAMDC2", 94.8),
        ("KL", "MAMDC2", 94.0),
        ("MAMDC2", "SVEP1", 94.0),
        ("CORO2B", "MAMDC2", 93.8),
        ("HOXA7", "HOXA9", 91.5),
        ("MAMDC2", "SOBP", 91.5),
    ];
    let folder = tempfile::tempdir().unwrap();
    let pairs = folder.path().join("pairs.tsv");
    std::fs::write(&pairs, published.map(|(a, b, _)| format!("{a}\t{b}\n")).concat()).unwrap();
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let study =
        Study { counts: Some(shared.join("cohorts/tcga-brca/counts.tsv.gz").into()), ..Study::default() };
    let job = Job::default();
    let options = Networks { background: Background::File(pairs.into()), ..Default::default() };
    let analysis = options.run(&Cohort::load(study, &job).unwrap(), &job).unwrap();

    for (a, b, expected) in published {
        let edge =
            analysis.tables.group_edges.iter().find(|edge| (&*edge.gene_a, &*edge.gene_b) == (a, b)).unwrap();
        let gained =
            100.0 * edge.gained as f64 / (edge.gained + edge.lost + edge.reversed + edge.invariant) as f64;
        assert!((gained - expected).abs() < 5.0, "{a}–{b} is gained in {gained:.1}%, not {expected}%");
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn left_out_normals_are_flagged_near_the_nominal_rate_and_raise_no_warning() {
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let file = |name: &str| Some(shared.join("cohorts").join(name).into());
    for study in [
        Study { counts: file("tcga-brca/counts.tsv.gz"), ..Study::default() },
        Study { expression: file("tcga-luad/expression_rsem.tsv.gz"), ..Study::default() },
    ] {
        let job = Job::default();
        let analysis = Networks::default().run(&Cohort::load(study, &job).unwrap(), &job).unwrap();
        let flagged = analysis.tables.calibration.iter().nth(1).unwrap().flagged;
        assert!((0.004..0.02).contains(&flagged), "{flagged}");
        let warnings: Vec<_> =
            analysis.manifest.warnings.iter().map(|warning| warning.line(str::to_owned)).collect();
        assert!(warnings.iter().all(|warning| !warning.contains("reference")), "{warnings:?}");
    }
}

fn against(patients: Data, reference: &Matrix) -> oncograph::Result<()> {
    let cohort = patients.try_load(&Study { reference: Some(reference.clone().into()), ..no_outcome() })?;
    Networks { background: Background::String, ..Default::default() }.run(&cohort, &Job::default()).map(drop)
}

#[test]
#[ignore = "needs the shared cohorts"]
fn tumours_pass_against_a_file_of_their_normals_and_another_batch_does_not() {
    for data in [luad(), brca()] {
        let (tumours, normals) = (data.tumours(480), data.normals());
        let reference = data.select(5, &normals).matrix;
        for size in [1, 3, 6, 12, 30, 100, 480] {
            for chunk in tumours.chunks_exact(size).take(4) {
                against(data.select(5, chunk), &reference).unwrap();
            }
        }
        let (first, second): (Vec<usize>, Vec<usize>) =
            normals.chunks_exact(2).map(|two| (two[0], two[1])).unzip();
        let reference = data.select(5, &first).matrix;
        against(data.select(5, &second).anonymous(), &reference).unwrap();
        for (samples, log_fold) in [(&second, 0.4), (&second, 0.75), (&tumours, 1.0)] {
            let mut other = data.select(5, samples).anonymous();
            let offsets = Seed(1).normals(other.matrix.features().len());
            for (row, offset) in other.matrix.values_mut().chunks_mut(samples.len()).zip(offsets) {
                row.iter_mut().for_each(|value| *value *= (log_fold * offset).exp2());
            }
            let refusal = against(other, &reference).err().unwrap_or_else(|| panic!("{log_fold} passed"));
            assert!(refusal.to_string().contains("another batch"), "{refusal}");
        }
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn counts_without_their_rare_genes_keep_their_levels_against_a_stored_reference() {
    let (tumours, job) = (brca().tumours(110), Job::default());
    let cohort = brca().select(1, &[&tumours[..100], &brca().normals()].concat()).load(&no_outcome());
    let reference = Networks::default().run(&cohort, &job).unwrap().networks().cloned();
    let study = Study { reference, ..no_outcome() };
    let factors = |least: f64| {
        let mut new = brca().select(1, &tumours[100..]);
        let genes = (0..new.matrix.features().len()).filter(|&gene| mean(new.matrix.row(gene)) >= least);
        new.matrix = new.matrix.select(&genes.collect::<Vec<_>>(), &Vec::from_iter(0..10));
        new.load(&study).layers[0].count_factors.clone().unwrap()
    };
    for least in [10.0, 300.0] {
        let shifts: Vec<f64> =
            factors(least).iter().zip(factors(0.0)).map(|(a, b)| (a / b).log2().abs()).collect();
        assert!(mean(&shifts) < 0.05, "{least}: {shifts:?}");
    }
}
