//! The genes and pathways of `propagate`.

use oncograph::analyses::Propagate;
use oncograph::{Analysis, Cohort, Study};
use oncograph_core::data::pick;
use oncograph_io::read;

use super::harness::{brca, finds, holds, job, luad, no_outcome, shared};

fn check(cohort: &Cohort, label: &str, seeds: usize, runs: usize) {
    let genes = cohort.layers[0].features();
    holds(["`propagate`", label, &format!("{seeds} random seeds")], ["genes", "pathways"], runs, |seed| {
        let drawn = pick(&genes, &seed.branch("list", 0).permutation(genes.len())[..seeds]);
        let mut options = Propagate::default();
        options.propagation.seeds = Some(drawn.into());
        let analysis = options.run(cohort, &job(seed)).unwrap();
        [finds(&analysis, "scores", "q"), finds(&analysis, "enrichment", "q")]
    });
}

#[test]
#[ignore = "needs the shared cohorts"]
fn on_expression() {
    let cohort = luad().select(5, &luad().tumours(200)).load(&no_outcome());
    check(&cohort, "LUAD, 200", 20, 80);
    check(&cohort, "LUAD, 200", 150, 40);
}

#[test]
#[ignore = "needs the shared cohorts"]
fn on_three_layers() {
    let [methylation, mirna] = [("methylation_beta", 4), ("mirna_rpm", 1)].map(|(file, step)| {
        let matrix = read::matrix(&shared(&format!("cohorts/tcga-brca/{file}.tsv.gz"))).unwrap().value;
        let genes: Vec<usize> = (0..matrix.features().len()).step_by(step).collect();
        Some(matrix.select(&genes, &Vec::from_iter(0..200)).into())
    });
    let cohort = brca().select(8, &brca().tumours(300)).load(&Study { methylation, mirna, ..no_outcome() });
    check(&cohort, "BRCA, three layers", 8, 40);
}
