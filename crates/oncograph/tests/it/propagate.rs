//! `propagate` on the small study, whose first six genes vary together.

use oncograph_core::learn::metrics::auc;

use crate::folder::Folder;
use crate::small_study::{barcode, small_study};

const DATA: &str = "propagate --expression expression.tsv --methylation methylation.tsv --ppi graph.tsv";

fn with_seeds() -> Folder {
    let folder = small_study();
    folder.write("seeds.txt", "node0\nnode1\nnode2\nnode3\nnowhere\n");
    folder
}

#[test]
fn the_seeds_module_comes_first_and_an_absent_seed_is_listed() {
    let folder = with_seeds();
    folder.write("known.csv", "role,symbol\na,node4\nb,node5\n");
    let messages = folder.run(&format!("{DATA} --seeds seeds.txt --known known.csv --validate --out a"));
    assert!(messages.contains("nowhere"), "{messages}");
    assert_eq!(folder.cells("a/absent_genes.tsv")[1..], [["nowhere", "seeds"]]);
    assert!(folder.column("a/scores.tsv", "gene")[..8].contains(&"node4".to_owned()));
    assert!(folder.numbers("a/scores.tsv", "p").is_sorted());
    assert_eq!(folder.column("a/scores.tsv", "top").iter().filter(|top| *top == "true").count(), 5);
    let shares = ["share_expression", "share_methylation"].map(|name| folder.numbers("a/scores.tsv", name));
    assert!((shares[0][0] + shares[1][0] - 1.0).abs() < 1e-6 && shares[1][0] > 0.0);
    assert_eq!(folder.column("a/validation.tsv", "layers"), ["all", "expression", "methylation"]);
    assert!(folder.numbers("a/validation.tsv", "auc")[0] > 0.85);
    assert_eq!(folder.numbers("a/roc.tsv", "true_positive_rate").last(), Some(&1.0));
    assert_eq!(folder.column("a/known.tsv", "measure").len(), 5);
    assert!(folder.numbers("a/known.tsv", "auc")[0] > 0.8);
}

#[test]
fn a_layer_alone_and_all_layers_are_judged_on_the_same_seeds_and_genes() {
    let folder = with_seeds();
    // Methylation lacks a seed and ten other genes, and has one of its own.
    folder.edit("methylation.tsv", "methylation.tsv", |cells| {
        cells.truncate(40);
        cells[1][0] = "methylated".into();
    });
    folder.run(&format!("{DATA} --seeds seeds.txt --validate --out a"));
    let column = |name| folder.numbers("a/validation.tsv", name);
    assert_eq!([column("seeds"), column("genes")], [[4.0, 4.0, 3.0], [48.0, 48.0, 38.0]]);
    assert_eq!(column("all_layers_auc")[..2], [column("auc")[0]; 2]);

    folder.write("seeds.txt", "node1\nnode2\nnode3\n");
    folder.run(&format!("{DATA} --seeds seeds.txt --out b"));
    let scores =
        folder.column("b/scores.tsv", "gene").into_iter().zip(folder.numbers("b/scores.tsv", "tested_score"));
    let numbered = scores.map(|(gene, score)| (gene[4..].parse::<usize>().unwrap(), score));
    let (is_seed, scores): (Vec<bool>, Vec<f64>) =
        numbered.filter(|(gene, _)| (1..39).contains(gene)).map(|(gene, score)| (gene <= 3, score)).unzip();
    assert!((column("all_layers_auc")[2] - auc(&is_seed, &scores)).abs() < 1e-9);
}

#[test]
fn threads_and_the_order_of_rows_and_columns_change_nothing() {
    let folder = with_seeds();
    let command =
        format!("{DATA} --background graph.tsv --seed-ratio 0.1 --validate --per-patient --write-network");
    folder.run(&format!("{command} --threads 1 --out a"));
    for layer in ["expression.tsv", "methylation.tsv"] {
        folder.edit(layer, layer, |cells| {
            cells[1..].reverse();
            cells.iter_mut().for_each(|row| row[1..].reverse());
        });
    }
    folder.run(&format!("{command} --threads 3 --out b"));
    folder.assert_same("a", "b");
    assert_eq!(folder.column("a/validation.tsv", "auc").len(), 3 * 10);
}

