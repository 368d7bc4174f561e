//! What `differential` writes, how its tests hold, and DESeq2 inside the folds of `evaluate`.

use oncograph_core::random::Seed;

use crate::folder::Folder;
use crate::small_study::{SURVIVAL, small_study};

const TABLE: &str = "out/differential.tsv";
const GROUPS: &str = "--clinical clinical.tsv --class grade --positive high";

/// The small study, with counts that follow its log values.
fn study_with_counts() -> Folder {
    let folder = small_study();
    folder.edit("expression.tsv", "counts.tsv", |rows| {
        for cell in rows[1..].iter_mut().flat_map(|row| &mut row[1..]) {
            *cell = cell.parse::<f64>().unwrap().exp2().round().to_string();
        }
    });
    folder
}

fn cell(folder: &Folder, feature: &str, column: &str) -> String {
    let row = folder.column(TABLE, "feature").iter().position(|id| id == feature).expect(feature);
    folder.column(TABLE, column).swap_remove(row)
}

#[test]
fn each_test_finds_the_planted_genes() {
    let folder = study_with_counts();
    for (arguments, test) in [
        (format!("--counts counts.tsv {GROUPS}"), "limma"),
        ("--counts counts.tsv --clinical clinical.tsv --class grade".into(), "limma"),
        (format!("--expression expression.tsv {GROUPS} --test limma"), "limma"),
        (format!("--counts counts.tsv {GROUPS} --test deseq2"), "deseq2"),
        (format!("--counts counts.tsv {GROUPS} --test t"), "t"),
        (format!("--expression expression.tsv {GROUPS}"), "t"),
        ("--expression expression.tsv --clinical clinical.tsv --class grade".into(), "anova"),
        (format!("--expression expression.tsv {SURVIVAL}"), "cox"),
    ] {
        let statistics = ["", "--covariates age"].map(|covariates| {
            folder.run(&format!("differential {arguments} {covariates} -o out"));
            assert!(folder.column(TABLE, "test").iter().all(|name| name == test), "{arguments}");
            let mut best = folder.column(TABLE, "feature")[..6].to_vec();
            best.sort();
            assert_eq!(best, Vec::from_iter((0..6).map(|gene| format!("node{gene}"))), "{arguments}");
            let [effects, p, q] = ["effect", "p", "q"].map(|name| folder.numbers(TABLE, name));
            assert!(q[5] < 1e-3 && effects[..6].iter().all(|&effect| effect > 0.0), "{arguments}");
            assert!(p.is_sorted() && p.iter().zip(&q).all(|(p, q)| p <= q && *q <= 1.0), "{arguments}");
            cell(&folder, "node0", "statistic")
        });
        assert_ne!(statistics[0], statistics[1], "{arguments}");
    }
}

#[test]
fn separation_and_a_copy_of_a_covariate_get_na_and_a_reason() {
    let folder = small_study();
    let dead = folder.column("clinical.tsv", "dead");
    folder.edit("expression.tsv", "odd.tsv", |rows| {
        for (i, (dead, age)) in dead.iter().zip(folder.numbers("clinical.tsv", "age")).enumerate() {
            (rows[7][i + 1], rows[8][i + 1]) = (format!("1{dead}"), (age / 10.0).to_string());
        }
    });
    folder.run(&format!("differential --expression odd.tsv {SURVIVAL} --covariates age -o out"));
    for (feature, reason) in [("node6", "separation"), ("node7", "collinear")] {
        assert_eq!(["p", "q"].map(|name| cell(&folder, feature, name)), ["NA", "NA"]);
        assert!(cell(&folder, feature, "reason").contains(reason), "{feature}");
    }
}

#[test]
fn an_outlying_count_is_replaced_in_large_groups() {
    let folder = study_with_counts();
    folder.edit("counts.tsv", "spike.tsv", |rows| rows[21][1] = "9000000".into());
    folder.run(&format!("differential --counts spike.tsv {GROUPS} --test deseq2 -o out"));
    assert!(cell(&folder, "node20", "reason").contains("replaced"));
    assert!(cell(&folder, "node20", "effect").parse::<f64>().unwrap().abs() < 1.0);
}

#[test]
fn collinear_covariates_and_values_that_are_not_counts_are_refused() {
    let folder = study_with_counts();
    folder.edit("clinical.tsv", "copy.tsv", |rows| {
        rows[1..].iter_mut().for_each(|row| row[3] = if row[4] == "high" { "70" } else { "50" }.into())
    });
    let collinear = "--clinical copy.tsv --class grade --positive high --covariates age";
    for (arguments, words) in [
        (format!("--counts counts.tsv {collinear}"), &["collinear", "age"][..]),
        (format!("--expression expression.tsv {collinear}"), &["collinear", "age"]),
        (format!("--counts expression.tsv {GROUPS}"), &["not raw counts"]),
        (format!("--expression expression.tsv {GROUPS} --test deseq2"), &["--counts"]),
    ] {
        folder.assert_refused(&format!("differential {arguments} -o out"), words);
    }
}

