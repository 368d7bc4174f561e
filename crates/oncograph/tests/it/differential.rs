//! What `differential` writes, and DESeq2 inside the folds of `evaluate`.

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
        (format!("--counts counts.tsv {GROUPS}"), "deseq2"),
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
    folder.run(&format!("differential --counts spike.tsv {GROUPS} -o out"));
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
         --repeats 1 --permutations 12 -o out"
    ));
    // A t-test would score each gene by its sign.
    assert!(folder.numbers("out/pathway_genes.tsv", "score").iter().any(|score| score.abs() > 1.5));
    for model in ["idrw", "genes"] {
        assert!(folder.metric("out", model, "auc") > 0.8, "{model}");
        assert!((folder.metric("out", model, "auc_shuffled") - 0.5).abs() < 0.08, "{model}");
    }
}

#[test]
fn a_patients_second_sample_adds_no_evidence_unless_the_design_is_paired() {
    let folder = crate::folder::Folder::new();
    let values: String = (0..16).map(|sample| format!("\t{}", 5.0 + f64::from(sample / 2 * 7 % 5))).collect();
    let header: String = (0..16).map(|sample| format!("\ts{sample:02}")).collect();
    folder.write("x.tsv", format!("gene{header}\ng{values}\n"));
    let row = |sample: u32| format!("s{sample:02}\tp{}\t{}\t{}\n", sample / 2, sample / 8, sample % 2);
    folder.write("c.tsv", format!("sample\tpatient\tarm\tvisit\n{}", (0..16).map(row).collect::<String>()));
    for (class, used) in [("arm", 8), ("visit", 16)] {
        folder.run(&format!("differential --expression x.tsv --clinical c.tsv --class {class} -o out"));
        assert_eq!(
            folder.column("out/samples.tsv", "used").iter().filter(|own| *own == "true").count(),
            used
        );
    }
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
