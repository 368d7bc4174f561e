//! `classify`, and the top genes, pairs and pathways of `networks`.

use std::collections::HashMap;

use oncograph_core::random::Seed;

use crate::folder::Folder;

const TUMOURS: usize = 80;
const SAMPLES: usize = TUMOURS + 40;
const GENES: usize = 100;
const FLAGS: &str = "--expression x.tsv --ppi ppi.tsv --pathways sets.gmt";
const MODELS: [&str; 5] =
    ["delta-cancer", "delta-string", "delta-propagated", "expression", "expression-cancer"];

/// In tumours the first ten genes rise together. The column `i` holds the values of the sample `source[i]`.
fn study(source: &[usize]) -> Folder {
    let (folder, levels, noise) = (Folder::new(), Seed(1).normals(SAMPLES), Seed(2).normals(GENES * SAMPLES));
    let id = |i: usize| format!("\tTCGA-ZZ-{:04}-{}", i % TUMOURS, if i < TUMOURS { "01" } else { "11" });
    let value = |gene: usize, i: usize| {
        let signal = if gene < 10 && i < TUMOURS { 5.0 + levels[i] } else { 0.0 };
        format!(
            "\t{:.4}",
            8.0 + signal + 0.4 * noise[gene * SAMPLES + i] + 0.2 * f64::from(gene < 10) * levels[i]
        )
    };
    let row = |gene| format!("g{gene}{}\n", source.iter().map(|&i| value(gene, i)).collect::<String>());
    let header: String = (0..SAMPLES).map(id).collect();
    folder.write("x.tsv", format!("gene{header}\n{}", (0..GENES).map(row).collect::<String>()));
    let link = |gene: usize| format!("g{gene}\tg{}\n", gene / 10 * 10 + (gene + 1) % 10);
    folder.write("ppi.tsv", format!("source\ttarget\n{}", (0..GENES).map(link).collect::<String>()));
    let members = |set: usize| (0..10).map(|i| format!("\tg{}", 10 * set + i)).collect::<String>();
    folder.write(
        "sets.gmt",
        (0..11).map(|set| format!("P{set}\tSet{}\tabsent\n", members(set))).collect::<String>(),
    );
    folder
}

fn true_study() -> Folder {
    study(&(0..SAMPLES).collect::<Vec<_>>())
}

#[test]
fn tumours_are_found_on_shared_folds_by_patient_at_any_thread_count() {
    let folder = true_study();
    folder.run(&format!("classify {FLAGS} --threads 1 -o one"));
    folder.run(&format!("classify {FLAGS} --threads 3 -o three"));
    folder.assert_same("one", "three");
    for model in MODELS {
        assert!(
            folder.metric("one", model, "mcc") > 0.8 && folder.metric("one", model, "auc") > 0.95,
            "{model}"
        );
    }
    // The background joins the ten genes that rise together, and its control has those and no others.
    let features = folder.numbers("one/fold_metrics.tsv", "features");
    assert_eq!([features[0], features[15], features[20]], [45.0, 100.0, 10.0]);
    let column = |name| folder.column("one/predictions.tsv", name);
    assert_eq!(column("sample").len(), MODELS.len() * SAMPLES);
    let mut folds = HashMap::new();
    for (sample, fold) in column("sample").iter().zip(column("fold")) {
        assert_eq!(*folds.entry(sample[..12].to_owned()).or_insert(fold.clone()), fold);
    }
}

#[test]
fn shuffled_labels_give_chance() {
    let mut sums = [[0.0; 2]; MODELS.len()];
    for shuffle in 0..6 {
        let folder = study(&Seed(shuffle).permutation(SAMPLES));
        folder.run(&format!("classify {FLAGS} --min-r 0.2 -o out"));
        for (model, [mcc, auc]) in MODELS.iter().zip(&mut sums) {
            *mcc += folder.metric("out", model, "mcc") / 6.0;
            *auc += folder.metric("out", model, "auc") / 6.0;
        }
    }
    assert!(sums.iter().all(|[mcc, auc]| mcc.abs() < 0.12 && (auc - 0.5).abs() < 0.08), "{sums:?}");
}

#[test]
fn test_samples_teach_nothing() {
    let folder = true_study();
    folder.run(&format!("classify {FLAGS} -o before"));
    let first_fold = |results: &str| -> Vec<Vec<String>> {
        folder.cells(&format!("{results}/predictions.tsv")).into_iter().filter(|row| row[2] == "1").collect()
    };
    let before = first_fold("before");
    let kept = &before[0][3];
    folder.edit("x.tsv", "x.tsv", |rows| {
        for column in 1..=SAMPLES {
            if rows[0][column] != *kept && before.iter().any(|row| row[3] == rows[0][column]) {
                rows[1..]
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(row, gene)| row[column] = (gene % 4 * 5).to_string());
            }
        }
    });
    folder.run(&format!("classify {FLAGS} --min-r 0.8 --keep-samples -o after"));
    let after = first_fold("after");
    assert_eq!(before.len(), after.len());
    assert!(before.iter().zip(&after).all(|(before, after)| (before == after) == (before[3] == *kept)));
}

#[test]
fn an_impossible_model_is_skipped_unless_it_was_named() {
    let folder = true_study();
    let messages = folder.run("classify --expression x.tsv -o out");
    assert!(messages.contains("delta-string was skipped"), "{messages}");
    assert!(!folder.read("out/metrics.tsv").contains("delta-string"));
    folder.assert_refused("classify --expression x.tsv --models delta-string", &["STRING", "share"]);
    folder.assert_refused("classify --expression x.tsv --folds 41", &["40 normal samples", "--folds"]);
    folder.edit("x.tsv", "x.tsv", |rows| rows.iter_mut().for_each(|row| row.truncate(TUMOURS + 1)));
    folder.assert_refused("classify --expression x.tsv", &["no normal samples", "--reference"]);
    assert!(folder.run(&format!("run {FLAGS} --graph ppi.tsv -o all")).contains("classify was skipped"));
}

#[test]
fn networks_lists_its_top_genes_pairs_and_pathways() {
    let folder = true_study();
    folder.run(&format!("networks {FLAGS} --background string -o out"));
    assert_eq!(
        folder.column("out/top_genes.tsv", "gene"),
        folder.column("out/group_genes.tsv", "gene")[..10]
    );
    let [gained, lost] = ["gained", "lost"].map(|class| folder.numbers("out/group_edges.tsv", class));
    let mut counts: Vec<f64> = gained.iter().zip(lost).map(|(gained, lost)| gained.max(lost)).collect();
    counts.sort_by(|a, b| b.total_cmp(a));
    assert_eq!(folder.numbers("out/top_pairs.tsv", "patients"), counts[..10]);

    let enrichment = folder.cells("out/enrichment.tsv");
    assert_eq!(enrichment.len(), 1 + 10, "a set with no candidate gene is not tested");
    assert_eq!(enrichment[1][..4], ["P0", "Set", "10", "10"]);
    let one_draw: f64 = (1..=10).map(|k| f64::from(k) / f64::from(90 + k)).product();
    assert!((folder.numbers("out/enrichment.tsv", "q")[0] / one_draw - 10.0).abs() < 1e-6);

    folder.run(&format!("propagate {FLAGS} -o spread"));
    assert_eq!(folder.cells("spread/enrichment.tsv")[1][0], "P0");

    let messages = folder.run("networks --expression x.tsv -o out");
    assert!(messages.contains("Enrichment was left out") && !folder.path("out/enrichment.tsv").exists());
}
