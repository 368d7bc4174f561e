//! Lee et al. 2020 on TCGA-BRCA.

use std::path::PathBuf;

use oncograph::workflow::{NetworkOptions, networks};
use oncograph::{Cohort, Job, Study};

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
    let study = Study { counts: Some(shared.join("cohorts/tcga-brca/counts.tsv.gz")), ..Study::default() };
    let job = Job::default();
    let options =
        NetworkOptions { background: oncograph::workflow::Background::File(pairs), ..Default::default() };
    let analysis = networks(&Cohort::load(&study, &job).unwrap(), &options, &job).unwrap();

    let edges = analysis.table("group_edges").unwrap();
    let column = |name| edges.column(name).unwrap();
    for (a, b, expected) in published {
        let is_pair =
            |&row: &usize| (column("gene_a").text(row), column("gene_b").text(row)) == (Some(a), Some(b));
        let row = (0..edges.rows()).find(is_pair).unwrap();
        let counts =
            ["gained", "lost", "reversed", "invariant"].map(|class| column(class).number(row).unwrap());
        let gained = 100.0 * counts[0] / counts.iter().sum::<f64>();
        assert!((gained - expected).abs() < 5.0, "{a}–{b} is gained in {gained:.1}%, not {expected}%");
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn left_out_normals_are_flagged_near_the_nominal_rate_and_raise_no_warning() {
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let file = |name: &str| Some(shared.join("cohorts").join(name));
    for study in [
        Study { counts: file("tcga-brca/counts.tsv.gz"), ..Study::default() },
        Study { expression: file("tcga-luad/expression_rsem.tsv.gz"), ..Study::default() },
    ] {
        let job = Job::default();
        let analysis =
            networks(&Cohort::load(&study, &job).unwrap(), &NetworkOptions::default(), &job).unwrap();
        let flagged = analysis.table("calibration").unwrap().column("flagged").unwrap().number(1).unwrap();
        assert!((0.004..0.02).contains(&flagged), "{flagged}");
        assert!(
            analysis.warnings.iter().all(|warning| !warning.contains("reference")),
            "{:?}",
            analysis.warnings
        );
    }
}
