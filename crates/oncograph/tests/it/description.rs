//! `idrw-da`, and the tables that describe what the models chose.

use crate::small_study::{LAYER, small_study};

const EVALUATE: &str = "evaluate --study study.toml --repeats 2";

#[test]
fn the_autoencoder_predicts_a_signal_and_is_at_chance_on_shuffled_outcomes() {
    let folder = small_study();
    let command = format!(
        "evaluate {LAYER} --clinical clinical.tsv --class grade --positive high --repeats 2 --models idrw-da --hidden 20"
    );
    assert!(folder.run(&format!("{command} --permutations 30 -o out")).contains("from two seeds"));
    assert!(folder.metric("out", "idrw-da", "auc") > 0.85);
    assert!((folder.metric("out", "idrw-da", "auc_shuffled") - 0.5).abs() < 0.05);
    let mut sizes = folder.column("out/autoencoder_runs.tsv", "hidden");
    sizes.dedup();
    assert_eq!(sizes[..5], ["20", "50", "100", "150", "200"]);
    assert!(folder.numbers("out/autoencoder_agreement.tsv", "spearman").iter().all(|r| r.abs() <= 1.0));

    folder.run(&format!("{command} --threads 1 -o one"));
    folder.run(&format!("{command} --threads 3 -o three"));
    folder.assert_same("one", "three");
}

#[test]
fn the_description_agrees_with_the_gene_tests_and_is_marked() {
    let folder = small_study();
    let diseases = "gene,disease,score\nnode0,Gout,0.1\nnode1,Gout,0.2\nnode0,Gout,0.9\nother,Flu,1\n";
    folder.write("diseases.csv", diseases);
    folder.run(&format!(
        "{EVALUATE} --models idrw,idrw-da --protocol published --diseases diseases.csv -o out"
    ));
    for table in folder.contents("out").keys().filter(|name| name.ends_with(".tsv")) {
        let marks = folder.column(&format!("out/{table}"), "protocol");
        assert!(marks.iter().all(|mark| mark == "published"), "{table}");
    }
    assert!(folder.read("out/network_edges.graphml").contains("published"));

    let (chosen, genes) = ("out/selected_pathways.tsv", folder.cells("out/pathway_genes.tsv"));
    assert_eq!(folder.column(chosen, "pathway")[0], "P0");
    for (pathway, count) in
        folder.column(chosen, "pathway").iter().zip(folder.numbers(chosen, "significant_methylation"))
    {
        assert_eq!(
            genes.iter().filter(|row| row[0] == *pathway && row[1] == "methylation").count(),
            count as usize
        );
    }
    let overlap = folder.cells("out/overlap.tsv");
    assert!(overlap.iter().any(|row| row[..3] == ["P0", "P0", "1"]));
    let leaves = folder.column("out/overlap_order.tsv", "axis").len();
    assert_eq!(folder.column("out/overlap_merges.tsv", "axis").len(), leaves - 2);
    let degrees: f64 = folder.numbers("out/network_genes.tsv", "degree").iter().sum();
    assert_eq!(degrees as usize, 2 * folder.column("out/network_edges.tsv", "gene_a").len());
    assert_eq!(folder.column("out/disease_genes.tsv", "gene"), ["node0", "node1"]);
    assert_eq!(folder.numbers("out/disease_genes.tsv", "score"), [0.9, 0.2]);
}

#[test]
fn pathway_genes_are_the_active_nodes() {
    let folder = small_study();
    folder.run("pathways --study study.toml --permutations 0 -o out");
    let p = folder.numbers("out/pathway_genes.tsv", "p");
    assert_eq!(p.len() as f64, folder.numbers("out/pathways.tsv", "active_nodes").iter().sum::<f64>());
    assert!(p.len() >= 12 && p.iter().all(|&p| p < 0.05));
}

#[test]
fn wrong_descriptions_are_refused() {
    let folder = small_study();
    folder.write("mouse.tsv", "gene\tdisease\nTrp53\tSarcoma\n");
    for (options, cause) in [
        ("--hidden 0", "--hidden"),
        ("--describe genes", "`genes`"),
        ("--diseases mouse.tsv", "share 0 genes"),
        ("--diseases absent.tsv", "absent.tsv"),
        ("--models genes --diseases mouse.tsv", "model of pathways"),
    ] {
        folder.assert_refused(&format!("{EVALUATE} {options} -o out"), &[cause]);
    }
}
