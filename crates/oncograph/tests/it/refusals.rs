//! Bad input exits with status 2, names the file and a remedy, and leaves nothing behind.

use crate::small_study::{LAYER, TUMOURS, small_study};

#[test]
fn damaged_matrices_are_refused() {
    let folder = small_study();
    let refused = |words: &[&str]| {
        folder.assert_refused(
            "run study.toml --expression bad.tsv -o new/out",
            &[&["bad.tsv", "; "], words].concat(),
        );
    };
    refused(&[]);
    let whole = folder.read("expression.tsv");
    folder.write("bad.tsv", &whole[..whole.len() - 100]);
    refused(&["line 49"]);
    folder.edit("expression.tsv", "bad.tsv", |rows| drop(rows[7].pop()));
    refused(&["line 8"]);
    folder.edit("expression.tsv", "bad.tsv", |rows| rows[20][3] = "high".into());
    refused(&["line 21", "column", "high"]);
    folder.write("bad.tsv", whole.replace("TCGA-ZZ", "TCGA-YY"));
    refused(&["TCGA-YY"]);
    folder.write("bad.tsv", whole.replace("node", "probe"));
    refused(&["graph.tsv", "probe"]);
}

#[test]
fn a_layer_with_no_usable_gene_is_refused() {
    let folder = small_study();
    for value in ["0", "7.5"] {
        folder.edit("expression.tsv", "flat.tsv", |rows| {
            rows[1..].iter_mut().for_each(|row| row[1..=TUMOURS].fill(value.into()));
        });
        for command in ["pathways", "evaluate"] {
            let arguments = format!("{command} --study study.toml --expression flat.tsv");
            folder.assert_refused(&arguments, &["flat.tsv", "constant", "; "]);
        }
    }
}

#[test]
fn outcomes_that_cannot_be_analysed_are_refused() {
    let folder = small_study();
    folder.edit("clinical.tsv", "word.tsv", |rows| rows[4][1] = "soon".into());
    let cases: [(&str, &[&str]); 7] = [
        ("--event never", &["clinical.tsv", "no event", "--event"]),
        ("--time months", &["clinical.tsv", "months", "days"]),
        ("--clinical word.tsv", &["word.tsv", "line 5", "soon"]),
        ("--strata serial", &["clinical.tsv", "--strata"]),
        ("--class never", &["clinical.tsv", "--class"]),
        ("--horizon 300y", &["--horizon"]),
        ("--split-by serial", &["serial", "--split-by"]),
    ];
    for (flags, words) in cases {
        folder.assert_refused(&format!("run study.toml {flags}"), words);
    }
}

#[test]
fn networks_without_normals_are_refused() {
    let folder = small_study();
    folder.edit("expression.tsv", "tumours.tsv", |rows| {
        rows.iter_mut().for_each(|row| row.truncate(1 + TUMOURS))
    });
    folder.assert_refused("networks --expression tumours.tsv", &["tumours.tsv", "--reference"]);
}

#[test]
fn wrong_options_and_study_files_are_refused() {
    let folder = small_study();
    for flag in ["--folds 1", "--folds 61", "--repeats 0", "--restart 0", "--restart NaN", "--top 0"] {
        folder.assert_refused(&format!("evaluate --study study.toml {flag}"), &[&flag[2..5]]);
    }
    folder.assert_refused("evaluate --study study.toml --models best", &["best", "idrw"]);
    folder.assert_refused(&format!("evaluate {LAYER}"), &["--time"]);
    folder.assert_refused(&format!("pathways {LAYER} --links anti"), &["methylation"]);
    for (text, word) in
        [("expresion = \"x\"", "expresion"), ("\ntime = days", "line 2"), ("format = 9", "upgrade")]
    {
        folder.write("bad.toml", text);
        folder.assert_refused("run bad.toml", &["bad.toml", word]);
    }
}