#[test]
fn each_patient_gets_a_list_from_their_own_changed_genes() {
    let folder = with_seeds();
    // The first patient's node30 and node31, which are neighbours, are far from any normal's, and the rest are typical.
    folder.edit("expression.tsv", "expression.tsv", |cells| {
        cells[1..].iter_mut().for_each(|row| row[1] = "10".into());
        [31, 32].into_iter().for_each(|row| cells[row][1] = "19".into())
    });
    folder.run(&format!("{DATA} --background graph.tsv --per-patient --patient-genes 4 --out a"));
    let of_first = |table: &str| -> Vec<String> {
        folder.cells(table).into_iter().filter(|row| row[0] == barcode(0)).map(|row| row[2].clone()).collect()
    };
    let (mut seeds, genes) = (of_first("a/patient_seeds.tsv"), of_first("a/patient_genes.tsv"));
    seeds.sort();
    assert_eq!(seeds, ["node30", "node31"]);
    let neighbours = [23, 24, 29, 32, 37, 38].map(|gene| format!("node{gene}"));
    assert!(genes.len() == 4 && genes.iter().all(|gene| neighbours.contains(gene)), "{genes:?}");
    assert_eq!(folder.numbers("a/patient_genes.tsv", "rank")[..5], [1.0, 2.0, 3.0, 4.0, 1.0]);
}

#[test]
fn a_layer_other_than_expression_is_enough() {
    let folder = with_seeds();
    folder.run("propagate --methylation methylation.tsv --ppi graph.tsv --seeds seeds.txt --out a");
    assert_eq!(folder.numbers("a/scores.tsv", "share_methylation")[0], 1.0);
}

#[test]
fn run_propagates_when_it_can_and_says_why_not() {
    let folder = with_seeds();
    let command = "run --expression expression.tsv --graph graph.tsv --pathways sets.gmt";
    assert!(folder.run(&format!("{command} --out a")).contains("propagate was skipped"));
    folder.run(&format!("{command} --ppi graph.tsv --background string --out b"));
    assert_eq!(
        folder.column("b/propagate/scores.tsv", "seed").iter().filter(|seed| *seed == "true").count(),
        2
    );
}

#[test]
fn what_cannot_be_propagated_is_refused() {
    let folder = with_seeds();
    folder.write("others.txt", "TP53\nEGFR\n");
    folder.edit("methylation.tsv", "strangers.tsv", |cells| {
        cells[0].iter_mut().for_each(|id| *id = id.replace("ZZ", "YY"));
    });
    folder.assert_refused(&format!("{DATA} --seeds others.txt"), &["no gene of others.txt"]);
    folder.assert_refused(&format!("{DATA} --cnv strangers.tsv --seeds seeds.txt"), &["no patient"]);
    folder.assert_refused(&format!("{DATA} --seed-ratio 5"), &["--seed-ratio is 5"]);
    folder.assert_refused(&format!("{DATA} --seeds seeds.txt --seed-ratio 0.1"), &["no effect"]);
    folder.assert_refused(&format!("{DATA} --random-sets 3"), &["--random-sets is 3"]);
    folder.assert_refused(&format!("{DATA} --seeds seeds.txt --per-patient"), &["their own network"]);
    folder.assert_refused(&format!("{DATA} --patient-genes 5"), &["without --per-patient"]);
    folder.assert_refused(&format!("{DATA} --per-patient --patient-genes 0"), &["--patient-genes is 0"]);
    folder.assert_refused("propagate --methylation methylation.tsv --ppi graph.tsv", &["--seeds"]);
    folder.assert_refused("propagate --mirna expression.tsv", &["miRNAs alone"]);
}