#[test]
fn shuffled_outcomes_give_chance_with_deseq2_inside_the_folds() {
    let folder = study_with_counts();
    folder.run(&format!(
        "evaluate --counts counts.tsv --graph graph.tsv --pathways sets.gmt {GROUPS} --models idrw,genes \
         --test deseq2 --repeats 1 --permutations 12 -o out"
    ));
    // A t-test would score each gene by its sign.
    assert!(folder.numbers("out/pathway_genes.tsv", "score").iter().any(|score| score.abs() > 1.5));
    for model in ["idrw", "genes"] {
        assert!(folder.metric("out", model, "auc") > 0.8, "{model}");
        assert!((folder.metric("out", model, "auc_shuffled") - 0.5).abs() < 0.08, "{model}");
    }
}

#[test]
fn the_default_for_counts_finds_nothing_between_random_groups_where_deseq2_does() {
    let (folder, noise) = (Folder::new(), Seed(1).normals(2 * 1000 * 100));
    let count = |gene: usize, sample: usize| {
        let [z, tail] = [0, 1].map(|k| noise[2 * (gene * 100 + sample) + k]);
        (4.0 + (gene % 5) as f64 + (0.9 * z * (0.4 * tail).exp()).clamp(-5.0, 5.0)).exp().round()
    };
    folder.write_matrix("counts.tsv", [1000, 100], count);
    folder.write_clinical(100, "group", |sample| (sample % 2).to_string());
    let found = |test: &str| folder.discoveries(&format!("--counts counts.tsv --class group --test {test}"));
    let found = ["auto", "deseq2"].map(found);
    assert!(found[0] == 0 && found[1] >= 5, "{found:?}");
}

#[test]
fn a_small_class_is_not_decided_by_outliers() {
    let (folder, noise) = (Folder::new(), Seed(2).normals(2000 * 100));
    let value = |gene: usize, sample: usize| {
        3.0 + (0.7 * noise[gene * 100 + sample]).exp() + 6.0 * f64::from(gene == 0 && sample < 5)
    };
    folder.write_matrix("x.tsv", [2000, 100], value);
    folder.write_clinical(100, "group", |sample| (sample < 5).to_string());
    let found = ["t", "auto"]
        .map(|test| folder.discoveries(&format!("--expression x.tsv --class group --test {test}")));
    // Beside one true finding, an exact test lets a false one through in a tenth of all studies.
    assert!(found[0] > 5 && (1..=2).contains(&found[1]), "{found:?}");
    assert_eq!(folder.column(TABLE, "feature")[0], "g0");
}

#[test]
fn every_gene_of_a_paired_study_gets_a_p_from_deseq2() {
    let (folder, noise) = (Folder::new(), Seed(3).normals(2 * 1500 * 24));
    let count = |gene: usize, sample: usize| {
        let (donor, spread) = (noise[gene * 24 + sample / 2], 0.3 + (gene % 7) as f64 / 2.0);
        let change = if gene.is_multiple_of(5) { -8.0 * (sample % 2) as f64 } else { 0.0 };
        (4.0 + (gene % 4) as f64 + 2.0 * donor + change + spread * noise[(1500 + gene) * 24 + sample])
            .exp()
            .min(1e7)
            .floor()
    };
    folder.write_matrix("counts.tsv", [1500, 24], count);
    folder.write_clinical(24, "donor\tgroup", |sample| format!("d{}\t{}", sample / 2, sample % 2));
    folder.discoveries("--counts counts.tsv --class group --test deseq2 --keep-samples");
    assert!(folder.numbers(TABLE, "p").iter().all(|p| !p.is_nan()));
}

#[test]
fn deseq2_is_never_replaced_by_another_test() {
    let folder = study_with_counts();
    folder.edit("counts.tsv", "empty.tsv", |rows| rows[1..].iter_mut().for_each(|row| row[1] = "0".into()));
    let knowledge = "--graph graph.tsv --pathways sets.gmt --test deseq2 --keep-samples";
    folder.assert_refused(
        &format!("pathways --counts empty.tsv {GROUPS} {knowledge}"),
        &["DESeq2", "no counts"],
    );
}

#[test]
fn raw_counts_are_not_taken_for_normalised_values() {
    let folder = crate::folder::Folder::new();
    for (name, deeper) in [("raw.tsv", 3), ("even.tsv", 1)] {
        let row =
            |gene: u32| format!("g{gene}\t{gene}\t{}\t{}\t{}\n", gene + 1, gene * deeper, gene * deeper + 2);
        folder.write(name, format!("gene\ta\tb\tc\td\n{}", (0..1200).map(row).collect::<String>()));
    }
    folder.assert_refused(
        "check --expression raw.tsv",
        &["raw counts", "3.0-fold", "--counts", "--scale linear"],
    );
    folder.run("check --expression raw.tsv --scale linear");
    folder.run("check --expression even.tsv");
}
