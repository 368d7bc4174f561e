//! Segments to genes on TCGA-BRCA, against GISTIC's calls for the same tumours.

use std::path::PathBuf;

use oncograph::cohort::Role;
use oncograph::study::Assignment;
use oncograph::{Cohort, Job, Study};
use oncograph_io::gene_ids::GeneIndex;

fn pearson(pairs: &[(f64, f64)]) -> f64 {
    let mean = |term: &dyn Fn(&(f64, f64)) -> f64| pairs.iter().map(term).sum::<f64>() / pairs.len() as f64;
    let (x, y) = (mean(&|pair| pair.0), mean(&|pair| pair.1));
    let spread = mean(&|pair| (pair.0 - x).powi(2)) * mean(&|pair| (pair.1 - y).powi(2));
    mean(&|pair| (pair.0 - x) * (pair.1 - y)) / spread.sqrt()
}

#[test]
#[ignore = "needs the shared cohorts"]
fn genes_from_segments_follow_the_gistic_calls() {
    let shared = PathBuf::from(std::env::var_os("ONCOGRAPH_SHARED").expect("ONCOGRAPH_SHARED is set"));
    let folder = shared.join("cohorts/tcga-brca");
    let calls = Assignment { name: "calls".into(), value: folder.join("cnv_gistic.tsv.gz").into() };
    let study =
        Study { cnv: Some(folder.join("cnv_hg19.seg.gz").into()), layer: vec![calls], ..Study::default() };
    let cohort = Cohort::load(study, &Job::default()).unwrap();
    assert!(cohort.log().notes.iter().any(|note| note.contains("hg19, the only build")));
    let [ours, calls] = [&cohort.layers[0], &cohort.layers[1]];
    let blood = cohort.select(Role::OtherNormal, &[]).used;
    assert!(blood.len() > 900 && ours.columns(&blood).is_empty());

    let patients = cohort.patients(&[ours, calls]).unwrap().used;
    let columns: Vec<_> = ours.columns(&patients).into_iter().zip(calls.columns(&patients)).collect();
    let found = GeneIndex::new(ours.values.features()).find_all(calls.values.features());
    let correlation = |(call, segment_row): (usize, Option<usize>)| {
        let (segment_row, call) = (ours.values.row(segment_row?), calls.values.row(call));
        let pairs: Vec<_> =
            columns.iter().map(|&(a, b)| (segment_row[a], call[b])).filter(|(a, _)| !a.is_nan()).collect();
        Some(pearson(&pairs)).filter(|r| !r.is_nan())
    };
    let mut correlations: Vec<f64> = found.into_iter().enumerate().filter_map(correlation).collect();
    correlations.sort_by(f64::total_cmp);
    let (genes, median) = (correlations.len(), correlations[correlations.len() / 2]);
    assert!(patients.len() > 1000 && genes > 15_000 && median > 0.78, "median r {median} over {genes} genes");
}
