//! Pathways and prediction on real cohorts. `--nocapture` shows the measured figures.

#![allow(clippy::print_stdout)]

use oncograph_core::random::Seed;
use oncograph_core::stats::mean;

use crate::folder::Folder;

const SURVIVAL: &str = "--clinical clinical.tsv --time os_days --event os_event";
const BRCA: (&str, &str) = ("tcga-brca", "--counts counts.tsv.gz");
const LUAD: (&str, &str) = ("tcga-luad", "--expression expression_rsem.tsv.gz");
const LGG: (&str, &str) = ("tcga-lgg", "--expression expression_log2.tsv.gz");

fn copy(folder: &Folder, from: &str, to: &str) {
    let shared = std::env::var("ONCOGRAPH_SHARED").expect("set ONCOGRAPH_SHARED to the data folder");
    folder.write(to, std::fs::read(format!("{shared}/{from}")).expect(from));
}

/// A folder with a cohort's layer, and its benchmark patients as `clinical.tsv`.
fn folder_of((cohort, layer): (&str, &str)) -> Folder {
    let (folder, file) = (Folder::new(), layer.split_once(' ').unwrap().1);
    copy(&folder, &format!("cohorts/{cohort}/{file}"), file);
    copy(&folder, &format!("cohorts/{cohort}/benchmark.tsv"), "clinical.tsv");
    folder
}

#[test]
#[ignore = "needs the shared cohorts"]
fn shuffled_survival_gives_chance_and_uniform_pathway_p() {
    for cohort @ (name, layer) in [BRCA, LUAD] {
        let folder = folder_of(cohort);
        let mut rows = folder.cells("clinical.tsv");
        let (mut p, mut idrw, mut genes) = (Vec::new(), Vec::new(), Vec::new());
        for shuffle in 0..6 {
            let ids = folder.column("clinical.tsv", "sample");
            let places = Seed(shuffle).permutation(ids.len());
            rows[1..].iter_mut().zip(places).for_each(|(row, place)| row[0].clone_from(&ids[place]));
            folder.write_cells("clinical.tsv", &rows);
            folder.run(&format!("pathways {layer} {SURVIVAL} --permutations 300 -o pathways"));
            p.push(folder.numbers("pathways/pathways.tsv", "p"));
            folder.run(&format!("evaluate {layer} {SURVIVAL} --repeats 1 -o evaluate"));
            idrw.push(folder.metric("evaluate", "idrw", "c_index"));
            genes.push(folder.metric("evaluate", "genes", "c_index"));
        }
        let share = |p: &[f64], level: f64| p.iter().filter(|&&p| p < level).count() as f64 / p.len() as f64;
        let shares = [0.05, 0.01, 0.001].map(|level| share(&p.concat(), level));
        let each = Vec::from_iter(p.iter().map(|p| share(p, 0.05)));
        println!("{name}: C-index of idrw {:.3} {idrw:.3?}, of genes {:.3}", mean(&idrw), mean(&genes));
        println!("{name}: p below 0.05, 0.01, 0.001: {shares:.4?}; below 0.05 in each shuffle: {each:.3?}");
        // A shuffle's C-index has a standard deviation near 0.03.
        assert!([idrw, genes].iter().all(|values| (mean(values) - 0.5).abs() < 0.04));
        // Pathways share genes, so the shares vary far more than those of independent tests.
        assert!((0.015..0.1).contains(&shares[0]) && shares[1] < 0.03 && shares[2] < 0.006);
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn the_clinical_model_equals_an_ordinary_cox_model_of_age_and_stage() {
    for (cohort, expected) in [(BRCA, 0.741), (LGG, 0.791), (LUAD, 0.666)] {
        let (folder, options) = (folder_of(cohort), "--covariates age,stage --split-by fold_1,fold_2");
        folder.run(&format!("evaluate {} {SURVIVAL} {options} --models clinical -o out", cohort.1));
        let found = folder.metric("out", "clinical", "c_index");
        println!("{}: C-index of age and stage {found:.4}", cohort.0);
        assert!((found - expected).abs() < 1e-3);
    }
}

#[test]
#[ignore = "needs the shared cohorts"]
fn the_walk_on_kegg_predicts_three_year_survival_in_glioma() {
    let folder = folder_of(LGG);
    copy(&folder, "cohorts/tcga-lgg/methylation_beta.tsv.gz", "methylation.tsv.gz");
    copy(&folder, "knowledge/kegg_edges.tsv.gz", "graph.tsv.gz");
    copy(&folder, "knowledge/kegg_symbols.gmt", "sets.gmt");
    let inputs = "--methylation methylation.tsv.gz --graph graph.tsv.gz --pathways sets.gmt";
    folder.run(&format!("evaluate {} {inputs} {SURVIVAL} --horizon 3y --models idrw --top 10 -o out", LGG.1));
    let auc = folder.metric("out", "idrw", "auc");
    println!("tcga-lgg: AUC {auc:.3}");
    assert!((auc - 0.88).abs() < 0.03);
}

#[test]
#[ignore = "needs the shared cohorts"]
fn the_default_model_reaches_ridge_and_shuffled_omics_leave_it_clinical() {
    let mut indices = Vec::new();
    for (cohort, more) in [(BRCA, ""), (LGG, "--methylation methylation.tsv.gz"), (LUAD, "")] {
        let folder = folder_of(cohort);
        copy(&folder, "cohorts/tcga-lgg/methylation_beta.tsv.gz", "methylation.tsv.gz");
        let options =
            "--covariates age,stage --split-by fold_1,fold_2 --models default --top 1 --permutations 2";
        folder.run(&format!("evaluate {} {more} {SURVIVAL} {options} -o out", cohort.1));
        let (default, clinical) =
            (folder.metric("out", "default", "c_index"), folder.metric("out", "clinical", "c_index"));
        let shuffled = folder.metric("out", "default", "c_index_shuffled_omics");
        println!("{}: default {default:.4}, clinical {clinical:.4}, shuffled omics {shuffled:.4}", cohort.0);
        assert!(default > clinical - 0.005 && (shuffled - clinical).abs() < 0.01);
        indices.push(default);
    }
    assert!(mean(&indices) >= 0.766, "{indices:?}");
}

#[test]
#[ignore = "needs the shared cohorts"]
fn a_model_of_lgg_ranks_gliomas_on_an_array() {
    let folder = folder_of(LGG);
    copy(&folder, "cohorts/glioma-freije/expression_log2.tsv.gz", "array.tsv.gz");
    copy(&folder, "cohorts/glioma-freije/clinical.tsv", "array_clinical.tsv");
    folder.run(&format!("train {} {SURVIVAL} -o model", LGG.1));
    folder.run("predict model --expression array.tsv.gz --clinical array_clinical.tsv --time os_months --event os_event -o out");
    let index = folder.metric("out", "default", "c_index");
    println!("glioma-freije: {index:.4}");
    assert!(
        index >= 0.6
            && folder.numbers("out/predictions.tsv", "survival_3y").iter().all(|chance| chance.is_nan())
    );
}
